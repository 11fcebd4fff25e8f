"""Cuts a saved result, in any layout and any of JSON's encodings, into its keys and the rows of its tables."""

import json
import re
from collections.abc import Container
from pathlib import Path

import msgspec
import pyarrow as pa

from xarframe.errors import InputError, Place
from xarframe.result.faults import Fault

SAVE_ONE = "Save one with -o result.json."
RESTORE = "Restore the file, or mine again."
_LONE_SURROGATE = re.compile(rb"\\udc(?<!\\ud[89ab]..\\udc)")  # a byte of a file's name that is not UTF-8


class SavedFile:
    """`values` has every key, in order, with None for those that are not `plain`. The tables stay text for Arrow."""

    def __init__(self, path: Path, plain: Container[str]) -> None:
        self.path, self._data = path, b""
        try:
            self._data = path.read_bytes()
            if (encoding := json.detect_encoding(self._data)) != "utf-8" or not self._data.isascii():
                self._data = self._data.decode(encoding).encode()
            masked = _LONE_SURROGATE.sub(rb"\\u00", self._data)  # msgspec refuses them, even where it only skips
            members = msgspec.json.decode(masked, type=dict[str, msgspec.Raw])
            self._spans = {key: _span(member, masked) for key, member in members.items()}
            self.values = {key: json.loads(self._data[self._spans[key]]) if key in plain else None for key in members}
        except OSError as error:
            raise InputError(f"cannot read this result: {error.strerror}", Place(str(path))) from None
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise self._not_json(error) from None

    def rows(self, table: str) -> list[msgspec.Raw]:
        try:
            return msgspec.json.decode(memoryview(self._data)[self._spans[table]], type=list[msgspec.Raw])
        except (KeyError, msgspec.DecodeError):
            problem = "must be a list" if table in self._spans else "is missing"
            raise self.damaged(Fault(table, None, f"`{table}` {problem}")) from None

    def damaged(self, fault: Fault, hint: str = RESTORE) -> InputError:
        span = self._spans.get(fault.key)
        if fault.row is not None and span and fault.row < len(rows := self.rows(fault.key)):
            span = _span(rows[fault.row], self._data)
        place = self._place(span.start) if span else Place(str(self.path))
        return InputError(f"this result is damaged: {fault}", place, hint)

    def _place(self, position: int) -> Place:
        return Place(str(self.path), self._data.count(b"\n", 0, position) + 1)

    def _not_json(self, error: Exception) -> InputError:
        start = self._data[:1000].decode(json.detect_encoding(self._data), "replace").lstrip()
        if not start.startswith("{"):
            problem = "it is not a JSON object" if start else "it is empty"
            return InputError(f"this is not a saved result: {problem}", Place(str(self.path)), SAVE_ONE)
        if isinstance(error, UnicodeDecodeError):
            position, problem = error.end, "its text is not Unicode"
        elif where := re.search(r": (.*) \(byte (\d+)\)", str(error)):
            position, problem = int(where[2]), f"it is not JSON here ({where[1]})"
        elif isinstance(error, msgspec.DecodeError):
            position, problem = len(self._data), ""
        else:
            position, problem = 0, "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        if position >= len(self._data):
            hint = "Copy it again, or mine again."
            return InputError("this result is cut off: the file ends too early", self._place(position), hint)
        return InputError(f"this result is damaged: {problem}", self._place(position), RESTORE)


def _span(part: msgspec.Raw, whole: bytes) -> slice:
    """A `Raw` is a view of the bytes that it was decoded from."""
    start = pa.py_buffer(part).address - pa.py_buffer(whole).address
    return slice(start, start + len(memoryview(part)))
