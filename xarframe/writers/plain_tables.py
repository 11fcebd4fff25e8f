"""Tables that belong to no result, as JSON and Parquet."""

import json
from collections.abc import Mapping
from typing import IO, Any

import pyarrow as pa

from xarframe.writers.cells import json_speller, write_rows


def write_json_object(members: Mapping[str, Any], tables: Mapping[str, pa.Table], stream: IO[bytes]) -> None:
    """One line for each row, so that line tools work on it."""
    stream.write(
        ("{" + "".join(f"{json.dumps(key)}: {json.dumps(value)},\n " for key, value in members.items())).encode()
    )
    for number, (name, table) in enumerate(tables.items()):
        stream.write((",\n " * bool(number) + f"{json.dumps(name)}: [").encode())
        keys = [f"{json.dumps(column)}: " for column in table.column_names]
        for rows, end in ((table[:-1], "},"), (table[-1:], "}")) if len(table) else ():
            write_rows(rows, stream, json_speller, ["\n  {" + keys[0], *(f", {key}" for key in keys[1:]), end])
        stream.write(b"]")
    stream.write(b"}\n")


def write_parquet_table(table: pa.Table, stream: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    pq.write_table(table, stream, store_schema=False)
