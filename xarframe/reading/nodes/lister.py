"""From pieces to a listing. Nothing is listed that the validator or lxml has not accepted."""

from collections.abc import Sequence

import numpy as np
import stringzilla
from lxml import etree

from xarframe.columns.arrays import Ints, offsets_of
from xarframe.errors import LimitError, Place
from xarframe.parsing.doctype import Doctype
from xarframe.parsing.parser import PieceParser
from xarframe.parsing.pieces import Piece
from xarframe.parsing.start_tags import StartTags, lines_of
from xarframe.query.model import Dialect
from xarframe.reading.nodes.listing import IS_ATTRIBUTE, MOST_PATHS, NOT_NESTED, SOUND, Listing, list_nodes
from xarframe.reading.select.plain.pattern import END_OF_PIECE
from xarframe.reading.select.plain.validator import Validator
from xarframe.reading.select.scan import PathNode
from xarframe.reading.strategy import Effort


class Lister:
    """For one thread."""

    def __init__(self, dialect: Dialect, effort: Effort) -> None:
        self._parser, self._effort = PieceParser(), effort
        self._validator = Validator(PathNode(0), Doctype(), dialect, effort)

    def listing(self, pieces: Sequence[Piece]) -> tuple[Listing, bytes]:
        """Also the bytes in which the names of its paths lie."""
        data, bounds = _joined([piece.data for piece in pieces])
        is_rewritten, passed = any(piece.doctype.text for piece in pieces), np.zeros(len(pieces), bool)
        if not is_rewritten:
            if len(data) in self._effort.worthwhile_bytes:
                passed = self._validator.passes(pieces, data, bounds)
            for number in np.flatnonzero(~passed).tolist():
                self._parser.parse(pieces[number])
        # lxml puts in the entities and the default attributes, and mends the flaws.
        if is_rewritten := is_rewritten or any(piece.flaws for piece in pieces):
            data, bounds = _joined([etree.tostring(self._parser.parse(piece), encoding="utf-8") for piece in pieces])
        lines, reopened = np.array([(piece.line, piece.reopened) for piece in pieces], np.int64).T.copy()
        room = stringzilla.count(data, b"<") + stringzilla.count(data, b"=") + len(pieces)
        listing = list_nodes(np.frombuffer(data, np.uint8), bounds, lines, reopened, room)
        if listing.status == NOT_NESTED:  # which the validator does not see
            for piece in pieces:
                self._parser.parse(piece)
        if listing.status != SOUND:
            place = Place(pieces[0].document.name, pieces[0].line)
            raise LimitError(f"from here on, the elements and attributes have more than {MOST_PATHS:,} paths", place)
        if is_rewritten:
            is_attribute = listing.flags & IS_ATTRIBUTE > 0
            listing.lines[~is_attribute & (listing.parents >= 0)] = self._lines(pieces)
            listing.lines[is_attribute] = listing.lines[listing.parents[is_attribute]]
        return listing, data

    def _lines(self, pieces: Sequence[Piece]) -> Ints:
        if not any(piece.doctype.has_elements for piece in pieces):
            return StartTags.of(pieces).lines
        lines = [lines_of(piece, [*self._parser.parse(piece).iter(etree.Element)]) for piece in pieces]
        return np.concatenate(
            [lines[0], *(own[piece.reopened :] for own, piece in zip(lines[1:], pieces[1:], strict=True))]
        )


def _joined(parts: Sequence[bytes]) -> tuple[bytes, Ints]:
    return END_OF_PIECE.join([*parts, b""]), offsets_of(np.array([len(part) + len(END_OF_PIECE) for part in parts]))
