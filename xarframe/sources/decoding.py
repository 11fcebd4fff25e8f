"""Gives a document as UTF-8 without its XML declaration, whatever it was saved in."""

import codecs
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import lru_cache
from itertools import chain

from xarframe.errors import BadFileError, Place, quoted
from xarframe.sources.documents import Document
from xarframe.sources.packing import PACKED_STARTS
from xarframe.spec.encodings import codec_for

ENCODING_HINT = "Name the file's true encoding, such as windows-1252, under `encoding` in the spec or with --encoding."

CHUNK_BYTES = 1 << 19
_LONGEST_DECLARATION = 10_000
_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)*\s*<\?xml\s[^>]*\?>")
_LABEL = re.compile(rb"""(?:\s|<!--.*?-->)*+<\?xml\s[^>]*?encoding\s*=\s*["']([^"']*)""", re.DOTALL)
# Appendix F of the XML specification.
_SIGNATURES = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8"),
    ((b"<\0",), "utf-16-le"),
    ((b"\0<",), "utf-16-be"),
)
# Windows reads the few bytes that these code pages leave out as Latin-1 does.
codecs.register_error("xarframe-latin-1", lambda error: (chr(error.object[error.start]), error.start + 1))  # type: ignore[arg-type]


def utf8_chunks(document: Document, encoding: str | None, size: int = CHUNK_BYTES) -> Generator[bytes, None, None]:
    """The document's text in chunks, with every line where it was."""
    return as_utf8(document.chunks(size), document, encoding)


def as_utf8(chunks: Iterator[bytes], document: Document, encoding: str | None) -> Generator[bytes, None, None]:
    """`utf8_chunks` for a caller that reads the bytes itself. Closing this may close `chunks`."""
    head = next(chunks, b"")
    try:
        codec = _codec(_first_tag(head), encoding)
    except LookupError as error:
        raise BadFileError(
            f"unknown encoding {quoted(error.args[0])}", Place(document.name, 1), ENCODING_HINT
        ) from None
    if codec != "utf-8":
        chunks = _transcoded(chain([head], chunks), codec, document)
        head = next(chunks)
    if _has_old_mac_lines(head):
        head, chunks = head.replace(b"\r", b"\n"), (chunk.replace(b"\r", b"\n") for chunk in chunks)
    yield _without_declaration(head)
    yield from chunks


def text_of(document: Document, encoding: str) -> str:
    """All of a file that is not XML."""
    try:
        codec = codec_for(encoding)
    except LookupError:
        raise BadFileError(f"unknown encoding {quoted(encoding)}", Place(document.name)) from None
    return b"".join(_transcoded(document.chunks(CHUNK_BYTES), codec, document)).decode("utf-8-sig", "replace")


def small_utf8(document: Document, encoding: str | None) -> bytes | None:
    """All of `utf8_chunks` at once, and sooner, for a small file that is in UTF-8 already."""
    content = document.read_at_once() if document.size < CHUNK_BYTES else None
    if not content or _has_old_mac_lines(content):
        return None
    start = _first_tag(content)
    left = _left_of_utf8_start(start, encoding)
    return None if left is None else left + content[len(start) :]


def stored_as_text(document: Document, encoding: str | None) -> tuple[int, int] | None:
    """Where the bytes of a local file begin to be those of its `utf8_chunks`: in the file, and in the chunks."""
    if document.opener or document.layers:
        return None
    with closing(document.chunks(CHUNK_BYTES, unpacked=False)) as chunks:
        head = next(chunks, b"")
    if _has_old_mac_lines(head) or _left_of_utf8_start(_first_tag(head), encoding) is None:
        return None
    declaration = _DECLARATION.match(head)
    stored = declaration.end() if declaration else len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
    return stored, head.count(b"\n", 0, stored)


@lru_cache(maxsize=64)
def _left_of_utf8_start(start: bytes, encoding: str | None) -> bytes | None:
    """Many files start alike. None unless this is the start of one in UTF-8."""
    with suppress(LookupError):
        if _codec(start, encoding) == "utf-8" and not start.startswith(PACKED_STARTS):
            return _without_declaration(start)
    return None


def is_decoded_as_declared(declaration: bytes, document: Document, encoding: str | None) -> bool:
    """Whether a declaration further on in a file agrees with how its start has it read."""
    if encoding or not _LABEL.match(declaration):
        return True
    with closing(document.chunks(_LONGEST_DECLARATION)) as chunks, suppress(LookupError):
        codec = _codec(_first_tag(next(chunks)), None)
        return codec.startswith(("utf-16", "utf-32")) or codec == _codec(declaration, None)
    return False


def _has_old_mac_lines(head: bytes) -> bool:
    """XML lets a carriage return alone end a line, but libxml2 does not count such lines."""
    return b"\n" not in head and head.find(b"\r", 0, -1) >= 0


def _first_tag(head: bytes) -> bytes:
    """With the declaration, if comments come before that."""
    tag = head[: head.find(b">", 0, _LONGEST_DECLARATION) + 1 or 4]
    return late[0] if b"<!--" in tag and (late := _LABEL.match(head)) else tag


def _without_declaration(head: bytes) -> bytes:
    if declaration := _DECLARATION.match(head):
        return b"\n" * declaration[0].count(b"\n") + head[declaration.end() :]
    return head.removeprefix(codecs.BOM_UTF8)


@lru_cache(maxsize=64)
def _codec(start: bytes, encoding: str | None) -> str:
    for signatures, codec in _SIGNATURES:
        if start.startswith(signatures):
            return codec
    label = _LABEL.match(start)
    codec = codec_for(encoding or (label[1].decode("latin-1") if label else "utf-8"))
    # A UTF-16 label that can be read as ASCII is what .NET leaves on a string that is then saved as UTF-8.
    return "utf-8" if codec.startswith("utf-16") else codec


def _transcoded(chunks: Iterator[bytes], codec: str, document: Document) -> Iterator[bytes]:
    errors = "xarframe-latin-1" if codec in ("cp1252", "cp1254") else "strict"
    decoder, line = codecs.getincrementaldecoder(codec)(errors), 1
    for chunk in chain(chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(codec, "replace").count("\n")
            raise BadFileError(f"this is not valid {codec} text", Place(document.name, line), ENCODING_HINT) from None
        line += text.count("\n")
        yield text.encode(errors="surrogatepass")
