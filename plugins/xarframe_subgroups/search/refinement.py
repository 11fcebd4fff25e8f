"""Rates every way to add one condition to some conjunctions, from one pass over each one's records."""

import math
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Floats, InnerKernel, Ints, Kernel, Mask, stopped
from xarframe_subgroups.search.conditions import ANY_RANGE, FEATURE, ONLY_BELOW, ONLY_FROM, Space, cost_of, limits_of

# What is summed over a subgroup: 1, the target above its mean, that above the mean in the record's cell, and the same
# for the score that is tested. All are whole numbers, so that the order of the records changes no sum.
COUNT, EXCESS, NEW_EXCESS, NEW_SCORE = range(4)
# The columns of a pool: how good a candidate is, which conjunction it extends, and by what.
MERIT, PARENT, COLUMN, LOW, HIGH = range(5)
MOST_CELLS_FOR_ALL_RANGES = 128
_FINEST_GRID = 1024
_ASCENTS = 3
_BENNETT_SLACK = 1.5


class Demands(NamedTuple):
    """`sign` is 1, -1 or 0 for either. A candidate's evidence must reach `base_cost` and the cost of its conditions.

    `variance` and `third_moment` are those of the records' scores.
    """

    min_count: int
    sign: int
    base_cost: float
    variance: float
    third_moment: float
    is_exact: bool


class _Parent(NamedTuple):
    number: int
    size: float
    cost: float
    limits: int


class Pools(NamedTuple):
    """`best[k]` has the candidates with `k` limits, by quality. `promising[p]` has parent `p`'s, by what is new.

    Each falls in merit, and a merit of 0 is an empty place.
    """

    best: Floats
    promising: Floats


@Kernel
def refine(space: Space, sums: Floats, demands: Demands, parents: Ints, pools: Pools, stop: Ints) -> None:
    """Parents that start alike should be adjacent, as they then share those records."""
    pools.best[:] = 0
    pools.promising[:] = 0
    depth = parents.shape[1]
    covers, sizes = np.empty((depth + 1, len(sums)), np.int32), np.full(depth + 1, len(sums))
    covers[0] = np.arange(len(sums))
    marks, widest = (
        np.zeros(len(sums), np.bool_),
        max(space.widths.max() if len(space.widths) else 0, len(space.feature_costs)),
    )
    tally, ranks, found = np.zeros((widest + 3, 4)), np.zeros(widest + 3, np.int64), np.zeros(3)
    for number in range(len(parents)):
        if stopped(stop):
            return
        cost, limits, is_known = (depth + 1) * math.log(2) - math.lgamma(depth + 2), 0, number > 0
        for level in range(depth):
            column, low, high = parents[number, level, 0], parents[number, level, 1], parents[number, level, 2]
            for part in range(3):
                is_known = is_known and parents[number, level, part] == parents[number - 1, level, part]
            if not is_known:
                sizes[level + 1] = _narrow(
                    space, column, low, high, covers[level, : sizes[level]], covers[level + 1], marks
                )
            cost += cost_of(space, column, low, high)
            limits += limits_of(space, column, low, high)
        if sizes[depth] <= demands.min_count - (depth == 0) or cost == math.inf:
            continue
        cover, parent = (
            covers[depth, : sizes[depth]],
            _Parent(number, float(sizes[depth]), demands.base_cost + cost, limits),
        )
        _add_features(space, sums, cover, tally, demands, parent, pools)
        for column in range(len(space.widths)):
            is_free = space.range_costs[column, 0] < math.inf
            for level in range(depth):
                is_free = is_free and parents[number, level, 0] != column
            if is_free:
                cells = _running_sums(space.keys[column], space.widths[column], sums, cover, tally, ranks)
                _add_ranges(space, column, tally[: cells + 1], ranks, found, demands, parent, pools)


@InnerKernel
def _narrow(space: Space, column: int, low: int, high: int, cover: Ints, kept: Ints, marks: Mask) -> int:
    size = 0
    if column != FEATURE:
        keys = space.keys[column]
        for record in cover:
            kept[np.uint64(size)] = record
            size += (low <= keys[np.uint32(record)]) & (keys[np.uint32(record)] < high)
        return size
    holders = space.holders.values[space.holders.offsets[low] : space.holders.offsets[low + 1]]
    for record in holders:
        marks[np.uint32(record)] = True
    for record in cover:
        kept[np.uint64(size)] = record
        size += marks[np.uint32(record)] == (high == 1)
    for record in holders:
        marks[np.uint32(record)] = False
    return size


@InnerKernel
def _add(tally: Floats, row: int, one: float, excess: float, new_excess: float, new_score: float) -> None:
    tally[np.uint32(row), COUNT] += one
    tally[np.uint32(row), EXCESS] += excess
    tally[np.uint32(row), NEW_EXCESS] += new_excess
    tally[np.uint32(row), NEW_SCORE] += new_score


@InnerKernel
def _clear(tally: Floats, rows: int) -> None:
    for row in range(rows):
        for part in range(4):
            tally[row, part] = 0


@InnerKernel
def _add_features(
    space: Space, sums: Floats, cover: Ints, tally: Floats, demands: Demands, parent: _Parent, pools: Pools
) -> None:
    """The row after the features holds the parent's own sums, and the next an absence's."""
    whole = len(space.feature_costs)
    _clear(tally, whole + 2)
    for record in cover:
        row = np.uint32(record)
        excess, new_excess, new_score = sums[row, EXCESS], sums[row, NEW_EXCESS], sums[row, NEW_SCORE]
        _add(tally, whole, 1.0, excess, new_excess, new_score)
        for entry in range(space.features.offsets[row], space.features.offsets[row + np.uint32(1)]):
            _add(tally, space.features.values[np.uint64(entry)], 1.0, excess, new_excess, new_score)
    for choice in range(2 * whole):
        feature, is_had = choice % whole, int(choice < whole)  # items first, which a tie then favours
        cost = space.feature_costs[feature, is_had]
        top, bottom = (feature, whole + 1) if is_had else (whole, feature)
        if cost < math.inf:
            for is_promise in range(1 + (pools.promising.shape[1] > 0)):
                pool = pools.promising[parent.number] if is_promise else pools.best[parent.limits + 1]
                merit = _merit(tally, bottom, top, is_promise, pool[-1, MERIT], cost, demands, parent, len(sums))
                _insert(pool, merit, parent.number, FEATURE, feature, is_had)


@InnerKernel
def _running_sums(keys: Ints, width: int, sums: Floats, cover: Ints, tally: Floats, ranks: Ints) -> int:
    """Row `i` gets the sums over the first `i` ranks that occur. Returns their number."""
    _clear(tally, width + 2)
    for record in cover:
        row = np.uint32(record)
        _add(tally, keys[row] + 1, 1.0, sums[row, EXCESS], sums[row, NEW_EXCESS], sums[row, NEW_SCORE])
    cells = 0
    for rank in range(width):
        if tally[rank + 1, COUNT]:
            for part in range(4):
                tally[cells + 1, part] = tally[cells, part] + tally[rank + 1, part]
            ranks[cells] = rank
            cells += 1
    ranks[cells] = width
    return cells


@InnerKernel
def _add_ranges(
    space: Space,
    column: int,
    tally: Floats,
    ranks: Ints,
    found: Floats,
    demands: Demands,
    parent: _Parent,
    pools: Pools,
) -> None:
    """The best with only an upper limit, with only a lower one, and with both. `found` has its merit and its rows."""
    cells, form, records = len(tally) - 1, space.forms[column], space.keys.shape[1]
    for is_promise in range(1 + (pools.promising.shape[1] > 0)):
        for shape in (ONLY_BELOW, ONLY_FROM, ANY_RANGE):
            if form not in (shape, ANY_RANGE):
                continue
            limits = 1 + (shape == ANY_RANGE)
            pool = pools.promising[parent.number] if is_promise else pools.best[parent.limits + limits]
            aim = _Aim(is_promise, space.range_costs[column, limits - 1], demands, parent, records)
            found[MERIT] = 0.0 if cells > MOST_CELLS_FOR_ALL_RANGES else pool[-1, MERIT]
            if shape == ANY_RANGE:
                _scan_inner_ranges(tally, found, aim)
            else:
                _scan(tally, 0 if shape == ONLY_BELOW else cells, 1, cells, 1, found, aim)
            if found[MERIT] > pool[-1, MERIT]:
                low, high = int(found[1]), int(found[2])
                _insert(pool, found[MERIT], parent.number, column, ranks[low] if low else 0, ranks[high])


class _Aim(NamedTuple):
    is_promise: int
    cost: float
    demands: Demands
    parent: _Parent
    records: int


@InnerKernel
def _scan_inner_ranges(tally: Floats, found: Floats, aim: _Aim) -> None:
    """All of them; or if they are many, a grid as fine as each is narrow, and then each limit of the best in turn."""
    cells = len(tally) - 1
    if aim.demands.is_exact or cells <= MOST_CELLS_FOR_ALL_RANGES:
        for low in range(1, cells):
            _scan(tally, low, low + 1, cells, 1, found, aim)
        return
    step, shortest = 1 + cells // _FINEST_GRID, 1
    while step < cells:
        for low in range(1, cells, step):
            _scan(tally, low, low + shortest * step, min(low + 8 * step + 1, cells), step, found, aim)
        step, shortest = 2 * step, 5
    for _ in range(_ASCENTS if found[MERIT] else 0):
        _scan(tally, int(found[1]), int(found[1]) + 1, cells, 1, found, aim)
        _scan(tally, int(found[2]), 1, int(found[2]), 1, found, aim)


@InnerKernel
def _scan(tally: Floats, fixed: int, start: int, end: int, step: int, found: Floats, aim: _Aim) -> None:
    """The ranges between one row and some others."""
    for other in range(start, end, step):
        low, high = min(fixed, other), max(fixed, other)
        merit = _merit(tally, low, high, aim.is_promise, found[MERIT], aim.cost, aim.demands, aim.parent, aim.records)
        if merit:
            found[MERIT], found[1], found[2] = merit, low, high


@InnerKernel
def _merit(
    tally: Floats,
    bottom: int,
    top: int,
    is_promise: int,
    to_beat: float,
    cost: float,
    demands: Demands,
    parent: _Parent,
    records: int,
) -> float:
    """The squared quality of the difference of two rows, or 0 unless that beats another and meets the demands."""
    lower, upper = np.uint64(bottom), np.uint64(top)
    size, part = tally[upper, COUNT] - tally[lower, COUNT], NEW_EXCESS if is_promise else EXCESS
    excess = tally[upper, part] - tally[lower, part]
    if excess * excess <= to_beat * size or excess * demands.sign < 0 or not demands.min_count <= size < parent.size:
        return 0.0
    if not is_promise:
        sign = 1.0 if excess > 0 else -1.0
        if 2 * sign * (tally[upper, NEW_EXCESS] - tally[lower, NEW_EXCESS]) < sign * excess:
            return 0.0
        score = sign * (tally[upper, NEW_SCORE] - tally[lower, NEW_SCORE])
        if demands.base_cost > -math.inf and _evidence(score, size, records, sign, demands) < parent.cost + cost:
            return 0.0
    return float(excess * excess / size)


@InnerKernel
def _evidence(score: float, size: float, records: int, sign: float, demands: Demands) -> float:
    """A quick and generous stand-in for the real test, so that hopeless candidates do not fill the pools."""
    variance = demands.variance * size * (1 - size / records)
    if score <= 0 or variance <= 0:
        return 0.0
    normal, skew = score * score / (2 * variance), sign * demands.third_moment / demands.variance * score / variance
    if skew < 1:
        return normal
    return normal * min(1.0, _BENNETT_SLACK * 2 * ((1 + skew) * math.log1p(skew) - skew) / skew**2)


@InnerKernel
def _insert(pool: Floats, merit: float, parent: int, column: int, low: int, high: int) -> None:
    place = len(pool) - 1
    if merit <= pool[place, MERIT]:
        return
    while place and pool[place - 1, MERIT] < merit:
        for part in range(HIGH + 1):
            pool[place, part] = pool[place - 1, part]
        place -= 1
    pool[place, MERIT], pool[place, PARENT], pool[place, COLUMN] = merit, parent, column
    pool[place, LOW], pool[place, HIGH] = low, high
