"""A source: each line of a JSON Lines file is a `row`, with an element for each value."""

import json
import re
from collections.abc import Iterator
from typing import IO
from xml.sax.saxutils import escape

from xarframe import plugin

# A line break inside a value would shift the numbers of all later lines.
LINE_BREAKS = {"\n": "&#10;", "\r": "&#13;"}


def element(name: str, value: object) -> str:
    if not re.fullmatch(r"[^\W\d][\w.-]*", name):
        raise ValueError(f"the key {plugin.quoted(name)} cannot name an element")
    if value is None:
        return ""
    if isinstance(value, list):
        return "".join(element(name, member) for member in value)
    if isinstance(value, dict):
        content = "".join(element(key, member) for key, member in value.items())
    else:
        content = escape(value if isinstance(value, str) else json.dumps(value), LINE_BREAKS)
    return f"<{name}>{content}</{name}>"


def as_xml(stream: IO[bytes]) -> Iterator[bytes]:
    yield b"<rows>"
    for line in stream:
        # Fractions stay text, as a float would round them.
        row = element("row", json.loads(line, parse_float=str)) if line.strip() else ""
        yield f"{row}\n".encode()
    yield b"</rows>"


JSON_LINES = plugin.SourceType("jsonl", "JSON Lines, as /rows/row.", endings=(".jsonl",), open=as_xml)
