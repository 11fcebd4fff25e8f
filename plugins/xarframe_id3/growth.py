"""Grows the tree: large nodes a level at a time, to share out their children, and small ones to the leaves."""

from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Run, stopped
from xarframe_id3.entropy import Scoring, Tally, best_field, rate_node
from xarframe_id3.examples import NO_ITEM, Fields
from xarframe_id3.nodes import COLUMNS, CORRECT, COUNT, DEPTH, END, FIRST, ITEM, PARENT, START, TESTED, breadth_first
from xarframe_id3.options import Id3Options
from xarframe_id3.splitting import find_majority, split_node
from xarframe_id3.thresholds import Lists, Scratch, rate_thresholds

_LEAST_TASK = 10_000
_TASKS_PER_JOB = 4


class _Growth(NamedTuple):
    """A node's records are in `even` or `odd`, by its depth. Its children's take the same stretch of the other."""

    even: Ints
    odd: Ints
    lists: Lists
    fields: Fields
    scoring: Scoring
    max_depth: int
    small: int


def grow_tree(stream: Ints, lists: Lists, fields: Fields, scoring: Scoring, options: Id3Options, run: Run) -> Ints:
    """The nodes in breadth-first order. This overwrites the packed records in `stream`, and the lists."""
    root = np.zeros((1, COLUMNS), np.int32)
    root[0, [PARENT, ITEM, TESTED, END]] = -1, NO_ITEM, NO_ITEM, len(stream)
    find_majority(stream, root, 0)
    size = int(root[0, COUNT])
    small = size if run.jobs == 1 else max(_LEAST_TASK, size // (run.jobs * _TASKS_PER_JOB))
    growth = _Growth(stream, np.empty_like(stream), lists, fields, scoring, options.max_depth or size, small)
    parts, total = [root], 1
    seeds, numbers = root, np.zeros(1, np.int64)
    while len(seeds):
        tasks = _shares(seeds[:, COUNT], run.jobs)
        answers = run.map(partial(_grow_share, growth, run.stop), [seeds[task] for task in tasks], "Growing")
        next_seeds, next_numbers = [], []
        for task, (grown, waiting) in zip(tasks, answers, strict=True):
            grown[:, PARENT] = np.append(numbers[task], np.arange(total, total + len(grown)))[grown[:, PARENT]]
            next_seeds.append(grown[waiting])
            next_numbers.append(waiting + total)
            parts.append(grown)
            total += len(grown)
        seeds, numbers = np.concatenate(next_seeds), np.concatenate(next_numbers)
    return breadth_first(np.concatenate(parts), options.prune)


def _shares(sizes: Ints, jobs: int) -> list[Ints]:
    """Runs of nodes with about the same number of records."""
    total = int(sizes.sum())
    count = max(1, min(jobs * _TASKS_PER_JOB, total // _LEAST_TASK))
    share = (np.cumsum(sizes) - sizes // 2 - 1) * count // total
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(share)) + 1)


def _grow_share(growth: _Growth, stop: Ints, seeds: Ints) -> tuple[Ints, Ints]:
    """The new nodes, with parents numbered as if the seeds stood before them, and which wait for the next round."""
    # Every split has two branches or more, so n records give fewer than 2n nodes.
    nodes = np.empty((len(seeds) + 2 * int(seeds[:, COUNT].sum()), COLUMNS), np.int32)
    nodes[: len(seeds)] = seeds
    scratch, queue = Scratch.empty(seeds[:, COUNT].max()), np.array([0, len(seeds)], np.int64)
    _grow(growth, Tally.empty(growth.fields), scratch, nodes, len(seeds), queue, stop)
    grown = nodes[len(seeds) : queue[1]]
    return grown, np.flatnonzero(nodes[:, COUNT][grown[:, PARENT]] > growth.small)


@InnerKernel
def _grow(growth: _Growth, tally: Tally, scratch: Scratch, nodes: Ints, seeds: int, queue: Ints, stop: Ints) -> None:
    """Splits the nodes from `queue[0]` up to `queue[1]`, where their children join. A second call carries on."""
    while queue[0] < queue[1] and not stopped(stop):
        node = queue[0]
        size, depth = nodes[node, COUNT], nodes[node, DEPTH]
        may_split = nodes[node, CORRECT] < size and size // 2 >= growth.scoring.min_size and depth < growth.max_depth
        if may_split and (node < seeds or nodes[nodes[node, PARENT], COUNT] <= growth.small):
            stream, target = (growth.odd, growth.even) if depth & 1 else (growth.even, growth.odd)
            source = stream[nodes[node, START] : nodes[node, END]]
            rate_node(source, growth.fields, growth.scoring, tally)
            lists, first = growth.lists, nodes[node, FIRST]
            if len(lists.about):
                rate_thresholds(source, lists, depth & 1, first, growth.scoring, scratch, tally.splits)
            field = best_field(growth.scoring, tally.splits)
            if field >= 0:
                queue[1] = split_node(
                    source, target, lists, growth.fields, field, tally, scratch, nodes, node, queue[1]
                )
        queue[0] += 1
