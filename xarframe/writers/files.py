"""JSON, CSV and Parquet. Each holds every row."""

from typing import IO

import pyarrow as pa

from xarframe.columns.arrays import to_texts
from xarframe.hookspecs import WriteOptions
from xarframe.result.result import Result
from xarframe.result.saved import header
from xarframe.writers.cells import csv_speller, write_rows
from xarframe.writers.plain_tables import write_json_object, write_parquet_table


def write_json(result: Result, stream: IO[bytes], _options: WriteOptions) -> None:
    """One line for each row, so that line tools work on it, and it loads in parallel."""
    write_json_object(header(result), {"labels": result.labels, **result.tables}, stream)


def write_csv(result: Result, stream: IO[bytes], options: WriteOptions) -> None:
    write_csv_table(result.table(options.table), stream)


def write_csv_table(table: pa.Table, stream: IO[bytes]) -> None:
    names = to_texts(table.column_names)
    in_quotes = zip(table.column_names, csv_speller(names)(names).to_pylist(), strict=True)
    stream.write((",".join(name if name.isidentifier() else safe for name, safe in in_quotes) + "\n").encode())
    write_rows(table, stream, csv_speller, ["", *[","] * (table.num_columns - 1), "\n"])


def write_parquet(result: Result, stream: IO[bytes], options: WriteOptions) -> None:
    """Labels read back as plain strings, which every reader can take in a list."""
    write_parquet_table(result.table(options.table), stream)
