"""Prepares baskets for a search: frequent items only, rarest first, with equal records merged."""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, places_in
from xarframe.columns.ragged import Ragged
from xarframe.runtime.arrays import mixed
from xarframe.runtime.kernel import InnerKernel, Kernel

_MOST_MERGED_ROWS = 1 << 21  # this bounds the memory that merging takes


class Database(NamedTuple):
    """Items are ranks: 0 is the rarest. Each row is in rising order and stands for `weights[row]` records.

    Weights are powers of two and never fall, so a bitmap can give each word one weight.
    `covers` lists the rows of each item in rising order, and `counts` its records.
    """

    rows: Ragged
    weights: Ints
    covers: Ragged
    counts: Ints


def prepare(baskets: Ragged, min_count: int) -> tuple[Database, Ints]:
    """The database of the items that occur at least `min_count` times, and the item of each rank."""
    counts = np.zeros(baskets.width, np.int64)
    _count_values(baskets.values, counts)
    items = by_rank(counts, min_count)
    ranks = places_in(items, baskets.width)
    records, weights = _weighted_records(baskets, ranks, len(items))
    rows = Ragged(*_ranked(baskets, ranks, records, int(counts[items].sum())), len(items))
    del records  # each of these can be as large as the database
    covers = transposed(rows)
    del rows
    return Database(transposed(covers), weights, covers, counts[items]), items


def by_rank(counts: Ints, min_count: int) -> Ints:
    """The frequent items, rarest first."""
    frequent = np.flatnonzero(counts >= min_count)
    return frequent[np.argsort(counts[frequent], kind="stable")]


def weight_classes(records: Ints, copies: Ints) -> tuple[Ints, Ints]:
    """The record and the weight of each row. One with five copies becomes a row of weight 1 and a row of weight 4."""
    classes = [records[copies >> power & 1 == 1] for power in range(max(int(copies.max(initial=0)).bit_length(), 1))]
    return np.concatenate(classes), np.repeat(1 << np.arange(len(classes), dtype=np.int32), [*map(len, classes)])


def transposed(rows: Ragged) -> Ragged:
    """As `Ragged.transposed`, but compiled, and with no memory beyond the answer."""
    offsets, owners = np.zeros(rows.width + 2, np.int64), np.empty(len(rows.values), np.int32)
    _count_values(rows.values, offsets[2:])
    _scatter(rows, offsets[1:], owners)
    return Ragged(offsets[:-1], owners, rows.rows)


class _Groups(NamedTuple):
    """A hash table of groups of equal records, each with a digest, one example, and its number of copies."""

    slots: Ints
    digests: Ints
    examples: Ints
    copies: Ints


def _weighted_records(baskets: Ragged, ranks: Ints, items: int) -> tuple[Ints, Ints]:
    """The record that each row copies, and the row's weight. Merging pays only if it halves the rows."""
    most = min(baskets.rows // 2, _MOST_MERGED_ROWS)
    slots = np.full(2 << max(most - 1, 1).bit_length(), -1, np.int32)
    groups = _Groups(slots, np.empty(most, np.int64), np.empty(most, np.int32), np.zeros(most, np.int32))
    # If the ranks fit in a word, a digest has a bit for each, and equal digests need no second look.
    is_exact, numbers = items <= 64, ranks.astype(np.int64)
    salts = np.where(ranks < 0, 0, 1 << (numbers & 63) if is_exact else mixed.function(numbers))
    distinct = _group(baskets, ranks, salts, is_exact, groups)
    records, weights = weight_classes(groups.examples[:distinct], groups.copies[:distinct])
    if not 0 < len(records) <= baskets.rows // 2:
        return np.arange(baskets.rows, dtype=np.int32), np.ones(baskets.rows, np.int32)
    return records, weights


@InnerKernel
def _count_values(values: Ints, counts: Ints) -> None:
    for entry in range(len(values)):
        counts[np.uint32(values[entry])] += 1


@InnerKernel
def _group(baskets: Ragged, ranks: Ints, salts: Ints, is_exact: bool, groups: _Groups) -> int:
    """Group the records by their ranks. Returns the number of groups, or 0 if there is no room for them all."""
    (slots, digests, examples, copies), distinct = groups, 0
    for record in range(len(baskets.offsets) - 1):
        digest = np.int64(0)
        for entry in range(baskets.offsets[record], baskets.offsets[record + 1]):
            digest ^= salts[np.uint32(baskets.values[np.uint64(entry)])]
        slot = mixed(digest) & (len(slots) - 1)
        while slots[slot] >= 0:
            if digests[slots[slot]] == digest and (is_exact or _same(baskets, ranks, examples[slots[slot]], record)):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            if distinct == len(digests):
                return 0
            slots[slot], digests[distinct], examples[distinct] = distinct, digest, record
            distinct += 1
        copies[slots[slot]] += 1
    return distinct


@InnerKernel
def _same(baskets: Ragged, ranks: Ints, record: int, other: int) -> bool:
    """Whether two records, whose items are in rising order, differ only in items that have no rank."""
    offsets, values = baskets.offsets, baskets.values
    left, right = offsets[record], offsets[other]
    while left < offsets[record + 1] or right < offsets[other + 1]:
        one = values[np.uint64(left)] if left < offsets[record + 1] else len(ranks)
        another = values[np.uint64(right)] if right < offsets[other + 1] else len(ranks)
        if one != another and ranks[min(one, another)] >= 0:
            return False
        left, right = left + (one <= another), right + (another <= one)
    return True


@Kernel
def _ranked(baskets: Ragged, ranks: Ints, records: Ints, most_entries: int) -> tuple[Ints, Ints]:
    """The offsets and the values of the rows of ranks that some records give.

    Each rank is written before it is known to be kept, which saves a branch and takes one spare place.
    """
    room = 0
    for record in records:
        room += baskets.offsets[record + 1] - baskets.offsets[record]
    offsets, values = np.empty(len(records) + 1, np.int64), np.empty(min(room, most_entries) + 1, np.int32)
    size = offsets[0] = 0
    for row in range(len(records)):
        for entry in range(baskets.offsets[records[row]], baskets.offsets[records[row] + 1]):
            rank = ranks[np.uint32(baskets.values[np.uint64(entry)])]
            values[np.uint64(size)] = rank
            size += int(rank >= 0)
        offsets[row + 1] = size
    return offsets, values[:size]


@InnerKernel
def _scatter(rows: Ragged, cursors: Ints, owners: Ints) -> None:
    """List each row under its values. `cursors[v + 1]` comes as the count of v; `cursors[v]` leaves as its end."""
    for place in range(1, len(cursors)):
        cursors[place] += cursors[place - 1]
    for row in range(len(rows.offsets) - 1):
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            value = np.uint32(rows.values[np.uint64(entry)])
            owners[np.uint64(cursors[value])] = row
            cursors[value] += 1
