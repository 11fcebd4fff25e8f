"""Tests whether a rule is more confident than all its simpler versions."""

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.mining.joins.graph import Graph
from xarframe.mining.joins.semijoins import Trail, count_within, narrow
from xarframe.runtime.kernel import Kernel, stopped


@Kernel
def improves(
    graph: Graph,
    antecedent: Ints,
    everything: Ints,
    consequent: Ints,
    counts: tuple[int, int],
    trail: Trail,
    stop: Ints,
) -> bool:
    """Whether the rule's `counts`, of both sides and of the antecedent, beat each non-empty part of the antecedent.

    `everything` is the state of no items, and `consequent` that of the consequent. The parts are walked depth first:
    `states[d]` has the states of a part of `d` items without and with the consequent, and `chosen[d]` its next item.
    """
    size = len(antecedent)
    states, chosen = np.empty((size + 1, 2, len(everything)), np.int64), np.zeros(size + 1, np.int64)
    for word in range(len(everything)):
        states[0, 0, word], states[0, 1, word] = everything[word], consequent[word]
    depth = 0
    while depth >= 0 and not stopped(stop):
        if chosen[depth] == size or depth == size - 1:
            depth -= 1
            continue
        for part in range(2):
            narrow(graph, antecedent[chosen[depth]], states[depth, part], states[depth + 1, part], trail)
        chosen[depth] += 1
        chosen[depth + 1] = chosen[depth]
        depth += 1
        left, both = count_within(graph, states[depth, 0], states[depth, 1])
        if both * counts[1] >= counts[0] * left:
            return False
    return True
