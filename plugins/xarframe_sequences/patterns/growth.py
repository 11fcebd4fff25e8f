"""The depth-first search, in the manner of PrefixSpan (Pei and others, 2001)."""

from typing import Any, NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Kernel, grown, mixed, stopped
from xarframe_sequences.patterns.closure import has_room
from xarframe_sequences.patterns.database import Constraints, Database
from xarframe_sequences.patterns.projection import (
    CODE,
    COUNT,
    DEPTH,
    END,
    ENTRY,
    START,
    TASK,
    TOP,
    Workspace,
    most_room,
    push_frequent,
    release,
    scan_inherited,
    scan_records,
    scan_windows,
    workspace,
)

# A node: its last item, its numbers of items and steps, its count if it is reported, how far back its parent stands,
# and a note in two halves.
ITEM, ITEMS, STEPS, REPORTED, BACK, NOTE, NODE = 0, 1, 2, 3, 4, 5, 7
WORK, NODES, ROWS, POOL = range(4)  # what a search spends
_WORK_BETWEEN_CHECKS = 1 << 16
_WORK_OF_A_NODE = 32
ODDS_UNITS = 1024
# Numba compiles a helper anew for each literal that it is called with, but not for these.
_ZERO: Any = np.int64(0)
_NO: Any = np.False_
_YES: Any = np.True_


class Root(NamedTuple):
    """The rows and buckets of the single items, and a task for each."""

    pool: Ints
    tasks: Ints


@Kernel
def plant(database: Database, limits: Constraints) -> Root:
    space, pool = workspace(database), np.empty(most_room(database) + 1, np.int32)
    stack = np.empty(TASK * database.width, np.int32)
    met = scan_records(database, limits.is_windowed, space, pool, _ZERO)
    pushed, top = push_frequent(space, met, limits.min_count, stack, _ZERO, _ZERO + 1)
    release(space, stack, pushed, scan_records(database, limits.is_windowed, space, pool, top))
    return Root(pool, stack[: pushed * TASK])


@Kernel
def grow(
    database: Database,
    limits: Constraints,
    root: Root,
    spent: Ints,
    slot: int,
    budget: Ints,
    is_probe: bool,
    stop: Ints,
) -> tuple[Ints, bool]:
    """The tree below the root's tasks, depth first, and whether it is whole.

    It keeps its own row of `spent`, and gives up when all rows together pass the `budget`. A probe follows only one
    extension of each node, at random, and notes the odds against it. Otherwise the note is a hash of the records.
    """
    space, room, used = workspace(database), most_room(database), _ZERO + root.tasks[TOP]
    pool = grown(root.pool[:used], used, used + 2 * room)
    stack, waiting = grown(root.tasks, len(root.tasks), 4 * TASK * database.width), len(root.tasks)
    tree, size, lengths = np.empty(1024 * NODE, np.int32), _ZERO, np.zeros(database.longest + 2, np.int32)
    path = np.zeros(database.longest + 2, np.int64)  # the node of each part of the prefix
    task, work, rows, next_check = np.empty(TASK, np.int64), _ZERO, _ZERO, _ZERO
    tests_closure = limits.is_closed and not limits.is_windowed
    while waiting:
        if work >= next_check:
            next_check = work + _WORK_BETWEEN_CHECKS
            if _is_over(spent, slot, (work, size // NODE, rows, used), budget) or stopped(stop):
                return tree[:size], False
        waiting -= TASK
        for index in range(TASK):
            task[index] = stack[waiting + index]
        if task[TOP] > used:
            used = task[TOP]
            if used + room > budget[POOL]:
                spent[slot, POOL] = used + room
                return tree[:size], False
            if used + room > len(pool):
                pool = grown(pool, used, used + room)
        if waiting + 2 * TASK * database.width > len(stack):
            stack = grown(stack, waiting, waiting + 2 * TASK * database.width)
        if size == len(tree):
            tree = grown(tree, size, size + NODE)

        depth, is_new_step = task[DEPTH], task[CODE] < database.width
        length = lengths[depth + 1] = lengths[depth] + is_new_step
        space.items[depth] = task[CODE] if is_new_step else task[CODE] - database.width
        space.starts[length] = depth + 1
        if is_new_step:
            space.starts[length - 1] = depth
        occurrences = (task[END] - task[START]) // 2
        work += _WORK_OF_A_NODE + occurrences * (4 + 2 * tests_closure * length)
        if tests_closure and has_room(database, limits, space, pool, task, length, _NO):
            continue
        is_reported = limits.last < 0
        for index in range(space.starts[length - 1], depth + 1):
            is_reported |= space.items[index] == limits.last
        is_reported &= length >= limits.min_length
        is_reported = is_reported and not (
            tests_closure and has_room(database, limits, space, pool, task, length, _YES)
        )

        pushed, end = _extend(database, limits, space, pool, task, length, stack[waiting:])
        work += end - task[TOP]
        if tests_closure and not is_reported:  # the test has read all its records
            work += occurrences * database.size // len(database.weights)
        note = _hash_of_records(pool, task) if limits.is_closed and limits.is_windowed else np.int64(0)
        if is_probe and pushed:
            note, pushed = _keep_one(database, pool, stack[waiting:], pushed, size + slot), 1
        waiting += TASK * pushed
        tree[size + ITEM], tree[size + ITEMS], tree[size + STEPS] = space.items[depth], depth + 1, length
        tree[size + REPORTED], tree[size + BACK] = task[COUNT] * is_reported, (size - path[depth]) // NODE
        path[depth + 1] = size
        tree[size + NOTE], tree[size + NOTE + 1] = note & 0x7FFF_FFFF, note >> 32
        size += NODE
        rows += is_reported
    _is_over(spent, slot, (work, size // NODE, rows, _ZERO), budget)
    return tree[:size], True


@InnerKernel
def _extend(
    database: Database, limits: Constraints, space: Workspace, pool: Ints, task: Ints, length: int, stack: Ints
) -> tuple[int, int]:
    """Puts the frequent extensions of a task on the stack. Gives their number, and the end of their rows."""
    may_grow, may_join, top, pushed = length < limits.max_length, len(database.codes) > database.size, _ZERO, _ZERO
    while may_grow or may_join:  # to count, and then to write
        if limits.is_windowed:
            answer = scan_windows(database, limits, space, pool, task, may_grow, top)
        else:
            answer = scan_inherited(database, space, pool, task, length, (may_grow, may_join), top)
        if top:
            release(space, stack, pushed, answer)
            return pushed, answer
        pushed, top = push_frequent(space, answer, limits.min_count, stack, task[DEPTH] + 1, task[TOP])
        may_grow = may_join = False
        for index in range(pushed):
            may_grow |= stack[index * TASK + CODE] < database.width
            may_join |= stack[index * TASK + CODE] >= database.width
    return 0, task[TOP]


@InnerKernel
def _keep_one(database: Database, pool: Ints, stack: Ints, pushed: int, seed: int) -> np.int64:
    """Moves a random task to the start, and gives 1 / its probability, in `ODDS_UNITS`.

    Those with much of their records ahead of them have most of the tree below them, and so are favoured.
    """
    total, kept = 0.0, 1.0
    for index in range(pushed):
        task, ahead = stack[index * TASK :], 1.0
        for occurrence in range(task[START], task[END], 2):
            end = database.steps[database.records[pool[pool[occurrence]] + 1]]
            ahead += end - pool[pool[occurrence + 1] + ENTRY]
        total += ahead**3
        if (mixed(mixed(seed) + index) & 0xFFFF_FFFF) * total <= ahead**3 * (1 << 32):
            kept = ahead**3
            for part in range(TASK):
                stack[part] = task[part]
    return np.int64(min(total / kept * ODDS_UNITS, 2e9))


@InnerKernel
def _is_over(spent: Ints, slot: int, own: tuple[int, int, int, int], budget: Ints) -> bool:
    spent[slot, WORK], spent[slot, NODES], spent[slot, ROWS], spent[slot, POOL] = own
    for column in range(POOL):
        total = 0
        for other in range(len(spent)):
            total += spent[other, column]
        if total > budget[column]:
            return True
    return False


@InnerKernel
def _hash_of_records(pool: Ints, task: Ints) -> np.int64:
    total = np.int64(0)
    for occurrence in range(task[START], task[END], 2):
        if occurrence == task[START] or pool[occurrence] != pool[occurrence - 2]:
            total += mixed(pool[pool[occurrence]])
    return total
