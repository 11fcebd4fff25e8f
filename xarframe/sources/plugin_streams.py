"""Reads what a plugin opens as a buffered stream, which fails in the plugin's name."""

import io
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

from xarframe.errors import BadFileError, InputError, Place
from xarframe.runtime.plugged import Owned

_BUFFER_BYTES = 1 << 16


@dataclass(frozen=True)
class ListedOpener(Owned):
    """The opener of an entry that the source type `name` listed."""

    name: str
    document: str
    open: Callable[[], Any] = field(compare=False)
    version: str = ""

    def __call__(self) -> IO[bytes]:
        return plugin_stream(self, self.open, self.document, keeps_lines=False)


def plugin_stream(source: Owned, open_: Callable[[], Any], document: str, keeps_lines: bool) -> IO[bytes]:
    return stream_of(_chunks(source, open_, document, keeps_lines))


def stream_of(chunks: Generator[bytes, None, None]) -> IO[bytes]:
    return io.BufferedReader(_Stream(chunks), _BUFFER_BYTES)


def _chunks(source: Owned, open_: Callable[[], Any], document: str, keeps_lines: bool) -> Generator[bytes, None, None]:
    line = 1
    try:
        with ExitStack() as stack:
            if hasattr(content := open_(), "close"):
                stack.enter_context(closing(content))
            if hasattr(content, "read"):
                content, keeps_lines = iter(partial(content.read, _BUFFER_BYTES), b""), False
            for chunk in [content] if isinstance(content, bytes) else content:
                if not isinstance(chunk, bytes):
                    raise TypeError(f"it must give bytes, not {type(chunk).__name__}")
                line += chunk.count(b"\n")
                yield chunk
    except (Exception, SystemExit) as error:
        if isinstance(error, MemoryError) or (isinstance(error, InputError) and error.place):
            raise
        raise BadFileError(
            f"the source {source.failure(error)}", Place(document, line * keeps_lines)
        ) from source.cause(error)


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Generator[bytes, None, None]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(filter(None, self._chunks), b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def close(self) -> None:
        self._chunks.close()
        super().close()
