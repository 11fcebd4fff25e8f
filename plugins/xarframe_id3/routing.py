"""Sends records down a tree."""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Ragged, Run, stopped
from xarframe_id3.examples import item_between
from xarframe_id3.nodes import child_offsets

UNREACHABLE = -3


class Routes(NamedTuple):
    """Node `n` tests the items from `starts[n]` up to `ends[n]`.

    From `offsets[n]` up to `offsets[n + 1]`, `items` has its branches in rising order and `children` their nodes.
    """

    offsets: Ints
    starts: Ints
    ends: Ints
    items: Ints
    children: Ints

    @staticmethod
    def of(parents: Ints, items: Ints, starts: Ints, ends: Ints) -> "Routes":
        """From each node's branch: its item or NO_ITEM, among those that its parent tests. Breadth first."""
        tested = np.zeros((2, len(parents)), np.int64)
        tested[:, parents[1:]] = starts[1:], ends[1:]
        children = np.lexsort((items, parents))
        return Routes(child_offsets(parents), tested[0], tested[1], items[children].astype(np.int64), children)

    def follow(self, baskets: Ragged, records: Ints, run: Run) -> Ints:
        """Where each record ends: at a leaf, or at the node that has no branch for it."""
        reached = np.zeros(len(records), np.int64)
        run.call(lambda: _descend(self, baskets, records, reached, run.stop), "Predicting")
        return reached


@InnerKernel
def _descend(routes: Routes, baskets: Ragged, records: Ints, reached: Ints, stop: Ints) -> None:
    """Bisects each node's branches for the record's item. No branch has SEVERAL_ITEMS, so such a record stops."""
    for index in range(len(records)):
        if stopped(stop):
            return
        node, first, last = 0, baskets.offsets[records[index]], baskets.offsets[records[index] + 1]
        while routes.offsets[node] < routes.offsets[node + 1]:
            item = item_between(baskets.values, first, last, routes.starts[node], routes.ends[node])
            low, high = routes.offsets[node], routes.offsets[node + 1] - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if routes.items[middle] < item else (low, middle)
            if routes.items[low] != item:
                break
            node = routes.children[low]
        reached[index] = node
