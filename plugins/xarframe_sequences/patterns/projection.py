"""What can follow a prefix, in each record that holds it.

All of it lives on one stack of integers, the pool. A **row** is a record, the end of the row, and the entries that can
extend the prefix there. A **bucket** has the occurrences of one extension, each as its row and its place in that row.

Without a gap or a time limit, a row holds only the first entry of each item. A longer prefix inherits its rows, and
moves on the entries that it has passed, so the cost depends on the frequent items left and not on a record's length.
"""

from typing import Any, NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Kernel
from xarframe_sequences.patterns.database import Constraints, Database

HEAD = 2
CODE, COUNT, START, END, DEPTH, TOP, TASK = range(7)  # an extension that waits on the stack, and its size
_LOW = (1 << 32) - 1


class Workspace(NamedTuple):
    """A tally has a code's records in its high half, and its entries in the low one. `met` lists the codes tallied.

    The prefix has `items`, of which those of its step `k` begin at `starts[k]`. `marks` hold values of the `clock`.
    """

    tallies: Ints
    met: Ints
    marks: Ints
    clock: Ints
    items: Ints
    starts: Ints


@Kernel
def workspace(database: Database) -> Workspace:
    codes, depth = 2 * database.width + 1, database.longest + 2
    return Workspace(
        np.zeros(codes, np.int64),
        np.empty(codes, np.int32),
        np.zeros(codes, np.int64),
        np.zeros(1, np.int64),
        np.empty(depth, np.int32),
        np.zeros(depth, np.int32),
    )


@InnerKernel
def most_room(database: Database) -> int:
    """What the rows and buckets of one prefix can take."""
    return 3 * len(database.codes) + (HEAD + 1) * len(database.records)


@InnerKernel
def holds(database: Database, step: int, items: Ints, start: int, end: int) -> bool:
    """Whether a step has all of `items[start:end]`."""
    for entry in range(database.steps[step], database.steps[step + 1]):
        if start < end and database.codes[entry] == items[start]:
            start += 1
    return start == end


@InnerKernel
def _tallied(space: Workspace, code: int, amount: int, met: int) -> Any:
    tally = space.tallies[np.uint32(code)]
    space.tallies[np.uint32(code)] = tally + amount
    space.met[np.uint64(met)] = code
    return met + (tally == 0)


@InnerKernel
def _is_new(space: Workspace, code: int) -> bool:
    """Whether this is the code's first entry since the clock moved on."""
    is_new = space.marks[np.uint32(code)] != space.clock[0]
    space.marks[np.uint32(code)] = space.clock[0]
    return bool(is_new)


@InnerKernel
def first_rows(database: Database, is_windowed: bool, space: Workspace, pool: Ints, origins: Ints) -> tuple[int, int]:
    """The rows of the empty prefix. Like its kin, it gives their end and the number of codes met."""
    top = met = 0
    for record in range(len(database.weights)):
        row, top = top, top + HEAD
        space.clock[0] += 1
        for entry in range(database.steps[database.records[record]], database.steps[database.records[record + 1]]):
            is_new = _is_new(space, database.codes[entry])
            if is_new or is_windowed:
                met = _tallied(space, database.codes[entry], (database.weights[record] * is_new << 32) + 1, met)
                pool[top] = entry
                if len(origins):
                    origins[top] = database.step_of[entry]
                top += 1
        pool[row], pool[row + 1] = record, top
    return top, met


@InnerKernel
def inherited_rows(
    database: Database, space: Workspace, pool: Ints, task: Ints, length: int, may_grow: bool
) -> tuple[int, int]:
    """The rows of the prefix that `task` has made, which has `length` steps."""
    top, met, size = task[TOP], 0, database.size
    for occurrence in range(task[START], task[END], 2):
        parent, matched = pool[np.uint64(occurrence)], pool[np.uint32(pool[np.uint64(occurrence + 1)])]
        matched -= size * (matched >= size)
        record, row = pool[np.uint32(parent)], top
        amount = (database.weights[np.uint32(record)] << 32) + 1
        passed = database.steps[np.uint32(database.step_of[np.uint32(matched)] + 1)]
        top += HEAD
        for place in range(parent + HEAD, pool[np.uint32(parent + 1)] if may_grow else 0):
            entry = pool[np.uint64(place)]
            while entry < passed:
                entry = database.next_same[np.uint32(entry)]
            if entry < size:
                pool[np.uint64(top)] = entry
                top += 1
                met = _tallied(space, database.codes[np.uint32(entry)], amount, met)
        if len(database.codes) > size:
            space.clock[0] += 1
            while matched < size:
                step = database.step_of[matched]
                if holds(database, step, space.items, space.starts[length - 1], space.starts[length]):
                    for entry in range(size + matched + 1, size + database.steps[step + 1]):
                        if _is_new(space, database.codes[entry]):
                            pool[top] = entry
                            top += 1
                            met = _tallied(space, database.codes[entry], amount, met)
                matched = database.next_same[matched]
        pool[np.uint64(row)], pool[np.uint64(row + 1)] = record, top
    return top, met


@InnerKernel
def windowed_rows(
    database: Database, limits: Constraints, space: Workspace, pool: Ints, origins: Ints, task: Ints, may_grow: bool
) -> tuple[int, int]:
    """The same, with every entry in reach. Its origin is the step at which its occurrence began.

    A step is reached from the nearest occurrence before it, which also began latest.
    """
    top, met, size, row = task[TOP], 0, database.size, 0
    for occurrence in range(task[START], task[END], 2):
        parent, place = pool[occurrence], pool[occurrence + 1]
        record, matched = pool[parent], pool[place] - size * (pool[place] >= size)
        if occurrence == task[START] or pool[occurrence - 2] != parent:
            row, top = top, top + HEAD
            space.clock[0] += 1
        step, origin = database.step_of[matched], origins[place] if len(origins) else 0
        last = min(database.records[record + 1] - 1, np.int64(step) + limits.max_gap * may_grow)
        if occurrence + 2 < task[END] and pool[occurrence + 2] == parent:
            following = pool[pool[occurrence + 3]]
            last = min(last, database.step_of[following - size * (following >= size)])
        for entry in range(matched + 1, database.steps[last + 1]):
            if len(origins):
                if database.times[database.step_of[entry]] - database.times[origin] > limits.within:
                    break
                origins[top] = origin
            pool[top] = entry + size * (database.step_of[entry] == step)
            code = database.codes[pool[top]]
            met = _tallied(space, code, (database.weights[record] * _is_new(space, code) << 32) + 1, met)
            top += 1
        pool[row], pool[row + 1] = record, top
    return top, met


@InnerKernel
def push_extensions(
    database: Database,
    min_count: int,
    space: Workspace,
    pool: Ints,
    origins: Ints,
    rows: tuple[int, int, int],
    stack: Ints,
    depth: int,
) -> int:
    """Puts the frequent extensions on the stack, fills their buckets, and gives their number.

    `rows` has their start, their end and the number of codes met. Other entries leave the rows.
    """
    row, end, met = rows
    top, pushed = end, 0
    for index in range(met - 1, -1, -1):  # the earliest on top, so that long sequences are met soon
        code = space.met[index]
        tally, space.tallies[code] = space.tallies[code], 0
        if tally >> 32 >= min_count:
            task, space.tallies[code] = stack[pushed * TASK :], top  # from here on, where its bucket is filled
            task[CODE], task[COUNT], task[START], task[DEPTH] = code, tally >> 32, top, depth
            top += 2 * (tally & _LOW)
            task[END] = top
            pushed += 1
    while pushed and row < end:
        kept, following = row + HEAD, pool[np.uint64(row + 1)]
        for place in range(kept, following):
            entry = pool[np.uint64(place)]
            code = np.uint32(database.codes[np.uint32(entry)])
            slot = space.tallies[code]
            if slot:
                pool[np.uint64(slot)], pool[np.uint64(slot + 1)], pool[np.uint64(kept)] = row, kept, entry
                if len(origins):
                    origins[kept] = origins[place]
                space.tallies[code] = slot + 2
                kept += 1
        pool[np.uint64(row + 1)] = kept
        row = following
    for index in range(pushed):
        stack[index * TASK + TOP] = top
        space.tallies[stack[index * TASK + CODE]] = 0
    return pushed
