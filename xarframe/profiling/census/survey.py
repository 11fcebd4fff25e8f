"""Takes the census of some documents in one pass: threads parse the pieces, and this one walks them."""

import gc
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from xarframe.errors import BadFileError, InputError, LimitError, XarframeError
from xarframe.parsing.cutter import Cutter
from xarframe.parsing.parser import Element, PieceParser
from xarframe.parsing.pieces import Piece, repairs_in
from xarframe.parsing.repairs import refusal
from xarframe.profiling.census.model import Census
from xarframe.profiling.census.walker import Walker
from xarframe.query.reach import Reach
from xarframe.reading.strategy import Strategy
from xarframe.runtime.run import Run
from xarframe.sources.documents import Document
from xarframe.sources.prefetching import prefetched

SAMPLED_ABOVE_BYTES = 64_000_000

_FIRST_PIECES, _FIRST_INNER_PIECES = 24, 4
_TAIL_BYTES = 2000
_NAME = re.compile(rb"</?([^\s/>!?]+)")
_BYTES_PER_TURN = 1 << 21
_per_thread = threading.local()

_Task = tuple[Document, Piece | XarframeError]
_Parsed = tuple[Document, Piece | None, Element | XarframeError]


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """The walk makes millions of containers and no garbage cycles, and the collector would keep looking for some."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def survey(documents: Sequence[Document], encoding: str | None, run: Run, may_sample: bool = False) -> Census:
    """With `may_sample`, most pieces of very large documents are passed over."""
    walker, size = Walker(), sum(document.unpacked_size() for document in documents) or 1
    tasks = _tasks(documents, encoding, run)
    if may_sample and size > SAMPLED_ABOVE_BYTES:
        tasks = _sampled(tasks, walker.census)
    done, skipped = 0, list[XarframeError]()
    last_walked = last_failed = None
    for document, piece, root in _trees(tasks, walker.census, run):
        if document is last_failed:
            continue
        repairs = repairs_in([piece]) if piece and piece.flaws else []
        root = refusal(repairs[0]) if repairs and run.strict else root
        if isinstance(root, XarframeError):
            if not run.skip_bad_files:
                raise root.among(len(documents)) if isinstance(root, BadFileError) else root
            skipped.append(root)
            last_failed = document
            if document is last_walked and len(documents) > 1:
                # Its first pieces are counted already, and a census cannot take anything back.
                return survey([other for other in documents if other is not document], encoding, run, may_sample)
        elif piece:
            walker.add(document, piece, root)
            walker.census.repairs.add(repairs)
            last_walked = document
            done += len(piece.data)
            run.report("Profiling", min(done / size, 1))
    if skipped and (len(documents) == 1 or not walker.census.documents):
        raise InputError(f"no document can be read. {str(skipped[0]).splitlines()[0]}")
    walker.flush()
    return walker.census


def _sampled(tasks: Iterator[_Task], census: Census) -> Iterator[_Task]:
    """Of the pieces that end within the same outer elements, the first and then ever fewer.

    So each table of a document is seen from its start, and a small one whole.
    """
    seen = Counter[tuple[str | bytes, ...]]()
    for document, piece in tasks:
        if isinstance(piece, Piece) and piece.reopened and piece.left_open:
            names = _NAME.findall(piece.data[-_TAIL_BYTES:])[::-1]  # it closes them, the root last
            table, inner = (document.name, *names[:2]), (document.name, *names[:3])
            seen.update({table, inner})
            gap = 1 << max(seen[table].bit_length() - 2, 0)
            if seen[table] > _FIRST_PIECES and seen[inner] > _FIRST_INNER_PIECES and seen[table] % gap:
                census.top.is_sampled = True
                continue
        yield document, piece


def _trees(tasks: Iterator[_Task], census: Census, run: Run) -> Iterator[_Parsed]:
    """libxml2 keeps every name that a thread has seen until it ends. So where names are endless, threads take turns."""

    def turn(first: _Task) -> Iterator[_Task]:
        size = 0
        for task in chain([first], tasks):
            yield task
            size += len(task[1].data) if census.unlisted and isinstance(task[1], Piece) else 0
            if size >= _BYTES_PER_TURN:
                return

    for first in tasks:
        yield from run.map(_parsed, turn(first), "")


def _tasks(documents: Sequence[Document], encoding: str | None, run: Run) -> Iterator[_Task]:
    """A task for each piece. A failure in cutting travels as a task too, to keep errors in the documents' order."""
    cutter = Cutter(Reach((), ()), encoding, run, Strategy.current().sizes)
    for document, fetched in zip(documents, prefetched(documents), strict=True):
        try:
            for piece in cutter.pieces(fetched):
                yield document, piece
        except InputError as error:
            yield document, error


def _parsed(task: _Task) -> _Parsed:
    document, piece = task
    if isinstance(piece, XarframeError):
        return document, None, piece
    if not hasattr(_per_thread, "parser"):
        _per_thread.parser = PieceParser()
    try:
        return document, piece, _per_thread.parser.parse(piece)
    except (InputError, LimitError) as error:
        return document, None, error
