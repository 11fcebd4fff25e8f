"""UP-Trees: prefix trees of records whose nodes carry utilities, and the conditional trees made of them.

A node's `utility` sums, over its records, the utility of the path down to it. A header stands for an
item in one tree: it chains the item's nodes from `first` by `link`, and sums their counts and
utilities. That sum, `estimate`, bounds every itemset of the item and those above it.
"""

from typing import Any, NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Ragged, stopped
from xarframe_tku.structs import Structs

# `top` is the header's node below the root. `miu` and `mau` are the item's least and greatest utility in a record.
# `local` and `heir` serve while a conditional tree is made: the item's path utility, and its header there.
HEADER = np.dtype(
    [(name, "i8") for name in ("item", "miu", "mau", "first", "top", "count", "estimate", "local", "heir")]
)
NODE = np.dtype([(name, "i8") for name in ("header", "parent", "child", "sibling", "link", "count", "utility")])
# A tree's headers lie from `start` to `end`, and its nodes end at `nodes`. `header` is the one being visited.
# `miu` and `mau` are the sums over the items on which the tree is conditional.
TREE = np.dtype([(name, "i8") for name in ("start", "end", "nodes", "header", "miu", "mau")])


class Forest(NamedTuple):
    """The global tree and, after it, the conditional tree at each depth."""

    trees: Structs
    headers: Structs
    nodes: Structs
    path: Ints


@InnerKernel
def build_global_tree(forest: Forest, records: Ragged, units: Ints, stop: Ints) -> None:
    """Build the global tree. A node gets nothing of the items below it (DGN)."""
    tree = forest.trees[0]
    tree["nodes"] = 0
    for header in range(tree["end"]):
        _clear(forest.headers[header])
    for record in range(len(records.offsets) - 1):
        if stopped(stop):
            return
        node, utility = -1, 0
        for entry in range(records.offsets[record], records.offsets[record + 1]):
            utility += units[entry]
            node = _insert(forest, tree, node, np.int64(records.values[entry]), 1, utility)


@InnerKernel
def build_conditional_tree(forest: Forest, depth: int, threshold: int) -> None:
    """Build the next tree of the paths above the visited header's nodes.

    Items whose paths are worth less than the threshold go (DLU), and a node gets nothing of the items
    below it (DLN). Their true shares are unknown by now, so the least possible is taken off.
    """
    headers, nodes, tree = forest.headers, forest.nodes, forest.trees[depth + 1]
    _choose_headers(forest, depth, threshold)
    leaf = headers[forest.trees[depth]["header"]]["first"]
    while leaf >= 0:
        count, utility, above, length = nodes[leaf]["count"], nodes[leaf]["utility"], nodes[leaf]["parent"], 0
        while above >= 0:
            header = headers[nodes[above]["header"]]
            utility -= header["miu"] * count
            if header["heir"] >= 0:
                forest.path[length] = header["heir"]
                length += 1
            above = nodes[above]["parent"]
        node = -1
        for step in range(length - 1, -1, -1):
            utility += headers[forest.path[step]]["miu"] * count
            node = _insert(forest, tree, node, forest.path[step], count, utility)
        leaf = nodes[leaf]["link"]


@InnerKernel
def _choose_headers(forest: Forest, depth: int, threshold: int) -> None:
    """Start the next tree, with a header for each item above the visited one whose paths reach the threshold.

    The heirs keep their order, so a path in the new tree runs as it did in the old. `local` ends as 0 again.
    """
    headers, nodes, parent, tree = forest.headers, forest.nodes, forest.trees[depth], forest.trees[depth + 1]
    visited = headers[parent["header"]]
    leaf = visited["first"]
    while leaf >= 0:
        above = nodes[leaf]["parent"]
        while above >= 0:
            headers[nodes[above]["header"]]["local"] += nodes[leaf]["utility"]
            above = nodes[above]["parent"]
        leaf = nodes[leaf]["link"]
    tree["start"] = tree["end"] = tree["header"] = parent["end"]
    tree["nodes"] = parent["nodes"]
    tree["miu"], tree["mau"] = parent["miu"] + visited["miu"], parent["mau"] + visited["mau"]
    for number in range(parent["start"], parent["header"]):
        old = headers[number]
        old["heir"] = -1
        if old["local"] >= threshold:
            old["heir"], new = tree["end"], headers[tree["end"]]
            new["item"], new["miu"], new["mau"] = old["item"], old["miu"], old["mau"]
            _clear(new)
            tree["end"] += 1
        old["local"] = 0


@InnerKernel
def _clear(header: Any) -> None:
    header["first"] = header["top"] = -1
    header["count"] = header["estimate"] = header["local"] = 0


@InnerKernel
def _insert(forest: Forest, tree: Any, parent: int, number: Any, count: int, utility: int) -> int:
    """Add to the child of `parent`, or of the root for -1, that has header `number`. Returns that child."""
    nodes, header = forest.nodes, forest.headers[number]
    child = header["top"] if parent < 0 else nodes[parent]["child"]
    while child >= 0 and nodes[child]["header"] != number:
        child = nodes[child]["sibling"]
    if child < 0:
        child, node = tree["nodes"], nodes[tree["nodes"]]
        tree["nodes"] += 1
        node["header"], node["parent"], node["link"] = number, parent, header["first"]
        node["child"], node["sibling"], node["count"], node["utility"] = -1, -1, 0, 0
        header["first"] = child
        if parent < 0:
            header["top"] = child
        else:
            node["sibling"] = nodes[parent]["child"]
            nodes[parent]["child"] = child
    nodes[child]["count"] += count
    nodes[child]["utility"] += utility
    header["count"] += count
    header["estimate"] += utility
    return int(child)
