"""Searches baskets that lie in partitions on a cluster, as parallel FP-growth does.

The itemsets whose rarest item is in some span need only the baskets that hold such an item. Those are its *shard*.
Equal baskets merge on their way there, and each shard is searched as a database of its own.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, offsets_of, places_in
from xarframe.columns.packed import narrowed
from xarframe.columns.ragged import Ragged
from xarframe.dataset.partitions import PackedRows, PartitionedRows
from xarframe.mining.findings import Itemsets
from xarframe.mining.itemsets.database import Database, by_rank, transposed, weight_classes
from xarframe.mining.itemsets.trees import even_spans, itemsets_in_trees, spans_of_items
from xarframe.runtime.run import Run
from xarframe.runtime.workers import Held, Needing

SHARD_ENTRIES = 1 << 21  # a shard has more only if the baskets of one item do

_FAN = 16  # the most ways in which one step splits or merges, so that the tasks do not grow as partitions times shards
_Span = tuple[int, int]


class _Weighted(NamedTuple):
    """Distinct rows of ranks in rising order, and the records that each stands for."""

    rows: PackedRows
    copies: Ints


def search_partitions(
    search: Callable[[Database, _Span], Ints], baskets: PartitionedRows, min_count: int, needs_rarer: bool, run: Run
) -> Itemsets:
    """`search` gives the tree of the itemsets of some first items. Unless it `needs_rarer` ones, shards lack them."""
    items = by_rank(baskets.counts, min_count)
    counts, rank = baskets.counts[items], run.holder(partial(_ranked, places_in(items, baskets.width), len(items)))
    parts, sizes, total = [rank(Needing(None, [part])) for part in baskets.parts], np.zeros(len(items), np.int64), 0
    tasks = [Needing(needs_rarer, [part]) for part in parts]
    for own_sizes, entries in run.map_held(_sizes, tasks, "Mining"):
        sizes, total = sizes + own_sizes, total + entries
    sharder, spans = _Sharder(offsets_of(sizes), total, needs_rarer, run), spans_of_items(len(items), counts, run)

    def searches() -> Iterator[Needing]:
        for (low, high), shard in sharder.shards(parts, (0, len(items))) if len(items) else ():
            run.report("Mining", low / len(items))
            for start, stop in spans:
                if max(start, low) < min(stop, high):
                    yield Needing((max(start, low), min(stop, high)), [shard])

    trees = run.map_held(partial(_search, search, counts), searches())
    return itemsets_in_trees(trees, items, baskets.width, run)


class _Sharder:
    """`before[r]` adds up the entries that the ranks below `r` need, each on its own. All rows have `total` entries."""

    def __init__(self, before: Ints, total: int, needs_rarer: bool, run: Run) -> None:
        self._before, self._total = before, total
        self._select, self._merge = run.holder(partial(_selected, needs_rarer)), run.holder(_merged)

    def shards(self, parts: Sequence[Held], span: _Span) -> Iterator[tuple[_Span, Held]]:
        """In the order of the ranks. The parts have only rows that the span needs."""
        (low, high), count = span, self._count(span)
        while len(parts) > count:
            groups = np.array_split(np.arange(len(parts)), max(count, -(-len(parts) // _FAN)))
            parts = [self._merge(Needing(None, [parts[index] for index in group])) for group in groups]
        if count == 1:
            yield span, parts[0]
            return
        spans = even_spans(self._before[low : high + 1] - self._before[low], min(count, _FAN))
        for start, stop in spans if len(spans) > 1 else [(0, high - low - 1), (high - low - 1, high - low)]:
            inner = (low + start, low + stop)
            yield from self.shards([self._select(Needing(inner, [part])) for part in parts], inner)

    def _count(self, span: _Span) -> int:
        """How many shards its rows may fill."""
        entries = min(int(self._before[span[1]] - self._before[span[0]]), self._total)
        return max(1, -(-entries // SHARD_ENTRIES)) if span[1] - span[0] > 1 else 1


def _ranked(ranks: Ints, width: int, _task: None, baskets: PackedRows) -> _Weighted:
    rows = Ragged.union([baskets.unpacked().recoded(ranks, width)])
    rows = rows.only_rows(rows.lengths() > 0)
    return _distinct(rows, np.ones(rows.rows, np.int32))


def _sizes(needs_rarer: bool, part: _Weighted) -> tuple[Ints, int]:
    rows = part.rows.unpacked()
    owners = rows.owners()
    needed = rows.offsets[1:][owners] - (rows.offsets[owners] if needs_rarer else np.arange(len(owners)))
    return narrowed(np.bincount(rows.values, needed, rows.width).astype(np.int64)), len(owners)


def _selected(needs_rarer: bool, span: _Span, part: _Weighted) -> _Weighted:
    rows, ranks = part.rows.unpacked(), np.arange(part.rows.width)
    is_needed = rows.rows_with((span[0] <= ranks) & (ranks < span[1]))
    rows = rows.only_rows(is_needed)
    return _distinct(rows if needs_rarer else rows.only_entries(rows.values >= span[0]), part.copies[is_needed])


def _merged(_task: None, *parts: _Weighted) -> _Weighted:
    rows = Ragged.stacked([part.rows.unpacked() for part in parts], parts[0].rows.width)
    return _distinct(rows, np.concatenate([part.copies for part in parts]))


def _distinct(rows: Ragged, copies: Ints) -> _Weighted:
    places, distinct = rows.distinct_rows()
    return _Weighted(PackedRows.of(distinct), narrowed(np.bincount(places, copies, distinct.rows).astype(np.int64)))


def _search(search: Callable[[Database, _Span], Ints], counts: Ints, firsts: _Span, shard: _Weighted) -> Ints:
    """The database is made for each search, as it is much larger to send than the shard."""
    copied, weights = weight_classes(np.arange(len(shard.copies), dtype=np.int32), shard.copies)
    rows = shard.rows.unpacked().take(copied)
    return search(Database(rows, weights, transposed(rows), counts), firsts)
