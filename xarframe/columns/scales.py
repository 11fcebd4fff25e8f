"""The values that have an order, each as an exact number: numbers, dates, durations and months."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xarframe.columns.arrays import Mask, to_numpy, to_texts
from xarframe.columns.decimals import EXACT, Decimals, number_text, parse_number
from xarframe.columns.typed import ValueType, typed

_DAY, _PLACES = 86_400, 6  # in seconds, and of a second
_WORTH_ARROW = 50
_EPOCH = datetime(1970, 1, 1)
_CLOCK_STEPS = (_DAY // 2, 6 * 3600, 3600, 1800, 900, 300, 60, 30, 15, 5)
_CALENDAR_STEPS = (1200, 120, 60, 12, 6, 3, 1)

Units = NDArray[Any]


class _Multiples(NamedTuple):
    """The multiples of each step, numbered in rising order. The steps fall."""

    steps: Units

    def last_numbers(self, limits: Units) -> Units:
        """For each limit and step, the number of the last multiple that does not pass the limit."""
        return limits[:, None] // self.steps

    def values(self, numbers: Units, steps: Units) -> Units:
        return numbers * steps


class _MonthStarts(_Multiples):
    """Counted from the year 0, so that decades and quarters come out."""

    def last_numbers(self, limits: Units) -> Units:
        return super().last_numbers(limits.astype("M8[us]").astype("M8[M]").astype(np.int64) + 12 * _EPOCH.year)

    def values(self, numbers: Units, steps: Units) -> Units:
        months: Units = numbers * steps - 12 * _EPOCH.year
        return months.astype("M8[M]").astype("M8[us]").astype(np.int64)


@dataclass(frozen=True)
class Scale:
    """Here a number stands for itself. `noun` names a value in messages."""

    type: ValueType
    noun: str

    def parse(self, texts: pa.LargeStringArray, separator: str = ".") -> tuple[Decimals, Mask]:
        """The number of each text, and which texts spell a value of this scale."""
        if self.type == "decimal":
            return Decimals.parse(texts, separator)
        values, valid = typed(texts, self.type, separator)
        return numbers_of(values), valid

    def text(self, number: Decimal) -> str:
        return number_text(number)

    def texts(self, numbers: Decimals) -> list[str]:
        if self.type == "decimal" and len(numbers) > _WORTH_ARROW:
            return list(numbers.texts().to_pylist())
        return [self.text(numbers[index]) for index in range(len(numbers))]

    def roundest(self, lows: Decimals, highs: Decimals) -> Decimals:
        """For each pair, the roundest value above the low one and at most the high one; of several, the most central.

        Both have the places that `parse` gave them.
        """
        largest = max(lows.largest_unit(), highs.largest_unit())
        low, high = (bounds.units.astype(np.int64 if largest < 1 << 60 else object) for bounds in (lows, highs))
        chosen, rows = high, np.arange(len(high))
        for grid in self._grids(10**highs.scale, largest, high.dtype):
            first, last = grid.last_numbers(low) + 1, grid.last_numbers(high)
            step = (first <= last).argmax(axis=1)
            first, last = first[rows, step], last[rows, step]
            chosen = np.where(first <= last, grid.values((first + last) // 2, grid.steps[step]), chosen)
        return Decimals(chosen, highs.scale)

    def _grids(self, one: int, largest: int, dtype: np.dtype[Any]) -> list[_Multiples]:
        """The roundest last. `one` is the number of units in 1."""
        return [_Multiples(np.array([largest + 1, *self._steps(one, largest)], dtype))]  # the first only meets 0

    def _steps(self, one: int, largest: int) -> list[int]:
        return _decimal_steps(1, largest)


class _Durations(Scale):
    """In seconds."""

    def text(self, number: Decimal) -> str:
        minutes, seconds = EXACT.divmod(abs(number), 60)
        days, minutes = divmod(minutes, 24 * 60)
        clock = _parts(H=minutes // 60, M=minutes % 60, S=seconds)
        return f"{'-' * (number < 0)}P{_parts(D=days)}{clock and 'T'}{clock}" if number else "PT0S"

    def _steps(self, one: int, largest: int) -> list[int]:
        clock = (seconds * one for seconds in _CLOCK_STEPS)
        return [*_decimal_steps(_DAY * one, largest), *clock, *_decimal_steps(1, one)]


class _Dates(_Durations):
    """In seconds since 1970, in UTC."""

    def text(self, number: Decimal) -> str:
        moment = _EPOCH + timedelta(microseconds=int(number.scaleb(_PLACES)))
        if not number % _DAY:
            return moment.date().isoformat()
        return f"{moment.isoformat().rstrip('0') if moment.microsecond else moment.isoformat()}Z"

    def _grids(self, one: int, largest: int, dtype: np.dtype[Any]) -> list[_Multiples]:
        return [_Multiples(np.array(self._steps(one, _DAY * one))), _MonthStarts(np.array(_CALENDAR_STEPS))]


class _Months(Scale):
    def text(self, number: Decimal) -> str:
        return f"{'-' * (number < 0)}P{_parts(Y=abs(number) // 12, M=abs(number) % 12) or '0M'}"

    def _steps(self, one: int, largest: int) -> list[int]:
        return [*_decimal_steps(12, largest), 6, 3, 1]


NUMBERS = Scale("decimal", "a number")
SCALES = {
    scale.type: scale
    for scale in (
        NUMBERS,
        _Dates("date", "a date such as 2024-01-31 or 2024-01-31T08:00:00"),
        _Durations("duration", "a duration such as P2D or PT1H30M"),
        _Months("months", "a duration in years and months such as P1Y6M"),
    )
}


def likeliest_scale(texts: pa.LargeStringArray, separator: str) -> Scale | None:
    """The first scale that the most texts are on, if any is on one."""
    best, most = None, 0
    for scale in SCALES.values():
        if most * 2 < len(texts) and (count := np.count_nonzero(scale.parse(texts, separator)[1])) > most:
            best, most = scale, int(count)
    return best


@lru_cache(1024)
def parse_edges(edges: tuple[str, ...]) -> tuple[Scale, Sequence[Decimal]]:
    """Values as a spec writes them. Raises `ValueError` unless all are on one scale."""
    if all(parse_number(edge) is not None for edge in edges):
        return NUMBERS, list(map(Decimal, edges))
    if (scale := likeliest_scale(to_texts(edges), ".")) is None:
        raise ValueError(
            "an edge must be a number with a decimal point, a date such as 2024-01-31, or a duration such as P7D"
        )
    numbers, valid = scale.parse(to_texts(edges))
    if not valid.all():
        raise ValueError(f"the edges must be of one kind, and {edges[valid.argmin()]} is not {scale.noun}")
    return scale, [numbers[index] for index in range(len(edges))]


def numbers_of(values: pa.Array) -> Decimals:
    """Of what `typed` gives."""
    if pa.types.is_temporal(values.type) or pa.types.is_integer(values.type):
        return Decimals(to_numpy(values.cast(pa.int64())), _PLACES * pa.types.is_temporal(values.type))
    if pa.types.is_decimal128(values.type) and len(values):
        low, high = np.frombuffer(values.buffers()[1], np.int64).reshape(-1, 2)[values.offset :][: len(values)].T
        if (high == low >> 62).all() and (high == low >> 63).all():
            return Decimals(low.copy(), values.type.scale)
    return Decimals.of(list(map(Decimal, values.to_pylist())))


def _decimal_steps(least: int, largest: int) -> list[int]:
    """Such as 100, 50, 10, 5 and 1 times `least`."""
    steps = (least * factor * 10**power for power in reversed(range(len(str(largest // least)))) for factor in (5, 1))
    return [step for step in steps if step <= largest]


def _parts(**amounts: Decimal) -> str:
    return "".join(f"{number_text(amount)}{letter}" for letter, amount in amounts.items() if amount)
