"""Finds out whether a DTD that was not read could have changed the answer, by a default for an attribute."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import PureWindowsPath
from typing import NamedTuple

from xarframe.errors import printable
from xarframe.parsing.doctype import Doctype
from xarframe.parsing.parser import PieceParser
from xarframe.parsing.pieces import Piece
from xarframe.query.reach import ANY_LEVELS, ANY_NAME, Level, Position

_MOST_NAMED = 3
_ABSOLUTE = re.compile(r"file:|[a-z]:|[/\\]", re.IGNORECASE)
_ATTRIBUTE = rb"""\s++[^\s=>]++\s*+=\s*+(?:"[^"]*+"|'[^']*+')"""


class Gap(NamedTuple):
    """Some element lacks an attribute that the query reads, in a document whose DTD was not read."""

    dtd: str
    attribute: str


class GapFinder:
    """For one thread. `attributes` are those of `Reach`. Each gap is sought only until it is found."""

    def __init__(self, attributes: Mapping[str, Collection[Position]]) -> None:
        self._wanted = [
            (name, position) for name, positions in attributes.items() for position in positions if position
        ]
        self._parser = PieceParser()
        self._found: set[Gap] = set()

    def gaps(self, pieces: Iterable[Piece]) -> set[Gap]:
        for piece in pieces:
            if piece.doctype.unread:
                self._search(piece)
        return self._found

    def _search(self, piece: Piece) -> None:
        root = None
        for name, position in self._wanted:
            gaps = {Gap(dtd, name) for dtd in piece.doctype.unread}
            if gaps <= self._found:
                continue
            if name == "*":
                self._found |= gaps
            elif piece.doctype.has_elements or re.search(_tag_without(position[-1], name), piece.data):
                root = self._parser.parse(piece) if root is None else root
                if root.xpath(_lacking(position, name, piece.doctype)):
                    self._found |= gaps


def warnings(gaps: Collection[Gap]) -> Iterator[str]:
    dtds = sorted({gap.dtd for gap in gaps})
    for dtd in dtds[:_MOST_NAMED]:
        names = {gap.attribute for gap in gaps if gap.dtd == dtd}
        file = PureWindowsPath(dtd).name
        shown = file if _ABSOLUTE.match(dtd) else dtd  # a result keeps its warnings, and holds no machine's folders
        attributes = "attributes" if "*" in names else ", ".join(f"@{name}" for name in sorted(names))
        yield (
            f"the DTD {printable(shown)} was not read, and it may have defaults for {attributes}, which some "
            f"elements lack. Put a copy beside the spec, and add the line `dtd: {printable(file)}`."
        )
    if len(dtds) > _MOST_NAMED:
        yield f"the same holds for {len(dtds) - _MOST_NAMED:,} more."


def _tag_without(names: Level, attribute: str) -> bytes:
    """A pattern for a start tag that may lack the attribute. Most pieces have none, and need not be parsed again."""
    starts = (b"%b(?<=[<:]%b)" % (name, name) for name in map(re.escape, map(str.encode, sorted(names))))
    start = rb"<[^\s/!?>]++" if names in (ANY_NAME, ANY_LEVELS) else rb"(?:%b)(?=[\s/>])" % b"|".join(starts)
    return rb"%b(?!(?:%b)*?\s++%b\s*=)" % (start, _ATTRIBUTE, re.escape(attribute.encode()))


def _lacking(position: Position, attribute: str, doctype: Doctype) -> str:
    """XPath 1.0 for whether an element at the position lacks the attribute, and the DTD was free to give it one."""
    # Only the levels after the last // count, since libxml2 is slow where there are several.
    start = max((index + 1 for index, level in enumerate(position) if level == ANY_LEVELS), default=0)
    tests = [
        " or ".join("true()" if name == "*" else f"local-name()='{name}'" for name in level)
        for level in position[start:] or [ANY_NAME]
    ]
    path = "/" * bool(start) + "".join(f"/*[{test}]" for test in tests)
    settled = "".join(f"[name()!='{element}']" for element, name in doctype.settled if name == attribute)
    return f"boolean({path}[not(@*[local-name()='{attribute}'])]{settled})"
