"""The decision tree that any miner's result may hold, as a table called `nodes`."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa

from xarframe.result.arrow_types import is_text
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
    return "nodes" in result.tables and {*TREE_COLUMNS} <= {*result.tables["nodes"].column_names}


def tree_nodes(result: ResultData) -> list[TreeNode]:
    """The root comes first, and every node after its parent."""
    columns = (result.tables["nodes"][name].to_pylist() for name in TREE_COLUMNS)
    nodes = [TreeNode(*row) for row in zip(*columns, strict=True)]
    for node in nodes[1:]:
        nodes[node.parent or 0].children.append(node)
    return nodes
