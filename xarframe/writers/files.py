"""JSON, CSV and Parquet. Each holds every row."""

import json
from typing import IO

import pyarrow as pa

from xarframe.columns.arrays import to_texts
from xarframe.hookspecs import WriteOptions
from xarframe.result.result import Result
from xarframe.result.saved import header
from xarframe.writers.cells import csv_speller, json_speller, write_rows


def write_json(result: Result, stream: IO[bytes], _options: WriteOptions) -> None:
    """One line for each row, so that line tools work on it, and it loads in parallel."""
    members = (f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in header(result).items())
    stream.write(("{" + ",\n ".join(members)).encode())
    for name, table in {"labels": result.labels, **result.tables}.items():
        stream.write(f",\n {json.dumps(name)}: [".encode())
        write_objects(table[:-1], stream, "\n  ", ",")
        write_objects(table[-1:], stream, "\n  ", "")
        stream.write(b"]")
    stream.write(b"}\n")


def write_objects(table: pa.Table, stream: IO[bytes], before: str, after: str) -> None:
    """Each row as a JSON object."""
    if len(table):
        first, *others = (f"{json.dumps(column)}: " for column in table.column_names)
        write_rows(table, stream, json_speller, [f"{before}{{{first}", *(f", {key}" for key in others), f"}}{after}"])


def write_csv(result: Result, stream: IO[bytes], options: WriteOptions) -> None:
    write_csv_table(result.table(options.table), stream)


def write_csv_table(table: pa.Table, stream: IO[bytes]) -> None:
    names = to_texts(table.column_names)
    in_quotes = zip(table.column_names, csv_speller(names)(names).to_pylist(), strict=True)
    stream.write((",".join(name if name.isidentifier() else safe for name, safe in in_quotes) + "\n").encode())
    write_rows(table, stream, csv_speller, ["", *[","] * (table.num_columns - 1), "\n"])


def write_parquet(result: Result, stream: IO[bytes], options: WriteOptions) -> None:
    write_parquet_table(result.table(options.table), stream)


def write_parquet_table(table: pa.Table, stream: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    # Without Arrow's own schema, labels read back as plain strings, which every reader can take in a list.
    pq.write_table(table, stream, store_schema=False)
