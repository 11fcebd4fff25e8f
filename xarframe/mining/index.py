"""Looks up itemsets among those that were found."""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.runtime.arrays import empty_hash_table, mixed
from xarframe.runtime.kernel import InnerKernel, Kernel


class ItemsetIndex(NamedTuple):
    """A hash table of the rows of `itemsets`."""

    itemsets: Ragged
    slots: Ints


@Kernel
def index_itemsets(itemsets: Ragged) -> ItemsetIndex:
    slots = empty_hash_table(len(itemsets.offsets) - 1)
    for row in range(len(itemsets.offsets) - 1):
        slot = _hash(itemsets.values, itemsets.offsets[row], itemsets.offsets[row + 1]) & (len(slots) - 1)
        while slots[slot] >= 0:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = row
    return ItemsetIndex(itemsets, slots)


@InnerKernel
def find_itemset(index: ItemsetIndex, items: Ints, length: int) -> int:
    """The row that equals the first `length` of `items`, or -1."""
    offsets, values, slots = index.itemsets.offsets, index.itemsets.values, index.slots
    slot = _hash(items, 0, length) & (len(slots) - 1)
    while slots[slot] >= 0:
        start = offsets[slots[slot]]
        if offsets[slots[slot] + 1] - start == length:
            differences = 0
            for position in range(length):
                differences |= values[np.uint64(start + position)] ^ items[position]
            if not differences:
                break
        slot = (slot + 1) & (len(slots) - 1)
    return int(slots[slot])


@InnerKernel
def _hash(items: Ints, start: int, end: int) -> int:
    digest = np.int64(0)
    for position in range(start, end):
        digest = digest * np.int64(1_000_003) + items[np.uint64(position)] + 1
    return int(mixed(digest))
