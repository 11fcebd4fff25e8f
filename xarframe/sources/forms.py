"""The forms in which users give documents."""

import os
from collections.abc import Iterable
from typing import IO, Any, Protocol, TypeAlias

from xarframe.sources.documents import Document, Source
from xarframe.sources.memory import Parsed, held_document


class Frame(Protocol):
    """A table of pandas, Polars, Arrow or any other library that speaks Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


PathLike = str | os.PathLike[str]
OneSource: TypeAlias = PathLike | bytes | IO[bytes] | Parsed | Frame | Document
Sources: TypeAlias = OneSource | Iterable[OneSource] | None


def listed(sources: Any) -> list[Source] | None:
    """Each source as a name, or as a document in memory."""
    if sources is None:
        return None
    # Bytes, files, elements and frames can be iterated too, and are one source all the same.
    is_one = isinstance(sources, str | bytes | bytearray | memoryview) or not isinstance(sources, Iterable)
    if is_one or any(hasattr(sources, sign) for sign in ("read", "tag", "__arrow_c_stream__")):
        sources = [sources]
    return [
        os.fspath(source) if isinstance(source, str | os.PathLike) else held_document(source, number)
        for number, source in enumerate(sources, 1)
    ]
