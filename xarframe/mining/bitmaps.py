"""Bitmaps over the rows of one item only, which keeps them short where the data is sparse."""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.mining.database import Database
from xarframe.runtime.arrays import bit
from xarframe.runtime.kernel import InnerKernel, Kernel, popcount


class Workspace(NamedTuple):
    """Arrays with a place per item. Between uses, `tally` is all 0 and `place` all -1."""

    tally: Ints
    place: Ints
    met: Ints


class Projection(NamedTuple):
    """The rows of one item, flat: `items[e]` occurs in the row of bit `bits[e]`. Each word has one weight."""

    items: Ints
    bits: Ints
    weights: Ints


@Kernel
def workspace(database: Database) -> Workspace:
    items = len(database.counts)
    return Workspace(np.zeros(items, np.int64), np.full(items, -1, np.int64), np.empty(items + 1, np.int64))


@Kernel
def project(database: Database, first: int, lowest: int) -> Projection:
    """The items from `lowest` up in the rows of `first`."""
    offsets, values = database.rows.offsets, database.rows.values
    rows = database.covers.values[database.covers.offsets[first] : database.covers.offsets[first + 1]]
    room = 0
    for row in rows:
        # Touching each row's end here lets the processor fetch many rows at once.
        room += offsets[row + 1] - offsets[row] + (values[offsets[row + 1] - 1] < 0)
    items, bits, weights = np.empty(room, np.int32), np.empty(room, np.int32), np.empty((len(rows) >> 6) + 64, np.int64)
    size = position = weight = 0
    for row in rows:
        if database.weights[row] != weight:
            position, weight = (position + 63) & -64, database.weights[row]
        weights[position >> 6] = weight
        start, entry = offsets[row], offsets[row + 1] - 1
        while entry >= start and values[np.uint64(entry)] >= lowest:
            items[np.uint64(size)], bits[np.uint64(size)] = values[np.uint64(entry)], position
            size += 1
            entry -= 1
        position += 1
    return Projection(items[:size], bits[:size], weights[: (position + 63) >> 6])


@Kernel
def frequent_items(projection: Projection, min_count: int, space: Workspace) -> tuple[Ints, Ints]:
    """The items that are frequent in a projection, in rising order, and their counts there."""
    tally, met, size = space.tally, space.met, 0
    for entry in range(len(projection.items)):
        item = np.uint32(projection.items[entry])
        met[np.uint64(size)] = item
        size += tally[item] == 0
        tally[item] += projection.weights[np.uint32(projection.bits[entry] >> 6)]
    items, found = np.empty(size, np.int64), 0
    for item in met[:size]:
        if tally[item] >= min_count:
            found = _insert(items, found, item)
    counts = np.empty(found, np.int64)
    for index in range(found):
        counts[index] = tally[items[index]]
    for item in met[:size]:
        tally[item] = 0
    return items[:found], counts


@InnerKernel
def _insert(rising: Ints, size: int, value: int) -> int:
    """An insertion sort costs less than the pairs of items that are tried next, and compiles fast."""
    position = size
    while position and rising[np.uint64(position - 1)] > value:
        rising[np.uint64(position)] = rising[np.uint64(position - 1)]
        position -= 1
    rising[position] = value
    return size + 1


@Kernel
def bitmaps_of(projection: Projection, items: Ints, space: Workspace) -> Ints:
    """A flat pool with a bitmap for each of the items, and a spare one at the end."""
    for place in range(len(items)):
        space.place[items[place]] = place
    pool = np.zeros((len(items) + 1, len(projection.weights)), np.int64)
    for entry in range(len(projection.items)):
        position = projection.bits[entry]
        pool[space.place[np.uint32(projection.items[entry])], np.uint32(position >> 6)] |= bit(position)
    for item in items:
        space.place[item] = -1
    return pool.ravel()


@InnerKernel
def shared_records(pool: Ints, one: int, other: int, weights: Ints) -> int:
    """The number of records in both of two bitmaps of a pool."""
    words, count = np.uint64(len(weights)), 0
    one_start, other_start = np.uint64(one) * words, np.uint64(other) * words
    if weights[-1] == 1:
        for word in range(words):
            count += popcount(pool[one_start + np.uint64(word)] & pool[other_start + np.uint64(word)])
    else:
        for word in range(words):
            count += popcount(pool[one_start + np.uint64(word)] & pool[other_start + np.uint64(word)]) * weights[word]
    return count


@InnerKernel
def intersect(pool: Ints, target: int, one: int, other: int, words: int) -> None:
    for word in range(words):
        pool[np.uint64(target * words + word)] = (
            pool[np.uint64(one * words + word)] & pool[np.uint64(other * words + word)]
        )
