"""Finds the itemsets that one row holds in enough records, depth first, by semi-joins up the join tree."""

import numpy as np

from xarframe.plugin import (
    Bounds,
    Graph,
    Ints,
    Kernel,
    climb,
    count_with,
    follow_trail,
    grown,
    new_trail,
    partner_bounds,
    put_node,
    stopped,
    with_room,
)


@Kernel
def search(graph: Graph, bounds: Bounds, firsts: tuple[int, int]) -> Ints:
    """The tree of the frequent itemsets that start with one of `firsts`. Every item of the graph is frequent.

    The items that may extend the current itemset at each depth lie on the stack `items`, from
    `cursors[depth]` to `ends[depth]`. `states` has the state of each of the itemset's prefixes.
    """
    words, total = graph.starts[-1], len(graph.item_levels)
    trail = new_trail(graph)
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
        put_node(tree, size, depth, items[current], climb(graph, items[current], before, trail))
        size += 1
        if depth == bounds.max_length or current + 1 == end:
            continue
        follow_trail(graph, graph.item_levels[items[current]], trail, before, state)
        if 2 * end - current > len(items):
            items = grown(items, end, 2 * end - current)
        if depth == 1:
            partner_bounds(graph, state, trail, bounds.min_count)
        top = end
        for sibling in items[current + 1 : end]:
            if (depth > 1 or trail.at_most[sibling] >= bounds.min_count) and not stopped(bounds.stop):
                items[top] = sibling
                top += count_with(graph, sibling, state, trail) >= bounds.min_count
        depth += 1
        cursors[depth], ends[depth] = end, top
    return tree[: 3 * size]
