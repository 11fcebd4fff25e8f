"""The tests that keep a search for closed or maximal itemsets from going through all frequent ones.

The search extends an itemset only by later items. So it must ask whether an earlier item, one that it has
passed over, is in `needed` of the itemset's records: in all of them, or in enough to be frequent.
In dense data all earlier items have bitmaps on the stack. In sparse data they are too many, and the rows tell.
"""

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.itemsets.bitmaps import Projection, intersect, shared_records
from xarframe.mining.itemsets.extensions import CURSOR, END, START, TOP, Stack, Walk
from xarframe.runtime.kernel import InnerKernel, LargeKernel, lowest_bit, popcount

_FEW_RECORDS = 64  # up to this count, the rows answer sooner than the stack
_TALLIES_PER_ROW = 100  # clearing this many in one sweep costs as much as clearing those of one row
_NEVER = -(1 << 40)  # a tally that no records can lift above 0


@InnerKernel
def stack_shows_extension(walk: Walk, stack: Stack, depth: int, entry: int, needed: int) -> bool:
    """Whether an entry that the frames down to `depth` have passed over shares `needed` records with this one."""
    count = stack.counts[entry]
    for level in range(depth if walk.is_dense or count > _FEW_RECORDS else -1, -1, -1):
        # A frame is sorted by count, so the likeliest come first this way, and the hopeless last.
        other = stack.frames[level, CURSOR] - 2
        while other >= stack.frames[level, START] and stack.counts[np.uint64(other)] >= needed:
            if _loses_at_most(stack.pool, entry, other, count - needed, walk.projection.weights):
                return True
            other -= 1
    return False


@InnerKernel
def rows_show_extension(walk: Walk, stack: Stack, depth: int, entry: int, needed: int) -> bool:
    """Whether, in sparse data, `needed` records of an entry share an item that the itemset of frame `depth` lacks."""
    if walk.is_dense:
        return False
    tally = walk.space.tally
    _set_own_items(stack.frames, stack.items, depth, tally, _NEVER)
    bitmap = stack.pool[entry * len(walk.projection.weights) :]
    is_found = _reaches(walk.rows, walk.projection, bitmap, stack.counts[entry], needed, tally, walk.visited)
    _set_own_items(stack.frames, stack.items, depth, tally, 0)
    return is_found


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
def _loses_at_most(pool: Ints, entry: int, other: int, slack: int, weights: Ints) -> bool:
    """Whether at most `slack` records of an entry are not in the other. Most pairs fail within a few words."""
    words = len(weights)
    for word in range(words):
        lost = pool[np.uint64(entry * words + word)] & ~pool[np.uint64(other * words + word)]
        slack -= popcount(lost) * weights[word]
        if slack < 0:
            return False
    return True


@InnerKernel
def _set_own_items(frames: Ints, items: Ints, depth: int, tally: Ints, value: int) -> None:
    """Set the tally of each item, taken or implied, in the itemset of frame `depth`."""
    for level in range(depth):
        tally[items[frames[level, CURSOR] - 1]] = value
        for implied in range(frames[level + 1, END], frames[level + 1, TOP]):
            tally[items[implied]] = value


@LargeKernel
def _reaches(
    rows: Ragged, projection: Projection, bitmap: Ints, count: int, needed: int, tally: Ints, visited: Ints
) -> bool:
    """Whether some tally reaches `needed` over the `count` records of a bitmap. The first few mostly settle that."""
    best = seen = word = 0
    left = bitmap[0]
    while best < needed <= best + count:  # `count` is the records left, and each adds at most 1 to a tally
        while not left:
            word += 1
            left = bitmap[np.uint64(word)]
        row = visited[seen] = projection.rows[np.uint64(64 * word + lowest_bit(left))]
        weight = projection.weights[word]
        left, seen, count = left & (left - 1), seen + 1, count - weight
        for place in range(rows.offsets[row], rows.offsets[row + 1]):
            item = np.uint32(rows.values[np.uint64(place)])
            total = tally[item] = tally[item] + weight
            best = max(best, total)
    _clear(tally, rows, visited[:seen])
    return best >= needed


@InnerKernel
def _clear(tally: Ints, rows: Ragged, visited: Ints) -> None:
    """Bring the tally back to all 0 after the `visited` rows, by a sweep or row by row."""
    if len(tally) < _TALLIES_PER_ROW * len(visited):
        for item in range(len(tally)):
            tally[item] = 0
        return
    for row in visited:
        for place in range(rows.offsets[row], rows.offsets[row + 1]):
            tally[np.uint32(rows.values[np.uint64(place)])] = 0
