"""The table that says what each label of a result means."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, Mask, in_one_piece, to_arrow, to_numpy, to_texts
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.errors import SpecError, did_you_mean, quoted
from xarframe.mining.findings import Label
from xarframe.query import compile_query
from xarframe.result.arrow_types import LABELS_SCHEMA, label_column, require_listable
from xarframe.result.blame import ContractError
from xarframe.result.conditions import BUILT_IN_KINDS, ITEM, Input
from xarframe.result.meanings import Kinds, inputs_of, parsed_condition
from xarframe.runtime.kernel import InnerKernel
from xarframe.spec import load_spec


class LabelCoder:
    """Numbers the labels that some columns use, leaving out the rest of the dataset's items.

    `others` are the labels in use that are not items, and `inputs` has those of each whose kind is a plugin's.
    """

    def __init__(self, dataset: DatasetData, others: Sequence[Label], columns: Sequence[Ragged], kinds: Kinds) -> None:
        used = np.zeros(len(dataset.items) + len(others) + 1, bool)
        for column in columns:
            require_listable(column)
            _mark(column.values, used)
        if used[-1]:
            raise ContractError("a row holds a number that is neither an item nor one of the findings' labels")
        self._numbers = to_arrow(np.cumsum(used[:-1], dtype=np.int32) - 1)
        items, extra = np.split(used[:-1], [len(dataset.items)])
        self.table = _of_items(dataset, np.flatnonzero(items))
        self.others = [others[index] for index in np.flatnonzero(extra).tolist()]
        self.inputs = {
            label.text: _inputs(label, kinds, dataset) for label in self.others if label.kind not in BUILT_IN_KINDS
        }
        if self.others:
            self.table = pa.concat_tables([self.table, _of_others(dataset, self.others, self.inputs)]).combine_chunks()
        self._texts = in_one_piece(self.table["label"])

    def column(self, rows: Ragged) -> pa.Array:
        if len(self.table) < len(self._numbers):
            rows = rows._replace(values=to_numpy(pc.take(self._numbers, to_arrow(rows.values), boundscheck=False)))
        return label_column(rows, self._texts)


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


def _inputs(label: Label, kinds: Kinds, dataset: DatasetData) -> tuple[Input, ...]:
    if (kind := kinds.get(label.kind)) is None:
        raise ContractError(f"a label is of the unknown kind {quoted(label.kind)}. {did_you_mean(label.kind, kinds)}")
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
        read = {variables.get(column.field or "") or of_expression.get(column.expression) for column in columns}
        if steps := {column.variable for column in columns if column.type == "steps"}:
            read = steps | {column.type for column in columns} - {"steps"}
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
