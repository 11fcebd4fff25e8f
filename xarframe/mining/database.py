"""Prepares baskets for a search: frequent items only, rarest first, with equal records merged."""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.runtime.arrays import empty_hash_table, mixed
from xarframe.runtime.kernel import InnerKernel, Kernel


class Database(NamedTuple):
    """Items are ranks: 0 is the rarest. Each row is in rising order and stands for `weights[row]` records.

    Weights are powers of two and never fall, so a bitmap can give each word one weight.
    `covers` lists the rows of each item, and `counts` its records.
    """

    rows: Ragged
    weights: Ints
    covers: Ragged
    counts: Ints


def prepare(baskets: Ragged, min_count: int) -> tuple[Database, Ints]:
    """The database of the items that occur at least `min_count` times, and the item of each rank."""
    counts = _frequencies(baskets)
    frequent = np.flatnonzero(counts >= min_count)
    items = frequent[np.argsort(counts[frequent], kind="stable")]
    ranks = np.full(baskets.width, -1, np.int32)
    ranks[items] = np.arange(len(items))
    ranked = Ragged(np.empty_like(baskets.offsets), np.empty(int(counts[items].sum()) + 1, np.int32), len(items))
    copies = _rank_and_merge(baskets, ranks, ranked)
    # A record that occurs five times becomes a row of weight 1 and a row of weight 4.
    classes = [np.flatnonzero(copies >> power & 1) for power in range(int(copies.max(initial=1)).bit_length())]
    chosen = np.concatenate(classes)
    weights = np.repeat(1 << np.arange(len(classes)), [len(members) for members in classes])
    if 2 * len(chosen) > baskets.rows:  # too little gain for the words that weights take up
        chosen = np.repeat(np.arange(len(copies)), copies)
        weights = np.ones(len(chosen), np.int64)
    covers = transposed(ranked, chosen)
    return Database(transposed(covers, np.arange(len(items))), weights, covers, counts[items]), items


def transposed(rows: Ragged, chosen: Ints) -> Ragged:
    """For each value, the places in `chosen` of the rows that hold it."""
    return Ragged(*_transposed(rows, chosen), len(chosen))


@Kernel
def _frequencies(baskets: Ragged) -> Ints:
    counts = np.zeros(baskets.width, np.int64)
    for item in baskets.values:
        counts[np.uint32(item)] += 1
    return counts


@Kernel
def _rank_and_merge(baskets: Ragged, ranks: Ints, ranked: Ragged) -> Ints:
    """Fill `ranked` with the distinct rows of ranks, and return how often each occurs."""
    size = len(baskets.offsets) - 1
    slots, hashes, copies = empty_hash_table(size), np.empty(size, np.int64), np.zeros(size, np.int32)
    salts = np.empty(len(ranks), np.int64)
    for number in range(len(ranks)):
        salts[number] = mixed(number) if ranks[number] >= 0 else 0
    offsets, values = ranked.offsets, ranked.values
    distinct = offsets[0] = 0
    for record in range(size):
        start = end = offsets[distinct]
        digest = np.int64(0)
        for entry in range(baskets.offsets[record], baskets.offsets[record + 1]):
            item = np.uint32(baskets.values[np.uint64(entry)])
            values[np.uint64(end)] = ranks[item]
            end += ranks[item] >= 0
            digest += salts[item]
        slot = digest & (len(slots) - 1)
        while slots[slot] >= 0:
            if hashes[slots[slot]] == digest and _same(offsets, values, slots[slot], start, end):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], hashes[distinct], offsets[distinct + 1] = distinct, digest, end
            distinct += 1
        copies[slots[slot]] += 1
    return copies[:distinct]


@InnerKernel
def _same(offsets: Ints, values: Ints, row: int, start: int, end: int) -> bool:
    if offsets[row + 1] - offsets[row] != end - start:
        return False
    differences, other = 0, offsets[row]
    for position in range(end - start):
        differences |= values[np.uint64(other + position)] ^ values[np.uint64(start + position)]
    return differences == 0


@Kernel
def _transposed(rows: Ragged, chosen: Ints) -> tuple[Ints, Ints]:
    offsets = np.zeros(rows.width + 2, np.int64)
    for row in chosen:
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            offsets[np.uint32(rows.values[np.uint64(entry)] + 2)] += 1
    for value in range(1, len(offsets)):
        offsets[value] += offsets[value - 1]
    places = np.empty(offsets[-1], np.int32)
    # While it is filled, `offsets[v + 1]` moves from the start of value v to its end.
    for place in range(len(chosen)):
        for entry in range(rows.offsets[chosen[place]], rows.offsets[chosen[place] + 1]):
            after = np.uint32(rows.values[np.uint64(entry)] + 1)
            places[np.uint64(offsets[after])] = place
            offsets[after] += 1
    return offsets[:-1], places
