"""Collects the prefix trees that depth-first searches give, and expands them to itemsets.

A tree is a flat int32 array with three numbers per node, in preorder: its depth (from 1), its item,
and its count, which is 0 for a node that is only on the way to others.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, offsets_of
from xarframe.columns.ragged import Ragged
from xarframe.mining.buffers import empty_column
from xarframe.mining.caps import most_items, most_rows
from xarframe.mining.findings import Itemsets
from xarframe.runtime.arrays import grown
from xarframe.runtime.kernel import InnerKernel, Kernel
from xarframe.runtime.run import Run

TOO_MANY_ITEMSETS = "Raise min_support or min_count, set max_length, or use `find: closed` where the miner has it."
_TASKS_PER_JOB = 8


class Bounds(NamedTuple):
    """A search gives up, with an incomplete tree, once it has more than `max_itemsets`."""

    min_count: int
    max_length: int
    max_itemsets: int
    stop: Ints

    @staticmethod
    def of(min_count: int, max_length: int | None, run: Run) -> "Bounds":
        return Bounds(min_count, most_items(max_length), most_rows(run), run.stop)


@Kernel
def with_room(tree: Ints, size: int, nodes: int) -> Ints:
    """The tree, which has `size` nodes, with room for some more."""
    needed = 3 * (size + nodes)
    return tree if needed <= len(tree) else grown(tree, 3 * size, needed)


@InnerKernel
def put_node(tree: Ints, index: int, depth: int, item: int, count: int) -> None:
    tree[3 * index], tree[3 * index + 1], tree[3 * index + 2] = depth, item, count


@InnerKernel
def repeat_below(tree: Ints, root: int, nodes: int, item: int, size: int) -> None:
    """Give node `root` a last child with this item, under which the first `nodes` of its subtree come again."""
    for node in range(nodes):
        source, target = np.uint64(3 * (root + node)), np.uint64(3 * (size + node))
        tree[target] = tree[source] + 1
        tree[target + np.uint64(1)] = tree[source + np.uint64(1)]
        tree[target + np.uint64(2)] = tree[source + np.uint64(2)]
    tree[3 * size + 1] = item


def search_from_each(
    search: Callable[[tuple[int, int]], Ints], items: Ints, width: int, run: Run, counts: Ints | None = None
) -> Itemsets:
    """Run `search((start, stop))` over runs of first items. A tree's item `i` is the dataset's `items[i]`.

    `search` must pickle, as a `partial` of a kernel does, so that it can run on a cluster.
    Given the `counts` of the items, the runs of common items are shorter.
    """
    trees = run.map(search, spans_of_items(len(items), counts, run), portable=True)
    return itemsets_in_trees(trees, items, width, run)


def spans_of_items(items: int, counts: Ints | None, run: Run) -> list[tuple[int, int]]:
    work = np.arange(items + 1)
    if counts is not None:  # half by records, half by items, as dense data has most itemsets under its rare ones
        work = work * int(counts.sum()) // max(items, 1) + offsets_of(counts)
    return even_spans(work, run.jobs * _TASKS_PER_JOB)


def itemsets_in_trees(found: Iterable[Ints], items: Ints, width: int, run: Run) -> Itemsets:
    trees, rows, entries = [], [0], [0]
    for tree in found:
        own_rows, own_entries = _size(tree)
        trees.append(tree)
        rows.append(rows[-1] + own_rows)
        entries.append(entries[-1] + own_entries)
        run.check_rows(rows[-1], "itemsets", TOO_MANY_ITEMSETS)
        run.check_memory(40 * rows[-1] + 4 * entries[-1], "the itemsets", TOO_MANY_ITEMSETS)
    return _expanded(trees, rows, entries, items.astype(np.int32), width, run)


def even_spans(work: Ints, parts: int) -> list[tuple[int, int]]:
    """At most `parts` runs that cover all places, with about equal work. `work[p]` is the work before place `p`."""
    cuts = np.searchsorted(work, np.arange(1, parts) * (work[-1] / parts))
    return list(pairwise(sorted({0, *cuts.tolist(), len(work) - 1})))


def _expanded(
    trees: Sequence[Ints], rows: list[int], entries: list[int], items: Ints, width: int, run: Run
) -> Itemsets:
    offsets, values = empty_column(rows[-1] + 1, np.int64), empty_column(entries[-1], np.int32)
    counts = empty_column(rows[-1], np.int64)
    offsets[0] = 0

    def expand(span: tuple[int, int]) -> None:
        for index in range(*span):
            _write_out(trees[index], items, offsets[rows[index] + 1 :], values, counts[rows[index] :], entries[index])

    list(run.map(expand, even_spans(np.array(entries), 2 * run.jobs), "Collecting itemsets"))
    return Itemsets(Ragged(offsets, values, width), counts)


@InnerKernel
def _size(tree: Ints) -> tuple[int, int]:
    """The number of itemsets in a tree, and of their items."""
    rows = entries = 0
    for node in range(0, len(tree), 3):
        if tree[node + 2]:
            rows += 1
            entries += int(tree[node])
    return rows, entries


@Kernel
def _write_out(tree: Ints, items: Ints, ends: Ints, values: Ints, counts: Ints, entry: int) -> None:
    """Write the itemsets of a tree, each in rising order, into `values` from `entry` on.

    The sorted items of the node at depth d on the current path start at `path[d * (d - 1) // 2]`.
    A node's are its parent's with one more put in its place.
    """
    deepest = 0
    for node in range(0, len(tree), 3):
        deepest = max(deepest, int(tree[node]))
    path = np.empty(deepest * (deepest + 1) // 2, np.int32)
    row = 0
    for node in range(0, len(tree), 3):
        depth, carried, count = int(tree[node]), items[tree[node + 1]], tree[node + 2]
        start = np.uint64(depth * (depth - 1) // 2)
        parent = start - np.uint64(depth - 1)
        for position in range(np.uint64(depth - 1)):
            inherited = path[parent + np.uint64(position)]
            path[start + np.uint64(position)] = min(inherited, carried)
            carried = max(inherited, carried)
        path[start + np.uint64(depth - 1)] = carried
        if count:
            for position in range(depth):
                values[np.uint64(entry + position)] = path[start + np.uint64(position)]
            entry += depth
            ends[row], counts[row] = entry, count
            row += 1
