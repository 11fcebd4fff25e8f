"""The strategies that raise the border before any candidate is listed.

Each gives lower bounds for the utilities of distinct itemsets, so the k-th highest is a sound border.
"""

import numpy as np

from xarframe.plugin import Ints
from xarframe_tku.amounts import Amounts
from xarframe_tku.up_tree import Forest
from xarframe_tku.widths import to_numbers


def pre_evaluation(amounts: Amounts) -> Ints:
    """PE: each record's first item with each of its others, summed over the records in which it comes first."""
    baskets, units = amounts.baskets, to_numbers(amounts.units)
    firsts = baskets.offsets[baskets.owners()]
    others = np.flatnonzero(firsts != np.arange(len(units)))
    firsts = firsts[others]
    return _sums_by_pair(baskets.values[firsts], baskets.values[others], units[firsts] + units[others])[2]


def node_utilities(forest: Forest) -> Ints:
    """NU: the path to a node is an itemset, and the node has its utility in some of its records."""
    return to_numbers(forest.nodes["utility"][: forest.trees[0]["nodes"]])


def descendant_mius(forest: Forest) -> Ints:
    """MD: the MIU of each child of the root with each item below it, by their count in that subtree."""
    nodes = forest.nodes[: forest.trees[0]["nodes"]]
    is_below = nodes["parent"] >= 0
    tops = np.where(is_below, nodes["parent"], np.arange(len(nodes)))
    while is_below[tops].any():
        tops = tops[tops]
    top, item, counts = _sums_by_pair(
        nodes["header"][tops[is_below]], nodes["header"][is_below], nodes["count"][is_below]
    )
    mius = to_numbers(forest.headers["miu"])
    return np.asarray((mius[top] + mius[item]) * counts)


def _sums_by_pair(left: Ints, right: Ints, values: Ints) -> tuple[Ints, Ints, Ints]:
    pairs, places = np.unique(left.astype(np.int64) << 32 | right, return_inverse=True)
    sums = np.zeros(len(pairs), values.dtype)
    np.add.at(sums, places, values)
    return pairs >> 32, pairs & 0xFFFF_FFFF, sums
