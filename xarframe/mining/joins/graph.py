"""Lays the join tree out for a search: all rows and all join keys as bits of one long bitmap.

A *level* is a table, or the keys that lie between a table and its parent. With the keys as a level of
their own, a many-to-many join has as many edges as it has rows, not as many as it has pairs.
"""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, offsets_of, places_in
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.mining.itemsets.database import transposed
from xarframe.runtime.arrays import bit
from xarframe.runtime.kernel import InnerKernel


class Bitsets(NamedTuple):
    """Sets of nodes. Set `s` has `bits[e]` in word `words[e]`, for `e` from `offsets[s]` to `offsets[s + 1]`."""

    offsets: Ints
    words: Ints
    bits: Ints


class Graph(NamedTuple):
    """Level 0 is the records. Level `l` has the words from `starts[l]` to `starts[l + 1]`, and hangs on `above[l]`."""

    starts: Ints
    above: Ints
    up: Bitsets  # for each node, its partners on the level above
    down: Ragged  # for each node, its partners on the levels below
    holders: Bitsets  # for each item, the nodes that have it
    items: Ragged  # for each node, its items
    item_levels: Ints
    table_levels: Ints

    def of_items(self, items: Ints) -> "Graph":
        """The same graph for some of its items, numbered as they are listed."""
        entries = Ragged(self.holders.offsets, np.arange(len(self.holders.words), dtype=np.int32), 0).take(items)
        holders = Bitsets(entries.offsets, self.holders.words[entries.values], self.holders.bits[entries.values])
        held = self.items.recoded(places_in(items, len(self.item_levels)), len(items))
        return self._replace(holders=holders, items=held, item_levels=self.item_levels[items])


def join_graph(dataset: DatasetData, items: Ints) -> Graph:
    """The graph for some of the dataset's items, numbered as they are listed."""
    sizes, above, level_of = [len(dataset)], [-1], [0]
    edges: list[Ragged] = [Ragged.from_lengths(np.zeros(len(dataset), np.int64), np.empty(0, np.int32), 0)]

    def add_level(partners_above: Ragged, level: int) -> int:
        sizes.append(partners_above.rows)
        above.append(level)
        edges.append(partners_above)
        return len(sizes) - 1

    for link in (table.link for table in dataset.tables if table.link):
        parents = transposed(link.parent_keys)
        if parents.longest() <= 1:
            level_of.append(add_level(link.keys.then(parents), level_of[link.parent]))
        else:
            level_of.append(add_level(link.keys, add_level(parents, level_of[link.parent])))
    starts = offsets_of((np.array(sizes) + 63) // 64)
    nodes = 64 * int(starts[-1])

    def over_all_nodes(parts: dict[int, Ragged], width: int) -> Ragged:
        lengths = np.zeros(nodes, np.int64)
        for level, part in parts.items():
            lengths[64 * starts[level] :][: part.rows] = part.lengths()
        return Ragged.from_lengths(lengths, np.concatenate([part.values for part in parts.values()]), width)

    up = over_all_nodes(
        {level: edge._replace(values=edge.values + 64 * starts[above[level]]) for level, edge in enumerate(edges)},
        nodes,
    )
    numbers = places_in(items, len(dataset.items))
    held = over_all_nodes(
        {
            level: table.items.recoded(numbers, len(items))
            for level, table in zip(level_of, dataset.tables, strict=True)
        },
        len(items),
    )
    field_levels = np.array([level_of[field.table] for field in dataset.fields], np.int64)
    return Graph(
        starts,
        np.array(above),
        bitsets_of(up),
        transposed(up),
        bitsets_of(transposed(held)),
        held,
        field_levels[dataset.items.fields[items]],
        np.array(level_of),
    )


def bitsets_of(sets: Ragged) -> Bitsets:
    words = sets.values >> 6
    begins = np.ones(len(words), bool)
    begins[1:] = words[1:] != words[:-1]
    begins[sets.offsets[:-1][sets.lengths() > 0]] = True
    bits = np.bitwise_or.reduceat(np.int64(1) << (sets.values & 63), np.flatnonzero(begins))
    return Bitsets(offsets_of(begins)[sets.offsets], words[begins], bits)


def basket_graph(baskets: Ragged, items: Ints, counts: Ints) -> Graph:
    """The graph of one level for some items, which have these counts.

    A common item lists every word. A rare one lists a word for each record, so perhaps one word twice.
    """
    words = (baskets.rows + 63) // 64
    offsets = offsets_of(np.minimum(counts, words))
    holders = Bitsets(offsets, np.zeros(offsets[-1], np.int32), np.zeros(offsets[-1], np.int64))
    held = Ragged(np.zeros(baskets.rows + 1, np.int64), np.empty(int(counts.sum()) + 1, np.int32), len(items))
    numbers = places_in(items, baskets.width)
    _fill(baskets, numbers, holders, held, offsets.copy())
    no_edges = Ragged(np.zeros(baskets.rows + 1, np.int64), np.empty(0, np.int32), 0)
    up = Bitsets(no_edges.offsets, no_edges.values, np.empty(0, np.int64))
    levels = np.zeros(len(items), np.int64), np.zeros(1, np.int64)
    return Graph(np.array([0, words]), np.array([-1]), up, no_edges, holders, held, *levels)


@InnerKernel
def _fill(baskets: Ragged, numbers: Ints, holders: Bitsets, held: Ragged, cursors: Ints) -> None:
    """Write `held` and `holders`, whose offsets are set and whose bits are 0.

    `cursors` starts as a copy of those offsets. `held.values` has a spare place for an item that is not kept.
    """
    records, size = len(baskets.offsets) - 1, 0
    for record in range(records):
        for entry in range(baskets.offsets[record], baskets.offsets[record + 1]):
            number = numbers[np.uint32(baskets.values[np.uint64(entry)])]
            held.values[np.uint64(size)] = number
            size += int(number >= 0)
        held.offsets[record + 1] = size
        for entry in range(held.offsets[record], size):
            item = np.uint32(held.values[np.uint64(entry)])
            is_dense = holders.offsets[item + 1] - holders.offsets[item] == (records + 63) >> 6
            place = np.uint64(holders.offsets[item] + (record >> 6) if is_dense else cursors[item])
            cursors[item] += 1
            holders.words[place] = record >> 6
            holders.bits[place] |= bit(record)
