"""Finds the documents that sources, doc() and collection() name, and opens them."""

import atexit
import bz2
import glob
import gzip
import io
import lzma
import os
import posixpath
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import lru_cache, partial
from operator import attrgetter
from pathlib import Path
from typing import IO, Any, NamedTuple

from xarframe.errors import InputError, Place, counted, nearest, quoted
from xarframe.query.model import Origin

STANDARD_INPUT = "-"

_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_PACKED_ENDINGS = tuple(_UNPACKERS)
_USUAL_PACKING = 15
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_XML_ENDINGS = (".xml", *(f".xml{ending}" for ending in _UNPACKERS))
_READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


class Document(NamedTuple):
    """A file, or a member of a zip file. `path` is absolute, and `name` is what the user calls it."""

    name: str
    path: str
    size: int
    member: str = ""
    is_spooled: bool = False  # a copy of a pipe, which only this machine has
    content: bytes | None = None  # if it is held in memory; `path` is then its name

    @property
    def folder(self) -> str:
        """Where its DTD and the targets of doc() are sought."""
        return os.getcwd() if self.is_spooled or self.content is not None else os.path.dirname(self.path)

    @property
    def is_packed(self) -> bool:
        return self.name.lower().endswith(_PACKED_ENDINGS)

    def beside(self, relative: str) -> "Document | None":
        """The file at a path from this one's folder, if there is one in or below that folder."""
        try:
            if self.member:
                folder = posixpath.dirname(self.member)
                member = posixpath.normpath(posixpath.join(folder, relative))
                size = _archive(self.path).getinfo(member).file_size
                return Document(f"{self.path}/{member}", self.path, size, member) if member.startswith(folder) else None
            path = Path(self.folder, relative).resolve()
            is_allowed = path.is_relative_to(Path(self.folder).resolve()) and path.is_file()
            return Document(os.path.relpath(path), str(path), path.stat().st_size) if is_allowed else None
        except (KeyError, OSError):
            return None

    def unpacked_size(self) -> int:
        """A guess, for sharing out the work."""
        return self.size * (_USUAL_PACKING if self.is_packed else 1)

    def chunks(self, size: int, unpacked: bool = True) -> Generator[bytes, None, None]:
        """The bytes, at most `size` at a time."""
        try:
            with self._opened() as file:
                is_unpacked = unpacked and self.is_packed
                with _UNPACKERS[os.path.splitext(self.name)[1].lower()](file) if is_unpacked else file as content:
                    yield from iter(partial(content.read, size), b"")
        except _READ_ERRORS as error:
            problem = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read this file: {problem}", Place(self.name)) from None

    def read_at_once(self) -> bytes | None:
        """The bytes of a plain file that has the size it was listed with. A file object would double the cost."""
        if self.member or self.is_packed or self.content is not None:
            return None
        try:
            descriptor = os.open(self.path, _READ_BYTES)
            try:
                content = os.read(descriptor, self.size + 1)
            finally:
                os.close(descriptor)
        except OSError:
            return None
        return content if len(content) == self.size else None

    def _opened(self) -> IO[bytes]:
        if self.content is not None:
            return io.BytesIO(self.content)
        return _archive(self.path).open(self.member) if self.member else open(self.path, "rb", buffering=0)


Source = str | Document


def find_documents(source: Source, folder: Path, place: Place | None, note: Callable[[str], None]) -> list[Document]:
    """The documents of a file, folder or glob, in a fixed order. `-` is the standard input."""
    if isinstance(source, Document):
        return [source]
    if source == STANDARD_INPUT:
        return [_spooled("<stdin>", sys.stdin.buffer)]
    path = folder / os.path.expanduser(source)
    if os.path.exists(path):
        matches = [str(path)]
    else:
        found = glob.glob(os.path.expanduser(source), root_dir=folder, recursive=True)
        matches = [str(folder / match) for match in sorted(found)]
    if not matches:
        raise _not_found(source, path, place)
    others: list[str] = []
    documents = [document for match in matches for document in _documents_at(_shortest(match), others)]
    if not documents:
        hint = (
            f'For files with another ending, use a glob such as "{source}/*{Path(others[0]).suffix}".' if others else ""
        )
        raise InputError(f"there is no *.xml file in {quoted(source)}", place, hint)
    if others:
        note(f"{source}: passed over {counted(len(others), 'file')} not named *.xml, such as {others[0]}")
    return documents


def distinct(documents: Iterable[Document]) -> list[Document]:
    """Each document once, however its path is spelled."""
    first: dict[tuple[str, str], Document] = {}
    for document in documents:
        first.setdefault((document.path, document.member), document)
    return list(first.values())


def find_targets(
    origin: Origin, folder: Path, spec_folder: Path, place: Place | None, note: Callable[[str], None]
) -> list[Document]:
    """The documents that doc() or collection() reaches from a document in `folder`."""
    allowed = [folder.resolve(), spec_folder.resolve()]

    def confine(path: Path) -> None:
        if not any(path.resolve().is_relative_to(root) for root in allowed):
            hint = "doc() and collection() read only in or below the folder of the document or of the spec."
            raise InputError(f"{quoted(origin.target)} is out of reach", place, hint)

    confine(folder / origin.target)
    folder = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    if not origin.is_collection and not os.path.isfile(folder / origin.target):
        raise _not_found(origin.target, folder / origin.target, place, "It is sought beside the record's document.")
    documents = find_documents(os.path.join(os.curdir, origin.target), folder, place, note)
    for document in documents:
        confine(Path(document.path))
    return documents


def _documents_at(path: str, others: list[str]) -> Iterator[Document]:
    try:
        if Path(path).is_dir():
            yield from _documents_below(path, others, {os.path.realpath(path)})
        elif path.lower().endswith(".zip"):
            for member in sorted(_archive(path).infolist(), key=lambda member: member.filename):
                if _is_xml(Path(member.filename).name):
                    yield Document(f"{path}/{member.filename}", _absolute(path), member.file_size, member.filename)
                elif not member.is_dir():
                    others.append(member.filename)
        elif os.path.isfile(path):
            yield Document(path, _absolute(path), os.path.getsize(path))
        else:
            with open(path, "rb") as pipe:
                yield _spooled(path, pipe)
    except _READ_ERRORS as error:
        problem = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read this: {problem}", Place(getattr(error, "filename", None) or path)) from None


def _documents_below(folder: str, others: list[str], above: set[str]) -> Iterator[Document]:
    start = os.path.realpath(folder) + os.sep
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        if entry.is_file() and _is_xml(entry.name):
            yield Document(entry.path, start + entry.name, entry.stat().st_size)
        elif entry.is_dir():
            if (real := os.path.realpath(entry.path)) not in above:
                yield from _documents_below(entry.path, others, above | {real})
        elif _is_xml(entry.name) and not os.path.exists(entry.path):
            # A link that leads nowhere is a document that cannot be read, not one to pass over.
            yield Document(entry.path, start + entry.name, 0)
        else:
            others.append(entry.name)


def _spooled(name: str, pipe: IO[bytes]) -> Document:
    """A pipe gives its bytes once, but finding a record's line means reading them again."""
    with tempfile.NamedTemporaryFile(prefix="xarframe-", delete=False) as copy:
        atexit.register(Path(copy.name).unlink, missing_ok=True)
        shutil.copyfileobj(pipe, copy)
        return Document(name, copy.name, copy.tell(), is_spooled=True)


def _absolute(path: str) -> str:
    """Links are followed up to the folder, in which the DTD is then sought."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _shortest(path: str) -> str:
    """`specs/../shop.xml` as `shop.xml`, unless a link makes them differ."""
    short = os.path.relpath(path) if os.pardir in path and not os.path.isabs(path) else os.path.normpath(path)
    return short if short == path or os.path.realpath(short) == os.path.realpath(path) else path


def _is_xml(name: str) -> bool:
    # macOS leaves a ._name beside each file on foreign disks and in archives.
    return name.lower().endswith(_XML_ENDINGS) and not name.startswith("._")


def _archive(path: str) -> zipfile.ZipFile:
    """Opening a zip file reads its whole index, so the latest is kept while the file stays the same."""
    status = os.stat(path)
    return _open_archive(os.path.abspath(path), (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=2)
def _open_archive(path: str, _stamp: object) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


def _not_found(source: str, path: Path, place: Place | None, hint: str = "") -> InputError:
    if source.lstrip().startswith("<"):
        return InputError(f"there is no file {quoted(source)}", place, "To read XML from a string, encode it as bytes.")
    if "://" in source:
        return InputError(f"{quoted(source)} is not a local file", place, "Download it first; nothing is fetched.")
    if similar := nearest(path.name, glob.glob("*", root_dir=path.parent), most=1):
        hint = f"Did you mean {quoted(str(Path(source).with_name(similar[0])))}?"
    return InputError(f"there is no file {quoted(str(path))}", place, hint)
