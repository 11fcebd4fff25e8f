"""Tells which pieces are so plain that xml2arrow must read them as lxml does.

xml2arrow checks that tags nest, and little else. So a piece passes only if it is made of ordinary text and of
tags that lxml has accepted in an earlier piece. Everything else, broken or just unusual, is left to lxml.
"""

from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import stringzilla

from xarframe.columns.arrays import Ints, cut_texts, to_numpy
from xarframe.errors import XarframeError
from xarframe.query.model import Dialect
from xarframe.reading.names import XML, Names, written_name
from xarframe.reading.parsing import Element, PieceParser
from xarframe.reading.pieces import Piece
from xarframe.reading.prose import is_mostly_prose, without_prose
from xarframe.reading.root_tag import root_tag
from xarframe.reading.tags import SHALLOW, empty_spans, next_start_tag, stayed_shallow

_SPACE = r"[ \t\r\n]"
_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f"
_DECIMAL, _HEX = (
    r"9|1[03]|3[2-9]|[4-9]\d|[1-9]\d{2,3}",
    r"0*(?:[9AaDd]|[2-9A-Fa-f][[:xdigit:]]|[1-9A-Ca-c][[:xdigit:]]{2,3})",
)
_REFERENCE = rf"&(?:amp|lt|gt|quot|apos|#(?:{_DECIMAL}|x{_HEX}));"
_CDATA = rf"<!\[CDATA\[(?:[^\]{_CONTROLS}]|\]>|\]+[^\]>{_CONTROLS}])*\]*\]\]>"
_TEXT = rf"[^<>&{_CONTROLS}]|(?:[^\]<>&{_CONTROLS}]|{_REFERENCE})>*|{_CDATA}"  # it never has ]]> outside CDATA
_VALUE = rf"""(?:"(?:[^"<&{_CONTROLS}]|{_REFERENCE})*"|'[^'<&{_CONTROLS}]*')"""
_COMMENT = rf"<!--(?:-?[^-{_CONTROLS}])*-->"
_STYLESHEET = rf"<\?xml-stylesheet [^<>{_CONTROLS}]*\?>"
_AROUND_THE_ROOT = rf"(?:{_SPACE}|{_COMMENT}|{_STYLESHEET})*"
_NOTHING = r"^\b\B"
_FORBIDDEN = ("\ufffe".encode(), "\uffff".encode())
_MOST_LESSONS, _MOST_NAMES = 8, 1000
_MOST_ATTRIBUTES = 150  # on one element; with more, the pattern's automaton outgrows RE2's memory


class Screen:
    """For one thread. Elements called like `leaves` must hold nothing but text.

    A spec may leave out the prefix of the root. `spellings` has the names so shortened, and how they are written.
    """

    def __init__(self, leaves: Collection[str], parser: PieceParser, dialect: Dialect) -> None:
        self._leaves, self._parser, self._dialect = leaves, parser, dialect
        self._root = ("", "")  # its name, and the pattern of its start tag
        self._attributes: dict[str, dict[str, set[str]]] = {}  # by element, those that may stand before each
        self._pattern, self._shortens = _NOTHING, True
        self.spellings: dict[str, str] = {}

    def passes(self, pieces: Sequence[Piece], data: bytes, bounds: Ints) -> bool:
        """Piece `p` is `data[bounds[p]:bounds[p + 1]]`."""
        if any(_contains(data, forbidden) for forbidden in _FORBIDDEN) or any(map(_is_unusual, pieces)):
            return False
        texts = cut_texts(data, bounds)
        try:
            texts.validate(full=True)
            if self._shortens and is_mostly_prose(data):
                if self._all_match(pieces, without_prose(data, bounds)):
                    return True
                self._shortens = False  # a very long name looks like prose
            return self._all_match(pieces, texts)
        except (pa.ArrowInvalid, XarframeError, CycleError):
            return False

    def _all_match(self, pieces: Sequence[Piece], texts: pa.LargeStringArray) -> bool:
        total = len(pieces)
        for _ in range(_MOST_LESSONS):
            has_passed = to_numpy(pc.match_substring_regex(texts.view(pa.large_binary()), self._pattern))
            if has_passed.all():
                return True
            first = int(np.argmin(has_passed))
            texts, pieces = texts[first:], pieces[first:]
            root, spellings = self._root, self.spellings
            if not self._learn(pieces[0]):
                break
            if root != self._root and spellings and len(pieces) < total:
                break  # the pieces that passed under the other root may spell their names in another way
        return False

    def _learn(self, piece: Piece) -> bool:
        """Admit the tags of a piece. Returns whether anything was new."""
        root, (root_name, root_attributes) = self._parser.parse(piece), root_tag(piece.data)
        if not root_name or not self._has_one_spelling_per_name(root, piece):
            return False
        if (own := (written_name(root), _root_pattern(root_name, root_attributes))) != self._root:
            self._root, self._attributes, self._pattern = own, {}, _NOTHING  # its prefixes may differ
        prefixes = {f"{{{uri}": f"{prefix}:" for prefix, uri in (*root.nsmap.items(), XML) if prefix}
        for name, keys in {(written_name(element), tuple(element.keys())) for element in root.iterdescendants()}:
            names = [prefixes.get(uri, "") + local for uri, _, local in (key.rpartition("}") for key in keys)]
            earlier = self._attributes.setdefault(name, {})
            for before, attribute in pairwise(["", *names]):
                earlier.setdefault(attribute, set()).add(before)
        sizes = [len(own) for own in self._attributes.values()]
        if len(sizes) + sum(sizes) > _MOST_NAMES or max(sizes, default=0) > _MOST_ATTRIBUTES:
            return False
        written = {self._root[0], *self._attributes}
        spellings = {self._short(name): name for name in written if self._short(name) != name}
        if written & spellings.keys() or self._is_leaf(self._root[0]):
            return False
        self.spellings = spellings
        tags = [self._tag_pattern(name) for name in sorted(self._attributes) if name != self._root[0]]
        content = f"(?:{'|'.join([_TEXT, _COMMENT, *tags])})*"
        before, end = self._pattern, f"</{_literal(self._root[0])}>"
        self._pattern = f"^{_AROUND_THE_ROOT}{self._root[1]}{content}{end}{_AROUND_THE_ROOT}$"
        return self._pattern != before

    def _has_one_spelling_per_name(self, root: Element, piece: Piece) -> bool:
        """Whether the way a name is written tells its namespace, and the spec means the same by each prefix."""
        uris = [*root.nsmap.values(), XML[1]]
        return (
            Names.of(root, piece.data, self._dialect).is_uniform
            and len({*uris}) == len(uris)
            and all(root.nsmap.get(prefix) == uri for prefix, uri in self._dialect.namespaces)
        )

    def _short(self, element: str) -> str:
        prefix, colon, _ = self._root[0].rpartition(":")
        return element.removeprefix(prefix + colon)

    def _is_leaf(self, element: str) -> bool:
        return element in self._leaves or self._short(element) in self._leaves

    def _tag_pattern(self, element: str) -> str:
        """The tags of an element. Its attributes have a fixed order here, so that none can stand twice."""
        order = TopologicalSorter({name: sorted(before) for name, before in sorted(self._attributes[element].items())})
        names = [name for name in order.static_order() if name and not name.endswith(":nil")]
        start = f"<{_literal(element)}{''.join(f'(?:{_SPACE}+{_literal(name)}={_VALUE})?' for name in names)}{_SPACE}*"
        end = f"</{_literal(element)}>"
        return f"{start}(?:/>|>(?:{_TEXT})*{end})" if self._is_leaf(element) else f"{start}/?>|{end}"


def _contains(data: bytes, sought: bytes) -> bool:
    """Looks for the first byte alone first, which is rare and much faster to seek."""
    return sought[0] in data and bool(stringzilla.contains(data, sought))


def _is_unusual(piece: Piece) -> bool:
    """Whether it has declarations, or comes near lxml's limit on depth."""
    if piece.is_shallow or piece.doctype.text or len(piece.data) < SHALLOW * len("<a></a>"):
        return bool(piece.doctype.text)
    next_start_tag(np.frombuffer(piece.data, np.uint8), 0, 0, spans := empty_spans(), len(piece.data), 0)
    return not stayed_shallow(spans)


def _root_pattern(name: bytes, attributes: list[tuple[bytes, bytes]]) -> str:
    """The root must declare the same namespaces, and may have other values in its other attributes."""
    parts = (
        f"{_SPACE}+{_literal(key)}={_literal(value) if key.startswith(b'xmlns') else _VALUE}"
        for key, value in attributes
    )
    return f"<{_literal(name)}{''.join(parts)}{_SPACE}*>"


def _literal(text: str | bytes) -> str:
    return "".join(f"\\x{byte:02x}" for byte in (text.encode() if isinstance(text, str) else text))
