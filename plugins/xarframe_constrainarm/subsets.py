"""The records that hold each constraint."""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Database, Ints, Ragged, Run, prepare


class Subsets(NamedTuple):
    """Constraint `c` holds in the rows `database.covers.row(covers[c])`, which stand for `sizes[c]` records.

    `constraints` and `ancestors` are in the database's ranks, and `items` has the dataset's number for each rank.
    """

    database: Database
    items: Ints
    constraints: Ragged
    covers: Ints
    sizes: Ints
    ancestors: Ragged


def subsets_of(baskets: Ragged, constraints: Ragged, ancestors: Ragged, run: Run) -> Subsets:
    """A lone item's cover is its subset. Longer constraints get covers of their own, after the items'."""
    database, items = run.call(partial(prepare, baskets, 0))
    ranked, ancestors = (rows.recoded(np.argsort(items), len(items)) for rows in (constraints, ancestors.take(items)))
    covers = ranked.firsts().astype(np.int64)
    sizes = database.counts[covers]
    parts = [database.covers]
    for constraint in np.flatnonzero(ranked.lengths() > 1).tolist():
        run.report("Finding the subsets")
        rows = reduce(_common_rows, map(database.covers.row, np.sort(ranked.row(constraint)).tolist()))
        covers[constraint], sizes[constraint] = len(items) + len(parts) - 1, database.weights[rows].sum()
        parts.append(Ragged.from_lengths(np.array([len(rows)]), rows, database.covers.width))
    if len(parts) > 1:
        database = database._replace(covers=Ragged.stacked(parts, database.covers.width))
    return Subsets(database, items, ranked, covers, sizes, ancestors)


def _common_rows(fewer: Ints, more: Ints) -> Ints:
    places = np.minimum(np.searchsorted(more, fewer), len(more) - 1)
    rows: Ints = fewer[more[places] == fewer]
    return rows
