"""Spells a data frame as a document, so that specs, saved bins, `explain` and `check` work on frames too.

Row `n` is `/table/row[n]`, on line `n`. A list gives one element for each member, and a struct nested elements.
"""

import re
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from xarframe.columns.arrays import in_one_piece, offsets_of, text_parts, text_scalar, to_arrow, to_numpy
from xarframe.errors import InputError, quoted

ROWS = "/table/row"

_ESCAPES = (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\n", " "), ("\r", " "))
_CODE = r"_(?=x[0-9A-F]*_)"
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


def frame_table(frame: Any) -> pa.Table:
    """The frame as an Arrow table, without the column that an unnamed pandas index becomes."""
    try:
        table = pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"cannot read this frame: {'; '.join(map(str, error.args))}") from None
    for name in (name for name in table.column_names if table.column_names.count(name) > 1):
        raise InputError(f"the frame has two columns called {quoted(name)}")
    return table.select([name for name in table.column_names if not name.startswith("__index_level_")])


def frame_xml(frame: Any) -> bytes:
    table = frame_table(frame)
    cells = [_elements(name, in_one_piece(table[name])) for name in table.column_names]
    rows = text_parts(_joined("<row>", *cells, "</row>\n"))[0] if cells else b""
    return b"".join([b"<table>", bytes(rows), b"</table>"])


def element_name(column: str) -> str:
    """A column's name if XML and XPath take it. If not, signs are written like `_x0020_`, as in SQL/XML."""
    if re.fullmatch(r"[\w.-]+", column) and not re.search(_CODE, column):
        with suppress(ValueError, etree.XPathSyntaxError):
            return etree.QName(etree.XPath(column).path).localname
    return re.sub(rf"^[^A-Za-z_]|[^A-Za-z0-9_.-]|{_CODE}", lambda match: f"_x{ord(match[0]):04X}_", column) or "_x_"


def _elements(name: str, column: pa.Array) -> pa.LargeStringArray:
    """For each row, its elements; null where it has no value."""
    if pa.types.is_dictionary(column.type):
        return _elements(name, column.dictionary).take(column.indices)
    if hasattr(column, "value_lengths") or pa.types.is_fixed_size_list(column.type):
        lengths = to_numpy(pc.list_value_length(column).fill_null(0))
        members = _elements(name, column.flatten()).fill_null("")
        return pc.binary_join(pa.LargeListArray.from_arrays(to_arrow(offsets_of(lengths)), members), text_scalar(""))
    if pa.types.is_struct(column.type):
        content = _joined(*map(_elements, column.type.names, column.flatten()))
    else:
        content = _text(name, column)
    tag = element_name(name)
    return _joined(f"<{tag}>", content, f"</{tag}>", nulls="emit_null")


def _text(name: str, column: pa.Array) -> pa.LargeStringArray:
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        texts = column.cast(pa.large_string())
    except pa.ArrowException:
        raise InputError(f"the column {quoted(name)} holds {column.type}, which is not text") from None
    if (row := pc.index(pc.match_substring_regex(texts, _NOT_IN_XML), True).as_py()) >= 0:
        raise InputError(f"the column {quoted(name)} has a control character, in {quoted(texts[row].as_py())}")
    for sign, escape in _ESCAPES:
        texts = pc.replace_substring(texts, sign, escape)
    return texts


def _joined(*parts: str | pa.Array, nulls: str = "replace") -> pa.LargeStringArray:
    cells = (text_scalar(part) if isinstance(part, str) else part for part in parts)
    return pc.binary_join_element_wise(*cells, text_scalar(""), null_handling=nulls)
