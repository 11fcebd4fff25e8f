"""Searches each constraint's subset, level by level."""

from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.plugin import (
    InnerKernel,
    Ints,
    Itemsets,
    Kernel,
    Projection,
    Ragged,
    Run,
    Workspace,
    are_related,
    bitmaps_of,
    empty_hash_table,
    even_spans,
    grown,
    offsets_of,
    project,
    stopped,
    tally_items,
    workspace,
)
from xarframe_constrainarm.levels import Bitmaps, Groups, expand_unions, rank_items, rank_unions
from xarframe_constrainarm.limits import SearchBounds, bytes_for, check_size, refuse_the_hopeless, room_for_sets
from xarframe_constrainarm.options import ConstrainArmOptions
from xarframe_constrainarm.ranking import NAME, SCORE, Level, put_best_first
from xarframe_constrainarm.subsets import Subsets

_TASKS_PER_JOB = 12
_FIRST_ROOM = 1024


class _Found(NamedTuple):
    """Set `s` is `items[offsets[s]:offsets[s + 1]]`. The arrays have room for more than `sets` of them."""

    offsets: Ints
    items: Ints
    counts: Ints
    sets: int


def search(subsets: Subsets, options: ConstrainArmOptions, run: Run) -> tuple[Itemsets, Ints]:
    """The sets by constraint, then by level, best first; and how many each constraint has."""
    refuse_the_hopeless(subsets, options, run)
    sets_of = np.zeros(len(subsets.covers), np.int64)
    search_span = partial(_search_span, subsets, SearchBounds.of(options, run), sets_of)
    parts, counts, sets, items = [], [np.empty(0, np.int64)], 0, 0
    for found, (needed_sets, needed_bytes) in run.map(search_span, _spans(subsets, options, run)):
        check_size(sets + needed_sets, bytes_for(sets, items, 0) + needed_bytes, run)
        offsets = found.offsets[: found.sets + 1]
        parts.append(Ragged(offsets, found.items[: offsets[-1]], len(subsets.items)))
        counts.append(found.counts[: found.sets])
        sets, items = sets + found.sets, items + int(offsets[-1])
    return Itemsets(Ragged.stacked(parts, len(subsets.items)), np.concatenate(counts)), sets_of


def _spans(subsets: Subsets, options: ConstrainArmOptions, run: Run) -> list[tuple[int, int]]:
    """Runs of constraints with about equal work, which grows with the subset and with the levels."""
    work = offsets_of(subsets.sizes + 8 * min(options.top_n, len(subsets.items)))
    return even_spans(work, run.jobs * _TASKS_PER_JOB)


@Kernel
def _search_span(
    subsets: Subsets, bounds: SearchBounds, sets_of: Ints, span: tuple[int, int]
) -> tuple[_Found, tuple[int, int]]:
    """The sets of some constraints, and the rows and bytes that they need. It gives up once those pass a limit."""
    space, needed = workspace(subsets.database), (0, 0)
    found = _Found(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.int64), 0)
    for constraint in range(span[0], span[1]):
        if stopped(bounds.stop) or needed[0] > bounds.max_sets or needed[1] > bounds.max_bytes:
            break
        first = found.sets
        projection = project(subsets.database, subsets.covers[constraint], 0)
        found, ranks = _first_level(found, projection, subsets, constraint, space, bounds)
        bitmaps = Bitmaps(
            bitmaps_of(projection, ranks, space), projection.weights, len(ranks), ranks, subsets.ancestors
        )
        found, needed = _later_levels(found, first, bitmaps, space, bounds)
        _renumber(found.items[found.offsets[first] : found.offsets[found.sets]], ranks, subsets.items)
        sets_of[constraint] = found.sets - first
    return found, needed


@Kernel
def _first_level(
    found: _Found, projection: Projection, subsets: Subsets, constraint: int, space: Workspace, bounds: SearchBounds
) -> tuple[_Found, Ints]:
    """Add the commonest items as sets. Also returns their ranks in the database, in the order of their labels."""
    met, no_level = space.met[: tally_items(projection, space)], Level(found.items, found.counts, 0)
    for entry in range(subsets.constraints.offsets[constraint], subsets.constraints.offsets[constraint + 1]):
        space.tally[subsets.constraints.values[entry]] = 0
        for item in met[: len(met) if len(subsets.ancestors.values) else 0]:
            if are_related(subsets.ancestors, item, subsets.constraints.values[entry]):
                space.tally[item] = 0
    ranking = np.empty((min(bounds.top_n, len(met)), 3), np.int64)
    kept = rank_items(ranking, met, space.tally, subsets.items, bounds.min_count, no_level)
    put_best_first(ranking, kept, no_level, bounds.stop)
    start, found = found.offsets[found.sets], _with_level(found, ranking[:kept], no_level)
    ranks = np.empty(kept, np.int64)
    for place in range(kept):  # with equal scores, ranking again puts the items in the order of their labels
        space.place[ranking[place, NAME]], ranking[place, SCORE] = place, 0
    put_best_first(ranking, kept, no_level, bounds.stop)
    for item in range(kept):
        ranks[item] = ranking[item, NAME]
        found.items[start + space.place[ranks[item]]] = item
    return found, ranks


@Kernel
def _later_levels(
    found: _Found, first: int, bitmaps: Bitmaps, space: Workspace, bounds: SearchBounds
) -> tuple[_Found, tuple[int, int]]:
    """Join the level that starts at set `first`, and so on. Also returns the rows and bytes needed so far."""
    size = 1
    while found.sets - first > 1 and not stopped(bounds.stop):
        sets, end = found.sets - first, found.offsets[found.sets]
        level = Level(found.items[found.offsets[first] : end], found.counts[first : found.sets], size)
        used_bytes = bytes_for(found.sets, end, len(level.items))
        room = room_for_sets(bounds, found.sets, used_bytes, size + 1)
        if room < 0:
            return found, (found.sets, used_bytes)
        ranking = np.empty((min(bounds.top_n, room + 1, sets * (sets - 1) // 2), 3), np.int64)
        groups = _no_groups(len(level.items))
        kept = rank_unions(ranking, level, bitmaps, groups, space, (bounds.min_count, room), bounds.stop)
        if kept > room:
            return found, (found.sets + kept, bytes_for(found.sets + kept, end + kept * (size + 1), len(level.items)))
        put_best_first(ranking, kept, level, bounds.stop)
        first, found = found.sets, _with_level(found, ranking[:kept], level)
        expand_unions(ranking[:kept], level, found.items[end:])
        size += 1
    return found, (found.sets, bytes_for(found.sets, found.offsets[found.sets], 0))


@Kernel
def _no_groups(entries: int) -> Groups:
    return Groups(empty_hash_table(entries), np.empty(entries, np.int64), np.empty(entries, np.int32))


@Kernel
def _with_level(found: _Found, ranking: Ints, before: Level) -> _Found:
    """With a set for each entry, one item longer than those before. Its items are yet to be written."""
    offsets, items, counts, first = found
    size, sets, start = before.size + 1, first + len(ranking), offsets[first]
    if sets >= len(offsets):
        offsets = grown(offsets, first + 1, sets + _FIRST_ROOM)
        counts = grown(counts, first, len(offsets))
    if start + size * len(ranking) > len(items):
        items = grown(items, start, start + size * len(ranking) + _FIRST_ROOM)
    for place in range(len(ranking)):
        offsets[first + place + 1], counts[first + place] = start + size * (place + 1), ranking[place, SCORE]
    return _Found(offsets, items, counts, sets)


@InnerKernel
def _renumber(places: Ints, ranks: Ints, items: Ints) -> None:
    """In place: from places among the first level's items, through their `ranks`, to the dataset's `items`."""
    for entry in range(len(places)):
        places[entry] = items[np.uint64(ranks[np.uint32(places[entry])])]
