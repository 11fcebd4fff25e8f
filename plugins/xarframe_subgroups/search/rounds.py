"""Takes subgroups one at a time: each is the best that is no near-copy of those before it, and that passes the tests.

The subgroups so far cut the records into cells. A near-copy owes more than half of its excess to its cells' means,
or only moves the limits of a better one, as the steps of a steady trend do.
"""

import heapq
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Floats, Grouping, Ints, Mask, Run
from xarframe_subgroups.options import SearchOptions
from xarframe_subgroups.search.candidates import Candidates, Search
from xarframe_subgroups.search.conditions import FEATURE, Condition, Conditions, Conjunction
from xarframe_subgroups.search.refinement import COUNT, EXCESS, NEW_EXCESS, NEW_SCORE, Demands
from xarframe_subgroups.search.significance import Scores, evidence

_SIGNS = {"high": 1, "low": -1, "both": 0}
_SCORE_UNIT = 1024
_ROUNDS_PER_SUBGROUP = 3


class Subgroup(NamedTuple):
    """`sign` is 1 if the target is high in it, and -1 if low. `p_value` allows for the search."""

    conjunction: Conjunction
    cover: Mask
    sign: int
    p_value: float


class Rounds:
    """`target` has a number for each record. The tests use its ranks, unless `scores` are given."""

    def __init__(
        self,
        conditions: Conditions,
        target: Floats,
        groupings: Sequence[Grouping],
        options: SearchOptions,
        run: Run,
        scores: Scores | None = None,
    ) -> None:
        self._conditions, self._groupings, self._options = conditions, groupings, options
        self._is_tested, self._level_cost = options.significance < 1, -math.log(options.significance)
        self.search = Search(conditions.space, options, run)
        values, ranks, counts = np.unique(target, return_inverse=True, return_counts=True)
        self._scores, self._cells = scores or Scores.of(ranks), np.zeros(len(target), np.int64)
        deviations = values - values @ (counts / len(target))
        unit = (np.abs(deviations).max() or 1) * len(target) / 2**51
        self._sums = np.ones((len(target), 4))
        self._sums[:, EXCESS] = np.rint(deviations / unit)[ranks]
        self._space, self._matters = conditions.space, cache(self._part_matters)

    def find(self) -> list[Subgroup]:
        found: list[Subgroup] = []
        for _ in range(_ROUNDS_PER_SUBGROUP * self._options.top):
            if len(found) == self._options.top or (subgroup := self._next()) is None:
                break
            if not any(_only_moves_limits(subgroup, better) for better in found):
                found.append(subgroup)
            halves = 2 * self._cells + subgroup.cover
            self._cells = (np.cumsum(np.bincount(halves) > 0) - 1)[halves]
        return found

    def _next(self) -> Subgroup | None:
        scores = self._scores.values[self._scores.levels] * _SCORE_UNIT
        for part, values in ((NEW_EXCESS, self._sums[:, EXCESS]), (NEW_SCORE, scores)):
            self._sums[:, part] = (
                values - np.rint(np.bincount(self._cells, values) / np.bincount(self._cells))[self._cells]
            )
        residuals, counts = np.unique(self._sums[:, NEW_SCORE], return_counts=True)
        variance, third = (float(residuals**power @ counts) / len(scores) for power in (2, 3))
        base_cost = self._level_cost if self._is_tested else -math.inf
        demands = Demands(self._options.min_count, _SIGNS[self._options.direction], base_cost, variance, third, False)
        subgroup = self._first_passing(self.search.candidates(self._space, self._sums, demands))
        shared = [grouping.fields for grouping in self._groupings if not grouping.always]
        if subgroup is None and shared and self._is_tested and self._space is self._conditions.space:
            # What a few join partners do by chance can crowd out all that is true of the records themselves.
            self._space = self._conditions.without(np.logical_or.reduce(shared))
            subgroup = self._first_passing(self.search.candidates(self._space, self._sums, demands))
        return subgroup

    def _first_passing(self, candidates: Candidates) -> Subgroup | None:
        """A candidate with a part that could be chance gives way to itself without that part."""
        waiting = sorted(self._order(*candidate) for candidate in candidates.items())
        while waiting:
            conjunction = heapq.heappop(waiting)[-1]
            cover = self._conditions.cover(conjunction)
            sums = cover @ self._sums
            sign = 1 if sums[EXCESS] > 0 else -1
            if sign * _SIGNS[self._options.direction] < 0 or not 0 < sign * sums[EXCESS] <= 2 * sign * sums[NEW_EXCESS]:
                continue
            relaxations = self._conditions.relaxations(conjunction)
            simpler = next((rest for part, rest in relaxations if rest and not self._matters(part, rest, sign)), None)
            if simpler is None:
                if (log_p := self._log_p(conjunction, cover, sign)) <= -self._level_cost:
                    return Subgroup(conjunction, cover, sign, math.exp(log_p))
            elif simpler not in candidates:
                sums = self._conditions.cover(simpler) @ self._sums
                candidates[simpler] = sums[EXCESS] ** 2 / sums[COUNT]
                heapq.heappush(waiting, self._order(simpler, candidates[simpler]))
        return None

    def _order(self, conjunction: Conjunction, merit: float) -> tuple[float, int, int, Conjunction]:
        """Of equal ones, that with the fewest limits and then absences comes first."""
        absences = sum(column == FEATURE and not high for column, _, high in conjunction)
        return -merit, sum(map(self._conditions.limits, conjunction)), absences, conjunction

    def _part_matters(self, part: Condition, rest: Conjunction, sign: int) -> bool:
        """Whether it makes a difference among the records that meet the rest."""
        among = self._conditions.cover(rest)
        inside, needed = among & self._conditions.holding(part), self._level_cost + self._conditions.cost(part)
        if not self._is_tested:
            return bool((inside != among).any())
        return self._evidence((part,), inside, among.astype(np.int64), sign, needed) >= needed

    def _log_p(self, conjunction: Conjunction, cover: Mask, sign: int) -> float:
        """Bonferroni's correction, with weights. One condition gets half of the level, two a quarter, and so on."""
        length = len(conjunction)
        cost = sum(map(self._conditions.cost, conjunction)) + length * math.log(2) - math.lgamma(length + 1)
        cost += math.log(2) * (self._options.direction == "both")
        least = math.inf
        for strata in (self._cells, np.zeros_like(self._cells))[: 1 + self._cells.any()]:
            if least >= cost + self._level_cost:
                least = min(least, self._evidence(conjunction, cover, strata, sign, cost + self._level_cost))
        return min(cost - least, 0.0)

    def _evidence(self, conjunction: Conjunction, inside: Mask, strata: Ints, sign: int, needed: float) -> float:
        fields = [*map(self._conditions.field_of, conjunction)]
        clusters = [
            grouping.members for grouping in self._groupings if grouping.always or grouping.fields[fields].any()
        ]
        return evidence(self._scores, inside, strata, sign, clusters, needed)


def _only_moves_limits(one: Subgroup, other: Subgroup) -> bool:
    forms = ([part if part.column == FEATURE else part.column for part in side.conjunction] for side in (one, other))
    return next(forms) == next(forms) and bool((one.cover & other.cover).any())
