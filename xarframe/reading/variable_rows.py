"""What reading gives for one variable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from xarframe.columns.arrays import Ints, Mask, offsets_of
from xarframe.columns.packed import PackedColumn, narrowed
from xarframe.columns.texts import Column
from xarframe.query.model import ColumnRequest, Role, Variable


def packed_for(request: ColumnRequest, column: Column) -> PackedColumn:
    """Only a field's own values are refined, not those that they are worked out from."""
    return PackedColumn.of(request.refinement.apply(column) if request.role is Role.VALUES else column.compacted())


@dataclass(frozen=True)
class Selected:
    """A row for each of a variable's subtrees, in the order of the documents.

    `counts` says how many of them lie in each piece or, for a nested variable, in each subtree of
    the variable around it. `passed` may say which of the nodes on its path passed the predicates there.
    """

    counts: Ints
    columns: dict[ColumnRequest, PackedColumn]
    passed: Mask | None = None

    @staticmethod
    def stacked(parts: Sequence["Selected"]) -> "Selected":
        """Empties the parts as it goes, so that only one column is ever held twice."""
        requests = list(parts[0].columns)
        columns = {request: PackedColumn.stacked([part.columns.pop(request) for part in parts]) for request in requests}
        return Selected(np.concatenate([part.counts for part in parts]), columns)

    @staticmethod
    def of(counts: Ints, columns: dict[ColumnRequest, Column], passed: Mask | None = None) -> "Selected":
        packed = {request: packed_for(request, column) for request, column in columns.items()}
        return Selected(narrowed(counts), packed, passed)

    @property
    def nbytes(self) -> int:
        return self.counts.nbytes + sum(column.nbytes for column in self.columns.values())

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def owners(self) -> Ints:
        """For each subtree, its piece or the subtree around it."""
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)


def rows_before_pieces(selected: Mapping[Variable, Selected], variable: Variable) -> Ints:
    before = offsets_of(selected[variable].counts)
    return before[rows_before_pieces(selected, variable.outer)] if variable.outer else before
