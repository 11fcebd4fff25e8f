"""Collects the records that each rule picks out, and lists them record by record."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, to_arrow
from xarframe.dataset.locations import Locator
from xarframe.result.bitsets import Bits, members
from xarframe.runtime.run import Run

_BYTES_PER_HIT = 150
_CAUSE_BITS = 31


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
        self._pairs: dict[Locator, list[Ints]] = {}
        self._size = 0

    def add(self, locator: Locator | None, records: Bits, cause: int) -> None:
        assert locator is not None
        pairs = members(records).astype(np.int64) << _CAUSE_BITS | cause
        self._pairs.setdefault(locator, []).append(pairs)
        self._size += len(pairs)
        self._run.check_rows(self._size, self._noun, self._advice)
        self._run.check_memory(self._size * _BYTES_PER_HIT, f"the {self._noun}", self._advice)

    def listing(self, most: int | None = None) -> Listing:
        """With at most so many rows for a record. Something must have been added, if only no records."""
        parts = [self._listed(locator, np.concatenate(pairs), most) for locator, pairs in self._pairs.items()]
        records, causes, ranks, places = zip(*parts, strict=True)
        return Listing(np.concatenate(records), np.concatenate(causes), np.concatenate(ranks), pa.concat_tables(places))

    def _listed(self, locator: Locator, pairs: Ints, most: int | None) -> Listing:
        pairs.sort()
        records = pairs >> _CAUSE_BITS
        is_first = np.diff(records, prepend=-1) > 0
        firsts, distinct = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        ranks = np.arange(1, len(pairs) + 1) - firsts[distinct]
        kept = slice(None) if most is None else ranks <= most
        places = locator.places(records[firsts], self._run).take(to_arrow(distinct[kept]))
        return Listing(records[kept], pairs[kept] & (1 << _CAUSE_BITS) - 1, ranks[kept], places)
