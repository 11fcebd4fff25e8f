"""Zip files, opened once for all threads."""

import os
import posixpath
import threading
import weakref
import zipfile
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any


class Archive:
    """`members` has a name for each entry. Where entries share one, the later get `a (2).xml` and so on."""

    def __init__(self, path: str) -> None:
        self._zip = zipfile.ZipFile(_SharedFile(path))
        self.members: dict[str, zipfile.ZipInfo] = {}
        taken, counts = {*self._zip.namelist()}, Counter[str]()
        for entry in sorted(self._zip.infolist(), key=lambda entry: entry.filename):
            name = entry.filename
            while name in self.members or (name != entry.filename and name in taken):
                counts[entry.filename] += 1
                name = _numbered(entry.filename, counts[entry.filename] + 1)
            self.members[name] = entry

    def latest(self, written: str) -> str:
        """The member that unpacking would leave under this name."""
        entry = self._zip.getinfo(written)
        return next(name for name in (written, *self.members) if self.members[name] is entry)

    def open(self, member: str) -> IO[bytes]:
        if member not in self.members:
            raise zipfile.BadZipFile("it is no longer in the archive")
        return self._zip.open(self.members[member])


@dataclass(frozen=True)
class Member:
    """The opener of a file in a zip file."""

    path: str
    name: str

    def __call__(self) -> IO[bytes]:
        return archive(self.path).open(self.name)


def archive(path: str) -> Archive:
    """Opening a zip file reads its whole index, so the latest is kept while the file stays the same."""
    status = Path(path).stat()
    return _kept(path, (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=2)
def _kept(path: str, _stamp: object) -> Archive:
    return Archive(path)


def _numbered(name: str, number: int) -> str:
    folder, file = posixpath.split(name)
    stem, dot, endings = file.partition(".")
    return posixpath.join(folder, f"{stem} ({number}){dot}{endings}")


class _SharedFile:
    """A file with a position for each thread. Some releases of zipfile seek on from where any thread has left it."""

    def __init__(self, path: str) -> None:
        self._file = Path(path).open("rb")  # noqa: SIM115 - it stays open for as long as it is used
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
