"""Measures of a rule, worked out from its counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Floats


class Counts(NamedTuple):
    """Whole numbers held as floats, so that one that is not known can be NaN."""

    both: Floats
    antecedent: Floats
    consequent: Floats
    records: float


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


# Each divides once, at the end, so that equal ratios of counts give equal floats.
BUILT_IN_MEASURES = (
    Measure("support", "The share of the records that hold both sides.", lambda n: n.both / n.records),
    Measure(
        "confidence",
        "The share of the antecedent's records that hold both sides.",
        lambda n: n.both / n.antecedent,
    ),
    Measure(
        "lift",
        "Support, divided by what it would be if the sides were independent.",
        lambda n: n.both * n.records / (n.antecedent * n.consequent),
    ),
    Measure(
        "leverage",
        "Support, minus what it would be if the sides were independent.",
        lambda n: (n.both * n.records - n.antecedent * n.consequent) / n.records**2,
    ),
    Measure("conviction", "Exceptions expected under independence, divided by those found.", _conviction),
)
