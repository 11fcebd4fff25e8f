"""Measures of a rule, worked out from its counts."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Floats, Ints, to_arrow, to_numpy
from xarframe.mining.buffers import empty_column
from xarframe.mining.findings import Rules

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


def measured(
    rules: Rules, measures: Collection[Measure], records: float, sizes: Mapping[int, int]
) -> dict[str, Floats]:
    """`sizes` has the subtrees of each of the rules' units, if they name them."""
    known = rules.consequent_counts
    consequent = np.full(len(rules), np.nan) if known is None else _floats(known)
    counts = [_floats(rules.counts), _floats(rules.antecedent_counts), consequent]
    with np.errstate(divide="ignore", invalid="ignore"):
        if len(sizes) < 2:
            whole = Counts(counts[0], counts[1], counts[2], float(*sizes.values()) if sizes else records)
            return {measure.name: measure.compute(whole) for measure in measures}
        values = {measure.name: np.empty(len(rules)) for measure in measures}
        for unit, size in sizes.items():
            rows = np.flatnonzero(rules.units == unit)
            part = Counts(counts[0][rows], counts[1][rows], counts[2][rows], float(size))
            for measure in measures:
                values[measure.name][rows] = measure.compute(part)
        return values


def _floats(counts: Ints) -> Floats:
    """Arrow's pool keeps its pages between runs, where NumPy would fault in fresh ones."""
    return to_numpy(to_arrow(counts).cast(pa.float64(), safe=False))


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
