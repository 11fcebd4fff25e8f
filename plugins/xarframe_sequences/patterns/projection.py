"""What can follow a prefix, in each record that holds it.

All of it lives on one stack of integers, the pool. A **row** is a record, the end of the row, and a cell for each entry
that extends the prefix there. A **bucket** has the occurrences of one extension, each as a row and a cell in it.
A prefix's records are scanned twice: to count its extensions, and to write the rows and buckets of the frequent ones.

Without a gap or a time limit, a row has only the first entry of each item, and its key is that item's last entry. Rows
fall in key, and a longer prefix inherits them. So the cost depends on the frequent items left, not on the length.
"""

from typing import Any, NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Kernel
from xarframe_sequences.patterns.database import Constraints, Database

HEAD = 2
KEY, ITS_CODE, ENTRY, CELL = range(4)  # a cell, and its size
CODE, COUNT, START, END, DEPTH, TOP, TASK = range(7)  # an extension that waits on the stack, and its size
_LOW = (1 << 32) - 1


class Workspace(NamedTuple):
    """A tally has a code's records in its high half and its entries in the low one; later, the next slot of its bucket.

    `met` lists the codes tallied, and `marks` hold values of the `clock`. The prefix has `items`, of which those of its
    step `k` begin at `starts[k]`.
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
    return (CELL + 2) * len(database.codes) + HEAD * len(database.records)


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
def _written(space: Workspace, pool: Ints, row: int, top: int, key: int, code: int, entry: int) -> int:
    """Adds a cell at the top if its code is frequent, and gives the new top."""
    slot = space.tallies[np.uint32(code)]
    if not slot:
        return top
    space.tallies[np.uint32(code)] = slot + 2
    pool[np.uint64(slot)], pool[np.uint64(slot + 1)] = row, top
    pool[np.uint64(top + KEY)], pool[np.uint64(top + ITS_CODE)], pool[np.uint64(top + ENTRY)] = key, code, entry
    return top + CELL


@InnerKernel
def _is_new(space: Workspace, code: int) -> bool:
    """Whether this is the code's first entry since the clock moved on."""
    is_new = space.marks[np.uint32(code)] != space.clock[0]
    space.marks[np.uint32(code)] = space.clock[0]
    return bool(is_new)


@InnerKernel
def scan_records(database: Database, is_windowed: bool, space: Workspace, pool: Ints, top: int) -> int:
    """For the empty prefix. Like its kin it counts if `top` is 0, and gives the number of codes met.

    Otherwise it writes rows from there, and gives their end.
    """
    met = 0
    for record in range(len(database.weights)):
        start, end = database.steps[database.records[record]], database.steps[database.records[record + 1]]
        if not top:
            for entry in range(start, end):
                is_last = database.next_same[entry] == database.size
                if is_last or is_windowed:
                    met = _tallied(space, database.codes[entry], (database.weights[record] * is_last << 32) + 1, met)
            continue
        row, top = top, top + HEAD
        for entry in range(start, end):
            if is_windowed:
                top = _written(space, pool, row, top, database.step_of[entry], database.codes[entry], entry)
            space.met[database.codes[start + end - 1 - entry]] = start + end - 1 - entry  # in the end, its first
        for entry in range(end - 1, end if is_windowed else start - 1, -1):
            if database.next_same[entry] == database.size:
                top = _written(space, pool, row, top, entry, database.codes[entry], space.met[database.codes[entry]])
        pool[row], pool[row + 1] = record, top
    return top or met


@InnerKernel
def scan_inherited(
    database: Database, space: Workspace, pool: Ints, task: Ints, length: int, ways: tuple[bool, bool], top: int
) -> int:
    """For the prefix that `task` has made, which has `length` steps. `ways` allow a new step, and joining the last."""
    met, size, has_sets = 0, database.size, len(database.codes) > database.size
    for occurrence in range(task[START], task[END], 2):
        parent, matched = pool[np.uint64(occurrence)], pool[np.uint32(pool[np.uint64(occurrence + 1)] + ENTRY)]
        record, cell, end = pool[np.uint32(parent)], parent + HEAD, pool[np.uint32(parent + 1)] * ways[0]
        passed = database.steps[np.uint32(database.step_of[np.uint32(matched)] + 1)] if has_sets else matched + 1
        amount, row = (database.weights[np.uint32(record)] << 32) + 1, top
        if top:
            top += HEAD
            while cell < end and pool[np.uint64(cell + KEY)] >= passed:
                code, entry = pool[np.uint64(cell + ITS_CODE)], pool[np.uint64(cell + ENTRY)]
                if space.tallies[np.uint32(code)]:
                    while entry < passed:
                        entry = database.next_same[np.uint32(entry)]
                    top = _written(space, pool, row, top, pool[np.uint64(cell + KEY)], code, entry)
                cell += CELL
        else:
            while cell < end and pool[np.uint64(cell + KEY)] >= passed:
                met = _tallied(space, pool[np.uint64(cell + ITS_CODE)], amount, met)
                cell += CELL
        if ways[1]:
            space.clock[0] += 1
            first, last = space.starts[length - 1], space.starts[length]
            while matched < size:
                step = database.step_of[np.uint32(matched)]
                if last - first == 1 or holds(database, step, space.items, first, last):
                    for entry in range(matched + 1, database.steps[np.uint32(step + 1)]):
                        code = database.codes[np.uint64(entry + size)]
                        if not _is_new(space, code):
                            continue
                        if top:
                            top = _written(space, pool, row, top, -1, code, entry)
                        else:
                            met = _tallied(space, code, amount, met)
                matched = database.next_same[np.uint32(matched)]
        if top:
            pool[np.uint64(row)], pool[np.uint64(row + 1)] = record, top
    return top or met


@InnerKernel
def scan_windows(
    database: Database, limits: Constraints, space: Workspace, pool: Ints, task: Ints, may_grow: bool, top: int
) -> int:
    """The same, with every entry in reach. Its key is the step at which its occurrence began.

    A step is reached from the nearest occurrence before it, which also began latest.
    """
    met = row = 0
    for occurrence in range(task[START], task[END], 2):
        parent, cell = pool[occurrence], pool[occurrence + 1]
        record, origin, matched = pool[parent], pool[cell + KEY], pool[cell + ENTRY]
        if occurrence == task[START] or pool[occurrence - 2] != parent:
            row, top = top, top and top + HEAD
            space.clock[0] += 1
        step = database.step_of[matched]
        last = min(database.records[record + 1] - 1, np.int64(step) + limits.max_gap * may_grow)
        if occurrence + 2 < task[END] and pool[occurrence + 2] == parent:
            last = min(last, database.step_of[pool[pool[occurrence + 3] + ENTRY]])
        for entry in range(matched + 1, database.steps[last + 1]):
            if limits.within >= 0 and database.times[database.step_of[entry]] - database.times[origin] > limits.within:
                break
            code = database.codes[entry + database.size * (database.step_of[entry] == step)]
            if top:
                top = _written(space, pool, row, top, origin, code, entry)
            else:
                met = _tallied(space, code, (database.weights[record] * _is_new(space, code) << 32) + 1, met)
        if top:
            pool[row], pool[row + 1] = record, top
    return top or met


@InnerKernel
def push_frequent(space: Workspace, met: int, min_count: int, stack: Ints, depth: int, top: int) -> tuple[int, int]:
    """Makes a task and room for a bucket for each frequent code. Gives their number, and the end of the buckets.

    The code met last, which comes earliest in its record, is on top. So long sequences are met soon.
    """
    pushed = 0
    for index in range(met):
        code = space.met[index]
        tally, space.tallies[code] = space.tallies[code], 0
        if tally >> 32 >= min_count:
            task, space.tallies[code] = stack[pushed * TASK :], top
            task[CODE], task[COUNT], task[START], task[DEPTH] = code, tally >> 32, top, depth
            top += 2 * (tally & _LOW)
            task[END] = top
            pushed += 1
    return pushed, top


@InnerKernel
def release(space: Workspace, stack: Ints, pushed: int, top: int) -> None:
    """Once their buckets are filled, tells the new tasks where the pool is free."""
    for index in range(pushed):
        stack[index * TASK + TOP] = top
        space.tallies[stack[index * TASK + CODE]] = 0
