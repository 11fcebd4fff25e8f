"""Formats whole columns as lines of text for people."""

from collections.abc import Callable, Iterator

import pyarrow as pa

from xarframe.columns.arrays import in_one_piece, joined, text_parts
from xarframe.errors import printable
from xarframe.result.arrow_types import LABEL_LIST
from xarframe.runtime.run import Run
from xarframe.writers.data.cells import listed, mended

_ROWS_AT_ONCE = 1 << 15
_MAY_BE_UNPRINTABLE = r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]"


def in_blocks(to_text: Callable[[pa.Table], pa.LargeStringArray], table: pa.Table) -> Iterator[memoryview]:
    """The text of all rows, formatted on all cores."""
    blocks = (table.slice(start, _ROWS_AT_ONCE) for start in range(0, len(table), _ROWS_AT_ONCE))
    return Run.inherited().map(lambda block: text_parts(to_text(block))[0].data, blocks)


def formatted(*parts: str | pa.Array | pa.ChunkedArray) -> pa.LargeStringArray:
    """Row by row, the parts one after another: a str as it is, a column with its control characters escaped."""
    return joined(*(part if isinstance(part, str) else _cells(part) for part in parts), skips_nulls=True)


def _cells(column: pa.Array | pa.ChunkedArray) -> pa.LargeStringArray:
    column = in_one_piece(column) if isinstance(column, pa.ChunkedArray) else column
    if column.type == LABEL_LIST:
        column = listed(column, lambda labels: labels.cast(pa.large_string()), "", "")
    texts = column.cast(pa.large_string())
    return texts if pa.types.is_integer(column.type) else mended(texts, _MAY_BE_UNPRINTABLE, printable)
