"""Finds the closed or the maximal itemsets without going through all frequent ones."""

from functools import partial

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.bitmaps import bitmaps_of, frequent_items, intersect, project, shared_records, workspace
from xarframe.mining.database import Database, prepare
from xarframe.mining.findings import Itemsets
from xarframe.mining.trees import Bounds, put_node, search_from_each, with_room
from xarframe.runtime.arrays import grown
from xarframe.runtime.kernel import Kernel, stopped
from xarframe.runtime.run import Run


def closed_itemsets(
    baskets: Ragged, min_count: int, max_length: int | None, run: Run, maximal: bool = False
) -> Itemsets:
    """The frequent itemsets with no superset of the same count or, if `maximal`, with no frequent one.

    Supersets of any length count; `max_length` only leaves long itemsets out.
    """
    database, items = run.call(partial(prepare, baskets, min_count))
    search = partial(_search, database, Bounds.of(min_count, max_length, run), maximal)
    return search_from_each(search, items, baskets.width, run)


@Kernel
def _search(database: Database, bounds: Bounds, maximal: bool, firsts: tuple[int, int]) -> Ints:
    space, tree, size, room = workspace(database), np.empty(3 * 256, np.int32), 0, bounds.max_itemsets
    for first in range(firsts[0], firsts[1]):
        if room < 0 or stopped(bounds.stop):
            break
        projection = project(database, first, 0)
        items, counts = frequent_items(projection, bounds.min_count, space)
        own = 0
        while items[own] < first:
            own += 1
        stacks = (items, counts, bitmaps_of(projection, items, space))
        tree, size, room = _extend(stacks, own, projection.weights, bounds, maximal, tree, size, room)
    return tree[: 3 * size]


@Kernel
def _extend(
    stacks: tuple[Ints, Ints, Ints],
    first: int,
    weights: Ints,
    bounds: Bounds,
    maximal: bool,
    tree: Ints,
    size: int,
    room: int,
) -> tuple[Ints, int, int]:
    """Add the closed itemsets that hold entry `first` and no entry before it.

    At each depth, the items that are frequent with the current itemset lie from `starts[depth]` to
    `ends[depth]` of the stacks. Those before `cursors[depth]` belong to earlier branches. If one of
    them is in all of an extension's records, that branch has found the extension's closure already.
    """
    items, counts, pool = stacks
    words, levels = len(weights), len(items) + 2
    starts, cursors, ends = np.zeros(levels, np.int64), np.zeros(levels, np.int64), np.zeros(levels, np.int64)
    itemset, lengths = np.empty(levels, np.int64), np.zeros(levels, np.int64)
    depth, cursors[0], ends[0] = 0, first, len(items)
    written = 0  # how much of `itemset` the tree's last path already spells
    while depth >= 0 and room >= 0 and not stopped(bounds.stop):
        current, end = cursors[depth], ends[depth]
        if current == end or (depth == 0 and current > first):
            depth -= 1
            continue
        cursors[depth] += 1
        needed = 2 * end - starts[depth]
        if needed > len(items):
            items, counts = grown(items, end, needed), grown(counts, end, needed)
            pool = grown(pool, end * words, len(items) * words)
        top, cursor, length, is_new = end, end, lengths[depth], True
        written = min(written, length)
        for other in range(starts[depth], end):
            count = shared_records(pool, current, other, weights)
            if count == counts[current]:
                if other < current:
                    is_new = False
                    break
                itemset[length] = items[other]
                length += 1
            elif count >= bounds.min_count:
                items[top], counts[top] = items[other], count
                intersect(pool, top, current, other, words)
                top += 1
                cursor += other < current
        if not is_new or length > bounds.max_length:
            continue
        if not maximal or top == end:
            tree = with_room(tree, size, length - written)
            for position in range(written, length):
                put_node(
                    tree,
                    size,
                    position + 1,
                    itemset[position],
                    counts[current] if position == length - 1 else 0,
                )
                size += 1
            written, room = length, room - 1
        depth += 1
        starts[depth], cursors[depth], ends[depth], lengths[depth] = end, cursor, top, length
    return tree, size, room
