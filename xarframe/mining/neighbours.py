"""Starts the search from one item: finds the items that are frequent with it, and makes their bitmaps."""

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.mining.bitmaps import (
    Projection,
    Workspace,
    bitmaps_of,
    lay_out,
    project,
    shared_records,
    tally_items,
)
from xarframe.mining.database import Database
from xarframe.mining.dense import all_bitmaps
from xarframe.mining.extensions import CURSOR, END, FRAME_COLUMNS, LAST, TOP, Stack, break_even, insert_sorted
from xarframe.runtime.kernel import InnerKernel, Kernel


@Kernel
def first_frame(
    database: Database, masks: Ints, first: int, lowest: int, min_count: int, space: Workspace
) -> tuple[Stack, Projection]:
    """A stack whose frame 0 has the items from `lowest` up that are frequent with `first`, which is to be taken.

    If there are `masks`, the projection lists no rows and has only its weights.
    """
    if len(masks):
        rows, weights = lay_out(database, first)
        projection = Projection(rows[:0], rows[:0], weights[:0], weights)
        every, met = all_bitmaps(masks, rows, len(weights)), len(database.counts) - lowest
        for item in range(lowest, len(database.counts)):
            space.met[item - lowest], space.tally[item] = item, shared_records(every, item, item, weights)
    else:
        projection = project(database, first, lowest)
        every, met = space.met[:0], tally_items(projection, space)
    met = _keep_frequent(space, met, min_count)
    items, counts = np.empty(met, np.int64), np.empty(met, np.int64)
    own, size, unlisted = _arrange(space, met, first, break_even(projection, met), items, counts)
    if len(masks):
        pool = _chosen_bitmaps(every, items[:size], len(projection.weights))
    else:
        pool = bitmaps_of(projection, items[:size], space)
    frames = np.zeros((size + 1, FRAME_COLUMNS), np.int64)
    frames[0, CURSOR], frames[0, LAST], frames[0, END], frames[0, TOP] = own, own + 1, size, size
    return Stack(items[:size], counts[:size], pool, frames, unlisted), projection


@InnerKernel
def _keep_frequent(space: Workspace, met: int, min_count: int) -> int:
    """Leave the frequent items in `space.met` and return their number. Their counts move to `space.scratch`."""
    kept = 0
    for index in range(met):
        item = np.uint32(space.met[index])
        count = space.scratch[item] = space.tally[item]
        space.met[np.uint64(kept)], space.tally[item] = item, 0
        kept += int(count >= min_count)
    return kept


@InnerKernel
def _arrange(space: Workspace, met: int, first: int, least: int, items: Ints, counts: Ints) -> tuple[int, int, int]:
    """List the earlier items by count, then `first`, then the later items. Returns its place, the end, and `unlisted`.

    An earlier item serves only to test itemsets. One with fewer than `least` records is left out: it can
    matter only to itemsets of as few records, and those are tested by their rows.
    """
    own = unlisted = 0
    for item in space.met[:met]:
        if item < first and space.scratch[item] >= least:
            own = insert_sorted(items, 0, own, (space.scratch[item] << 32) + item)
        elif item < first:
            unlisted = max(unlisted, space.scratch[item])
    size, items[own] = own + 1, first
    for item in space.met[:met]:
        if item > first:
            items[size] = item
            size += 1
    for entry in range(size):
        items[entry] &= 0xFFFF_FFFF
        counts[entry] = space.scratch[items[entry]]
    return own, size, unlisted


@Kernel
def _chosen_bitmaps(every: Ints, items: Ints, words: int) -> Ints:
    pool = np.empty(len(items) * words, np.int64)
    for place in range(len(items)):
        for word in range(words):
            pool[np.uint64(place * words + word)] = every[np.uint64(items[place] * words + word)]
    return pool
