"""Written patterns, read and ready to count."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask
from xarframe.columns.ragged import Ragged
from xarframe.dataset.locations import Locator
from xarframe.dataset.tables import Link, matching_records
from xarframe.dataset.tuples import TupleCounter
from xarframe.query.model import WrittenRule
from xarframe.runtime.run import Run


class PatternCounts(NamedTuple):
    """`matches` of the first variable's `subtrees` have an answer. `largest` is the fullest path's size."""

    matches: int
    subtrees: int
    tuples: float
    largest: int


@dataclass(frozen=True)
class Conjunction:
    """Some patterns that must hold together: per variable, its link and the rows that meet its conditions.

    `subtrees[r]` is the subtree that row `r` of the first variable stands for. `partners` has each variable's name,
    and the way to its rows.
    """

    links: tuple[Link | None, ...]
    wanted: tuple[Mask, ...]
    on_paths: tuple[int, ...]
    subtrees: Ints
    locator: Locator
    partners: tuple[tuple[str, Locator], ...]

    def matches(self) -> Ints:
        """The first variable's subtrees that have an answer."""
        return np.unique(self.subtrees[matching_records(self.links, self.wanted, Ragged.values_in)])

    def without(self, other: "Conjunction") -> "Conjunction":
        """Only those subtrees of the first variable, which is also the other's, that have no answer there."""
        return replace(self, wanted=(self.wanted[0] & ~np.isin(self.subtrees, other.matches()), *self.wanted[1:]))

    def counts(self, run: Run) -> PatternCounts:
        tuples = TupleCounter(self.links, run).count(dict(enumerate(self.wanted)))
        return PatternCounts(len(self.matches()), self.on_paths[0], tuples, max(self.on_paths))


@dataclass(frozen=True)
class Patterns:
    """`conjunctions` has each pattern alone, each rule's antecedent, and each antecedent with its consequent."""

    names: tuple[str, ...]
    rules: tuple[WrittenRule, ...]
    conjunctions: Mapping[tuple[str, ...], Conjunction]
