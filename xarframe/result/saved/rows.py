"""Parses the rows of a saved table with Arrow, and finds the cell at fault if that fails."""

import json
from bisect import bisect_left
from collections.abc import Mapping

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import in_one_piece, offsets_of, to_arrow, to_numpy
from xarframe.errors import quoted
from xarframe.result.arrow_types import label_lists
from xarframe.result.saved.column_types import LABELS, UNBOUNDED, stored_type
from xarframe.result.saved.damage import DamageError, refuse_rows
from xarframe.result.saved.layout import Parts
from xarframe.runtime.run import Run

_EXPECTED = {LABELS: "a list of labels", UNBOUNDED: "a number", "double": "a number", "int64": "a whole number"}
_EXPECTED |= {"string": "text", "large_string": "text", "bool": "true or false"}


def read_table(parts: Parts, name: str, types: Mapping[str, str], labels: pa.Array | None) -> pa.Table:
    if name not in parts.tables:
        raise DamageError(f"`{name}` {'must be a list' if name in parts.values else 'is missing'}", name)
    schema = pa.schema([(column, stored_type(type_name)) for column, type_name in types.items()])
    blocks: list[pa.Table] = []
    for text, block in Run.inherited().map(lambda text: (text, _parsed(text, schema)), parts.tables[name]()):
        if block is None:
            row, problem = _fault(text.strip().split(b"\n"), schema, types)
            raise DamageError(problem, name, sum(map(len, blocks)) + row)
        blocks.append(block)
    table = pa.concat_tables(blocks) if blocks else pa.Table.from_batches([], schema)
    columns = [_restored(table[column], types[column], labels, name, column) for column in types]
    return pa.Table.from_arrays(columns, [*types])


def _parsed(text: bytes, schema: pa.Schema) -> pa.Table | None:
    """None unless every row has exactly these columns, of these types."""
    import pyarrow.json as pj

    as_read = pa.schema([field.with_type(_in_json(field.type)) for field in schema])
    try:
        table = pj.read_json(
            pa.BufferReader(text),
            pj.ReadOptions(use_threads=False, block_size=len(text) + 1),
            pj.ParseOptions(explicit_schema=as_read, unexpected_field_behavior="error"),
        )
        table.validate(full=True)
        table = table if as_read == schema else table.cast(schema)
    except pa.ArrowException:
        return None
    # Arrow takes a key that is left out for a null, so the nulls must be those that are written.
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count and column.null_count != _nulls_written(text, name):
            return None
    return table


def _in_json(type_: pa.DataType) -> pa.DataType:
    if pa.types.is_list(type_):
        return pa.list_(_in_json(type_.value_type))
    return pa.string() if pa.types.is_temporal(type_) else type_


def _nulls_written(text: bytes, name: str) -> int:
    return text.count(f"{json.dumps(name)}: null".encode()) or text.count(orjson.dumps(name) + b":null")


def _fault(lines: list[bytes], schema: pa.Schema, types: Mapping[str, str]) -> tuple[int, str]:
    """The first line that does not parse, and why."""
    row = bisect_left(
        range(len(lines) - 1), True, key=lambda end: _parsed(b"\n".join(lines[: end + 1]), schema) is None
    )
    try:
        cells = {**json.loads(lines[row], parse_float=orjson.Fragment, parse_int=orjson.Fragment)}
        for field in schema:
            if field.name not in cells:
                return row, f"`{field.name}` is missing"
            if _parsed(orjson.dumps({field.name: cells[field.name]}), pa.schema([field])) is None:
                expected = _EXPECTED.get(types[field.name], f"of the type {types[field.name]}")
                return row, f"`{field.name}` must be {expected}, not {orjson.dumps(cells[field.name]).decode():.80}"
        return row, f"`{min(cells.keys() - types.keys())}` is not among its columns"
    except (ValueError, TypeError, RecursionError):
        return row, "it is not a JSON object"


def _restored(values: pa.ChunkedArray, type_name: str, labels: pa.Array, table: str, column: str) -> pa.Array:
    if type_name == UNBOUNDED:
        return to_arrow(np.where(to_numpy(values.is_null()), np.inf, to_numpy(values)))
    if type_name != LABELS:
        return in_one_piece(values)
    refuse_rows(table, to_numpy(values.is_null()), f"`{column}` must be a list of labels, not null")
    offsets, members = offsets_of(to_numpy(pc.list_value_length(values))), pc.list_flatten(values)
    numbers = in_one_piece(pc.index_in(members, labels))
    if numbers.null_count:
        entry = int(to_numpy(numbers.is_null()).argmax())
        problem = f"`labels` does not explain {quoted(str(members[entry].as_py()))}"
        raise DamageError(problem, table, int(np.searchsorted(offsets, entry, "right")) - 1)
    return label_lists(to_arrow(offsets.astype(np.int32)), numbers, labels)
