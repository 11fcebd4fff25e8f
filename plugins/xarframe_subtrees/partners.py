"""Spares a search among many rare branches from trying every pair of them."""

from collections.abc import Sequence

import numpy as np

from xarframe.plugin import Ints, Ragged
from xarframe_subtrees.bitmaps import Layout
from xarframe_subtrees.trees import Branch

_RARE = 64  # a branch is rare if less than one in this many nodes has it


class Partners:
    """An index of the rare branches by the nodes that have them."""

    def __init__(self, branches: Sequence[Branch], layout: Layout) -> None:
        self._is_rare = np.array([branch.holders.bit_count() * _RARE < layout.length for branch in branches])
        self._common = np.flatnonzero(~self._is_rare)
        nothing = np.empty(0, np.int64)
        rows = [
            layout.positions_in(branch.holders) if is_rare else nothing
            for branch, is_rare in zip(branches, self._is_rare, strict=True)
        ]
        self._nodes = Ragged.from_lengths(np.array([len(row) for row in rows]), np.concatenate(rows), layout.length)
        self._branches = self._nodes.transposed()

    def after(self, place: int, min_count: int) -> Sequence[int]:
        """The later branches, in order, without the rare ones that too seldom meet this one."""
        if not self._is_rare[place]:
            return range(place + 1, len(self._is_rare))
        met, times = np.unique(self._branches.take(self._nodes.row(place)).values, return_counts=True)
        places: Ints = np.union1d(met[times >= min_count], self._common)
        return list(places[places > place].tolist())
