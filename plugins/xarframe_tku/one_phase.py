"""The one-phase search: utilities are known as itemsets are met, and each good one raises the threshold."""

import threading
from collections import deque
from functools import partial

import numpy as np

from xarframe.plugin import Ints, Ragged, Run
from xarframe_tku.amounts import Amounts, TooCoarseError
from xarframe_tku.descent import STATE, Batch, Walk, descend
from xarframe_tku.projection import LEVEL, Scratch, Store, whole_database
from xarframe_tku.ranking import TOO_MANY, Found, check_size
from xarframe_tku.records import reorganised, worth_of
from xarframe_tku.structs import enlarged
from xarframe_tku.widths import for_amounts, is_wide, to_amounts, to_numbers, with_amounts

_SPANS_PER_JOB = 32
_TIES_KEPT_ON_TRUST = 10_000
_SMALLEST_BATCH, _LARGEST_BATCH = 64, 1 << 16


class _Leaders:
    """The best itemsets so far, from all threads, and the threshold that others must reach.

    A crowd of ties may yet be beaten, so it is no reason to fail. The search then looks only for
    what beats the k-th utility, and a second one, with that border `is_final`, collects the ties.
    """

    def __init__(self, amounts: Amounts, k: int, border: int, is_final: bool, run: Run) -> None:
        self.threshold = to_amounts([max(border, 1)], amounts.kind)
        self.border, self.is_crowded = border, False
        self.batch_size = _LARGEST_BATCH if is_final else min(max(k // 4, _SMALLEST_BATCH), _LARGEST_BATCH)
        self._amounts, self._k, self._is_final, self._run = amounts, k, is_final, run
        self._best: Ints = np.empty(0, np.int64)
        self._parts: list[Found] = []
        self._rows, self._next_sweep = 0, 4 * self.batch_size
        self._lock = threading.Lock()

    def add(self, found: Found) -> None:
        with self._lock:
            if not self._is_final:
                self._raise_border(found.utilities)
            if not self.is_crowded:
                self._parts.append(found)
                self._rows += found.items.rows
                if self._rows > self._next_sweep:
                    self._sweep()
            if self.is_crowded and self._amounts.slack:
                raise TooCoarseError
            threshold = to_amounts([max(self.border + self.is_crowded, 1)], self._amounts.kind)
            if is_wide(threshold.dtype):  # a running kernel could read it half written
                self.threshold = threshold
            else:
                self.threshold[:] = threshold

    def found(self) -> Found:
        return Found.joined(self._parts, self._amounts.baskets.width).reaching(self.border)

    def _raise_border(self, utilities: Ints) -> None:
        self._best = np.concatenate([self._best, utilities])
        self.border = max(self.border, self._amounts.border(self._best, self._k))
        if len(self._best) > self._k:
            self._best = np.partition(self._best, -self._k)[-self._k :]

    def _sweep(self) -> None:
        kept = self.found()
        self._parts, self._rows = [kept], kept.items.rows
        self._next_sweep = 2 * self._rows + 16 * self.batch_size
        if self._is_final or self._rows <= self._k:
            check_size(kept.items, self._run)
        else:
            self.is_crowded = self._rows > self._k + _TIES_KEPT_ON_TRUST


def search_one_phase(amounts: Amounts, k: int, run: Run) -> Found:
    worth = worth_of(amounts.baskets, amounts.units)
    border = amounts.border(worth.utilities, k)
    # Weak items come first, where projections are small. Items that never gain come last, where bounds see it.
    order = np.lexsort((worth.twu, worth.gains == 0))
    items = order[worth.twu[order] >= max(border, 1)]
    whole = whole_database(*reorganised(amounts.baskets, amounts.units, items, worth.counts), items)
    leaders = _Leaders(amounts, k, border, False, run)
    _search(whole, amounts.baskets, leaders, run)
    if leaders.is_crowded:
        leaders = _Leaders(amounts, k, leaders.border, True, run)
        _search(whole, amounts.baskets, leaders, run)
    return leaders.found()


def _search(whole: Store, baskets: Ragged, leaders: _Leaders, run: Run) -> None:
    step = max(1, len(whole.branches) // (run.jobs * _SPANS_PER_JOB))
    spans = deque((max(end - step, 0), end) for end in range(len(whole.branches), 0, -step))
    walks = [_new_walk(whole, baskets.longest(), leaders.batch_size) for _ in range(min(run.jobs, len(spans)))]
    list(run.map(partial(_work, whole, spans, leaders, run, run.stop), walks))


def _new_walk(whole: Store, longest: int, batch_size: int) -> Walk:
    kind = whole.entries.dtype["amount"]
    width, levels = len(whole.branches), np.zeros(longest + 2, with_amounts(LEVEL, kind))
    levels[0]["end"] = width
    slots = np.empty(4 * len(whole.rows) + 4, np.int32)
    batch_size = min(batch_size, len(whole.entries) + _SMALLEST_BATCH)
    items = np.empty(min(longest, 256) * batch_size + longest, np.int32)
    lengths, counts = np.empty((2, batch_size), np.int64)
    return Walk(
        np.zeros(1, STATE),
        levels,
        np.empty(longest, np.int32),
        Store(*(np.empty(2 * len(part), part.dtype) for part in whole)),
        Scratch(np.zeros(width, kind), np.empty(width, np.int64), slots),
        Batch(items, lengths, counts, np.empty(batch_size, kind)),
    )


def _work(whole: Store, spans: deque[tuple[int, int]], leaders: _Leaders, run: Run, stop: Ints, walk: Walk) -> None:
    """One thread's share: it takes spans of first items until none is left."""
    state, is_done = walk.state[0], True
    while not stop[0]:
        if is_done:
            try:
                state["last"], end = spans.popleft()
            except IndexError:
                return
            walk.levels[0]["branch"] = end - 1
        is_done = for_amounts(descend, leaders.threshold.dtype)(whole, walk, leaders.threshold, stop)
        if state["found"]:
            leaders.add(_emptied(walk))
        elif not is_done:
            needs = state["needed_entries"], state["needed_rows"], state["needed_branches"]
            parts = (enlarged(part, int(need), run, TOO_MANY) for part, need in zip(walk.stack, needs, strict=True))
            walk = walk._replace(stack=Store(*parts))


def _emptied(walk: Walk) -> Found:
    state, (items, lengths, counts, utilities) = walk.state[0], walk.batch
    rows = state["found"]
    itemsets = Ragged.from_lengths(lengths[:rows], items[: state["items"]].copy(), 0)
    state["found"] = state["items"] = 0
    return Found(itemsets, counts[:rows].copy(), to_numbers(utilities[:rows]).copy())
