"""Predictions as text, JSON, CSV and Parquet."""

from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import to_arrow, to_numpy, to_texts
from xarframe.hookspecs import WriteOptions, Writer
from xarframe.writers.data.tables import write_csv_table, write_json_object, write_parquet_table
from xarframe.writers.display.lines import formatted, in_blocks


def _write_text(predictions: pa.Table, stream: IO[bytes], _options: WriteOptions) -> None:
    stream.writelines(in_blocks(_lines, predictions))


def _lines(rows: pa.Table) -> pa.LargeStringArray:
    confidences, places = np.unique(to_numpy(rows["confidence"]), return_inverse=True)
    return formatted(
        *(rows["file"], ":", rows["line"], "  ", rows["path"], "  "),
        rows["item" if "item" in rows.column_names else "prediction"],
        to_texts([f"  {share:.1%}  " for share in confidences.tolist()]).take(to_arrow(places)),
        *([rows["reason"]] if "reason" in rows.column_names else _rules(rows)),
        "\n",
    )


def _rules(rows: pa.Table) -> list[pa.Array]:
    has_rule = to_numpy(rows["rule"].is_valid()).view(np.int8)
    has_antecedent = (to_numpy(pc.list_value_length(rows["antecedent"])) > 0).view(np.int8)
    return [
        to_texts(["no rule; the majority", "rule "]).take(to_arrow(has_rule)),
        rows["rule"],
        to_texts(["", " with ", "", ": "]).take(to_arrow(2 * has_rule + has_antecedent)),
        rows["antecedent"],
    ]


def _write_json(predictions: pa.Table, stream: IO[bytes], _options: WriteOptions) -> None:
    write_json_object({}, {"predictions": predictions}, stream)


_writer = partial(Writer, accepts="predictions")
PREDICTION_WRITERS = (
    _writer("text", "A line for each prediction.", (".txt",), _write_text),
    _writer("json", "An object with the list `predictions`.", (".json",), _write_json),
    _writer("csv", "The table, with lists as JSON arrays.", (".csv",), write_csv_table),
    _writer("parquet", "The table.", (".parquet",), write_parquet_table, is_binary=True),
)
