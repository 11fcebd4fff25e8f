"""The outcome of a check, and the words for it that all its formats share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, to_arrow, to_numpy, to_texts
from xarframe.writers.display.lines import formatted


@dataclass(frozen=True)
class Outcome(ABC):
    """`records` counts those that were checked, if there is one such number. A rule's `passed` is null if it was not.

    The `violations` of no rule, which are values that could not be read, come first.
    """

    rules: pa.Table
    violations: pa.Table
    records: int | None
    notes: tuple[str, ...]
    skipped: Mapping[str, str]  # why each file that was left out could not be read

    @abstractmethod
    def summary(self) -> str: ...

    @abstractmethod
    def statements(self, places: Ints) -> list[str]:
        """What some rows of `rules` say."""

    @abstractmethod
    def shares(self, places: Ints) -> list[str]:
        """The exceptions of some rows of `rules`, among their matches."""

    @abstractmethod
    def reasons(self, violations: pa.Table) -> pa.LargeStringArray:
        """What is wrong, for some rows of `violations`."""

    def overview(self) -> Iterator[str]:
        """Lines to show between the violations and the summary."""
        yield from ()

    @property
    def noun(self) -> str:
        return "violations"

    @property
    def bad_values(self) -> int:
        return int(self.violations["rule"].null_count)

    @cached_property
    def failed(self) -> Ints:
        """The rows of `rules` that did not pass."""
        return np.flatnonzero(~to_numpy(self.rules["passed"]) & to_numpy(self.rules["passed"].is_valid()))

    def lines(self, violations: pa.Table) -> pa.LargeStringArray:
        place = (violations["file"], ":", violations["line"], "  ", violations["path"], "  ")
        return formatted(*place, self.reasons(violations), "\n")


@dataclass(frozen=True)
class StatedOutcome(Outcome):
    """From a plugin, which has put it in words: a rule has its `statement`, and a violation its `reason`."""

    verdict: str
    called: str

    def summary(self) -> str:
        return self.verdict

    def statements(self, places: Ints) -> list[str]:
        return list(self.rules["statement"].take(to_arrow(places)).to_pylist())

    def shares(self, places: Ints) -> list[str]:
        rules = self.rules.take(to_arrow(places)).to_pylist()
        return [f"{rule['exceptions']:,} of {rule['matches']:,}" for rule in rules]

    def reasons(self, violations: pa.Table) -> pa.LargeStringArray:
        has_record = to_numpy(violations["record"].is_valid()).view(np.int8)
        return formatted(violations["record"], to_texts(["", ": "]).take(to_arrow(has_record)), violations["reason"])

    @property
    def noun(self) -> str:
        return self.called
