"""Sorts a node's packed records into its branches."""

import numpy as np

from xarframe.plugin import InnerKernel, Ints
from xarframe_id3.entropy import TESTED_ITEM, Tally
from xarframe_id3.examples import NO_ITEM, Fields, item_between
from xarframe_id3.nodes import CORRECT, COUNT, DEPTH, END, FIELD, ITEM, PARENT, PREDICTION, START, TESTED
from xarframe_id3.packing import HEADER, copy_without


@InnerKernel
def split_node(
    source: Ints,
    target: Ints,
    fields: Fields,
    field: int,
    tally: Tally,
    branches: Ints,
    nodes: Ints,
    node: int,
    used: int,
) -> int:
    """Adds the node's children after `used` nodes, with their records in `target`. Returns the new number of nodes.

    A counting sort is stable, so each class stays one run. It borrows the tally's idle class arrays.
    """
    tested = tally.splits[field, TESTED_ITEM]
    start, end = (fields.starts[field], fields.ends[field]) if tested == NO_ITEM else (tested, tested + 1)
    places, found = tally.in_class, tally.class_items
    count = _measure_branches(source, start, end, branches, places, found)
    _sort(found, count)
    place = nodes[node, START]
    for index in range(count):
        child, branch = used + index, found[index]
        nodes[child, PARENT], nodes[child, DEPTH] = node, nodes[node, DEPTH] + 1
        nodes[child, FIELD], nodes[child, TESTED] = field, tested
        nodes[child, ITEM] = NO_ITEM if branch == end else branch
        nodes[child, START], nodes[child, END] = place, place + places[branch]
        places[branch] = place
        place = nodes[child, END]
    _move_records(source, end, branches, places, target)
    for index in range(count):
        places[found[index]] = 0
        find_majority(target, nodes, used + index)
    return used + count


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
    """Leaves out the tested item: all records of its branch have it, so it can never split them again."""
    position = record = 0
    while position < len(source):
        branch, length = np.uint32(branches[np.uint64(record)]), source[np.uint64(position + 1)]
        place, kept = places[branch], length - (branch != absence)
        target[np.uint64(place)], target[np.uint64(place + 1)] = source[np.uint64(position)], kept
        if branch == absence:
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
