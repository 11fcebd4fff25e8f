"""Counts any itemsets in baskets."""

from functools import partial

import numpy as np

from xarframe.columns.arrays import Ints, places_in
from xarframe.columns.ragged import Ragged
from xarframe.mining.itemsets.bitmaps import bitmaps_of, intersect, project, shared_records, workspace
from xarframe.mining.itemsets.database import Database, prepare, transposed
from xarframe.runtime.kernel import Kernel, stopped
from xarframe.runtime.run import Run

_TASKS_PER_JOB = 8


class Counter:
    """Prepares the baskets once, to count many itemsets. Items rarer than `min_count` count as absent.

    A caller that has called `prepare` itself can hand over what that gave.
    """

    def __init__(
        self, baskets: Ragged, run: Run, min_count: int = 1, prepared: tuple[Database, Ints] | None = None
    ) -> None:
        self._records, self._run = baskets.rows, run
        self._database, items = prepared or run.call(partial(prepare, baskets, min_count))
        self._ranks = places_in(items, baskets.width)

    def count(self, itemsets: Ragged) -> Ints:
        """The number of records that hold each itemset."""
        counts = np.where(itemsets.lengths() == 0, self._records, 0)
        ranked = Ragged(itemsets.offsets, self._ranks[itemsets.values], len(self._database.counts))
        by_rarest = transposed(Ragged.from_singles(_rarest(ranked), ranked.width))
        tasks = self._run.jobs * _TASKS_PER_JOB

        def count_some(start: int) -> None:
            _count(self._database, ranked, by_rarest, start, tasks, counts, self._run.stop)

        list(self._run.map(count_some, range(min(tasks, ranked.width)), "Counting"))
        return counts


@Kernel
def _rarest(ranked: Ragged) -> Ints:
    """The lowest rank of each itemset. It is -1 if the itemset is empty or has an item without a rank."""
    rarest = np.full(len(ranked.offsets) - 1, -1, np.int32)
    for row in range(len(rarest)):
        for entry in range(ranked.offsets[row], ranked.offsets[row + 1]):
            if entry == ranked.offsets[row] or ranked.values[entry] < rarest[row]:
                rarest[row] = ranked.values[entry]
    return rarest


@Kernel
def _count(
    database: Database, ranked: Ragged, by_rarest: Ragged, start: int, step: int, counts: Ints, stop: Ints
) -> None:
    """Count each itemset on bitmaps over the rows of its rarest item, for every `step`th such item.

    Tasks with different starts write different `counts`. `place_of` is all -1 between items.
    """
    space, place_of = workspace(database), np.full(ranked.width, -1, np.int64)
    for first in range(start, ranked.width, step):
        itemsets = by_rarest.values[by_rarest.offsets[first] : by_rarest.offsets[first + 1]]
        if not len(itemsets):
            continue
        needed = 0
        for itemset in itemsets:
            for entry in range(ranked.offsets[itemset], ranked.offsets[itemset + 1]):
                item = ranked.values[entry]
                if place_of[item] < 0:
                    place_of[item], space.met[needed] = needed, item
                    needed += 1
        projection = project(database, first, first)
        pool, words = bitmaps_of(projection, space.met[:needed], space), len(projection.weights)
        for itemset in itemsets:
            if stopped(stop):
                return
            so_far = place_of[first]
            for entry in range(ranked.offsets[itemset], ranked.offsets[itemset + 1]):
                intersect(pool, needed, so_far, place_of[ranked.values[entry]], words)
                so_far = needed
            counts[itemset] = shared_records(pool, needed, needed, projection.weights)
        for item in space.met[:needed]:
            place_of[item] = -1
