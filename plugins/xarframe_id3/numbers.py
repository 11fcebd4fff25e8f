"""The fields whose thresholds are learnt, as ranks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, RankedValues

# In place of an item, a branch of a threshold has one of these: the record has a value on that side, or has none.
# PRESENT is for any value, where only the lack of one tells the classes apart.
BELOW, NOT_BELOW, FROM, NOT_FROM, PRESENT = range(-8, -3)
LOWEST, HIGHEST = range(2)


class Numbers(NamedTuple):
    """`keys[2 * slots[f] + LOWEST, r]` is the rank of record `r`'s lowest value in field `f`; `HIGHEST` is alike.

    Without a value, the highest is -1 and the lowest is beyond all ranks. Other fields have the slot -1.
    """

    slots: Ints
    keys: Ints
    widths: Ints

    @staticmethod
    def of(columns: Sequence[RankedValues | None], records: int) -> "Numbers":
        """`columns` goes by field."""
        present = [column for column in columns if column]
        keys = np.array([column.extremes() for column in present], np.int32).reshape(2 * len(present), records)
        is_cut = np.array([column is not None for column in columns], bool)
        widths = np.array([column.ranks.width for column in present], np.int64)
        return Numbers(np.where(is_cut, np.cumsum(is_cut) - 1, -1), keys, widths)


@InnerKernel
def takes_branch(side: int, limit: int, lowest: int, highest: int) -> bool:
    """Whether a record with these ranks is on this side of a threshold. Any other `side` is for those with no value."""
    if side in (BELOW, NOT_BELOW):
        return (lowest < limit) == (side == BELOW)
    if side in (FROM, NOT_FROM):
        return (highest >= limit) == (side == FROM)
    return (highest >= 0) == (side == PRESENT)
