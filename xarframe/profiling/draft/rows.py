"""The rows of a record: its repeated children, or its many partners in a join."""

from dataclasses import dataclass

from xarframe.profiling.census.model import Leaf, Node
from xarframe.profiling.draft.joins import Join, joined_cells
from xarframe.profiling.draft.paths import Cells, ancestors, between, cells_of, repeated_nodes

_MOST_ROWS = 8000


@dataclass(frozen=True)
class Rows:
    """The elements of `node`, which lies below the record or is the table of `join`."""

    record: Node
    node: Node
    join: Join | None = None

    @staticmethod
    def holding(record: Node, leaf: Leaf, join: Join | None) -> "Rows | None":
        first = join.chain()[0] if join else None
        if first and first.is_to_many:
            return Rows(record, first.table, first)
        nodes = repeated_nodes(record, first.near if first else leaf)
        return Rows(record, nodes[0]) if nodes else None

    @property
    def path(self) -> str:
        return "".join(f"/{node.name}" for node in between(self.record, self.node))

    def owners(self) -> list[int]:
        """The record of each sampled row, or -1."""
        size = min(self.node.count, _MOST_ROWS)
        if not self.join:
            return ancestors(self.node, self.record, range(size))
        found = {row: record for record, rows in enumerate(self.join.partners) for row in rows or ()}
        return [found.get(row, -1) for row in range(size)]

    def cells(self, leaf: Leaf, join: Join | None) -> Cells:
        """The leaf's values for each sampled row. `join` leads to it."""
        size = min(self.node.count, _MOST_ROWS)
        if join is None or join is self.join:
            return cells_of(self.node, leaf, size)
        first, *later = join.chain()
        return joined_cells(later if self.join else [first.from_its_row, *later], leaf, size)
