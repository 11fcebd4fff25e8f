"""Splits frequent itemsets into rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.units import Unit
from xarframe.mining.buffers import empty_column
from xarframe.mining.caps import most_items, most_rows
from xarframe.mining.findings import Itemsets, Rules
from xarframe.mining.itemsets.index import ItemsetIndex, digest_of, index_itemsets, row_with
from xarframe.mining.joins.units import INSIDE, Meeting, count_in_one_row, meet, stacked_rules, units_of
from xarframe.mining.options import largest_totals
from xarframe.runtime.arrays import grown
from xarframe.runtime.kernel import InnerKernel, Kernel, stopped
from xarframe.runtime.run import Run

_TOO_MANY = "Raise min_confidence, min_support or min_count, or set max_length or `max_consequent: 1`."
_ITEMSETS_PER_TASK = 1 << 13
_RULES_PER_TASK = 1 << 16
_BYTES_PER_RULE = 120
_ANYWHERE = Meeting.anywhere(0)


@dataclass(frozen=True)
class Splits:
    """For each rule, the rows of the itemsets that are its two sides together, its antecedent and its consequent."""

    wholes: Ints
    antecedents: Ints
    consequents: Ints

    def __len__(self) -> int:
        return len(self.wholes)

    def rules(self, itemsets: Itemsets, run: Run) -> Rules:
        size, counts = len(self.wholes), itemsets.counts.astype(np.int64, copy=False)
        left, right = empty_column(size + 1, np.int64), empty_column(size + 1, np.int64)
        _fill_offsets(itemsets.items.offsets, self.antecedents, left)
        _fill_offsets(itemsets.items.offsets, self.consequents, right)
        run.check_memory(_BYTES_PER_RULE * size + 4 * int(left[-1] + right[-1]), "the rules", _TOO_MANY)
        sides = [
            Ragged(side_offsets, empty_column(side_offsets[-1], np.int32), itemsets.items.width)
            for side_offsets in (left, right)
        ]
        both, *alone = (empty_column(size, np.int64) for _ in range(3))

        def gather(span: slice) -> None:
            np.take(counts, self.wholes[span], out=both[span], mode="clip")
            for rows, side, side_counts in zip((self.antecedents, self.consequents), sides, alone, strict=True):
                _gather(itemsets.items, counts, rows[span], side.offsets[span], side.values, side_counts[span])

        step = max(_RULES_PER_TASK, -(-size // run.jobs))
        list(run.map(gather, [slice(start, start + step) for start in range(0, size, step)], "Collecting rules"))
        return Rules(sides[0], sides[1], both, alone[0], alone[1])


class _Wanted(NamedTuple):
    """A rule from itemset `i` is confident if its antecedent's count is at most `largest[i]`.

    Its sides must meet as `meeting` says of the itemsets, unless that has no branches.
    """

    counts: Ints
    largest: Ints
    meeting: Meeting
    max_consequent: int
    max_rules: int
    stop: Ints


def confident_splits(itemsets: Itemsets, min_confidence: Fraction, max_consequent: int | None, run: Run) -> Splits:
    """Every split into two sides that is confident enough. Each subset of an itemset must be among them."""
    return _splits(itemsets, _ANYWHERE, min_confidence, max_consequent, run)


def rules_in_units(
    dataset: DatasetData, itemsets: Itemsets, min_confidence: Fraction, max_consequent: int | None, run: Run
) -> Rules:
    """The confident splits of itemsets that hold in one row, each counted in the variable at which its sides meet."""
    parts, total = [], 0
    for unit, meeting, counted in _in_each_unit(dataset, itemsets, run):
        splits = _splits(counted, meeting, min_confidence, max_consequent, run)
        run.check_rows(total := total + len(splits.wholes), "rules", _TOO_MANY)
        parts.append((unit, replace(splits.rules(counted, run), record_counts=itemsets.counts[splits.wholes])))
    return stacked_rules(parts, len(dataset.items))


def highest_confidence(itemsets: Itemsets, run: Run, in_units_of: DatasetData | None = None) -> float:
    """That of the best rule with one consequent. No rule is listed, as there may be far too many."""
    parts = (
        [(_ANYWHERE, itemsets)]
        if in_units_of is None
        else [parts_of_unit[1:] for parts_of_unit in _in_each_unit(in_units_of, itemsets, run)]
    )
    index = run.call(partial(index_itemsets, itemsets.items), "Finding rules")
    best = (
        run.call(partial(_highest, index, counted_itemsets.counts, meeting, run.stop), "Finding rules")
        for meeting, counted_itemsets in parts
    )
    return max(best, default=0.0)


def _in_each_unit(dataset: DatasetData, itemsets: Itemsets, run: Run) -> Iterator[tuple[Unit, Meeting, Itemsets]]:
    """Only itemsets with an item at or below a unit can be the sides of its rules, so only they are counted."""
    for unit, of_items in units_of(dataset, run) if len(itemsets) else ():
        meeting, counts = of_items.of_itemsets(itemsets.items), itemsets.counts
        if unit.table:
            is_inside, counts = meeting.branches & INSIDE > 0, np.zeros(len(itemsets), counts.dtype)
            counts[is_inside] = count_in_one_row(unit, itemsets.items.only_rows(is_inside), run)
        yield unit, meeting, Itemsets(itemsets.items, counts)


def _splits(
    itemsets: Itemsets, meeting: Meeting, min_confidence: Fraction, max_consequent: int | None, run: Run
) -> Splits:
    index = run.call(partial(index_itemsets, itemsets.items), "Finding rules")
    largest = largest_totals(itemsets.counts, min_confidence)
    wanted = _Wanted(itemsets.counts, largest, meeting, most_items(max_consequent), most_rows(run), run.stop)
    step = max(1, min(_ITEMSETS_PER_TASK, len(itemsets) // (2 * run.jobs)))
    spans = [(start, min(start + step, len(itemsets))) for start in range(0, len(itemsets), step)]
    parts, total = [np.empty((0, 3), np.int32)], 0
    for part, is_sound in run.map(partial(_split, index, wanted), spans, "Finding rules"):
        if not is_sound:
            raise ValueError("rules need the counts of all subsets of each itemset")
        parts.append(part.reshape(-1, 3))
        total += len(parts[-1])
        run.check_rows(total, "rules", _TOO_MANY)
    rows = empty_column(3 * total, np.int32).reshape(3, total)
    return Splits(*np.concatenate([part.T for part in parts], axis=1, out=rows))


@Kernel
def _split(index: ItemsetIndex, wanted: _Wanted, span: tuple[int, int]) -> tuple[Ints, bool]:
    """Three numbers per rule, as in `Splits`, and whether all sides were among the itemsets."""
    offsets, longest = index.itemsets.offsets, 0
    for whole in range(span[0], span[1]):
        longest = max(longest, offsets[whole + 1] - offsets[whole])
    path, rules = np.empty((longest + 1, 2), np.int64), np.empty(12 * (span[1] - span[0]), np.int32)
    whole, size = span[0], span[0] * 0  # a literal 0 would make Numba compile `_split_from` twice
    while True:
        whole, size = _split_from(index, wanted, whole, span[1], path, rules, size)
        if size < 0 or size > 3 * wanted.max_rules or whole == span[1] or stopped(wanted.stop):
            return rules[: max(size, 0)], size >= 0
        rules = grown(rules, size, 0)


@InnerKernel
def _split_from(
    index: ItemsetIndex, wanted: _Wanted, first: int, end: int, path: Ints, rules: Ints, size: int
) -> tuple[int, int]:
    """Split itemsets until `rules` is full. Returns the next itemset and the new size, or -1 if a side is missing.

    Consequents grow item by item. Moving an item across can only lower the confidence, so a consequent that
    fails is not grown. `path[n]` has the next entry to move, and the digest, of the antecedent that has lost `n`.
    """
    offsets, values, branches = index.itemsets.offsets, index.itemsets.values, wanted.meeting.branches
    for whole in range(first, end):
        begun, moved, last = size, 0, offsets[whole + 1]
        most = min(wanted.max_consequent, last - offsets[whole] - 1)
        entry, digest = offsets[whole] if most > 0 else last, index.digests[whole]
        while entry < last or moved:
            if entry == last:
                moved -= 1
                entry, digest = path[moved, 0], path[moved, 1]
                continue
            if size > 3 * wanted.max_rules:
                return whole, size
            if size == len(rules) or stopped(wanted.stop):
                return whole, begun
            rest = digest - digest_of(index, values, entry, entry + 1)
            entry += 1
            antecedent = row_with(index, rest)
            if antecedent >= 0 and wanted.counts[np.uint32(antecedent)] > wanted.largest[whole]:
                continue
            consequent = row_with(index, index.digests[whole] - rest)
            if antecedent < 0 or consequent < 0:
                return whole, -1
            if not len(branches) or meet(wanted.meeting, branches[antecedent] & branches[consequent]):
                rules[size], rules[size + 1], rules[size + 2] = whole, antecedent, consequent
                size += 3
            if moved + 1 < most and (not len(branches) or branches[antecedent] & INSIDE):
                path[moved, 0], path[moved, 1], digest = entry, digest, rest
                moved += 1
    return end, size


@InnerKernel
def _highest(index: ItemsetIndex, counts: Ints, meeting: Meeting, stop: Ints) -> float:
    offsets, values, branches, best = index.itemsets.offsets, index.itemsets.values, meeting.branches, 0.0
    for whole in range(len(counts)):
        if stopped(stop):
            break
        for entry in range(offsets[whole], offsets[whole + 1]):
            item = digest_of(index, values, entry, entry + 1)
            antecedent = row_with(index, index.digests[whole] - item)
            if antecedent >= 0 and (
                not len(branches) or meet(meeting, branches[antecedent] & branches[row_with(index, item)])
            ):
                best = max(best, counts[whole] / counts[antecedent])
    return best


@InnerKernel
def _fill_offsets(itemset_offsets: Ints, rows: Ints, offsets: Ints) -> None:
    """The offsets of a side whose rule `r` has the items of itemset `rows[r]`."""
    total = offsets[0] = 0
    for rule in range(len(rows)):
        total += itemset_offsets[np.uint32(rows[rule] + 1)] - itemset_offsets[np.uint32(rows[rule])]
        offsets[rule + 1] = total


@InnerKernel
def _gather(itemsets: Ragged, counts: Ints, rows: Ints, starts: Ints, values: Ints, side_counts: Ints) -> None:
    """Copy the items and the counts of some itemsets to one side of their rules."""
    for rule in range(len(rows)):
        row = np.uint32(rows[rule])
        source, target, side_counts[rule] = itemsets.offsets[row], starts[rule], counts[row]
        for position in range(itemsets.offsets[row + 1] - source):
            values[np.uint64(target + position)] = itemsets.values[np.uint64(source + position)]
