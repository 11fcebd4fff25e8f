"""Entropy from counts, in integers, so that no choice hangs on rounding.

With t(k) = k log k, n records in classes of sizes c have n * entropy = t(n) - sum of t(c). Here each
prime's logarithm is rounded once, and any other is the sum of its factors'. Factors are unique, so sums
of terms that are equal on paper are the same integer, and a gain of 0 on paper is exactly 0.
"""

import math
from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints
from xarframe_id3.examples import NO_ITEM, Fields
from xarframe_id3.packing import HEADER

# Equal ratios of large integers can differ in the last bits of their floats.
_CLEARLY_MORE = 1 + 2e-15


class Scoring(NamedTuple):
    """`terms[k]` is t(k), in units of which `unit` make one bit.

    If it `charges_thresholds`, a threshold's gain is less the bits that it takes to name it among the candidates.
    """

    terms: Ints
    unit: float
    by_ratio: bool
    min_size: int
    charges_thresholds: bool

    @staticmethod
    def up_to(records: int, criterion: str, min_size: int, charges_thresholds: bool = False) -> "Scoring":
        unit = 2.0 ** (61 - (records * records.bit_length()).bit_length())
        terms = np.zeros(records + 1, np.int64)
        _fill_terms(terms, unit)
        return Scoring(terms, unit, criterion == "gain_ratio", min_size, charges_thresholds)


class Tally(NamedTuple):
    """Running sums over one node, a class at a time, so that no table of values by classes is needed.

    Between nodes, `in_class`, `in_node`, `item_terms` and the field sums are all 0.
    """

    in_class: Ints
    class_items: Ints
    in_node: Ints
    node_items: Ints
    item_terms: Ints
    field_sums: Ints
    splits: Ints

    @staticmethod
    def empty(fields: Fields) -> "Tally":
        items, count = len(fields.of_item) + 3, len(fields.several)
        in_class, class_items, in_node, node_items = np.zeros((4, items), np.int32)
        sums, splits = np.zeros((count, 3), np.int64), np.zeros((count, 6), np.int64)
        return Tally(in_class, class_items, in_node, node_items, np.zeros(items, np.int64), sums, splits)


# The columns of `field_sums`: records with a value, t over (branch, class) pairs, and t over branches.
_FILLED, _CELL_TERMS, _BRANCH_TERMS = range(3)
# The columns of `splits`, each field's best. Gain and split information are times the node's size.
# A threshold lies before the entry at CUT_PLACE in the sorted list CUT_LIST, which is -1 for other splits.
GAIN, SPLIT_INFO, SMALLEST_BRANCH, TESTED_ITEM, CUT_LIST, CUT_PLACE = range(6)


@InnerKernel
def _fill_terms(terms: Ints, unit: float) -> None:
    """A sieve: the last prime to visit a number is its largest, and by then the cofactor is complete."""
    for prime in range(2, len(terms)):
        if not terms[prime]:
            logarithm = np.int64(math.log2(prime) * unit + 0.5)
            for cofactor in range(1, (len(terms) - 1) // prime + 1):
                terms[prime * cofactor] = terms[cofactor] + logarithm
    for count in range(len(terms)):
        terms[count] *= count


@InnerKernel
def rate_node(stream: Ints, fields: Fields, scoring: Scoring, tally: Tally) -> int:
    """Fills `tally.splits` for these packed records, and returns their entropy times their number."""
    seen = class_terms = position = size = 0
    while position < len(stream):
        label, class_size, touched = stream[position], 0, 0
        while position < len(stream) and stream[np.uint64(position)] == label:
            following = position + HEADER + stream[np.uint64(position + 1)]
            for entry in range(position + HEADER, following):
                item = np.uint32(stream[np.uint64(entry)])
                if not tally.in_class[item]:
                    tally.class_items[np.uint64(touched)] = item
                    touched += 1
                tally.in_class[item] += 1
            position = following
            class_size += 1
        seen = add_class(fields, scoring.terms, tally, class_size, touched, seen)
        class_terms += scoring.terms[class_size]
        size += class_size
    return rate_fields(fields, scoring, tally, size, class_terms, seen)


@InnerKernel
def add_class(fields: Fields, terms: Ints, tally: Tally, size: int, touched: int, seen: int) -> int:
    """Moves the counts of `touched` class items into the node's, which had `seen` items. Returns how many it has."""
    sums = tally.field_sums
    for index in range(touched):
        item = np.uint32(tally.class_items[index])
        count, field = tally.in_class[item], np.uint32(fields.of_item[item])
        tally.in_class[item] = 0
        tally.node_items[np.uint64(seen)] = item
        seen += tally.in_node[item] == 0
        tally.in_node[item] += count
        if fields.several[field]:  # as a change from a class that lacks the item, which then needs no visit
            tally.item_terms[item] += terms[count] + terms[size - count] - terms[size]
        else:
            sums[field, _FILLED] += count
            sums[field, _CELL_TERMS] += terms[np.uint32(count)]
    for index in range(len(sums)):
        sums[index, _CELL_TERMS] += terms[np.uint64(size - sums[index, _FILLED])]
        sums[index, _FILLED] = 0
    return seen


@InnerKernel
def rate_fields(fields: Fields, scoring: Scoring, tally: Tally, size: int, class_terms: int, seen: int) -> int:
    """Turns the sums over all classes into `tally.splits`, and clears them. Returns entropy times `size`."""
    terms, sums, splits = scoring.terms, tally.field_sums, tally.splits
    for index in range(len(splits)):
        _put_split(splits, index, 0, 0, size, NO_ITEM)
    for index in range(seen):
        item = np.uint32(tally.node_items[index])
        count, field = tally.in_node[item], np.uint32(fields.of_item[item])
        tally.in_node[item] = 0
        if fields.several[field]:
            _rate_presence(scoring, tally, int(field), int(item), count, size)
        else:
            sums[field, _FILLED] += count
            sums[field, _BRANCH_TERMS] += terms[np.uint32(count)]
            splits[field, SMALLEST_BRANCH] = min(splits[field, SMALLEST_BRANCH], count)
    for index in range(len(splits)):
        if not fields.several[index]:
            missing = size - sums[index, _FILLED]
            split_info = terms[size] - sums[index, _BRANCH_TERMS] - terms[missing]
            gain = split_info + sums[index, _CELL_TERMS] - class_terms
            smallest = min(splits[index, SMALLEST_BRANCH], missing if missing else size)
            _put_split(splits, index, gain, split_info, smallest, NO_ITEM)
        sums[index, _FILLED] = sums[index, _CELL_TERMS] = sums[index, _BRANCH_TERMS] = 0
    return int(terms[size] - class_terms)


@InnerKernel
def _rate_presence(scoring: Scoring, tally: Tally, field: int, item: int, count: int, size: int) -> None:
    """Keeps the split on this item if it is the field's best so far. A tie goes to the smaller item."""
    split_info = scoring.terms[size] - scoring.terms[count] - scoring.terms[size - count]
    gain, smallest = split_info + tally.item_terms[item], min(count, size - count)
    tally.item_terms[item] = 0
    if gain and smallest >= scoring.min_size:
        splits = tally.splits
        own = merit(abs(gain), split_info, scoring.by_ratio)
        best = merit(splits[field, GAIN], splits[field, SPLIT_INFO], scoring.by_ratio)
        if own > best * _CLEARLY_MORE or (own * _CLEARLY_MORE >= best and item < splits[field, TESTED_ITEM]):
            _put_split(splits, field, gain, split_info, smallest, item)


@InnerKernel
def _put_split(splits: Ints, field: int, gain: int, split_info: int, smallest: int, item: int) -> None:
    splits[field, GAIN] = abs(gain)  # no gain is negative, so any but 0 is positive, however it was rounded
    splits[field, SPLIT_INFO] = split_info
    splits[field, SMALLEST_BRANCH] = smallest
    splits[field, TESTED_ITEM] = item
    splits[field, CUT_LIST] = -1


@InnerKernel
def merit(gain: int, split_info: int, by_ratio: bool) -> float:
    """What splits are compared by. Gain is at most the split information, so this never divides by 0."""
    return gain / split_info if by_ratio and gain else float(gain)


@InnerKernel
def best_field(scoring: Scoring, splits: Ints) -> int:
    """The first of the best fields that may split the node, or -1."""
    chosen, best = -1, 0.0
    for field in range(len(splits)):
        if splits[field, SMALLEST_BRANCH] >= scoring.min_size:
            own = merit(splits[field, GAIN], splits[field, SPLIT_INFO], scoring.by_ratio)
            if own > best * _CLEARLY_MORE:
                chosen, best = field, own
    return chosen
