"""Moves the violations of rules on steps from their records to the steps that break them."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from xarframe.applying.hits import Listing, repeated_places
from xarframe.columns.arrays import Ints, in_one_piece, to_arrow
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.sequences import Sequences
from xarframe.result.conditions import Faults
from xarframe.runtime.run import Run


def at_faulty_steps(
    listing: Listing, found: Ragged, faults: Iterable[tuple[int, Sequences, Faults]], dataset: DatasetData, run: Run
) -> tuple[pa.Table, Ragged]:
    """The places of the violations, and the items found instead. `faults` has those of some of the listing's causes."""
    by_cause = np.argsort(listing.causes, kind="stable")
    causes, size = listing.causes[by_cause], len(by_cause)
    moved, items, item_rows = defaultdict[int, list[tuple[Ints, Ints]]](list), [found], np.arange(size)
    for cause, sequences, (at, instead) in faults:
        rows = by_cause[slice(*np.searchsorted(causes, [cause, cause + 1]))]
        at, instead = at[listing.records[rows]], instead[listing.records[rows]]
        moved[sequences.table].append((rows[at >= 0], sequences.rows[at[at >= 0]]))
        item_rows[rows], size = size + np.arange(len(rows)), size + len(rows)
        items.append(Ragged.from_singles(instead, len(sequences.rows)).expanded(sequences.items))
    if not moved:
        return listing.places, found
    places, place_rows = [listing.places], np.arange(len(by_cause))
    for table, parts in moved.items():
        rows, steps = map(np.concatenate, zip(*parts, strict=True))
        distinct, numbers = np.unique(steps, return_inverse=True)
        subtrees = dataset.tables[table].subtrees
        assert subtrees is not None
        place_rows[rows] = sum(map(len, places)) + np.arange(len(rows))
        places.append(repeated_places(subtrees.locator().places(distinct, run), numbers))
    together = pa.concat_tables(places).unify_dictionaries().take(to_arrow(place_rows))
    columns = [*map(in_one_piece, together.columns)]
    return pa.table(columns, together.column_names), Ragged.stacked(items, found.width).take(item_rows)
