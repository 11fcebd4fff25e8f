"""Makes documents of what a program holds in memory."""

import codecs
from typing import Any, TypeAlias

from lxml import etree

from xarframe.errors import SpecError
from xarframe.sources.documents import Document, Held
from xarframe.sources.frames import frame_xml

Parsed: TypeAlias = etree._Element | etree._ElementTree


def held_document(source: Any, number: int) -> Document:
    """`number` is the source's place in its list, which goes into its name."""
    if isinstance(source, Document):
        return source
    kind, content = _kind_and_content(source)
    name = f"<{kind} {number}>"
    return Document(name, name, len(content), Held(content))


def _kind_and_content(source: Any) -> tuple[str, bytes]:
    # A byte order mark keeps the spec's `encoding`, which speaks of files, from applying to what is encoded here.
    if isinstance(source, Parsed):
        return "tree", codecs.BOM_UTF8 + etree.tostring(source, encoding="utf-8", with_tail=False)
    if hasattr(source, "__arrow_c_stream__") or hasattr(source, "collect"):  # a lazy frame gets its own advice
        return "frame", codecs.BOM_UTF8 + frame_xml(source)
    if isinstance(source, bytes | bytearray | memoryview):
        return "bytes", bytes(source)
    if hasattr(source, "read"):
        if isinstance(content := source.read(), bytes):
            return "stream", content
        raise SpecError("this source is a stream of text", hint='Open it as binary, with "rb".')
    hint = "Give a path, bytes, a binary stream, an lxml tree or element, a data frame, or a list of these."
    raise SpecError(f"{type(source).__module__}.{type(source).__name__} is not a source", hint=hint)
