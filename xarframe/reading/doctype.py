"""Replaces a document's DOCTYPE by one that stands alone, so that lxml never has to open a file.

Expat reads the DTD, because it leaves the opening of every file to us. What comes out is a flat list
of entities and default attributes.
"""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote
from xml.parsers import expat

from xarframe.errors import InputError, Place
from xarframe.reading.decoding import utf8_chunks
from xarframe.reading.documents import Document

_BEFORE_DOCTYPE = re.compile(rb"(?:\s+|<!--.*?-->|<\?.*?\?>)*+(?=<!DOCTYPE)", re.DOTALL)
_WITHOUT_SUBSET = re.compile(rb"""<!DOCTYPE(?:[^\[>"']+|"[^"]*"|'[^']*')*+>""")
_ATTRIBUTE_LIST = re.compile(rb"""<!--.*?-->|<!ATTLIST((?:[^>"']+|"[^"]*"|'[^']*')*+)""", re.DOTALL)
_REFERENCE = re.compile(rb"&([^#;&\s]+);")
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in '&%"<\n\r'}
_MOST_DTD_FILES = 500
_MOST_DTD_BYTES = 20_000_000


@dataclass(frozen=True)
class Doctype:
    """`text` is on one line. `unread` names the outside files that it would have needed to be complete."""

    text: bytes = b""
    unread: tuple[str, ...] = ()
    external_entities: tuple[str, ...] = ()
    entities: tuple[tuple[str, str], ...] = ()  # name and text
    defaults: tuple[tuple[str, str, str], ...] = ()  # element, attribute and value

    @cached_property
    def has_elements(self) -> bool:
        """Whether an entity may bring in elements, which then have no tags in the document."""
        return any("<" in text for _, text in self.entities)


_NO_DOCTYPE = Doctype()
DoctypeCache = dict[tuple[str, bytes], tuple[Doctype, int]]


def split_doctype(head: bytes, document: Document, cache: DoctypeCache, encoding: str | None) -> tuple[Doctype, bytes]:
    """The DOCTYPE of a document that starts with `head`, and the rest of `head` with its lines in place."""
    before = _BEFORE_DOCTYPE.match(head)
    if not before:
        return _NO_DOCTYPE, head
    start = before.end()
    lines_before = head.count(b"\n", 0, start)
    if short := _WITHOUT_SUBSET.match(head, start):
        key = (document.path + os.path.dirname(document.member) if document.member else document.folder, short[0])
        if key not in cache:
            cache[key] = _DtdReader(document, encoding).read(short[0], lines_before)
        doctype, length = cache[key]
    else:
        doctype, length = _DtdReader(document, encoding).read(head[start:], lines_before)
    return doctype, b"\n" * head.count(b"\n", 0, start + length) + head[start + length :]


class _EndOfDoctype(Exception):
    pass


class _DtdReader:
    def __init__(self, document: Document, encoding: str | None) -> None:
        self._document = document
        self._encoding = encoding
        self._entities: dict[str, str] = {}
        self._defaults: list[tuple[str, str, str]] = []
        self._texts: list[tuple[bytes, str, int]] = []
        self._unread: list[str] = []
        self._external: list[str] = []
        self._files = 0
        self._parsers = [expat.ParserCreate("utf-8")]

    def read(self, text: bytes, lines_before: int) -> tuple[Doctype, int]:
        """The DOCTYPE with which the text starts, and its length."""
        parser = self._parsers[0]
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.EntityDeclHandler = self._entity
        parser.AttlistDeclHandler = self._attribute
        parser.ExternalEntityRefHandler = self._outside_part
        parser.EndDoctypeDeclHandler = self._end
        try:
            self._parse(text, self._document.name, lines_before)
        except _EndOfDoctype as end:
            self._texts[0] = (text[: end.args[0]], *self._texts[0][1:])
            self._require_entities_of_defaults()
            return self._doctype(), end.args[0]
        raise InputError("the DOCTYPE does not end", Place(self._document.name, lines_before + 1))

    def _doctype(self) -> Doctype:
        entities, defaults = tuple(self._entities.items()), tuple(self._defaults)
        flat = "".join(f'<!ENTITY {name} "{text.translate(_ESCAPES)}">' for name, text in entities)
        flat += "".join(f'<!ATTLIST {tag} {name} CDATA "{value.translate(_ESCAPES)}">' for tag, name, value in defaults)
        text = flat and f"<!DOCTYPE d [{flat}]>"
        return Doctype(text.encode(), tuple(self._unread), tuple(self._external), entities, defaults)

    def _parse(self, text: bytes, name: str, lines_before: int = 0) -> None:
        self._texts.append((text, name, lines_before))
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
            self._entities.setdefault(name, value)
        elif not is_parameter:
            self._external.append(name)

    def _attribute(self, element: str, name: str, _type: str, default: str | None, _required: bool) -> None:
        if default is not None:
            self._defaults.append((element, name, default))

    def _outside_part(self, context: str | None, base: str | None, target: str | None, _public_id: object) -> int:
        self._files += 1
        place = os.path.join(base or "", unquote(target or "").replace("\\", "/").replace("\0", ""))
        part = self._document.beside(place) if self._files <= _MOST_DTD_FILES else None
        if part is None or part.size > _MOST_DTD_BYTES:
            self._unread.append(str(target))
            part = None
        # Even a part that is not read is parsed, as empty, or Expat would ignore all that follows it.
        self._parsers.append(self._parsers[-1].ExternalEntityParserCreate(context, "utf-8"))
        self._parsers[-1].SetBase(os.path.dirname(place))
        self._parse(b"".join(utf8_chunks(part, self._encoding)) if part else b"", part.name if part else "")
        self._parsers.pop()
        return 1

    def _require_entities_of_defaults(self) -> None:
        """Expat drops an entity that it does not know from a default attribute."""
        known = {"amp", "lt", "gt", "quot", "apos", *self._entities}
        for text, name, lines_before in self._texts:
            for attributes in _ATTRIBUTE_LIST.finditer(text):
                for entity in {*map(bytes.decode, _REFERENCE.findall(attributes[1] or b""))} - known:
                    place = Place(name, lines_before + text.count(b"\n", 0, attributes.start()) + 1)
                    hint = f"It may be defined in {self._unread[0]}, which was not read." if self._unread else ""
                    raise InputError(f"the entity {entity} in a default attribute is not defined", place, hint)
