"""The types of source: how a plugin describes one, and those that are built in."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from xarframe.runtime.plugged import Owned, offers
from xarframe.sources.archives import Member, archive
from xarframe.sources.packing import COMPRESSIONS, compression_of

SCHEME = "[a-z][a-z0-9+.-]+"
ANY_SCHEME = "*"  # that no other source has
_ADDRESS = re.compile(f"({SCHEME})://", re.IGNORECASE)

Content = IO[bytes] | Iterable[bytes]


class Entry(NamedTuple):
    """A document that a source lists. `size` may be a guess. `open` gives the same bytes on every call.

    With a `version` that changes whenever the bytes do, the cache need not fetch them.
    """

    name: str
    size: int
    open: Callable[[], Content]
    version: str = ""
    is_in_folder: bool = False  # and so is read only if it has the name of a document


@dataclass(frozen=True)
class SourceType(Owned):
    """`list` gives the entries at an address with one of the `schemes`, or in an archive with one of the `endings`.

    `open` turns the stream of a file with one of the `endings` into XML, or only unpacks it if it `is_compression`.
    """

    name: str
    summary: str
    schemes: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    list: Callable[[str], Iterable[Entry]] | None = None
    open: Callable[[IO[bytes]], Any] | None = None
    is_compression: bool = False


def _members(path: str) -> Iterator[Entry]:
    return (Entry(name, stored.size, Member(path, name)) for name, stored in archive(path).members.items())


XML = SourceType("xml", "Plain files.", endings=(".xml",))
ZIP = SourceType("zip", "The documents in a zip file.", endings=(".zip",), list=_members)
BUILT_IN_SOURCES = (
    XML,
    *(
        SourceType(name, f"Files packed with {name}.", endings=(ending,), open=open_, is_compression=True)
        for name, ending, _, open_ in COMPRESSIONS
    ),
    ZIP,
    SourceType("tar", "The documents in a tar file, packed or not.", endings=(".tar", ".tgz"), list=_members),
)
_BUILT_IN_ENDINGS = {ending: type_ for type_ in BUILT_IN_SOURCES for ending in type_.endings}


def scheme_of(source: str) -> str:
    """Empty for a path."""
    return match[1].lower() if (match := _ADDRESS.match(source)) else ""


def type_of_scheme(scheme: str) -> SourceType | None:
    types = offers().sources.values()
    return next((type_ for claim in (scheme, ANY_SCHEME) for type_ in types if claim in type_.schemes), None)


def type_of_file(name: str) -> SourceType | None:
    ending = name[name.rfind(".") :].lower()
    if ending in _BUILT_IN_ENDINGS or "." not in ending:
        return _BUILT_IN_ENDINGS.get(ending)
    return next((type_ for type_ in offers().sources.values() if ending in type_.endings), None)


def unpackers_of(start: bytes) -> tuple[SourceType, ...]:
    """The compression of a file that starts so, if it has one."""
    return (_BUILT_IN_ENDINGS[compression.ending],) if (compression := compression_of(start)) else ()


def layers_of(name: str) -> tuple[tuple[SourceType, ...], bool]:
    """The types that open a file of this name, outermost first, and whether the name is that of a document."""
    type_ = type_of_file(name)
    if type_ is None or type_.open is None:
        return (), type_ is XML
    inner, is_document = layers_of(name.rpartition(".")[0]) if type_.is_compression else ((), True)
    return (type_, *inner), is_document
