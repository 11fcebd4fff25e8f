"""One table per variable, tied to its parent by keys. The rows of a join are never built."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xarframe.columns.arrays import Mask
from xarframe.columns.ragged import Ragged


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
    """

    name: str
    path: str
    items: Ragged
    on_path: int
    link: Link | None = None

    def __len__(self) -> int:
        return self.items.rows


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


def matching_records(links: Sequence[Link | None], wanted: Sequence[Mask | None]) -> Mask | None:
    """The records that have one row in which each table's subtree is a wanted one.

    None stands for a table that may be anything, or empty; and in the answer, for all records.
    """
    masks = list(wanted)
    open_keys: dict[int, Mask] = {}
    for index, link in reversed(list(enumerate(links))):
        if link is None or (mask := masks[index]) is None:
            continue
        keys = link.keys.values_in(mask) & open_keys.get(link.number, np.True_)
        open_keys[link.number] = keys
        parents, before = link.parent_keys.rows_with(keys), masks[link.parent]
        masks[link.parent] = parents if before is None else parents & before
    return masks[0]
