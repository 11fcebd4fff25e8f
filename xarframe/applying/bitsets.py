"""Sets of rows, 64 to a word, so that a rule costs a few operations per 64 records."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from xarframe.columns.arrays import Ints, Mask
from xarframe.columns.ragged import Ragged
from xarframe.runtime.arrays import bit
from xarframe.runtime.kernel import InnerKernel, lowest_bit, popcount

Bits: TypeAlias = NDArray[np.int64]


def bits_of(rows: Ints, size: int) -> Bits:
    bits = np.zeros(_words(size), np.int64)
    _add_rows(rows.astype(np.int32, copy=False), bits)
    return bits


def all_bits(size: int) -> Bits:
    return np.packbits(np.arange(64 * _words(size)) < size, bitorder="little").view(np.int64)


def mask_of(bits: Bits, size: int) -> Mask:
    return np.unpackbits(bits.view(np.uint8), count=size, bitorder="little").view(bool)


def are_in(bits: Bits, rows: Ints) -> Mask:
    return np.asarray(bits[rows >> 6] >> (rows & 63) & 1, bool)


def members(bits: Bits) -> Ints:
    """The rows of a set, in rising order."""
    rows = np.empty(count(bits), np.int32)
    _list_rows(bits, rows)
    return rows


@InnerKernel
def count(bits: Bits) -> int:
    total = 0
    for place in range(len(bits)):
        total += popcount(bits[place])
    return total


def values_in(ragged: Ragged, rows: Bits) -> Bits:
    """The values that some rows hold. It takes time for those rows only."""
    values = np.zeros(_words(ragged.width), np.int64)
    _add_values(ragged, rows, values)
    return values


def _words(size: int) -> int:
    return (size + 63) // 64


@InnerKernel
def _add_rows(rows: Ints, bits: Bits) -> None:
    for row in rows:
        bits[np.uint32(row >> 6)] |= bit(row)


@InnerKernel
def _list_rows(bits: Bits, rows: Ints) -> None:
    """`rows` must have room for exactly `count(bits)`."""
    listed = 0
    for place in range(len(bits)):
        word = bits[place]
        while word:
            rows[listed] = 64 * place + lowest_bit(word)
            listed += 1
            word &= word - 1


@InnerKernel
def _add_values(ragged: Ragged, rows: Bits, values: Bits) -> None:
    """No bit of `rows` may lie beyond the last row, as one of a plain complement would."""
    for place in range(len(rows)):
        word = rows[place]
        while word:
            row = 64 * place + lowest_bit(word)
            _add_rows(ragged.values[ragged.offsets[row] : ragged.offsets[row + 1]], values)
            word &= word - 1
