"""The records as a search needs them: only frequent items, and equal records merged."""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import Ints, Kernel, Ragged, Sequences

UNBOUNDED = (1 << 31) - 1


class Constraints(NamedTuple):
    """`within` is -1 if there is none, and so are the items `first` and `last`."""

    min_count: int
    min_length: int
    max_length: int
    max_gap: int
    within: int
    first: int
    last: int
    is_closed: bool
    is_windowed: bool  # with a gap or a time limit, every occurrence of a prefix matters, and not only the first


class Database(NamedTuple):
    """Record `r` has the steps from `records[r]`, and step `s` the entries from `steps[s]`, in rising order of item.

    `codes[e]` is the item of an entry, which starts a new step. Where steps have several items, `codes[e + size]` is
    `item + width`, for joining the last step of a prefix. `next_same` leads to an item's next entry in
    its record, or to `size`.
    """

    records: Ints
    weights: Ints
    steps: Ints
    times: Ints
    codes: Ints
    step_of: Ints
    next_same: Ints
    size: int
    width: int
    longest: int  # the entries of a record


def prepare(sequences: Sequences, constraints: Constraints) -> tuple[Database, Constraints, Ints]:
    """Also gives the constraints in the database's item numbers, and the dataset's item for each of those."""
    offsets, items = sequences.offsets, sequences.items
    frequencies, ends = _survey(offsets, items, constraints.last)
    kept = np.flatnonzero(frequencies >= constraints.min_count)
    # A sequence grows in rising order within a step, so it can only start with the item that is lowest.
    kept = kept[np.argsort(kept != constraints.first, kind="stable")]
    numbers = np.full(items.width, -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    is_timed = constraints.within >= 0 and sequences.times is not None
    times = sequences.times.values if sequences.times and is_timed else np.empty(0, np.int64)
    packed = _packed(offsets, ends, items, numbers, constraints.max_gap < UNBOUNDED or is_timed)
    if is_timed:
        weights = np.ones(len(packed), np.int64)
        times = times[np.arange(len(times)) < ends[sequences.records]]
    else:
        places, packed = packed.distinct_rows()
        weights = np.bincount(places, minlength=len(packed))
    first, last = (-1 if item < 0 else int(numbers[item]) for item in (constraints.first, constraints.last))
    records, steps, codes, step_of, next_same = _unpacked(packed, int(np.count_nonzero(packed.values >= 0)), len(kept))
    longest = int(np.diff(steps[records]).max(initial=0))
    has_sets = bool((np.diff(steps) > 1).any())
    codes = np.concatenate([codes, codes + len(kept)]) if has_sets else codes
    database = Database(records, weights, steps, times, codes, step_of, next_same, len(step_of), len(kept), longest)
    return database, constraints._replace(first=first, last=last), kept


@Kernel
def _survey(offsets: Ints, items: Ragged, last: int) -> tuple[Ints, Ints]:
    """The records of each item, and where each record ends: after the last step that has the item `last`, if any."""
    frequencies, seen_in = np.zeros(items.width, np.int64), np.full(items.width, -1, np.int64)
    ends = offsets[1:].copy()
    for record in range(len(ends)):
        if last >= 0:
            entry = items.offsets[ends[record]] - 1
            while entry >= items.offsets[offsets[record]] and items.values[entry] != last:
                entry -= 1
            while ends[record] > offsets[record] and items.offsets[ends[record] - 1] > entry:
                ends[record] -= 1
        for entry in range(items.offsets[offsets[record]], items.offsets[ends[record]]):
            item = np.uint32(items.values[np.uint64(entry)])
            frequencies[item] += seen_in[item] != record
            seen_in[item] = record
    return frequencies, ends


@Kernel
def _packed(offsets: Ints, ends: Ints, items: Ragged, numbers: Ints, keeps_empty: bool) -> Ragged:
    """Each record as a row of its items, with -1 after each step."""
    values = np.empty(len(items.values) + len(items.offsets), np.int32)
    rows, size = np.zeros(len(offsets), np.int64), 0
    for record in range(len(ends)):
        for step in range(offsets[record], ends[record]):
            start = size
            for entry in range(items.offsets[step], items.offsets[step + 1]):
                number = numbers[np.uint32(items.values[np.uint64(entry)])]
                values[np.uint64(size)] = number
                size += number >= 0
                if number == 0:
                    for place in range(size - 1, start, -1):
                        values[place], values[place - 1] = values[place - 1], 0
            values[np.uint64(size)] = -1
            size += keeps_empty or size > start
        rows[record + 1] = size
    return Ragged(rows, values[:size], items.width)


@Kernel
def _unpacked(packed: Ragged, size: int, width: int) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    records, steps = np.zeros(len(packed.offsets), np.int32), np.zeros(len(packed.values) - size + 1, np.int32)
    codes, step_of, next_same = np.empty(size, np.int32), np.empty(size, np.int32), np.full(size, size, np.int32)
    latest, step, entry = np.full(width, -1, np.int32), 0, 0
    for record in range(len(records) - 1):
        start = entry
        for place in range(packed.offsets[record], packed.offsets[record + 1]):
            item = packed.values[place]
            if item < 0:
                step += 1
                steps[step] = entry
                continue
            codes[entry], step_of[entry] = item, step
            if latest[item] >= start:
                next_same[latest[item]] = entry
            latest[item] = entry
            entry += 1
        records[record + 1] = step
    return records, steps, codes, step_of, next_same
