"""A decision tree, which any miner may give as a table. The exports to Graphviz and PMML and the report draw it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import to_numpy
from xarframe.result.arrow_types import is_text
from xarframe.result.faults import Fault, first_fault, nulls_in
from xarframe.result.result import ResultData

TREE_COLUMNS: dict[str, Callable[[pa.DataType], bool]] = {
    **dict.fromkeys(("id", "parent"), pa.types.is_integer),
    "condition": is_text,
    "count": pa.types.is_integer,
    "prediction": is_text,
    "correct": pa.types.is_integer,
}


@dataclass
class TreeNode:
    """`condition` is the label that leads here from the parent. `correct` of `count` records have the `prediction`."""

    id: int
    parent: int | None
    condition: str | None
    count: int
    prediction: str
    correct: int
    children: list["TreeNode"] = field(default_factory=list, repr=False)


def holds_tree(result: ResultData) -> bool:
    name = result.presentation.tree
    return name in result.tables and {*TREE_COLUMNS} <= {*result.tables[name].column_names}


def tree_nodes(result: ResultData) -> list[TreeNode]:
    """The root comes first, and every node after its parent."""
    columns = (result.tables[result.presentation.tree][name].to_pylist() for name in TREE_COLUMNS)
    nodes = [TreeNode(*row) for row in zip(*columns, strict=True)]
    for node in nodes[1:]:
        nodes[node.parent or 0].children.append(node)
    return nodes


def faults_of_tree(result: ResultData) -> Iterator[Fault]:
    if not holds_tree(result):
        return
    nodes = result.tables[name := result.presentation.tree]
    for column, is_kind in TREE_COLUMNS.items():
        if not is_kind(nodes[column].type):
            yield Fault("columns", None, f"the column `{column}` of `{name}` cannot have the type {nodes[column].type}")
    if not len(nodes):
        yield Fault(name, None, f"`{name}` has no root")
    yield from nulls_in(name, nodes, ("id", "count", "prediction", "correct"))
    ids, parents, counts, correct = (to_numpy(nodes[column]) for column in ("id", "parent", "count", "correct"))
    yield from first_fault(name, ids != np.arange(len(nodes)), "`id` must count the rows from 0")
    is_orphan = to_numpy(nodes["parent"].is_null()) | (parents < 0) | (parents >= ids)
    yield from first_fault(name, is_orphan & (ids > 0), "`parent` must be an earlier node")
    is_known = to_numpy(pc.is_in(nodes["condition"].cast(pa.string()), result.labels["label"]))
    yield from first_fault(name, ~is_known & (ids > 0), "`labels` does not explain its `condition`")
    yield from first_fault(name, (correct < 1) | (correct > counts), "`correct` must be from 1 to `count`")
