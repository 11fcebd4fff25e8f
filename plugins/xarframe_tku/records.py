"""The first scans of both searches: what each item is worth, and the records in a new order of items."""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Ragged, offsets_of
from xarframe_tku.widths import for_amounts, to_numbers


class Worth(NamedTuple):
    """For each item: its count, its utility, the sum of its gains, and its TWU.

    The TWU sums the gains in the item's records, so no itemset with that item is worth more.
    """

    counts: Ints
    utilities: Ints
    gains: Ints
    twu: Ints


def worth_of(baskets: Ragged, units: Ints) -> Worth:
    worth = Worth(np.zeros(baskets.width, np.int64), *np.zeros((3, baskets.width), units.dtype))
    for_amounts(_weigh, units.dtype)(baskets, units, worth)
    return Worth(*map(to_numbers, worth))


def reorganised(baskets: Ragged, units: Ints, items: Ints, counts: Ints) -> tuple[Ragged, Ints]:
    """The records and their units with only `items`, each coded by its place there, in rising order."""
    starts = np.full(baskets.width, -1, np.int64)
    offsets = offsets_of(counts[items])
    starts[items] = offsets[:-1]
    by_item = Ragged(offsets, np.empty(offsets[-1], np.int32), baskets.rows)
    units_by_item = np.empty(offsets[-1], units.dtype)
    transpose = for_amounts(_transpose, units.dtype)
    transpose(baskets, units, starts, by_item.values, units_by_item)
    rows = Ragged(offsets_of(by_item.frequencies()), np.empty_like(by_item.values), len(items))
    row_units = np.empty_like(units_by_item)
    transpose(by_item, units_by_item, rows.offsets.copy(), rows.values, row_units)
    return rows, row_units


@InnerKernel
def _weigh(baskets: Ragged, units: Ints, worth: Worth) -> None:
    for record in range(len(baskets.offsets) - 1):
        start, end = np.uint64(baskets.offsets[record]), np.uint64(baskets.offsets[record + 1])
        gains = 0
        for entry in range(start, end):
            gains += max(units[entry], 0)
        for entry in range(start, end):
            item = np.uint32(baskets.values[entry])
            worth.counts[item] += 1
            worth.utilities[item] += units[entry]
            worth.gains[item] += max(units[entry], 0)
            worth.twu[item] += gains


@InnerKernel
def _transpose(rows: Ragged, units: Ints, cursors: Ints, owners: Ints, moved_units: Ints) -> None:
    """Move each entry to its value's cursor, unless that is negative."""
    for row in range(len(rows.offsets) - 1):
        for entry in range(np.uint64(rows.offsets[row]), np.uint64(rows.offsets[row + 1])):
            value = np.uint32(rows.values[entry])
            place = cursors[value]
            if place >= 0:
                owners[place], moved_units[place], cursors[value] = row, units[entry], place + 1
