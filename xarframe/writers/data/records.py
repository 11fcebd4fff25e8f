"""A dataset's records as a table, and the formats of `extract`."""

from collections.abc import Callable
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, joined, to_arrow
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.hookspecs import WriteOptions, Writer
from xarframe.result.arrow_types import label_column
from xarframe.runtime.run import Run
from xarframe.writers.data.cells import json_formatter, write_rows
from xarframe.writers.data.spmf import write_spmf, write_spmf_items
from xarframe.writers.data.tables import write_csv_table, write_parquet_table
from xarframe.writers.display.lines import formatted, in_blocks


def table_of(dataset: DatasetData, options: WriteOptions, with_utilities: bool = True) -> pa.Table:
    run, rows = options.run, min(options.rows or len(dataset), len(dataset))
    items = label_column(dataset.baskets, dataset.items.labels)
    columns = {}
    if dataset.source:
        places = dataset.source.locator.places(np.arange(rows), run)
        columns = dict(zip(places.column_names, places.columns, strict=True))
    columns["items"] = items[:rows]
    if with_utilities and any(field.has_utility for field in dataset.fields):
        columns["utilities"] = pa.ListArray.from_arrays(items.offsets, _utility_of_each_entry(dataset, run))[:rows]
    return pa.table(columns)


def _utility_of_each_entry(dataset: DatasetData, run: Run) -> pa.Array:
    """Parallel to the baskets' values, with null for an item whose field has no utility."""

    def keys(baskets: Ragged) -> Ints:
        return baskets.owners().astype(np.int64) * len(dataset.items) + baskets.values

    utilities, wanted = dataset.utilities(run), keys(dataset.baskets)
    known = keys(utilities.baskets)
    places = np.searchsorted(known, wanted)
    return utilities.amounts.to_arrow().take(to_arrow(places, np.append(known, -1)[places] != wanted))


def _write_text(dataset: DatasetData, stream: IO[bytes], options: WriteOptions) -> None:
    def lines(rows: pa.Table) -> pa.LargeStringArray:
        place = (rows["file"], ":", rows["line"], "  ", rows["path"], "  ") if dataset.source else ()
        return joined(pc.ascii_rtrim(formatted(*place, rows["items"]), " "), "\n")

    stream.writelines(in_blocks(lines, table_of(dataset, options, with_utilities=False)))


def _write_json_lines(dataset: DatasetData, stream: IO[bytes], options: WriteOptions) -> None:
    table = table_of(dataset, options, with_utilities=False)
    first, *others = table.column_names
    write_rows(table, stream, json_formatter, [f'{{"{first}": ', *(f', "{name}": ' for name in others), "}\n"])


def _as_table(write: Callable[[pa.Table, IO[bytes]], None]) -> Callable[[DatasetData, IO[bytes], WriteOptions], None]:
    return lambda dataset, stream, options: write(table_of(dataset, options), stream)


_writer = partial(Writer, accepts="records")
RECORD_WRITERS = (
    _writer("table", "A line for each record.", (".txt",), _write_text),
    _writer("jsonl", "An object for each record.", (".jsonl", ".ndjson"), _write_json_lines),
    _writer("csv", "A row for each record, with lists as JSON arrays.", (".csv",), _as_table(write_csv_table)),
    _writer("parquet", "A row for each record.", (".parquet",), _as_table(write_parquet_table), is_binary=True),
    _writer("spmf", "Transactions for SPMF, with their utilities if any.", (".spmf",), write_spmf),
    _writer("spmf-items", "Transactions for SPMF, without utilities.", (), write_spmf_items),
)
