"""One level of one constraint's search: the best items, or the best unions of the level before.

After the first level an item is its place among that level's items, which keeps the order of the labels.
"""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Ragged, Workspace, are_related, intersect, mixed, shared_records, stopped
from xarframe_constrainarm.ranking import KEY, NAME, SCORE, Level, offer, union_name, union_parts

_KEY_BITS = 63


class Bitmaps(NamedTuple):
    """A bitmap over the constraint's subset for each item of the first level, and then a `spare` one.

    `ranks` has each item's number in `ancestors`.
    """

    pool: Ints
    weights: Ints
    spare: int
    ranks: Ints
    ancestors: Ragged


class Groups(NamedTuple):
    """A level's sets so far, grouped by what is left of them when one item goes.

    Entry `e` stands for its set without `level.items[e]`, and `digests[e]` is the hash of that. The hash
    table `slots` has each group's latest entry, and `earlier[e]` is the one before `e`, or -1.
    """

    slots: Ints
    digests: Ints
    earlier: Ints


@InnerKernel
def rank_items(ranking: Ints, met: Ints, tally: Ints, items: Ints, min_count: int, level: Level) -> int:
    """Offer the tallied items and clear the tally. `items` has their numbers in the dataset, which break ties."""
    kept = 0
    for item in met:
        count, tally[np.uint64(item)] = int(tally[np.uint64(item)]), 0
        if count >= min_count:
            kept = offer(ranking, kept, (count, -int(items[np.uint64(item)]), int(item)), level)
    return kept


@InnerKernel
def rank_unions(
    ranking: Ints, level: Level, bitmaps: Bitmaps, groups: Groups, space: Workspace, bounds: tuple[int, int], stop: Ints
) -> int:
    """Offer each union of two sets that differ in one item. `bounds` is the least count, and the most unions.

    Any two subsets of a union join to it, so it is offered just once: by the second of them, which is the
    one that meets exactly one earlier. A union is no commoner than that set, and later sets are rarer still.
    """
    min_count, room = bounds
    kept = 0
    for parent in range(len(level.counts)):
        most = level.counts[parent]
        if stopped(stop) or kept > room or (kept == len(ranking) and most < ranking[0, SCORE]):
            break
        partners, parent_key = _meet_earlier_sets(level, parent, groups, space)
        bitmap = -1
        for partner in range(partners):
            item = int(space.met[partner])
            meetings, space.tally[np.uint64(item)] = space.tally[np.uint64(item)], 0
            key = parent_key | _key_of(item)
            if meetings > 1 or (kept == len(ranking) and most <= ranking[0, SCORE] and key < ranking[0, KEY]):
                continue
            if len(bitmaps.ancestors.values) and _has_relative(level, parent, item, bitmaps):
                continue
            if bitmap < 0:
                bitmap = _bitmap_of(level, parent, bitmaps)
            count = int(shared_records(bitmaps.pool, bitmap, item, bitmaps.weights))
            if count >= min_count:
                kept = offer(ranking, kept, (count, key, union_name(parent, item)), level)
    return kept


@InnerKernel
def expand_unions(ranking: Ints, level: Level, items: Ints) -> None:
    """Write the items of each union in rising order, one union after another."""
    entry = 0
    for place in range(len(ranking)):
        parent, carried = union_parts(int(ranking[place, NAME]))
        for position in range(parent * level.size, (parent + 1) * level.size):
            inherited = int(level.items[np.uint64(position)])
            items[np.uint64(entry)], carried = min(inherited, carried), max(inherited, carried)
            entry += 1
        items[np.uint64(entry)] = carried
        entry += 1


@InnerKernel
def _has_relative(level: Level, parent: int, item: int, bitmaps: Bitmaps) -> bool:
    found = False
    for entry in range(parent * level.size, (parent + 1) * level.size):
        found |= are_related(bitmaps.ancestors, bitmaps.ranks[item], bitmaps.ranks[level.items[entry]])
    return found


@InnerKernel
def _key_of(item: int) -> int:
    """Of two sets of one size, the one with the larger sum of these has the smaller sorted items."""
    return 1 << (_KEY_BITS - 1 - item) if item < _KEY_BITS else 0


@InnerKernel
def _meet_earlier_sets(level: Level, parent: int, groups: Groups, space: Workspace) -> tuple[int, int]:
    """Add a set to its groups, and tally the item that each earlier member has in place of one of its own.

    Returns the number of those items, which are listed in `space.met`, and the set's key.
    """
    start, digest, key, partners = parent * level.size, np.int64(0), 0, 0
    for entry in range(start, start + level.size):
        digest += mixed(level.items[np.uint64(entry)])
        key |= _key_of(int(level.items[np.uint64(entry)]))
    for entry in range(start, start + level.size):
        member = _join_group(level, start, entry, digest - mixed(level.items[np.uint64(entry)]), groups)
        while member >= 0:
            item = np.uint32(level.items[np.uint64(member)])
            space.met[np.uint64(partners)] = item
            partners += int(space.tally[item] == 0)
            space.tally[item] += 1
            member = int(groups.earlier[np.uint64(member)])
    return partners, key


@InnerKernel
def _join_group(level: Level, start: int, entry: int, digest: int, groups: Groups) -> int:
    """Make an entry of the set at `start` the latest of its group, and return the one before it."""
    slot = digest & (len(groups.slots) - 1)
    latest = int(groups.slots[np.uint64(slot)])
    while latest >= 0 and not (groups.digests[np.uint64(latest)] == digest and _same_rest(level, start, entry, latest)):
        slot = (slot + 1) & (len(groups.slots) - 1)
        latest = int(groups.slots[np.uint64(slot)])
    groups.slots[np.uint64(slot)], groups.digests[np.uint64(entry)] = entry, digest
    groups.earlier[np.uint64(entry)] = latest
    return latest


@InnerKernel
def _same_rest(level: Level, start: int, entry: int, other_entry: int) -> bool:
    """Whether two sets are equal once each loses its entry. The first starts at `start`, and both rise."""
    other_start, differences = other_entry - int(np.uint32(other_entry) % np.uint32(level.size)), 0
    for position in range(level.size - 1):
        one, other = start + position, other_start + position
        differences |= (
            level.items[np.uint64(one + (one >= entry))] ^ level.items[np.uint64(other + (other >= other_entry))]
        )
    return differences == 0


@InnerKernel
def _bitmap_of(level: Level, parent: int, bitmaps: Bitmaps) -> int:
    """The place in the pool of a set's bitmap, which lasts until the next call."""
    bitmap = int(level.items[parent * level.size])
    for entry in range(parent * level.size + 1, (parent + 1) * level.size):
        intersect(bitmaps.pool, bitmaps.spare, bitmap, int(level.items[np.uint64(entry)]), len(bitmaps.weights))
        bitmap = bitmaps.spare
    return bitmap
