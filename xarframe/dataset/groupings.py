"""Which subtrees of a unit are not independent, because they share a record, a join partner or another element."""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.tables import lineage
from xarframe.dataset.units import Unit
from xarframe.runtime.run import Run

_FEWEST_TO_NAME = 5  # among fewer, any field may have a value for each
_BYTES_PER_PAIR = 24
_ADVICE = "Take the subtrees that are shared as the records, or do without the test."


class Grouping(NamedTuple):
    """`members` has, for each cluster, the unit's subtrees that share it. A subtree may be in several, or in none.

    It bears on the rules that mention one of its `fields`, or on all if it `always` does.
    """

    members: Ragged
    fields: Mask
    always: bool


def groupings(dataset: DatasetData, run: Run) -> list[Grouping]:
    """Those of the records."""
    return groupings_of(Unit.of(dataset, 0, run), run)


def groupings_of(unit: Unit, run: Run) -> list[Grouping]:
    view = unit.view
    holders = {unit.numbers[table] for table in lineage(unit.dataset.tables, unit.table)[:-1]}
    lineages = [lineage(view.tables, field.table) for field in view.fields]
    groupings = []
    for number, table in enumerate(view.tables):
        fields = np.array([number in way for way in lineages], bool)
        if not fields.any() and number not in holders:
            continue
        if table.link:
            owners = table.subtrees.identities(run) if table.subtrees else None
            clusters = _partners(view, number, owners, run)
            fields[_naming_field(view, number, np.flatnonzero(fields), owners)] = False
            groupings.append(Grouping(clusters.transposed(), fields, number in holders and clusters.longest() <= 1))
        for owners, readers in table.subtrees.shared_elements(run) if table.subtrees and len(table) else ():
            fields = np.isin(np.arange(len(view.fields)), readers)
            fields[_naming_field(view, number, np.flatnonzero(fields), owners)] = False
            clusters = _reached(view, number, run).then(Ragged.from_singles(owners, int(owners.max()) + 1))
            groupings.append(Grouping(clusters.transposed(), fields, False))
    used = (
        grouping._replace(members=grouping.members.only_rows(grouping.members.lengths() > 0)) for grouping in groupings
    )
    return [
        grouping
        for grouping in used
        if grouping.members.longest() > 1 and grouping.members.rows > 1 and (grouping.always or grouping.fields.any())
    ]


def _partners(view: DatasetData, table: int, identities: Ints | None, run: Run) -> Ragged:
    """What each record shares in a table. Rows with one key are shared alike, so the key can stand for them all."""
    link = view.tables[table].link
    assert link is not None
    if identities is not None:
        return _reached(view, table, run).then(Ragged.from_singles(identities, int(identities.max()) + 1))
    if link.keys.longest() > 1:
        return _reached(view, table, run)
    matched = link.parent_keys.only_entries((link.keys.frequencies() > 0)[link.parent_keys.values])
    return _followed(_reached(view, link.parent, run), matched, run)


def _reached(view: DatasetData, table: int, run: Run) -> Ragged:
    """For each record, its rows in a table."""
    if not (link := view.tables[table].link):
        return Ragged.from_singles(np.arange(len(view)), len(view))
    keys = _followed(_reached(view, link.parent, run), link.parent_keys, run)
    return _followed(keys, link.keys.transposed(), run)


def _followed(rows: Ragged, onward: Ragged, run: Run) -> Ragged:
    pairs = min(float(rows.frequencies() @ onward.lengths()), float(rows.rows) * onward.width)
    run.check_memory(pairs * _BYTES_PER_PAIR, "finding the records that share a subtree", _ADVICE)
    return rows.then(onward)


def _naming_field(view: DatasetData, table: int, fields: Ints, owners: Ints | None) -> list[int]:
    """The first of a table's fields that has other values for each owner, if there is one.

    A rule with such a name speaks of that one partner, as a rule with the record's own key to it would.
    """
    for field in (field for field in fields.tolist() if view.fields[field].table == table):
        items = _items_in(view, table, field)
        named = items.owners() if owners is None else owners[items.owners()]
        if _is_determined(named, items.values) and len(np.unique(named)) >= _FEWEST_TO_NAME:
            return [field]
    return []


def _items_in(view: DatasetData, table: int, field: int) -> Ragged:
    items = view.tables[table].items
    return items.only_entries(view.items.fields[items.values] == field)


def _is_determined(values: Ints, keys: Ints) -> bool:
    """Whether equal keys always go with equal values."""
    of_key = np.empty(int(keys.max(initial=-1)) + 1, values.dtype)
    of_key[keys] = values
    return bool((of_key[keys] == values).all())
