"""Counts the distinct choices of subtrees in a join tree, mostly without listing them."""

from collections.abc import Mapping, Sequence

import numpy as np

from xarframe.columns.arrays import Floats, Ints, Mask, examples_of, renumbered
from xarframe.columns.ragged import Ragged
from xarframe.dataset.tables import Link
from xarframe.runtime.run import Run

_BYTES_PER_CHOICE = 48


class TupleCounter:
    def __init__(self, links: Sequence[Link | None], run: Run) -> None:
        self._links = links
        self._run = run
        self._meetings: dict[tuple[int, ...], list[tuple[Ints, Ints]]] = {}

    def count(self, wanted: Mapping[int, Mask]) -> float:
        """The choices of one wanted row from each of these tables, which must be connected."""
        weights = {table: mask.astype(np.float64) for table, mask in wanted.items()}
        while len(weights) > 1:
            last = self._link(max(weights))
            siblings = tuple(t for t in sorted(weights) if (link := self._links[t]) and link.number == last.number)
            weights[last.parent] *= self._per_parent(siblings, [weights.pop(table) for table in siblings])
        return float(weights[min(weights)].sum())

    def _link(self, table: int) -> Link:
        link = self._links[table]
        assert link is not None
        return link

    def _per_parent(self, siblings: tuple[int, ...], weights: list[Floats]) -> Floats:
        parent_keys, *keys = sides = [
            self._link(siblings[0]).parent_keys,
            *(self._link(t).keys for t in siblings),
        ]
        if any(side.longest() <= 1 for side in sides):
            # A choice then meets on one key at most, so adding up over keys counts it once.
            per_key = np.prod(
                [_totals(side.values, w[side.owners()], side.width) for side, w in zip(keys, weights, strict=True)],
                0,
            )
            return _totals(parent_keys.owners(), per_key[parent_keys.values], parent_keys.rows)
        if siblings not in self._meetings:
            self._meetings[siblings] = self._meeting_groups(sides)
        (parent_groups, parents), *others = self._meetings[siblings]
        products = [_totals(groups, w, len(groups))[met] for (groups, met), w in zip(others, weights, strict=True)]
        return _totals(parents, np.prod(products, 0), len(parent_groups))[parent_groups]

    def _meeting_groups(self, sides: list[Ragged]) -> list[tuple[Ints, Ints]]:
        """Rows with the same keys form a group. Per side: each row's group, and its group in each meeting."""
        grouped = [side.distinct_rows() for side in sides]
        keys, chosen = grouped[0][1].values, [grouped[0][1].owners()]
        for _, groups in grouped[1:]:
            holders = groups.transposed()
            size = float(holders.lengths()[keys].sum()) * _BYTES_PER_CHOICE
            self._run.check_memory(size, "counting the tuples of this join", "Join on keys with fewer values.")
            partners = holders.take(keys)
            keys, chosen = (
                keys[partners.owners()],
                [*(column[partners.owners()] for column in chosen), partners.values],
            )
        return list(zip((places for places, _ in grouped), distinct_choices(chosen), strict=True))


def distinct_choices(columns: Sequence[Ints]) -> list[Ints]:
    """The distinct rows of some columns whose values are -1 or more."""
    combined, count = np.zeros(len(columns[0]), np.int64), 0
    for column in columns:
        combined, distinct = renumbered(combined.astype(np.int64) * (int(column.max(initial=0)) + 2) + column)
        count = len(distinct)
    examples = examples_of(combined, count)
    return [column[examples] for column in columns]


def _totals(groups: Ints, weights: Floats, count: int) -> Floats:
    return np.bincount(groups, weights, count).astype(np.float64)
