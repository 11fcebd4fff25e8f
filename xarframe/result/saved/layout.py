"""Cuts a saved result into its plain values and, for each table, blocks of rows that Arrow can parse."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from xarframe.errors import InputError, Place
from xarframe.result.saved.damage import RESTORE, SAVE_ONE, DamageError

_BYTES_AT_ONCE = 1 << 20
_ROWS_AT_ONCE = 1 << 12
_FIRST_TABLE = b',\n "labels": ['
_TABLE_START = re.compile(rb',\n ("[^"\\\n]*"): \[')


class Parts(NamedTuple):
    """Each of `tables` gives its rows in blocks of JSON objects, one to a line."""

    values: dict[str, Any]
    tables: dict[str, Callable[[], Iterator[bytes]]]


def parts_as_written(data: bytes) -> Parts:
    """Goes by the line breaks of our own files. JSON has none inside a text, so no value can mislead it."""
    other_layout = DamageError("this is not the layout that xarframe writes", "")
    position = data.find(_FIRST_TABLE) if data.startswith(b'{"') else -1
    try:
        parts = Parts(json.loads(data[: max(position, 0)] + b"}", parse_constant=_no_constant), {})
    except (ValueError, RecursionError):
        raise other_layout from None
    while start := _TABLE_START.match(data, position):
        following = data.find(b'],\n "', start.end())
        end = following if following >= 0 else len(data) - len(b"]}\n")
        parts.tables[start[1][1:-1].decode(errors="replace")] = partial(_written_blocks, data, start.end(), end)
        position = end + 1
    if data[position - 1 :] != b"]}\n":
        raise other_layout
    return parts


def _written_blocks(data: bytes, start: int, end: int) -> Iterator[bytes]:
    while start < end:
        cut = data.find(b"},\n", start + _BYTES_AT_ONCE, end) + 1 or end
        yield data[start:cut].replace(b",\n", b" \n")
        start = cut + 1


def parts_of_any_layout(data: bytes, path: Path) -> Parts:
    """For a file in any layout and any of JSON's encodings. Numbers stay as written, so decimals stay exact."""
    try:
        whole = json.loads(data, parse_float=orjson.Fragment, parse_int=orjson.Fragment, parse_constant=_no_constant)
        members = whole if isinstance(whole, dict) else {}
        names = ["labels", *members["columns"]] if isinstance(members.get("columns"), dict) else []
        rows = {name: members[name] for name in names if isinstance(members.get(name), list)}
        values = {key: None if key in rows else value for key, value in members.items()}
        plain = json.loads(json.dumps(values, default=lambda number: json.loads(orjson.dumps(number))))
    except (ValueError, RecursionError) as error:
        raise _not_json(data, error, path) from None
    return Parts(plain, {name: partial(_reformatted_blocks, name, table_rows) for name, table_rows in rows.items()})


def _reformatted_blocks(name: str, rows: list[Any]) -> Iterator[bytes]:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        lines = []
        for number, row in enumerate(rows[start : start + _ROWS_AT_ONCE], start):
            if not isinstance(row, dict):
                raise DamageError("it must be an object", name, number)
            try:
                lines.append(orjson.dumps(row))
            except orjson.JSONEncodeError as error:
                raise DamageError(str(error), name, number) from None
        yield b"\n".join(lines)


def _no_constant(name: str) -> None:
    raise ValueError(f"JSON has no {name}")


def _not_json(data: bytes, error: Exception, path: Path) -> InputError:
    start = data[:1000].decode(json.detect_encoding(data), "replace").lstrip()
    if not start.startswith("{"):
        problem = "it is not JSON" if start else "it is empty"
        return InputError(f"this is not a saved result: {problem}", Place(str(path)), SAVE_ONE)
    if isinstance(error, json.JSONDecodeError):
        place, problem = Place(str(path), error.lineno, error.colno), f"it is not JSON here ({error.msg})"
        rest = error.doc[error.pos :].rstrip()
        is_cut = not rest or ("\n" not in rest and error.msg != "Extra data" and not rest.endswith("]}"))
    elif isinstance(error, UnicodeDecodeError):
        place, problem = Place(str(path), data.count(b"\n", 0, error.start) + 1), "its text is not Unicode"
        is_cut = error.end == len(error.object)
    else:
        place, is_cut = Place(str(path)), False
        problem = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    if is_cut:
        return InputError("this result is cut off: the file ends too early", place, "Copy it again, or mine again.")
    return InputError(f"this result is damaged: {problem}", place, RESTORE)


def line_of(data: bytes, key: str, row: int | None) -> int:
    """Where a key or one of its rows stands, if the file has our line breaks; otherwise 0."""
    if data.startswith(f"{{{json.dumps(key)}: ".encode()):
        return 1
    start = data.find(f"\n {json.dumps(key)}: ".encode())
    if start < 0 or not data.startswith(b'{"'):
        return 0
    return data.count(b"\n", 0, start) + 2 + (0 if row is None else row + 1)
