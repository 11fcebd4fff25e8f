"""Sorts a node's packed records into its branches."""

import numpy as np

from xarframe.plugin import InnerKernel, Ints
from xarframe_id3.entropy import CUT_LIST, CUT_PLACE, TESTED_ITEM, Tally
from xarframe_id3.examples import NO_ITEM, RECORD_BITS, RECORD_MASK, Fields, item_between
from xarframe_id3.nodes import CORRECT, COUNT, DEPTH, END, FIELD, FIRST, ITEM, PARENT, PREDICTION, START, TESTED
from xarframe_id3.numbers import PRESENT
from xarframe_id3.packing import HEADER, copy_without
from xarframe_id3.thresholds import LOWER_SIDE, Lists, Scratch, has_missing_branch, move_entries

_LOWER, _UPPER, _NO_VALUE = range(3)
_ALL_BRANCHES = -1


@InnerKernel
def split_node(
    source: Ints,
    target: Ints,
    lists: Lists,
    fields: Fields,
    field: int,
    tally: Tally,
    scratch: Scratch,
    nodes: Ints,
    node: int,
    used: int,
) -> int:
    """Adds the node's children after `used` nodes, with their records in `target`. Returns the new number of nodes.

    A counting sort is stable, so each class stays one run. It borrows the tally's idle class arrays.
    """
    tested, cut_list = tally.splits[field, TESTED_ITEM], tally.splits[field, CUT_LIST]
    start, end = (fields.starts[field], fields.ends[field]) if tested == NO_ITEM else (tested, tested + 1)
    places, found, first = tally.in_class, tally.class_items, nodes[node, FIRST]
    if cut_list < 0:
        count = _measure_branches(source, start, end, scratch.branches, places, found)
        _sort(found, count)
        for index in range(count):
            nodes[used + index, ITEM] = NO_ITEM if found[index] == end else found[index]
            nodes[used + index, TESTED] = tested
    else:
        entries = lists.entries[nodes[node, DEPTH] & 1, cut_list, first : first + nodes[node, COUNT]]
        cut, end = tally.splits[field, CUT_PLACE], _ALL_BRANCHES
        count = _measure_sides(source, entries, lists.about, cut_list, cut, scratch.branches, places, found)
        for index in range(count):
            side, child = found[index], used + index
            nodes[child, ITEM] = nodes[child, TESTED] = NO_ITEM
            if side != _NO_VALUE:
                nodes[child, ITEM] = lists.about[cut_list, LOWER_SIDE + side] if found[0] == _LOWER else PRESENT
                nodes[child, TESTED] = (entries[cut - 1 + side] >> RECORD_BITS) - 1
    place = nodes[node, START]
    for index in range(count):
        child, branch = used + index, found[index]
        nodes[child, PARENT], nodes[child, DEPTH], nodes[child, FIELD] = node, nodes[node, DEPTH] + 1, field
        nodes[child, START], nodes[child, END] = place, place + places[branch]
        places[branch] = place
        place = nodes[child, END]
    _move_records(source, end, scratch.branches, places, target)
    for index in range(count):
        places[found[index]] = 0
        find_majority(target, nodes, used + index)
        nodes[used + index, FIRST] = first
        first += nodes[used + index, COUNT]
    if len(lists.about):
        _move_lists(lists, scratch, found[:count], places, nodes, node, used)
    return used + count


@InnerKernel
def _measure_sides(
    source: Ints, entries: Ints, about: Ints, index: int, cut: int, branches: Ints, words: Ints, found: Ints
) -> int:
    """As `_measure_branches`, for a threshold before the entry at `cut`."""
    sets_apart = has_missing_branch(about, index) or not entries[cut - 1] >> RECORD_BITS
    for place in range(len(entries)):
        side = _NO_VALUE if sets_apart and not entries[place] >> RECORD_BITS else _LOWER if place < cut else _UPPER
        branches[np.uint64(entries[place] & RECORD_MASK)] = side
    position = 0
    for record in range(len(entries)):
        length = HEADER + source[np.uint64(position + 1)]
        words[np.uint32(branches[record])] += length
        position += length
    count = 0
    for side in range(_NO_VALUE + 1):
        found[count] = side
        count += words[side] > 0
    return count


@InnerKernel
def _move_lists(lists: Lists, scratch: Scratch, found: Ints, ends: Ints, nodes: Ints, node: int, used: int) -> None:
    """`ends` is all 0 before and after."""
    first, size, parity = nodes[node, FIRST], nodes[node, COUNT], nodes[node, DEPTH] & 1
    for place in range(size):
        branch = np.uint32(scratch.branches[place])
        scratch.places[place] = ends[branch]
        ends[branch] += 1
    for number in range(len(lists.about)):
        for index in range(len(found)):
            ends[found[index]] = nodes[used + index, FIRST]
        source = lists.entries[parity, number, first : first + size]
        move_entries(source, lists.entries[1 - parity, number], scratch, ends)
    for index in range(len(found)):
        ends[found[index]] = 0


@InnerKernel
def _measure_branches(source: Ints, start: int, end: int, branches: Ints, words: Ints, found: Ints) -> int:
    """A record's branch is its tested item, or `end` for none. Lists the branches, and sums up their `words`."""
    count = position = record = 0
    while position < len(source):
        following = position + HEADER + source[np.uint64(position + 1)]
        item = item_between(source, position + HEADER, following, start, end)
        branch = np.uint32(end if item == NO_ITEM else item)
        branches[np.uint64(record)] = branch
        if not words[branch]:
            found[count] = branch
            count += 1
        words[branch] += following - position - (item != NO_ITEM)
        position = following
        record += 1
    return count


@InnerKernel
def _move_records(source: Ints, absence: int, branches: Ints, places: Ints, target: Ints) -> None:
    """Leaves out the tested item: all records of its branch have it, so it can never split them again.

    The branch `absence` has no such item, and neither have those of a threshold.
    """
    position = record = 0
    while position < len(source):
        branch, length = np.uint32(branches[np.uint64(record)]), source[np.uint64(position + 1)]
        is_whole = (branch == absence) | (absence == _ALL_BRANCHES)
        place, kept = places[branch], length - (not is_whole)
        target[np.uint64(place)], target[np.uint64(place + 1)] = source[np.uint64(position)], kept
        if is_whole:
            for index in range(HEADER, HEADER + length):
                target[np.uint64(place + index)] = source[np.uint64(position + index)]
        else:
            copy_without(source, position + HEADER, length, branches[np.uint64(record)], target, place + HEADER)
        places[branch] = place + HEADER + kept
        position += HEADER + length
        record += 1


@InnerKernel
def _sort(values: Ints, count: int) -> None:
    """Shell's sort: quick on the usual handful of values, good enough on a million, and quick to compile."""
    gap = count
    while gap > 1:
        gap = 1 if gap < 12 else gap * 4 // 9 | 1
        for index in range(gap, count):
            value, place = values[index], index
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value


@InnerKernel
def find_majority(stream: Ints, nodes: Ints, node: int) -> None:
    """Counts the node's records, and finds their longest run. The first wins a tie, and has the smaller text."""
    prediction = current = -1
    count = longest = length = 0
    position = nodes[node, START]
    while position < nodes[node, END]:
        label = stream[np.uint64(position)]
        length = length + 1 if label == current else 1
        current = label
        if length > longest:
            prediction, longest = label, length
        position += HEADER + stream[np.uint64(position + 1)]
        count += 1
    nodes[node, COUNT], nodes[node, PREDICTION], nodes[node, CORRECT] = count, prediction, longest
