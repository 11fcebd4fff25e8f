"""The examples as one stream of words, which a split moves, so that a node's records stay side by side.

Reaching them through a list of record numbers would miss the cache on nearly every one.
A packed record is its class, the number of its other items, and those items. Each class is one run.
"""

import numpy as np

from xarframe.plugin import InnerKernel, Ints, LimitError, Ragged, Run
from xarframe_id3.examples import RECORD_BITS, RECORD_MASK, Examples

HEADER = 2
_MOST_WORDS = (1 << 31) - 1
_BYTES_PER_RECORD = 250  # mostly three copies of up to two nodes
_FEWER = "Mine fewer records, or fewer fields."


def packed(examples: Examples, run: Run) -> Ints:
    baskets, members = examples.baskets, examples.members
    room = len(baskets.values) + len(members)
    if room > _MOST_WORDS:
        raise LimitError(f"a tree cannot be grown from more than {_MOST_WORDS:,} values", hint=_FEWER)
    run.check_memory(2 * 4 * room + _BYTES_PER_RECORD * len(members), "growing the tree", _FEWER)
    stream = np.empty(room, np.int32)
    return stream[: _pack(baskets, members, stream)]


@InnerKernel
def _pack(baskets: Ragged, members: Ints, stream: Ints) -> int:
    """Returns the number of words. The basket of every member holds its class exactly once."""
    used = 0
    for member in members:
        label, record = member >> RECORD_BITS, member & RECORD_MASK
        start, length = baskets.offsets[record], baskets.offsets[record + 1] - baskets.offsets[record]
        stream[used], stream[used + 1] = label, length - 1
        copy_without(baskets.values, start, length, label, stream, used + HEADER)
        used += HEADER + length - 1
    return used


@InnerKernel
def copy_without(source: Ints, start: int, length: int, unwanted: int, target: Ints, place: int) -> None:
    """Copies items that include `unwanted` once. The last takes its place, as their order does not matter."""
    last = source[np.uint64(start + length - 1)]
    for index in range(length - 1):
        item = source[np.uint64(start + index)]
        target[np.uint64(place + index)] = last if item == unwanted else item
