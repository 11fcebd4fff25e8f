"""Zip and tar files, opened once for all threads."""

import copy
import lzma
import os
import posixpath
import shutil
import tarfile
import tempfile
import threading
import weakref
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import attrgetter
from pathlib import Path
from typing import IO, Any, NamedTuple

from xarframe.sources.packing import START_BYTES, compression_of
from xarframe.sources.plugin_streams import stream_of

READ_ERRORS = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_DEFLATE64 = 9
_DEFLATE64_BYTES = 1 << 12  # its inflater gives all that it can at once
_ODF_WORKBOOK = b"application/vnd.oasis.opendocument.spreadsheet"
_opening = threading.Lock()


class Stored(NamedTuple):
    written: str
    size: int
    open: Callable[[], IO[bytes]]


class Archive:
    """`members` has a name for each file. Where files share one, the later get `a (2).xml` and so on."""

    def __init__(self, path: str) -> None:
        stored = _tar_members(path) if _is_tar(_start_of(path)) else _zip_members(path)
        self.members: dict[str, Stored] = {}
        self._latest: dict[str, str] = {}
        taken, counts = {member.written for member in stored}, Counter[str]()
        for member in sorted(stored, key=attrgetter("written")):
            name = written = member.written
            while name in self.members or (name != written and name in taken):
                counts[written] += 1
                name = _numbered(written, counts[written] + 1)
            self.members[name], self._latest[written] = member, name

    def latest(self, written: str) -> str:
        """The member that unpacking would leave under this name."""
        return self._latest[written]

    def open(self, member: str) -> IO[bytes]:
        if member not in self.members:
            raise OSError("it is no longer in the archive")
        return self.members[member].open()

    def is_workbook(self) -> bool:
        if "mimetype" in self.members:
            with self.open("mimetype") as stream:
                return stream.read(len(_ODF_WORKBOOK)) == _ODF_WORKBOOK
        return any(name.startswith("xl/workbook.") for name in self.members)


@dataclass(frozen=True)
class Member:
    """The opener of a file in an archive. A spooled one is a copy of a pipe, which only this machine has."""

    path: str
    name: str
    is_spooled: bool = False

    def __call__(self) -> IO[bytes]:
        return archive(self.path).open(self.name)


def is_archive(path: str) -> bool:
    """By its content. A file that cannot be read says why when it is read as a document."""
    with suppress(*READ_ERRORS):
        return _is_tar(start := _start_of(path)) or start.startswith(_ZIP_STARTS)
    return False


def archive(path: str) -> Archive:
    """Opening an archive reads its whole index, so the latest is kept while the file stays the same."""
    status = Path(path).stat()
    with _opening:
        return _kept(path, (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=2)
def _kept(path: str, _stamp: object) -> Archive:
    return Archive(path)


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    compression = compression_of(file.read(START_BYTES))
    file.seek(0)
    return compression.open(file) if compression else file


def _start_of(path: str) -> bytes:
    with Path(path).open("rb") as file, _unpacked(file) as stream:
        return stream.read(START_BYTES)


def _is_tar(start: bytes) -> bool:
    with suppress(tarfile.TarError):
        return bool(tarfile.TarInfo.frombuf(start, "utf-8", "replace"))
    return False


def _shared(path: str) -> Any:
    """A packed archive can only be read from its start, so it is unpacked into a temporary file."""
    file = Path(path).open("rb")  # noqa: SIM115 - it stays open for as long as it is used
    if (stream := _unpacked(file)) is file:
        return _SharedFile(file)
    with file, stream:
        shared = _SharedFile(unpacked := tempfile.TemporaryFile(prefix="xarframe-"))  # noqa: SIM115
        shutil.copyfileobj(stream, unpacked)
    return shared


def _zip_members(path: str) -> list[Stored]:
    file = zipfile.ZipFile(_shared(path))

    def opened(entry: zipfile.ZipInfo) -> IO[bytes]:
        return stream_of(_deflate64(file, entry)) if entry.compress_type == _DEFLATE64 else file.open(entry)

    return [
        Stored(info.filename, info.file_size, partial(opened, info)) for info in file.infolist() if not info.is_dir()
    ]


def _deflate64(file: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Generator[bytes, None, None]:
    """Windows packs large files so. zipfile hands over the packed bytes if it takes them for stored ones."""
    from inflate64 import Inflater

    raw, inflater, checksum = copy.copy(entry), Inflater(), 0
    raw.compress_type, raw.file_size = zipfile.ZIP_STORED, entry.compress_size
    del raw.CRC
    with file.open(raw) as stream, suppress(ValueError):
        for packed in iter(partial(stream.read, _DEFLATE64_BYTES), b""):
            yield (chunk := inflater.inflate(packed))
            checksum = zlib.crc32(chunk, checksum)
    if checksum != entry.CRC:
        raise zipfile.BadZipFile("its checksum is wrong")


def _tar_members(path: str) -> list[Stored]:
    file = tarfile.TarFile(fileobj=(shared := _shared(path)))
    entries = [entry for entry in file.getmembers() if entry.isfile() or entry.islnk() or entry.issym()]
    # tarfile takes a missing or damaged header for the end.
    shared.seek(file.offset)
    if shared.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("the archive is cut off or damaged")

    def opened(entry: tarfile.TarInfo) -> IO[bytes]:
        with suppress(KeyError):
            if stream := file.extractfile(entry):
                return stream
        raise OSError("it is a link to no file in the archive")

    return [Stored(posixpath.normpath(info.name).lstrip("/"), info.size, partial(opened, info)) for info in entries]


def _numbered(name: str, number: int) -> str:
    folder, file = posixpath.split(name)
    stem, dot, endings = file.partition(".")
    return posixpath.join(folder, f"{stem} ({number}){dot}{endings}")


class _SharedFile:
    """A file with a position for each thread. Some releases of zipfile seek on from where any thread has left it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._of_thread = threading.local()

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return getattr(self._of_thread, "position", 0)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._in_place(self._file.seek, offset, whence)
        return self.tell()

    def read(self, size: int = -1) -> Any:
        return self._in_place(self._file.read, size)

    def _in_place(self, action: Any, *arguments: int) -> Any:
        with self._lock:
            self._file.seek(self.tell())
            answer = action(*arguments)
            self._of_thread.position = self._file.tell()
            return answer
