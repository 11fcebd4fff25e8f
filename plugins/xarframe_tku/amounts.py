"""Utilities as integers that no sum can overflow, and the way back to exact ones."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xarframe.plugin import Decimals, InnerKernel, Ints, Ragged, Run, Utilities, stopped
from xarframe_tku.widths import to_amounts, wide_type

_BITS = 61
_COPIES = 6  # of each amount, in the searches' arrays


class TooCoarseError(Exception):
    """Rounded units leave too many itemsets in doubt."""


@dataclass(frozen=True)
class Amounts:
    """`units` runs parallel to `baskets.values`. It is the exact units divided by `2 ** shift`, rounded up.

    So a sum of units is never too low, and too high by at most `slack`. A search that keeps all
    within `slack` of its k-th sum misses nothing. For ordinary amounts and wide ones, `shift` and `slack` are 0.
    """

    baskets: Ragged
    units: NDArray[Any]
    shift: int
    slack: int
    exact: Decimals

    @staticmethod
    def of(utilities: Utilities, only_adds: bool) -> "Amounts":
        """As int64. A search that `only_adds` needs room for the total, and another for a count times the largest."""
        exact = utilities.amounts.units
        shift = max(0, _bits_of(exact) - _safe_bits(exact))
        if shift and only_adds:
            shift = max(0, int(np.abs(exact).sum(dtype=object)).bit_length() - _BITS)
        units = -(-exact >> shift) if shift else exact
        slack = int(np.count_nonzero(units << shift != exact)) if shift else 0
        return Amounts(utilities.baskets, to_amounts(units, np.dtype(np.int64)), shift, slack, utilities.amounts)

    def widened(self, run: Run) -> "Amounts":
        """Without rounding."""
        exact = self.exact.units
        kind = wide_type(_bits_of(exact) + len(exact).bit_length())
        advice = "The largest and the finest amounts are too many digits apart. Round them, or leave out the outliers."
        run.check_memory(_COPIES * len(exact) * kind.itemsize, "the exact amounts", advice)
        return Amounts(self.baskets, to_amounts(exact, kind), 0, 0, self.exact)

    @property
    def kind(self) -> np.dtype[Any]:
        return self.units.dtype

    def border(self, values: NDArray[Any], k: int) -> int:
        """What the k-th utility must reach, given lower bounds for distinct itemsets. Fewer than k prove nothing."""
        return max(0, int(np.partition(values, -k)[-k]) - self.slack) if len(values) >= k else 0

    def decimals(self, sums: NDArray[Any]) -> Decimals:
        return Decimals(sums.astype(object) << self.shift if self.shift else sums, self.exact.scale)

    def exact_utilities(self, itemsets: Ragged, run: Run) -> Decimals:
        """Adds up the exact units in slices of bits, each narrow enough for int64."""
        rest, step = self.exact.units, _safe_bits(self.exact.units)
        holders, totals = self.baskets.transposed(), np.zeros(itemsets.rows, object)
        shifts = range(0, _bits_of(rest), step)
        for shift in shifts:
            piece = rest if shift == shifts[-1] else rest & (1 << step) - 1  # the last slice keeps the sign
            ledger, sums = Ledger(self.baskets, holders, piece.astype(np.int64)), np.empty(itemsets.rows, np.int64)
            run.call(partial(_add_up, ledger, itemsets, sums, run.stop), "Adding up utilities")
            totals += sums.astype(object) << shift
            rest = rest >> step
        return Decimals(totals, self.exact.scale)


def _bits_of(units: NDArray[Any]) -> int:
    return max(int(units.max(initial=0)), -int(units.min(initial=0))).bit_length()


def _safe_bits(units: NDArray[Any]) -> int:
    return _BITS - len(units).bit_length()


class Ledger(NamedTuple):
    """The records with their units, and for each item the records that hold it."""

    baskets: Ragged
    holders: Ragged
    units: Ints


@InnerKernel
def utility_of(ledger: Ledger, itemsets: Ragged, row: int) -> int:
    """Scans the records of the itemset's rarest item. Records and itemsets list their items in rising order."""
    baskets, holders, units = ledger
    start, end = itemsets.offsets[row], itemsets.offsets[row + 1]
    first, last = 0, len(holders.values) + 1
    for item in itemsets.values[start:end]:
        if holders.offsets[item + 1] - holders.offsets[item] < last - first:
            first, last = holders.offsets[item], holders.offsets[item + 1]
    utility = 0
    for record in holders.values[first:last]:
        wanted, own = start, 0
        for entry in range(baskets.offsets[record], baskets.offsets[record + 1]):
            if baskets.values[entry] > itemsets.values[wanted]:
                break
            if baskets.values[entry] == itemsets.values[wanted]:
                wanted, own = wanted + 1, own + units[entry]
                if wanted == end:
                    utility += own
                    break
    return utility


@InnerKernel
def _add_up(ledger: Ledger, itemsets: Ragged, sums: Ints, stop: Ints) -> None:
    for row in range(len(sums)):
        if stopped(stop):
            return
        sums[row] = utility_of(ledger, itemsets, row)
