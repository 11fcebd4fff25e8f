"""The classic search: join the frequent sets of one size, prune, count, and repeat."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.plugin import (
    TOO_MANY_ITEMSETS,
    Counter,
    Ints,
    ItemsetIndex,
    Itemsets,
    Kernel,
    Ragged,
    Run,
    find_itemset,
    grown,
    index_itemsets,
    stopped,
    to_arrow,
)

_PAIRS_PER_TASK = 1 << 21


class _Level(NamedTuple):
    """The frequent sets of one size.

    Two of them join if they are equal but for one item each, so they are grouped by what is left when
    an item goes. Entry `e` of `sets.itemsets.values` is in `groups[e]`; `members` has each group's entries.
    """

    sets: ItemsetIndex
    size: int
    groups: Ints
    members: Ragged


def search_level_wise(
    baskets: Ragged, min_count: int, max_length: int | None, find: str, run: Run
) -> tuple[Itemsets, pa.Table]:
    """The itemsets, and the table of levels."""
    is_condensed = find in ("closed", "maximal")
    # Whether a set is closed or maximal shows only on the level after it.
    last_size = (max_length or baskets.width) + is_condensed
    counter, counts = Counter(baskets, run, min_count), baskets.frequencies()
    items = np.flatnonzero(counts >= min_count)
    levels = [Itemsets(Ragged.from_singles(items, baskets.width), counts[items])]
    report = [(1, int(np.count_nonzero(counts)), 0, len(items))]
    while len(levels[-1]) and len(levels) < last_size:
        joined, counted, frequent = _next_level(levels, counter, min_count, run)
        if not joined:
            break
        levels.append(frequent)
        report.append((len(levels), joined, joined - counted, len(frequent)))
    if is_condensed:
        pairs = zip(levels[:max_length], [*levels[1:], None], strict=False)
        levels = [_without_absorbed(level, larger, find == "maximal") if larger else level for level, larger in pairs]
    table = pa.Table.from_arrays(
        list(map(to_arrow, np.array(report, np.int64).T)), ["size", "candidates", "pruned", "frequent"]
    )
    return _stacked(levels), table


def _next_level(levels: list[Itemsets], counter: Counter, min_count: int, run: Run) -> tuple[int, int, Itemsets]:
    """How many sets the join gives, how many of them survive pruning, and the frequent ones."""
    sets = levels[-1].items
    groups, distinct = _subsets(sets).distinct_rows()
    members = Ragged.from_singles(groups, distinct.rows).transposed()
    level = _Level(index_itemsets(sets), len(levels), np.array(groups), members)
    work = np.cumsum(members.lengths()[groups])
    cuts = sorted({0, *np.searchsorted(work, np.arange(0, work[-1], _PAIRS_PER_TASK)).tolist(), len(groups)})
    joined = counted = 0
    found: list[Itemsets] = []
    for unions, survivors in run.map(
        partial(_join_and_prune, level, run.stop),
        pairwise(cuts),
        f"Level {len(levels) + 1}",
    ):
        candidates = _of_size(survivors, level.size + 1, sets.width)
        counts = counter.count(candidates)
        found.append(Itemsets(candidates.only_rows(counts >= min_count), counts[counts >= min_count]))
        joined, counted = joined + unions, counted + candidates.rows
        total = sum(map(len, levels + found))
        run.check_rows(total, "itemsets", TOO_MANY_ITEMSETS)
        run.check_memory(total * (level.size + 1) * (40 + 12 * level.size), "the next level", TOO_MANY_ITEMSETS)
    return joined, counted, _stacked(found)


@Kernel
def _join_and_prune(level: _Level, stop: Ints, entries: tuple[int, int]) -> tuple[int, Ints]:
    """The number of distinct unions, and those whose subsets are all frequent.

    Any two frequent subsets of a union give it. It is counted for the two that lack its smallest items.
    """
    items, size = level.sets.itemsets.values, level.size
    union, subset = np.empty(size + 1, np.int32), np.empty(size, np.int32)
    survivors, used, unions = np.empty(1024, np.int32), 0, 0
    for entry in range(entries[0], entries[1]):
        if stopped(stop):
            break
        group, start, low = level.groups[entry], entry - entry % size, items[entry]
        for member in range(level.members.offsets[group], level.members.offsets[group + 1]):
            high = carried = items[level.members.values[member]]
            if high <= low:
                continue
            for position in range(size):
                union[position], carried = (
                    min(items[start + position], carried),
                    max(items[start + position], carried),
                )
            union[size] = carried
            is_first_join = survives = True
            for gone in range(size + 1):
                if union[gone] == low or union[gone] == high or (union[gone] > high and not survives):
                    continue
                for position in range(size):
                    subset[position] = union[position + (position >= gone)]
                if find_itemset(level.sets, subset, size) < 0:
                    survives = False
                elif union[gone] < high:
                    is_first_join = False
                    break
            unions += is_first_join
            if is_first_join and survives:
                if used + size + 1 > len(survivors):
                    survivors = grown(survivors, used, used + size + 1)
                for position in range(size + 1):
                    survivors[used + position] = union[position]
                used += size + 1
    return unions, survivors[:used]


def _without_absorbed(level: Itemsets, larger: Itemsets, maximal: bool) -> Itemsets:
    """Without the sets that a larger one contains: any, or for closed sets one with the same count."""
    subsets = _subsets(larger.items)
    rows = Ragged.stacked([level.items, subsets], subsets.width).distinct_rows()[0][len(level) :]
    keep = np.ones(len(level), bool)
    keep[rows if maximal else rows[level.counts[rows] == larger.counts[larger.items.owners()]]] = False
    return Itemsets(level.items.only_rows(keep), level.counts[keep])


def _subsets(sets: Ragged) -> Ragged:
    """For each entry of some sets of one size, the set without it."""
    size = sets.longest()
    others = np.nonzero(~np.eye(size, dtype=bool))[1]
    values = sets.values.reshape(-1, size)[:, others].ravel()
    return Ragged.from_lengths(np.full(len(sets.values), size - 1), values, sets.width)


def _of_size(values: Ints, size: int, width: int) -> Ragged:
    return Ragged(np.arange(0, len(values) + 1, size), values, width)


def _stacked(parts: list[Itemsets]) -> Itemsets:
    items = Ragged.stacked([part.items for part in parts], parts[0].items.width)
    return Itemsets(items, np.concatenate([part.counts for part in parts]))
