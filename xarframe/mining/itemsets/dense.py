"""A quicker way to an item's bitmaps where rows hold much of all items: keep rows as bits, and transpose them."""

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.runtime.arrays import bit
from xarframe.runtime.kernel import InnerKernel, Kernel

_FEWEST_ENTRIES = 5_000
_ENTRIES_PER_WORD = 3  # a word of a mask costs about as much as this many entries of a row


def row_masks(rows: Ragged) -> Ints | None:
    """`masks[w, r]` has a bit for each item of row `r` from `64 * w` on. None if that would not pay."""
    words, entries = (rows.width + 63) // 64, len(rows.values)
    if entries < max(_FEWEST_ENTRIES, _ENTRIES_PER_WORD * words * rows.rows):
        return None
    masks = np.zeros((words, rows.rows), np.int64)
    _set_bits(rows, masks)
    return masks


@InnerKernel
def _set_bits(rows: Ragged, masks: Ints) -> None:
    """Fill in `row_masks`. The masks must be all 0."""
    for row in range(masks.shape[1]):
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            item = rows.values[np.uint64(entry)]
            masks[np.uint32(item >> 6), row] |= bit(item)


@Kernel
def all_bitmaps(masks: Ints, rows: Ints, words: int) -> Ints:
    """A flat pool with a bitmap for each item, whose bits stand for `rows`, or for none where those are -1."""
    pool = np.zeros(64 * len(masks) * words, np.int64)
    for block in range(len(masks)):
        for position in range(len(rows)):
            if rows[position] >= 0:
                target = (64 * block + (position & 63)) * words + (position >> 6)
                pool[np.uint64(target)] = masks[block, np.uint32(rows[position])]
        _transpose(pool[64 * block * words :], words)
    return pool


@InnerKernel
def _transpose(pool: Ints, words: int) -> None:
    """In each word, bit i of bitmap j changes places with bit j of bitmap i, by swapping ever smaller squares."""
    side, mask = 32, np.int64(0xFFFF_FFFF)
    while side:
        half = side * words
        for start in range(0, 64 * words, 2 * half):
            for offset in range(half):
                upper, lower = np.uint64(start + offset), np.uint64(start + half + offset)
                difference = ((pool[upper] >> side) ^ pool[lower]) & mask
                pool[upper] ^= difference << side
                pool[lower] ^= difference
        side >>= 1
        mask ^= mask << side
