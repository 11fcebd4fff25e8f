"""Predictions as text, JSON, CSV and Parquet."""

from collections.abc import Callable
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import to_arrow, to_numpy, to_texts
from xarframe.writers.data.tables import write_csv_table, write_json_object, write_parquet_table
from xarframe.writers.display.lines import formatted, in_blocks
from xarframe.writers.formats import Formats


def _write_text(predictions: pa.Table, stream: IO[bytes]) -> None:
    stream.writelines(in_blocks(_lines, predictions))


def _lines(rows: pa.Table) -> pa.LargeStringArray:
    confidences, places = np.unique(to_numpy(rows["confidence"]), return_inverse=True)
    has_rule = to_numpy(rows["rule"].is_valid()).view(np.int8)
    has_antecedent = (to_numpy(pc.list_value_length(rows["antecedent"])) > 0).view(np.int8)
    return formatted(
        *(rows["file"], ":", rows["line"], "  ", rows["path"], "  "),
        rows["item" if "item" in rows.column_names else "prediction"],
        to_texts([f"  {share:.1%}  " for share in confidences.tolist()]).take(to_arrow(places)),
        to_texts(["no rule; the majority", "rule "]).take(to_arrow(has_rule)),
        rows["rule"],
        to_texts(["", " with ", "", ": "]).take(to_arrow(2 * has_rule + has_antecedent)),
        *(rows["antecedent"], "\n"),
    )


def _write_json(predictions: pa.Table, stream: IO[bytes]) -> None:
    write_json_object({}, {"predictions": predictions}, stream)


PREDICTION_FORMATS = Formats[Callable[[pa.Table, IO[bytes]], None]](
    {"text": _write_text, "json": _write_json, "csv": write_csv_table, "parquet": write_parquet_table},
    {".txt": "text", ".json": "json", ".csv": "csv", ".parquet": "parquet"},
)
