"""Bitmaps over the rows of one item only, which keeps them short where the data is sparse."""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.mining.database import Database
from xarframe.runtime.arrays import bit
from xarframe.runtime.kernel import Kernel, popcount


class Workspace(NamedTuple):
    """Arrays with a place per item. Between uses, `tally` is all 0 and `place` all -1."""

    tally: Ints
    place: Ints
    met: Ints


@Kernel
def workspace(database: Database) -> Workspace:
    items = len(database.counts)
    return Workspace(np.zeros(items, np.int64), np.full(items, -1, np.int64), np.empty(items + 1, np.int64))


@Kernel
def frequent_partners(
    database: Database, first: int, lowest: int, min_count: int, space: Workspace
) -> tuple[Ints, Ints]:
    """The items from `lowest` up that are frequent together with `first`, in rising order, and those counts."""
    offsets, items, tally, met = database.rows.offsets, database.rows.values, space.tally, space.met
    size = 0
    for place in range(database.covers.offsets[first], database.covers.offsets[first + 1]):
        row = database.covers.values[place]
        weight, start, entry = database.weights[row], offsets[row], offsets[row + 1] - 1
        while entry >= start and items[np.uint64(entry)] >= lowest:
            item = np.uint32(items[np.uint64(entry)])
            met[np.uint64(size)] = item
            size += tally[item] == 0
            tally[item] += weight
            entry -= 1
    partners, found = np.empty(size, np.int64), 0
    for item in met[:size]:
        if tally[item] >= min_count and item != first:
            found = _insert(partners, found, item)
    counts = np.empty(found, np.int64)
    for index in range(found):
        counts[index] = tally[partners[index]]
    for item in met[:size]:
        tally[item] = 0
    return partners[:found], counts


@Kernel
def _insert(rising: Ints, size: int, value: int) -> int:
    """An insertion sort costs less than the pairs of partners that are tried next, and compiles fast."""
    position = size
    while position and rising[position - 1] > value:
        rising[position] = rising[position - 1]
        position -= 1
    rising[position] = value
    return size + 1


@Kernel
def project(database: Database, first: int, lowest: int, partners: Ints, space: Workspace) -> tuple[Ints, Ints]:
    """A bitmap for each partner over the rows of `first`, and the weight of each word.

    No partner is below `lowest`. One more bitmap at the end has rubbish in it.
    """
    offsets, items, place_of = database.rows.offsets, database.rows.values, space.place
    rows = database.covers.values[database.covers.offsets[first] : database.covers.offsets[first + 1]]
    bits, weights = _lay_out(rows, database.weights)
    for place in range(len(partners)):
        place_of[partners[place]] = place
    bitmaps = np.zeros((len(partners) + 1, len(weights)), np.int64)
    for index in range(len(rows)):
        word, mask = np.uint64(bits[index] >> 6), bit(bits[index])
        start, entry = offsets[rows[index]], offsets[rows[index] + 1] - 1
        while entry >= start and items[np.uint64(entry)] >= lowest:
            bitmaps[place_of[np.uint32(items[np.uint64(entry)])], word] |= mask
            entry -= 1
    for partner in partners:
        place_of[partner] = -1
    return bitmaps, weights


@Kernel
def _lay_out(rows: Ints, row_weights: Ints) -> tuple[Ints, Ints]:
    """The bit for each row, with a new word wherever the weight changes, and each word's weight."""
    bits, weights = np.empty(len(rows), np.int64), np.empty((len(rows) >> 6) + 64, np.int64)
    position, weight = 0, 0
    for index in range(len(rows)):
        if row_weights[rows[index]] != weight:
            position, weight = (position + 63) & -64, row_weights[rows[index]]
        bits[index], weights[position >> 6] = position, weight
        position += 1
    return bits, weights[: (position + 63) >> 6]


@Kernel
def intersect(pool: Ints, target: int, one: int, other: int, weights: Ints) -> int:
    """Bitmap `target` of a flat pool becomes the AND of two others. Returns its number of records."""
    words = len(weights)
    count = 0
    for word in range(words):
        both = pool[np.uint64(one * words + word)] & pool[np.uint64(other * words + word)]
        pool[np.uint64(target * words + word)] = both
        count += popcount(both) * weights[word]
    return count
