"""Finds the frequent itemsets, or only the closed or the maximal ones, depth first.

The kernels' `only` is one of the latter kinds, or None. Numba leaves out the branches that an argument
of None rules out, so a run compiles just the search that it needs.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.dataset.partitions import PartitionedRows
from xarframe.mining.findings import Itemsets
from xarframe.mining.itemsets.bitmaps import workspace
from xarframe.mining.itemsets.closed import look_ahead, rows_show_extension, stack_shows_extension
from xarframe.mining.itemsets.database import Database, prepare
from xarframe.mining.itemsets.dense import row_masks
from xarframe.mining.itemsets.extensions import (
    CURSOR,
    END,
    LAST,
    LENGTH,
    NODE,
    START,
    TOP,
    Stack,
    Walk,
    count_extensions,
    fill_in,
)
from xarframe.mining.itemsets.shards import search_partitions
from xarframe.mining.itemsets.starts import dense_start, sparse_start
from xarframe.mining.itemsets.trees import Bounds, put_node, repeat_below, search_from_each, with_room
from xarframe.runtime.arrays import grown
from xarframe.runtime.kernel import InnerKernel, Kernel, LargeKernel, stopped
from xarframe.runtime.run import Run

_CLOSED, _MAXIMAL = range(2)


def frequent_itemsets(baskets: Ragged, min_count: int, max_length: int | None, run: Run) -> Itemsets:
    return _itemsets(None, baskets, Bounds.of(min_count, max_length, run), run)


def closed_itemsets(
    baskets: Ragged, min_count: int, max_length: int | None, run: Run, maximal: bool = False
) -> Itemsets:
    """The frequent itemsets with no superset of the same count or, if `maximal`, with no frequent one.

    Supersets of any length count; `max_length` only leaves long itemsets out.
    """
    return _itemsets(_MAXIMAL if maximal else _CLOSED, baskets, Bounds.of(min_count, max_length, run), run)


def _itemsets(only: int | None, baskets: Ragged | PartitionedRows, bounds: Bounds, run: Run) -> Itemsets:
    if isinstance(baskets, PartitionedRows):
        return search_partitions(partial(_search_shard, only, bounds), baskets, bounds.min_count, only is not None, run)
    database, items = run.call(partial(prepare, baskets, bounds.min_count))
    return search_from_each(_searcher(only, bounds, database), items, baskets.width, run, database.counts)


def _searcher(only: int | None, bounds: Bounds, database: Database) -> Callable[[tuple[int, int]], Ints]:
    masks = row_masks(database.rows)
    return partial(_search, only, masks, True if masks is None else None, database, bounds)


def _search_shard(only: int | None, bounds: Bounds, database: Database, firsts: tuple[int, int]) -> Ints:
    return _searcher(only, bounds, database)(firsts)


@Kernel
def _search(
    only: int | None,
    masks: Ints | None,
    is_sparse: bool | None,
    database: Database,
    bounds: Bounds,
    firsts: tuple[int, int],
) -> Ints:
    """The tree of the itemsets whose rarest item is one of `firsts`. This part does all the allocating.

    One of `masks` and `is_sparse` is None, so that only one way to start is compiled.
    """
    space, tree = workspace(database), np.empty(3 * 1024, np.int32)
    size = found = firsts[0] * 0  # a literal 0 would make Numba compile `_advance` twice
    for first in range(firsts[0], firsts[1]):
        if found > bounds.max_itemsets or stopped(bounds.stop):
            break
        if is_sparse is not None:
            stack, projection = sparse_start(database, first, bounds.min_count, space)
        if masks is not None:
            lowest = first if only is None else 0
            stack, projection = dense_start(database, masks, first, lowest, bounds.min_count, space)
        walk = Walk(
            bounds, database.rows, masks is not None, projection, space, np.empty(len(projection.rows), np.int32)
        )
        items, counts, pool, frames = stack
        depth, width, words = size * 0, len(items), len(projection.weights)
        while depth >= 0:
            used = frames[depth, TOP]
            if used + width >= len(items):
                items, counts = grown(items, used, 2 * (used + width)), grown(counts, used, 2 * (used + width))
                pool = grown(pool, used * words, len(items) * words)
            tree = with_room(tree, size, max(width, size - frames[depth, NODE] if depth else 0))
            depth, size, found = _advance(only, walk, Stack(items, counts, pool, frames), depth, tree, size, found)
    return tree[: 3 * size]


@LargeKernel
def _advance(
    only: int | None, walk: Walk, stack: Stack, depth: int, tree: Ints, size: int, found: int
) -> tuple[int, int, int]:
    """Search until the stack or the tree is full, or the depth is -1. Returns depth, nodes and itemsets found."""
    bounds, frames, width = walk.bounds, stack.frames, stack.frames[0, END]
    while depth >= 0 and found <= bounds.max_itemsets and not stopped(bounds.stop):
        frame = frames[depth]
        if frame[CURSOR] < frame[LAST]:
            if frame[TOP] + width >= len(stack.items) or 3 * (size + width) > len(tree):
                return depth, size, found
            frame[CURSOR] += 1
            if _open_frame(only, walk, stack, depth):
                depth += 1
                size, is_itemset = _put_nodes(only, walk, stack, depth, tree, size)
                found += is_itemset
        elif only is None and frame[TOP] > frame[END]:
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
def _open_frame(only: int | None, walk: Walk, stack: Stack, depth: int) -> bool:
    """Put the extensions of the current entry in the next frame. Returns whether anything there may be wanted.

    If an earlier item is in all records of the entry, it is in those of all extensions too, and none is closed.
    """
    parent, frame, max_length = stack.frames[depth], stack.frames[depth + 1], walk.bounds.max_length
    current, start, end, length = parent[CURSOR] - 1, parent[TOP], parent[END], parent[LENGTH] + 1
    count = implying = stack.counts[current]
    if only is None:
        end = end if length < max_length else current + 1
        if length + end - current - 1 > max_length:  # implied items would be added in combinations that are too long
            implying = -1
    elif stack_shows_extension(walk, stack, depth, current, count):
        return False
    top = count_extensions(walk, stack, current, end, start)
    end = fill_in(stack, current, start, top, implying, len(walk.projection.weights))
    frame[START], frame[CURSOR], frame[LAST], frame[END], frame[TOP] = start, start, end, end, top
    frame[LENGTH] = length if only is None else length + top - end
    if frame[LENGTH] > max_length:
        return False
    return only is None or not rows_show_extension(walk, stack, depth + 1, current, count)


@InnerKernel
def _put_nodes(only: int | None, walk: Walk, stack: Stack, depth: int, tree: Ints, size: int) -> tuple[int, bool]:
    """Add the new frame's itemset to the tree. Returns the tree's size, and whether that itemset is wanted."""
    parent, frame = stack.frames[depth - 1], stack.frames[depth]
    current = parent[CURSOR] - 1
    count = stack.counts[current]
    if only is not None and only == _MAXIMAL:
        count = _maximal_count(walk, stack, depth)
    frame[NODE], nodes = size, frame[LENGTH] - parent[LENGTH]
    for node in range(nodes):
        item = stack.items[frame[TOP] - node if node else current]
        put_node(tree, size + node, parent[LENGTH] + node + 1, item, count if node == nodes - 1 else 0)
    return size + nodes, count > 0


@InnerKernel
def _maximal_count(walk: Walk, stack: Stack, depth: int) -> int:
    """The count of the new frame's itemset if that is maximal, or else 0.

    If all its extensions are frequent together, only their union can be maximal, so the itemset becomes that.
    """
    bounds, weights = walk.bounds, walk.projection.weights
    frame, entry = stack.frames[depth], stack.frames[depth - 1, CURSOR] - 1
    if frame[END] > frame[START]:
        entry = frame[TOP]
        frame[LAST] = look_ahead(stack, frame[START], frame[END], entry, bounds.min_count, weights) + 1
        if frame[LAST] > frame[START] + 1:
            return 0
        frame[LENGTH] += frame[END] - frame[START]
        frame[LAST] = frame[END] = frame[START]
    if frame[LENGTH] > bounds.max_length or stack_shows_extension(walk, stack, depth - 1, entry, bounds.min_count):
        return 0
    return 0 if rows_show_extension(walk, stack, depth, entry, bounds.min_count) else int(stack.counts[entry])
