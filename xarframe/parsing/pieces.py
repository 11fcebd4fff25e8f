"""Cuts documents into small, well-formed pieces, each wrapped in the tags that stand around it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import stringzilla
from xxhash import xxh3_64, xxh3_64_intdigest

from xarframe.errors import quoted
from xarframe.parsing.doctype import Doctype, DoctypeCache, split_doctype
from xarframe.parsing.tags import DEEPEST, bytes_per_node, empty_spans, next_start_tag, stayed_shallow
from xarframe.query.reach import Reach
from xarframe.query.xpath.syntax import Expr
from xarframe.runtime.run import Run
from xarframe.sources.decoding import CHUNK_BYTES, small_utf8, utf8_chunks
from xarframe.sources.documents import Document

PIECE_BYTES = 1 << 17  # the tree of a piece this size stays in the processor's cache
UNCUT_BYTES = 1 << 22  # a smaller document is parsed before the cutter would have loaded
TREE_BYTES_PER_BYTE = 12

_SAMPLE_BYTES, _BYTES_PER_DENSE_NODE, _SPARSEST = 8192, 16, 4
_WORTH_A_NOTE_BYTES = 20_000_000
_TAG_NAME = re.compile(rb"<([^\s/>]*)")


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


class Sizes(NamedTuple):
    piece: int = PIECE_BYTES
    uncut: int = UNCUT_BYTES
    body_per_wrapper: int = 8  # a long DTD is parsed again with each piece
    chunk: int = CHUNK_BYTES


class Cutter:
    def __init__(self, reach: Reach, encoding: str | None, run: Run, sizes: Sizes | None = None) -> None:
        self._sizes = sizes or Sizes()
        self._outermost_needed = lru_cache(maxsize=256)(lambda *names: reach.outermost_needed([*map(_local, names)]))
        self._encoding = encoding
        self._run = run
        self._doctypes: DoctypeCache = {}
        self._noted: set[Expr] = set()

    def pieces(self, document: Document) -> Iterator[Piece]:
        head = small_utf8(document, self._encoding) if document.size < self._sizes.uncut else None
        chunks = None
        if head is None:
            chunks = utf8_chunks(document, self._encoding, self._sizes.chunk)
            head = read_on(b"", chunks, self._sizes.uncut)
        doctype, rest = split_doctype(head, document, self._doctypes, self._encoding)
        if chunks and len(head) >= self._sizes.uncut:
            yield from self._cut(document.without_content(), doctype, _Stream(rest, chunks))
        else:
            data = doctype.text + rest
            yield Piece(document, doctype, data, 1, 0, 0, xxh3_64_intdigest(data))

    def _cut(self, document: Document, doctype: Doctype, stream: "_Stream") -> Iterator[Piece]:
        line, checksum = 1, xxh3_64(doctype.text)
        while not stream.ended:
            opening, reopened = doctype.text + b"".join(stream.open_tags), len(stream.open_tags)
            size = max(self._sizes.piece * stream.sparseness(), self._sizes.body_per_wrapper * len(opening))
            self._find_cut(stream, size, document)
            body, names = stream.take(), [] if stream.ended else stream.open_names()
            closing = b"".join(b"</%b>" % name for name in reversed(names))
            data = b"".join([opening, *body, closing])
            checksum.update(own := memoryview(data)[len(opening) : len(data) - len(closing)])
            whole = checksum.intdigest() if stream.ended else 0
            yield Piece(document, doctype, data, line, reopened, len(names), whole, stayed_shallow(stream.spans))
            line += stringzilla.count(own, b"\n")

    def _find_cut(self, stream: "_Stream", size: int, document: Document) -> None:
        """Go on by at least `size` bytes, and then out of every element that is needed whole."""
        deepest, reason = DEEPEST, None
        while not stream.ended:
            if not stream.find_start_tag(size, deepest):
                self._weigh(stream.pending(), reason, document)
                stream.read_on()
            elif needed := self._outermost_needed(*stream.open_names()):
                deepest, reason = needed
            else:
                return

    def _weigh(self, size: int, reason: Expr | None, document: Document) -> None:
        """Refuse a piece that cannot fit in memory, and tell the user why one is large."""
        self._run.report("")
        cause = f"{quoted(reason.text)} needs" if reason else "there is"
        what = f"{document.name}: {cause} a part of more than {size // 1_000_000} MB in one piece"
        advice = "Paths that stay inside a record, or read only attributes above it, need little memory."
        self._run.check_memory(size * TREE_BYTES_PER_BYTE, f"{what}, which", advice)
        if size > _WORTH_A_NOTE_BYTES and reason and reason not in self._noted:
            self._noted.add(reason)
            self._run.note(
                f"{what}; that takes one core and about {TREE_BYTES_PER_BYTE} times its size in memory. {advice}"
            )


class _Stream:
    """The bytes from the last cut on, and the start tags that are open where the search stands."""

    def __init__(self, head: bytes, chunks: Iterator[bytes]) -> None:
        self.open_tags: list[bytes] = []
        self.ended = False
        self._buffer, self._chunks = head, chunks
        self._start = self._position = 0
        self._passed: list[memoryview] = []  # what earlier buffers hold of the piece
        self._passed_bytes = 0
        self.spans = empty_spans()

    def open_names(self) -> list[bytes]:
        return [match[1] for tag in self.open_tags if (match := _TAG_NAME.match(tag))]

    def pending(self) -> int:
        return self._passed_bytes + len(self._buffer) - self._start

    def sparseness(self) -> int:
        """How many times fewer nodes than usual lie ahead. Long text makes a small tree, so its pieces can grow."""
        sample = memoryview(self._buffer)[self._start : self._start + _SAMPLE_BYTES]
        return max(1, min(bytes_per_node(sample) // _BYTES_PER_DENSE_NODE, _SPARSEST))

    def find_start_tag(self, size: int, deepest: int) -> bool:
        data = np.frombuffer(self._buffer, np.uint8)
        earliest = self._start + size - self._passed_bytes
        stop = next_start_tag(data, self._position, len(self.open_tags), self.spans, earliest, deepest)
        opened = self.spans[stop.kept : stop.depth].tolist()
        self.open_tags[stop.kept :] = [self._buffer[start:end].replace(b"\n", b" ") for start, end in opened]
        self._position = stop.position
        return stop.found

    def read_on(self) -> None:
        """Only unfinished markup is copied. It is doubled at least, so that a long comment is searched few times."""
        self._pass_on()
        unfinished = self._buffer[self._position :]
        self._buffer = read_on(unfinished, self._chunks, 2 * len(unfinished) + 1)
        self.ended = len(self._buffer) == len(unfinished)
        self._start, self._position = 0, len(unfinished) * self.ended

    def take(self) -> list[memoryview]:
        self._pass_on()
        body, self._passed, self._passed_bytes = self._passed, [], 0
        return body

    def _pass_on(self) -> None:
        self._passed.append(memoryview(self._buffer)[self._start : self._position])
        self._passed_bytes += self._position - self._start
        self._start = self._position


def _local(name: bytes) -> str:
    return name.rpartition(b":")[2].decode(errors="replace")


def read_on(start: bytes, chunks: Iterator[bytes], size: int) -> bytes:
    """`start` and as many chunks as it takes to reach `size`, or all of them."""
    parts, total = [start] if start else [], len(start)
    while total < size and (chunk := next(chunks, None)) is not None:
        parts.append(chunk)
        total += len(chunk)
    return b"".join(parts)
