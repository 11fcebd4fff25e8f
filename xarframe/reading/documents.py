"""Finds the documents that sources, doc() and collection() name, and opens them."""

import bz2
import glob
import gzip
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from xarframe.errors import InputError, Place, counted, nearest, quoted
from xarframe.query.model import Origin

_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_XML_ENDINGS = (".xml", *(f".xml{ending}" for ending in _UNPACKERS))
_READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


@dataclass(frozen=True, slots=True)
class Document:
    """A file, or a member of a zip file. `size` is what it takes on disk."""

    path: str
    size: int
    member: str = ""

    @property
    def name(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)  # noqa: PTH120 - a Path per document is slow for large folders

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes."""
        try:
            with ExitStack() as stack:
                if self.member:
                    file = stack.enter_context(_archive(self.path).open(self.member))
                else:
                    file = stack.enter_context(open(self.path, "rb"))  # noqa: PTH123
                unpack = _UNPACKERS.get(self.name[self.name.rfind(".") :].lower())
                yield stack.enter_context(unpack(file)) if unpack else file
        except _READ_ERRORS as error:
            problem = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read this file: {problem}", Place(self.name)) from None


def find_documents(source: str, folder: Path, place: Place | None, note: Callable[[str], None]) -> list[Document]:
    """The documents of a file, folder or glob, in a fixed order."""
    path = folder / os.path.expanduser(source)  # noqa: PTH111 - leaves an unknown ~name alone
    if os.path.exists(path):  # noqa: PTH110 - False for a name that is too long, too
        matches = [str(path)]
    else:
        found = glob.glob(os.path.expanduser(source), root_dir=folder, recursive=True)  # noqa: PTH111, PTH207
        matches = [str(folder / match) for match in sorted(found)]
    if not matches:
        raise _not_found(source, path, place)
    others: list[str] = []
    documents = [document for match in matches for document in _documents_at(match, others)]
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
        first.setdefault((os.path.abspath(document.path), document.member), document)  # noqa: PTH100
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
    if not origin.is_collection and not os.path.isfile(folder / origin.target):  # noqa: PTH113
        raise _not_found(origin.target, folder / origin.target, place, "It is sought beside the record's document.")
    documents = find_documents(origin.target, folder, place, note)
    for document in documents:
        confine(Path(document.path))
    return documents


def _documents_at(path: str, others: list[str]) -> Iterator[Document]:
    try:
        if Path(path).is_dir():
            yield from _documents_below(path, others, {os.path.realpath(path)})
        elif path.lower().endswith(".zip"):
            _archive.cache_clear()
            for member in sorted(_archive(path).infolist(), key=lambda member: member.filename):
                if _is_xml(Path(member.filename).name):
                    yield Document(path, member.compress_size, member.filename)
                elif not member.is_dir():
                    others.append(member.filename)
        else:
            yield Document(path, Path(path).stat().st_size)
    except _READ_ERRORS as error:
        problem = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read this: {problem}", Place(getattr(error, "filename", None) or path)) from None


def _documents_below(folder: str, others: list[str], above: set[str]) -> Iterator[Document]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir():
            if (real := os.path.realpath(entry.path)) not in above:
                yield from _documents_below(entry.path, others, above | {real})
        elif _is_xml(entry.name):
            yield Document(entry.path, entry.stat().st_size)
        else:
            others.append(entry.name)


def _is_xml(name: str) -> bool:
    # macOS leaves a ._name beside each file on foreign disks and in archives.
    return name.lower().endswith(_XML_ENDINGS) and not name.startswith("._")


@lru_cache(maxsize=1)
def _archive(path: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


def _not_found(source: str, path: Path, place: Place | None, hint: str = "") -> InputError:
    if "://" in source:
        return InputError(f"{quoted(source)} is not a local file", place, "Download it first; nothing is fetched.")
    if similar := nearest(path.name, glob.glob("*", root_dir=path.parent), most=1):  # noqa: PTH207
        hint = f"Did you mean {quoted(str(Path(source).with_name(similar[0])))}?"
    return InputError(f"there is no file {quoted(str(path))}", place, hint)
