"""Finds the namespace declarations of pieces in their bytes, whichever route reads them.

Text that only looks like a declaration is taken for one. It cannot change what a saved prefix matches.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import stringzilla

from xarframe.parsing.pieces import Piece

# A DTD may give a declaration as a default (CDATA), or inside an entity, where its quotes are references.
_DECLARATION = re.compile(rb"""xmlns(?::([^\s:=<>"']+))?\s*(?:=|CDATA)\s*(?:"([^"<>&]*)"|'([^'<>&]*)'|(["']|&#34;))""")
_ATTRIBUTE = re.compile(rb"""([^\s=>]+)\s*=\s*("[^"]*"|'[^']*')""")
_ROOT_TAG = re.compile(rb"(?:\s|<!--.*?-->|<\?.*?\?>)*+<[^\s/>]+((?:\s+%b)*+)" % _ATTRIBUTE.pattern, re.DOTALL)
_SAMPLE_BYTES, _FEW = 1 << 13, 12


class Declaration(NamedTuple):
    """The default namespace has the prefix "". `uri` is None where only a parser could tell it.

    `at_root` has the prefixes that the document's root declares for the same namespace.
    """

    prefix: str
    uri: str | None
    at_root: tuple[str, ...]


def declarations_in(pieces: Iterable[Piece]) -> set[Declaration]:
    # Most documents declare everything at the root, and alike, so little is left for the patterns to search.
    heads = {
        (piece.data[: piece.data.find(b">", last) + 1], len(piece.doctype.text))
        for piece in pieces
        if (last := stringzilla.rfind(piece.data, b"xmlns")) >= 0
    }
    return {declaration for head in heads for declaration in _declarations(*head)}


def _declarations(head: bytes, doctype_length: int) -> Iterator[Declaration]:
    root = _ROOT_TAG.match(head, doctype_length)
    at_root: dict[bytes, list[str]] = {}
    for name, value in _ATTRIBUTE.findall(root[1] if root else b""):
        if name.startswith(b"xmlns:"):
            at_root.setdefault(value[1:-1], []).append(name.removeprefix(b"xmlns:").decode())
    for prefix, in_double, in_single, is_unclear in _written(head):
        if is_unclear:
            yield Declaration(prefix.decode(), None, ())
        elif uri := in_double or in_single:
            yield Declaration(prefix.decode(), uri.decode(), tuple(at_root.get(uri, ())))


def _written(head: bytes) -> set[tuple[bytes, ...]]:
    """The pattern's groups. Records mostly repeat the first few declarations, and counting those is faster."""
    early = {match[0]: match.groups(b"") for match in _DECLARATION.finditer(head, 0, _SAMPLE_BYTES) if not match[4]}
    if len(early) <= _FEW and sum(stringzilla.count(head, prefix) for prefix in early) == stringzilla.count(
        head, b"xmlns"
    ):
        return {*early.values()}
    return {*_DECLARATION.findall(head)}
