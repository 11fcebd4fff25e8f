"""Splits frequent itemsets into rules."""

from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, offsets_of
from xarframe.columns.ragged import Ragged
from xarframe.mining.findings import Itemsets, Rules
from xarframe.mining.index import ItemsetIndex, find_itemset, index_itemsets
from xarframe.mining.options import largest_totals
from xarframe.runtime.arrays import grown
from xarframe.runtime.kernel import InnerKernel, Kernel, stopped
from xarframe.runtime.run import Run

_TOO_MANY = "Raise min_confidence, min_support or min_count, or set max_length or `max_consequent: 1`."
_ITEMSETS_PER_TASK = 1 << 14
_BYTES_PER_RULE = 120


class Splits(NamedTuple):
    """For each rule, the rows of the itemsets that are its two sides together, its antecedent and its consequent."""

    wholes: Ints
    antecedents: Ints
    consequents: Ints

    def rules(self, itemsets: Itemsets, run: Run) -> Rules:
        lengths = itemsets.items.lengths()
        run.check_memory(
            _BYTES_PER_RULE * len(self.wholes) + 4 * int(lengths[self.wholes].sum()), "the rules", _TOO_MANY
        )

        def gather(rows: Ints) -> Ragged:
            offsets = offsets_of(lengths[rows])
            side = Ragged(offsets, np.empty(offsets[-1], np.int32), itemsets.items.width)
            _gather(itemsets.items, rows, side)
            return side

        antecedents, consequents = run.map(gather, [self.antecedents, self.consequents], "Collecting rules")
        counts = itemsets.counts
        return Rules(antecedents, consequents, counts[self.wholes], counts[self.antecedents], counts[self.consequents])


class _Wanted(NamedTuple):
    """A rule from itemset `i` is confident if its antecedent's count is at most `largest[i]`."""

    counts: Ints
    largest: Ints
    max_consequent: int
    max_rules: int
    stop: Ints


def confident_splits(itemsets: Itemsets, min_confidence: Fraction, max_consequent: int | None, run: Run) -> Splits:
    """Every split into two sides that is confident enough. Each subset of an itemset must be among them."""
    index = run.call(partial(index_itemsets, itemsets.items), "Finding rules")
    largest = largest_totals(itemsets.counts, min_confidence)
    wanted = _Wanted(
        itemsets.counts,
        largest,
        min(max_consequent or 1 << 30, 1 << 30),
        min(run.limits.rows, 1 << 40),
        run.stop,
    )
    spans = [
        (start, min(start + _ITEMSETS_PER_TASK, len(itemsets))) for start in range(0, len(itemsets), _ITEMSETS_PER_TASK)
    ]
    parts, total = [np.empty((0, 3), np.int32)], 0
    for part in run.map(partial(_split, index, wanted), spans, "Finding rules"):
        parts.append(part.reshape(-1, 3))
        total += len(parts[-1])
        run.check_rows(total, "rules", _TOO_MANY)
        if part.min(initial=0) < 0:
            raise ValueError("rules need the counts of all subsets of each itemset")
    return Splits(*(np.concatenate([part[:, side] for part in parts]) for side in range(3)))


@Kernel
def _split(index: ItemsetIndex, wanted: _Wanted, span: tuple[int, int]) -> Ints:
    """Three numbers per rule, as in `Splits`.

    Consequents grow item by item. Moving an item across can only lower the confidence, so a
    consequent that fails is not grown.
    """
    offsets, values = index.itemsets.offsets, index.itemsets.values
    longest = 0
    for whole in range(span[0], span[1]):
        longest = max(longest, offsets[whole + 1] - offsets[whole])
    moved, antecedent, consequent = (
        np.empty(longest + 1, np.int64),
        np.empty(longest, np.int32),
        np.empty(longest, np.int32),
    )
    rules, size = np.empty(3 * 1024, np.int32), 0
    for whole in range(span[0], span[1]):
        start, length = offsets[whole], offsets[whole + 1] - offsets[whole]
        most = min(wanted.max_consequent, length - 1)
        last = 0 if most > 0 else -1  # the consequent is the items at `moved[0]` to `moved[last]`
        moved[0] = 0
        while last >= 0:
            if moved[last] == length:
                last -= 1
                moved[max(last, 0)] += 1
                continue
            if size > 3 * wanted.max_rules or stopped(wanted.stop):
                return rules[:size]
            kept = taken = 0
            for position in range(length):
                if taken <= last and position == moved[taken]:
                    consequent[taken] = values[start + position]
                    taken += 1
                else:
                    antecedent[kept] = values[start + position]
                    kept += 1
            row = find_itemset(index, antecedent, kept)
            if row < 0 or wanted.counts[row] <= wanted.largest[whole]:
                if size == len(rules):
                    rules = grown(rules, size, size + 3)
                rules[size], rules[size + 1], rules[size + 2] = (
                    whole,
                    row,
                    find_itemset(index, consequent, taken),
                )
                size += 3
                if taken < most:
                    last += 1
                    moved[last] = moved[last - 1]
            moved[last] += 1
    return rules[:size]


@InnerKernel
def _gather(itemsets: Ragged, rows: Ints, side: Ragged) -> None:
    for rule in range(len(rows)):
        source, target = itemsets.offsets[rows[rule]], side.offsets[rule]
        for position in range(side.offsets[rule + 1] - target):
            side.values[np.uint64(target + position)] = itemsets.values[np.uint64(source + position)]
