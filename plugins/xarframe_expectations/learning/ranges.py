"""Bounds for numbers, so far beyond those seen that the tail of their distribution is unlikely to reach them."""

import math
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Floats

_LEAST_VALUES, _PILE = 30, 20
_SCALES = 5.5  # an exponential tail passes so many of its scales once in 250 histories
_MOST_IN_LOGS = 3.4  # even Zipf's law passes thirty times its largest only once in thirty histories
_OUTLIER = 3


class Bounds(NamedTuple):
    low: float
    high: float

    def tests(self) -> list[str]:
        sides = ((sign, bound) for sign, bound in zip((">=", "<="), self, strict=True) if math.isfinite(bound))
        return [f". {sign} {np.format_float_positional(bound + 0.0, 12, trim='-')}" for sign, bound in sides]

    def exceptions(self, numbers: Floats) -> int:
        return int(((numbers < self.low) | (numbers > self.high)).sum())


def sign(numbers: Floats, errors: int) -> Bounds | None:
    """Zero is a bound if numbers crowd towards it or stay well clear, but not if a bell's tail only ends near it."""
    kept = numbers[numbers >= 0]
    if len(numbers) - len(kept) > errors or len(kept) < 3:
        return None
    least, low, middle, most = np.quantile(kept, [0, 0.1, 0.5, 1])
    is_bell = low - least > 0.35 * (middle - least) and middle - least > 0.6 * (most - middle)
    return None if is_bell and _limit(np.sort(-kept), False) > 0 else Bounds(0, math.inf)


def bounds(numbers: Floats, is_integer: bool, errors: int, floor: float) -> Bounds | None:
    """Of numbers in the order of the documents. There are none for those that move on, such as counters and years."""
    if len(numbers) < _LEAST_VALUES or _moves(numbers, is_integer):
        return None
    ordered = np.sort(numbers[numbers >= floor])
    high = _without_outliers(ordered, is_integer, errors)
    ordered = ordered[ordered <= high]
    return Bounds(max(floor, -_without_outliers(-ordered[::-1], is_integer, errors)), high)


def _moves(numbers: Floats, is_integer: bool) -> bool:
    third, (low, high) = len(numbers) // 3, np.quantile(numbers, [0.1, 0.9])
    if is_integer and (
        (low >= 1800 and high <= 2200) or len(np.unique(numbers)) > 0.98 * len(numbers) > 0.2 * (high - low)
    ):
        return True
    ranks = np.searchsorted(np.sort(numbers), numbers) / len(numbers)
    return bool(abs(ranks[:third].mean() - ranks[-third:].mean()) > max(0.1, 1.5 / math.sqrt(third)))


def _without_outliers(ordered: Floats, is_integer: bool, errors: int) -> float:
    distinct = np.unique(ordered[len(ordered) - min(errors, len(ordered) // 4) :])
    for outlier in distinct[np.linspace(0, len(distinct) - 1, min(len(distinct), 25)).astype(int)]:
        rest = ordered[: ordered.searchsorted(outlier)]
        if len(ordered) - len(rest) <= errors:
            limit = _limit(rest, is_integer)
            if outlier - rest[0] > _OUTLIER * (max(limit, rest[-1] + np.ptp(rest)) - rest[0]):
                return limit
    return _limit(ordered, is_integer)


def _limit(ordered: Floats, is_integer: bool) -> float:
    """An upper bound. Whole numbers that fill their range and are as frequent at its end as before, end there."""
    distinct, counts = np.unique(ordered, return_counts=True)
    most, span = float(distinct[-1]), float(np.ptp(distinct))
    if len(distinct) < 3:
        return math.inf
    if is_integer and len(distinct) > 0.8 * span and counts[-1] >= max(_PILE, 0.6 * counts[-2]):
        return most
    tail = distinct[-min(max(len(distinct) // 10, min(len(distinct) // 3, 8), 3), 50, len(distinct) - 1) - 1 :]
    limit = most + max(_SCALES * float((tail[1:] - tail[0]).mean()), span / 2)
    if tail[0] > 0:
        limit = max(limit, most * math.exp(min(_SCALES * float(np.log(tail[1:] / tail[0]).mean()), _MOST_IN_LOGS)))
    if counts[-2:].min() >= _PILE / 2:  # no tail thins out, so only a new kind of value would go beyond
        limit = min(limit, most + 2 * span)
    if limit - most > 1000 * span:
        return math.inf
    step = 10.0 ** math.floor(math.log10(limit - most))
    return math.ceil(limit / step) * step
