"""Where records stand in their documents."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from xarframe.columns.arrays import Ints


class Location(NamedTuple):
    file: str
    line: int
    path: str
    excerpt: str = ""


class Locator(Protocol):
    def locate(self, records: Ints, excerpts: bool = False) -> Iterator[Location]:
        """This reads the documents again."""
