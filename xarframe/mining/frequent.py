"""Finds the frequent itemsets, or only the closed or the maximal ones, depth first."""

from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.bitmaps import Projection, workspace
from xarframe.mining.closed import has_earlier_extension, look_ahead
from xarframe.mining.database import Database, prepare
from xarframe.mining.dense import row_masks
from xarframe.mining.extensions import CURSOR, END, LAST, LENGTH, NODE, START, TOP, Stack, count_extensions, fill_in
from xarframe.mining.findings import Itemsets
from xarframe.mining.neighbours import first_frame
from xarframe.mining.trees import Bounds, put_node, repeat_below, search_from_each, with_room
from xarframe.runtime.arrays import grown
from xarframe.runtime.kernel import InnerKernel, Kernel, LargeKernel, stopped
from xarframe.runtime.run import Run

_FREQUENT, _CLOSED, _MAXIMAL = range(3)


def frequent_itemsets(baskets: Ragged, min_count: int, max_length: int | None, run: Run) -> Itemsets:
    return _itemsets(_FREQUENT, baskets, Bounds.of(min_count, max_length, run), run)


def closed_itemsets(
    baskets: Ragged, min_count: int, max_length: int | None, run: Run, maximal: bool = False
) -> Itemsets:
    """The frequent itemsets with no superset of the same count or, if `maximal`, with no frequent one.

    Supersets of any length count; `max_length` only leaves long itemsets out.
    """
    return _itemsets(_MAXIMAL if maximal else _CLOSED, baskets, Bounds.of(min_count, max_length, run), run)


def _itemsets(kind: int, baskets: Ragged, bounds: Bounds, run: Run) -> Itemsets:
    database, items = run.call(partial(prepare, baskets, bounds.min_count))
    search = partial(_search, kind, database, row_masks(database.rows), bounds)
    return search_from_each(search, items, baskets.width, run, database.counts)


class _Walk(NamedTuple):
    """What stays the same while the itemsets of one first item are searched."""

    kind: int
    bounds: Bounds
    projection: Projection
    tally: Ints


@Kernel
def _search(kind: int, database: Database, masks: Ints, bounds: Bounds, firsts: tuple[int, int]) -> Ints:
    """The tree of the itemsets whose rarest item is one of `firsts`. This part does all the allocating."""
    space, tree = workspace(database), np.empty(3 * 1024, np.int32)
    size = found = firsts[0] * 0  # a literal 0 would make Numba compile `_advance` twice
    for first in range(firsts[0], firsts[1]):
        if found > bounds.max_itemsets or stopped(bounds.stop):
            break
        lowest = first if kind == _FREQUENT else 0
        stack, projection = first_frame(database, masks, first, lowest, bounds.min_count, space)
        items, counts, pool, frames, unlisted = stack
        walk, words = _Walk(kind, bounds, projection, space.scratch), len(projection.weights)
        depth, width = size * 0, frames[0, END]
        while depth >= 0:
            used = frames[depth, TOP]
            if used + width >= len(items):
                items, counts = grown(items, used, 2 * (used + width)), grown(counts, used, 2 * (used + width))
                pool = grown(pool, used * words, len(items) * words)
            tree = with_room(tree, size, max(width, size - frames[depth, NODE] if depth else 0))
            depth, size, found = _advance(walk, Stack(items, counts, pool, frames, unlisted), depth, tree, size, found)
    return tree[: 3 * size]


@LargeKernel
def _advance(walk: _Walk, stack: Stack, depth: int, tree: Ints, size: int, found: int) -> tuple[int, int, int]:
    """Search until the stack or the tree is full, or the depth is -1. Returns depth, nodes and itemsets found."""
    kind, bounds, frames, width = walk.kind, walk.bounds, stack.frames, stack.frames[0, END]
    while depth >= 0 and found <= bounds.max_itemsets and not stopped(bounds.stop):
        frame = frames[depth]
        if frame[CURSOR] < frame[LAST]:
            if frame[TOP] + width >= len(stack.items) or 3 * (size + width) > len(tree):
                return depth, size, found
            frame[CURSOR] += 1
            if _open_frame(walk, stack, depth):
                depth += 1
                size, is_itemset = _put_nodes(walk, stack, depth, tree, size)
                found += is_itemset
        elif kind == _FREQUENT and frame[TOP] > frame[END]:
            # An implied item can join any itemset found here, and leaves its count as it is.
            nodes = min(size - frame[NODE], bounds.max_itemsets + 1 - found)
            if 3 * (size + nodes) > len(tree):
                return depth, size, found
            frame[TOP] -= 1
            repeat_below(tree, frame[NODE], nodes, stack.items[frame[TOP]], size)
            size, found = size + nodes, found + nodes
        else:
            if depth and not tree[3 * size - 1]:  # the frame's nodes have led to no itemset
                size = frame[NODE]
            depth -= 1
    return -1, size, found


@InnerKernel
def _open_frame(walk: _Walk, stack: Stack, depth: int) -> bool:
    """Put the extensions of the current entry in the next frame, unless they hold nothing that is wanted."""
    kind, bounds, projection, tally = walk
    parent, frame = stack.frames[depth], stack.frames[depth + 1]
    current, start, length = parent[CURSOR] - 1, parent[TOP], parent[LENGTH] + 1
    count, end = stack.counts[current], parent[END]
    if kind == _FREQUENT:
        end = end if length < bounds.max_length else current + 1
        # Implied items are added in all combinations, so none is set aside where that might be too long.
        implying = count if length + end - current - 1 <= bounds.max_length else -1
    elif has_earlier_extension(stack, depth, current, count, projection, tally):
        return False  # an earlier item is in all records of all itemsets from here, so none is closed
    else:
        implying = count
    top = count_extensions(stack, current, end, start, bounds.min_count, projection, tally)
    end = fill_in(stack, current, start, top, implying, len(projection.weights))
    frame[START], frame[CURSOR], frame[LAST], frame[END], frame[TOP] = start, start, end, end, top
    frame[LENGTH] = length if kind == _FREQUENT else length + top - end
    return bool(frame[LENGTH] <= bounds.max_length)


@InnerKernel
def _put_nodes(walk: _Walk, stack: Stack, depth: int, tree: Ints, size: int) -> tuple[int, bool]:
    """Add the new frame's itemset to the tree. Returns the tree's size, and whether that itemset is wanted."""
    parent, frame = stack.frames[depth - 1], stack.frames[depth]
    current = parent[CURSOR] - 1
    count = _maximal_count(walk, stack, depth) if walk.kind == _MAXIMAL else stack.counts[current]
    frame[NODE], nodes = size, frame[LENGTH] - parent[LENGTH]
    for node in range(nodes):
        item = stack.items[frame[TOP] - node if node else current]
        put_node(tree, size + node, parent[LENGTH] + node + 1, item, count if node == nodes - 1 else 0)
    return size + nodes, count > 0


@InnerKernel
def _maximal_count(walk: _Walk, stack: Stack, depth: int) -> int:
    """The count of the new frame's itemset if that is maximal, or else 0.

    If all its extensions are frequent together, only their union can be maximal, so the itemset becomes that.
    """
    _, bounds, projection, tally = walk
    frame, entry = stack.frames[depth], stack.frames[depth - 1, CURSOR] - 1
    if frame[END] > frame[START]:
        entry = frame[TOP]
        frame[LAST] = look_ahead(stack, frame[START], frame[END], entry, bounds.min_count, projection.weights) + 1
        if frame[LAST] > frame[START] + 1:
            return 0
        frame[LAST], frame[LENGTH] = frame[START], frame[LENGTH] + frame[END] - frame[START]
    if frame[LENGTH] > bounds.max_length:
        return 0
    is_maximal = not has_earlier_extension(stack, depth - 1, entry, bounds.min_count, projection, tally)
    return int(stack.counts[entry]) if is_maximal else 0
