"""Finds all frequent itemsets, depth first."""

from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.bitmaps import bitmaps_of, frequent_items, intersect, project, shared_records, workspace
from xarframe.mining.database import Database, prepare
from xarframe.mining.findings import Itemsets
from xarframe.mining.trees import Bounds, put_node, search_from_each, with_room
from xarframe.runtime.arrays import grown
from xarframe.runtime.kernel import InnerKernel, Kernel, stopped
from xarframe.runtime.run import Run


def frequent_itemsets(baskets: Ragged, min_count: int, max_length: int | None, run: Run) -> Itemsets:
    database, items = run.call(partial(prepare, baskets, min_count))
    search = partial(_search, database, Bounds.of(min_count, max_length, run))
    return search_from_each(search, items, baskets.width, run)


class _Stack(NamedTuple):
    """The extensions of the current itemset's prefix at each depth lie from `cursors[depth]` to `ends[depth]`."""

    items: Ints
    counts: Ints
    pool: Ints
    cursors: Ints
    ends: Ints


@Kernel
def _search(database: Database, bounds: Bounds, firsts: tuple[int, int]) -> Ints:
    """The tree of the itemsets whose rarest item is one of `firsts`."""
    space, tree, size = workspace(database), np.empty(3 * 256, np.int32), 0
    for first in range(firsts[0], firsts[1]):
        tree = with_room(tree, size, 1)
        put_node(tree, size, 1, first, database.counts[first])
        size += 1
        if bounds.max_length == 1 or size > bounds.max_itemsets or stopped(bounds.stop):
            continue
        projection = project(database, first, first + 1)
        items, counts = frequent_items(projection, bounds.min_count, space)
        pool, words, partners = bitmaps_of(projection, items, space), len(projection.weights), len(items)
        cursors, ends = np.zeros(partners + 3, np.int64), np.zeros(partners + 3, np.int64)
        depth, ends[2] = 2, partners
        while depth > 1:
            used = ends[depth]
            if used + partners > len(items):
                items, counts = grown(items, used, used + partners), grown(counts, used, used + partners)
                pool = grown(pool, used * words, len(items) * words)
            tree = with_room(tree, size, 1)
            stack = _Stack(items, counts, pool, cursors, ends)
            depth, size = _extend(stack, depth, projection.weights, bounds, tree, size)
    return tree[: 3 * size]


@InnerKernel
def _extend(stack: _Stack, depth: int, weights: Ints, bounds: Bounds, tree: Ints, size: int) -> tuple[int, int]:
    """Add itemsets until the depth is back at 1, or the stack or the tree is full. Returns depth and size.

    Only a later sibling can extend an itemset, because every subset of a frequent itemset is frequent.
    """
    items, counts, pool, cursors, ends = stack
    while depth > 1:
        current, end = cursors[depth], ends[depth]
        if current == end:
            depth -= 1
            continue
        if size > bounds.max_itemsets or stopped(bounds.stop):
            return 1, size
        if 3 * size >= len(tree) or 2 * end - current > len(items):
            break
        put_node(tree, size, depth, items[current], counts[current])
        size += 1
        cursors[depth] += 1
        top = end
        for sibling in range(current + 1, end if depth < bounds.max_length else 0):
            count = shared_records(pool, current, sibling, weights)
            if count >= bounds.min_count:
                items[top], counts[top] = items[sibling], count
                intersect(pool, top, current, sibling, len(weights))
                top += 1
        if top > end:
            depth += 1
            cursors[depth], ends[depth] = end, top
    return depth, size
