"""Formats whole columns as JSON or CSV cells, with no Python object per row."""

import json
import re
from collections.abc import Callable, Sequence
from typing import IO

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import (
    cut_texts,
    in_one_piece,
    joined,
    text_parts,
    text_scalar,
    to_arrow,
    to_numpy,
    to_texts,
)
from xarframe.result.arrow_types import LABEL_LIST, is_text
from xarframe.runtime.run import Run

Formatter = Callable[[pa.Array], pa.LargeStringArray]
Piece = str | tuple[pa.Array, Formatter]

_ROWS_AT_ONCE = 1 << 14
_FORMULA_START = r"^([=+\-@\t\r])"
# JSON allows these control characters as they are, but a terminal would act on them.
_CONTROLS = "\x7f-\x9f\u2028-\u202e\u2066-\u2069"


def write_pieces(stream: IO[bytes], rows: int, pieces: Sequence[Piece]) -> None:
    """Write each row as these pieces: constant texts, and columns with the way to format them."""

    def to_text(start: int) -> memoryview:
        block = slice(start, min(start + _ROWS_AT_ONCE, rows))
        lines = joined(*(piece if isinstance(piece, str) else piece[1](piece[0][block]) for piece in pieces))
        assert not lines.null_count, "a cell that is left null would take its row with it"
        return text_parts(lines)[0].data

    for text in Run.inherited().map(to_text, iter(range(0, rows, _ROWS_AT_ONCE))):
        stream.write(text)


def write_rows(
    table: pa.Table, stream: IO[bytes], formatter: Callable[[pa.Array], Formatter], glue: Sequence[str]
) -> None:
    """Write each row as its cells with `glue` before, between and after them."""
    pieces: list[Piece] = [glue[0]]
    for column, after in zip(map(in_one_piece, table.columns), glue[1:], strict=True):
        pieces += [
            _coded(column, formatter) if pa.types.is_dictionary(column.type) else (column, formatter(column)),
            after,
        ]
    write_pieces(stream, len(table), pieces)


def _coded(column: pa.DictionaryArray, formatter: Callable[[pa.Array], Formatter]) -> Piece:
    """Each distinct value is formatted once, and so is null."""
    values = pa.concat_arrays([column.dictionary, pa.nulls(1, column.type.value_type)])
    codes = pc.coalesce(column.indices.cast(pa.int64()), to_arrow(np.array([len(values) - 1]))[0])
    return codes, formatter(values)(values).take


def json_formatter(column: pa.Array) -> Formatter:
    type_ = column.type
    if type_ == LABEL_LIST:
        return _label_formatter(column, _json_texts, "[", "]")
    if pa.types.is_list(type_):
        to_text = json_formatter(column.values)
        return lambda lists: _or_else(listed(lists, to_text, "[", "]"), "null")
    if is_text(type_):
        return _json_texts
    if _is_plain(type_):
        return lambda values: _or_else(plain_cells(values), "null")
    return lambda values: to_texts([orjson.dumps(value, default=str).decode() for value in values.to_pylist()])


def csv_formatter(column: pa.Array) -> Formatter:
    """A cell that a spreadsheet would run as a formula gets an apostrophe. A list starts with [, so it is safe."""
    type_ = column.type
    if type_ == LABEL_LIST:
        return _label_formatter(column, lambda texts: pc.replace_substring(_json_texts(texts), '"', '""'), '"[', ']"')
    if _is_plain(type_):
        return lambda values: _or_else(plain_cells(values, infinity="inf"), "")
    if pa.types.is_nested(type_):
        to_text = json_formatter(column)
        return lambda values: _in_quotes(to_text(values))
    return lambda values: _in_quotes(_defused(values.cast(pa.large_string())))


def _label_formatter(column: pa.ListArray, to_text: Formatter, opening: str, closing: str) -> Formatter:
    """A label is formatted once for each place in a list, with the signs around it. One `take` makes all cells."""
    labels = to_text(column.values.dictionary.cast(pa.large_string()))
    forms = pa.concat_arrays([joined(start, labels, end) for start in ("", opening) for end in (", ", closing)])

    def cells(lists: pa.ListArray) -> pa.LargeStringArray:
        offsets = to_numpy(lists.offsets).astype(np.int64) - lists.offsets[0].as_py()
        numbers, is_empty = to_numpy(lists.flatten().indices).astype(np.int64), offsets[1:] == offsets[:-1]
        numbers[offsets[:-1][~is_empty]] += 2 * len(labels)
        numbers[offsets[1:][~is_empty] - 1] += len(labels)
        data, ends = text_parts(forms.take(to_arrow(numbers)))
        texts = cut_texts(data, ends[offsets])
        return pc.if_else(to_arrow(is_empty), text_scalar(opening + closing), texts) if is_empty.any() else texts

    return cells


def listed(lists: pa.ListArray, to_text: Formatter, opening: str, closing: str, gap: str = ", ") -> pa.LargeStringArray:
    """Each list's members, as `to_text` gives them, with `gap` between."""
    offsets = to_numpy(lists.offsets)
    members = to_text(lists.values[int(offsets[0]) : int(offsets[-1])])
    nulls = lists.is_null() if lists.null_count else None
    inside = pc.binary_join(
        type(lists).from_arrays(to_arrow(offsets - offsets[0]), members, mask=nulls), text_scalar(gap)
    )
    return joined(opening, inside, closing) if opening or closing else inside


def between(to_text: Formatter, before: str, after: str, values: pa.Array) -> pa.LargeStringArray:
    """Each value between two texts, and nothing at all for a null."""
    return _or_else(joined(before, to_text(values), after), "")


def as_it_is(texts: pa.LargeStringArray) -> pa.LargeStringArray:
    return texts


def _or_else(texts: pa.LargeStringArray, null: str) -> pa.LargeStringArray:
    return pc.coalesce(texts, text_scalar(null)) if texts.null_count else texts


def plain_cells(values: pa.Array, infinity: str | None = None) -> pa.LargeStringArray:
    """Numbers or booleans as text that reads back exactly. What is undefined is null."""
    if not pa.types.is_floating(values.type):
        return values.cast(pa.large_string())
    distinct = values.cast(pa.float64()).dictionary_encode()  # measures are ratios of counts, so many repeat
    numbers = to_numpy(distinct.dictionary)
    texts = _float_texts(numbers)
    if infinity and np.isinf(numbers).any():
        signed = to_texts([infinity, f"-{infinity}"])
        texts = pc.coalesce(texts, signed.take(to_arrow((numbers < 0).astype(np.int8), ~np.isinf(numbers))))
    return texts.take(distinct.indices)


def mended(texts: pa.LargeStringArray, suspect: str, mend: Callable[[str], str]) -> pa.LargeStringArray:
    """The texts, with `mend` applied to the few that match the pattern `suspect`."""
    matches = pc.match_substring_regex(texts, suspect)
    if not matches.true_count:
        return texts
    distinct = texts.filter(matches).dictionary_encode()
    replacements = to_texts([*map(mend, distinct.dictionary.to_pylist())]).take(distinct.indices)
    return pc.replace_with_mask(texts, matches, replacements)


def _is_plain(type_: pa.DataType) -> bool:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean, pa.types.is_null)
    return any(is_kind(type_) for is_kind in kinds)


def _defused(texts: pa.LargeStringArray) -> pa.LargeStringArray:
    return pc.replace_substring_regex(texts, _FORMULA_START, r"'\1")


def _in_quotes(texts: pa.LargeStringArray) -> pa.LargeStringArray:
    return _or_else(joined('"', pc.replace_substring(texts, '"', '""'), '"'), "")


def _json_texts(texts: pa.Array) -> pa.LargeStringArray:
    escaped = mended(texts.cast(pa.large_string()), rf'[\x00-\x1f"\\{_CONTROLS}]', _json_escaped)
    return _or_else(joined('"', escaped, '"'), "null")


def _json_escaped(text: str) -> str:
    return re.sub(f"[{_CONTROLS}]", lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False)[1:-1])


def _float_texts(numbers: np.ndarray) -> pa.LargeStringArray:
    """orjson formats an array of floats at once; we cut its answer at the commas."""
    formatted = np.frombuffer(orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY), np.uint8)
    ends = np.append(np.flatnonzero(formatted == ord(",")), len(formatted) - 1)
    edges = np.append(1, np.column_stack([ends, ends + 1]).ravel())
    return cut_texts(formatted, edges).take(to_arrow(np.arange(0, 2 * len(numbers), 2), ~np.isfinite(numbers)))
