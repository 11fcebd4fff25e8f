"""Parses pieces with lxml, and reports broken XML at its true line."""

import re
from collections.abc import Mapping

from lxml import etree

from xarframe.errors import InputError, LimitError, Place, XarframeError
from xarframe.parsing.pieces import Piece
from xarframe.sources.decoding import ENCODING_HINT

Element = etree._Element
_Entry = etree._LogEntry

_UNDEFINED_ENTITY = ("ERR_UNDECLARED_ENTITY", "WAR_UNDECLARED_ENTITY")
_UNDEFINED_PREFIX = "NS_ERR_UNDEFINED_NAMESPACE"
_LAST_LINE = 65_535  # that an element can keep
_PACKED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"PK\x03\x04")
_AMPERSAND_HINT = "In XML, a plain & is written &amp; and a plain < is written &lt;."


class PieceParser:
    """For one thread. It opens no file: a piece brings all its declarations with it."""

    def __init__(self, keeps_comments: bool = False) -> None:
        self._strict, self._tolerant = (
            etree.XMLParser(
                encoding="utf-8",
                attribute_defaults=True,
                resolve_entities="internal",
                collect_ids=False,
                huge_tree=True,
                remove_comments=not keeps_comments,
                remove_pis=not keeps_comments,
                recover=recover,
            )
            for recover in (False, True)
        )

    def parse(self, piece: Piece) -> Element:
        if not piece.doctype.has_elements:
            return self._parse(piece)
        # libxml2 reads an entity as if no namespace were declared around it. So it reads the expanded text once more.
        first = self._parse(piece, _UNDEFINED_PREFIX)
        unbound = {entry.message: entry for entry in reversed([*self._strict.error_log])}
        root = self._parse(piece._replace(data=etree.tostring(first.getroottree(), encoding="utf-8")), earlier=unbound)
        line = 1
        for element, original in zip(root.iter(etree.Element), first.iter(etree.Element), strict=True):
            line = max(line, original.sourceline or 1)  # within an entity, lines count from 1
            element.sourceline = min(line, _LAST_LINE)  # type: ignore[misc]
        return root

    def _parse(self, piece: Piece, ignored: str = "", earlier: Mapping[str, _Entry] = {}) -> Element:
        """An error that was seen `earlier` is reported at the line that it had then."""
        root, problem = None, ""
        try:
            root = etree.fromstring(piece.data, self._strict)
        except etree.XMLSyntaxError as error:
            problem = error.msg
        # lxml goes by the last message alone, so a warning can hide an error before it.
        if (log := self._strict.error_log) or root is None:
            # XML allows any text as a namespace name, but libxml2 wants a URI.
            errors = (entry for entry in log.filter_from_errors() if entry.type_name not in ("WAR_NS_URI", ignored))
            if (first := next(errors, None)) or not log:
                raise self._error(piece, first and earlier.get(first.message, first), problem)
        return etree.fromstring(piece.data, self._tolerant) if root is None else root

    def _error(self, piece: Piece, first: _Entry | None, fallback: str) -> XarframeError:
        if not piece.data.strip():
            return InputError("this file is empty", Place(piece.document.name, 1))
        if first is None:
            return InputError(f"broken XML: {fallback}", Place(piece.document.name, piece.line))
        place = Place(piece.document.name, piece.line + max(first.line, 1) - 1)
        message = re.sub(r" line (\d+)", lambda match: _true_line(int(match[1]), piece), first.message.strip())
        if first.type_name == "ERR_RESOURCE_LIMIT":
            return LimitError(f"this XML passes a limit: {re.split(', (?:use|see|try) ', message)[0]}", place)
        return InputError(f"broken XML: {message}", place, _hint(first.type_name, message, piece))


def _true_line(line: int, piece: Piece) -> str:
    # A reopened element stands on the piece's first line, which is not where it began.
    return "" if line == 1 and piece.reopened else f" (line {piece.line + line - 1})"


def _hint(kind: str, message: str, piece: Piece) -> str:
    if piece.data.startswith(_PACKED):
        return "It is compressed. Unpack it first, or give it a name that ends in .gz, .bz2, .xz or .zip."
    if any(f"'{name}'" in message for name in piece.doctype.external_entities):
        return "It stands for another file, and such entities are never read. Put that file's content in its place."
    if kind in _UNDEFINED_ENTITY and piece.doctype.unread:
        return (
            f"It may be defined in {piece.doctype.unread[0]}, which was not read.\n"
            "Only a DTD in or below the document's folder is read, or one that the spec names under `dtd`."
        )
    if kind in _UNDEFINED_ENTITY:
        return "Write the character itself, or define the entity in a DTD."
    if kind in ("ERR_NAME_REQUIRED", "ERR_ENTITYREF_SEMICOL_MISSING", "ERR_LT_IN_ATTRIBUTE"):
        return _AMPERSAND_HINT
    return {
        "ERR_INVALID_ENCODING": ENCODING_HINT,
        "ERR_TAG_NOT_FINISHED": "The file seems to be cut off.",
        "ERR_DOCUMENT_END": "A document has one root element, and nothing after it.",
        "ERR_DOCUMENT_EMPTY": "This does not look like XML. Another format needs a plugin that brings it as a source.",
    }.get(kind, "")
