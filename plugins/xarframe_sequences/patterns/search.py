"""Shares a search among the workers, and stops one early that could never end."""

import math
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Ints, LimitError, Run, Sequences
from xarframe_sequences.patterns.database import UNBOUNDED, Constraints, prepare
from xarframe_sequences.patterns.growth import (
    ITEM,
    ITEMS,
    NODE,
    NODES,
    NOTE,
    ODDS_UNITS,
    POOL,
    ROWS,
    WORK,
    Root,
    grow,
    plant,
)
from xarframe_sequences.patterns.projection import CODE, COUNT, TASK, most_room
from xarframe_sequences.patterns.trees import ADVICE, Tree

_ANY = 1 << 62
_MOST_TRIED = 50_000_000
_WORK_BEFORE_FORECAST = 300_000_000  # about a second
_WORK_PER_ENTRY = 500  # so that the probes cost less than the search so far
_MOST_PARTS, _WORK_OF_A_PART = 32, 400_000
_GROUPS = 5
_LOOKS = ((100, 10), (2_000, 2))  # probes in each group, and by what factor their estimate must pass the limit
_BYTES_PER_NODE = 4 * NODE * 3


class _Part(NamedTuple):
    nodes: Ints
    is_whole: bool


class Search:
    def __init__(self, sequences: Sequences, constraints: Constraints, run: Run) -> None:
        self._database, self._limits, self._items = prepare(sequences, constraints)
        self._run = run
        self._require_pool(3 * most_room.function(self._database))
        self._root = plant(self._database, self._limits)
        tasks = self._root.tasks.reshape(-1, TASK)
        if constraints.first >= 0:
            tasks = tasks[tasks[:, CODE] == self._limits.first]
        self._tasks = tasks[np.lexsort((tasks[:, CODE], -tasks[:, COUNT]))]
        # The parts, and so the order of the rows, do not depend on the workers.
        parts = min(2 + int(tasks[:, COUNT].sum()) * len(tasks) // _WORK_OF_A_PART, _MOST_PARTS, len(tasks))
        self._parts = [self._tasks[first::parts] for first in range(parts)]
        self._is_filtered = constraints.is_closed and constraints.is_windowed  # only once the tree is whole
        self._grown: dict[int, _Part] = {}
        self._spent = np.zeros((len(self._parts), POOL + 1), np.int64)

    def whole(self) -> Tree:
        most = max(self._run.limits.rows, _MOST_TRIED)
        rows = _ANY if self._is_filtered else self._run.limits.rows
        if not self._advance(_WORK_BEFORE_FORECAST, most, rows):
            self._require_limits(most, rows)
            self._require_an_end(most)
            if not self._advance(_ANY, most, rows):
                self._require_limits(most, rows)
                raise AssertionError("the search gave up within its limits")
        return self._tree()

    def if_small(self, work: int, nodes: int) -> Tree | None:
        """The tree, unless it takes more than this. That does not depend on the workers."""
        return self._tree() if self._advance(work, nodes, _ANY) else None

    @property
    def work(self) -> int:
        return int(self._spent[:, WORK].sum())

    def _advance(self, work: int, nodes: int, rows: int) -> bool:
        """Grows the parts that are not whole yet, and says whether all now are, within the budget."""
        run, memory = self._run, self._run.limits.bytes
        work, pool = work + _WORK_PER_ENTRY * self._database.size, min(UNBOUNDED // 2, memory // (8 * run.jobs))
        budget = np.array([work, min(nodes, memory // _BYTES_PER_NODE), rows, pool])
        waiting = [
            slot for slot in range(len(self._parts)) if slot not in self._grown or not self._grown[slot].is_whole
        ]
        self._spent[waiting] = 0

        def part(slot: int) -> _Part:
            return self._grow(self._parts[slot], self._spent, slot, budget, False)

        self._grown |= zip(waiting, run.map(part, waiting), strict=True)
        self._require_pool(int(self._spent[:, POOL].max(initial=0)))
        return all(part.is_whole for part in self._grown.values()) and all(
            self._spent.sum(axis=0)[:POOL] <= budget[:POOL]
        )

    def _grow(self, tasks: Ints, spent: Ints, slot: int, budget: Ints, is_probe: bool) -> _Part:
        root = Root(self._root.pool, tasks[::-1].flatten())
        nodes, is_whole = grow(self._database, self._limits, root, spent, slot, budget, is_probe, self._run.stop)
        return _Part(nodes.reshape(-1, NODE), is_whole)

    def _tree(self) -> Tree:
        nodes = np.concatenate([np.empty((0, NODE), np.int32), *(part.nodes for part in self._grown.values())])
        tree = Tree(nodes, self._items)
        if self._is_filtered:
            tree.keep_closed(self._run)
        return tree

    def _require_pool(self, size: int) -> None:
        purpose = "the occurrences of the sequences"
        self._run.check_memory(8 * self._run.jobs * (size + 1), purpose, ADVICE)
        if size > UNBOUNDED // 2:
            raise LimitError(f"{purpose} are more than a search can number", hint=ADVICE)

    def _require_limits(self, most: int, rows: int) -> None:
        spent = self._spent.sum(axis=0)
        if spent[NODES] > most:
            raise _too_many("too many", most)
        self._run.check_memory(int(spent[NODES]) * _BYTES_PER_NODE, "the sequences", ADVICE)
        if spent[ROWS] > rows:
            self._run.check_rows(int(spent[ROWS]), "sequences", ADVICE)

    def _require_an_end(self, most: int) -> None:
        """A search that is near the limit is long enough to repay a closer look."""
        for probes, margin in _LOOKS:
            if (forecast := self._estimate(probes)) > margin * most:
                raise _too_many(f"about 10^{math.log10(forecast):.0f}" if forecast < 1e300 else "countless", most)
            if forecast < most / 10:
                return

    def _estimate(self, probes: int) -> float:
        """Knuth's estimate from random paths. It is unbiased, so a median of means is seldom far too high."""
        chances = self._tasks[:, COUNT] / self._tasks[:, COUNT].sum()
        odds = dict(zip(self._tasks[:, CODE].tolist(), (1 / chances).tolist(), strict=True))
        groups = np.random.default_rng(0).choice(self._tasks, (_GROUPS, probes), p=chances)
        spent, budget = np.zeros((_GROUPS, POOL + 1), np.int64), np.array([_ANY, _ANY, _ANY, UNBOUNDED // 2])
        means = []
        for part in self._run.map(lambda slot: self._grow(groups[slot], spent, slot, budget, True), range(_GROUPS)):
            total = weight = 0.0
            for item, items, note in part.nodes[:, [ITEM, ITEMS, NOTE]].tolist():
                weight = odds[item] if items == 1 else weight
                total, weight = total + weight, min(weight * note / ODDS_UNITS, 1e300)
            means.append(total / probes)
        return float(np.median(means))


def _too_many(number: str, most: int) -> LimitError:
    hint = f"{ADVICE}\nIf you do want them all, raise the limit with --max-rows."
    return LimitError(f"the search would go through {number} sequences; the limit is {most:,}", hint=hint)
