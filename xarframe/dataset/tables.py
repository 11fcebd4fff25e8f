"""One table per variable, tied to its parent by keys. The rows of a join are never built."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

from xarframe.columns.arrays import Mask
from xarframe.columns.ragged import Ragged
from xarframe.dataset.locations import Subtrees

RowSet = TypeVar("RowSet", bound=NDArray[Any])  # a mask, or a set of bits


@dataclass(frozen=True)
class Link:
    """A row matches a row of the table `parent` if its `keys` and that row's `parent_keys` share one.

    Tables whose links have the same `number` must all match their parent on one and the same key.
    """

    parent: int
    parent_keys: Ragged
    keys: Ragged
    number: int
    text: str = ""
    meets_once: bool = False  # known: two rows never share several keys

    @cached_property
    def parents_by_key(self) -> Ragged:
        return self.parent_keys.transposed()

    @cached_property
    def rows_by_key(self) -> Ragged:
        return self.keys.transposed()

    def parents_of(self, rows: Mask) -> Mask:
        return self.parent_keys.rows_with(self.keys.values_in(rows))

    def children_of(self, parents: Mask) -> Mask:
        return self.keys.rows_with(self.parent_keys.values_in(parents))

    def is_to_one(self) -> bool:
        """Whether no parent can have more than one row here."""
        return bool(self.parent_keys.sums(self.keys.frequencies()).max(initial=0) <= 1)


@dataclass(frozen=True)
class Table:
    """The subtrees of a variable, with their items. `on_path` counts those that were left out, too.

    Tables come after their parents. The first has no link, and its rows are the records.
    The last `empties` rows are no subtrees: they hold what fields give for a parent in which the variable is empty.
    """

    name: str
    path: str
    items: Ragged
    on_path: int
    link: Link | None = None
    subtrees: Subtrees | None = None
    empties: int = 0

    def __len__(self) -> int:
        return self.items.rows


def lineage(tables: Sequence[Table], table: int) -> list[int]:
    """The tables on the way from the first down to this one."""
    link = tables[table].link
    return [*(lineage(tables, link.parent) if link else []), table]


def baskets_of(tables: Sequence[Table]) -> Ragged:
    """For each record, the items of all rows that it reaches."""
    gathered = [[table.items] for table in tables]
    while True:
        parts = gathered.pop()
        filled = [part for part in parts if len(part.values)]
        items = Ragged.union(filled) if len(filled) > 1 else (filled or parts)[0]
        if not (link := tables[len(gathered)].link):
            return items
        if filled:
            gathered[link.parent].append(link.parent_keys.then(link.keys.transposed().then(items)))


def matching_records(
    links: Sequence[Link | None], wanted: Sequence[RowSet | None], values_in: Callable[[Ragged, RowSet], RowSet]
) -> RowSet | None:
    """The records that have one row in which each table's subtree is a wanted one.

    None stands for a table that may be anything, or empty; and in the answer, for all records.
    """
    sets = list(wanted)
    open_keys: dict[int, RowSet] = {}
    for index, link in reversed(list(enumerate(links))):
        if link is None or (rows := sets[index]) is None:
            continue
        keys = open_keys[link.number] = _shared(values_in(link.keys, rows), open_keys.get(link.number))
        sets[link.parent] = _shared(values_in(link.parents_by_key, keys), sets[link.parent])
    return sets[0]


def _shared(one: RowSet, other: RowSet | None) -> RowSet:
    return one if other is None else cast(RowSet, one & other)
