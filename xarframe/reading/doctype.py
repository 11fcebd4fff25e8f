"""Replaces a document's DOCTYPE by one that stands alone, so that lxml never has to open a file.

Expat reads the DTD, because it leaves the opening of every file to us. What comes out is a flat list
of entities and default attributes.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote
from xml.parsers import expat

from xarframe.errors import InputError, Place
from xarframe.reading.decoding import utf8_chunks
from xarframe.reading.documents import Document

_BEFORE_DOCTYPE = re.compile(rb"(?:\s+|<!--.*?-->|<\?.*?\?>)*+(?=<!DOCTYPE)", re.DOTALL)
_WITHOUT_SUBSET = re.compile(rb"""<!DOCTYPE(?:[^\[>"']+|"[^"]*"|'[^']*')*+>""")
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in '&%"<\n\r'}
_MOST_DTD_FILES = 500
_MOST_DTD_BYTES = 20_000_000


@dataclass(frozen=True)
class Doctype:
    """`text` is on one line. `unread` names the outside files that it would have needed to be complete."""

    text: bytes = b""
    unread: tuple[str, ...] = ()


_NO_DOCTYPE = Doctype()
DoctypeCache = dict[tuple[str, bytes], tuple[Doctype, int]]


def split_doctype(head: bytes, document: Document, cache: DoctypeCache) -> tuple[Doctype, bytes]:
    """The DOCTYPE of a document that starts with `head`, and the rest of `head` with its lines in place."""
    before = _BEFORE_DOCTYPE.match(head)
    if not before:
        return _NO_DOCTYPE, head
    start = before.end()
    lines_before = head.count(b"\n", 0, start)
    if short := _WITHOUT_SUBSET.match(head, start):
        key = (document.folder, short[0])
        if key not in cache:
            cache[key] = _DtdReader(document).read(short[0], lines_before)
        doctype, length = cache[key]
    else:
        doctype, length = _DtdReader(document).read(head[start:], lines_before)
    return doctype, b"\n" * head.count(b"\n", 0, start + length) + head[start + length :]


class _EndOfDoctype(Exception):
    pass


class _DtdReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._folder = Path(document.folder).resolve()
        self._declarations: list[str] = []
        self._unread: list[str] = []
        self._files = 0
        self._parsers = [expat.ParserCreate("utf-8")]

    def read(self, text: bytes, lines_before: int) -> tuple[Doctype, int]:
        """The DOCTYPE with which the text starts, and its length."""
        parser = self._parsers[0]
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.SetBase(str(self._folder))
        parser.EntityDeclHandler = self._entity
        parser.AttlistDeclHandler = self._attribute
        parser.ExternalEntityRefHandler = self._outside_part
        parser.EndDoctypeDeclHandler = self._end
        try:
            self._parse(text, self._document.name, lines_before)
        except _EndOfDoctype as end:
            flat = f"<!DOCTYPE d [{''.join(self._declarations)}]>" if self._declarations else ""
            return Doctype(flat.encode(), tuple(self._unread)), end.args[0]
        raise InputError("the DOCTYPE does not end", Place(self._document.name, lines_before + 1))

    def _parse(self, text: bytes, name: str, lines_before: int = 0) -> None:
        try:
            self._parsers[-1].Parse(text, True)
        except expat.ExpatError as error:
            place = Place(name, lines_before + error.lineno)
            raise InputError(f"cannot read the DTD: {expat.ErrorString(error.code)}", place) from None

    def _end(self) -> None:
        raise _EndOfDoctype(self._parsers[0].CurrentByteIndex + 1)

    def _entity(
        self, name: str, is_parameter: bool, value: str | None, _base: object, target: str | None, *_: object
    ) -> None:
        if value is not None and not is_parameter:
            self._declarations.append(f'<!ENTITY {name} "{value.translate(_ESCAPES)}">')
        elif not is_parameter:
            self._unread.append(str(target))

    def _attribute(self, element: str, name: str, _type: str, default: str | None, _required: bool) -> None:
        if default is not None:
            self._declarations.append(f'<!ATTLIST {element} {name} CDATA "{default.translate(_ESCAPES)}">')

    def _outside_part(self, context: str | None, base: str | None, target: str | None, _public_id: object) -> int:
        path = (Path(base or "") / unquote(target or "").replace("\\", "/").replace("\0", "")).resolve()
        self._files += 1
        if not self._may_read(path):
            self._unread.append(str(target))
            return 1
        parser = self._parsers[-1].ExternalEntityParserCreate(context, "utf-8")
        parser.SetBase(str(path.parent))
        self._parsers.append(parser)
        self._parse(b"".join(utf8_chunks(Document(str(path), str(path), path.stat().st_size), None)), str(path))
        self._parsers.pop()
        return 1

    def _may_read(self, path: Path) -> bool:
        if self._files > _MOST_DTD_FILES or not path.is_relative_to(self._folder):
            return False
        try:
            return path.is_file() and path.stat().st_size <= _MOST_DTD_BYTES
        except OSError:
            return False
