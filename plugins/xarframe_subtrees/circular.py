"""Tells the rules that only grow a branch, whose lift says nothing."""

import re
from functools import lru_cache
from itertools import product


def only_grows_a_branch(left: list[str], right: list[str], is_implied: bool) -> bool:
    """Whether the consequent is a fuller form of a branch of the antecedent, as `line[@a][@b]` is of `line[@a]`."""
    return any(
        (step := _first_step(part)) == _first_step(whole) and (is_implied or part.removeprefix(step) in whole)
        for part, whole in product(left, right)
    )


@lru_cache(1 << 14)
def _first_step(expression: str) -> str:
    return re.split(r"[\[=]", expression, maxsplit=1)[0]
