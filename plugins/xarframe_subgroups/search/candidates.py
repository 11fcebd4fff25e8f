"""Chooses which conjunctions to extend: all of them, or a beam of the most promising."""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations

import numpy as np

from xarframe.plugin import Floats, Ints, LimitError, Run
from xarframe_subgroups.options import SearchOptions
from xarframe_subgroups.search.conditions import (
    ANY_RANGE,
    FEATURE,
    ONLY_BELOW,
    ONLY_FROM,
    Condition,
    Conjunction,
    Space,
)
from xarframe_subgroups.search.refinement import (
    HIGH,
    MERIT,
    MOST_CELLS_FOR_ALL_RANGES,
    PARENT,
    Demands,
    Pools,
    refine,
)

# Work is counted in additions to a tally, of which a core makes some 300 million a second.
_QUICK_WORK, _MOST_WORK, _BEAM_WORK, _TASK_WORK, _PARENT_WORK = 3e7, 5e9, 4e6, 5e5, 1000
_NARROWEST_BEAM, _WIDEST_BEAM, _FEWEST_CHILDREN = 20, 500, 4
_KEPT, _MOST_TASKS, _POLISHES = 24, 8, 4

Candidates = dict[Conjunction, float]  # with their squared quality


class Search:
    """Its plan is made once, from the sizes alone, and serves every round."""

    def __init__(self, space: Space, options: SearchOptions, run: Run) -> None:
        self._run, self._records = run, space.features.rows
        self._longest = min(options.max_length, len(space.feature_costs) + len(space.widths))
        self._pass_work = len(space.features.values) + space.keys.size + self._records
        self._prefixes: Ints | None = None
        if options.search != "beam":
            self._prefixes = self._all_prefixes(
                space, options, _MOST_WORK if options.search == "exact" else _QUICK_WORK
            )
        if options.search == "exact" and not self.is_exact:
            hint = "Lower max_length, give the fields with `bins: auto` a number of bins, or leave out `search`."
            raise LimitError("there are too many conjunctions to rate them all", hint=hint)
        scans = (np.minimum(space.widths, MOST_CELLS_FOR_ALL_RANGES) ** 2 + 4 * space.widths).sum()
        self._parent_work = self._pass_work / 3 + scans + 4 * len(space.feature_costs) + _PARENT_WORK
        self._width = int(np.clip(_BEAM_WORK / self._parent_work, _NARROWEST_BEAM, _WIDEST_BEAM))

    @property
    def is_exact(self) -> bool:
        return self._prefixes is not None

    def candidates(self, space: Space, sums: Floats, demands: Demands) -> Candidates:
        """The best few with each number of limits."""
        found: Candidates = {}
        demands = demands._replace(is_exact=self.is_exact)

        def extend(parents: Ints, children: int = 0) -> Candidates:
            best, promising = self._refined(space, sums, demands, parents, children)
            found.update(best)
            return promising

        if self._prefixes is not None:
            for depth in range(self._longest):
                choices = np.fromiter(chain.from_iterable(combinations(range(len(self._prefixes)), depth)), np.int32)
                parents = self._prefixes[choices.reshape(-1, depth)] if depth else _as_array([()])
                columns = parents[:, :, 0]
                extend(parents[((columns[:, 1:] != columns[:, :-1]) | (columns[:, 1:] == FEATURE)).all(axis=1)])
            return found
        beam: list[Conjunction] = [()]
        extended = set(beam)
        for length in range(1, self._longest + 1):
            if not beam:
                break
            children = max(_FEWEST_CHILDREN, 2 * self._width // len(beam)) * (length < self._longest)
            promising = extend(_as_array(beam), children)
            extended.update(beam)
            beam = sorted(_best(promising, self._width))
        # Swapping one condition of the best also fits each range to the conditions that came after it.
        for _ in range(_POLISHES):
            leaders = (conjunction for size in range(2, self._longest + 1) for conjunction in _best(found, 2, size))
            parents_left = {part for leader in leaders for part in combinations(leader, len(leader) - 1)} - extended
            extended |= parents_left
            for depth in sorted({*map(len, parents_left)}):
                extend(_as_array(sorted(part for part in parents_left if len(part) == depth)))
        return found

    def _refined(
        self, space: Space, sums: Floats, demands: Demands, parents: Ints, children: int
    ) -> tuple[Candidates, Candidates]:
        """The tasks do not depend on the number of workers, so neither does the answer."""

        def work(share: Ints) -> tuple[Floats, Floats]:
            pools = Pools(
                np.empty((2 * share.shape[1] + 3, _KEPT, HIGH + 1)), np.empty((len(share), children, HIGH + 1))
            )
            refine(space, sums, demands, share, pools, self._run.stop)
            return pools

        tasks = int(np.clip(len(parents) * self._parent_work / _TASK_WORK, 1, max(1, min(_MOST_TASKS, len(parents)))))
        shares = np.array_split(parents, tasks)
        answers, start = list(self._run.map(work, shares, "Searching")), 0
        for share, pools in zip(shares, answers, strict=True):
            for pool in pools:
                pool[:, :, PARENT] += start
            start += len(share)
        best = np.concatenate([pools[0] for pools in answers], axis=1)
        promising = np.concatenate([pools[1] for pools in answers]).reshape(-1, HIGH + 1)
        leading = chain.from_iterable(_leading(pool, _KEPT, parents) for pool in best)
        return dict(leading), dict(_leading(promising, 2 * self._width, parents))

    def _all_prefixes(self, space: Space, options: SearchOptions, most_work: float) -> Ints | None:
        """All conditions but the widest column's ranges, which can come last. None if that is too much work."""
        occurring = [np.unique(keys[keys < width]) for keys, width in zip(space.keys, space.widths, strict=True)]
        sizes = np.array([*map(len, occurring)], float)
        ranges = np.where(space.forms == ANY_RANGE, sizes * (sizes + 1) / 2, sizes)
        columns = np.argsort(ranges, kind="stable")[: -1 if self._longest > 1 else 0]
        parent_work = ranges.sum() + 2 * space.widths.sum() + 4 * len(space.feature_costs) + _PARENT_WORK
        if parent_work * (1 + ranges[columns].sum()) > most_work:
            return None
        features, is_had = np.nonzero(space.feature_costs < np.inf)
        counts = space.holders.lengths()[features]
        parts = [
            np.column_stack(
                [np.full(len(features), FEATURE), features, is_had, np.where(is_had, counts, self._records - counts)]
            )
        ]
        parts += [_all_ranges(space, column, occurring[column]) for column in sorted(columns)]
        prefixes = np.concatenate(parts)
        prefixes = prefixes[prefixes[:, 3] > options.min_count]
        work, conjunctions, share = 0.0, 1.0, prefixes[:, 3].sum() / max(len(prefixes) * self._records, 1)
        for depth in range(min(self._longest, len(prefixes) + 1)):
            work += conjunctions * (
                parent_work + self._pass_work * share**depth + self._records * share ** max(depth - 1, 0)
            )
            conjunctions *= (len(prefixes) - depth) / (depth + 1)
            if work > most_work:
                return None
        return prefixes[:, :3].astype(np.int32)


def _all_ranges(space: Space, column: int, occurring: Ints) -> Ints:
    """Each as a condition and its number of records."""
    edges, last = np.concatenate([[0], occurring[1:], space.widths[column : column + 1]]), max(len(occurring), 1)
    low, high = np.triu_indices(last + 1, 1) if space.forms[column] == ANY_RANGE else (np.arange(last),) * 2
    low, high = low * (space.forms[column] != ONLY_BELOW), np.where(space.forms[column] == ONLY_FROM, last, high)
    below = np.searchsorted(np.sort(space.keys[column]), edges)
    ranges = np.column_stack([np.full(len(low), column), edges[low], edges[high], below[high] - below[low]])
    return np.asarray(ranges[high - low < last])


def _as_array(conjunctions: list[Conjunction]) -> Ints:
    return np.array(conjunctions, np.int32).reshape(len(conjunctions), len(conjunctions[0]), 3)


def _leading(pool: Floats, most: int, parents: Ints) -> Iterator[tuple[Conjunction, float]]:
    for merit, parent, *added in pool[np.argsort(-pool[:, MERIT], kind="stable")[:most]].tolist():
        if merit:
            conditions: Iterable[Iterable[int]] = [*parents[int(parent)].tolist(), map(int, added)]
            yield tuple(sorted(map(Condition._make, conditions))), merit


def _best(candidates: Candidates, most: int, length: int | None = None) -> list[Conjunction]:
    fitting = (conjunction for conjunction in candidates if length in (None, len(conjunction)))
    return sorted(fitting, key=lambda conjunction: -candidates[conjunction])[:most]
