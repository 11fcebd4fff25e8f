"""Lets the workers of a cluster share a large file that none of them is sent.

One of them cuts it, and notes where the pieces lie. The others then read those bytes themselves.
"""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from xarframe.columns.arrays import Ints
from xarframe.errors import BadFileError, InputError, Place
from xarframe.parsing.pieces import Piece
from xarframe.reading.batches import in_batches
from xarframe.reading.plan import Plan
from xarframe.runtime.run import Limits, Run
from xarframe.sources.decoding import stored_as_text
from xarframe.sources.documents import CHANGED, Document

_MOST_PIECES = 256  # in a batch; the places of tiny documents would be larger than their bytes


class _Hollow(NamedTuple):
    """A piece that lacks, from `start` on, the `length` bytes that its file has at `offset`."""

    piece: Piece
    start: int
    offset: int
    length: int
    checksum: int

    @staticmethod
    def of(piece: Piece, in_file: int, in_text: int) -> "_Hollow":
        assert piece.span is not None
        kept = min(max(in_text - piece.span.offset, 0), piece.span.length)
        start, length = piece.span.start + kept, piece.span.length - kept
        rest = piece._replace(data=piece.data[:start] + piece.data[start + length :])
        return _Hollow(rest, start, piece.span.offset + kept + in_file - in_text, length, xxh3_64_intdigest(piece.data))


@dataclass(frozen=True)
class Ranges:
    """Some pieces of a file, which are read from it when they are asked for. They stay pickled on their way."""

    count: int
    size: int
    _hollows: bytes

    def __iter__(self) -> Iterator[Piece]:
        hollows: list[_Hollow] = pickle.loads(self._hollows)
        document = hollows[0].piece.document
        try:
            with Path(document.path).open("rb") as file:
                for piece, start, offset, length, checksum in hollows:
                    file.seek(offset)
                    data = b"".join([piece.data[:start], file.read(length), piece.data[start:]])
                    if xxh3_64_intdigest(data) != checksum:
                        raise BadFileError(CHANGED, Place(document.name))
                    yield piece._replace(data=data)
        except OSError as error:
            raise BadFileError(f"cannot read this file: {error.strerror}", Place(document.name)) from None


def find_ranges(plan: Plan, limits: Limits, stop: Ints, document: Document) -> tuple[list[Ranges], list[str]]:
    """The batches of a document, and what cutting has to tell. None if one worker must read it all.

    That is a file that is packed, remote or in another encoding, or has includes, tiny documents or an error.
    """
    run, found = Run(1, Limits(memory=limits.memory)), []
    with suppress(InputError):
        if not (start := stored_as_text(document, plan.dialect.encoding)):
            return [], []
        for batch in in_batches(plan.cutter(run).pieces(document), plan.strategy.task_bytes):
            if stop[0] or len(batch) > _MOST_PIECES or not all(piece.span for piece in batch):
                return [], []
            hollows = pickle.dumps([_Hollow.of(piece, *start) for piece in batch])
            found.append(Ranges(len(batch), sum(len(piece.data) for piece in batch), hollows))
        return found, run.notes
    return [], []
