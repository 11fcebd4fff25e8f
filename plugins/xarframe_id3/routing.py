"""Sends records down a tree."""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Ragged, Run, stopped
from xarframe_id3.examples import item_between
from xarframe_id3.nodes import child_offsets
from xarframe_id3.numbers import HIGHEST, LOWEST, Numbers, takes_branch

UNREACHABLE = -3


class Routes(NamedTuple):
    """Node `n` tests the items from `starts[n]` up to `ends[n]`, or else `cut_fields[n]` at the rank `limits[n]`.

    From `offsets[n]` up to `offsets[n + 1]`, `items` has its branches in rising order and `children` their nodes.
    """

    offsets: Ints
    starts: Ints
    ends: Ints
    items: Ints
    children: Ints
    cut_fields: Ints
    limits: Ints

    @staticmethod
    def of(parents: Ints, items: Ints, starts: Ints, ends: Ints) -> "Routes":
        """From each node's branch: its item, side or NO_ITEM, and the items that its parent tests. Breadth first."""
        tested = np.full((4, len(parents)), -1, np.int64)
        tested[:2, parents[1:]] = starts[1:], ends[1:]
        children = np.lexsort((items, parents))
        branches = items[children].astype(np.int64)
        return Routes(child_offsets(parents), tested[0], tested[1], branches, children, tested[2], tested[3])

    def add_thresholds(self, nodes: Ints, field: Ints | int, limits: Ints | int) -> None:
        self.cut_fields[nodes], self.limits[nodes] = field, limits

    def follow(self, baskets: Ragged, numbers: Numbers, records: Ints, run: Run) -> Ints:
        """Where each record ends: at a leaf, or at the node that has no branch for it."""
        reached = np.zeros(len(records), np.int64)
        run.call(lambda: _descend(self, baskets, numbers, records, reached, run.stop), "Predicting")
        return reached


@InnerKernel
def _descend(routes: Routes, baskets: Ragged, numbers: Numbers, records: Ints, reached: Ints, stop: Ints) -> None:
    for index in range(len(records)):
        if stopped(stop):
            return
        node = 0
        while node >= 0 and routes.offsets[node] < routes.offsets[node + 1]:
            if routes.cut_fields[node] < 0:
                node = _child_by_item(routes, node, baskets, records[index])
            else:
                node = _child_by_side(routes, node, numbers, records[index])
            reached[index] = max(node, reached[index])


@InnerKernel
def _child_by_item(routes: Routes, node: int, baskets: Ragged, record: int) -> int:
    """Bisects the branches for the record's item. No branch has SEVERAL_ITEMS, so such a record gets -1."""
    first, last = baskets.offsets[record], baskets.offsets[record + 1]
    item = item_between(baskets.values, first, last, routes.starts[node], routes.ends[node])
    low, high = routes.offsets[node], routes.offsets[node + 1] - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if routes.items[middle] < item else (low, middle)
    return int(routes.children[low]) if routes.items[low] == item else -1


@InnerKernel
def _child_by_side(routes: Routes, node: int, numbers: Numbers, record: int) -> int:
    """The one branch that takes the record, or -1."""
    slot, child, count = numbers.slots[routes.cut_fields[node]], -1, 0
    lowest, highest = numbers.keys[2 * slot + LOWEST, record], numbers.keys[2 * slot + HIGHEST, record]
    for branch in range(routes.offsets[node], routes.offsets[node + 1]):
        if takes_branch(routes.items[branch], routes.limits[node], lowest, highest):
            child, count = int(routes.children[branch]), count + 1
    return child if count == 1 else -1
