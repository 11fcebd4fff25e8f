"""Groups pieces into the batches that are read at once."""

from collections.abc import Iterable, Iterator

from xarframe.errors import InputError
from xarframe.parsing.pieces import Piece

_PIECES_OF_A_FULL_TASK, _MOST_PIECES = 16, 10_000


def in_batches(pieces: Iterable[Piece], task_bytes: int) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    size = 0
    try:
        for piece in pieces:
            batch.append(piece)
            size += len(piece.data)
            # Few pieces mean few nodes, which are not worth a task yet.
            if size >= task_bytes * (1 if len(batch) >= _PIECES_OF_A_FULL_TASK else 2) or len(batch) >= _MOST_PIECES:
                yield batch
                batch, size = [], 0
    except InputError:
        if batch:  # an error in these comes first
            yield batch
        raise
    if batch:
        yield batch
