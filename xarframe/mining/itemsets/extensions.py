"""The stack of a depth-first search for itemsets, and how an itemset's extensions get onto it.

An *entry* of the stack is an itemset: its last item, its count, and its bitmap in the pool. A *frame* is a run
of entries that extend one itemset. Only a later entry of the same frame can extend an entry, because every
subset of a frequent itemset is frequent, and the earlier entries have had their turn.
"""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.itemsets.bitmaps import Projection, Workspace, intersect, shared_records
from xarframe.mining.itemsets.trees import Bounds
from xarframe.runtime.kernel import InnerKernel, lowest_bit

# A frame is a row. Its entries lie from START to END, and those from CURSOR to LAST are yet to be taken.
# From END to TOP lie the *implied* items, which all records of the frame's itemset have; they get no bitmaps.
# That itemset has LENGTH items, and its nodes in the tree begin at NODE.
START, CURSOR, LAST, END, TOP, LENGTH, NODE, FRAME_COLUMNS = range(8)
# What it costs to tally a row, and to begin comparing two bitmaps, in words compared.
_WORDS_PER_ROW, _WORDS_PER_CALL = 48, 16


class Stack(NamedTuple):
    items: Ints
    counts: Ints
    pool: Ints
    frames: Ints


class Walk(NamedTuple):
    """What stays the same while the itemsets of one first item are searched.

    `rows` are the database's. If the data `is_dense`, the projection lists no items. `visited` has room for its rows.
    """

    bounds: Bounds
    rows: Ragged
    is_dense: bool
    projection: Projection
    space: Workspace
    visited: Ints


@InnerKernel
def _tally_rows(pool: Ints, entry: int, projection: Projection, tally: Ints) -> None:
    """Add the items in the rows of an entry to the tally."""
    words = len(projection.weights)
    for word in range(words):
        left, weight = pool[np.uint64(entry * words + word)], projection.weights[word]
        while left:
            row = np.uint64(64 * word + lowest_bit(left))
            left &= left - 1
            for place in range(projection.starts[row], projection.starts[row + np.uint64(1)]):
                tally[np.uint32(projection.items[np.uint64(place)])] += weight


@InnerKernel
def count_extensions(walk: Walk, stack: Stack, current: int, end: int, start: int) -> int:
    """List the entries up to `end` that are frequent with the current one, from `start` on, and return their end.

    They are sorted by count, as taking the rarest first keeps the search small. Until `fill_in` is called,
    each has only a key in `counts`: its count times 2**32, plus the entry that it comes from.
    """
    projection, tally, top = walk.projection, walk.space.scratch, start
    words = (end - current - 1) * (len(projection.weights) + _WORDS_PER_CALL)
    by_rows = not walk.is_dense and stack.counts[current] * _WORDS_PER_ROW < words
    if by_rows:
        for sibling in range(current + 1, end):
            tally[np.uint32(stack.items[np.uint64(sibling)])] = 0
        _tally_rows(stack.pool, current, projection, tally)
    for sibling in range(current + 1, end):
        if by_rows:
            count = tally[np.uint32(stack.items[np.uint64(sibling)])]
        else:
            count = shared_records(stack.pool, current, sibling, projection.weights)
        if count >= walk.bounds.min_count:
            top = insert_sorted(stack.counts, start, top, (count << 32) + sibling)
    return top


@InnerKernel
def insert_sorted(keys: Ints, start: int, end: int, key: int) -> int:
    """Add a key to a rising run, and return its new end. This costs less than the pairs that are tried next."""
    place = end
    while place > start and keys[np.uint64(place - 1)] > key:
        keys[np.uint64(place)] = keys[np.uint64(place - 1)]
        place -= 1
    keys[np.uint64(place)] = key
    return end + 1


@InnerKernel
def fill_in(stack: Stack, current: int, start: int, top: int, implying: int, words: int) -> int:
    """Turn keys into entries. Those with a count of `implying` are implied; returns the end of the others."""
    end = start
    for entry in range(start, top):
        key = stack.counts[np.uint64(entry)]
        sibling, count = key & 0xFFFF_FFFF, key >> 32
        stack.items[np.uint64(entry)], stack.counts[np.uint64(entry)] = stack.items[np.uint64(sibling)], count
        if count != implying:
            intersect(stack.pool, entry, current, sibling, words)
            end += 1
    return end
