"""Parses many small documents as one, since setting up a parse costs more than a small document does.

Each goes into an element of its own, whose name no document can know and so none can close. If the
bundle is not just as many proper documents, they are parsed one by one, which also finds the error.
"""

import secrets
from collections.abc import Iterator, Sequence

import stringzilla
from lxml import etree

from xarframe.errors import XarframeError
from xarframe.parsing.names import Names, Tree
from xarframe.parsing.parser import PieceParser
from xarframe.parsing.pieces import PIECE_BYTES, Piece
from xarframe.query.model import Dialect

_NAME = f"d{secrets.token_hex(8)}".encode()
_OPEN, _CLOSE = b"<%b>" % _NAME, b"</%b>" % _NAME
_HAS_MISFIT = "boolean(*[count(*) != 1] | */text()[normalize-space()])"


class Bundler:
    """For one thread."""

    def __init__(self, parser: PieceParser, dialect: Dialect) -> None:
        self._parser, self._dialect = parser, dialect
        self._has_misfit = etree.XPath(_HAS_MISFIT)

    def trees(self, pieces: Sequence[Piece]) -> Iterator[Tree | Piece]:
        """Bundles, and the pieces that are left to parse alone, in their order."""
        is_worth_trying = True
        for group in _groups(pieces):
            if len(group) > 1 and is_worth_trying:
                if bundle := self._bundle(group):
                    yield bundle
                    continue
                is_worth_trying = False
            yield from group

    def _bundle(self, group: list[Piece]) -> Tree | None:
        data = b"".join([_OPEN, _OPEN, (_CLOSE + _OPEN).join([piece.data for piece in group]), _CLOSE, _CLOSE])
        try:
            root = self._parser.parse(Piece(group[0].document, group[0].doctype, data))
        except XarframeError:
            return None
        if len(root) != len(group) or self._has_misfit(root):
            return None
        members = zip(root, group if stringzilla.contains(data, b"xmlns") else group[:1], strict=False)
        names = {Names.of(holder[0], piece.data, self._dialect) for holder, piece in members}
        return Tree(root, data, names.pop(), group[0].document, is_bundle=True) if len(names) == 1 else None


def _groups(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    group: list[Piece] = []
    size = 0
    for piece in pieces:
        stands_alone = piece.doctype.text or piece.reopened or piece.left_open
        own_size = PIECE_BYTES if stands_alone else len(piece.data)
        size += own_size
        if group and size > PIECE_BYTES:
            yield group
            group, size = [], own_size
        group.append(piece)
    yield group
