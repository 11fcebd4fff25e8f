"""Graphviz: the tree, or a graph in which each rule is a node between its labels."""

import sys
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from xarframe.columns.arrays import Ints, to_arrow
from xarframe.errors import printable
from xarframe.hookspecs import WriteOptions
from xarframe.result.flows import holds_flow
from xarframe.result.ranking import best_rules
from xarframe.result.result import ResultData
from xarframe.result.trees import tree_nodes
from xarframe.writers.display.wording import cell_text, headline, query_lines, share_text, shown_labels
from xarframe.writers.subject import subject

_ROWS_AT_ONCE = 10_000
_LONGEST_LINE = 120  # Graphviz refuses very long lines, and nodes that are very wide
_ON_THE_NODE = ("count", "confidence", "lift")
# Graphviz reads backslash escapes and HTML entities even in a quoted text.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_STYLE = """\
  graph [fontname="Helvetica", labelloc=t, rankdir=LR];
  node [fontname="Helvetica", shape=box, style="rounded,filled", color="#5b7a99", fillcolor="#e3edf7"];
  edge [fontname="Helvetica", color="#7a7a7a"];
"""
_QUIET_NODE = 'color="#9a9a9a", fillcolor="#ffffff"'


def write_dot(result: ResultData, stream: IO[bytes], options: WriteOptions) -> None:
    is_flow = holds_flow(result) and options.table in (None, result.presentation.flow)
    chosen = "flow" if is_flow else subject(result, options.table, "Graphviz")
    caption = [headline(result), *filter(None, query_lines(result))]
    if chosen == "tree":
        statements = _tree(result)
    elif chosen == "flow":
        statements = _flow(result, options.rows)
    else:
        rows = np.arange(len(result.tables[chosen]))
        if chosen == "rules" and (most := options.rows or sys.maxsize) < len(rows):
            rows = best_rules(result, most).rows
            caption.append(f"the best {len(rows):,} are shown")
        statements = _graph(result, chosen, rows)
    stream.write(f"digraph {chosen} {{\n{_STYLE}  label={_text(*caption)};\n".encode())
    stream.writelines(f"  {statement};\n".encode() for statement in statements)
    stream.write(b"}\n")


def _tree(result: ResultData) -> Iterator[str]:
    for node in tree_nodes(result):
        label = _text(node.prediction, f"{node.correct:,} of {node.count:,}")
        yield f"node{node.id} [label={label}{f', {_QUIET_NODE}' if node.children else ''}]"
        if node.id:
            yield f"node{node.parent} -> node{node.id} [label={_text(node.condition or '')}]"


def _flow(result: ResultData, most: int | None) -> Iterator[str]:
    """The commonest moves first, each as thick as it is common."""
    moves, numbers = result.tables[result.presentation.flow].sort_by([("count", "descending")]), dict[str, int]()
    for move in moves[:most].to_pylist():
        source, target = (numbers.setdefault(move.pop(end), len(numbers)) for end in ("source", "target"))
        facts = {name: cell_text(result, name, value) for name, value in move.items() if value is not None}
        shown = (facts[name] for name in ("count", *result.presentation.durations[:1]) if name in facts)
        width = 1 + 5 * move["count"] / max(moves["count"][0].as_py(), 1)
        yield f"node{source} -> node{target} [label={_text(*shown)}, penwidth={width:.1f}]"
    yield from (f"node{number} [label={_text(name)}]" for name, number in numbers.items())


def _graph(result: ResultData, name: str, rows: Ints) -> Iterator[str]:
    table, numbers = result.tables[name], dict[str, int]()
    sides = ("antecedent", "consequent") if name == "rules" else ("items",)
    has_units = name == "rules" and bool(result.unit_sizes)
    facts = [column for column in table.column_names if column not in sides and not (has_units and column == "unit")]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = rows[start : start + _ROWS_AT_ONCE]
        for number, row in zip((block + 1).tolist(), table.take(to_arrow(block)).to_pylist(), strict=True):
            node = f"{name[:-1]}{number}"
            if has_units:
                row["count"] = share_text(row["count"], row["antecedent_count"], row["unit"])
            attributes = _row_attributes(result, f"{name[:-1]} {number}", {fact: row[fact] for fact in facts})
            yield f"{node} [{attributes}]"
            for side in sides:
                for label in row[side]:
                    other = f"label{numbers.setdefault(label, len(numbers) + 1)}"
                    yield f"{node} -> {other}" if side == "consequent" else f"{other} -> {node}"
    shown = shown_labels(result)
    for label, number in numbers.items():
        yield f"label{number} [label={_text(shown[label])}]"


def _row_attributes(result: ResultData, title: str, facts: dict[str, Any]) -> str:
    """The lesser counts and measures go into the tooltip. Text never does, since Graphviz unescapes that twice."""
    shown, hidden = [title], list[str]()
    for name, value in facts.items():
        if value is not None:
            is_lesser = type(value) in (int, float) and name not in _ON_THE_NODE and name.isidentifier()
            (hidden if is_lesser else shown).append(f"{name} {cell_text(result, name, value)}")
    return f"label={_text(*shown)}, tooltip={_text(*hidden)}, fontsize=10, {_QUIET_NODE}"


def _text(*lines: str) -> str:
    """A quoted text that is drawn as it stands, with control characters escaped."""
    parts = (
        line[start : start + _LONGEST_LINE].translate(_ESCAPES)
        for line in map(printable, lines)
        for start in range(0, len(line), _LONGEST_LINE)
    )
    return '"' + "\\n".join(parts) + '"'
