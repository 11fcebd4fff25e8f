"""A piece: a small, well-formed part of a document, wrapped in the tags that stand around it."""

from collections.abc import Iterable
from typing import NamedTuple

from xarframe.parsing.doctype import Doctype
from xarframe.parsing.repairs import Flaws, Repair, RepairTally
from xarframe.sources.decoding import CHUNK_BYTES
from xarframe.sources.documents import Document

PIECE_BYTES = 1 << 17  # the tree of a piece this size stays in the processor's cache
UNCUT_BYTES = 1 << 22  # a smaller document is parsed before the cutter would have loaded
TREE_BYTES_PER_BYTE = 12


class Span(NamedTuple):
    """From `start` on, a piece's data has `length` bytes of the file's text, from `offset`."""

    start: int
    offset: int
    length: int


class Piece(NamedTuple):
    """`data` starts on `line` of the document. It reopens `reopened` elements and closes `left_open` early."""

    document: Document
    doctype: Doctype
    data: bytes
    line: int = 1
    reopened: int = 0
    left_open: int = 0
    checksum: int = 0  # of the whole document and its DTD, on the last piece
    is_shallow: bool = False  # known to stay well within the limit on depth
    flaws: Flaws | None = None  # the parser adds those that it repairs; with None, it repairs nothing
    has_includes: bool = False
    span: Span | None = None  # if it was cut from a larger text
    wrapper: bytes = b""  # the elements that it reopens, with nothing in them


class Sizes(NamedTuple):
    piece: int = PIECE_BYTES
    uncut: int = UNCUT_BYTES
    body_per_wrapper: int = 8  # a long DTD is parsed again with each piece
    chunk: int = CHUNK_BYTES


def repairs_in(pieces: Iterable[Piece]) -> list[Repair]:
    """Complete once the pieces have been read."""
    repairs = (
        Repair(piece.document.name, line, kind, times)
        for piece in pieces
        if piece.flaws
        for kind, (line, times) in piece.flaws.items()
    )
    return [*RepairTally(repairs)]
