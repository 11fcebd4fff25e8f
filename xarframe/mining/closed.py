"""The tests that keep a search for closed or maximal itemsets from going through all frequent ones."""

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.mining.bitmaps import Projection, intersect, shared_records
from xarframe.mining.extensions import CURSOR, END, LENGTH, START, Stack, tally_rows
from xarframe.runtime.kernel import InnerKernel, LargeKernel, lowest_bit, popcount


@LargeKernel
def has_earlier_extension(
    stack: Stack, depth: int, entry: int, needed: int, projection: Projection, tally: Ints
) -> bool:
    """Whether `needed` records of an entry share an item that the search has passed over on its way there.

    The entry is the current one of the frame at `depth`, perhaps with some of the later ones added.
    """
    if needed <= stack.unlisted:
        return _other_items_reaching(stack, depth, entry, needed, projection, tally) > 0
    slack = stack.counts[entry] - needed
    # The latest entries are the commonest, and so the likeliest.
    for level in range(depth, -1, -1):
        for other in range(stack.frames[level, CURSOR] - 2, stack.frames[level, START] - 1, -1):
            if stack.counts[np.uint64(other)] < needed:
                break  # a frame is sorted by count
            if _loses_at_most(stack.pool, entry, other, slack, projection.weights):
                return True
    return False


@InnerKernel
def look_ahead(stack: Stack, start: int, end: int, spare: int, min_count: int, weights: Ints) -> int:
    """The earliest entry of a frame that is frequent together with all later ones.

    Nothing that starts after it can be maximal. If it is the first, the entry `spare` gets that whole union.
    """
    intersect(stack.pool, spare, end - 1, end - 1, len(weights))
    stack.counts[spare] = stack.counts[end - 1]
    for entry in range(end - 2, start - 1, -1):
        stack.counts[spare] = shared_records(stack.pool, spare, entry, weights)
        if stack.counts[spare] < min_count:
            return entry + 1
        intersect(stack.pool, spare, spare, entry, len(weights))
    return start


@InnerKernel
def _other_items_reaching(
    stack: Stack, depth: int, entry: int, needed: int, projection: Projection, tally: Ints
) -> int:
    """The number of items in `needed` records of an entry, besides those of the current itemset and later entries.

    Such an item is missing from few records, so it is in one of the first few. Only their items are looked at.
    """
    enough = stack.counts[entry] - needed + 1
    _clear_first_rows(stack.pool, entry, enough, needed, projection, tally)
    tally_rows(stack.pool, entry, projection, tally)
    for later in range(stack.frames[depth, CURSOR], stack.frames[depth, END]):
        tally[np.uint32(stack.items[np.uint64(later)])] = 0
    reaching = _clear_first_rows(stack.pool, entry, enough, needed, projection, tally)
    return reaching - int(stack.frames[depth, LENGTH]) - 1


@InnerKernel
def _clear_first_rows(pool: Ints, entry: int, records: int, needed: int, projection: Projection, tally: Ints) -> int:
    """Clear the tallies of the items in an entry's first `records` records. Returns how many had reached `needed`."""
    words, reaching = len(projection.weights), 0
    for word in range(words):
        left = pool[np.uint64(entry * words + word)]
        while left:
            row = 64 * word + lowest_bit(left)
            left &= left - 1
            for place in range(projection.starts[row], projection.starts[row + 1]):
                item = np.uint32(projection.items[np.uint64(place)])
                reaching += int(tally[item] >= needed)
                tally[item] = 0
            records -= projection.weights[word]
            if records <= 0:
                return reaching
    return reaching


@InnerKernel
def _loses_at_most(pool: Ints, entry: int, other: int, slack: int, weights: Ints) -> bool:
    """Whether at most `slack` records of an entry are not in the other. Most pairs fail within a few words."""
    words = len(weights)
    for word in range(words):
        slack -= (
            popcount(pool[np.uint64(entry * words + word)] & ~pool[np.uint64(other * words + word)]) * weights[word]
        )
        if slack < 0:
            return False
    return True
