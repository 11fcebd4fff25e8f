"""Whether a number differs between the sides by more than it would if the records had been dealt to them at random."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from xarframe.plugin import Floats, Ints, Mask
from xarframe_subgroups.compare.tables import Clusters, Field, Table
from xarframe_subgroups.search.significance import Scores, evidence

MANY_CLUSTERS, _FEWEST_ALIKE = 20, 8
_NOTABLE_INFLATION, _TELLING_SIZE = 1.2, 20


@dataclass(frozen=True, eq=False)
class Measure:
    """One aspect of a field, `among` some records. `ranks` has 0 or 1 for each record, or the rank of its number.

    `value` names the item, if it is about one.
    """

    table: Table
    field: Field
    aspect: Literal["presence", "item", "level", "spread"]
    ranks: Ints
    among: Mask
    value: str = ""

    @cached_property
    def scores(self) -> Floats:
        """For all records; 0 for those that it is not among."""
        scores, result = self._scores, np.zeros(len(self.among))
        result[self.among] = scores.values[scores.levels]
        return result

    def shift(self, where: Mask | bool = True) -> float:
        """How much higher the scores are in the new records, or 0 if one side has none."""
        old, new = (self.scores[self.among & where & side] for side in (~self.table.is_new, self.table.is_new))
        return float(new.mean() - old.mean()) if len(old) and len(new) else 0.0

    def evidence(self, needed: float) -> float:
        """The negative logarithm of a two-sided p-value. Below what is `needed`, it may be too high."""
        if not (shift := self.shift()):
            return 0.0
        sign, is_new = 1 if shift > 0 else -1, self.table.is_new[self.among]
        least = of_records = self._of_records(is_new, sign, needed)
        for clusters in self.table.clusters:
            if least >= needed:
                least = min(least, self._of_clusters(clusters, sign, of_records))
        return least - math.log(2)

    @cached_property
    def _scores(self) -> Scores:
        if self.aspect in ("presence", "item"):
            return Scores(self.ranks[self.among], np.array([0.0, 1.0]))
        scores = Scores.of(self.ranks[self.among])
        return scores._replace(values=np.abs(scores.values)) if self.aspect == "spread" else scores

    def _of_records(self, is_new: Mask, sign: int, needed: float) -> float:
        """That all holders of a path are on one side has an exact chance, which tells sooner than the bounds."""
        holders = is_new[self._scores.levels > 0]
        if self.aspect == "presence" and holders.all() == holders.any():
            drawn = np.arange(len(holders))
            return float(np.log((len(is_new) - drawn) / (np.count_nonzero(is_new == holders[0]) - drawn)).sum())
        return evidence(self._scores, is_new, np.zeros(len(is_new), np.int64), sign, [], needed)

    def _of_clusters(self, clusters: Clusters, sign: int, of_records: float) -> float:
        """Clusters that differ within a side are the observations. A few files that agree leave that to the records."""
        members = clusters.members.only_entries(self.among[clusters.members.values])
        members = members.only_rows(members.lengths() > 0)
        files = self.table.files_by_side
        are_few_files = clusters.are_files and files.min() < _FEWEST_ALIKE and 2 * members.rows > files.sum()
        if members.longest() < 2 or (are_few_files and members.rows < 3):
            return math.inf
        sizes, is_new = members.lengths(), self.table.is_new[members.firsts()]
        if members.rows < 3 or is_new.all() or not is_new.any():
            return 0.0
        means = np.bincount(members.owners(), self.scores[members.values]) / sizes
        side, variance, freedom = is_new.astype(np.int64), float(self.scores[self.among].var()), members.rows - 2
        totals = np.bincount(side, sizes)
        surpluses = sizes * (means - (np.bincount(side, sizes * means) / totals)[side])
        inflation = float(surpluses @ surpluses / (variance * sizes @ (1 - sizes / totals[side])))
        if are_few_files:  # small ones cannot show that they agree
            do_agree = bool(np.median(sizes) >= _TELLING_SIZE) and inflation < 1 + 2 * math.sqrt(2 / freedom)
        else:  # one that fills most of its side agrees with that side whatever it holds
            do_agree = (
                inflation < _NOTABLE_INFLATION and (totals**2 / np.bincount(side, sizes**2)).min() >= _FEWEST_ALIKE
            )
        if do_agree:
            return of_records / max(inflation, 1)
        if members.rows >= 2 * MANY_CLUSTERS and not are_few_files:
            ranks = np.unique(means.round(9), return_inverse=True)[1]
            return evidence(Scores.of(ranks), is_new, np.zeros_like(side), sign, [], 0)
        counts = np.bincount(side)
        centres = np.bincount(side, means) / counts
        spread = max(float(((means - centres[side]) ** 2).sum()) / freedom, variance * float((1 / sizes).mean()))
        gap = max(sign * float(centres[1] - centres[0]), 0)
        return freedom / 2 * math.log1p(gap**2 / (spread * float((1 / counts).sum())) / freedom)  # Student's t


def rough_evidence(old: Floats, olds: Floats | float, new: Floats, news: Floats | float) -> Floats:
    """The normal bound for `old` of `olds` against `new` of `news`, which the real test never passes."""
    share = (old + new) / np.maximum(olds + news, 1)
    variance = share * (1 - share) * olds * news * (olds + news)
    return np.asarray((new * olds - old * news) ** 2 / (2 * np.maximum(variance, 1e-9)), np.float64)
