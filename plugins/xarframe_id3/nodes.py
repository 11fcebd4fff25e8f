"""A tree as a matrix with one row per node. Siblings are adjacent, and come after their parent."""

import numpy as np

from xarframe.plugin import Floats, InnerKernel, Ints, Mask, offsets_of

# A branch leads to the records with ITEM, or with NO_ITEM of those that the parent tests: the items of FIELD,
# or only TESTED where that is an item. The node's records number COUNT, and are packed from START to END.
# At a threshold, ITEM is a side, and TESTED is the nearest rank on it. The sorted lists have the records from FIRST on.
PARENT, FIELD, TESTED, ITEM, START, END, COUNT, DEPTH, PREDICTION, CORRECT, FIRST = range(11)
COLUMNS = 11

_PRUNING_CONFIDENCE = 0.25
_PRUNING_DEVIATIONS = 0.6744897501960817  # a normal variable passes this with that chance
_ROUNDING = 1e-9


def child_offsets(parents: Ints) -> Ints:
    """In breadth-first order, the children of node `n` run from `offsets[n]` up to `offsets[n + 1]`."""
    return offsets_of(np.bincount(parents[1:], minlength=len(parents))) + 1


def breadth_first(nodes: Ints, prune: bool) -> Ints:
    """The tree level by level, an order that does not depend on how the work was shared out."""
    is_cut = np.zeros(len(nodes), bool)
    if prune:
        _cut_back(nodes, _expected_errors(nodes), np.zeros(len(nodes)), is_cut)
    ordered = np.empty_like(nodes)
    first_child, origins = np.zeros((2, len(nodes)), np.int32)
    return ordered[: _arrange(nodes, is_cut, first_child, origins, ordered)]


def _expected_errors(nodes: Ints) -> Floats:
    """C4.5's pessimistic estimate for each node as a leaf: its size times an upper bound on its error rate."""
    size, z = nodes[:, COUNT].astype(np.float64), _PRUNING_DEVIATIONS
    errors = size - nodes[:, CORRECT]
    rate = (errors + 0.5) / size
    wilson = (rate + z * z / (2 * size) + z * np.sqrt((rate * (1 - rate) + z * z / (4 * size)) / size)) / (
        1 + z * z / size
    )
    return size * np.where(errors > 0, wilson, 1 - _PRUNING_CONFIDENCE ** (1 / size))


@InnerKernel
def _cut_back(nodes: Ints, as_leaf: Floats, as_subtree: Floats, is_cut: Mask) -> None:
    """Backwards, a node's children are settled before it. An estimate is never 0, so 0 means no children."""
    for node in range(len(nodes) - 1, -1, -1):
        is_cut[node] = as_subtree[node] == 0 or as_leaf[node] <= as_subtree[node] + _ROUNDING
        if node:
            as_subtree[nodes[node, PARENT]] += as_leaf[node] if is_cut[node] else as_subtree[node]


@InnerKernel
def _arrange(nodes: Ints, is_cut: Mask, first_child: Ints, origins: Ints, ordered: Ints) -> int:
    """`origins` is the queue of a breadth-first walk. Returns the number of nodes that it reaches."""
    for node in range(len(nodes) - 1, 0, -1):
        first_child[nodes[node, PARENT]] = node
    for column in range(COLUMNS):
        ordered[0, column] = nodes[0, column]
    done, reached = 0, 1
    while done < reached:
        node = origins[done]
        child = 0 if is_cut[node] else first_child[node]
        while 0 < child < len(nodes) and nodes[child, PARENT] == node:
            for column in range(COLUMNS):
                ordered[np.uint64(reached), column] = nodes[np.uint64(child), column]
            ordered[reached, PARENT] = done
            origins[reached] = child
            reached += 1
            child += 1
        done += 1
    return reached
