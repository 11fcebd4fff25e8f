"""What reading gives for one variable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, offsets_of, to_numpy
from xarframe.columns.packed import PackedColumn, narrowed
from xarframe.columns.texts import Column, clean
from xarframe.query.model import Probe


@dataclass(frozen=True)
class Selected:
    """A row for each of a variable's subtrees, in the order of the documents.

    `counts` says how many of them lie in each piece or, for a nested variable, in each subtree of
    the variable around it.
    """

    counts: Ints
    columns: dict[Probe, PackedColumn]

    @staticmethod
    def stacked(parts: Sequence["Selected"]) -> "Selected":
        """Empties the parts as it goes, so that only one column is ever held twice."""
        probes = list(parts[0].columns)
        columns = {probe: PackedColumn.stacked([part.columns.pop(probe) for part in parts]) for probe in probes}
        return Selected(np.concatenate([part.counts for part in parts]), columns)

    @staticmethod
    def of(counts: Ints, columns: dict[Probe, Column]) -> "Selected":
        return Selected(
            narrowed(counts), {probe: PackedColumn.of(_refined(columns[probe], probe)) for probe in columns}
        )

    @property
    def nbytes(self) -> int:
        return self.counts.nbytes + sum(column.nbytes for column in self.columns.values())

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def owners(self) -> Ints:
        """For each subtree, its piece or the subtree around it."""
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)


def _refined(column: Column, probe: Probe) -> Column:
    """Apply a field's `exclude`, `split` and `fold_case` to the distinct values."""
    column = column.compacted()
    excluded = [clean(text.lower() if probe.fold_case else text) for text in probe.exclude]
    if probe.fold_case:
        column = column.replaced(Column.from_lists([[text.lower()] for text in column.texts.to_pylist()]))
    for separator in probe.split:
        column = column.without(excluded)
        parts = pc.split_pattern(column.texts, separator.lower() if probe.fold_case else separator)
        column = column.replaced(Column.from_texts(offsets_of(to_numpy(pc.list_value_length(parts))), parts.flatten()))
    return column.without(excluded)
