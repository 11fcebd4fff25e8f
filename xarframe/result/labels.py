"""The table that says what each label of a result means."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, Mask, in_one_piece, to_arrow, to_texts
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.errors import SpecError, quoted
from xarframe.mining.buffers import empty_column
from xarframe.mining.findings import Label
from xarframe.query import compile_query
from xarframe.result.arrow_types import LABELS_SCHEMA, label_column, require_listable
from xarframe.result.blame import ContractError
from xarframe.result.conditions import BUILT_IN_KINDS, ITEM, ConditionKind, Input
from xarframe.result.meanings import Kinds, inputs_of, parsed_condition
from xarframe.runtime.kernel import InnerKernel
from xarframe.runtime.run import Run
from xarframe.spec import load_spec

Answer = TypeVar("Answer")

_WORTH_KERNELS = 50_000
_WORTH_THREADS = 1_000_000


class LabelCoder:
    """Numbers the labels that some columns use, leaving out the rest of the dataset's items.

    `others` are the labels in use that are not items, and `inputs` has those of each whose kind is a plugin's.
    """

    def __init__(
        self, dataset: DatasetData, others: Sequence[Label], columns: Sequence[Ragged], kinds: Kinds, run: Run
    ) -> None:
        self._run = run
        used = np.zeros(len(dataset.items) + len(others), bool)
        for column in columns:
            require_listable(column)
            used |= self._labels_in(column.values, len(used))
        self._numbers = np.cumsum(used, dtype=np.int32) - 1
        items, extra = np.split(used, [len(dataset.items)])
        self.table = _of_items(dataset, np.flatnonzero(items))
        self.others = [others[index] for index in np.flatnonzero(extra).tolist()]
        self.inputs = {
            label.text: _inputs(label, kinds[label.kind], dataset)
            for label in self.others
            if label.kind not in BUILT_IN_KINDS
        }
        if self.others:
            self.table = pa.concat_tables([self.table, _of_others(dataset, self.others, self.inputs)]).combine_chunks()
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
        to_texts([ITEM.name]).take(to_arrow(np.zeros(len(items), np.int32))),
        to_texts([field.name for field in dataset.fields]).take(fields),
        pc.replace_substring_regex(labels, "^[^=]*=", "", max_replacements=1) if has_prefix else labels,
        to_texts([dataset.tables[field.table].name for field in dataset.fields]).take(fields),
        pa.nulls(len(items), pa.string()),
    ]
    return pa.Table.from_arrays([column.cast(pa.string()) for column in columns], schema=LABELS_SCHEMA)


def _inputs(label: Label, kind: ConditionKind[Any], dataset: DatasetData) -> tuple[Input, ...]:
    try:
        condition = parsed_condition(kind, label.parameters)
    except ValueError as error:
        raise ContractError(f"the label {quoted(label.text)} is no condition of {kind.name}: {error}") from None
    return inputs_of(kind, condition, [field.name for field in dataset.fields])


def _of_others(dataset: DatasetData, labels: Sequence[Label], inputs: Mapping[str, Sequence[Input]]) -> pa.Table:
    variables = {field.name: dataset.tables[field.table].name for field in dataset.fields}
    of_expression = _variables_of({column.expression for column in chain(*inputs.values())}, dataset)
    rows = []
    for label in labels:
        columns = inputs.get(label.text, [Input(label.field)])
        read = {variables[column.field] if column.field else of_expression.get(column.expression) for column in columns}
        if len(read) > 1:
            raise ContractError(f"the inputs of the label {quoted(label.text)} must all belong to one variable")
        field = next((column.field for column in columns if column.field), None)
        rows.append((label.text, label.kind, field, label.value, read.pop(), label.expression))
    cells = [to_texts(column).cast(pa.string()) for column in zip(*rows, strict=True)]
    return pa.Table.from_arrays(cells, schema=LABELS_SCHEMA)


def _variables_of(expressions: set[str | None], dataset: DatasetData) -> dict[str | None, str]:
    """The variable on whose subtrees each expression is evaluated."""
    fields = {str(number): text for number, text in enumerate(filter(None, expressions))}
    if not fields or dataset.spec is None:
        return {}
    try:
        query = compile_query(load_spec({**dataset.spec.as_dict(), "return": fields}))
    except SpecError as error:
        raise ContractError(f"an input of its conditions is wrong: {error.message}") from None
    return {fields[field.name]: field.request.variable.name for field in query.fields}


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
