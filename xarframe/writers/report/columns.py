"""A column in the form that the report's page reads. Labels and measures stay arrays, with no object per row."""

from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import in_one_piece, to_numpy
from xarframe.columns.decimals import number_text
from xarframe.errors import printable
from xarframe.result.arrow_types import LABEL_LIST
from xarframe.result.result import ResultData
from xarframe.writers.display.wording import HEADINGS, cell_text, is_share

_LARGEST_EXACT_FLOAT = 2**53
_LONGEST_SEQUENCE = 2_000  # characters; its last steps matter as much as its first


def column_content(result: ResultData, name: str, column: pa.ChunkedArray) -> dict[str, Any]:
    return {"name": name, "heading": printable(HEADINGS.get(name, name)), **_values(result, name, in_one_piece(column))}


def _values(result: ResultData, name: str, column: pa.Array) -> dict[str, Any]:
    if column.type == LABEL_LIST:
        offsets = to_numpy(column.offsets)
        return {"kind": "labels", "offsets": offsets - offsets[0], "members": to_numpy(column.flatten().indices)}
    if pa.types.is_decimal(column.type):
        return _exact_numbers(column)
    if name in result.presentation.durations and pa.types.is_floating(column.type):
        return _numbers(column, "duration") | {
            "exact": [cell_text(result, name, value) for value in column.to_pylist()]
        }
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return _numbers(column, "share" if is_share(result, name) else "measure")
    texts = [printable(cell_text(result, name, value)) for value in column.to_pylist()]
    is_of_steps = pa.types.is_list(column.type) and pa.types.is_list(column.type.value_type)
    return {"kind": "text", "values": texts, **({"longest": _LONGEST_SEQUENCE} if is_of_steps else {})}


def _numbers(column: pa.Array, style: str) -> dict[str, Any]:
    """JSON has null for both an undefined and an infinite number, so the infinite ones are listed."""
    values = np.where(to_numpy(column.is_null()), np.nan, to_numpy(column).astype(np.float64))
    if pa.types.is_integer(column.type):
        if (abs(values) >= _LARGEST_EXACT_FLOAT).any():
            return _exact_numbers(column)
        style = "whole"
    return {"kind": "number", "style": style, "values": values, "infinite": np.flatnonzero(values == np.inf)}


def _exact_numbers(column: pa.Array) -> dict[str, Any]:
    """The page sorts and draws by floats, but shows every digit."""
    numbers = column.to_pylist()
    return {
        "kind": "number",
        "values": [None if number is None else float(number) for number in numbers],
        "exact": ["" if number is None else number_text(Decimal(number)) for number in numbers],
    }
