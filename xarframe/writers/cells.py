"""Spells whole columns as JSON or CSV cells, with no Python object per row."""

from collections.abc import Callable, Sequence
from typing import IO

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import cut_texts, in_one_piece, text_parts, text_scalar, to_arrow, to_numpy, to_texts
from xarframe.result.result import LABEL_LIST
from xarframe.runtime.run import Run

Speller = Callable[[pa.Array], pa.LargeStringArray]

_ROWS_AT_ONCE = 1 << 15
_FORMULA_START = r"^([=+\-@\t\r])"


def write_rows(table: pa.Table, stream: IO[bytes], speller: Callable[[pa.Array], Speller], glue: Sequence[str]) -> None:
    """Write each row as its cells with `glue` before, between and after them."""
    columns = [in_one_piece(column) for column in table.columns]
    spellers = list(map(speller, columns))
    first, *after = map(text_scalar, glue)

    def spell(start: int) -> memoryview:
        cells = (own(column[start : start + _ROWS_AT_ONCE]) for own, column in zip(spellers, columns, strict=True))
        rows = _joined(first, *(part for pair in zip(cells, after, strict=True) for part in pair))
        return text_parts(rows)[0].data

    for block in Run().map(spell, iter(range(0, len(table), _ROWS_AT_ONCE))):
        stream.write(block)


def json_speller(column: pa.Array, null: str = "null") -> Speller:
    type_ = column.type
    if type_ == LABEL_LIST:
        labels = _json_of_each(column.values.dictionary)
        return lambda lists: _bracketed(lists, labels, "[", "]")
    if pa.types.is_floating(type_):
        return lambda numbers: _floats(numbers, null)
    if pa.types.is_integer(type_) or pa.types.is_decimal(type_) or pa.types.is_boolean(type_):
        return lambda values: pc.coalesce(values.cast(pa.large_string()), text_scalar(null))
    return _json_of_each


def csv_speller(column: pa.Array) -> Speller:
    """A cell that a spreadsheet would run as a formula gets an apostrophe. A list starts with [, so it is safe."""
    type_ = column.type
    if type_ == LABEL_LIST:
        labels = pc.replace_substring(_json_of_each(column.values.dictionary), '"', '""')
        return lambda lists: _bracketed(lists, labels, '"[', ']"')
    if pa.types.is_string(type_) or pa.types.is_large_string(type_):
        return lambda texts: _in_quotes(
            pc.replace_substring_regex(texts.cast(pa.large_string()), _FORMULA_START, r"'\1")
        )
    if pa.types.is_floating(type_):
        return lambda numbers: pc.if_else(
            pc.coalesce(pc.is_inf(numbers), to_arrow(np.zeros(1, bool))[0]),
            text_scalar("inf"),
            _floats(numbers, ""),
        )
    if pa.types.is_nested(type_):
        return lambda values: _in_quotes(_json_of_each(values))
    return json_speller(column, null="")


def _joined(*parts: pa.Array | pa.Scalar) -> pa.LargeStringArray:
    return pc.binary_join_element_wise(*parts, text_scalar(""))


def _in_quotes(texts: pa.LargeStringArray) -> pa.LargeStringArray:
    quote = text_scalar('"')
    return pc.coalesce(_joined(quote, pc.replace_substring(texts, '"', '""'), quote), text_scalar(""))


def _json_of_each(values: pa.Array) -> pa.LargeStringArray:
    texts = to_texts([orjson.dumps(value, default=str).decode() for value in values.to_pylist()])
    if not pc.match_substring_regex(texts, r"[\x7f-\x9f]").true_count:
        return texts
    # JSON allows these control characters as they are, but a terminal would act on them.
    escapes = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}
    return to_texts([text.translate(escapes) for text in texts.to_pylist()])


def _bracketed(lists: pa.ListArray, labels: pa.LargeStringArray, opening: str, closing: str) -> pa.LargeStringArray:
    offsets = to_numpy(lists.offsets)
    members = pa.ListArray.from_arrays(to_arrow(offsets - offsets[0]), labels.take(lists.flatten().indices))
    return _joined(text_scalar(opening), pc.binary_join(members, text_scalar(", ")), text_scalar(closing))


def _floats(numbers: pa.Array, null: str) -> pa.LargeStringArray:
    """orjson spells an array of floats at once; we cut its answer at the commas."""
    values = to_numpy(numbers).astype(np.float64)
    missing = ~np.isfinite(values) | to_numpy(numbers.is_null())
    spelled = np.frombuffer(orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY), np.uint8)
    ends = np.append(np.flatnonzero(spelled == ord(",")), len(spelled) - 1)
    edges = np.append(1, np.column_stack([ends, ends + 1]).ravel())
    return pc.coalesce(
        cut_texts(spelled, edges).take(to_arrow(np.arange(0, 2 * len(values), 2), missing)), text_scalar(null)
    )
