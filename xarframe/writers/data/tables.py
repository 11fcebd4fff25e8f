"""JSON, CSV and Parquet. Each holds every row."""

import json
from collections.abc import Mapping
from typing import IO, Any

import pyarrow as pa

from xarframe.columns.arrays import to_texts
from xarframe.hookspecs import WriteOptions
from xarframe.result.folders import leave_note
from xarframe.result.result import ResultData
from xarframe.result.saved import header
from xarframe.writers.data.cells import csv_formatter, json_formatter, write_rows


def write_json(result: ResultData, stream: IO[bytes], _options: WriteOptions) -> None:
    leave_note(result)
    write_json_object(header(result), {"labels": result.labels, **result.tables}, stream)


def write_json_object(members: Mapping[str, Any], tables: Mapping[str, pa.Table], stream: IO[bytes]) -> None:
    """One line for each row, so that line tools work on it, and it loads in parallel."""
    lines = (f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)},\n " for key, value in members.items())
    stream.write(("{" + "".join(lines)).encode())
    for number, (name, table) in enumerate(tables.items()):
        stream.write((",\n " * bool(number) + f"{json.dumps(name)}: [").encode())
        keys = [f"{json.dumps(column)}: " for column in table.column_names]
        for rows, end in ((table[:-1], "},"), (table[-1:], "}")) if len(table) else ():
            write_rows(rows, stream, json_formatter, ["\n  {" + keys[0], *(f", {key}" for key in keys[1:]), end])
        stream.write(b"]")
    stream.write(b"}\n")


def write_csv(result: ResultData, stream: IO[bytes], options: WriteOptions) -> None:
    write_csv_table(result.table(options.table), stream)


def write_csv_table(table: pa.Table, stream: IO[bytes], _options: WriteOptions | None = None) -> None:
    names = to_texts(table.column_names)
    in_quotes = zip(table.column_names, csv_formatter(names)(names).to_pylist(), strict=True)
    stream.write((",".join(name if name.isidentifier() else safe for name, safe in in_quotes) + "\n").encode())
    write_rows(table, stream, csv_formatter, ["", *[","] * (table.num_columns - 1), "\n"])


def write_parquet(result: ResultData, stream: IO[bytes], options: WriteOptions) -> None:
    write_parquet_table(result.table(options.table), stream)


def write_parquet_table(table: pa.Table, stream: IO[bytes], _options: WriteOptions | None = None) -> None:
    """Without Arrow's own schema, labels read back as plain strings, which every reader can take in a list."""
    import pyarrow.parquet as pq

    pq.write_table(table, stream, store_schema=False)
