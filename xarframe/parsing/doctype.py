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

from xarframe.errors import BadFileError, Place
from xarframe.parsing.markup import ASIDE, LITERAL
from xarframe.parsing.repairs import BROKEN_DTD, LATE_DECLARATION, Flaws, add_flaw
from xarframe.sources.decoding import ENCODING_HINT, utf8_chunks
from xarframe.sources.documents import Document

_PARTS = {b"aside": ASIDE, b"text": LITERAL}
_PROLOG = re.compile(
    rb"(?:\xef\xbb\xbf)*+(?:(?:\s++|%(aside)b)*+(<\?xml\s[^>]*\?>))?(?:(?:\s++|%(aside)b)*+(?=(<!(?i:DOCTYPE))))?"
    % _PARTS,
    re.DOTALL,
)
_MARKUP = rb"""%(aside)b|<!(?!\[)(?:[^<>"'\]]++|%(text)b)*+>?""" % _PARTS  # a declaration may lack its end
_DOCTYPE = rb"""((?:[^\[>"']++|%b)*+)(?:\[((?:%b|[^\]]|\](?!\s*+>))*+)\]\s*+)?>""" % (LITERAL, _MARKUP)
_SOUND_START = rb"<!DOCTYPE\s+[^\s\"']+(?:\s+(?:SYSTEM|PUBLIC\s+(?:%(text)b))\s+(?:%(text)b))?\s*" % _PARTS
# What a document may need of a DTD: entities, the sections and parts that hold more, and attributes' defaults.
_NEEDED = b"|".join(
    [
        rb"<!ENTITY\s+(?:%%\s+)?[^\s\"']+\s+(?:(?:SYSTEM|PUBLIC\s+(?:%(text)b))\s+)?(?:%(text)b)\s*>" % _PARTS,
        rb"%[^\s;]+;|<!\[[^\[]*\[|\]\]>",
        rb"<!ATTLIST[^\"'%]*[\"'%].*",
        rb"<!ATTLIST\s+\S+(?:\s+\S+\s+(?:CDATA|IDREFS?|ID|NMTOKENS?|\([\s\w|.:-]+\))\s+#(?:IMPLIED|REQUIRED))+\s*>",
    ]
)
_ATTRIBUTE_LIST = re.compile(rb"""<!--.*?-->|<!ATTLIST((?:[^>"']+|"[^"]*"|'[^']*')*+)""", re.DOTALL)
_REFERENCE = re.compile(r"&([^#;&\s]+);")
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in '&%"<\n\r'}
_MOST_DTD_FILES = 500
_MOST_DTD_BYTES = 20_000_000
_MOST_KEPT = 64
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
    is_broken: bool = False  # in parts that give no entity and no default

    def standing_for(self, data: bytes, start: int) -> bytes:
        """The data with this in place of all before `start`, and every line where it was."""
        return self.text + b"\n" * data.count(b"\n", 0, start) + data[start:] if start or self.text else data

    @cached_property
    def has_elements(self) -> bool:
        """Whether an entity may bring in elements, which then have no tags in the document."""
        return any("<" in text for _, text in self.entities)


NO_DOCTYPE = Doctype()


class PrologReader:
    """Documents mostly share a few DOCTYPEs, so those are kept."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self._kept: dict[tuple[str, bytes, Document | None], Doctype] = {}

    def read(self, data: bytes, start: int, line: int, document: Document, flaws: Flaws) -> tuple[Doctype, int, bytes]:
        """For a document from `start`, on `line`: its DOCTYPE, where the rest begins, and its XML declaration."""
        prolog = _PROLOG.match(data, start)
        assert prolog is not None
        end, declaration = prolog.end(), prolog[1] or b""
        if declaration and not document.ordinal:  # decoding has taken one that comes first
            add_flaw(flaws, LATE_DECLARATION, line + data.count(b"\n", start, prolog.start(1)))
        if not prolog[2] and not document.dtd:
            return NO_DOCTYPE, end, declaration
        line, text = line + data.count(b"\n", start, end), b"<!DOCTYPE d>"
        if prolog[2]:
            if not (written := re.compile(_DOCTYPE, re.DOTALL).match(data, end)):
                raise BadFileError("the DOCTYPE does not end", Place(document.name, line))
            text, end = written[0], written.end()
        folder = document.path + os.path.dirname(document.member) if document.member else document.folder
        if (key := (folder, text, document.dtd)) not in self._kept:
            if len(self._kept) >= _MOST_KEPT:
                self._kept.clear()
            try:
                self._kept[key] = _DtdReader(document, self._encoding, False).read(text, line - 1)
            except BadFileError:
                self._kept[key] = _DtdReader(document, self._encoding, True).read(text, line - 1)
        if self._kept[key].is_broken:
            add_flaw(flaws, BROKEN_DTD, line)
        return self._kept[key], end, declaration


class _DtdReader:
    """The first declaration of an entity or an attribute wins. The DTD that the spec names follows the subset."""

    def __init__(self, document: Document, encoding: str | None, is_broken: bool) -> None:
        self._document, self._is_broken = document, is_broken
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

    def read(self, text: bytes, lines_before: int) -> Doctype:
        parser = self._parsers[0]
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.UseForeignDTD(self._document.dtd is not None)
        parser.StartDoctypeDeclHandler = self._start
        parser.EntityDeclHandler = self._entity
        parser.AttlistDeclHandler = self._attribute
        parser.ExternalEntityRefHandler = self._outside_part
        self._parse(_needed_of_doctype(text) if self._is_broken else text, self._document.name, lines_before, b"<d/>")
        self._require_entities_of_defaults()
        return self._doctype()

    def _doctype(self) -> Doctype:
        entities = tuple(self._entities.items())
        defaults = tuple((*names, value) for names, value in self._attributes.items() if value is not None)
        flat = "".join(f'<!ENTITY {name} "{text.translate(_ESCAPES)}">' for name, text in entities)
        flat += "".join(f'<!ATTLIST {tag} {name} CDATA "{value.translate(_ESCAPES)}">' for tag, name, value in defaults)
        text = flat and f"<!DOCTYPE d [{flat}]>"
        settled = tuple(self._settled) if self._unread else ()
        return Doctype(
            text.encode(), tuple(self._unread), tuple(self._external), entities, defaults, settled, self._is_broken
        )

    def _parse(self, text: bytes, name: str, lines_before: int = 0, root: bytes = b"") -> None:
        self._texts.append((text, name, lines_before))
        parser = self._parsers[-1]
        try:
            parser.Parse(_in_codes(text) + root, True)
        except expat.ExpatError as error:
            place = Place(name, lines_before + error.lineno)
            raise BadFileError(f"cannot read the DTD: {expat.ErrorString(error.code)}", place) from None
        except UnicodeDecodeError:
            place = Place(name, lines_before + parser.CurrentLineNumber)
            raise BadFileError("cannot read the DTD: this is not valid utf-8 text", place, ENCODING_HINT) from None

    def _start(self, _root: str, target: str | None, *_: object) -> None:
        self._own_dtd = target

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
        text = b"".join(utf8_chunks(part, self._encoding)) if part else b""
        self._parse(_needed(text) if self._is_broken else text, part.name if part else "")
        self._parsers.pop()

    def _require_entities_of_defaults(self) -> None:
        """Expat drops an entity that it does not know from a default attribute."""
        known = {"amp", "lt", "gt", "quot", "apos", *self._entities}
        for text, name, lines_before in self._texts:
            for attributes in _ATTRIBUTE_LIST.finditer(text):
                for entity in {*_REFERENCE.findall((attributes[1] or b"").decode(errors="replace"))} - known:
                    place = Place(name, lines_before + text.count(b"\n", 0, attributes.start()) + 1)
                    hint = f"It may be defined in {self._unread[0]}, which was not read." if self._unread else ""
                    raise BadFileError(f"the entity {entity} in a default attribute is not defined", place, hint)


def _needed_of_doctype(text: bytes) -> bytes:
    match = re.match(_DOCTYPE, text, re.DOTALL)
    assert match is not None
    start = match[1]
    if not re.fullmatch(_SOUND_START, start):  # its last literal is likeliest to name the file
        named = b"".join(b" SYSTEM " + name.replace(b"\n", b" ") for name in re.findall(LITERAL, start)[-1:])
        start = b"<!DOCTYPE d" + named + b"\n" * start.count(b"\n")
    return b"%b[%b]>" % (start, _needed(match[2] or b""))


def _needed(declarations: bytes) -> bytes:
    """Only what a document may need of them, on the lines where it was. A broken entity is then not defined."""

    def kept(part: re.Match[bytes]) -> bytes:
        return part[0] if re.fullmatch(_NEEDED, part[0], re.DOTALL) else b"\n" * part[0].count(b"\n")

    return re.sub(rb"%b|%%[^\s;<]+;|<!\[[^\[<]*\[|\]\]>|.[^<%%\]]*" % _MARKUP, kept, declarations, flags=re.DOTALL)


def _in_codes(text: bytes) -> bytes:
    return text.decode("latin-1").translate(_CODES).encode()


def _from_codes(text: bytes) -> bytes:
    return _CODE.sub(lambda code: bytes([int(code[1], 16)]), text)


def _plain(text: str) -> str:
    return _from_codes(text.encode()).decode() if _CODE_START in text else text
