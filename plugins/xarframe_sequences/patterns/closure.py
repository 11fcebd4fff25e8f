"""Whether a longer sequence is in the same records."""

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Kernel, Mask, Ragged, stopped
from xarframe_sequences.patterns.database import Constraints, Database
from xarframe_sequences.patterns.projection import END, START, TOP, Workspace, holds


@InnerKernel
def has_room(
    database: Database, limits: Constraints, space: Workspace, pool: Ints, task: Ints, length: int, is_whole: bool
) -> bool:
    """Whether one more item fits at the same place of the prefix in all its records, as in BIDE (Wang and Han, 2004).

    It looks in the `whole` records, or only up to the prefix's first occurrence. An item that fits there also fits into
    every extension, so none of them is closed.
    """
    rows, placed = (task[END] - task[START]) // 2, 0
    may_grow = length < limits.max_length if is_whole else database.longest <= limits.max_length
    for gap in range(length - 1 + is_whole, -1, -1):  # the one before this step of the prefix
        only = limits.first if gap == 0 else limits.last if gap == length else -1
        may_join = len(database.codes) > database.size and gap < length - 1 + is_whole
        clock, fitting = space.clock[0], 0
        space.clock[0] += rows + 1
        for row in range(rows):
            bounds = task[TOP] + 2 * (length + 1) * row
            if row == placed:
                record = pool[pool[task[START] + 2 * row]]
                _place(database, space, record, length, is_whole, pool[bounds:])
                placed += 1
            start, end, fitting = pool[bounds + gap], pool[bounds + length + 1 + gap], 0
            for entry in range(database.steps[start], database.steps[end] if may_grow else 0):
                if only < 0 or database.codes[entry] == only:
                    fitting += _advanced(space, database.codes[entry], clock, row)
            for step in range(start, end + 1 if may_join else 0):
                member, members_end = space.starts[gap], space.starts[gap + 1]
                if holds(database, step, space.items, member, members_end):
                    for entry in range(database.steps[step], database.steps[step + 1]):
                        if member < members_end and database.codes[entry] == space.items[member]:
                            member += 1
                        else:
                            fitting += _advanced(space, database.codes[entry] + database.width, clock, row)
            if not fitting:
                break
        if fitting:
            return True
    return False


@InnerKernel
def _advanced(space: Workspace, code: int, clock: int, row: int) -> int:
    """Marks a code as seen in this row, if it was in all rows before."""
    if row and space.marks[code] != clock + row:
        return 0
    space.marks[code] = clock + row + 1
    return 1


@InnerKernel
def _place(database: Database, space: Workspace, record: int, length: int, is_whole: bool, bounds: Ints) -> None:
    """Where each gap starts, with the prefix as early as can be, and then where each ends, with it as late."""
    step = bounds[0] = database.records[record]
    for index in range(length):
        while not holds(database, step, space.items, space.starts[index], space.starts[index + 1]):
            step += 1
        step += 1
        bounds[index + 1] = step
    step = bounds[2 * length + 1] = database.records[record + 1] if is_whole else step
    for index in range(length - 1, -1, -1):
        step -= 1
        while not holds(database, step, space.items, space.starts[index], space.starts[index + 1]):
            step -= 1
        bounds[length + 1 + index] = step


@Kernel
def are_maximal(offsets: Ints, steps: Ragged, groups: Ints, stop: Ints) -> Mask:
    """Which sequences are in no other of their group. Each group's come together, those with most items first."""
    maximal, kept, size = np.zeros(len(groups), np.bool_), np.empty(len(groups), np.int64), 0
    for row in range(len(groups)):
        if stopped(stop):
            break
        size = size if row and groups[row] == groups[row - 1] else 0
        maximal[row] = True
        for other in kept[:size]:
            if _contains(offsets, steps, other, row):
                maximal[row] = False
                break
        if maximal[row]:
            kept[size] = row
            size += 1
    return maximal


@InnerKernel
def _contains(offsets: Ints, steps: Ragged, outer: int, inner: int) -> bool:
    wanted = offsets[inner]
    for step in range(offsets[outer], offsets[outer + 1]):
        member, end = steps.offsets[wanted], steps.offsets[wanted + 1]
        for entry in range(steps.offsets[step], steps.offsets[step + 1]):
            if member < end and steps.values[entry] == steps.values[member]:
                member += 1
        wanted += member == end
        if wanted == offsets[inner + 1]:
            return True
    return False
