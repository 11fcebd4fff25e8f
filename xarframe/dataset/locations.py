"""Where records stand in their documents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import pyarrow as pa

from xarframe.columns.arrays import Ints
from xarframe.query.mentions import Shown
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

    def excerpts(self, records: Ints, shown: Sequence[Sequence[Shown]]) -> list[str]:
        """For each record its XML on one line, with only the nodes that are to be shown of it."""


class Subtrees(Protocol):
    """What only the documents can tell about the rows of a table. They may be read again for it."""

    def locator(self, rows: Ints | None = None) -> Locator:
        """For all rows, or for these."""

    def identities(self, run: Run) -> Ints | None:
        """The number of each row's subtree, if some rows stand for the same one, or with -1 for none."""

    def shared_elements(self, run: Run) -> Iterator[tuple[Ints, list[int]]]:
        """For each element outside the subtree that some fields read from: its number in each row, and those fields."""


def locations(places: pa.Table) -> Iterator[Location]:
    for batch in places.to_batches(_ROWS_AT_ONCE):
        yield from map(Location, *batch.to_pydict().values())
