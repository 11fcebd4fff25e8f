"""Measures of a rule, worked out from its counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xarframe.columns.arrays import Floats
from xarframe.mining.buffers import empty_column

_BLOCK = 16_384


@dataclass(frozen=True)
class Counts:
    """Whole numbers held as floats, so that one that is not known can be NaN."""

    both: Floats
    antecedent: Floats
    consequent: Floats
    records: float

    def __len__(self) -> int:
        return len(self.both)


@dataclass(frozen=True)
class Measure:
    """A column of every miner's rules. `compute` gives NaN where the measure is undefined."""

    name: str
    summary: str
    compute: Callable[[Counts], Floats]


def _conviction(n: Counts) -> Floats:
    expected_misses = n.antecedent * (n.records - n.consequent)
    is_certain = (n.both == n.antecedent) & ~np.isnan(expected_misses)
    return np.where(is_certain, np.inf, expected_misses / (n.records * (n.antecedent - n.both)))


def _built_in(name: str, summary: str, formula: Callable[[Counts], Floats]) -> Measure:
    """A measure that is worked out block by block, so that the formula's steps stay in the cache."""

    def compute(n: Counts) -> Floats:
        values = empty_column(len(n.both), np.float64)
        for start in range(0, len(values), _BLOCK):
            block = slice(start, start + _BLOCK)
            values[block] = formula(Counts(n.both[block], n.antecedent[block], n.consequent[block], n.records))
        return values

    return Measure(name, summary, compute)


# Each divides once, at the end, so that equal ratios of counts give equal floats.
BUILT_IN_MEASURES = (
    _built_in("support", "The share of the records that hold both sides.", lambda n: n.both / n.records),
    _built_in(
        "confidence",
        "The share of the antecedent's records that hold both sides.",
        lambda n: n.both / n.antecedent,
    ),
    _built_in(
        "lift",
        "Support, divided by what it would be if the sides were independent.",
        lambda n: n.both * n.records / (n.antecedent * n.consequent),
    ),
    _built_in(
        "leverage",
        "Support, minus what it would be if the sides were independent.",
        lambda n: (n.both * n.records - n.antecedent * n.consequent) / n.records**2,
    ),
    _built_in("conviction", "Exceptions expected under independence, divided by those found.", _conviction),
)
