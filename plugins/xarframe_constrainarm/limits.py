"""Keeps a search within the limits on rows and memory."""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Run
from xarframe_constrainarm.options import ConstrainArmOptions
from xarframe_constrainarm.subsets import Subsets

_ADVICE = "Lower top_n, raise min_count, or name fewer constraints."
# What a set and each of its items take at the peak, when the tasks' parts and the result's columns both exist.
_SET_BYTES, _ITEM_BYTES = 100, 12
# What an item of the level that is being joined takes in its groups.
_JOIN_BYTES = 48
_LONGEST_COUNTED = 31


class SearchBounds(NamedTuple):
    top_n: int
    min_count: int
    max_sets: int
    max_bytes: int
    stop: Ints

    @staticmethod
    def of(options: ConstrainArmOptions, run: Run) -> "SearchBounds":
        max_sets, max_bytes = min(run.limits.rows, 1 << 40), min(run.limits.bytes, 1 << 60)
        return SearchBounds(options.top_n, options.min_count, max_sets, max_bytes, run.stop)


@InnerKernel
def bytes_for(sets: int, items: int, joined_items: int) -> int:
    return _SET_BYTES * sets + _ITEM_BYTES * items + _JOIN_BYTES * joined_items


@InnerKernel
def room_for_sets(bounds: SearchBounds, sets: int, used_bytes: int, size: int) -> int:
    """How many more sets of one size fit; negative if a limit is passed already."""
    return min(bounds.max_sets - sets, (bounds.max_bytes - used_bytes) // (_SET_BYTES + _ITEM_BYTES * size))


def check_size(sets: int, size: int, run: Run) -> None:
    run.check_rows(sets, "itemsets", _ADVICE)
    run.check_memory(size, "the itemsets", _ADVICE)


def check_rules(rules: int, run: Run) -> None:
    run.check_rows(rules, "rules", _ADVICE)


def refuse_the_hopeless(subsets: Subsets, options: ConstrainArmOptions, run: Run) -> None:
    """Fail before the search where it is plain that it would pass a limit."""
    covers, constraints = subsets.database.covers, len(subsets.covers)
    bitmap_bytes = int(covers.lengths()[subsets.covers].max(initial=0)) // 8
    run.check_memory(min(options.top_n, len(subsets.items)) * bitmap_bytes, "the bitmaps", _ADVICE)
    most = options.top_n * constraints
    if most > run.limits.rows or most * _SET_BYTES > run.limits.bytes:
        sets = _least_sets(subsets, options)
        check_size(sets, sets * _SET_BYTES, run)


def _least_sets(subsets: Subsets, options: ConstrainArmOptions) -> int:
    """Either some level is full, or no set is cut: then every part of a frequent enough record is found."""
    database = subsets.database
    lengths = np.where(database.weights >= options.min_count, database.rows.lengths(), 0)
    longest = np.zeros(database.covers.rows, np.int64)
    np.maximum.at(longest, database.covers.owners(), lengths[database.covers.values])
    others = np.clip(longest[subsets.covers] - subsets.constraints.lengths(), 0, _LONGEST_COUNTED)
    return int(np.minimum((1 << others) - 1, options.top_n).sum())
