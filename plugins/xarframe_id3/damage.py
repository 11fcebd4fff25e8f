"""What a saved tree must hold beyond any table of nodes: its rules are the paths to its leaves."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.plugin import Mask, Result, to_numpy

Fault = tuple[str, int | None, str]


def find_damage(result: Result) -> Iterator[Fault]:
    """Each test relies on those before it, as the core stops at the first fault."""
    if "nodes" not in result.tables:
        return
    nodes, rules = result.tables["nodes"], result.rules
    for name, column in (("rules", "node"), ("nodes", "parent"), ("nodes", "depth")):
        table = result.tables[name]
        if column not in table.column_names or not pa.types.is_integer(table[column].type):
            yield "columns", None, f"`{name}` needs a column `{column}` of whole numbers"
        if column != "parent":
            yield from _first(name, to_numpy(table[column].is_null()), f"`{column}` cannot be null")
    ends, parents, rows = to_numpy(rules["node"]), to_numpy(nodes["parent"])[1:], np.arange(len(nodes))
    yield from _first("rules", (ends < 0) | (ends >= len(nodes)), "`nodes` has no such `node`")
    yield from _first("nodes", ~np.isin(rows, parents) & ~np.isin(rows, ends), "`rules` has no rule for this leaf")
    depths, lengths = to_numpy(nodes["depth"]), to_numpy(pc.list_value_length(rules["antecedent"]))
    yield from _first("nodes", depths != np.append(0, depths[parents] + 1), "`depth` must count the nodes above it")
    yield from _first("rules", lengths != depths[ends], "`antecedent` is not the path to its `node`")


def _first(table: str, is_bad: Mask, problem: str) -> list[Fault]:
    return [(table, int(is_bad.argmax()), problem)] if is_bad.any() else []
