"""Where records stand in their documents."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import pyarrow as pa

from xarframe.columns.arrays import Ints
from xarframe.runtime.run import Run

_ROWS_AT_ONCE = 10_000


class Location(NamedTuple):
    file: str
    line: int
    path: str


class Locator(Protocol):
    """Both methods may read the documents again, and fail if those have changed."""

    def places(self, records: Ints, run: Run) -> pa.Table:
        """The `file`, `line` and `path` of each record."""

    def excerpts(self, records: Ints) -> Iterator[str]:
        """The start of each record's XML, on one line."""


def locations(places: pa.Table) -> Iterator[Location]:
    for batch in places.to_batches(_ROWS_AT_ONCE):
        yield from map(Location, *batch.to_pydict().values())
