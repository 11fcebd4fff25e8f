"""Collects the records that each rule picks out, and lists them record by record."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.applying.bitsets import Bits, members
from xarframe.columns.arrays import Ints, in_one_piece, to_arrow, to_numpy
from xarframe.columns.ragged import Ragged
from xarframe.dataset.locations import Locator
from xarframe.mining.itemsets.database import transposed
from xarframe.runtime.run import Run

_BYTES_PER_HIT = 80


class Listing(NamedTuple):
    """Rows in the order of the records, and within a record in that of the causes. `ranks` count these from 1."""

    records: Ints
    causes: Ints
    ranks: Ints
    places: pa.Table


class Hits:
    """A cause is a number that stands for a rule, or for an item that a rule suggests."""

    def __init__(self, noun: str, advice: str, run: Run) -> None:
        self._noun, self._advice, self._run = noun, advice, run
        self._hits: dict[Locator, dict[int, Ints]] = {}
        self._size = 0

    def add(self, locator: Locator | None, records: Bits, cause: int) -> None:
        assert locator is not None
        rows = members(records)
        self._hits.setdefault(locator, {})[cause] = rows
        self._size += len(rows)
        self._run.check_rows(self._size, self._noun, self._advice)
        self._run.check_memory(self._size * _BYTES_PER_HIT, f"the {self._noun}", self._advice)

    def listing(self, most: int | None = None) -> Listing:
        """With at most `most` rows for a record. `add` must have been called, even if with no records."""
        found = [pair for pair in self._hits.items() if any(map(len, pair[1].values()))] or [*self._hits.items()][:1]
        parts = [self._listed(locator, by_cause, most) for locator, by_cause in found]
        if len(parts) == 1:
            return parts[0]
        records, causes, ranks, places = zip(*parts, strict=True)
        table = pa.concat_tables(places).unify_dictionaries().combine_chunks()
        order = np.lexsort((to_numpy(table["line"]), to_numpy(in_one_piece(table["file"]).indices)))
        numbers = [np.concatenate(column)[order] for column in (records, causes, ranks)]
        return Listing._make([*numbers, table.take(to_arrow(order))])

    def _listed(self, locator: Locator, by_cause: dict[int, Ints], most: int | None) -> Listing:
        causes = sorted(by_cause)
        rows = [by_cause[cause] for cause in causes]
        width = 1 + max(row[-1] if len(row) else 0 for row in rows)
        by_record = transposed(Ragged.from_lengths(np.array([*map(len, rows)]), np.concatenate(rows), width))
        records = np.flatnonzero(by_record.lengths()).astype(np.int32)
        hits = Ragged(np.append(by_record.offsets[records], by_record.offsets[-1]), by_record.values, len(rows))
        owners = hits.owners()
        ranks = np.arange(1, len(owners) + 1, dtype=np.int32) - hits.offsets.astype(np.int32)[owners]
        kept = slice(None) if most is None else ranks <= most
        places = repeated_places(locator.places(records, self._run), owners[kept])
        return Listing(records[owners[kept]], np.array(causes, np.int32)[hits.values[kept]], ranks[kept], places)


def repeated_places(places: pa.Table, rows: Ints) -> pa.Table:
    """A record's texts are held once, however many rows it has."""
    file, line, path = map(in_one_piece, places.columns)
    # pandas needs a dictionary without repeats. Records on other lines of one document have other paths.
    are_distinct = len(file.dictionary) == 1 and (np.diff(to_numpy(line)) > 0).all()
    codes = to_arrow(np.arange(len(path), dtype=np.int32))
    paths = pa.DictionaryArray.from_arrays(codes, path, safe=False) if are_distinct else path.dictionary_encode()
    return pa.table([file, line, paths], places.column_names).take(to_arrow(rows))
