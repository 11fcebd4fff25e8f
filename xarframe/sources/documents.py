"""A document: a name, a size, and a way to get its bytes."""

import io
import os
import posixpath
from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from xarframe.errors import BadFileError, Place
from xarframe.runtime.paths import relative_path
from xarframe.runtime.plugged import Owner
from xarframe.sources.archives import READ_ERRORS, Member, archive
from xarframe.sources.packing import PACKED_STARTS
from xarframe.sources.plugin_streams import ListedOpener, plugin_stream
from xarframe.sources.types import SourceType, unpackers_of

STANDARD_INPUT = "-"
CHANGED = "this file has changed since it was read"

_USUAL_PACKING, _MOST_LAYERS = 15, 3
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)


@dataclass(frozen=True)
class Held:
    """The opener of a document in memory."""

    content: bytes

    def __call__(self) -> IO[bytes]:
        return io.BytesIO(self.content)


@dataclass(frozen=True)
class Spooled:
    """The opener of a copy of a pipe, which only this machine has."""

    path: str

    def __call__(self) -> IO[bytes]:
        return open(self.path, "rb")


class Document(NamedTuple):
    """`name` is what the user calls it. `path` and `member` tell it from all others; a file's path is absolute."""

    name: str
    path: str
    size: int
    opener: Callable[[], IO[bytes]] | None = None  # None for the file at `path`
    layers: tuple[SourceType, ...] = ()  # they turn the stored bytes into XML
    member: str = ""  # its name in an archive, or in the list of a scheme
    dtd: "Document | None" = None  # the one that the spec names
    ordinal: int = 0  # how many documents come before it in its file; only pieces tell

    @property
    def is_spooled(self) -> bool:
        return isinstance(self.opener, Spooled) or (isinstance(self.opener, Member) and self.opener.is_spooled)

    @property
    def is_held(self) -> bool:
        return isinstance(self.opener, Held)

    @property
    def is_remote(self) -> bool:
        return self.path.endswith("://")

    @property
    def is_packed(self) -> bool:
        return bool(self.layers)

    @property
    def version(self) -> str:
        """What its store says changes with its content, if anything."""
        return self.opener.version if isinstance(self.opener, ListedOpener) else ""

    @property
    def folder(self) -> str:
        """Where its DTD and the targets of doc() are sought."""
        return os.getcwd() if self.is_spooled or not os.path.isabs(self.path) else os.path.dirname(self.path)

    def owners(self) -> list[Owner]:
        """The plugins that turn it into XML."""
        return [layer.owner for layer in self.layers if layer.owner]

    def without_content(self) -> "Document":
        return self._replace(opener=Held(b"")) if self.is_held else self

    def beside(self, relative: str) -> "Document | None":
        """The file at a path from this one's folder, if there is one in or below that folder."""
        if isinstance(self.opener, ListedOpener):  # only the user may make a plugin open something
            return None
        try:
            if self.member:
                folder = posixpath.dirname(self.member)
                member = archive(self.path).latest(posixpath.normpath(posixpath.join(folder, relative)))
                size = archive(self.path).members[member].size
                is_allowed = not folder or member.startswith(f"{folder}/")
                name, opener = f"{self.path}/{member}", Member(self.path, member)
                return Document(name, self.path, size, opener, (), member) if is_allowed else None
            path = Path(self.folder, relative).resolve()
            is_allowed = path.is_relative_to(Path(self.folder).resolve()) and path.is_file()
            if not is_allowed:
                return None
            return Document(relative_path(path), str(path), path.stat().st_size)
        except (KeyError, OSError, ValueError):
            return None

    def unpacked_size(self) -> int:
        """A guess, for sharing out the work."""
        return self.size * (_USUAL_PACKING if self.layers and self.layers[0].is_compression else 1)

    def chunks(self, size: int, unpacked: bool = True) -> Generator[bytes, None, None]:
        """The bytes, at most `size` at a time."""
        try:
            with ExitStack() as stack:
                layers = self.layers if unpacked else ()
                stream = stack.enter_context(self._stored(buffering=-1 if layers else 0))
                for layer in layers:
                    stream = stack.enter_context(self._through(layer, stream))
                chunks = iter(partial(stream.read, size), b"")
                first = next(chunks, b"")
                if unpacked and len(layers) < _MOST_LAYERS and first.startswith(PACKED_STARTS):  # whatever its name
                    yield from self._replace(layers=layers + unpackers_of(first)).chunks(size)
                elif first:
                    yield first
                    yield from chunks
        except READ_ERRORS as error:
            problem = getattr(error, "strerror", None) or error
            raise BadFileError(f"cannot read this file: {problem}", Place(self.name)) from None

    def read_at_once(self) -> bytes | None:
        """The bytes of a plain file that has the size it was listed with. A file object would double the cost."""
        if self.opener or self.layers:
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

    def _stored(self, buffering: int) -> IO[bytes]:
        return self.opener() if self.opener else open(self.path, "rb", buffering)

    def _through(self, layer: SourceType, stream: IO[bytes]) -> IO[bytes]:
        assert layer.open is not None
        open_ = partial(layer.open, stream)
        return plugin_stream(layer, open_, self.name, not layer.is_compression) if layer.owner else open_()


Source = str | Document
