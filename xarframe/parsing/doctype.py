"""Replaces a document's DOCTYPE by one that stands alone, so that lxml never has to open a file.

Expat reads the DTD, because it leaves the opening of every file to us. What comes out is a flat list
of entities and default attributes.
"""

import os
import re
import secrets
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote
from xml.parsers import expat

from xarframe.errors import InputError, Place
from xarframe.sources.decoding import ENCODING_HINT, utf8_chunks
from xarframe.sources.documents import Document

_BEFORE_DOCTYPE = re.compile(rb"(?:\s+|<!--.*?-->|<\?.*?\?>)*+(?=<!DOCTYPE)", re.DOTALL)
_WITHOUT_SUBSET = re.compile(rb"""<!DOCTYPE(?:[^\[>"']+|"[^"]*"|'[^']*')*+>""")
_ATTRIBUTE_LIST = re.compile(rb"""<!--.*?-->|<!ATTLIST((?:[^>"']+|"[^"]*"|'[^']*')*+)""", re.DOTALL)
_REFERENCE = re.compile(r"&([^#;&\s]+);")
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in '&%"<\n\r'}
_MOST_DTD_FILES = 500
_MOST_DTD_BYTES = 20_000_000
_FIRST_BYTES = 4096
# Expat knows only the letters of Unicode 2 in names. So it sees every byte beyond ASCII as a code in ASCII letters.
_CODE_START = f"x{secrets.token_hex(5)}"
_CODES = {byte: f"{_CODE_START}{byte:x}" for byte in range(128, 256)}
_CODE = re.compile(rf"{_CODE_START}(..)".encode())


@dataclass(frozen=True)
class Doctype:
    """`text` is on one line. `unread` names the outside files that it would have needed to be complete."""

    text: bytes = b""
    unread: tuple[str, ...] = ()
    external_entities: tuple[str, ...] = ()
    entities: tuple[tuple[str, str], ...] = ()  # name and text
    defaults: tuple[tuple[str, str, str], ...] = ()  # element, attribute and value
    settled: tuple[tuple[str, str], ...] = ()  # the elements and attributes that were declared before any such file

    @cached_property
    def has_elements(self) -> bool:
        """Whether an entity may bring in elements, which then have no tags in the document."""
        return any("<" in text for _, text in self.entities)


_NO_DOCTYPE = Doctype()
DoctypeCache = dict[tuple[str, bytes, Document | None], tuple[Doctype, int]]


def split_doctype(head: bytes, document: Document, cache: DoctypeCache, encoding: str | None) -> tuple[Doctype, bytes]:
    """The DOCTYPE of a document that starts with `head`, and the rest of `head` with its lines in place."""
    before = _BEFORE_DOCTYPE.match(head)
    if not before and document.dtd:
        return split_doctype(b"<!DOCTYPE d>", document, cache, encoding)[0], head
    if not before:
        return _NO_DOCTYPE, head
    start = before.end()
    lines_before = head.count(b"\n", 0, start)
    if short := _WITHOUT_SUBSET.match(head, start):
        folder = document.path + os.path.dirname(document.member) if document.member else document.folder
        key = (folder, short[0], document.dtd)
        if key not in cache:
            cache[key] = _DtdReader(document, encoding).read(short[0], lines_before)
        doctype, length = cache[key]
    else:
        doctype, length = _DtdReader(document, encoding).read(head[start:], lines_before)
    return doctype, b"\n" * head.count(b"\n", 0, start + length) + head[start + length :]


class _EndOfDoctype(Exception):
    pass


class _DtdReader:
    """The first declaration of an entity or an attribute wins. The DTD that the spec names follows the subset."""

    def __init__(self, document: Document, encoding: str | None) -> None:
        self._document = document
        self._encoding = encoding
        self._entities: dict[str, str] = {}
        self._attributes: dict[tuple[str, str], str | None] = {}
        self._settled: list[tuple[str, str]] = []
        self._texts: list[tuple[bytes, str, int]] = []
        self._unread: list[str] = []
        self._external: list[str] = []
        self._files = 0
        self._own_dtd: str | None = None
        self._anchor = document  # other files are sought in or below its folder
        self._parsers = [expat.ParserCreate("utf-8")]

    def read(self, text: bytes, lines_before: int) -> tuple[Doctype, int]:
        """The DOCTYPE with which the text starts, and its length."""
        parser = self._parsers[0]
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.UseForeignDTD(self._document.dtd is not None)
        parser.StartDoctypeDeclHandler = self._start
        parser.EntityDeclHandler = self._entity
        parser.AttlistDeclHandler = self._attribute
        parser.ExternalEntityRefHandler = self._outside_part
        parser.EndDoctypeDeclHandler = self._end
        try:
            self._parse(text, self._document.name, lines_before)
        except _EndOfDoctype as end:
            coded_length = end.args[0]
            length = len(_from_codes(_in_codes(text[:coded_length])[:coded_length]))
            self._texts[0] = (text[:length], *self._texts[0][1:])
            self._require_entities_of_defaults()
            return self._doctype(), length
        raise InputError("the DOCTYPE does not end", Place(self._document.name, lines_before + 1))

    def _doctype(self) -> Doctype:
        entities = tuple(self._entities.items())
        defaults = tuple((*names, value) for names, value in self._attributes.items() if value is not None)
        flat = "".join(f'<!ENTITY {name} "{text.translate(_ESCAPES)}">' for name, text in entities)
        flat += "".join(f'<!ATTLIST {tag} {name} CDATA "{value.translate(_ESCAPES)}">' for tag, name, value in defaults)
        text = flat and f"<!DOCTYPE d [{flat}]>"
        settled = tuple(self._settled) if self._unread else ()
        return Doctype(text.encode(), tuple(self._unread), tuple(self._external), entities, defaults, settled)

    def _parse(self, text: bytes, name: str, lines_before: int = 0) -> None:
        """In growing parts, since most of the text may come after the DOCTYPE."""
        self._texts.append((text, name, lines_before))
        parser, start = self._parsers[-1], 0
        try:
            while start <= len(text):
                stop = 2 * start + _FIRST_BYTES
                parser.Parse(_in_codes(text[start:stop]), stop > len(text))
                start = stop
        except expat.ExpatError as error:
            place = Place(name, lines_before + error.lineno)
            raise InputError(f"cannot read the DTD: {expat.ErrorString(error.code)}", place) from None
        except UnicodeDecodeError:
            place = Place(name, lines_before + parser.CurrentLineNumber)
            raise InputError("cannot read the DTD: this is not valid utf-8 text", place, ENCODING_HINT) from None

    def _start(self, _root: str, target: str | None, *_: object) -> None:
        self._own_dtd = target

    def _end(self) -> None:
        raise _EndOfDoctype(self._parsers[0].CurrentByteIndex + 1)

    def _entity(
        self, name: str, is_parameter: bool, value: str | None, _base: object, target: str | None, *_: object
    ) -> None:
        if value is not None and not is_parameter:
            self._entities.setdefault(_plain(name), _plain(value))
        elif not is_parameter:
            self._external.append(_plain(name))

    def _attribute(self, element: str, name: str, _type: str, default: str | None, _required: bool) -> None:
        names = (_plain(element), _plain(name))
        self._attributes.setdefault(names, default and _plain(default))
        if not self._unread:
            self._settled.append(names)

    def _outside_part(self, context: str | None, base: str | None, target: str | None, _public_id: object) -> int:
        named = self._document.dtd
        if named and len(self._parsers) == 1 and target == self._own_dtd:
            self._anchor = named
            self._parse_part(named, context, "")
            self._anchor = self._document
        if target is None:
            return 1
        self._files += 1
        place = os.path.join(base or "", unquote(_plain(target)).replace("\\", "/").replace("\0", ""))
        part = self._anchor.beside(place) if self._files <= _MOST_DTD_FILES else None
        if part is None or part.size > _MOST_DTD_BYTES:
            part = None
            if self._anchor is named or not named:  # else the spec's DTD stands in for it
                self._unread.append(_plain(target))
        # Even a part that is not read is parsed, as empty, or Expat would ignore all that follows it.
        self._parse_part(part, context, os.path.dirname(place))
        return 1

    def _parse_part(self, part: Document | None, context: str | None, folder: str) -> None:
        self._parsers.append(self._parsers[-1].ExternalEntityParserCreate(context, "utf-8"))
        self._parsers[-1].SetBase(folder)
        self._parse(b"".join(utf8_chunks(part, self._encoding)) if part else b"", part.name if part else "")
        self._parsers.pop()

    def _require_entities_of_defaults(self) -> None:
        """Expat drops an entity that it does not know from a default attribute."""
        known = {"amp", "lt", "gt", "quot", "apos", *self._entities}
        for text, name, lines_before in self._texts:
            for attributes in _ATTRIBUTE_LIST.finditer(text):
                for entity in {*_REFERENCE.findall((attributes[1] or b"").decode(errors="replace"))} - known:
                    place = Place(name, lines_before + text.count(b"\n", 0, attributes.start()) + 1)
                    hint = f"It may be defined in {self._unread[0]}, which was not read." if self._unread else ""
                    raise InputError(f"the entity {entity} in a default attribute is not defined", place, hint)


def _in_codes(text: bytes) -> bytes:
    return text.decode("latin-1").translate(_CODES).encode()


def _from_codes(text: bytes) -> bytes:
    return _CODE.sub(lambda code: bytes([int(code[1], 16)]), text)


def _plain(text: str) -> str:
    return _from_codes(text.encode()).decode() if _CODE_START in text else text
