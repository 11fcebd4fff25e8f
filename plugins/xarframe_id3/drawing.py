"""The tree as text."""

import heapq
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from xarframe.plugin import Ints, Result, counted, printable, to_arrow, to_numpy
from xarframe_id3.nodes import child_offsets

_NODES = 40
_WIDEST_CELL = 72
_DEEPEST_INDENT = 8
_NUMBER = re.compile(r"=(-?\d+(?:\.\d+)?)$")


def draw_tree(result: Result, most: int | None) -> Iterator[str]:
    """At most so many nodes: those with the most records, so that the top of a large tree stays in view."""
    table = result.tables["nodes"]
    offsets, counts = child_offsets(to_numpy(table["parent"])), to_numpy(table["count"])
    shown = _largest_nodes(offsets, counts, most or _NODES)
    root, *others = table.take(to_arrow(shown)).to_pylist()
    others.sort(key=partial(_reading_order, (result.spec or {}).get("return", {})))
    rows = [("", "node", "count", "prediction", "correct"), *_rows([root, *others], offsets)]
    yield ""
    widths = [min(_WIDEST_CELL, max(len(row[column]) for row in rows if row[1])) for column in range(5)]
    for row in rows:
        yield "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, "<>><>", widths, strict=True))
    if len(shown) < len(table):
        yield f"The {len(shown):,} largest nodes, of {len(table):,}. --rows N shows more; -o FILE saves all."
    correct = int(to_numpy(table["correct"])[np.diff(offsets) == 0].sum())
    yield ""
    yield (
        f"Right on {correct / counts[0]:.1%} of the records it learnt from; "
        f"always guessing the commonest class gets {table['correct'][0].as_py() / counts[0]:.1%}."
    )
    if "validation" in result.tables:
        (row,) = result.tables["validation"].to_pylist()
        yield f"Right on {row['accuracy']:.1%} of unseen records, by {row['folds']}-fold cross-validation."
    else:
        yield "For the accuracy on unseen records, set the option folds, for example to 10."


def _largest_nodes(offsets: Ints, counts: Ints, most: int) -> Ints:
    waiting = [(0, 0)]
    shown: list[int] = []
    while waiting and len(shown) < most:
        node = heapq.heappop(waiting)[1]
        shown.append(node)
        children = offsets[node] + np.argsort(-counts[offsets[node] : offsets[node + 1]], kind="stable")[:most]
        for child in children.tolist():
            heapq.heappush(waiting, (-int(counts[child]), child))
    return np.array(shown)


def _rows(nodes: list[dict[str, Any]], offsets: Ints) -> Iterator[tuple[str, ...]]:
    """Depth first, without recursion: a tree can be thousands of levels deep."""
    children: dict[int, list[dict[str, Any]]] = {}
    for node in nodes[1:]:
        children.setdefault(node["parent"], []).append(node)
    stack = [(nodes[0], "", "")]
    while stack:
        node, lead, indent = stack.pop()
        own = children.get(node["id"], [])
        hidden = int(offsets[node["id"] + 1] - offsets[node["id"]]) - len(own)
        if node["depth"] > _DEEPEST_INDENT:
            lead = f"{lead[: 3 * _DEEPEST_INDENT - 3]}depth {node['depth']} {lead[-3:]}"
        text = lead + printable(node["condition"] or "all records")
        if hidden:
            text += f" (+{counted(hidden, 'subtree')})"
        yield text, str(node["id"]), f"{node['count']:,}", printable(node["prediction"]), f"{node['correct']:,}"
        for child in reversed(own):
            branch, below = ("└─ ", "   ") if child is own[-1] else ("├─ ", "│  ")
            stack.append((child, indent + branch, indent + below))


def _reading_order(fields: dict[str, Any], node: dict[str, Any]) -> tuple[float, int]:
    """Bins and numbers rise by value, although their text may not."""
    name, _, value = node["condition"].partition("=")
    if "bins" in fields.get(name, ()):
        edges, low = fields[name]["bins"], value[1:].partition(",")[0]
        return edges.index(low) if low in edges else -1, node["id"]
    number = _NUMBER.search(node["condition"])
    return float(number[1]) if number else np.inf, node["id"]
