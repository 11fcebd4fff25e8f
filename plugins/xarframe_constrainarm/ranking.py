"""Keeps the best few of many entries: items, unions or rules.

An entry is three numbers: a score, a key and a name. A higher score is better, then a higher key.
Only unions can be equal in both; their items then decide. A ranking is an array with an entry in each row.
It is in no order until it is full, and from then on a heap with the worst entry first.
"""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, stopped

Entry = tuple[int, int, int]
SCORE, KEY, NAME = 0, 1, 2


class Level(NamedTuple):
    """Sets of `size` items each, best first. Set `s` is `items[s * size:][:size]`, in rising order."""

    items: Ints
    counts: Ints
    size: int


@InnerKernel
def union_name(parent: int, item: int) -> int:
    """Names the union of a level's set and one more item."""
    return int(parent) << 32 | int(item)


@InnerKernel
def union_parts(name: int) -> tuple[int, int]:
    return name >> 32, name & 0xFFFF_FFFF


@InnerKernel
def offer(ranking: Ints, kept: int, entry: Entry, level: Level) -> int:
    """Keep the entry if it is among the best so far. Returns the new number of entries."""
    if kept < len(ranking):
        _put(ranking, kept, entry)
        kept += 1
        if kept == len(ranking):
            _make_heap(ranking, kept, level)
    elif _beats(entry, _get(ranking, 0), level):
        _sink(ranking, kept, 0, entry, level)
    return kept


@InnerKernel
def put_best_first(ranking: Ints, kept: int, level: Level, stop: Ints) -> None:
    """Heapsort: the worst entry moves to the end, again and again. Afterwards nothing more can be offered."""
    _make_heap(ranking, kept, level)
    for last in range(kept - 1, 0, -1):
        if stopped(stop):
            return
        entry = _get(ranking, last)
        _put(ranking, last, _get(ranking, 0))
        _sink(ranking, last, 0, entry, level)


@InnerKernel
def _make_heap(ranking: Ints, kept: int, level: Level) -> None:
    for place in range((kept >> 1) - 1, -1, -1):
        _sink(ranking, kept, place, _get(ranking, place), level)


@InnerKernel
def _sink(ranking: Ints, kept: int, hole: int, entry: Entry, level: Level) -> None:
    """Put the entry at or below the hole, so that no entry there beats its children."""
    child = 2 * hole + 1
    while child < kept:
        if child + 1 < kept:
            child += _beats(_get(ranking, child), _get(ranking, child + 1), level)
        worse = _get(ranking, child)
        if not _beats(entry, worse, level):
            break
        _put(ranking, hole, worse)
        hole, child = child, 2 * child + 1
    _put(ranking, hole, entry)


@InnerKernel
def _beats(one: Entry, other: Entry, level: Level) -> bool:
    """`level` is read only if score and key tie, so it may be empty where all keys differ."""
    is_tied = one[0] == other[0]
    if is_tied & (one[1] == other[1]):
        return _has_smaller_items(one[2], other[2], level)
    return (one[0] > other[0]) | (is_tied & (one[1] > other[1]))


@InnerKernel
def _has_smaller_items(one: int, other: int, level: Level) -> bool:
    """Each union's extra item is carried along its set, which yields the union in rising order."""
    (one_set, one_carried), (other_set, other_carried) = union_parts(one), union_parts(other)
    for position in range(level.size):
        one_item = int(level.items[np.uint64(one_set * level.size + position)])
        other_item = int(level.items[np.uint64(other_set * level.size + position)])
        if min(one_item, one_carried) != min(other_item, other_carried):
            return min(one_item, one_carried) < min(other_item, other_carried)
        one_carried, other_carried = max(one_item, one_carried), max(other_item, other_carried)
    return one_carried < other_carried


@InnerKernel
def _get(ranking: Ints, place: int) -> Entry:
    row = np.uint64(place)
    return int(ranking[row, SCORE]), int(ranking[row, KEY]), int(ranking[row, NAME])


@InnerKernel
def _put(ranking: Ints, place: int, entry: Entry) -> None:
    row = np.uint64(place)
    ranking[row, SCORE], ranking[row, KEY], ranking[row, NAME] = entry
