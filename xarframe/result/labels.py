"""The table that says what each label of a result means."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, Mask, in_one_piece, to_arrow, to_texts
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.mining.buffers import empty_column
from xarframe.mining.findings import Label
from xarframe.result.arrow_types import LABELS_SCHEMA, label_column, require_listable
from xarframe.runtime.kernel import InnerKernel
from xarframe.runtime.run import Run

Answer = TypeVar("Answer")

_WORTH_KERNELS = 50_000
_WORTH_THREADS = 1_000_000


class LabelCoder:
    """Numbers the labels that some columns use, leaving out the rest of the dataset's items."""

    def __init__(self, dataset: DatasetData, others: Sequence[Label], columns: Sequence[Ragged], run: Run) -> None:
        self._run = run
        used = np.zeros(len(dataset.items) + len(others), bool)
        for column in columns:
            require_listable(column)
            used |= self._labels_in(column.values, len(used))
        self._numbers = np.cumsum(used, dtype=np.int32) - 1
        items, extra = np.split(used, [len(dataset.items)])
        self.table = _of_items(dataset, np.flatnonzero(items))
        if other_rows := [others[index] for index in np.flatnonzero(extra).tolist()]:
            self.table = pa.concat_tables([self.table, _of_others(dataset, other_rows)]).combine_chunks()
        self._texts = in_one_piece(self.table["label"])

    def column(self, rows: Ragged) -> pa.Array:
        numbers = self._renumbered(rows.values) if len(self.table) < len(self._numbers) else rows.values
        return label_column(Ragged(rows.offsets, numbers, len(self._texts)), self._texts)

    def _labels_in(self, values: Ints, labels: int) -> Mask:
        def mark(part: slice) -> Mask:
            used = np.zeros(labels + 1, bool)  # the last stands for all numbers that are out of range
            if len(values) < _WORTH_KERNELS:
                used[np.minimum(values.astype(np.uint32), labels)] = True
            else:
                _mark(values[part], used)
            return used

        used: Mask = reduce(np.logical_or, self._in_parts(mark, len(values)))
        if used[-1]:
            raise ValueError("a row holds a number that is neither an item nor one of the findings' labels")
        return used[:-1]

    def _renumbered(self, values: Ints) -> Ints:
        if len(values) < _WORTH_KERNELS:
            return self._numbers[values]
        numbers = empty_column(len(values), np.int32)
        self._in_parts(lambda part: _renumber(values[part], self._numbers, numbers[part]), len(numbers))
        return numbers

    def _in_parts(self, work: Callable[[slice], Answer], size: int) -> list[Answer]:
        if size < _WORTH_THREADS:
            return [work(slice(None))]
        step = -(-size // self._run.jobs)
        return list(self._run.map(work, [slice(start, start + step) for start in range(0, size, step)], ""))


def _of_items(dataset: DatasetData, items: Ints) -> pa.Table:
    labels, fields = dataset.items.labels.take(to_arrow(items)), to_arrow(dataset.items.fields[items])
    has_prefix = any(field.prefix for field in dataset.fields)
    columns = [
        labels,
        to_texts(["item"]).take(to_arrow(np.zeros(len(items), np.int32))),
        to_texts([field.name for field in dataset.fields]).take(fields),
        pc.replace_substring_regex(labels, "^[^=]*=", "", max_replacements=1) if has_prefix else labels,
        to_texts([dataset.tables[field.table].name for field in dataset.fields]).take(fields),
        pa.nulls(len(items), pa.string()),
    ]
    return pa.Table.from_arrays([column.cast(pa.string()) for column in columns], schema=LABELS_SCHEMA)


def _of_others(dataset: DatasetData, labels: Sequence[Label]) -> pa.Table:
    variables = {field.name: dataset.tables[field.table].name for field in dataset.fields}
    rows = [
        (label.text, label.kind, label.field, label.value, variables.get(label.field or ""), label.expression)
        for label in labels
    ]
    columns = [to_texts([row[index] for row in rows]).cast(pa.string()) for index in range(len(LABELS_SCHEMA))]
    return pa.Table.from_arrays(columns, schema=LABELS_SCHEMA)


@InnerKernel
def _mark(values: Ints, used: Mask) -> None:
    """Read as unsigned, a negative number is too large as well, so all that are out of range mark the last place."""
    last = np.uint32(len(used) - 1)
    for entry in range(len(values)):
        used[min(np.uint32(values[entry]), last)] = True


@InnerKernel
def _renumber(values: Ints, numbers: Ints, renumbered: Ints) -> None:
    """Every value is within `numbers`: `_labels_in` has refused any other."""
    for entry in range(len(values)):
        renumbered[entry] = numbers[np.uint32(values[entry])]
