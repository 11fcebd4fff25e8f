"""The view of a dataset in which each record is a list of steps: the subtrees of one variable, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask
from xarframe.columns.ragged import Ragged
from xarframe.dataset.items import Items
from xarframe.dataset.tables import Table, baskets_of, lineage
from xarframe.errors import OptionError, Place, SpecError, did_you_mean, quoted
from xarframe.runtime.run import Run

_BYTES_PER_STEP = 64
_NO_RANK = np.iinfo(np.int64).max


class Times(NamedTuple):
    """When steps happened, in units of `10 ** -scale`: of a second if they `are_times`, and else of a plain number."""

    values: Ints
    known: Mask
    scale: int
    are_times: bool

    def take(self, rows: Ints) -> "Times":
        """A row of -1 has no time."""
        return self._replace(values=np.append(self.values, 0)[rows], known=np.append(self.known, False)[rows])


class Order(NamedTuple):
    """The spec's `order by` on the rows of a table: their rank by each key, or -1, and the values of the first key."""

    table: int
    ranks: list[Ints]
    times: Times | None
    place: Place | None


@dataclass(frozen=True, eq=False)
class Sequences:
    """Steps are numbered through all records. Record `r` has those from `offsets[r]` up to `offsets[r + 1]`.

    Step `s` is row `rows[s]` of the dataset's `table`, and has the items `items.row(s)`, whose texts are in `labels`.
    """

    table: int
    offsets: Ints
    rows: Ints
    items: Ragged
    labels: Items
    times: Times | None = None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def records(self) -> Ints:
        """The record of each step."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    def steps_with(self, label: str) -> Ints:
        """The steps that have an item, in rising order."""
        item = self.labels.find(label)
        return np.empty(0, np.int32) if item is None else self._steps_by_item.row(item)

    @cached_property
    def _steps_by_item(self) -> Ragged:
        return self.items.transposed()


def steps_table(tables: Sequence[Table], field_tables: set[int], name: str | None, order: Order | None) -> int | None:
    """The table of the variable `name`, or else the only one that can give steps; None if none can."""
    with_fields = {above for table in field_tables for above in lineage(tables, table)}
    if name is not None:
        known = {tables[table].name: table for table in sorted(with_fields - {0})}
        if known and (name := f"${name.removeprefix('$')}") not in known:
            problem = f"{quoted(name)} is not a variable below the records that has a field, or has one below it"
            raise OptionError("steps", problem, did_you_mean(name, known))
        return known.get(name)

    def below(parent: int) -> list[int]:
        return [table for table in sorted(with_fields - {0}) if lineage(tables, table)[-2] == parent]

    def repeating(table: int) -> list[int]:
        link = tables[table].link
        return [table] if link and not link.is_to_one() else [t for inner in below(table) for t in repeating(inner)]

    candidates = repeating(0) or below(0)
    if order:
        candidates = [table for table in candidates if _lie_on_one_chain(tables, table, order.table)] or candidates
    if len(candidates) > 1:
        names = [tables[table].name for table in candidates]
        hint = f"Name one among the miner's options:\n    steps: {names[0]}"
        raise OptionError("steps", f"the steps could be the subtrees of {' or of '.join(names)}", hint)
    return candidates[0] if candidates else None


def sequences_of(tables: Sequence[Table], table: int, labels: Items, order: Order | None, run: Run) -> Sequences:
    steps = _reached(tables, 0, table, run)
    rows, times = steps.values, None
    if order:
        ordering = _ordering_rows(tables, table, steps, order, run)
        keys = [_filled(np.append(ranks, -1)[ordering], steps) for ranks in reversed(order.ranks)]
        places = np.lexsort([*keys, steps.owners()])
        rows, times = rows[places], order.times and order.times.take(ordering[places])
    return Sequences(table, steps.offsets, rows, _items_below(tables, table).take(rows), labels, times)


def _lie_on_one_chain(tables: Sequence[Table], one: int, other: int) -> bool:
    return one in lineage(tables, other) or other in lineage(tables, one)


def _reached(tables: Sequence[Table], top: int, table: int, run: Run) -> Ragged:
    """For each row of `top`, its rows in a table below it, in document order."""
    rows = Ragged.from_singles(np.arange(len(tables[top])), len(tables[top]))
    for inner in lineage(tables, table)[len(lineage(tables, top)) :]:
        link = tables[inner].link
        assert link is not None
        for onward in (link.parent_keys, link.keys.transposed()):
            size = min(float(rows.frequencies() @ onward.lengths()), float(rows.rows) * onward.width)
            advice = "Each record gets every subtree that it is joined to. Join on a key that fewer share."
            run.check_memory(size * _BYTES_PER_STEP, "the steps of all records", advice)
            rows = rows.then(onward)
    return rows.only_entries(rows.values < len(tables[table]) - tables[table].empties)


def _items_below(tables: Sequence[Table], table: int) -> Ragged:
    below = [number for number in range(len(tables)) if table in lineage(tables, number)]
    links = (tables[number].link for number in below[1:])
    inner = (link and replace(link, parent=below.index(link.parent)) for link in links)
    return baskets_of([replace(tables[number], link=link) for number, link in zip(below, [None, *inner], strict=True)])


def _ordering_rows(tables: Sequence[Table], table: int, steps: Ragged, order: Order, run: Run) -> Ints:
    """For each step, the row whose keys place it, or -1. Of several, it is the first in order."""
    if order.table == table:
        return steps.values
    if not _lie_on_one_chain(tables, table, order.table):
        problem = f"`order by` speaks of {tables[order.table].name}, and the steps are {tables[table].name}"
        raise SpecError(
            problem, order.place, f"Order them by a value of their own:\n    order by: {tables[table].name}/@time"
        )
    if table in lineage(tables, order.table):
        pairs = _reached(tables, table, order.table, run).take(steps.values)
        owners, rows = pairs.owners(), pairs.values
    else:  # a subtree that several records share may stand under other parents in each
        above, inner = _reached(tables, 0, order.table, run), _reached(tables, order.table, table, run)
        pairs, width = inner.take(above.values), np.int64(steps.width)
        wanted = above.owners()[pairs.owners()] * width + pairs.values
        owners, rows = np.searchsorted(steps.owners() * width + steps.values, wanted), above.values[pairs.owners()]
    keys = [np.where(ranks < 0, _NO_RANK, ranks)[rows] for ranks in reversed(order.ranks)]
    by_key = np.lexsort([*keys, owners])
    placed, firsts = np.unique(owners[by_key], return_index=True)
    ordering = np.full(len(steps.values), -1)
    ordering[placed] = rows[by_key[firsts]]
    return ordering


def _filled(ranks: Ints, steps: Ragged) -> Ints:
    """A step without a key takes that of the step before it in the documents, and so stays behind it."""
    has_own = ranks >= 0
    has_own[steps.offsets[:-1][steps.lengths() > 0]] = True
    return ranks[np.maximum.accumulate(np.where(has_own, np.arange(len(ranks)), 0))]
