"""Spells whole columns as lines of text for people."""

from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import in_one_piece, text_parts, text_scalar, to_arrow, to_numpy, to_texts
from xarframe.errors import printable
from xarframe.result.result import LABEL_LIST
from xarframe.runtime.run import Run

_ROWS_AT_ONCE = 1 << 15
_MAY_BE_UNPRINTABLE = r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]"


def in_blocks(spell: Callable[[pa.Table], pa.LargeStringArray], table: pa.Table) -> Iterator[memoryview]:
    """The text of all rows, spelled on all cores."""
    blocks = (table.slice(start, _ROWS_AT_ONCE) for start in range(0, len(table), _ROWS_AT_ONCE))
    return Run().map(lambda block: text_parts(spell(block))[0].data, blocks)


def spelled(*parts: str | pa.Array | pa.ChunkedArray) -> pa.LargeStringArray:
    """Row by row, the parts one after another: a str as it is, a column with its control characters spelled out."""
    cells = [text_scalar(part) if isinstance(part, str) else _cells(part) for part in parts]
    return pc.binary_join_element_wise(*cells, text_scalar(""), null_handling="replace")


def _cells(column: pa.Array | pa.ChunkedArray) -> pa.LargeStringArray:
    column = in_one_piece(column) if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    elif column.type == LABEL_LIST:
        offsets, labels = to_numpy(column.offsets), column.flatten().dictionary_decode().cast(pa.large_string())
        column = pc.binary_join(pa.ListArray.from_arrays(to_arrow(offsets - offsets[0]), labels), text_scalar(", "))
    texts = column.cast(pa.large_string())
    if pa.types.is_integer(column.type) or not pc.match_substring_regex(texts, _MAY_BE_UNPRINTABLE).true_count:
        return texts
    return to_texts([text and printable(text) for text in texts.to_pylist()])
