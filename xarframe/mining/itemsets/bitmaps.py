"""Bitmaps over the rows of one item only, which keeps them short where the data is sparse."""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.itemsets.database import Database
from xarframe.runtime.arrays import bit
from xarframe.runtime.kernel import InnerKernel, Kernel, popcount

_STRIDE = 8


class Workspace(NamedTuple):
    """Arrays with a place per item. Between uses, `tally` is all 0 and `place` all -1; `scratch` holds anything."""

    tally: Ints
    place: Ints
    met: Ints
    scratch: Ints


class Projection(NamedTuple):
    """The rows of one item, flat: `items[e]` occurs in the row of bit `bits[e]`. Each word has one weight.

    Bit `b` stands for the database's row `rows[b]`, and has the entries from `starts[b]` to `starts[b + 1]`.
    """

    items: Ints
    bits: Ints
    starts: Ints
    rows: Ints
    weights: Ints


@Kernel
def workspace(database: Database) -> Workspace:
    items = len(database.counts)
    place = np.full(items, -1, np.int64)
    return Workspace(np.zeros(items, np.int64), place, np.empty(items + 1, np.int64), np.zeros(items, np.int64))


@Kernel
def lay_out(database: Database, first: int) -> tuple[Ints, Ints]:
    """The row of each bit, and the weight of each word. A new weight starts a new word; the bits between get -1."""
    covers = database.covers
    # There are fewer than 32 weights, and each leaves at most one word partly filled.
    words = ((covers.offsets[first + 1] - covers.offsets[first]) >> 6) + 32
    rows, weights = np.empty(64 * words, np.int32), np.empty(words, np.int64)
    position = weight = 0
    for entry in range(covers.offsets[first], covers.offsets[first + 1]):
        row = np.uint32(covers.values[np.uint64(entry)])
        while database.weights[row] != weight and position & 63:
            rows[position] = -1
            position += 1
        weight = weights[np.uint64(position >> 6)] = database.weights[row]
        rows[np.uint64(position)] = row
        position += 1
    return rows[:position], weights[: (position + 63) >> 6]


@Kernel
def project(database: Database, first: int, lowest: int) -> Projection:
    """The items from `lowest` up in the rows of `first`."""
    offsets, values, (rows, weights) = database.rows.offsets, database.rows.values, lay_out(database, first)
    room = _STRIDE
    for row in rows:
        if row >= 0:  # the last term is 0, but reading each row's end lets the processor fetch many rows at once
            room += offsets[row + 1] - offsets[row] + (values[np.uint64(offsets[row + 1] - 1)] < 0)
    items, bits, starts = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(len(rows) + 1, np.int64)
    _copy_rows(database.rows, lowest, Projection(items, bits, starts, rows, weights))
    return Projection(items[: starts[-1]], bits[: starts[-1]], starts, rows, weights)


@InnerKernel
def _copy_rows(source: Ragged, lowest: int, projection: Projection) -> None:
    """Rows are read from their ends in fixed strides. Copying too much costs less than a branch for each item."""
    offsets, values, (items, bits, starts, rows, _) = source.offsets, source.values, projection
    size = starts[0] = 0
    for position in range(len(rows)):
        if rows[position] >= 0:
            start, entry = offsets[np.uint32(rows[position])], offsets[np.uint32(rows[position] + 1)] - 1
            while True:
                kept = 0
                for step in range(_STRIDE):
                    item = items[np.uint64(size + step)] = values[np.uint64(max(entry - step, start))]
                    kept += int(item >= lowest)
                for step in range(_STRIDE):
                    bits[np.uint64(size + step)] = position
                kept = min(kept, entry + 1 - start)
                size, entry = size + kept, entry - _STRIDE
                if kept < _STRIDE:
                    break
        starts[position + 1] = size


@InnerKernel
def tally_items(projection: Projection, space: Workspace) -> int:
    """Count the projection's items into `space.tally`. Returns how many of `space.met` they are."""
    items, bits, weights, last, met = projection.items, projection.bits, projection.weights, space.scratch, 0
    for entry in range(len(items)):
        item = np.uint32(items[entry])
        space.tally[item] += weights[np.uint32(bits[entry] >> 6)]
        last[item] = entry
    # In one loop with the above, each step would wait for the one before.
    for entry in range(len(items)):
        item = np.uint32(items[entry])
        is_last = last[item] == entry
        space.met[np.uint64(met)] = item
        met += int(is_last)
    return met


@Kernel
def bitmaps_of(projection: Projection, items: Ints, space: Workspace) -> Ints:
    """A flat pool with a bitmap for each of the items, and a spare one at the end, where all other items land."""
    words = len(projection.weights)
    pool = np.zeros((len(items) + 1) * words, np.int64)
    for place in range(len(items)):
        space.place[items[place]] = place
    for entry in range(len(projection.items)):
        position, place = projection.bits[entry], space.place[np.uint32(projection.items[entry])]
        pool[place * words + (position >> 6)] |= bit(position)
    for item in items:
        space.place[item] = -1
    return pool


@InnerKernel
def shared_records(pool: Ints, one: int, other: int, weights: Ints) -> int:
    """The number of records in both of two bitmaps of a pool.

    Weights never fall, so if the last is 1, all are.
    """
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
    """Bitmap `target` of a pool becomes what two others share. It may be one of them."""
    for word in range(words):
        pool[np.uint64(target * words + word)] = (
            pool[np.uint64(one * words + word)] & pool[np.uint64(other * words + word)]
        )
