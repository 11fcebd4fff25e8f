"""The table that says what each label of a result means."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, to_arrow, to_texts
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import Dataset
from xarframe.mining.findings import Label
from xarframe.result.result import LABELS_SCHEMA, label_lists
from xarframe.runtime.kernel import InnerKernel
from xarframe.runtime.run import Run

Answer = TypeVar("Answer")

_WORTH_THREADS = 1_000_000
_MOST_ENTRIES = (1 << 31) - 1


class LabelCoder:
    """Numbers the labels that some columns use, leaving out the rest of the dataset's items."""

    def __init__(self, dataset: Dataset, others: Sequence[Label], columns: Sequence[Ragged], run: Run) -> None:
        self._run = run
        used = np.zeros(len(dataset.items) + len(others), np.int32)
        for column in columns:
            if len(column.values) > _MOST_ENTRIES:
                raise MemoryError
            if not self._mark(column.values, used):
                raise ValueError("a row holds a number that is neither an item nor one of the findings' labels")
        self._numbers = np.cumsum(used, dtype=np.int32) - 1
        items, extra = np.split(used, [len(dataset.items)])
        other_rows = [others[index] for index in np.flatnonzero(extra).tolist()]
        self.table = pa.concat_tables(
            [_of_items(dataset, np.flatnonzero(items)), _of_others(dataset, other_rows)]
        ).combine_chunks()
        self._texts = pa.concat_arrays([pa.nulls(0, pa.string()), *self.table["label"].chunks])

    def column(self, rows: Ragged) -> pa.Array:
        numbers = rows.values
        if len(self.table) < len(self._numbers):
            numbers = np.empty_like(rows.values)
            self._in_parts(lambda part: _renumber(rows.values[part], self._numbers, numbers[part]), len(numbers))
        return label_lists(to_arrow(rows.offsets.astype(np.int32)), to_arrow(numbers), self._texts)

    def _mark(self, values: Ints, used: Ints) -> bool:
        return all(self._in_parts(lambda part: _mark(values[part], used), len(values)))

    def _in_parts(self, work: Callable[[slice], Answer], size: int) -> list[Answer]:
        if size < _WORTH_THREADS:
            return [work(slice(None))]
        step = -(-size // self._run.jobs)
        return list(self._run.map(work, [slice(start, start + step) for start in range(0, size, step)], ""))


def _of_items(dataset: Dataset, items: Ints) -> pa.Table:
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


def _of_others(dataset: Dataset, labels: Sequence[Label]) -> pa.Table:
    variables = {field.name: dataset.tables[field.table].name for field in dataset.fields}
    rows = [
        (label.text, label.kind, label.field, label.value, variables.get(label.field or ""), label.expression)
        for label in labels
    ]
    columns = [to_texts([row[index] for row in rows]).cast(pa.string()) for index in range(len(LABELS_SCHEMA))]
    return pa.Table.from_arrays(columns, schema=LABELS_SCHEMA)


@InnerKernel
def _mark(values: Ints, used: Ints) -> bool:
    """Returns whether all values are in range."""
    for value in values:
        if np.uint32(value) >= len(used):
            return False
        if not used[np.uint32(value)]:  # threads that only read share the cache line in peace
            used[np.uint32(value)] = 1
    return True


@InnerKernel
def _renumber(values: Ints, numbers: Ints, renumbered: Ints) -> None:
    for entry in range(len(values)):
        renumbered[entry] = numbers[np.uint32(values[entry])]
