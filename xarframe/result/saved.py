"""The saved form of a result: what stands beside the tables in the JSON, and how to load it."""

import json
import math
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import in_one_piece
from xarframe.errors import InputError, Place
from xarframe.result.result import LABEL_LIST, LABELS_SCHEMA, Result, label_lists

FORMAT = 1
_PLAIN_FIELDS = (
    "miner",
    "options",
    "records",
    "main_table",
    "scope",
    "required_field",
    "provenance",
    "is_ranked",
    "variables",
    "spec",
    "notes",
)
RESERVED_NAMES = ("format", *_PLAIN_FIELDS, "columns", "labels")

_LABELS, _UNBOUNDED = "labels", "double or infinity"


def header(result: Result) -> dict[str, Any]:
    """All but the tables. `columns` has their types, so that they load as they were."""
    columns = {
        name: {field.name: _type_name(field.type, table[field.name]) for field in table.schema}
        for name, table in result.tables.items()
    }
    return {"format": FORMAT, **{name: getattr(result, name) for name in _PLAIN_FIELDS}, "columns": columns}


def read_result(path: Path) -> Result:
    place = Place(str(path))
    try:
        data = json.loads(path.read_bytes(), parse_float=Decimal)
    except OSError as error:
        raise InputError(f"cannot read this result: {error.strerror}", place) from None
    except (ValueError, RecursionError) as error:
        place = Place(str(path), getattr(error, "lineno", 0))
        raise InputError(f"this is not a saved result: {getattr(error, 'msg', 'it is not JSON')}", place) from None
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise InputError("this is not a saved result: it has no `format`", place, "Save one with -o result.json.")
    if data["format"] > FORMAT:
        raise InputError(
            f"this result has format {data['format']}; this version reads {FORMAT}",
            place,
            "Upgrade xarframe.",
        )
    try:
        return _result(data)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, pa.ArrowException) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"this result is damaged: {problem}", place) from None


def _result(data: dict[str, Any]) -> Result:
    labels = pa.Table.from_pylist(data["labels"], LABELS_SCHEMA)
    texts = in_one_piece(labels["label"])
    tables = {
        name: pa.table(
            {column: _column([row[column] for row in data[name]], type_, texts) for column, type_ in types.items()}
        )
        for name, types in data["columns"].items()
    }
    for name in ("itemsets", "rules", data["main_table"]):
        if name not in tables:
            raise KeyError(name)
    plain = json.loads(json.dumps({name: data[name] for name in _PLAIN_FIELDS}, default=float))
    return Result(**plain | {"notes": tuple(plain["notes"])}, tables=tables, labels=labels)


def _type_name(type_: pa.DataType, column: pa.ChunkedArray | None = None) -> str:
    if type_ == LABEL_LIST:
        return _LABELS
    if pa.types.is_list(type_):
        return f"list of {_type_name(type_.value_type)}"
    if column is not None and pa.types.is_floating(type_) and pc.any(pc.is_inf(column)).as_py():
        return _UNBOUNDED
    return str(type_)


def _named_type(name: str) -> pa.DataType:
    if name.startswith("list of "):
        return pa.list_(_named_type(name.removeprefix("list of ")))
    if decimal := re.fullmatch(r"decimal(128|256)\((\d+), (\d+)\)", name):
        return (pa.decimal128 if decimal[1] == "128" else pa.decimal256)(int(decimal[2]), int(decimal[3]))
    return pa.type_for_alias(name)


def _column(values: list[Any], type_name: str, labels: pa.Array) -> pa.Array:
    if type_name == _LABELS:
        lists = pa.array(values, pa.list_(pa.string()))
        numbers = pc.index_in(lists.flatten(), labels)
        if numbers.null_count or lists.null_count:
            raise ValueError("a row has a label that `labels` does not explain")
        return label_lists(lists.offsets, numbers, labels)
    if type_name in ("double", _UNBOUNDED):
        absent = math.inf if type_name == _UNBOUNDED else None
        return pa.array([absent if value is None else float(value) for value in values], pa.float64())
    return pa.array(values, _named_type(type_name))
