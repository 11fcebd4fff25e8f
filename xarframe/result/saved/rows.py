"""Parses the rows of a saved table with Arrow, and finds the cell at fault if that fails."""

import json
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import in_one_piece, offsets_of, to_arrow, to_numpy
from xarframe.errors import quoted
from xarframe.result.arrow_types import label_lists
from xarframe.result.column_types import LABELS, UNBOUNDED, stored_type
from xarframe.result.faults import Fault, first_fault
from xarframe.result.saved.layout import SavedFile
from xarframe.runtime.run import Run

_ROWS_AT_ONCE = 1 << 12
_EXPECTED = {LABELS: "a list of labels", UNBOUNDED: "a number", "double": "a number", "int64": "a whole number"}
_EXPECTED |= {"string": "text", "large_string": "text", "bool": "true or false"}


def read_table(file: SavedFile, name: str, types: Mapping[str, str], labels: pa.Array | None) -> pa.Table:
    schema = pa.schema([(column, stored_type(type_name)) for column, type_name in types.items()])
    rows = file.rows(name)
    starts = range(0, len(rows), _ROWS_AT_ONCE)
    blocks = list(Run.inherited().map(lambda start: _parsed(rows[start : start + _ROWS_AT_ONCE], schema), starts))
    for start in (start for start, block in zip(starts, blocks, strict=True) if block is None):
        row, problem = _fault(rows[start : start + _ROWS_AT_ONCE], schema, types)
        raise file.damaged(Fault(name, start + row, problem))
    table = pa.concat_tables(blocks) if blocks else pa.Table.from_batches([], schema)
    columns = [_restored(table[column], types[column], labels, file, name, column) for column in types]
    return pa.Table.from_arrays(columns, [*types])


def _parsed(rows: Sequence[bytes | msgspec.Raw], schema: pa.Schema) -> pa.Table | None:
    """None unless every row has exactly these columns, of these types."""
    import pyarrow.json as pj

    text = b"\n".join([*rows, b""])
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
    spellings = {json.dumps(name).encode(), msgspec.json.encode(name)}
    return sum(len(re.findall(re.escape(key) + rb"\s*:\s*null", text)) for key in spellings)


def _fault(rows: list[msgspec.Raw], schema: pa.Schema, types: Mapping[str, str]) -> tuple[int, str]:
    """The first row that does not parse, and why."""
    row = bisect_left(range(len(rows) - 1), True, key=lambda end: _parsed(rows[: end + 1], schema) is None)
    try:
        cells = msgspec.json.decode(rows[row], type=dict[str, msgspec.Raw])
    except msgspec.DecodeError:
        return row, "it must be an object"
    for field in schema:
        if field.name not in cells:
            return row, f"`{field.name}` is missing"
        if _parsed([msgspec.json.encode({field.name: cells[field.name]})], pa.schema([field])) is None:
            expected = _EXPECTED.get(types[field.name], f"of the type {types[field.name]}")
            return row, f"`{field.name}` must be {expected}, not {bytes(cells[field.name]).decode():.80}"
    others = sorted(cells.keys() - types.keys())
    return row, f"`{others[0]}` is not among its columns" if others else "it has a key twice"


def _restored(
    values: pa.ChunkedArray, type_name: str, labels: pa.Array, file: SavedFile, table: str, column: str
) -> pa.Array:
    if type_name == UNBOUNDED:
        return to_arrow(np.where(to_numpy(values.is_null()), np.inf, to_numpy(values)))
    if type_name != LABELS:
        return in_one_piece(values)
    for fault in first_fault(table, to_numpy(values.is_null()), f"`{column}` must be a list of labels, not null"):
        raise file.damaged(fault)
    offsets, members = offsets_of(to_numpy(pc.list_value_length(values))), pc.list_flatten(values)
    numbers = in_one_piece(pc.index_in(members, labels))
    if numbers.null_count:
        entry = int(to_numpy(numbers.is_null()).argmax())
        problem = f"`labels` does not explain {quoted(str(members[entry].as_py()))}"
        raise file.damaged(Fault(table, int(np.searchsorted(offsets, entry, "right")) - 1, problem))
    return label_lists(to_arrow(offsets.astype(np.int32)), numbers, labels)
