"""Writes a data frame as a document, so that specs, saved bins, `explain` and `check` work on frames too.

Row `n` is `/table/row[n]`, on line `n`. A list gives one element for each member, and a struct nested elements.
"""

import re
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from xarframe.columns.arrays import in_one_piece, joined, offsets_of, text_parts, text_scalar, to_arrow, to_numpy
from xarframe.errors import InputError, quoted
from xarframe.sources.frame_values import value_texts

ROWS = "/table/row"

_ESCAPES = (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\n", " "), ("\r", " "))
_CODE = r"_(?=x[0-9A-F]*_)"
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


def frame_table(frame: Any) -> pa.Table:
    """The frame as an Arrow table, without the column that an unnamed pandas index becomes."""
    try:
        table = pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise _unreadable(frame, "; ".join(map(str, error.args))) from None
    for column in table.schema:
        # Arrow leaves this mark on the bare numbers of a type that it does not know.
        if (column.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas."):
            problem = f"the column {quoted(column.name)} has a type that only pandas reads"
            raise InputError(problem, hint="Load the frame with pandas.")
    for name in (name for name in table.column_names if table.column_names.count(name) > 1):
        raise InputError(f"the frame has two columns called {quoted(name)}")
    return table.select([name for name in table.column_names if not name.startswith("__index_level_")])


def frame_xml(frame: Any) -> bytes:
    table = frame_table(frame)
    cells = [_elements(name, in_one_piece(table[name])) for name in table.column_names]
    rows = text_parts(joined("<row>", *cells, "</row>\n", skips_nulls=True))[0] if cells else b""
    return b"".join([b"<table>", bytes(rows), b"</table>"])


def element_name(column: str) -> str:
    """A column's name if XML and XPath take it. If not, signs are written like `_x0020_`, as in SQL/XML."""
    if re.fullmatch(r"[\w.-]+", column) and not re.search(_CODE, column):
        with suppress(ValueError, etree.XPathSyntaxError):
            return etree.QName(etree.XPath(column).path).localname
    return re.sub(rf"^[^A-Za-z_]|[^A-Za-z0-9_.-]|{_CODE}", lambda match: f"_x{ord(match[0]):04X}_", column) or "_x_"


def _unreadable(frame: Any, problem: str) -> InputError:
    if column := re.search("Conversion failed for column (.*) with type", problem):
        hint = "Give all its values one type, for example with .astype(str)."
        return InputError(f"cannot read the column {quoted(column[1])}: {problem.partition(';')[0]}", hint=hint)
    if hasattr(type(frame), "collect"):
        return InputError(f"a {type(frame).__name__} has no rows yet", hint="Call .collect() on it first.")
    hint = "Give a table of pandas, Polars or Arrow, with one type in each column."
    return InputError(f"cannot read this {type(frame).__name__} as a frame: {problem}", hint=hint)


def _elements(name: str, column: pa.Array) -> pa.LargeStringArray:
    """For each row, its elements; null where it has no value."""
    if pa.types.is_dictionary(column.type):
        return _elements(name, column.dictionary).take(column.indices)
    if hasattr(column.type, "value_field"):  # any kind of list
        lengths = to_numpy(pc.list_value_length(column).fill_null(0))
        members = _elements(name, column.flatten()).fill_null("")
        return pc.binary_join(pa.LargeListArray.from_arrays(to_arrow(offsets_of(lengths)), members), text_scalar(""))
    if pa.types.is_struct(column.type):
        content = joined(*map(_elements, column.type.names, column.flatten()), skips_nulls=True)
    else:
        content = _text(name, column)
    tag = element_name(name)
    return joined(f"<{tag}>", content, f"</{tag}>")


def _text(name: str, column: pa.Array) -> pa.LargeStringArray:
    try:
        texts = value_texts(column)
    except pa.ArrowException:
        raise InputError(f"the column {quoted(name)} holds {column.type}, which is not text") from None
    if (row := pc.index(pc.match_substring_regex(texts, _NOT_IN_XML), True).as_py()) >= 0:
        raise InputError(f"the column {quoted(name)} has a control character, in {quoted(texts[row].as_py())}")
    for sign, escape in _ESCAPES:
        texts = pc.replace_substring(texts, sign, escape)
    return texts
