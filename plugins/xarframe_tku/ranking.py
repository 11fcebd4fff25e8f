"""From what a search found to the exact top k, in a fixed order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Ints, Itemsets, Ragged, Run
from xarframe_tku.amounts import Amounts

TOO_MANY = (
    "Lower k. Itemsets that tie with the k-th all stay, and each item of utility 0 can double them:\n"
    "leave such items out with `exclude`, or with a predicate such as $order/line[@price != 0]."
)
_BYTES_PER_RULE = 120


class Found(NamedTuple):
    """Itemsets, with their items in any order, and their utilities in the units of `Amounts`."""

    items: Ragged
    counts: Ints
    utilities: Ints

    @staticmethod
    def joined(parts: Sequence["Found"], width: int) -> "Found":
        none = np.empty(0, np.int64)
        return Found(
            Ragged.stacked([part.items for part in parts], width),
            np.concatenate([none, *(part.counts for part in parts)]),
            np.concatenate([none, *(part.utilities for part in parts)]),
        )

    def reaching(self, border: int) -> "Found":
        keep = self.utilities >= max(border, 1)
        return Found(self.items.only_rows(keep), self.counts[keep], self.utilities[keep])


def check_size(itemsets: Ragged, run: Run) -> None:
    """Fail unless there is room for these itemsets, and for trying a rule for each of their items."""
    run.check_rows(itemsets.rows, "itemsets", TOO_MANY)
    lengths = itemsets.lengths()
    run.check_memory(int(lengths @ (_BYTES_PER_RULE + 16 * lengths)), "the itemsets and their rules", TOO_MANY)


def top_itemsets(found: Found, amounts: Amounts, k: int, run: Run) -> Itemsets:
    """The highest utility comes first, then the shorter itemset, then the one with the smaller items."""
    items = Ragged.union([found.items])
    exact = amounts.exact_utilities(items, run) if amounts.slack else amounts.decimals(found.utilities)
    least = max(np.sort(exact.units)[-k], 1) if len(exact) >= k else 1
    rows = np.flatnonzero(exact.units >= least)
    items, exact = items.take(rows), exact.take(rows)
    check_size(items, run)
    order = _by_length_and_items(items)
    order = order[np.argsort(-exact.units[order], kind="stable")]
    return Itemsets(items.take(order), found.counts[rows][order], {"utility": exact.take(order).to_arrow()})


def _by_length_and_items(itemsets: Ragged) -> Ints:
    lengths, order = itemsets.lengths(), [np.empty(0, np.int64)]
    for length in np.flatnonzero(np.bincount(lengths)):
        rows = np.flatnonzero(lengths == length)
        order.append(rows[np.lexsort(itemsets.take(rows).values.reshape(-1, length).T[::-1])])
    return np.concatenate(order)
