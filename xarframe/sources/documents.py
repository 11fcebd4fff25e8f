"""A document in a file, an archive or memory, and how to get its bytes."""

import bz2
import gzip
import io
import lzma
import os
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from xarframe.errors import InputError, Place
from xarframe.runtime.paths import relative_path
from xarframe.sources.archives import archive

STANDARD_INPUT = "-"

_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
PACKED_ENDINGS = tuple(_UNPACKERS)
_USUAL_PACKING = 15
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


class Document(NamedTuple):
    """A file, or a member of a zip file. `path` is absolute, and `name` is what the user calls it."""

    name: str
    path: str
    size: int
    member: str = ""
    is_spooled: bool = False  # a copy of a pipe, which only this machine has
    content: bytes | None = None  # if it is held in memory; `path` is then its name
    dtd: "Document | None" = None  # the one that the spec names

    @property
    def folder(self) -> str:
        """Where its DTD and the targets of doc() are sought."""
        return os.getcwd() if self.is_spooled or self.content is not None else os.path.dirname(self.path)

    @property
    def is_packed(self) -> bool:
        return self.name.lower().endswith(PACKED_ENDINGS)

    def beside(self, relative: str) -> "Document | None":
        """The file at a path from this one's folder, if there is one in or below that folder."""
        try:
            if self.member:
                folder = posixpath.dirname(self.member)
                member = archive(self.path).latest(posixpath.normpath(posixpath.join(folder, relative)))
                size = archive(self.path).members[member].file_size
                is_allowed = not folder or member.startswith(f"{folder}/")
                return Document(f"{self.path}/{member}", self.path, size, member) if is_allowed else None
            path = Path(self.folder, relative).resolve()
            is_allowed = path.is_relative_to(Path(self.folder).resolve()) and path.is_file()
            return Document(relative_path(path), str(path), path.stat().st_size) if is_allowed else None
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
        except READ_ERRORS as error:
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
        return archive(self.path).open(self.member) if self.member else open(self.path, "rb", buffering=0)


Source = str | Document
