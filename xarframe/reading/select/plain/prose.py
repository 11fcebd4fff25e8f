"""Shortens long runs of prose in pieces, so that the validator's pattern has fewer bytes to pass over.

Prose is any bytes but control characters and those that start or end something in XML. In a text, a value, a comment,
an instruction or CDATA, one run of it is as sound as another. Anywhere else the pattern refuses the byte that stands
for it, which UTF-8 never has. So a piece is sound if its short form is, though not always the other way round.
"""

import numpy as np

from xarframe.columns.arrays import Bytes, Ints
from xarframe.parsing.tags import bytes_per_node
from xarframe.runtime.kernel import InnerKernel

BLOCK = 32
KEPT_AT_THE_START = 2048  # the names of namespaces must stay as they are

_STAND_IN = 0xFF
_SAMPLE_BYTES, _BYTES_PER_NODE = 1 << 16, 45
_LESS, _GREATER, _AMPERSAND, _QUOTE, _APOSTROPHE, _DASH, _BRACKET = b"<>&\"'-]"
_TAB, _NEWLINE, _RETURN, _SPACE = b"\t\n\r "


def is_mostly_prose(data: bytes) -> bool:
    return bytes_per_node(memoryview(data)[:_SAMPLE_BYTES]) > _BYTES_PER_NODE


def without_prose(data: bytes, bounds: Ints) -> tuple[Bytes, Ints]:
    """The short form of each piece `data[bounds[p]:bounds[p + 1]]`, and its bounds."""
    short, ends = np.empty(len(data), np.uint8), np.zeros_like(bounds)
    _shorten(np.frombuffer(data, np.uint8), bounds, KEPT_AT_THE_START, short, ends)
    return short, ends


@InnerKernel
def _shorten(data: Bytes, bounds: Ints, kept: int, short: Bytes, ends: Ints) -> None:
    size = 0
    for piece in range(len(bounds) - 1):
        start, stop = bounds[piece], bounds[piece + 1]
        for position in range(start, stop, BLOCK):
            if position < start + kept or position + BLOCK > stop or not _is_prose(data, position):
                for offset in range(min(BLOCK, stop - position)):
                    short[np.uint64(size + offset)] = data[np.uint64(position + offset)]
                size += min(BLOCK, stop - position)
            elif short[size - 1] != _STAND_IN:
                short[size] = _STAND_IN
                size += 1
        ends[piece + 1] = size


@InnerKernel
def _is_prose(data: Bytes, position: int) -> bool:
    """Of one block. It has no branch, so that the processor compares all its bytes at once."""
    has_sign = False
    for offset in range(BLOCK):
        byte = data[np.uint64(position + offset)]
        has_sign |= (byte == _LESS) | (byte == _GREATER) | (byte == _AMPERSAND) | (byte == _BRACKET)
        has_sign |= (byte == _QUOTE) | (byte == _APOSTROPHE) | (byte == _DASH)
        has_sign |= (byte < _SPACE) & (byte != _TAB) & (byte != _NEWLINE) & (byte != _RETURN)
    return not has_sign
