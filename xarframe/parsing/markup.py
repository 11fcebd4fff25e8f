"""Finds where elements end in bytes, without parsing. What is wrong with them is left to the parser."""

import re
from collections.abc import Iterator
from functools import lru_cache

import stringzilla

LITERAL = rb""""[^"]*+"|'[^']*+'"""
ASIDE = rb"<!--.*?(?:-->|\Z)|<\?(?!xml\s).*?(?:\?>|\Z)"  # a comment or a processing instruction
UNPARSED = rb"%b|<!\[CDATA\[.*?(?:\]\]>|\Z)" % ASIDE
REST_OF_TAG = rb"""(?:[^>"']++|%b)*+>""" % LITERAL

_START_TAG = re.compile(rb"(?:\s++|%b)*+<([^\s/>!?]++)%b" % (ASIDE, REST_OF_TAG), re.DOTALL)
_PLAIN_START = re.compile(rb"\s*+<([^\s/>!?]++)%b(?<!/>)" % REST_OF_TAG)
_ENDS = (b">\n", b">", b">\r\n")
_SHORT_TAIL = 16


def element_end(data: bytes, start: int, stop: int) -> int:
    """The position after the next element from `start`, or -1 if no end tag for it comes before `stop`."""
    if not (tag := _START_TAG.match(data, start)):
        return -1
    if tag[0].endswith(b"/>"):
        return tag.end()
    # Mostly the first end tag of that name is the last thing in the data.
    first = stringzilla.find(data, b"</" + tag[1], tag.end(), stop)
    if first < 0 or not (closing := _end_tag_pattern(tag[1]).search(data, first, stop)):
        return -1
    if is_blank_from(data, closing.end()):
        return closing.end()
    depth = 1
    for other in tags_named(re.escape(tag[1]), data, tag.end(), stop):
        depth += -1 if other[1] else not other[0].endswith(b"/>")
        if not depth:
            return other.end()
    return -1


def is_one_element(data: bytes) -> bool:
    """A quick test that most documents pass: the first end tag like the root's is the last thing in the data."""
    tag = _PLAIN_START.match(data)
    return tag is not None and data[(at := stringzilla.find(data, b"</" + tag[1]) + len(tag[1])) + 2 : at + 6] in _ENDS


def is_blank_from(data: bytes, start: int) -> bool:
    """Whether only a little white space is left."""
    return len(data) - start < _SHORT_TAIL and not data[start:].strip()


def tags_named(name: bytes, data: bytes, start: int, stop: int) -> Iterator[re.Match[bytes]]:
    """The tags whose name matches a pattern. The first group is the slash of an end tag."""
    return (match for match in _tag_pattern(name).finditer(data, start, stop) if match[1] is not None)


def after_start_tags(data: bytes, start: int, count: int) -> int:
    for _ in range(count):
        start = tag.end() if (tag := _START_TAG.match(data, start)) else start
    return start


@lru_cache(maxsize=256)
def _end_tag_pattern(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"</%b\s*+>" % re.escape(name))


@lru_cache(maxsize=256)
def _tag_pattern(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"%b|<(/?)%b(?=[\s/>])%b" % (UNPARSED, name, REST_OF_TAG), re.DOTALL)
