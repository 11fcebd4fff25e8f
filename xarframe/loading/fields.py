"""Makes items of the values of the fields."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Mask, joined, to_arrow, to_numpy
from xarframe.columns.packed import PackedColumn
from xarframe.columns.scales import SCALES
from xarframe.columns.texts import Column
from xarframe.columns.typed import ValueType, likely_type, typed
from xarframe.dataset.field_values import FieldValues
from xarframe.dataset.items import Field, Items
from xarframe.errors import quoted
from xarframe.loading.bins import binned, computed_edges, scale_for
from xarframe.loading.joins import Rows
from xarframe.query.model import ColumnRequest, FieldQuery, Query, Variable
from xarframe.query.xpath.syntax import Kind
from xarframe.reading.outline import PATHS_EXIST
from xarframe.runtime.run import Run


@dataclass(frozen=True)
class CodedField:
    """The codes of `column` are the field's items in each row of its table."""

    field: Field
    query: FieldQuery
    column: PackedColumn


def code_fields(query: Query, rows: dict[Variable, Rows], run: Run) -> tuple[Items, list[CodedField]]:
    """`rows` are in the order of the dataset's tables."""
    fields, columns = [], []
    for asked in query.fields:
        table = list(rows).index(asked.request.variable)
        column, edges = _values(asked, rows[asked.request.variable], query.dialect.decimal, run)
        fields.append(Field(asked.name, table, f"{asked.name}=", edges, asked.utility is not None, asked.learns_cuts))
        columns.append(column)
    labels = [joined(field.prefix, column.texts) for field, column in zip(fields, columns, strict=True)]
    items, numbers = Items.numbered(labels)
    coded = (column.relabelled(number, items.labels) for column, number in zip(columns, numbers, strict=True))
    return items, [CodedField(*parts) for parts in zip(fields, query.fields, coded, strict=True)]


def separator_for(kind: Kind, in_documents: str) -> str:
    """Computed numbers are spelled with a point, whatever the documents use."""
    return in_documents if kind in (Kind.UNTYPED, Kind.TEXT) else "."


def typed_values(asked: FieldQuery, rows: Rows, table: int, type_: ValueType | None, separator: str) -> FieldValues:
    column, separator = rows.column(asked.request).unpacked().compacted(), _separator_of(asked.request, separator)
    scale = SCALES.get(type_ or "text") or scale_for(asked.bins, column.texts, separator)
    type_ = type_ or (likely_type(column.texts, separator) if asked.bins is None else scale.type)
    values, valid = typed(column.texts, type_, separator)
    cells = _only_valid(PackedColumn.of(column), valid, scale.noun, asked.request, rows).unpacked().cells
    return FieldValues(cells.offsets, values.take(to_arrow(cells.values)), type_, table)


def _separator_of(request: ColumnRequest, in_documents: str) -> str:
    return in_documents if request.refinement.split else separator_for(request.expr.kind, in_documents)


def _only_valid(column: PackedColumn, valid: Mask, expected: str, request: ColumnRequest, rows: Rows) -> PackedColumn:
    if valid.all():
        return column
    cells, is_valid = column.unpacked().cells, valid[column.codes]
    others = Column(cells.only_entries(~is_valid), column.texts)
    faulty = np.flatnonzero(others.cells.lengths())
    rows.reject(request, faulty, others.take(faulty).compacted(), expected)
    return PackedColumn.of(Column(cells.only_entries(is_valid), column.texts))


def _values(asked: FieldQuery, rows: Rows, separator: str, run: Run) -> tuple[PackedColumn, tuple[str, ...] | None]:
    request = asked.request
    rows.require_no_faults((request,))
    if not len(rows.all_of(request).texts):
        run.warn(f"{request.expr.place}: the field {quoted(asked.name)} has no value anywhere. {_hint(request, rows)}")
    elif _is_always_zero(request, rows) and (hint := _hint(request, rows)) != PATHS_EXIST:
        run.warn(f"{request.expr.place}: the field {quoted(asked.name)} is 0 everywhere. {hint}")
    column = rows.column(request)
    if not (used := column.frequencies() > 0).all():
        column = column.relabelled(np.cumsum(used) - 1, column.texts.filter(to_arrow(used)))
    if asked.bins is None:
        _report_near_twins(asked.name, column, run)
        return column, None
    separator = _separator_of(request, separator)
    scale = scale_for(asked.bins, column.texts, separator)
    numbers, valid = scale.parse(column.texts, separator)
    column = _only_valid(column, valid, scale.noun, request, rows)
    edges = asked.bins
    if not isinstance(edges, tuple):
        edges = computed_edges(numbers, column.frequencies(), None if edges == "auto" else edges, scale)
    return column.relabelled(*binned(numbers, edges)), edges


def _is_always_zero(request: ColumnRequest, rows: Rows) -> bool:
    """As the sum or the count of a misspelt path is."""
    is_total = any(part.is_call("sum", "count") for part in request.expr.walk())
    return is_total and rows.all_of(request).texts[:2].to_pylist() == ["0"]


def _hint(request: ColumnRequest, rows: Rows) -> str:
    reads = (read for read in request.needs() if isinstance(read, ColumnRequest))
    hints = (rows.corpus.path_hint(read.expr, read.variable) for read in reads)
    return next((hint for hint in hints if hint != PATHS_EXIST), PATHS_EXIST)


def _report_near_twins(name: str, column: PackedColumn, run: Run) -> None:
    if twins := _twins(column.texts, pc.utf8_lower(column.texts)):
        advice = "They count apart; `fold_case: true` on the field merges them."
        run.note(f"the field {quoted(name)} has values that differ only in letter case: {twins}. {advice}")
    if twins := _twins(column.texts, pc.replace_substring(column.texts, "\N{NO-BREAK SPACE}", " ")):
        advice = 'They count apart; translate(..., codepoints-to-string(160), " ") merges them.'
        run.note(f"the field {quoted(name)} has values that differ only in no-break spaces: {twins}. {advice}")


def _twins(texts: pa.LargeStringArray, simplified: pa.LargeStringArray) -> str:
    """Some of the texts that become equal when they are simplified."""
    if texts.equals(simplified):
        return ""
    groups = to_numpy(simplified.dictionary_encode().indices)
    shared = np.flatnonzero(np.bincount(groups) > 1)
    ordered = groups[to_numpy(pc.sort_indices(texts))]  # so that it does not matter how the values were gathered
    firsts = dict.fromkeys(ordered[np.isin(ordered, shared)].tolist())
    examples = (texts.filter(to_arrow(groups == group)).sort()[:3].to_pylist() for group in [*firsts][:3])
    more = f" and {len(shared) - 3:,} more" if len(shared) > 3 else ""
    return "; ".join(" and ".join(map(quoted, example)) for example in examples) + more
