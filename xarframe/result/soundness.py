"""Refuses findings that cannot be true or cannot be saved. Whether they are true is for `xarframe.testing`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.errors import SpecError, counted, did_you_mean, quoted
from xarframe.mining.findings import Columns, Findings, Itemsets, Label, Rules
from xarframe.result.blame import ContractError
from xarframe.result.conditions import BUILT_IN_KINDS, ITEM, PATTERN, needed_cells
from xarframe.result.meanings import Kinds
from xarframe.result.saved import RESERVED_NAMES
from xarframe.result.saved.column_types import type_names

RULE_COLUMNS = ("antecedent", "consequent", "count", "antecedent_count", "consequent_count")
_ITEMSET_COLUMNS = ("items", "count")
_RESERVED_TABLES = (*RESERVED_NAMES, "itemsets", "rules", "skipped")


def units_in(findings: object, dataset: DatasetData) -> list[int]:
    """The tables whose subtrees some rule counts, if the rules name them."""
    if not isinstance(findings, Findings) or not isinstance(rules := findings.rules, Rules) or rules.units is None:
        return []
    for name in ("units", "record_counts"):
        _check_counts(getattr(rules, name), f"Rules.{name}", _rows_of(rules.antecedents, "Rules.antecedents"))
    if findings.scope != "row" or not 0 <= rules.units.min(initial=0) <= rules.units.max(initial=0) < max(
        len(dataset.tables), 1
    ):
        raise ContractError('Rules.units must be numbers of the dataset\'s tables, and need the scope "row"')
    return [int(unit) for unit in np.flatnonzero(np.bincount(rules.units.astype(np.intp, copy=False)))]


def require_sound(
    findings: object, dataset: DatasetData, unit_sizes: Mapping[int, int], measures: list[str], kinds: Kinds
) -> None:
    """Only counts and offsets are read, in a few passes, which is little beside the work of finding them."""
    if not isinstance(findings, Findings):
        raise ContractError(f"it returned {type(findings).__name__}, not Findings")
    for name, kind in (("records", int | np.integer), ("itemsets", Itemsets), ("rules", Rules)):
        if not isinstance(value := getattr(findings, name), kind | None):
            raise ContractError(f"`{name}` of its Findings cannot be {type(value).__name__}")
    if not 0 <= (findings.records or 0) <= len(dataset):
        raise ContractError(f"it claims {findings.records:,} records, and the dataset has {len(dataset):,}")
    if findings.itemsets is not None:
        _check_itemsets(findings.itemsets, findings.records)
    if findings.rules is not None:
        _check_rules(findings.rules, max(unit_sizes.values(), default=findings.records), measures)
    _check_tables(findings.tables)
    _check_meanings(findings, dataset, kinds)


def _check_itemsets(itemsets: Itemsets, records: int | None) -> None:
    rows = _rows_of(itemsets.items, "Itemsets.items")
    _check_counts(itemsets.counts, "Itemsets.counts", rows)
    _check_range(itemsets.counts, "Itemsets.counts", records)
    _check_columns(itemsets.columns, "itemsets", rows, _ITEMSET_COLUMNS, ["support"])


def _check_rules(rules: Rules, records: int | None, measures: list[str]) -> None:
    rows = _rows_of(rules.antecedents, "Rules.antecedents")
    _check_length(_rows_of(rules.consequents, "Rules.consequents"), "Rules.consequents", rows)
    if (is_empty := rules.consequents.offsets[1:] == rules.consequents.offsets[:-1]).any():
        raise ContractError(f"row {is_empty.argmax()} of Rules.consequents is empty")
    _check_counts(rules.counts, "Rules.counts", rows)
    _check_range(rules.counts, "Rules.counts", records)
    sides = {"Rules.antecedent_counts": rules.antecedent_counts}
    if rules.consequent_counts is not None:
        sides["Rules.consequent_counts"] = rules.consequent_counts
    for name, counts in sides.items():
        _check_counts(counts, name, rows)
        _check_range(counts, name, records)
        if (is_below := counts < rules.counts).any():
            row = int(is_below.argmax())
            raise ContractError(
                f"{name}[{row}] is {counts[row]:,}, less than the count of both sides, {rules.counts[row]:,}"
            )
    taken = RULE_COLUMNS if rules.units is None else (*RULE_COLUMNS, "unit", "record_count")
    _check_columns(rules.columns, "rules", rows, taken, measures)


def _rows_of(rows: object, name: str) -> int:
    if not isinstance(rows, Ragged):
        raise ContractError(f"{name} must be a Ragged, such as Ragged.from_lists gives, not {_described(rows)}")
    offsets, values = rows.offsets, rows.values
    # Arrow would follow a wrong offset into other memory.
    if not (
        _is_array(offsets, "i")
        and _is_array(values, "i")
        and values.dtype == np.int32
        and len(offsets)
        and (offsets[0], offsets[-1]) == (0, len(values))
        and not (offsets[1:] < offsets[:-1]).any()
    ):
        raise ContractError(f"{name} needs int32 values, and offsets that rise from 0 to their number")
    return rows.rows


def _check_counts(counts: Any, name: str, rows: int) -> None:
    # An empty list becomes an array of floats.
    if not _is_array(counts, "iu" if rows else "iuf"):
        raise ContractError(f"{name} must be a NumPy array of whole numbers, not {_described(counts)}")
    _check_length(len(counts), name, rows)


def _check_range(counts: Ints, name: str, records: int | None) -> None:
    # Read as unsigned, a negative number is larger than any other, so one pass tests both ends.
    unsigned, largest = counts.view(f"u{counts.itemsize}"), (1 << 8 * counts.itemsize - (counts.dtype.kind == "i")) - 1
    if int(unsigned.max(initial=0)) > (largest if records is None else min(records, largest)):
        row = int(unsigned.argmax())
        fault = "below 0" if counts[row] < 0 else f"more than the {counted(records or 0, 'record')}"
        raise ContractError(f"{name}[{row}] is {counts[row]:,}, {fault}")


def _check_length(length: int, name: str, rows: int) -> None:
    if length != rows:
        raise ContractError(f"{name} has the length {length:,}, and its table has {counted(rows, 'row')}")


def _check_columns(columns: Columns, table: str, rows: int, taken: tuple[str, ...], measures: list[str]) -> None:
    for name, column in columns.items():
        what = f"the column {quoted(str(name))} of {table}"
        if not isinstance(name, str) or not name or name in taken:
            raise ContractError(f"{what} needs another name; the core makes {', '.join(taken)}")
        if isinstance(column, Ragged):
            type_, length = pa.null(), _rows_of(column, what)
        elif isinstance(column, pa.Array | pa.ChunkedArray) or _is_array(column, "biuf"):
            type_ = pa.from_numpy_dtype(column.dtype) if isinstance(column, np.ndarray) else column.type
            length = len(column)
            _check_type(type_, what)
        else:
            raise ContractError(
                f"{what} must be a NumPy array of numbers, an Arrow array or a Ragged, not {_described(column)}"
            )
        _check_length(length, what, rows)
        if name in measures and not pa.types.is_floating(type_):
            raise ContractError(f"{what} replaces the measure of that name, so it must hold floats")


def _check_tables(tables: Mapping[str, pa.Table]) -> None:
    for name, table in tables.items():
        what = f"the table {quoted(str(name))}"
        if not isinstance(name, str) or not name or name in _RESERVED_TABLES:
            raise ContractError(f"{what} needs another name, as a saved result uses this one")
        if not isinstance(table, pa.Table):
            raise ContractError(f"{what} must be a pyarrow.Table, not {_described(table)}")
        if not 0 < table.num_columns == len({*table.column_names}):
            raise ContractError(f"{what} needs columns, each with a name of its own")
        for field in table.schema:
            _check_type(field.type, f"the column {quoted(field.name)} of {what}")


def _check_type(type_: pa.DataType, what: str) -> None:
    try:
        type_names(what, pa.Table.from_arrays([pa.nulls(0, type_)], [what]))
    except SpecError:
        saved = "numbers, booleans, texts, dates and lists of them"
        raise ContractError(f"{what} is of the type {type_}; a result saves {saved}") from None


def _check_meanings(findings: Findings, dataset: DatasetData, kinds: Kinds) -> None:
    if findings.scope not in ("record", "row"):
        raise ContractError(f'the scope must be "record" or "row", not {findings.scope!r}')
    fields = [field.name for field in dataset.fields]
    if findings.required_field is not None:
        _check_known(findings.required_field, fields, "required_field is the unknown field")
    for label in findings.labels:
        if not isinstance(label, Label) or not isinstance(label.text, str):
            raise ContractError(f"its labels must each be a Label with a text, not {label!r}")
        _check_known(label.kind, [name for name in kinds if name != ITEM.name], "a label is of the unknown kind")
        needed = needed_cells(kinds[label.kind]) if label.kind in BUILT_IN_KINDS else []
        for name in needed:
            if name != "field" and not getattr(label, name):
                raise ContractError(f"the label {quoted(label.text)} needs an `{name}`")
        if label.kind == PATTERN.name:
            _check_known(label.text, [*(dataset.patterns.names if dataset.patterns else ())], "no pattern is called")
        if ("field" in needed or label.field is not None) and label.field not in fields:
            _check_known(label.field, fields, f"the label {quoted(label.text)} names the unknown field")


def _check_known(name: object, known: list[str], fault: str) -> None:
    if name not in known:
        raise ContractError(f"{fault} {quoted(str(name))}. {did_you_mean(str(name), known)}".rstrip())


def _is_array(value: object, kinds: str) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in kinds


def _described(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype}" + (f" in {value.ndim} dimensions" if value.ndim != 1 else "")
    return type(value).__name__
