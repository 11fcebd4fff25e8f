"""Finds the documents that sources, doc() and collection() name."""

import atexit
import glob
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from operator import attrgetter, index
from pathlib import Path
from typing import IO, cast

from xarframe.errors import InputError, Place, counted, nearest, quoted, without_login, without_secrets
from xarframe.query.model import Origin
from xarframe.runtime.paths import relative_path
from xarframe.runtime.plugged import missing_hint, offers
from xarframe.sources.archives import READ_ERRORS, Member, archive, is_archive
from xarframe.sources.decoding import CHUNK_BYTES
from xarframe.sources.documents import STANDARD_INPUT, Document, Source, Spooled
from xarframe.sources.packing import START_BYTES, WORKBOOK
from xarframe.sources.plugin_streams import ListedOpener, stream_of
from xarframe.sources.types import (
    ANY_SCHEME,
    ZIP,
    Entry,
    SourceType,
    layers_of,
    scheme_of,
    type_of_file,
    type_of_scheme,
    unpackers_of,
)
from xarframe.spec import Spec

_ARCHIVE_NAME = re.compile(r"\.(zip|tgz|tar(\.\w+)?)$", re.IGNORECASE)


def find_documents(source: Source, folder: Path, place: Place | None, note: Callable[[str], None]) -> list[Document]:
    """The documents of a file, folder, glob or address, in a fixed order. `-` is the standard input."""
    if isinstance(source, Document):
        return [source]
    others: list[str] = []
    if scheme_of(source):
        documents, source = [*_documents_of_scheme(source, place, others)], without_secrets(source)
    elif source == STANDARD_INPUT:
        documents = [*_spooled("<stdin>", sys.stdin.buffer, others)]
    elif matches := _matches(source, folder):
        documents = [document for match in matches for document in _documents_at(match, others, len(matches) == 1)]
    elif not (documents := _documents_inside(source, folder, others)) and not others:
        raise _not_found(source, folder / os.path.expanduser(source), place)
    if not documents:
        hint = _other_ending_hint(source, Path(others[0]).suffix) if others else ""
        raise InputError(
            f"there is no *.xml file in {quoted(source)}", place, "\n".join([hint, *offers().problems]).strip()
        )
    if others:
        note(f"{source}: passed over {counted(len(others), 'file')} not named *.xml, such as {others[0]}")
    return documents


def with_dtd(documents: list[Document], spec: Spec) -> list[Document]:
    """The documents, to be read with the DTD that the spec names."""
    for path in spec.dtd_files():
        if not os.path.isfile(path):
            raise _not_found(str(spec.model.dtd), Path(path), spec.places.at("dtd"))
        dtd = _file(_shortest(path))
        return [document._replace(dtd=dtd) for document in documents]
    return documents


def from_working_folder(source: str, folder: Path) -> str:
    """The source that gives the same files from the working folder as this one does from `folder`. Never an address."""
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
    if not origin.is_collection and not any(map(os.path.isfile, (path := folder / origin.target, *path.parents))):
        raise _not_found(origin.target, folder / origin.target, place, "It is sought beside the record's document.")
    documents = find_documents(os.path.join(os.curdir, origin.target), folder, place, note)
    for document in documents:
        confine(Path(document.path))
    return documents


def _documents_of_scheme(address: str, place: Place | None, others: list[str]) -> Iterator[Document]:
    scheme, shown = scheme_of(address), quoted(without_secrets(address))
    if (type_ := type_of_scheme(scheme)) is None:
        hint = missing_hint(f"Download it first; nothing is fetched without a plugin that reads {scheme}://.")
        raise InputError(f"{shown} is not a local file", place, hint)
    if not (entries := _entries(type_, address, "", place)):
        raise InputError(f"there is no document at {shown}", place)
    for entry in entries:
        name = without_secrets(entry.name)
        file, layers = name.rpartition("/")[2], layers_of(name)[0]
        document = Document(
            name, f"{scheme}://", entry.size, cast(ListedOpener, entry.open), layers, without_login(entry.name)
        )
        if entry.is_in_folder and _layers_if_document(file) is None:
            others.append(name)
        elif _ARCHIVE_NAME.search(file):  # its index is at the end, or it has none
            yield from _spooled(name, stream_of(document.chunks(CHUNK_BYTES, unpacked=False)), others)
        else:
            yield document


def _entries(type_: SourceType, source: str, archive: str, place: Place | None = None) -> list[Entry]:
    assert type_.list is not None
    if not type_.owner:
        return [*type_.list(source)]
    try:
        entries = sorted(map(_checked, type_.list(source)), key=attrgetter("name"))
        for name, count in Counter(entry.name for entry in entries).most_common(1):
            if count > 1:
                raise ValueError(f"it lists {name} twice")
    except (Exception, SystemExit) as error:
        hint = "\n".join(offers().problems) if ANY_SCHEME in type_.schemes else ""
        problem, name = f"the source {type_.failure(error)}", archive or without_secrets(source)
        raise InputError(f"{name}: {problem}" if place else problem, place or Place(name), hint) from type_.cause(error)

    def opener(entry: Entry) -> ListedOpener:
        name = f"{archive}/{entry.name}" if archive else without_secrets(entry.name)
        return ListedOpener(type_.name, name, entry.open, str(entry.version or "")).owned_by(type_.owner)

    return [entry._replace(open=opener(entry)) for entry in entries]


def _checked(entry: Entry) -> Entry:
    if not (isinstance(entry, Entry) and isinstance(entry.name, str) and entry.name and callable(entry.open)):
        raise TypeError("it must list each document as an Entry with a name, a size and a function")
    return entry._replace(size=max(index(entry.size), 0))


def _file(path: str) -> Document:
    return Document(path, _absolute(path), os.path.getsize(path), None, layers_of(path)[0])


def _matches(source: str, folder: Path) -> list[str]:
    source = os.path.expanduser(source)
    found = [source] if os.path.exists(folder / source) else glob.glob(source, root_dir=folder, recursive=True)
    return [_shortest(str(folder / match)) for match in sorted(found)]


def _documents_at(path: str, others: list[str], is_alone: bool) -> Iterator[Document]:
    with _reading(path):
        if Path(path).is_dir():
            yield from _documents_below(path, others, {os.path.realpath(path)})
        elif not os.path.isfile(path):
            with open(path, "rb") as pipe:
                yield from _spooled(path, pipe, others)
        elif type_ := _archive_type(path, is_alone):
            yield from _documents_in(type_, path, _absolute(path), others)
        else:
            yield _file(path)


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except READ_ERRORS as error:
        problem = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read this: {problem}", Place(getattr(error, "filename", None) or path)) from None


def _archive_type(path: str, is_alone: bool) -> SourceType | None:
    """Of many files, those with the name of a document are not opened to see what they are."""
    if (type_ := type_of_file(path)) and type_.list:
        return type_
    layers, is_document = layers_of(path)
    may_be_one = (is_alone or not is_document) and not any(layer.owner for layer in layers)
    return ZIP if may_be_one and is_archive(path) else None


def _documents_inside(source: str, folder: Path, others: list[str]) -> list[Document]:
    """Those of a path or a glob that goes on inside archives."""
    for outer in (outer for outer in Path(source).parents if outer.name != "**"):
        files = filter(os.path.isfile, _matches(str(outer), folder))
        if archives := [(type_, path) for path in files if (type_ := _archive_type(path, True))]:
            inner = Path(source).relative_to(outer).parts
            return [
                found
                for type_, path in archives
                for found in _documents_in(type_, path, _absolute(path), others, inner)
            ]
    return []


def _documents_in(
    type_: SourceType, name: str, path: str, others: list[str], wanted: Sequence[str] = ()
) -> Iterator[Document]:
    """As on a disk, a member that is named is read whatever its ending, and a folder is searched."""
    with _reading(name):
        if not wanted and not type_.owner and archive(path).is_workbook():
            raise InputError(f"this is {WORKBOOK[0]}, whose cells are not records in XML", Place(name), WORKBOOK[1])
        entries = _entries(type_, path, name)
    for member, size, opener, *_ in entries:
        if not (depths := _depths(member.split("/"), wanted)):
            continue
        file = member.rpartition("/")[2]
        is_named = 0 in depths and not file.startswith("._")
        if (layers := layers_of(file)[0] if is_named else _layers_if_document(file)) is None:
            others.append(member)
        else:
            yield Document(f"{name}/{member}", path, size, cast(Member, opener), layers, member)


def _depths(steps: Sequence[str], pattern: Sequence[str]) -> set[int]:
    """For each way in which the pattern matches the first steps of a path, how many steps are left."""
    used = {0}
    for part in pattern:
        if part == "**":
            used = {*range(min(used, default=len(steps)), len(steps))}
        else:
            used = {n + 1 for n in used if n < len(steps) and (steps[n] == part or fnmatchcase(steps[n], part))}
    return {len(steps) - count for count in used}


def _documents_below(folder: str, others: list[str], above: set[str]) -> Iterator[Document]:
    start = os.path.realpath(folder) + os.sep
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        layers = None if entry.is_dir() else _layers_if_document(entry.name)
        if layers is not None and entry.is_file():
            yield Document(entry.path, start + entry.name, entry.stat().st_size, None, layers)
        elif entry.is_dir():
            if (real := os.path.realpath(entry.path)) not in above:
                yield from _documents_below(entry.path, others, above | {real})
        elif layers is not None and not os.path.exists(entry.path):
            # A link that leads nowhere is a document that cannot be read, not one to pass over.
            yield Document(entry.path, start + entry.name, 0)
        else:
            others.append(entry.name)


def _spooled(name: str, pipe: IO[bytes], others: list[str]) -> Iterator[Document]:
    """A pipe gives its bytes once, but finding a record's line means reading them again."""
    with tempfile.NamedTemporaryFile(prefix="xarframe-", delete=False) as copy:
        atexit.register(Path(copy.name).unlink, missing_ok=True)
        copy.write(start := pipe.read(START_BYTES))
        shutil.copyfileobj(pipe, copy)
    if is_archive(copy.name):
        for document in _documents_in(ZIP, name, copy.name, others):
            yield document._replace(opener=Member(copy.name, document.member, is_spooled=True))
    else:
        layers = layers_of(name)[0] or unpackers_of(start)
        yield Document(name, copy.name, os.path.getsize(copy.name), Spooled(copy.name), layers)


def _absolute(path: str) -> str:
    """Links are followed up to the folder, in which the DTD is then sought."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _shortest(path: str) -> str:
    """`specs/../shop.xml` as `shop.xml`, unless a link makes them differ."""
    short = relative_path(path) if os.pardir in path and not os.path.isabs(path) else os.path.normpath(path)
    return short if short == path or os.path.realpath(short) == os.path.realpath(path) else path


def _layers_if_document(name: str) -> tuple[SourceType, ...] | None:
    layers, is_document = layers_of(name)
    # macOS leaves a ._name beside each file on foreign disks and in archives.
    return layers if is_document and not name.startswith("._") else None


def _other_ending_hint(source: str, ending: str) -> str:
    return f'For files with another ending, use a glob such as "{source}/*{ending}".'


def _not_found(source: str, path: Path, place: Place | None, hint: str = "") -> InputError:
    if source.lstrip().startswith("<"):
        return InputError(f"there is no file {quoted(source)}", place, "To read XML from a string, encode it as bytes.")
    if "://" in source:
        return InputError(
            f"{quoted(without_secrets(source))} is not a local file", place, "Download it first; nothing is fetched."
        )
    if outer := next(filter(os.path.isfile, path.parents), None):
        members = archive(_absolute(str(outer))).members if is_archive(str(outer)) else ()
        if similar := nearest(path.relative_to(outer).as_posix(), members, most=1):
            hint = f"Did you mean its member {quoted(similar[0])}?"
    elif similar := nearest(path.name, glob.glob("*", root_dir=path.parent), most=1):
        hint = f"Did you mean {quoted(str(Path(source).with_name(similar[0])))}?"
    return InputError(f"there is no file {quoted(str(path))}", place, hint)
