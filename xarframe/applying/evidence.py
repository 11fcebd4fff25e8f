"""The records for and against a rule, as users get them."""

from dataclasses import dataclass
from typing import NamedTuple


class Evidence(NamedTuple):
    """A record. `items` are those that it has in the fields of the rule, from joined subtrees too.

    Where a rule speaks of other subtrees, `rows` has a few choices of one for each `variable`, each with its own items.
    A variable that is empty there, or a group, has no `file`.
    """

    file: str
    line: int
    path: str
    excerpt: str
    items: tuple[str, ...] = ()
    rows: tuple[tuple["Evidence", ...], ...] = ()
    variable: str = ""


@dataclass(frozen=True)
class Explanation:
    """An exception holds the antecedent, but not both sides together. The lists may hold only the first few.

    They list subtrees of the variable `unit`, or records if that is None.
    """

    rule: int
    supporting_count: int
    exception_count: int
    supporting: list[Evidence]
    exceptions: list[Evidence]
    unit: str | None = None
