"""Cuts a file into its documents, and a large document into pieces."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

import stringzilla
from xxhash import xxh3_64_intdigest

from xarframe.errors import BadFileError, Place, quoted
from xarframe.parsing.doctype import NO_DOCTYPE, Doctype, PrologReader
from xarframe.parsing.includes import XINCLUDE, Includer
from xarframe.parsing.markup import after_start_tags, element_end, is_blank_from, is_one_element
from xarframe.parsing.pieces import TREE_BYTES_PER_BYTE, Piece, Sizes, Span
from xarframe.parsing.repairs import ANOTHER_ROOT, Flaws, add_flaw
from xarframe.parsing.stream import Stream, read_on
from xarframe.parsing.tags import DEEPEST, stayed_shallow
from xarframe.query.reach import Reach
from xarframe.query.xpath.syntax import Expr
from xarframe.runtime.run import Run
from xarframe.sources.decoding import is_decoded_as_declared, small_utf8, utf8_chunks
from xarframe.sources.documents import Document

_WORTH_A_NOTE_BYTES = 20_000_000


class Cutter:
    def __init__(self, reach: Reach, encoding: str | None, run: Run, sizes: Sizes | None = None) -> None:
        self._sizes = sizes or Sizes()
        self._outermost_needed = lru_cache(maxsize=256)(lambda *names: reach.outermost_needed([*map(_local, names)]))
        self._encoding = encoding
        self._run = run
        self._prologs = PrologReader(encoding)
        self._noted: set[Expr] = set()

    def pieces(self, document: Document) -> Iterator[Piece]:
        head = small_utf8(document, self._encoding) if document.size < self._sizes.uncut else None
        chunks = None
        if head is None:
            chunks = utf8_chunks(document, self._encoding, self._sizes.chunk)
            head = read_on(b"", chunks, self._sizes.uncut)
        if (not chunks or len(head) < self._sizes.uncut) and not stringzilla.contains(head, XINCLUDE):
            if is_one_element(head) and not document.dtd:
                yield Piece(document, NO_DOCTYPE, head, 1, 0, 0, xxh3_64_intdigest(head), False, {})
                return
            flaws = Flaws()
            doctype, start, _ = self._prologs.read(head, 0, 1, document, flaws)
            if (end := element_end(head, start, len(head))) < 0 or is_blank_from(head, end):
                data = doctype.standing_for(head, start)
                yield Piece(document, doctype, data, 1, 0, 0, xxh3_64_intdigest(data), False, flaws)
                return
        includer = Includer(document, self._prologs, self._encoding, self._run)
        for piece in self._of_each_document(document, Stream(head, chunks or iter(()))):
            if stringzilla.contains(piece.data, XINCLUDE) or (piece.checksum and includer.has_included):
                yield from self._with_includes(piece, includer)
            else:
                yield piece

    def _of_each_document(self, file: Document, stream: Stream) -> Iterator[Piece]:
        is_as_declared = lru_cache(8)(lambda declaration: is_decoded_as_declared(declaration, file, self._encoding))
        named = file.without_content()
        for ordinal in count():
            stream.look_ahead(max(self._sizes.uncut, self._sizes.chunk))
            flaws, document = Flaws(), named._replace(ordinal=ordinal)
            doctype, start, declaration = self._prologs.read(
                stream.buffer, stream.position, stream.line, document, flaws
            )
            if ordinal:
                add_flaw(flaws, ANOTHER_ROOT, stream.line)
            stream.checksum.update(doctype.text)
            stream.skip_to(start)
            for piece in self._cut(document, doctype, stream, flaws):
                if declaration and not is_as_declared(declaration) and not piece.data.isascii():
                    hint = "Save them all in one encoding, or each in a file of its own."
                    raise BadFileError(
                        "the documents of this file differ in encoding", Place(file.name, piece.line), hint
                    )
                yield piece
            if stream.ended:
                return

    def _cut(
        self, document: Document, doctype: Doctype, stream: Stream, flaws: Flaws, reopened: int = 0
    ) -> Iterator[Piece]:
        """The pieces of the document at which the stream stands. Its first tags may be `reopened` ones."""
        least = after_start_tags(stream.buffer, stream.position, reopened) - stream.position
        end = element_end(stream.buffer, stream.position, stream.position + self._sizes.uncut)
        is_small = 0 <= end <= stream.position + self._sizes.uncut or stream.buffer.endswith(b"/>", 0, max(end, 0))
        closing = b""
        while True:
            opening, line, offset = doctype.text + b"".join(stream.open_tags), stream.line, stream.offset
            wrapper = opening[len(doctype.text) :] + closing
            if is_small:
                stream.end_document(end)
            else:
                size = max(self._sizes.piece * stream.sparseness(), self._sizes.body_per_wrapper * len(opening))
                self._find_cut(stream, size + least, document)
            names = stream.open_names()
            closing = b"".join(b"</%b>" % name for name in reversed(names))
            data, length = b"".join([opening, *stream.take(), closing]), stream.offset - offset
            span = Span(len(data) - len(closing) - length, offset, length)
            whole = stream.checksum.intdigest() if stream.ended else 0
            is_shallow = not is_small and stayed_shallow(stream.spans)
            yield Piece(
                document,
                doctype,
                data,
                line,
                reopened,
                len(names),
                whole,
                is_shallow,
                flaws,
                span=span,
                wrapper=wrapper,
            )
            if not names:
                return
            flaws, reopened, least = Flaws(), len(names), 0

    def _with_includes(self, piece: Piece, includer: Includer) -> Iterator[Piece]:
        """What comes in may be large, so the piece is cut again."""
        flaws = Flaws(piece.flaws or {})
        stream = Stream(b"", includer.expanded(piece, flaws), piece.line)
        stream.look_ahead(max(self._sizes.uncut, len(piece.data)))
        parts = self._cut(piece.document, piece.doctype, stream, flaws, piece.reopened)
        for part in parts:
            checksum = piece.checksum and piece.checksum ^ includer.checksum
            part = part._replace(wrapper=part.wrapper or piece.wrapper)
            last = part._replace(left_open=piece.left_open, checksum=checksum, has_includes=includer.has_included)
            yield (last if stream.ended else part)._replace(span=None)

    def _find_cut(self, stream: Stream, size: int, document: Document) -> None:
        """Go on by at least `size` bytes, and then out of every element that is needed whole."""
        deepest, reason = DEEPEST, None
        while True:
            if not stream.find_start_tag(size, deepest):
                self._weigh(stream.pending(), reason, document)
                stream.read_on()
            elif not (names := stream.open_names()):
                return
            elif needed := self._outermost_needed(*names):
                deepest, reason = needed
            elif XINCLUDE in b"".join(stream.open_tags) and "include" in (inner := [*map(_local, names[1:])]):
                deepest = inner.index("include") + 1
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


def _local(name: bytes) -> str:
    return name.rpartition(b":")[2].decode(errors="replace")
