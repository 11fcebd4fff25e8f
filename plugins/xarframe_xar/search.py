"""Counts itemsets by semi-joins up the join tree, depth first.

The *state* of an itemset has a bit for each node that, with the nodes below it, can hold the itemset's
items from that part of the tree. A level with no such items below it is all ones. The records of the
itemset are the bits of level 0, so each counts once, however many rows it has.
"""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import (
    Bounds,
    InnerKernel,
    Ints,
    Kernel,
    bit,
    grown,
    lowest_bit,
    popcount,
    put_node,
    stopped,
    with_room,
)
from xarframe_xar.graph import Graph


class _Trail(NamedTuple):
    """The latest semi-joins: level `l` has `sizes[l]` words with bits, listed from `starts[l]` on."""

    words: Ints
    bits: Ints
    sizes: Ints
    reached: Ints  # a bitmap that is all zeros between uses


@Kernel
def _new_trail(graph: Graph) -> _Trail:
    size = graph.starts[-1] + 1
    return _Trail(
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.zeros(len(graph.above), np.int64),
        np.zeros(size, np.int64),
    )


@Kernel
def count_items(graph: Graph, stop: Ints) -> Ints:
    """The number of records that reach each item."""
    trail, state = _new_trail(graph), np.full(graph.starts[-1], -1, np.int64)
    counts = np.zeros(len(graph.item_levels), np.int64)
    for item in range(len(counts)):
        if stopped(stop):
            break
        counts[item] = _climb(graph, item, state, trail)
    return counts


@Kernel
def search(graph: Graph, bounds: Bounds, firsts: tuple[int, int]) -> Ints:
    """The tree of the frequent itemsets that start with one of `firsts`. Every item of the graph is frequent.

    The items that may extend the current itemset at each depth lie on the stack `items`, from
    `cursors[depth]` to `ends[depth]`. `states` has the state of each of the itemset's prefixes.
    """
    words, total = graph.starts[-1], len(graph.item_levels)
    trail, paths = _new_trail(graph), np.zeros(64 * words, np.int64)
    states, items = np.full(2 * words, -1, np.int64), np.arange(total)
    cursors, ends = np.zeros(total + 2, np.int64), np.zeros(total + 2, np.int64)
    tree, size = np.empty(3 * 256, np.int32), 0
    depth, cursors[1], ends[1] = 1, firsts[0], total
    while depth and size <= bounds.max_itemsets and not stopped(bounds.stop):
        current, end = cursors[depth], ends[depth]
        if current == (firsts[1] if depth == 1 else end):
            depth -= 1
            continue
        cursors[depth] += 1
        if (depth + 1) * words > len(states):
            states = grown(states, depth * words, (depth + 1) * words)
        before, state = (
            states[(depth - 1) * words : depth * words],
            states[depth * words : (depth + 1) * words],
        )
        tree = with_room(tree, size, 1)
        put_node(tree, size, depth, items[current], _climb(graph, items[current], before, trail))
        size += 1
        if depth == bounds.max_length or current + 1 == end:
            continue
        _narrow(graph, graph.item_levels[items[current]], trail, before, state)
        if 2 * end - current > len(items):
            items = grown(items, end, 2 * end - current)
        at_most = _partner_bounds(graph, state, paths, bounds.min_count) if depth == 1 else trail.sizes
        top = end
        for sibling in items[current + 1 : end]:
            if (depth > 1 or at_most[sibling] >= bounds.min_count) and not stopped(bounds.stop):
                items[top] = sibling
                top += _climb(graph, sibling, state, trail) >= bounds.min_count
        depth += 1
        cursors[depth], ends[depth] = end, top
    return tree[: 3 * size]


@InnerKernel
def _climb(graph: Graph, item: int, state: Ints, trail: _Trail) -> int:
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


@InnerKernel
def _narrow(graph: Graph, level: int, trail: _Trail, before: Ints, state: Ints) -> None:
    """`state` becomes `before`, with the trail's nodes on the levels from `level` up."""
    for word in range(len(state)):
        state[word] = before[word]
    while level >= 0:
        for word in range(graph.starts[level], graph.starts[level + 1]):
            state[np.uint64(word)] = 0
        for entry in range(graph.starts[level], graph.starts[level] + trail.sizes[level]):
            state[trail.words[entry]] = trail.bits[entry]
        level = graph.above[level]


@Kernel
def _partner_bounds(graph: Graph, state: Ints, paths: Ints, enough: int) -> Ints:
    """For each item, a number that reaches `enough` if its count with the state's itemset does.

    Each record of the longer itemset has a path down to a node with the item, so the paths are counted.
    This takes one pass for all items, and spares most of the pairs in sparse data.
    """
    at_most, queue, size = np.zeros(len(graph.item_levels), np.int64), np.empty(len(paths), np.int32), 0
    for word in range(graph.starts[1]):
        left = state[word]
        while left:
            queue[size] = 64 * word + lowest_bit(left)
            paths[queue[size]] = 1
            size += 1
            left &= left - 1
    # Breadth first, so all paths to a node are in before it is taken.
    taken = 0
    while taken < size:
        node = queue[taken]
        taken += 1
        own, paths[node] = min(paths[node], enough), 0
        for entry in range(graph.items.offsets[node], graph.items.offsets[node + 1]):
            at_most[graph.items.values[entry]] += own
        for edge in range(graph.down.offsets[node], graph.down.offsets[node + 1]):
            child = graph.down.values[edge]
            if state[child >> 6] & bit(child):
                if not paths[child]:
                    queue[size] = child
                    size += 1
                paths[child] += own
    return at_most
