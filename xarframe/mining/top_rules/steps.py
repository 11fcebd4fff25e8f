"""Lists the steps by which a rule can grow, in the order that makes their bounds tight.

A step may be followed only by those after it, so each rule is met once. Steps that lose the most records
come first, and those that change nothing come last. What can follow a late step then changes so little
that its bound is near the truth, and items that are always together are never tried in all combinations.
"""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.mining.hierarchy import are_related
from xarframe.mining.joins.graph import Graph
from xarframe.mining.joins.semijoins import Trail, count_with, narrow, partner_bounds
from xarframe.mining.top_rules.bounds import (
    COUNT,
    ITEM,
    LEAST,
    ORDER,
    SIDE,
    STEP_COLUMNS,
    WITHIN_REACH,
    Constraints,
    set_least_counts,
)
from xarframe.mining.top_rules.templates import ANTECEDENT, BOTH, CONSEQUENT
from xarframe.runtime.kernel import InnerKernel, LargeKernel, stopped

# A rule on the stack is a row: the counts of its antecedent, its consequent and both, and then these.
# BRANCHES is two columns, with the branches of the join tree that each side lies in.
LENGTH, CONSEQUENT_LENGTH, NEEDS, START, CURSOR, END, BRANCHES, RULE_COLUMNS = *range(3, 10), 11
_NOT_URGENT = 1 << 40


class Scratch(NamedTuple):
    trail: Trail
    states: Ints
    bounded: Ints  # the item that the trail has the partner bounds of, or -1
    stop: Ints


@LargeKernel
def list_steps(
    graph: Graph,
    constraints: Constraints,
    rule: Ints,
    states: Ints,
    later: Ints,
    taken: int,
    least: int,
    steps: Ints,
    scratch: Scratch,
) -> int:
    """Put those of the `later` steps into `steps` that leave `least` records, and return their number.

    `taken` is the item that the rule took last.
    """
    trail, size, counted, count = scratch.trail, 0, -1, 0
    has_partner_bounds = _partner_bounds_pay(graph, rule[BOTH], len(later), constraints.records)
    only_item = taken if rule[LENGTH] == 1 else -1  # its partners are bounded once for both sides
    if has_partner_bounds and (only_item < 0 or only_item != scratch.bounded[0]):
        partner_bounds(graph, states[BOTH], trail, constraints.records)
        scratch.bounded[0] = only_item
    for index in range(len(later)):
        item, side = later[index, ITEM], later[index, SIDE]
        if item == taken or (has_partner_bounds and trail.at_most[item] < least):
            continue
        if (side == CONSEQUENT and rule[CONSEQUENT_LENGTH] == constraints.max_consequent) or stopped(scratch.stop):
            continue
        if constraints.meeting.branches[item] & rule[BRANCHES + 1 - side] & constraints.apart:
            continue
        if len(constraints.ancestors.values) and are_related(constraints.ancestors, item, taken):
            continue
        if item != counted:
            counted, count = item, count_with(graph, item, states[BOTH], trail)
        if count < least:
            continue
        is_idle = count == rule[BOTH] and count_with(graph, item, states[side], trail) == rule[side]
        if is_idle and constraints.improving and side == ANTECEDENT and _is_implied(graph, item, states[side], scratch):
            continue
        is_urgent = constraints.marks[side, item] & rule[NEEDS] & constraints.urgent
        _insert(steps, size, item, side, count, 2 * count + int(is_idle) + (0 if is_urgent else _NOT_URGENT))
        size += 1
    return size


@LargeKernel
def bound_steps(
    graph: Graph, constraints: Constraints, rule: Ints, states: Ints, steps: Ints, are_last: bool, scratch: Scratch
) -> None:
    """Fill in what holds for each step with any later ones. Nothing follows steps that `are_last`."""
    within_reach = 0
    for index in range(len(steps) - 1, -1, -1):
        within_reach = constraints.marks[steps[index, SIDE], steps[index, ITEM]] | (0 if are_last else within_reach)
        for column in range(LEAST, STEP_COLUMNS):
            steps[index, column] = 0
        steps[index, WITHIN_REACH] = within_reach
    # The least count of both sides matters only if losing records can raise the leverage.
    parts = 3 if rule[ANTECEDENT] + rule[CONSEQUENT] > constraints.records else 2
    for part in range(0 if are_last or not len(steps) else parts):
        set_least_counts(graph, steps, states, part, scratch.states, scratch.trail, scratch.stop)


@InnerKernel
def _partner_bounds_pay(graph: Graph, count: int, steps: int, records: int) -> bool:
    """Whether going through the items of `count` records costs less than a count for each step."""
    if len(graph.above) > 1:
        return steps > 16 and 8 * count < records
    per_record = 4 + len(graph.items.values) // records
    return bool(8 * count * per_record + len(graph.item_levels) < steps * graph.starts[1])


@InnerKernel
def _is_implied(graph: Graph, item: int, state: Ints, scratch: Scratch) -> bool:
    """Whether the item adds nothing to the state's itemset, nor to any larger one."""
    narrow(graph, item, state, scratch.states[0], scratch.trail)
    differences = 0
    for word in range(len(state)):
        differences |= state[word] ^ scratch.states[0, word]
    return differences == 0


@InnerKernel
def _insert(steps: Ints, size: int, item: int, side: int, count: int, order: int) -> None:
    """Add a step to the first `size`, which stay sorted by ORDER. Columns from LEAST on are not yet set, nor moved."""
    place = size
    while place and steps[np.uint64(place - 1), ORDER] > order:
        for column in range(LEAST):
            steps[np.uint64(place), column] = steps[np.uint64(place - 1), column]
        place -= 1
    steps[place, ITEM], steps[place, SIDE], steps[place, COUNT], steps[place, ORDER] = item, side, count, order
