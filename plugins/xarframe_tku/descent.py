"""The depth-first walk of the one-phase search. All its state is in arrays, so it can pause and go on."""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, stopped
from xarframe_tku.projection import Scratch, Store, add_local_utilities, copy_rows, index_rows, open_branches
from xarframe_tku.structs import Structs

# The walk ends at the first item `last`. `found` and `items` are how much of the batch is used.
# The `needed_` fields say how large the stack must be for the next step.
STATE = np.dtype(
    [(name, "i8") for name in ("depth", "last", "found", "items", "needed_entries", "needed_rows", "needed_branches")]
)
_WORK_BETWEEN_REPORTS = 100_000


class Batch(NamedTuple):
    """Itemsets that reached the threshold. Their items stand one after the other."""

    items: Ints
    lengths: Ints
    counts: Ints
    utilities: Ints


class Walk(NamedTuple):
    """`levels[0]` is in the whole database, which all threads share. The others are in `stack`."""

    state: Structs
    levels: Structs
    path: Ints
    stack: Store
    scratch: Scratch
    batch: Batch


@InnerKernel
def descend(whole: Store, walk: Walk, threshold: Ints, stop: Ints) -> bool:
    """Visit branches until all are done, which returns True, or until the batch or the stack needs attention."""
    state, work = walk.state[0], 0
    while not stopped(stop):
        depth = state["depth"]
        level, source = walk.levels[depth], walk.stack if depth else whole
        if not depth and level["branch"] < state["last"]:
            return True
        if level["branch"] == level["end"]:
            state["depth"] -= 1
            _leave_branch(walk, level["best"], threshold[0])
            continue
        branch = source.branches[level["branch"]]
        if branch["bound"] < threshold[0]:
            _leave_branch(walk, 0, threshold[0])
            continue
        if not _has_room(walk, branch["size"], branch["rows"]) or (state["found"] and work > _WORK_BETWEEN_REPORTS):
            break
        work += branch["size"] + 1
        walk.path[depth] = branch["item"]
        if branch["utility"] >= threshold[0]:
            _report(walk, branch["count"], branch["utility"])
        _enter_branch(source, walk, threshold[0])
    return False


@InnerKernel
def _enter_branch(source: Store, walk: Walk, threshold: int) -> None:
    """Put the visited branch's projection on the stack as the next level. `_has_room` must have allowed it."""
    depth = walk.state[0]["depth"]
    parent, level = walk.levels[depth], walk.levels[depth + 1]
    branch = source.branches[parent["branch"]]
    level["start"] = level["end"] = level["branch"] = parent["end"] if depth else 0
    level["rows"], level["entries"], level["best"] = parent["rows"], parent["entries"], branch["utility"]
    add_local_utilities(source, branch["first"], walk.scratch.local)
    open_branches(source, parent, walk.stack, level, walk.scratch, threshold)
    if level["end"] > level["start"]:
        copy_rows(source, branch, walk.stack, level, walk.scratch)
        index_rows(walk.stack, parent["rows"], level["rows"], level["start"], level["end"])
    walk.state[0]["depth"] += 1


@InnerKernel
def _leave_branch(walk: Walk, best: int, threshold: int) -> None:
    """Go on to the next branch, given the best utility in this one.

    Adding a dominant item never hurts an itemset of a later branch, so if its own branch fails,
    they all do. First items are taken backwards: their small subtrees raise the threshold cheaply.
    """
    depth = walk.state[0]["depth"]
    level = walk.levels[depth]
    level["best"] = max(level["best"], best)
    if not depth:
        level["branch"] -= 1
    elif best < threshold and walk.stack.branches[level["branch"]]["dominant"]:
        level["branch"] = level["end"]
    else:
        level["branch"] += 1


@InnerKernel
def _has_room(walk: Walk, entries: int, rows: int) -> bool:
    """Whether the stack can take a projection of this size, and the batch one more itemset.

    The new level has at most one branch for each later sibling. The needs stay in the state, for Python to meet.
    """
    state = walk.state[0]
    level = walk.levels[state["depth"]]
    state["needed_entries"], state["needed_rows"] = level["entries"] + entries + 1, level["rows"] + rows
    state["needed_branches"] = 2 * level["end"] - level["branch"]
    return bool(
        state["needed_entries"] <= len(walk.stack.entries)
        and state["needed_rows"] <= len(walk.stack.rows)
        and state["needed_branches"] <= len(walk.stack.branches)
        and state["found"] < len(walk.batch.lengths)
        and state["items"] + state["depth"] < len(walk.batch.items)
    )


@InnerKernel
def _report(walk: Walk, count: int, utility: int) -> None:
    """Add the itemset on `path` to the batch."""
    state, batch = walk.state[0], walk.batch
    row, length = state["found"], state["depth"] + 1
    for depth in range(length):
        batch.items[state["items"] + depth] = walk.path[depth]
    batch.lengths[row], batch.counts[row], batch.utilities[row] = length, count, utility
    state["found"] += 1
    state["items"] += length
