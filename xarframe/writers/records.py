"""A dataset's records as a table, and the formats of `extract`."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import in_one_piece, to_arrow, to_texts
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import Dataset
from xarframe.errors import printable
from xarframe.result.result import label_lists
from xarframe.runtime.run import Run
from xarframe.writers.cells import Piece, label_speller, mended, plain_cells, write_pieces
from xarframe.writers.files import write_csv_table, write_objects, write_parquet_table
from xarframe.writers.spmf import write_spmf, write_spmf_items

RecordWriter = Callable[[Dataset, IO[bytes], Run], None]

_RECORDS_AT_ONCE = 1 << 16
_MOST_ENTRIES = (1 << 31) - 1
_PLACE_SCHEMA = pa.schema({"file": pa.large_string(), "line": pa.int64(), "path": pa.large_string()})


def table_of(dataset: Dataset, run: Run, with_utilities: bool = True) -> pa.Table:
    baskets = dataset.baskets
    if len(baskets.values) > _MOST_ENTRIES:
        raise MemoryError
    offsets = to_arrow(baskets.offsets.astype(np.int32))
    columns = _places(dataset, run) if dataset.source else {}
    columns["items"] = label_lists(offsets, to_arrow(baskets.values), dataset.items.labels.cast(pa.string()))
    if with_utilities and any(field.has_utility for field in dataset.fields):
        columns["utilities"] = pa.ListArray.from_arrays(offsets, _utility_of_each_entry(dataset, run))
    return pa.table(columns)


def _places(dataset: Dataset, run: Run) -> dict[str, pa.ChunkedArray]:
    locations, batches, done = dataset.locate(), [], 0
    while block := [*islice(locations, _RECORDS_AT_ONCE)]:
        files, lines, paths, *_ = zip(*block, strict=True)
        columns = [to_texts(files), to_arrow(np.array(lines, np.int64)), to_texts(paths)]
        batches.append(pa.RecordBatch.from_arrays(columns, schema=_PLACE_SCHEMA))
        done += len(block)
        run.report("Locating records", done / len(dataset))
    return dict(zip(_PLACE_SCHEMA.names, pa.Table.from_batches(batches, _PLACE_SCHEMA).columns, strict=True))


def _utility_of_each_entry(dataset: Dataset, run: Run) -> pa.Array:
    """Parallel to the baskets' values, with null for an item whose field has no utility."""

    def keys(baskets: Ragged) -> np.ndarray:
        return baskets.owners().astype(np.int64) * len(dataset.items) + baskets.values

    utilities, wanted = dataset.utilities(run), keys(dataset.baskets)
    known = keys(utilities.baskets)
    places = np.searchsorted(known, wanted)
    return utilities.amounts.to_arrow().take(to_arrow(places, np.append(known, -1)[places] != wanted))


def _write_text(dataset: Dataset, stream: IO[bytes], run: Run) -> None:
    table = table_of(dataset, run, with_utilities=False)
    columns = dict(zip(table.column_names, map(in_one_piece, table.columns), strict=True))
    shown = partial(mended, suspect=r"[\pC\p{Zl}\p{Zp}]", mend=printable)
    if "file" not in columns:
        pieces: list[Piece] = [(columns["items"], label_speller(columns["items"], shown, "", ""))]
    else:
        pieces = [(columns["file"], shown), ":", (columns["line"], plain_cells), "  ", (columns["path"], shown)]
        items = label_speller(columns["items"], shown, "  ", "")
        pieces.append((columns["items"], lambda lists: pc.ascii_rtrim(items(lists), " ")))
    write_pieces(stream, len(table), [*pieces, "\n"])


def _write_json_lines(dataset: Dataset, stream: IO[bytes], run: Run) -> None:
    write_objects(table_of(dataset, run, with_utilities=False), stream, "", "\n")


RECORD_WRITERS: dict[str, RecordWriter] = {
    "table": _write_text,
    "jsonl": _write_json_lines,
    "csv": lambda dataset, stream, run: write_csv_table(table_of(dataset, run), stream),
    "parquet": lambda dataset, stream, run: write_parquet_table(table_of(dataset, run), stream),
    "spmf": write_spmf,
    "spmf-items": write_spmf_items,
}
RECORD_ENDINGS = {".txt": "table", ".ndjson": "jsonl"} | {
    f".{name}": name for name in ("jsonl", "csv", "parquet", "spmf")
}
