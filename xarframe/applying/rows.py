"""A few rows of one record's joins, to show why a rule holds there or does not. The other rows are never built."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask
from xarframe.dataset.locations import Locator
from xarframe.dataset.tables import Link

MOST_ROWS = 3
Row = tuple[tuple[int, int], ...]  # a table and one of its rows, for each variable that is not empty
Wanted = Mapping[int, Callable[[Ints], Mask]]  # for some tables, which of some rows will do


class Subtree(NamedTuple):
    variable: str
    locator: Locator | None
    number: int
    items: tuple[str, ...] = ()
    before_bins: tuple[str, ...] = ()  # as items, for the fields that the rule cuts elsewhere than their bins do

    def shown_items(self) -> tuple[str, ...]:
        cut = {item.partition("=")[0] for item in self.before_bins}
        return *(item for item in self.items if item.partition("=")[0] not in cut), *self.before_bins


class RowFinder:
    """Finds rows whose subtrees are `wanted`. They reach as far as those tables, and the ones to be `shown`."""

    def __init__(self, links: Sequence[Link | None], wanted: Wanted, shown: Collection[int]) -> None:
        self._wanted, self._needed, reached = wanted, {*wanted}, {*wanted, *shown}
        self._links = {table: link for table, link in enumerate(links) if link}
        self._below: dict[int, dict[int, list[int]]] = {}  # tables that share a link must match on one key
        for table, link in reversed(self._links.items()):
            if table in reached:
                reached.add(link.parent)
                self._needed |= {link.parent} if table in self._needed else set()
                self._below.setdefault(link.parent, {}).setdefault(link.number, []).insert(0, table)

    def rows(self, record: int, most: int = MOST_ROWS) -> list[Row]:
        return list(islice(self._from(0, record), most)) if self._will_do(0, np.array([record]))[0] else []

    def _from(self, table: int, row: int) -> Iterator[Row]:
        choices = []
        for siblings in reversed(self._below.get(table, {}).values()):
            keys = self._keys_that_do(siblings, self._links[siblings[0]].parent_keys.row(row))
            for sibling in siblings:
                partners = self._partners(sibling, keys if len(siblings) == 1 else keys[:1])[:MOST_ROWS].tolist()
                rows = chain.from_iterable(self._from(sibling, partner) for partner in partners)
                choices.append(list(islice(rows, MOST_ROWS)) or [()])
        return (((table, row), *chain(*parts)) for parts in product(*choices))

    def _will_do(self, table: int, rows: Ints) -> Mask:
        good = self._wanted[table](rows) if table in self._wanted else np.ones(len(rows), bool)
        for siblings in self._below.get(table, {}).values():
            if self._needed.intersection(siblings):
                keys = self._links[siblings[0]].parent_keys.take(rows)
                is_good = np.isin(keys.values, self._keys_that_do(siblings, np.unique(keys.values)))
                good = good & (keys.only_entries(is_good).lengths() > 0)
        return good

    def _keys_that_do(self, siblings: list[int], keys: Ints) -> Ints:
        each = (self._links[sibling].keys.take(self._partners(sibling, keys)).values for sibling in siblings)
        return reduce(np.intersect1d, each, keys)

    def _partners(self, table: int, keys: Ints) -> Ints:
        rows = np.unique(self._links[table].rows_by_key.take(keys).values)
        return rows[self._will_do(table, rows)]
