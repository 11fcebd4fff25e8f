"""Grows the tree. Each node owns a stretch of the members, which a split sorts into its branches."""

from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Ragged, Run, stopped
from xarframe_id3.entropy import TESTED_ITEM, Scoring, Tally, best_field, rate_node
from xarframe_id3.examples import NO_ITEM, RECORD_BITS, RECORD_MASK, Examples, Fields, item_between
from xarframe_id3.nodes import (
    COLUMNS,
    CORRECT,
    COUNT,
    DEPTH,
    FIELD,
    ITEM,
    PARENT,
    PREDICTION,
    START,
    TESTED,
    breadth_first,
)
from xarframe_id3.options import Id3Options

# A subtree of up to so many records stays in the cache, and is grown in one go. Larger nodes wait for a new round.
_SMALL_SUBTREE = 5_000
_LEAST_TASK = 10_000
_TASKS_PER_JOB = 4
_BYTES_PER_RECORD = 24 + 3 * 2 * 4 * COLUMNS  # members, and three copies of at most two nodes


class _Round(NamedTuple):
    """A round copies its stretches from `before` to `members` and sorts them there, so a task can start again."""

    before: Ints
    members: Ints
    max_depth: int
    small_subtree: int


class _Scratch(NamedTuple):
    branches: Ints
    sorted_members: Ints


def grow_tree(examples: Examples, scoring: Scoring, options: Id3Options, run: Run) -> Ints:
    """The nodes in breadth-first order."""
    size = len(examples.members)
    run.check_memory(size * _BYTES_PER_RECORD, "growing the tree", "Mine fewer records.")
    root = np.zeros((1, COLUMNS), np.int32)
    root[0, [PARENT, ITEM, TESTED, COUNT]] = -1, NO_ITEM, NO_ITEM, size
    _find_majority(examples.members, root, 0)
    small = min(_SMALL_SUBTREE, max(_LEAST_TASK // 4, size // 16))  # so that a middling tree is shared out, too
    this = _Round(examples.members.copy(), np.empty(size, np.int64), options.max_depth or size, small)
    parts, total = [root], 1
    seeds, numbers = root, np.zeros(1, np.int64)
    while len(seeds):
        tasks = _shares(seeds[:, COUNT], run.jobs)
        work = partial(_grow_share, examples, scoring, this, run.stop)
        waiting, waiting_numbers = [], []
        for task, grown in zip(tasks, run.map(work, [seeds[task] for task in tasks], "Growing"), strict=True):
            own_numbers = np.concatenate([numbers[task], np.arange(total, total + len(grown))])
            grown[:, PARENT] = own_numbers[grown[:, PARENT]]
            large = np.flatnonzero(grown[:, COUNT] > this.small_subtree)
            waiting.append(grown[large])
            waiting_numbers.append(large + total)
            parts.append(grown)
            total += len(grown)
        seeds, numbers = np.concatenate(waiting), np.concatenate(waiting_numbers)
        this = this._replace(before=this.members, members=this.before)
    return breadth_first(np.concatenate(parts), options.prune)


def _shares(sizes: Ints, jobs: int) -> list[Ints]:
    """Runs of nodes with about the same number of records."""
    total = int(sizes.sum())
    count = max(1, min(jobs * _TASKS_PER_JOB, total // _LEAST_TASK))
    share = (np.cumsum(sizes) - sizes // 2 - 1) * count // total
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(share)) + 1)


def _grow_share(examples: Examples, scoring: Scoring, this: _Round, stop: Ints, seeds: Ints) -> Ints:
    """The new nodes below the seeds. Their parents are numbered as if the seeds stood before them."""
    # Every split has two branches or more, so n records give fewer than 2n nodes.
    nodes = np.empty((len(seeds) + 2 * int(seeds[:, COUNT].sum()), COLUMNS), np.int32)
    nodes[: len(seeds)] = seeds
    largest = int(seeds[:, COUNT].max())
    scratch = _Scratch(np.empty(largest, np.int32), np.empty(largest, np.int64))
    tally = Tally.empty(examples.fields)
    used = _grow(examples.baskets, examples.fields, scoring, this, tally, scratch, nodes, len(seeds), stop)
    return nodes[len(seeds) : used]


@InnerKernel
def _grow(
    baskets: Ragged,
    fields: Fields,
    scoring: Scoring,
    this: _Round,
    tally: Tally,
    scratch: _Scratch,
    nodes: Ints,
    seeds: int,
    stop: Ints,
) -> int:
    """Splits each seed, and then its small descendants, which queue up in `nodes`. Returns the rows used."""
    used = seeds
    for seed in range(seeds):
        for position in range(nodes[seed, START], nodes[seed, START] + nodes[seed, COUNT]):
            this.members[np.uint64(position)] = this.before[np.uint64(position)]
        node, following = seed, used
        while node < used and not stopped(stop):
            start, size = nodes[node, START], nodes[node, COUNT]
            may_split = nodes[node, CORRECT] < size and size // 2 >= scoring.min_size
            if may_split and nodes[node, DEPTH] < this.max_depth and (node == seed or size <= this.small_subtree):
                members = this.members[start : start + size]
                rate_node(baskets, members, fields, scoring, tally)
                field = best_field(fields, scoring, tally.splits)
                if field >= 0:
                    used = _split(baskets, members, fields, field, tally, scratch, nodes, node, used)
            node = following
            following += 1
    return used


@InnerKernel
def _split(
    baskets: Ragged,
    members: Ints,
    fields: Fields,
    field: int,
    tally: Tally,
    scratch: _Scratch,
    nodes: Ints,
    node: int,
    used: int,
) -> int:
    """Adds the node's children. A counting sort is stable, so each child's members still rise."""
    tested = tally.splits[field, TESTED_ITEM]
    start, end = (fields.starts[field], fields.ends[field]) if tested == NO_ITEM else (tested, tested + 1)
    places, branches = tally.in_class, tally.class_items
    count = _count_branches(baskets, members, start, end, tally, scratch.branches)
    _sort(branches, count)
    place = 0
    for index in range(count):
        child, branch = used + index, branches[index]
        nodes[child, PARENT], nodes[child, DEPTH] = node, nodes[node, DEPTH] + 1
        nodes[child, FIELD], nodes[child, TESTED] = field, tested
        nodes[child, ITEM] = NO_ITEM if branch == end else branch
        nodes[child, START], nodes[child, COUNT] = nodes[node, START] + place, places[branch]
        places[branch] = place
        place += nodes[child, COUNT]
    for position in range(len(members)):
        own = np.uint32(scratch.branches[position])
        scratch.sorted_members[np.uint32(places[own])] = members[position]
        places[own] += 1
    for position in range(len(members)):
        members[position] = scratch.sorted_members[position]
    for index in range(count):
        last = places[branches[index]]
        _find_majority(members[last - nodes[used + index, COUNT] : last], nodes, used + index)
        places[branches[index]] = 0
    return used + count


@InnerKernel
def _count_branches(baskets: Ragged, members: Ints, start: int, end: int, tally: Tally, branches: Ints) -> int:
    """A member's branch is its item, or `end` for none. Lists and counts them in the tally's idle class arrays."""
    count = 0
    for position in range(len(members)):
        item = item_between(baskets, members[position] & RECORD_MASK, start, end)
        branch = np.uint32(end if item == NO_ITEM else item)
        branches[position] = branch
        if not tally.in_class[branch]:
            tally.class_items[count] = branch
            count += 1
        tally.in_class[branch] += 1
    return count


@InnerKernel
def _sort(values: Ints, count: int) -> None:
    """Shell's sort: quick on the usual handful of values, good enough on a million, and quick to compile."""
    gap = count
    while gap > 1:
        gap = 1 if gap < 12 else gap * 4 // 9 | 1
        for index in range(gap, count):
            value, place = values[index], index
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value


@InnerKernel
def _find_majority(members: Ints, nodes: Ints, node: int) -> None:
    """The longest run of one class. The first wins a tie, and has the smaller text."""
    prediction = current = -1
    longest = length = 0
    for position in range(len(members)):
        label = members[position] >> RECORD_BITS
        length = length + 1 if label == current else 1
        current = label
        if length > longest:
            prediction, longest = label, length
    nodes[node, PREDICTION], nodes[node, CORRECT] = prediction, longest
