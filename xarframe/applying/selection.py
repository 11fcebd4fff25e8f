"""Chooses the rules to apply."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, in_one_piece, to_arrow, to_numpy
from xarframe.errors import SpecError, counted
from xarframe.mining.options import Count, Options, Share, reaches_share
from xarframe.result.result import ResultData
from xarframe.runtime.run import Run

_RULES_AT_ONCE = 1000


class RuleChoice(Options):
    rules: list[int] | None = None
    min_confidence: Share | None = None
    min_count: Count | None = None


class ChosenRules(NamedTuple):
    """Some rows of a result's rules, and their numbers there, counted from 1."""

    numbers: Ints
    table: pa.Table

    def take(self, places: Ints) -> "ChosenRules":
        return ChosenRules(self.numbers[places], self.table.take(to_arrow(places)))

    def labels(self, side: str) -> set[str]:
        return set(pc.unique(in_one_piece(self.table[side]).flatten()).to_pylist())

    def sides(self, run: Run, step: str) -> Iterator[tuple[list[str], list[str]]]:
        """The antecedent and the consequent of each rule, with progress."""
        for start in range(0, len(self.table), _RULES_AT_ONCE):
            run.report(step, start / len(self.table))
            block = self.table.slice(start, _RULES_AT_ONCE)
            yield from zip(block["antecedent"].to_pylist(), block["consequent"].to_pylist(), strict=True)


def choose_rules(result: ResultData, choice: RuleChoice) -> ChosenRules:
    rules, is_chosen = result.rules, np.full(len(result.rules), choice.rules is None)
    if not len(rules):
        raise SpecError("this result has no rules to apply", hint="Mine with lower thresholds, and with `find: rules`.")
    if choice.rules is not None:
        require_rules(result, choice.rules)
        is_chosen[np.array(choice.rules, np.int64) - 1] = True
    if choice.min_confidence is not None or choice.min_count is not None:
        if "count" not in rules.column_names:
            raise SpecError("the rules of a spec have no count or confidence", hint="Choose them by their numbers.")
        counts = to_numpy(rules["count"])
        is_chosen &= counts >= (choice.min_count or 0)
        if choice.min_confidence is not None:
            is_chosen &= reaches_share(counts, to_numpy(rules["antecedent_count"]), choice.min_confidence)
    if not is_chosen.any():
        raise SpecError(f"these options choose none of the {counted(len(rules), 'rule')}")
    return ChosenRules(np.arange(1, len(rules) + 1), rules).take(np.flatnonzero(is_chosen))


def require_rules(result: ResultData, numbers: Sequence[int]) -> None:
    for number in numbers:
        if not 1 <= number <= len(result.rules):
            size = counted(len(result.rules), "rule")
            raise SpecError(f"there is no rule {number}: the result has {size}, counted from 1")
