"""Thresholds with the usual names must be inclusive, and compared exactly."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from xarframe.api.classes import Result
from xarframe.testing.faults import ConformanceError, Row, allowing_refusal, named, rows_of
from xarframe.testing.trial import Trial

_MOST_VALUES = 4
_HAIR = Fraction(1, 10**6)


class _Threshold(NamedTuple):
    """`step` leads from a value to one that is just stricter. `of` gives a row's value, or None if it has none."""

    option: str
    step: Fraction
    of: Callable[[Row, Result], Fraction | int | None]


def _confidence(row: Row, _result: Result) -> Fraction | None:
    return Fraction(row["count"], row["antecedent_count"]) if row.get("antecedent_count") else None


def _records(row: Row, result: Result) -> int:
    return int(row["record_count" if result.unit_sizes and "record_count" in row else "count"])


def _length(row: Row, _result: Result) -> int:
    return sum(len(row.get(side, ())) for side in ("items", "antecedent", "consequent"))


_THRESHOLDS = (
    _Threshold("min_count", Fraction(1), _records),
    _Threshold(
        "min_support", _HAIR, lambda row, result: result.records and Fraction(_records(row, result), result.records)
    ),
    _Threshold("min_confidence", _HAIR, _confidence),
    _Threshold("max_length", Fraction(-1), _length),
    _Threshold("max_consequent", Fraction(-1), lambda row, _: len(row.get("consequent", ()))),
)


def thresholds(trial: Trial) -> None:
    """Set to the value of a row, a threshold keeps that row. Set just beyond, it keeps no row of that value."""
    for threshold in _THRESHOLDS:
        if threshold.option not in trial.miner.options.model_fields:
            continue
        rows = dict(_valued(trial.result, threshold))
        for value in _telling_values(trial.result, threshold):
            _check(trial, threshold, value, [row for row, row_value in rows.items() if row_value == value])
            _check(trial, threshold, value + threshold.step, [])


def _check(trial: Trial, threshold: _Threshold, value: Fraction, expected: list[str]) -> None:
    setting = f"with {threshold.option}: {_typed(value)}"
    with allowing_refusal(setting):
        found = dict(_valued(trial.mine(**{threshold.option: _typed(value)}), threshold))
        for row, row_value in found.items():
            if (row_value - value) * threshold.step < 0:
                raise ConformanceError(f"{setting}, it reports {row}, which has {float(row_value):g}")
        for row in expected:
            if row not in found:
                raise ConformanceError(
                    f"{setting}, it loses {row}, which has exactly that. Thresholds are inclusive and exact: "
                    "use >=, and compare shares as fractions or with reaches_share, not as floats. "
                    "If the option means something else, give it another name."
                )


def _valued(result: Result, threshold: _Threshold) -> Iterator[tuple[str, Fraction]]:
    for _, row in rows_of(result):
        if value := threshold.of(row, result):
            yield named(row), Fraction(value)


def _telling_values(result: Result, threshold: _Threshold) -> list[Fraction]:
    """A few of the rows' values that a user can type, first those at which a product of floats goes wrong."""
    traps: dict[Fraction, bool] = {}
    for _, row in rows_of(result):
        value = Fraction(threshold.of(row, result) or 0)
        if value and not 10**6 % value.denominator:
            is_trap = float(value) * int(row["count"] / value) > row["count"] and value < 1
            traps[value] = traps.get(value, False) or is_trap
    values = sorted(traps)
    spread = values[:: -(-len(values) // _MOST_VALUES) or 1]
    return [*dict.fromkeys([*[value for value in values if traps[value]][:2], *spread])]


def _typed(value: Fraction) -> str:
    return f"{Decimal(value.numerator) / value.denominator:f}"
