"""Searches the rules depth first, by branch and bound. A rule grows by one item at a time, on either side."""

import heapq
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask
from xarframe.mining.joins.graph import Graph
from xarframe.mining.joins.semijoins import count_on_level, count_with, narrow, new_trail
from xarframe.mining.joins.units import meet
from xarframe.mining.top_rules.bounds import (
    COUNT,
    ITEM,
    SIDE,
    STEP_COLUMNS,
    WITHIN_REACH,
    Border,
    Constraints,
    beats,
    bound_passes,
    least_passing_count,
    passes,
)
from xarframe.mining.top_rules.clustered_test import Clusters, clustered_log_p
from xarframe.mining.top_rules.improvement import improves
from xarframe.mining.top_rules.significance import log_p_value
from xarframe.mining.top_rules.steps import (
    BRANCHES,
    CONSEQUENT_LENGTH,
    CURSOR,
    END,
    LENGTH,
    NEEDS,
    RULE_COLUMNS,
    START,
    Scratch,
    bound_steps,
    list_steps,
)
from xarframe.mining.top_rules.task_results import FIRST_STEP, RESULT_COLUMNS, TaskResult
from xarframe.mining.top_rules.templates import ANTECEDENT, BOTH, CONSEQUENT
from xarframe.runtime.arrays import grown
from xarframe.runtime.kernel import InnerKernel, Kernel, LargeKernel, stopped


class Pass(NamedTuple):
    """One search. It keeps the `top` rules that beat `border`, or all if that is 0, but looks only where
    a leverage of `aim` is possible. It gives up beyond `max_tries`, `max_rules` or `max_entries`.
    It takes only the first steps that are `owned`; other tasks take the rest.
    """

    top: int
    border: Border
    aim: int
    max_tries: int
    max_rules: int
    max_entries: int
    stop: Ints
    owned: Mask


class _Stack(NamedTuple):
    """`rules[d]` is the current rule's first `d` items. `states[d]` has its three states, and its steps lie
    from its START to its END. They are taken from the last to the first, and CURSOR is the current one.
    """

    rules: Ints
    states: Ints
    steps: Ints


@Kernel
def search_rules(
    graph: Graph, constraints: Constraints, clusters: Clusters | None, firsts: Ints, everything: Ints, task: Pass
) -> TaskResult:
    """`firsts` are the steps from the empty rule, whose state is `everything`."""
    words, border = len(everything), task.border
    scratch = Scratch(new_trail(graph), np.empty((2, words), np.int64), np.full(1, -1, np.int64), task.stop)
    rules = np.zeros((constraints.max_length + 2, RULE_COLUMNS), np.int64)
    states, steps = np.empty(12 * words, np.int64), grown(firsts.ravel(), firsts.size, 4 * firsts.size)
    for place in range(3 * words):
        states[place], rules[0, place // words] = everything[place % words], constraints.records
    rules[0, NEEDS], rules[0, CURSOR], rules[0, END] = constraints.needs, len(firsts), len(firsts)
    rows, entries, antecedent = np.empty(256, np.int32), np.empty(256, np.int32), np.empty(len(rules), np.int64)
    log_p_values = np.empty(256, np.float64)
    best = [(border.leverage, -border.length)]  # a heap whose first rule is the border, once it is full
    depth = found = used = tries = len(best) - 1  # a literal 0 would make Numba compile `_advance` twice
    while depth >= 0 and tries <= task.max_tries and found <= task.max_rules and used <= task.max_entries:
        if 3 * (depth + 2) * words > len(states):
            states = grown(states, len(states), 0)
        if (2 * rules[depth, END] - rules[depth, START]) * STEP_COLUMNS > len(steps):
            steps = grown(steps, len(steps), 0)
        stack = _Stack(rules, states.reshape((-1, 3, words)), steps.reshape((-1, STEP_COLUMNS)))
        depth, length, tries = _advance(graph, constraints, stack, depth, border, task, scratch, tries)
        if not length:
            continue
        if used + length > len(entries):
            entries = grown(entries, used, used + length)
        size = _write_out(stack, length, entries[used:], antecedent)
        left, right, both = rules[length, ANTECEDENT], rules[length, CONSEQUENT], rules[length, BOTH]
        if constraints.improving and not improves(
            graph,
            antecedent[:size],
            everything,
            stack.states[length, CONSEQUENT],
            (both, left),
            scratch.trail,
            task.stop,
        ):
            continue
        if len(constraints.levels):
            log_p = log_p_value(constraints.factorials, constraints.records, both, left, right)
            if clusters is not None:
                log_p = max(log_p, clustered_log_p(clusters, stack.states[length], entries[used : used + length]))
            if log_p > constraints.levels[length]:
                continue
            if found == len(log_p_values):
                log_p_values = grown(log_p_values, found, 0)
            log_p_values[found] = log_p
        if RESULT_COLUMNS * (found + 1) > len(rows):
            rows = grown(rows, len(rows), 0)
        for column in range(RESULT_COLUMNS):
            rows[RESULT_COLUMNS * found + column] = rules[0, CURSOR] if column == FIRST_STEP else rules[length, column]
        found, used = found + 1, used + length
        if task.top:
            heapq.heappush(best, (constraints.records * both - left * right, -length))
            if len(best) > task.top or found == 1:
                heapq.heappop(best)
            if len(best) == task.top:
                border = Border(best[0][0], -best[0][1])
    return TaskResult(
        rows[: RESULT_COLUMNS * found], entries[:used], log_p_values[: found if len(constraints.levels) else 0], tries
    )


@LargeKernel
def _advance(
    graph: Graph,
    constraints: Constraints,
    stack: _Stack,
    depth: int,
    border: Border,
    task: Pass,
    scratch: Scratch,
    tries: int,
) -> tuple[int, int, int]:
    """Go on until a rule passes, the stack is full, or the depth is -1 and the search is over.

    Returns the depth, the length of the rule that passed or else 0, and the new `tries`.
    """
    rules, states, steps = stack
    aim = border if border.leverage >= task.aim else Border(task.aim, len(rules))
    while depth >= 0 and tries <= task.max_tries and not stopped(task.stop):
        parent, rule, length = rules[depth], rules[depth + 1], depth + 1
        if parent[CURSOR] == parent[START]:
            depth -= 1
            continue
        if length == len(states) or 2 * parent[END] - parent[START] > len(steps):
            return depth, 0, tries
        parent[CURSOR] -= 1
        step = steps[parent[CURSOR]]
        if not depth and not task.owned[parent[CURSOR]]:
            continue
        if parent[NEEDS] & ~step[WITHIN_REACH] or not bound_passes(constraints, step, step[COUNT], max(length, 2), aim):
            continue
        tries += 1
        _take(graph, constraints, stack, depth, scratch)
        left, right, both = rule[ANTECEDENT], rule[CONSEQUENT], rule[BOTH]
        is_new = not rule[NEEDS] and beats(constraints.records * both - left * right, length, border)
        is_new = is_new and meet(constraints.meeting, rule[BRANCHES] & rule[BRANCHES + 1])
        is_new = is_new and passes(constraints, length, both, left, right)
        least = least_passing_count(constraints, step, length + 1, aim) if length < constraints.max_length else both + 1
        is_open = least <= both and parent[CURSOR] + 1 < parent[END]
        if is_open or (is_new and (constraints.improving or len(constraints.levels) or constraints.record_table)):
            _narrow_states(graph, step, states[depth], states[length], scratch)
            if constraints.record_table and not _has_enough_records(graph, constraints, states[length, BOTH], scratch):
                continue
        if is_open:
            later, own = steps[parent[CURSOR] + 1 : parent[END]], steps[parent[END] :]
            size = list_steps(graph, constraints, rule, states[length], later, step[ITEM], least, own, scratch)
            bound_steps(
                graph, constraints, rule, states[length], own[:size], length + 1 == constraints.max_length, scratch
            )
            rule[START], rule[CURSOR], rule[END] = parent[END], parent[END] + size, parent[END] + size
            depth += 1
        if is_new:
            return depth, length, tries
    return -1, 0, tries


@InnerKernel
def _take(graph: Graph, constraints: Constraints, stack: _Stack, depth: int, scratch: Scratch) -> None:
    """Put the counts of the rule that the current step gives on the stack."""
    parent, rule = stack.rules[depth], stack.rules[depth + 1]
    step = stack.steps[parent[CURSOR]]
    item, side = step[ITEM], step[SIDE]
    rule[side] = count_with(graph, item, stack.states[depth, side], scratch.trail)
    rule[1 - side], rule[BOTH] = parent[1 - side], step[COUNT]
    rule[LENGTH], rule[CONSEQUENT_LENGTH] = depth + 1, parent[CONSEQUENT_LENGTH] + side
    rule[NEEDS] = parent[NEEDS] & ~constraints.marks[side, item]
    rule[BRANCHES + side] = parent[BRANCHES + side] | constraints.meeting.branches[item]
    rule[BRANCHES + 1 - side] = parent[BRANCHES + 1 - side]


@InnerKernel
def _has_enough_records(graph: Graph, constraints: Constraints, state: Ints, scratch: Scratch) -> bool:
    return (
        count_on_level(graph, state, graph.table_levels[constraints.record_table], scratch.trail)
        >= constraints.min_records
    )


@InnerKernel
def _narrow_states(graph: Graph, step: Ints, before: Ints, states: Ints, scratch: Scratch) -> None:
    """The three states after a step. That of the other side stays as it was."""
    for part in range(3):
        if part == 1 - step[SIDE]:
            for word in range(states.shape[1]):
                states[part, word] = before[part, word]
        else:
            narrow(graph, step[ITEM], before[part], states[part], scratch.trail)


@InnerKernel
def _write_out(stack: _Stack, length: int, entries: Ints, antecedent: Ints) -> int:
    """Write the current rule's entries and its antecedent, and return the length of that."""
    size = 0
    for depth in range(length):
        step = stack.steps[stack.rules[depth, CURSOR]]
        entries[depth], antecedent[size] = 2 * step[ITEM] + step[SIDE], step[ITEM]
        size += int(step[SIDE] == ANTECEDENT)
    return size
