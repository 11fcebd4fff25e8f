"""The start tag of a piece's root as it is written, for pieces that are known to be sound."""

import re

_ATTRIBUTE = re.compile(rb"""([^\s=>]+)\s*=\s*("[^"]*"|'[^']*')""")
_ROOT_TAG = re.compile(rb"(?:\s|<!--.*?-->|<\?.*?\?>)*+<([^\s/>]+)((?:\s+%b)*+)" % _ATTRIBUTE.pattern, re.DOTALL)


def root_tag(data: bytes, start: int = 0) -> tuple[bytes, list[tuple[bytes, bytes]]]:
    """Its name, and each attribute's name and value in quotes. All is empty if no tag follows `start`."""
    tag = _ROOT_TAG.match(data, start)
    return (tag[1], _ATTRIBUTE.findall(tag[2])) if tag else (b"", [])
