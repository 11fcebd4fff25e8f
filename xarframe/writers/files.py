"""JSON, CSV and Parquet. Each holds every row."""

import json
from typing import IO

import pyarrow as pa

from xarframe.hookspecs import WriteOptions
from xarframe.result.result import Result
from xarframe.result.saved import header
from xarframe.writers.cells import csv_speller, json_speller, write_rows


def write_json(result: Result, stream: IO[bytes], _options: WriteOptions) -> None:
    """One line for each row, so that line tools work on it."""
    members = (f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in header(result).items())
    stream.write(("{" + ",\n ".join(members)).encode())
    for name, table in {"labels": result.labels, **result.tables}.items():
        stream.write(f",\n {json.dumps(name)}: [".encode())
        keys = [f"{json.dumps(column)}: " for column in table.column_names]
        for rows, end in ((table[:-1], "},"), (table[-1:], "}")) if len(table) else ():
            write_rows(rows, stream, json_speller, ["\n  {" + keys[0], *(f", {key}" for key in keys[1:]), end])
        stream.write(b"]")
    stream.write(b"}\n")


def write_csv(result: Result, stream: IO[bytes], options: WriteOptions) -> None:
    write_csv_table(result.table(options.table), stream)


def write_csv_table(table: pa.Table, stream: IO[bytes]) -> None:
    stream.write((",".join(table.column_names) + "\n").encode())
    write_rows(table, stream, csv_speller, ["", *[","] * (table.num_columns - 1), "\n"])


def write_parquet(result: Result, stream: IO[bytes], options: WriteOptions) -> None:
    import pyarrow.parquet as pq

    # Without Arrow's own schema, labels read back as plain strings, which every reader can take in a list.
    pq.write_table(result.table(options.table), stream, store_schema=False)
