"""Finds all frequent itemsets, depth first."""

from functools import partial

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.bitmaps import frequent_partners, intersect, project, workspace
from xarframe.mining.database import Database, prepare
from xarframe.mining.findings import Itemsets
from xarframe.mining.trees import Bounds, put_node, search_from_each, with_room
from xarframe.runtime.arrays import grown
from xarframe.runtime.kernel import Kernel, stopped
from xarframe.runtime.run import Run


def frequent_itemsets(baskets: Ragged, min_count: int, max_length: int | None, run: Run) -> Itemsets:
    database, items = run.call(partial(prepare, baskets, min_count))
    search = partial(_search, database, Bounds.of(min_count, max_length, run))
    return search_from_each(search, items, baskets.width, run)


@Kernel
def _search(database: Database, bounds: Bounds, firsts: tuple[int, int]) -> Ints:
    """The tree of the itemsets whose rarest item is one of `firsts`."""
    space, tree, size = workspace(database), np.empty(3 * 256, np.int32), 0
    for first in range(firsts[0], firsts[1]):
        tree = with_room(tree, size, 1)
        put_node(tree, size, 1, first, database.counts[first])
        size += 1
        if bounds.max_length > 1 and size <= bounds.max_itemsets and not stopped(bounds.stop):
            partners, counts = frequent_partners(database, first, first + 1, bounds.min_count, space)
            bitmaps, weights = project(database, first, first + 1, partners, space)
            tree, size = _extend(partners, counts, bitmaps.ravel(), weights, bounds, tree, size)
    return tree[: 3 * size]


@Kernel
def _extend(
    items: Ints, counts: Ints, pool: Ints, weights: Ints, bounds: Bounds, tree: Ints, size: int
) -> tuple[Ints, int]:
    """Add every frequent extension of one item, whose partners come in `items`, `counts` and `pool`.

    These three are stacks. The extensions of the current itemset at each depth lie from
    `cursors[depth]` to `ends[depth]`. Only a later sibling can extend an itemset, because every
    subset of a frequent itemset is frequent.
    """
    words = len(weights)
    cursors, ends = np.zeros(len(items) + 3, np.int64), np.zeros(len(items) + 3, np.int64)
    depth, ends[2] = 2, len(items)
    while depth > 1:
        current, end = cursors[depth], ends[depth]
        if current == end:
            depth -= 1
            continue
        cursors[depth] += 1
        if 3 * size == len(tree):
            tree = with_room(tree, size, 1)
        put_node(tree, size, depth, items[current], counts[current])
        size += 1
        if size > bounds.max_itemsets or stopped(bounds.stop):
            break
        if depth == bounds.max_length:
            continue
        if (needed := 2 * end - current) > len(items):
            items, counts = grown(items, end, needed), grown(counts, end, needed)
            pool = grown(pool, end * words, len(items) * words)
        top = end
        for sibling in range(current + 1, end):
            items[top], counts[top] = items[sibling], intersect(pool, top, current, sibling, weights)
            top += counts[top] >= bounds.min_count
        depth += 1
        cursors[depth], ends[depth] = end, top
    return tree, size
