"""Parses pieces with lxml, and reports broken XML at its true line."""

import re
from collections.abc import Mapping

from lxml import etree

from xarframe.errors import BadFileError, LimitError, Place, XarframeError
from xarframe.parsing.markup import after_start_tags
from xarframe.parsing.pieces import Piece
from xarframe.parsing.repairs import UNDECLARED, UNDECLARED_PREFIX, Count, with_sound_characters
from xarframe.sources.decoding import ENCODING_HINT
from xarframe.sources.packing import other_format

Element = etree._Element
_Entry = etree._LogEntry

_UNDEFINED_ENTITY = ("ERR_UNDECLARED_ENTITY", "WAR_UNDECLARED_ENTITY")
_UNDEFINED_PREFIX = "NS_ERR_UNDEFINED_NAMESPACE"
_LAST_LINE = 65_535  # that an element can keep
_PREFIX = re.compile(r"Namespace prefix (\S+) ")
_MOST_ROUNDS = 50
_HOLE = bytes(64)  # at the file's end, zeros are only padding
_USES = "count({0}[starts-with(namespace-uri(), $uri)] | {0}/@*[starts-with(namespace-uri(), $uri)])"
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
        try:
            return self._with_entities(piece)
        except BadFileError:
            if piece.flaws is None or other_format(piece.data):
                raise
        if (hole := (piece.data.rstrip(b"\0") if piece.checksum else piece.data).find(_HOLE)) >= 0:
            place = Place(piece.document.name, piece.line + piece.data.count(b"\n", 0, hole))
            raise BadFileError("broken XML: a run of zero bytes", place, "A part of the file seems to be lost.")
        own = after_start_tags(piece.data, len(piece.doctype.text), piece.reopened)
        defined = {*(name for name, _ in piece.doctype.entities), *piece.doctype.external_entities}
        data, flaws = with_sound_characters(piece.data, own, piece.line, defined)
        piece.flaws.update(flaws)
        return self._with_prefixes(piece._replace(data=data))

    def _with_prefixes(self, piece: Piece) -> Element:
        """Declares at the root the prefixes that nothing declares. libxml2 tells only of the first hundred uses."""
        lines: list[int] = []
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            try:
                root = self._with_entities(piece)
                break
            except BadFileError as error:
                prefixes = {found[1] for entry in self._strict.error_log if (found := _PREFIX.match(entry.message))}
                if not (rounds_left and error.place and _PREFIX.search(error.message)):
                    raise
                lines.append(error.place.line)
            end = after_start_tags(piece.data, len(piece.doctype.text), 1)
            end -= len(b"/>" if piece.data.endswith(b"/>", 0, end) else b">")
            added = "".join(f' xmlns:{prefix}="{UNDECLARED}{prefix}"' for prefix in sorted(prefixes))
            piece = piece._replace(data=piece.data[:end] + added.encode() + piece.data[end:])
        if lines and piece.flaws is not None:
            reopened = f"(//*)[position() <= {piece.reopened}]"
            uses, earlier = (int(root.xpath(_USES.format(nodes), uri=UNDECLARED)) for nodes in ("//*", reopened))
            if uses > earlier:
                piece.flaws[UNDECLARED_PREFIX] = Count(lines[0], uses - earlier)
        return root

    def _with_entities(self, piece: Piece) -> Element:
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
            return BadFileError("this file is empty", Place(piece.document.name, 1))
        if not piece.reopened and (format_ := other_format(piece.data)) and piece.line == 1:
            return BadFileError(f"this is {format_[0]}, not XML", Place(piece.document.name), format_[1])
        if first is None:
            return BadFileError(f"broken XML: {fallback}", Place(piece.document.name, piece.line))
        place = Place(piece.document.name, piece.line + max(first.line, 1) - 1)
        message = re.sub(r" line (\d+)", lambda match: _true_line(int(match[1]), piece), first.message.strip())
        if first.type_name == "ERR_RESOURCE_LIMIT":
            return LimitError(f"this XML passes a limit: {re.split(', (?:use|see|try) ', message)[0]}", place)
        return BadFileError(f"broken XML: {message}", place, _hint(first.type_name, message, piece))


def _true_line(line: int, piece: Piece) -> str:
    # A reopened element stands on the piece's first line, which is not where it began.
    return "" if line == 1 and piece.reopened else f" (line {piece.line + line - 1})"


def _hint(kind: str, message: str, piece: Piece) -> str:
    if any(f"'{name}'" in message for name in piece.doctype.external_entities):
        return "It stands for another file, and such entities are never read. Put that file's content in its place."
    if kind in _UNDEFINED_ENTITY and piece.doctype.unread:
        return (
            f"It may be defined in {piece.doctype.unread[0]}, which was not read.\n"
            "Only a DTD in or below the document's folder is read, or one that the spec names under `dtd`."
        )
    if kind in _UNDEFINED_ENTITY and piece.doctype.is_broken:
        return "The DTD is broken, and this entity is in no part of it that can be read."
    if piece.document.ordinal and (kind == "ERR_DOCUMENT_EMPTY" or piece.data.startswith(b"</")):
        return "Only another document may follow a root element."
    if kind in _UNDEFINED_ENTITY:
        return "Write the character itself, or define the entity in a DTD."
    if kind in ("ERR_NAME_REQUIRED", "ERR_ENTITYREF_SEMICOL_MISSING", "ERR_LT_IN_ATTRIBUTE"):
        return _AMPERSAND_HINT
    return {
        "ERR_INVALID_ENCODING": ENCODING_HINT,
        "ERR_TAG_NOT_FINISHED": "The file seems to be cut off.",
        "ERR_DOCUMENT_END": "A document has one root element, and nothing after it.",
        "ERR_DOCUMENT_EMPTY": "This does not look like XML. Another format needs a plugin that brings it as a source.\n"
        "A table, such as CSV, can go through a data frame to xarframe.Dataset.from_frame.",
    }.get(kind, "")
