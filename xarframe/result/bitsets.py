"""Sets of rows, 64 to a word, so that a rule costs a few operations per 64 records."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.runtime.arrays import bit
from xarframe.runtime.kernel import InnerKernel, lowest_bit

Bits: TypeAlias = NDArray[np.int64]


def bits_of(rows: Ints | slice, size: int) -> Bits:
    mask = np.zeros(_words(size) * 64, bool)
    mask[:size][rows] = True
    return np.packbits(mask, bitorder="little").view(np.int64)


def members(bits: Bits) -> Ints:
    """The rows of a set, in rising order."""
    words = np.flatnonzero(bits)
    places = np.flatnonzero(np.unpackbits(bits[words].view(np.uint8), bitorder="little").view(bool))
    return np.asarray(words[places >> 6] << 6 | places & 63, np.int32)


def count(bits: Bits) -> int:
    return int(np.bitwise_count(bits.view(np.uint64)).sum())


def values_in(ragged: Ragged, rows: Bits) -> Bits:
    """The values that some rows hold. It takes time for those rows only."""
    values = np.zeros(_words(ragged.width), np.int64)
    _add_values(ragged, rows, values)
    return values


def _words(size: int) -> int:
    return (size + 63) // 64


@InnerKernel
def _add_values(ragged: Ragged, rows: Bits, values: Bits) -> None:
    for place in range(len(rows)):
        word = rows[place]
        while word:
            row = np.uint64(64 * place + lowest_bit(word))
            for entry in range(ragged.offsets[row], ragged.offsets[row + np.uint64(1)]):
                value = ragged.values[np.uint64(entry)]
                values[np.uint32(value >> 6)] |= bit(value)
            word &= word - 1
