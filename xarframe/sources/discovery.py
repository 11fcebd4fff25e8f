"""Finds the documents that sources, doc() and collection() name."""

import atexit
import glob
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import IO

from xarframe.errors import InputError, Place, counted, nearest, quoted
from xarframe.query.model import Origin
from xarframe.runtime.paths import relative_path
from xarframe.sources.archives import archive
from xarframe.sources.documents import PACKED_ENDINGS, READ_ERRORS, STANDARD_INPUT, Document, Source
from xarframe.spec import Spec

_XML_ENDINGS = (".xml", *(f".xml{ending}" for ending in PACKED_ENDINGS))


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
        hint = _other_ending_hint(source, Path(others[0]).suffix) if others else ""
        raise InputError(f"there is no *.xml file in {quoted(source)}", place, hint)
    if others:
        note(f"{source}: passed over {counted(len(others), 'file')} not named *.xml, such as {others[0]}")
    return documents


def with_dtd(documents: list[Document], spec: Spec) -> list[Document]:
    """The documents, to be read with the DTD that the spec names."""
    for path in spec.dtd_files():
        if not os.path.isfile(path):
            raise _not_found(str(spec.model.dtd), Path(path), spec.places.at("dtd"))
        dtd = Document(_shortest(path), _absolute(path), os.path.getsize(path))
        return [document._replace(dtd=dtd) for document in documents]
    return documents


def from_working_folder(source: str, folder: Path) -> str:
    """The source that gives the same documents from the working folder as this one does from `folder`."""
    if source == STANDARD_INPUT or os.path.expanduser(source) != source:
        return source
    is_glob = not os.path.exists(folder / source)
    return str(Path(glob.escape(str(folder)) if is_glob else folder, source))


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
            for member, entry in archive(path).members.items():
                if _is_xml(Path(entry.filename).name):
                    yield Document(f"{path}/{member}", _absolute(path), entry.file_size, member)
                elif not entry.is_dir():
                    others.append(member)
        elif os.path.isfile(path):
            yield Document(path, _absolute(path), os.path.getsize(path))
        else:
            with open(path, "rb") as pipe:
                yield _spooled(path, pipe)
    except READ_ERRORS as error:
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
    short = relative_path(path) if os.pardir in path and not os.path.isabs(path) else os.path.normpath(path)
    return short if short == path or os.path.realpath(short) == os.path.realpath(path) else path


def _is_xml(name: str) -> bool:
    # macOS leaves a ._name beside each file on foreign disks and in archives.
    return name.lower().endswith(_XML_ENDINGS) and not name.startswith("._")


def _other_ending_hint(source: str, ending: str) -> str:
    if source.lower().endswith(".zip"):
        return f'For files with another ending, unpack it and use a glob such as "FOLDER/*{ending}".'
    return f'For files with another ending, use a glob such as "{source}/*{ending}".'


def _not_found(source: str, path: Path, place: Place | None, hint: str = "") -> InputError:
    if source.lstrip().startswith("<"):
        return InputError(f"there is no file {quoted(source)}", place, "To read XML from a string, encode it as bytes.")
    if "://" in source:
        return InputError(f"{quoted(source)} is not a local file", place, "Download it first; nothing is fetched.")
    if similar := nearest(path.name, glob.glob("*", root_dir=path.parent), most=1):
        hint = f"Did you mean {quoted(str(Path(source).with_name(similar[0])))}?"
    return InputError(f"there is no file {quoted(str(path))}", place, hint)
