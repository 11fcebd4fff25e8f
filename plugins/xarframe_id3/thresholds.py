"""Finds each number's best threshold in one pass, from lists that are sorted once and that every split keeps sorted.

An entry of a list is a rank, plus 1, above the record's place in its node. A field with one value a record has one
list, in which those without a value come first. With several values, the lowest and the highest have a list each.
"""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints
from xarframe_id3.entropy import CUT_LIST, CUT_PLACE, GAIN, SMALLEST_BRANCH, SPLIT_INFO, Scoring
from xarframe_id3.examples import RECORD_BITS, RECORD_MASK, Examples
from xarframe_id3.numbers import BELOW, FROM, HIGHEST, LOWEST, NOT_BELOW, NOT_FROM
from xarframe_id3.packing import HEADER

# The columns of `Lists.about`: a list's field, its thresholds' two sides, and the key of a record with no value.
OF_FIELD, LOWER_SIDE, UPPER_SIDE, NO_KEY = range(4)


class Lists(NamedTuple):
    """A node's entries are `entries[depth % 2, list, first : first + count]`."""

    entries: Ints
    about: Ints

    @staticmethod
    def of(examples: Examples) -> "Lists":
        numbers, records = examples.numbers, examples.members & RECORD_MASK
        about = []
        for field in np.flatnonzero(numbers.slots >= 0).tolist():
            if examples.fields.several[field]:
                beyond = numbers.widths[numbers.slots[field]] + 1
                about += [(field, BELOW, NOT_BELOW, beyond), (field, NOT_FROM, FROM, 0)]
            else:
                about.append((field, BELOW, FROM, 0))
        entries = np.empty((2, len(about), len(records)), np.int64)
        lists = Lists(entries, np.array(about, np.int64).reshape(-1, 4))
        if about:
            places = np.empty(numbers.widths.max() + 3, np.int64)
            _sort(lists, numbers.slots, numbers.keys, numbers.widths, records, places)
        return lists


class Scratch(NamedTuple):
    """By a record's place in its node: its class, its branch, and its place there. Then counts by class."""

    classes: Ints
    branches: Ints
    places: Ints
    totals: Ints
    lower: Ints
    upper: Ints

    @staticmethod
    def empty(records: int) -> "Scratch":
        return Scratch(*np.empty((6, records), np.int32))


@InnerKernel
def _sort(lists: Lists, slots: Ints, keys: Ints, widths: Ints, records: Ints, places: Ints) -> None:
    """A counting sort."""
    for index in range(len(lists.about)):
        slot = slots[lists.about[index, OF_FIELD]]
        ranks = keys[2 * slot + (LOWEST if lists.about[index, UPPER_SIDE] == NOT_BELOW else HIGHEST)]
        for key in range(widths[slot] + 3):
            places[key] = 0
        for record in records:
            places[np.uint64(ranks[np.uint64(record)] + 2)] += 1
        for key in range(widths[slot] + 2):
            places[key + 1] += places[key]
        for place in range(len(records)):
            key = int(ranks[np.uint64(records[place])]) + 1
            lists.entries[0, index, np.uint64(places[np.uint64(key)])] = key << RECORD_BITS | place
            places[np.uint64(key)] += 1


@InnerKernel
def rate_thresholds(
    stream: Ints, lists: Lists, parity: int, first: int, scoring: Scoring, scratch: Scratch, splits: Ints
) -> None:
    """Puts each field's threshold of the highest gain into `splits`, which `rate_node` has filled for this stream."""
    size = position = 0
    classes, label = 0, -1
    while position < len(stream):
        if stream[np.uint64(position)] != label:
            label, scratch.totals[classes] = stream[np.uint64(position)], 0
            classes += 1
        scratch.classes[np.uint64(size)] = classes - 1
        scratch.totals[np.uint64(classes - 1)] += 1
        position += HEADER + stream[np.uint64(position + 1)]
        size += 1
    for index in range(len(lists.about)):
        entries = lists.entries[parity, index, first : first + size]
        if size and entries[0] >> RECORD_BITS != entries[size - 1] >> RECORD_BITS:
            _rate_list(entries, lists.about, index, classes, scoring, scratch, splits)


@InnerKernel
def _rate_list(
    entries: Ints, about: Ints, index: int, classes: int, scoring: Scoring, scratch: Scratch, splits: Ints
) -> None:
    """Moves the records from the upper side to the lower one at a time. The lowest threshold wins a tie."""
    terms, size, lower, upper = scoring.terms, len(entries), scratch.lower, scratch.upper
    field, no_key, absent = about[index, OF_FIELD], about[index, NO_KEY], 0
    while not entries[absent] >> RECORD_BITS:
        absent += 1
    cells = _set_apart(entries[:absent], classes, terms, scratch)
    if min(absent, size - absent) >= scoring.min_size:
        split_info = terms[size] - terms[absent] - terms[size - absent]
        _offer(splits, field, abs(split_info + cells), split_info, scoring.min_size, index, absent)
    missing = absent if has_missing_branch(about, index) else 0
    if 0 < missing < scoring.min_size:
        return
    if missing < absent:
        cells = _set_apart(entries[:0], classes, terms, scratch)
    whole, best, best_place, candidates = terms[size] - terms[missing], 0, 0, 0
    for place in range(missing + 1, size - scoring.min_size + 1):
        own_class = np.uint32(scratch.classes[np.uint64(entries[np.uint64(place - 1)] & RECORD_MASK)])
        below, above = np.int64(lower[own_class]), np.int64(upper[own_class])
        cells += terms[np.uint64(below + 1)] - terms[np.uint64(below)]
        cells += terms[np.uint64(above - 1)] - terms[np.uint64(above)]
        lower[own_class], upper[own_class] = below + 1, above - 1
        key, next_key = entries[np.uint64(place - 1)] >> RECORD_BITS, entries[np.uint64(place)] >> RECORD_BITS
        if key != next_key and no_key not in (key, next_key) and place - missing >= scoring.min_size:
            candidates += 1
            gain = abs(whole + cells - terms[np.uint64(place - missing)] - terms[np.uint64(size - place)])
            if gain > best:
                best, best_place = gain, place
    if best:
        best -= terms[candidates] // candidates * scoring.charges_thresholds
        split_info = whole - terms[best_place - missing] - terms[size - best_place]
        _offer(splits, field, best, split_info, scoring.min_size, index, best_place)


@InnerKernel
def _set_apart(entries: Ints, classes: int, terms: Ints, scratch: Scratch) -> int:
    """Puts all other records on the upper side. Returns t over the branches' classes, less t over the node's."""
    for label in range(classes):
        scratch.lower[label], scratch.upper[label] = 0, scratch.totals[label]
    for entry in entries:
        scratch.upper[scratch.classes[np.uint64(entry & RECORD_MASK)]] -= 1
    cells = 0
    for label in range(classes):
        total, upper = scratch.totals[label], scratch.upper[label]
        cells += terms[upper] + terms[total - upper] - terms[total]
    return cells


@InnerKernel
def _offer(splits: Ints, field: int, gain: int, split_info: int, smallest: int, index: int, place: int) -> None:
    if gain > splits[field, GAIN]:
        splits[field, GAIN], splits[field, SPLIT_INFO], splits[field, SMALLEST_BRANCH] = gain, split_info, smallest
        splits[field, CUT_LIST], splits[field, CUT_PLACE] = index, place


@InnerKernel
def has_missing_branch(about: Ints, index: int) -> bool:
    """Where a field has several values, a negation takes the records with none."""
    return bool(about[index, LOWER_SIDE] == BELOW and about[index, UPPER_SIDE] == FROM)


@InnerKernel
def move_entries(source: Ints, target: Ints, scratch: Scratch, ends: Ints) -> None:
    """Deals out one list to the branches, each of which has been filled up to its place in `ends`."""
    for entry in source:
        place = np.uint64(entry & RECORD_MASK)
        branch = np.uint32(scratch.branches[place])
        target[np.uint64(ends[branch])] = entry & ~RECORD_MASK | scratch.places[place]
        ends[branch] += 1
