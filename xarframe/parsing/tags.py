"""Keeps count of the open elements in a stream of bytes, to find places where it can be cut.

Nothing here checks or interprets XML. Every piece is checked later, and one that was cut wrongly because the
document is broken is refused there.
"""

from typing import NamedTuple

import numpy as np
import stringzilla

from xarframe.columns.arrays import Bytes, Ints
from xarframe.runtime.kernel import InnerKernel, find_byte

DEEPEST = 2050  # just past libxml2's limit
SHALLOW = 2000

_LONG_TAG = 16
_LESS, _GREATER, _SLASH, _BANG, _QUESTION, _DASH, _OPEN_BRACKET, _CLOSE_BRACKET = b"<>/!?-[]"
_QUOTE, _APOSTROPHE, _SPACE = b"\"' "


class Stop(NamedTuple):
    """`kept` of the elements that were open at the start of the search are open still."""

    found: bool
    position: int
    depth: int
    kept: int


def bytes_per_node(sample: memoryview) -> int:
    """A guess. An attribute counts twice, as it has a node for its text."""
    return len(sample) // (stringzilla.count(sample, b"<") + 2 * stringzilla.count(sample, b"=") + 1) if sample else 0


def empty_spans() -> Ints:
    return np.zeros((DEEPEST + 1, 2), np.int64)


def stayed_shallow(spans: Ints) -> bool:
    """Whether no search with these spans has gone deeper than `SHALLOW`."""
    return not spans[SHALLOW, 1]


@InnerKernel
def next_start_tag(data: Bytes, position: int, depth: int, spans: Ints, earliest: int, deepest: int) -> Stop:
    """Go to the first start tag from `earliest` on that has 1 to `deepest` elements around it, or the root's end tag.

    `spans[d]` gets the extent of the start tag that opens depth `d`. If the data runs out, the search
    stops where it can be taken up again.
    """
    kept, size = depth, len(data)
    while position < size - 2:
        if data[position] != _LESS:
            # Indentation is short, and not worth a call.
            position = position + 1 if data[position] <= _SPACE else find_byte(data, _LESS, position)
            continue
        second = data[position + 1]
        if second == _SLASH:
            if depth == 1:
                return Stop(True, position, 0, 0)
            depth = max(depth - 1, 0)
            kept = min(kept, depth)
            end = position + 3
        elif second == _QUESTION:
            end = _after(data, position + 2, _QUESTION, 1)
        elif second == _BANG:
            end = _after(data, position + 4, _CLOSE_BRACKET if data[position + 2] == _OPEN_BRACKET else _DASH, 2)
        elif position >= earliest and 1 <= depth <= deepest:
            return Stop(True, position, depth, kept)
        else:
            end = _after_start_tag(data, position)
            if end > 0 and data[end - 2] != _SLASH and depth <= DEEPEST:
                spans[depth, 0], spans[depth, 1] = position, end
                depth += 1
        if end < 0:
            break
        position = end
    return Stop(False, position, depth, kept)


@InnerKernel
def end_of_name(data: Bytes, position: int) -> int:
    """Where the name of the start tag at `position` ends. The tag must be whole."""
    while data[position] > _SPACE and data[position] != _GREATER and data[position] != _SLASH:
        position += 1
    return position


@InnerKernel
def _after_start_tag(data: Bytes, position: int) -> int:
    """The position after the start tag at `position`, or -1 if the data ends first. A `>` in quotes does not end it."""
    size, shortcut_at = len(data), position + _LONG_TAG
    while position < size:
        byte = data[position]
        position += 1
        if byte == _GREATER:
            return position
        if position >= shortcut_at:  # tried once: if only one > comes before the next <, it is the end
            end, shortcut_at = find_byte(data, _GREATER, position), size + 1
            following = find_byte(data, _LESS, end)
            if following < size and find_byte(data[:following], _GREATER, end + 1) == following:
                return end + 1
        if byte == _QUOTE or byte == _APOSTROPHE:  # noqa: SIM109 - faster in Numba than `in`
            position = find_byte(data, byte, position) + 1
    return -1


@InnerKernel
def _after(data: Bytes, start: int, sign: int, repeats: int) -> int:
    """The position after the next `>` that follows `repeats` times `sign`, or -1."""
    for position in range(start + repeats, len(data)):
        if data[position] == _GREATER and data[position - 1] == sign and data[position - repeats] == sign:
            return position + 1
    return -1
