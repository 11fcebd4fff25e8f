"""The checks of a measure."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from xarframe.columns.arrays import Floats
from xarframe.mining.measures import Counts, Measure
from xarframe.registry.guards import guarded
from xarframe.testing.faults import ConformanceError, allowing_refusal

_RECORDS = 6


def any_counts(measure: Measure, _folder: Path) -> None:
    """It is worked out for every miner, so it meets no rules, counts of 0 and counts that are not known."""
    counts = _all_counts()
    cases = {
        "with counts that include 0": counts,
        "with no rules": _some(counts, slice(0)),
        "with unknown counts, which are NaN": replace(counts, consequent=counts.both * np.nan, records=np.nan),
    }
    for case, case_counts in cases.items():
        with allowing_refusal(case):
            _values(measure, case_counts)


def rule_by_rule(measure: Measure, _folder: Path) -> None:
    """A rule's value is the same each time, whatever other rules there are."""
    counts = _all_counts()
    for row, together in enumerate(_values(measure, counts)):
        (alone,) = _values(measure, _some(counts, slice(row, row + 1)))
        if not np.isclose(alone, together, equal_nan=True):
            raise ConformanceError(
                f"for the counts {counts.both[row]:g}, {counts.antecedent[row]:g} and {counts.consequent[row]:g}, "
                f"it gives {alone:g} alone and {together:g} among other rules. Use only the rule's own counts."
            )


def _all_counts() -> Counts:
    """Every rule that a few records allow."""
    rules = [
        (both, antecedent, consequent)
        for both, antecedent, consequent in product(range(_RECORDS + 1), repeat=3)
        if antecedent + consequent - _RECORDS <= both <= min(antecedent, consequent)
    ]
    both, antecedent, consequent = np.array(rules, np.float64).T.copy()
    return Counts(both, antecedent, consequent, float(_RECORDS))


def _some(counts: Counts, rows: slice) -> Counts:
    return Counts(counts.both[rows], counts.antecedent[rows], counts.consequent[rows], counts.records)


def _values(measure: Measure, counts: Counts) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return guarded(measure).compute(counts)


MEASURE_CHECKS = (any_counts, rule_by_rule)
