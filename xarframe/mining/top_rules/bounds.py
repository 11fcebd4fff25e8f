"""What a rule must reach, and the most that it can reach by taking more items.

Leverage is multiplied by the square of the number of records here, which makes it a whole number.
"""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Floats, Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.joins.graph import Graph
from xarframe.mining.joins.semijoins import Trail, count_within, narrow
from xarframe.mining.joins.units import Meeting
from xarframe.mining.top_rules.significance import log_chance, log_p_value
from xarframe.mining.top_rules.templates import ANTECEDENT, BOTH, CONSEQUENT
from xarframe.runtime.kernel import InnerKernel, LargeKernel, stopped

# A *step* adds an item to a side, and is a row with these columns. From LEAST on they speak of every rule
# that takes this step and any later ones: the least counts of the antecedent, the consequent and both, the
# least number of records that hold a side but not the rule, and the needs that can be met.
ITEM, SIDE, COUNT, ORDER, LEAST, LEAST_ALONE, WITHIN_REACH, STEP_COLUMNS = 0, 1, 2, 3, 4, 7, 9, 10
_ROUNDING = 1e-6


class Constraints(NamedTuple):
    """A rule of `count` records is confident if its antecedent has at most `largest[count]`.

    `levels` and `factorials` are empty if there is no test. Steps that meet `urgent` needs are taken first.
    The search's records are the subtrees of one unit. If the dataset's records are others, they are the table
    `record_table`, and a rule needs `min_records` of them. Sides with a branch of `apart` in common never meet.
    """

    records: int
    min_count: int
    max_length: int
    max_consequent: int
    largest: Ints
    improving: bool
    levels: Floats
    factorials: Floats
    marks: Ints
    needs: int
    urgent: int
    meeting: Meeting
    apart: int
    record_table: int
    min_records: int
    ancestors: Ragged


class Border(NamedTuple):
    """A rule passes with a higher leverage than this, or with this leverage and fewer items."""

    leverage: int
    length: int


@InnerKernel
def beats(leverage: int, length: int, border: Border) -> bool:
    return leverage > border.leverage or (leverage == border.leverage and length < border.length)


@InnerKernel
def passes(constraints: Constraints, length: int, both: int, left: int, right: int) -> bool:
    """Whether a rule is confident and significant."""
    if left > constraints.largest[both]:
        return False
    return not len(constraints.levels) or bool(
        log_p_value(constraints.factorials, constraints.records, both, left, right) <= constraints.levels[length]
    )


@InnerKernel
def bound_passes(constraints: Constraints, step: Ints, count: int, length: int, border: Border) -> bool:
    """Whether a rule that follows from the step may pass, if it has at most `count` records and `length` items or more.

    With the fewest records that hold one side alone, leverage and significance both peak where as many
    records hold both sides as hold neither.
    """
    records, left_alone, right_alone = constraints.records, step[LEAST_ALONE], step[LEAST_ALONE + 1]
    if count < constraints.min_count or count + left_alone > constraints.largest[count]:
        return False
    both = min(count, max(step[LEAST + BOTH], (records - left_alone - right_alone) // 2))
    left, right = both + left_alone, both + right_alone
    leverage = min(
        records * both - left * right,
        records * count - (count + left_alone) * step[LEAST + CONSEQUENT],
        records * count - (count + right_alone) * step[LEAST + ANTECEDENT],
    )
    if not beats(leverage, length, border):
        return False
    # A p-value is at least the chance of its own table.
    return not len(constraints.levels) or bool(
        log_chance(constraints.factorials, records, both, left, right) <= constraints.levels[length] + _ROUNDING
    )


@InnerKernel
def least_passing_count(constraints: Constraints, step: Ints, length: int, border: Border) -> int:
    """The least count with which `bound_passes` holds, or more than the step's count if there is none."""
    # More records never lower a bound, so the count can be found by halving.
    low, high = 0, int(step[COUNT]) + 1
    while low < high:
        middle = (low + high) // 2
        if bound_passes(constraints, step, middle, length, border):
            high = middle
        else:
            low = middle + 1
    return low


@LargeKernel
def set_least_counts(graph: Graph, steps: Ints, states: Ints, part: int, spare: Ints, trail: Trail, stop: Ints) -> None:
    """Fill in the least counts of one part of the rule with these states: those left after all later steps."""
    state, turn = states[part], 0
    count, shared = count_within(graph, state, states[BOTH])
    for index in range(len(steps) - 1, -1, -1):
        if not count or stopped(stop):
            break
        if part == BOTH or steps[index, SIDE] == part:
            narrow(graph, steps[index, ITEM], state, spare[turn], trail)
            state, turn = spare[turn], 1 - turn
            count, shared = count_within(graph, state, states[BOTH])
        steps[np.uint64(index), LEAST + part] = count
        if part != BOTH:
            steps[np.uint64(index), LEAST_ALONE + part] = count - shared
