"""Counts itemsets by semi-joins up the join tree.

The *state* of an itemset has a bit for each node that, with the nodes below it, can hold the itemset's
items from that part of the tree. A level with no such items below it is all ones. The records of the
itemset are the bits of level 0, so each counts once, however many rows it has.
"""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.joins.graph import Graph
from xarframe.runtime.arrays import bit
from xarframe.runtime.kernel import InnerKernel, Kernel, LargeKernel, lowest_bit, popcount, stopped


class Trail(NamedTuple):
    """The latest semi-joins: level `l` has `sizes[l]` words with bits, listed from `starts[l]` on."""

    words: Ints
    bits: Ints
    sizes: Ints
    reached: Ints  # a bitmap that is all zeros between uses
    paths: Ints  # a number per node, also 0 between uses
    queue: Ints
    at_most: Ints  # a number per item


@Kernel
def new_trail(graph: Graph) -> Trail:
    size = graph.starts[-1] + 1
    return Trail(
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.zeros(len(graph.above), np.int64),
        np.zeros(size, np.int64),
        np.zeros(64 * size if len(graph.above) > 1 else 0, np.int64),
        np.empty(64 * size, np.int32),
        np.empty(len(graph.item_levels), np.int64),
    )


@Kernel
def count_items(graph: Graph, stop: Ints) -> Ints:
    """The number of records that reach each item."""
    trail, state = new_trail(graph), np.full(graph.starts[-1], -1, np.int64)
    counts = np.zeros(len(graph.item_levels), np.int64)
    for item in range(len(counts)):
        if stopped(stop):
            break
        counts[item] = climb(graph, item, state, trail)
    return counts


@Kernel
def count_itemsets(graph: Graph, itemsets: Ragged, stop: Ints, rows: Ints) -> Ints:
    """The records of some rows of the itemsets. `states[d]` is that of the items `prefix[:d]`, up to `d = known`."""
    longest = 0
    for row in rows:
        longest = max(longest, itemsets.offsets[row + 1] - itemsets.offsets[row])
    trail, states = new_trail(graph), np.full((longest, graph.starts[-1]), -1, np.int64)
    counts, prefix, known = np.zeros(len(rows), np.int64), np.empty(longest, np.int64), 0
    for place in range(len(rows)):
        if stopped(stop):
            break
        items = itemsets.values[itemsets.offsets[rows[place]] : itemsets.offsets[rows[place] + 1]]
        for depth in range(len(items) - 1):
            if depth >= known or prefix[depth] != items[depth]:
                prefix[depth], known = items[depth], depth + 1
                narrow(graph, prefix[depth], states[depth], states[depth + 1], trail)
        counts[place] = count_with(graph, np.int64(items[-1]), states[len(items) - 1], trail)  # type: ignore[arg-type]
    return counts


@LargeKernel
def climb(graph: Graph, item: int, state: Ints, trail: Trail) -> int:
    """The number of records of the state's itemset with one more item. The trail gets the nodes on the way."""
    words, bits, reached = trail.words, trail.bits, trail.reached
    up_offsets, up_words, up_bits = graph.up
    level = graph.item_levels[item]
    start = end = graph.starts[level]
    for entry in range(graph.holders.offsets[item], graph.holders.offsets[item + 1]):
        word = np.uint32(graph.holders.words[np.uint64(entry)])
        both = graph.holders.bits[np.uint64(entry)] & state[word]
        if both:
            words[np.uint64(end)], bits[np.uint64(end)] = word, both
            end += 1
    while level:
        trail.sizes[level] = end - start
        level = graph.above[level]
        top = graph.starts[level]
        for entry in range(start, end):
            left = bits[entry]
            while left:
                node = np.uint64(64 * words[entry] + lowest_bit(left))
                left &= left - 1
                for edge in range(up_offsets[node], up_offsets[node + np.uint64(1)]):
                    word = np.uint32(up_words[np.uint64(edge)])
                    both = up_bits[np.uint64(edge)] & state[word]
                    if both and not reached[word]:
                        words[np.uint64(top)] = word
                        top += 1
                    reached[word] |= both
        start, end = graph.starts[level], top
        for entry in range(start, end):
            bits[entry], reached[words[entry]] = reached[words[entry]], 0
    trail.sizes[0] = end
    count = 0
    for entry in range(end):
        count += popcount(bits[entry])
    return count


@LargeKernel
def follow_trail(graph: Graph, level: int, trail: Trail, before: Ints, state: Ints) -> None:
    """`state` becomes `before`, with the trail's nodes on the levels from `level` up."""
    for word in range(len(state)):
        state[word] = before[word]
    while level >= 0:
        for word in range(graph.starts[level], graph.starts[level + 1]):
            state[np.uint64(word)] = 0
        for entry in range(graph.starts[level], graph.starts[level] + trail.sizes[level]):
            state[trail.words[entry]] = trail.bits[entry]
        level = graph.above[level]


@LargeKernel
def partner_bounds(graph: Graph, state: Ints, trail: Trail, enough: int) -> None:
    """`trail.at_most` gets, for each item, a number that reaches `enough` if its count with the state's itemset does.

    Each record of the longer itemset has a path down to a node with the item, so the paths are counted.
    This takes one pass for all items, and spares most of the pairs in sparse data.
    """
    paths, queue, at_most = trail.paths, trail.queue, trail.at_most
    for item in range(len(at_most)):
        at_most[item] = 0
    records = size = _queue_records(graph, state, queue)
    has_joins = len(graph.above) > 1
    # Breadth first, so all paths to a node are in before it is taken.
    taken = 0
    while taken < size:
        node = queue[taken]
        ways = 1 if taken < records else min(paths[node], enough)
        taken += 1
        for entry in range(graph.items.offsets[node], graph.items.offsets[node + 1]):
            at_most[np.uint32(graph.items.values[np.uint64(entry)])] += ways
        if not has_joins:
            continue
        paths[node] = 0
        for edge in range(graph.down.offsets[node], graph.down.offsets[node + 1]):
            child = graph.down.values[edge]
            if state[child >> 6] & bit(child):
                if not paths[child]:
                    queue[size] = child
                    size += 1
                paths[child] += ways


@LargeKernel
def count_on_level(graph: Graph, state: Ints, level: int, trail: Trail) -> int:
    """The nodes of a level that stand in a row with the state's itemset, which must not be empty."""
    queue, is_queued = trail.queue, trail.paths
    start, size, reached = 0, _queue_records(graph, state, queue), 0
    while reached != level:
        below = level
        while graph.above[below] != reached:
            below = graph.above[below]
        end, low, high = size, 64 * graph.starts[below], 64 * graph.starts[below + 1]
        for node in queue[start:end]:
            for edge in range(graph.down.offsets[node], graph.down.offsets[node + 1]):
                child = graph.down.values[edge]
                if low <= child < high and state[child >> 6] & bit(child) and not is_queued[child]:
                    queue[size], is_queued[child] = child, 1
                    size += 1
        for node in queue[end:size]:
            is_queued[node] = 0
        start, reached = end, below
    return size - start


@InnerKernel
def _queue_records(graph: Graph, state: Ints, queue: Ints) -> int:
    size = 0
    for word in range(graph.starts[1]):
        left = state[word]
        while left:
            queue[size] = 64 * word + lowest_bit(left)
            size += 1
            left &= left - 1
    return size


@InnerKernel
def count_with(graph: Graph, item: int, state: Ints, trail: Trail) -> int:
    """As `climb`, but quicker for an item of the records themselves, and with no promise about the trail."""
    if graph.item_levels[item]:
        return climb(graph, item, state, trail)
    offsets, words, bits = graph.holders
    start, count = offsets[item], 0
    if offsets[item + 1] - start == len(state):
        for word in range(len(state)):
            count += popcount(bits[np.uint64(start + word)] & state[word])
    else:
        for entry in range(start, offsets[item + 1]):
            count += popcount(bits[np.uint64(entry)] & state[np.uint32(words[np.uint64(entry)])])
    return count


@LargeKernel
def narrow(graph: Graph, item: int, before: Ints, state: Ints, trail: Trail) -> None:
    """`state` becomes that of the itemset of `before`, which is another array, with one more item."""
    offsets, words, bits = graph.holders
    start = offsets[item]
    if len(graph.above) > 1:
        climb(graph, item, before, trail)
        follow_trail(graph, graph.item_levels[item], trail, before, state)
    elif offsets[item + 1] - start == len(state):
        for word in range(len(state)):
            state[word] = bits[np.uint64(start + word)] & before[word]
    else:
        for word in range(len(state)):
            state[word] = 0
        for entry in range(start, offsets[item + 1]):
            state[words[entry]] |= bits[entry] & before[words[entry]]


@InnerKernel
def count_within(graph: Graph, state: Ints, other: Ints) -> tuple[int, int]:
    """The number of records of a state, and how many of them the other state has too."""
    count = shared = 0
    for word in range(graph.starts[1]):
        count += popcount(state[np.uint64(word)])
        shared += popcount(state[np.uint64(word)] & other[np.uint64(word)])
    return count, shared
