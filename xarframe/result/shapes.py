"""Refuses findings of which no tables can be made. The tables themselves are for `soundness`."""

from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.errors import counted, quoted
from xarframe.mining.findings import Findings, Itemsets, Label, Rules
from xarframe.result.blame import ContractError
from xarframe.result.column_types import stored_type, type_name
from xarframe.result.saved import RESERVED_NAMES

RULE_COLUMNS = ("antecedent", "consequent", "count", "antecedent_count", "consequent_count")
_SIDES = ("items", "antecedents", "consequents")
_OPTIONAL = ("consequent_counts", "units", "record_counts")


def require_shapes(findings: object, dataset: DatasetData) -> None:
    if not isinstance(findings, Findings):
        raise ContractError(f"it returned {type(findings).__name__}, not Findings")
    for name, kind in (("records", int | np.integer), ("itemsets", Itemsets), ("rules", Rules)):
        if not isinstance(value := getattr(findings, name), kind | None):
            raise ContractError(f"`{name}` of its Findings cannot be {type(value).__name__}")
    if not 0 <= (findings.records or 0) <= len(dataset):
        raise ContractError(f"it claims {findings.records:,} records, and the dataset has {len(dataset):,}")
    if findings.itemsets is not None:
        _check_arrays(findings.itemsets, ("items", "count"))
    if (rules := findings.rules) is not None:
        _check_arrays(rules, RULE_COLUMNS if rules.units is None else (*RULE_COLUMNS, "unit", "record_count"))
        if rules.units is not None and (
            rules.record_counts is None or ((rules.units < 0) | (rules.units >= len(dataset.tables))).any()
        ):
            raise ContractError("Rules.units must be numbers of the dataset's tables, and need `record_counts`")
    for name, table in findings.tables.items():
        _check_table(name, table)
    if findings.main_table not in (None, *findings.tables):
        raise ContractError(f"its main_table, {quoted(str(findings.main_table))}, is not among its tables")
    for label in findings.labels:
        if not isinstance(label, Label) or not isinstance(label.text, str):
            raise ContractError(f"its labels must each be a Label with a text, not {label!r}")


def _check_arrays(part: Itemsets | Rules, taken: tuple[str, ...]) -> None:
    lengths, kind = {}, type(part).__name__
    for name, value in vars(part).items():
        what = f"{kind}.{name}"
        if name in _SIDES:
            lengths[what] = _rows_of(value, what)
        elif name != "columns" and not (value is None and name in _OPTIONAL):
            if not _is_array(value, "iu" if np.size(value) else "iuf"):  # an empty list becomes an array of floats
                raise ContractError(f"{what} must be a NumPy array of whole numbers, not {_described(value)}")
            lengths[what] = len(value)
    for name, column in part.columns.items():
        what = f"the column {quoted(str(name))} of {kind.lower()}"
        if not isinstance(name, str) or not name or name in taken:
            raise ContractError(f"{what} needs another name; the core makes {', '.join(taken)}")
        if isinstance(column, pa.Array | pa.ChunkedArray):
            _check_type(column.type, what)
        elif not isinstance(column, Ragged) and not _is_array(column, "biuf"):
            kinds = "a NumPy array of numbers, an Arrow array or a Ragged"
            raise ContractError(f"{what} must be {kinds}, not {_described(column)}")
        lengths[what] = _rows_of(column, what) if isinstance(column, Ragged) else len(column)
    for what, length in lengths.items():
        if length != len(part):
            raise ContractError(f"{what} has the length {length:,}, and its table has {counted(len(part), 'row')}")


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


def _check_table(name: object, table: pa.Table) -> None:
    what = f"the table {quoted(str(name))}"
    if not isinstance(name, str) or not name or name in (*RESERVED_NAMES, "itemsets", "rules", "skipped"):
        raise ContractError(f"{what} needs another name, as a saved result uses this one")
    if not isinstance(table, pa.Table):
        raise ContractError(f"{what} must be a pyarrow.Table, not {_described(table)}")
    if not 0 < table.num_columns == len({*table.column_names}):
        raise ContractError(f"{what} needs columns, each with a name of its own")
    for field in table.schema:
        _check_type(field.type, f"the column {quoted(field.name)} of {what}")


def _check_type(type_: pa.DataType, what: str) -> None:
    if stored_type(type_name(type_)) is None:
        saved = "numbers, booleans, texts, dates and lists of them"
        raise ContractError(f"{what} is of the type {type_}; a result saves {saved}")


def _is_array(value: Any, kinds: str) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in kinds


def _described(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype}" + (f" in {value.ndim} dimensions" if value.ndim != 1 else "")
    return type(value).__name__
