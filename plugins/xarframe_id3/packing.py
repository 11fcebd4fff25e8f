"""The examples as one stream of words, which a split moves, so that a node's records stay side by side.

Reaching them through a list of record numbers would miss the cache on nearly every one.
A packed record is its class, the number of its other items, and those items. Each class is one run.
"""

import numpy as np

from xarframe.plugin import InnerKernel, Ints, LimitError, Mask, Ragged, Run
from xarframe_id3.examples import RECORD_BITS, RECORD_MASK, Examples

HEADER = 2
_MOST_WORDS = (1 << 31) - 1
_BYTES_PER_RECORD = 250  # mostly three copies of up to two nodes
_BYTES_PER_NUMBER = 32  # two copies of up to two sorted lists
_FEWER = "Mine fewer records, or fewer fields."


def packed(examples: Examples, run: Run) -> Ints:
    baskets, members = examples.baskets, examples.members
    room = len(baskets.values) + len(members) + 1
    if room > _MOST_WORDS:
        raise LimitError(f"a tree cannot be grown from more than {_MOST_WORDS:,} values", hint=_FEWER)
    per_record = _BYTES_PER_RECORD + _BYTES_PER_NUMBER * len(examples.numbers.widths)
    run.check_memory(2 * 4 * room + per_record * len(members), "growing the tree", _FEWER)
    stream, fields = np.empty(room, np.int32), examples.fields.of_item
    is_kept = (examples.numbers.slots[fields] < 0) & (fields != examples.fields.target)
    return stream[: _pack(baskets, members, is_kept, stream)]


@InnerKernel
def _pack(baskets: Ragged, members: Ints, is_kept: Mask, stream: Ints) -> int:
    """Returns the number of words. An item that is not kept is written too, and the next one overwrites it."""
    used = 0
    for member in members:
        record, end = member & RECORD_MASK, used + HEADER
        for entry in range(baskets.offsets[record], baskets.offsets[record + 1]):
            item = baskets.values[np.uint64(entry)]
            stream[np.uint64(end)] = item
            end += is_kept[np.uint32(item)]
        stream[used], stream[used + 1] = member >> RECORD_BITS, end - used - HEADER
        used = end
    return used


@InnerKernel
def copy_without(source: Ints, start: int, length: int, unwanted: int, target: Ints, place: int) -> None:
    """Copies items that include `unwanted` once. The last takes its place, as their order does not matter."""
    last = source[np.uint64(start + length - 1)]
    for index in range(length - 1):
        item = source[np.uint64(start + index)]
        target[np.uint64(place + index)] = last if item == unwanted else item
