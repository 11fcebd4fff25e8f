"""Puts what `xi:include` names in its place. That goes on one line, so the document's own lines stay as they are."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from pathlib import PurePath
from urllib.parse import unquote

import stringzilla
from lxml import etree
from xxhash import xxh3_64_intdigest

from xarframe.errors import BadFileError, LimitError, Place, quoted
from xarframe.parsing.doctype import Doctype, PrologReader
from xarframe.parsing.markup import element_end, tags_named
from xarframe.parsing.parser import Element, PieceParser
from xarframe.parsing.pieces import TREE_BYTES_PER_BYTE, Piece
from xarframe.parsing.repairs import Flaws, add_flaw
from xarframe.runtime.run import Run
from xarframe.sources.decoding import text_of, utf8_chunks
from xarframe.sources.documents import Document

XINCLUDE = b"http://www.w3.org/2001/XInclude"

_INCLUDE, _FALLBACK = (f"{{{XINCLUDE.decode()}}}{name}" for name in ("include", "fallback"))
_FREE_BYTES, _MOST_GROWTH, _DEEPEST, _KEPT_BYTES = 10_000_000, 1000, 40, 1 << 24
_POINTER = re.compile(r"([^\s()/]+)|element\(([^\s()/]*)((?:/\d+)*)\)|xpointer\((.*)\)", re.DOTALL)
_REACH = "A document includes only files in or below its own folder; one in memory or from a pipe includes none."

_Target = tuple[str, str, str, str]  # a path from the document's folder; the attributes parse, xpointer and encoding


class Includer:
    """For the pieces of one file. `checksum` stands for all that was included."""

    def __init__(self, document: Document, prologs: PrologReader, encoding: str | None, run: Run) -> None:
        self.checksum, self.has_included = 0, False
        self._document, self._prologs, self._encoding, self._run = document, prologs, encoding, run
        self._parser: PieceParser | None = None
        self._kept: dict[_Target, bytes] = {}
        self._own_name = PurePath(document.member or document.path).name
        self._root_of = lru_cache(maxsize=4)(self._parsed_file)
        self._files: set[str] = set()
        self._allowed_bytes = _FREE_BYTES
        self._kept_bytes = 0
        self._flaws = Flaws()

    def expanded(self, piece: Piece, flaws: Flaws) -> Iterator[bytes]:
        """The piece without its DOCTYPE. The flaws of included files are added at the line of the include."""
        self._allowed_bytes += _MOST_GROWTH * len(piece.data)
        for text, line in self._parts(piece, ()):
            if line:
                self.checksum, self.has_included = xxh3_64_intdigest(text, self.checksum), True
                for kind, (_, times) in self._flaws.items():
                    add_flaw(flaws, f"{kind} in an included file", line, times)
                self._flaws = Flaws()
            yield text

    def _parts(
        self, piece: Piece, chain: tuple[_Target, ...], place: Place | None = None
    ) -> Iterator[tuple[bytes, int]]:
        """Own text with 0, and what is included with its line. `chain` has the includes that led here."""
        data, position, line = piece.data, len(piece.doctype.text), piece.line
        starts = []
        if stringzilla.contains(data, b"include"):
            starts = [
                tag.start() for tag in tags_named(rb"(?:[^\s<>/:]+:)?include", data, position, len(data)) if not tag[1]
            ]
        elements = [*self._parse(piece._replace(flaws=Flaws())).iter("{*}include")] if starts else []
        if len(elements) != len(starts):
            raise BadFileError("an include inside an entity is not read", Place(piece.document.name, line))
        for element, start in zip(elements, starts, strict=True):
            if element.tag == _INCLUDE and start >= position:
                yield data[position:start], 0
                line += data.count(b"\n", position, start)
                content = self._content(element, chain, place or Place(piece.document.name, line))
                self._allowed_bytes -= len(content)
                if self._allowed_bytes < 0:
                    raise LimitError(
                        f"includes grow this file more than {_MOST_GROWTH:,}-fold", Place(self._document.name)
                    )
                yield content, line
                position = element_end(data, start, len(data))
                if line_ends := data.count(b"\n", start, position):
                    yield b"<!--%b-->" % (b"\n" * line_ends), 0
                    line += line_ends
        yield data[position:], 0

    def _content(self, include: Element, chain: tuple[_Target, ...], place: Place) -> bytes:
        href = include.get("href", "")
        folders = (posixpath.dirname(path) for path in (chain[-1][0] if chain else "", include.base or ""))
        path = posixpath.normpath(posixpath.join(*folders, unquote(href).replace("\\", "/")))
        if not href:  # a part of the same file
            path = chain[-1][0] if chain else self._own_name
        target = (path, include.get("parse", "xml"), include.get("xpointer", ""), include.get("encoding", "utf-8"))
        if target in chain or len(chain) > _DEEPEST:
            raise BadFileError("this include leads back to itself", place)
        has_no_folder = self._document.is_held or self._document.is_spooled
        if has_no_folder or re.match(r"/|\.\./|[\w+.-]+:", path) or re.match(r"[\w+.-]+:", href):
            raise BadFileError(f"the include {quoted(href)} is out of reach", place, _REACH)
        if target in self._kept:
            return self._kept[target]
        if (file := self._document.beside(path)) and (content := self._read(file, (*chain, target), place)) is not None:
            if self._kept_bytes > _KEPT_BYTES:
                self._kept, self._kept_bytes = {}, 0
            self._kept[target], self._kept_bytes = content, self._kept_bytes + len(content)
            return content
        if (fallback := include.find(_FALLBACK)) is None:
            problem = f"nothing at {quoted(target[2])} in" if file else "no file"
            raise BadFileError(f"there is {problem} {quoted(path)} to include", place, "" if file else _REACH)
        parts = (self._serialised(child, chain, place) + _escaped(child.tail) for child in fallback)
        return _escaped(fallback.text) + b"".join(parts)

    def _read(self, file: Document, chain: tuple[_Target, ...], place: Place) -> bytes | None:
        path, parse, pointer, encoding = chain[-1]
        self._run.check_memory(file.size * TREE_BYTES_PER_BYTE, f"including {file.name}", "Name it as a source.")
        self._allowed_bytes += _MOST_GROWTH * file.size * (path not in self._files)
        self._files.add(path)
        if parse == "text":
            return _escaped(text_of(file, encoding))
        root = self._root_of(file)
        # An id is in the file as it stands, or in what that includes. A path counts on the includes being in place.
        is_within = path in (self._own_name, *(target[0] for target in chain[:-1]))
        elements = _pointed(root, pointer, place) if pointer and (is_within or "(" not in pointer) else []
        if not elements and not (pointer and is_within):
            whole = self._serialised(root, chain, Place(file.name))
            if not pointer:
                return whole
            elements = _pointed(self._parse(Piece(file, Doctype(), whole)), pointer, place)
        return b"".join(self._serialised(element, chain, Place(file.name)) for element in elements) or None

    def _parsed_file(self, file: Document) -> Element:
        text, flaws = b"".join(utf8_chunks(file, self._encoding)), Flaws()
        doctype, start, _ = self._prologs.read(text, 0, 1, file._replace(dtd=self._document.dtd), flaws)
        root = self._parse(Piece(file, doctype, doctype.standing_for(text, start), flaws=flaws))
        for kind, count in flaws.items():
            add_flaw(self._flaws, kind, *count)
        return root

    def _serialised(self, element: Element, chain: tuple[_Target, ...], place: Place) -> bytes:
        """On one line, with its own includes in place."""
        data = etree.tostring(element, encoding="utf-8", with_tail=False).replace(b"\n", b"&#10;")
        if isinstance(element.tag, str) and None not in element.nsmap:  # it must not fall into the host's namespace
            data = re.sub(rb"<[^\s/>]+", rb'\g<0> xmlns=""', data, count=1)
        if not stringzilla.contains(data, XINCLUDE):
            return data
        return b"".join(text for text, _ in self._parts(Piece(self._document, Doctype(), data), chain, place))

    def _parse(self, piece: Piece) -> Element:
        self._parser = self._parser or PieceParser()
        return self._parser.parse(piece)


def _escaped(text: str | None) -> bytes:
    return escape(text or "", quote=False).replace("\n", "&#10;").replace("\r", "&#13;").encode()


def _pointed(root: Element, pointer: str, place: Place) -> list[Element]:
    if parts := _POINTER.fullmatch(pointer.strip()):
        name, steps = parts[1] or parts[2] or "", re.sub(r"\d+", r"*[\g<0>]", parts[3] or "")
        try:
            found = root.xpath(parts[4] or "(//*[(@xml:id | @id) = $name])[1]" * bool(name) + steps, name=name)
        except etree.XPathError:
            found = None
        if isinstance(found, list) and all(map(etree.iselement, found)):
            return found
    hint = "Point at elements by an id, by element(/1/2), or by xpointer(/a/b) without prefixes."
    raise BadFileError(f"cannot follow the xpointer {quoted(pointer)}", place, hint)
