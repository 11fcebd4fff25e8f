"""Starts the search from one item: finds the items that are frequent with it, and makes their bitmaps."""

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.mining.itemsets.bitmaps import (
    Projection,
    Workspace,
    bitmaps_of,
    lay_out,
    project,
    shared_records,
    tally_items,
)
from xarframe.mining.itemsets.database import Database
from xarframe.mining.itemsets.dense import all_bitmaps
from xarframe.mining.itemsets.extensions import CURSOR, END, FRAME_COLUMNS, LAST, TOP, Stack, insert_sorted
from xarframe.runtime.kernel import InnerKernel, Kernel


@Kernel
def sparse_start(database: Database, first: int, min_count: int, space: Workspace) -> tuple[Stack, Projection]:
    """A stack whose frame 0 has `first`, which is to be taken, and then the later items that are frequent with it."""
    projection = project(database, first, first)
    items, counts, frames = _first_frame(space, tally_items(projection, space), first, min_count)
    return Stack(items, counts, bitmaps_of(projection, items, space), frames), projection


@Kernel
def dense_start(
    database: Database, masks: Ints, first: int, lowest: int, min_count: int, space: Workspace
) -> tuple[Stack, Projection]:
    """As `sparse_start`, but the frame begins with the earlier items from `lowest` up, which serve to test itemsets."""
    rows, weights = lay_out(database, first)
    every, words = all_bitmaps(masks, rows, len(weights)), len(weights)
    for item in range(lowest, len(database.counts)):
        space.met[item - lowest], space.tally[item] = item, shared_records(every, item, item, weights)
    items, counts, frames = _first_frame(space, len(database.counts) - lowest, first, min_count)
    pool = np.empty(len(items) * words, np.int64)
    for entry in range(len(items)):
        for word in range(words):
            pool[np.uint64(entry * words + word)] = every[np.uint64(items[entry] * words + word)]
    return Stack(items, counts, pool, frames), Projection(rows[:0], rows[:0], weights[:0], rows, weights)


@Kernel
def _first_frame(space: Workspace, met: int, first: int, min_count: int) -> tuple[Ints, Ints, Ints]:
    """A stack's items, counts and frames, from the tallies of `met` items."""
    size = _keep_frequent(space, met, min_count)
    items, counts = np.empty(size, np.int64), np.empty(size, np.int64)
    own, frames = _arrange(space, first, items, counts), np.zeros((size + 1, FRAME_COLUMNS), np.int64)
    frames[0, CURSOR], frames[0, LAST], frames[0, END], frames[0, TOP] = own, own + 1, size, size
    return items, counts, frames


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
def _arrange(space: Workspace, first: int, items: Ints, counts: Ints) -> int:
    """List the earlier items by count, then `first`, then the later items. Returns the place of `first`.

    Those are listed from the last down, so that the order of the itemsets does not depend on that of the rows.
    """
    own = 0
    for index in range(len(items)):
        item = space.met[index]
        if item < first:
            own = insert_sorted(items, 0, own, (space.scratch[item] << 32) + item)
    end = own + 1
    for index in range(len(items) - 1, -1, -1):
        item = space.met[index]
        if item > first:
            end = insert_sorted(items, own + 1, end, item - (item << 32))
    items[own] = first
    for entry in range(len(items)):
        items[entry] &= 0xFFFF_FFFF
        counts[entry] = space.scratch[items[entry]]
    return own
