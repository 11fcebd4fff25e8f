"""Looks up itemsets among those that were found.

An itemset's *digest* is the sum of a number for each item, so that of a subset takes a subtraction.
"""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.runtime.arrays import empty_hash_table, mixed
from xarframe.runtime.kernel import InnerKernel, Kernel

_SPARE_ROWS = 1 << 19  # in an emptier table, look-ups seldom take a second step


class ItemsetIndex(NamedTuple):
    """A hash table of the rows of `itemsets`. `seed` was chosen so that no two different ones share a digest."""

    itemsets: Ragged
    slots: Ints
    digests: Ints
    seed: int


@Kernel
def index_itemsets(itemsets: Ragged) -> ItemsetIndex:
    """Tries seeds until the digests tell all different itemsets apart."""
    rows, seed = len(itemsets.offsets) - 1, 0
    while True:
        slots = empty_hash_table(rows + min(3 * rows, _SPARE_ROWS))
        index = ItemsetIndex(itemsets, slots, np.empty(rows, np.int64), seed)
        if _fill(index):
            return index
        seed += 1 << 32


@InnerKernel
def digest_of(index: ItemsetIndex, items: Ints, start: int, end: int) -> int:
    """The digest of `items[start:end]`, in any order. The sum wraps around."""
    digest = np.int64(0)
    for position in range(start, end):
        digest += mixed(np.int64(items[np.uint64(position)]) + index.seed)
    return digest  # type: ignore[return-value]


@InnerKernel
def row_with(index: ItemsetIndex, digest: int) -> int:
    """The row with this digest, or -1. For an itemset that is known to be in the index, that is its row."""
    return int(index.slots[_slot(index, digest)])


@InnerKernel
def find_itemset(index: ItemsetIndex, items: Ints, length: int) -> int:
    """The row that equals the first `length` of `items`, or -1."""
    row = row_with(index, digest_of(index, items, 0, length))
    return row if row >= 0 and _equals(index.itemsets, row, items[:length]) else -1


@InnerKernel
def _fill(index: ItemsetIndex) -> bool:
    """Returns whether the digests tell all different itemsets apart."""
    offsets, values = index.itemsets.offsets, index.itemsets.values
    for row in range(len(index.digests)):
        index.digests[row] = digest_of(index, values, offsets[row], offsets[row + 1])
    for row in range(len(index.digests)):
        slot = _slot(index, index.digests[row])
        if index.slots[slot] < 0:
            index.slots[slot] = row
        elif not _equals(index.itemsets, index.slots[slot], values[offsets[row] : offsets[row + 1]]):
            return False
    return True


@InnerKernel
def _slot(index: ItemsetIndex, digest: int) -> np.uint64:
    """Where the digest is, or else would go."""
    slots, last = index.slots, len(index.slots) - 1
    slot = digest & last
    while slots[np.uint64(slot)] >= 0 and index.digests[np.uint32(slots[np.uint64(slot)])] != digest:
        slot = (slot + 1) & last
    return np.uint64(slot)


@InnerKernel
def _equals(itemsets: Ragged, row: int, items: Ints) -> bool:
    start, differences = itemsets.offsets[row], 0
    if itemsets.offsets[row + 1] - start != len(items):
        return False
    for position in range(len(items)):
        differences |= itemsets.values[np.uint64(start + position)] ^ items[position]
    return differences == 0
