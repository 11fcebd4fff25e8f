"""The best few sequences: a threshold that gives enough to choose from, and a choice that does not repeat itself."""

import heapq
from collections import defaultdict
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from xarframe.plugin import Ints, Run, Sequences
from xarframe_sequences.patterns.condition import records_holding
from xarframe_sequences.patterns.database import Constraints
from xarframe_sequences.patterns.growth import ITEMS, REPORTED, STEPS
from xarframe_sequences.patterns.search import Search
from xarframe_sequences.patterns.trees import Tree

_STEP = 0.7
_ENOUGH, _MOST_NODES, _MOST_WORK = 5_000, 100_000, 100_000_000
_SHORTER = (8, 4, 3, 2, 1)
_MOST_COMPARED, _MOST_ITEMS_COMPARED = 20_000, 500_000
_AS_MUCH, _DEVIATIONS = 0.8, 4

_Steps = list[tuple[int, ...]]


def search_downwards(sequences: Sequences, constraints: Constraints, run: Run) -> tuple[Tree, Constraints]:
    """Lowers the threshold until there are enough. If even the highest gives too many, it allows fewer steps."""
    shorter = (length for length in _SHORTER if constraints.min_length <= length < constraints.max_length)
    for length in (constraints.max_length, *shorter):
        if found := _lowest_affordable(sequences, constraints._replace(max_length=length), run):
            return found
    return Search(sequences, constraints._replace(min_count=len(sequences)), run).whole(), constraints


def _lowest_affordable(sequences: Sequences, constraints: Constraints, run: Run) -> tuple[Tree, Constraints] | None:
    found, reached, too_low = None, len(sequences) + 1, min(len(sequences), 2) - 1
    count, has_failed, work = len(sequences), False, 0
    while too_low < count < reached:
        tried = constraints._replace(min_count=max(count, 1))
        if (tree := (search := Search(sequences, tried, run)).if_small(_MOST_WORK, _MOST_NODES)) is None:
            too_low, has_failed = count, True
        else:
            found, reached, work = (tree, tried), count, work + search.work
        size = len(found[0].reported()) if found else 0
        if size >= _ENOUGH or (size and (work > 2 * _MOST_WORK or (has_failed and too_low > 0.9 * reached))):
            break
        count = (too_low + reached) // 2 if has_failed else max(int(count * _STEP), too_low + 1)
    return found if found and (len(found[0].reported()) or not has_failed) else None


def is_as_by_chance(
    tree: Tree, rows: Ints, sequences: Sequences, constraints: Constraints, within: str | None, run: Run
) -> bool:
    """Whether, with each record's steps shuffled, none of some nodes is clearly rarer and the search finds as much."""
    order = np.lexsort((np.random.default_rng(0).random(len(sequences.rows)), sequences.records))
    shuffled, chosen = replace(sequences, items=sequences.items.take(order)), tree.patterns(rows)
    for steps, count in zip(chosen.lists(sequences.labels.labels).to_pylist(), chosen.counts.tolist(), strict=True):
        if count - len(records_holding(steps, shuffled, constraints.max_gap, within)) > _DEVIATIONS * count**0.5:
            return False
    other = Search(shuffled, constraints, run).if_small(2 * _MOST_WORK, 2 * _MOST_NODES)
    return other is not None and _most_weight(other) >= _AS_MUCH * _most_weight(tree) > 0


def _most_weight(tree: Tree) -> int:
    return int((tree.nodes[:, REPORTED].astype(np.int64) * (tree.nodes[:, STEPS] - 1)).max(initial=0))


def most_telling(tree: Tree, top: int) -> Ints:
    """Nodes chosen one by one, each for its count times its neighbouring items whose order is news after those."""
    rows = tree.heaviest_first()[: max(_MOST_COMPARED, top)]
    rows = rows[: max(int(np.searchsorted(np.cumsum(tree.nodes[rows, ITEMS]), _MOST_ITEMS_COMPARED)), top)]
    offsets, steps, counts = tree.patterns(rows)
    listed = [tuple(steps.values[start:end].tolist()) for start, end in pairwise(steps.offsets.tolist())]
    sequences = [listed[start:end] for start, end in pairwise(offsets.tolist())]
    sizes = zip(counts.tolist(), tree.nodes[rows, ITEMS].tolist(), sequences, strict=True)
    queue = [(-count * (items - 1), -count, sequence, place) for place, (count, items, sequence) in enumerate(sizes)]
    heapq.heapify(queue)
    has_pairs = bool(queue and queue[0][0])
    shown, chosen = _Shown(), list[int]()
    while queue and len(chosen) < top:  # gains fall as more is shown, so few need to be worked out again
        stale, negative_count, sequence, place = heapq.heappop(queue)
        gain = negative_count * shown.news_in(sequence)
        if gain != stale:
            heapq.heappush(queue, (gain, negative_count, sequence, place))
        elif gain or not has_pairs:
            chosen.append(place)
            shown.add(sequence)
        else:
            break
    return rows[np.array(chosen, np.int64)]


class _Shown:
    """For each item, those that some chosen sequence has after it, and in one step with it."""

    def __init__(self) -> None:
        self._later, self._together = defaultdict[int, set[int]](set), set[tuple[int, int]]()

    def add(self, sequence: _Steps) -> None:
        later: set[int] = set()
        for step in reversed(sequence):
            self._together.update(combinations(step, 2))
            for item in step:
                self._later[item] |= later
            later.update(step)

    def news_in(self, sequence: _Steps) -> int:
        inside = {pair for step in sequence for pair in pairwise(step)} - self._together
        return len(inside) + sum(self._is_news(one[0], other[0]) for one, other in {*pairwise(sequence)})

    def _is_news(self, one: int, other: int) -> bool:
        """An order that follows from two others is not, unless it is a repeat or turns a known one round."""
        later = self._later
        is_turned = one == other or one in later[other]
        return other not in later[one] and (is_turned or not any(other in later[between] for between in later[one]))
