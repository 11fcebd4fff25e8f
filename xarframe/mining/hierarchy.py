"""Which values lie within which, by the fields' `within`. No rule holds a value together with its own ancestor."""

from dataclasses import replace

import numpy as np

from xarframe.columns.arrays import Ints, Mask
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.tables import baskets_of
from xarframe.dataset.units import Unit
from xarframe.mining.findings import Itemsets, Rules
from xarframe.runtime.kernel import InnerKernel
from xarframe.runtime.run import Run


def ancestors_of(dataset: DatasetData, run: Run) -> Ragged:
    """For each item, the items of coarser fields that it lies within."""
    if dataset._ancestors is None:
        numbers = {field.name: number for number, field in enumerate(dataset.fields)}
        parts = [
            _ancestors_in(dataset, numbers[name], numbers[above], run)
            for name in numbers
            for above in (dataset.spec.model.coarser_fields(name) if dataset.spec else ())
            if above in numbers
        ]
        dataset._ancestors = Ragged.union(parts) if parts else Ragged.empty(len(dataset.items), len(dataset.items))
    return dataset._ancestors


def _ancestors_in(dataset: DatasetData, fine: int, coarse: int, run: Run) -> Ragged:
    """A subtree with one coarse value shows an ancestor of each of its fine values.

    For a value that only ever stands beside several, those count that stand beside it every time.
    """
    tables = Unit.of(dataset, dataset.fields[fine].table, run).view.tables
    values, above = (
        baskets_of([replace(one, items=one.items.only_entries(is_wanted[one.items.values])) for one in tables])
        for is_wanted in (dataset.items.fields == fine, dataset.items.fields == coarse)
    )
    sizes, width = above.lengths(), len(dataset.items)
    certain = values.only_rows(sizes == 1).transposed().then(above.only_rows(sizes == 1))
    unplaced = values.only_rows(sizes > 1)
    holders = unplaced.only_entries(certain.lengths()[unplaced.values] == 0).transposed()
    beside = holders.expanded(above.only_rows(sizes > 1))
    pairs, times = np.unique(beside.owners().astype(np.int64) * width + beside.values, return_counts=True)
    constant = pairs[times == holders.lengths()[pairs // width]]
    return Ragged.union([certain, Ragged.from_pairs(constant // width, constant % width, width, width)])


def without_ancestors(itemsets: Itemsets, dataset: DatasetData, run: Run) -> Itemsets:
    """The itemsets that may be split into rules. Every subset of one stays with it."""
    if not len((ancestors := ancestors_of(dataset, run)).values):
        return itemsets
    return itemsets.take(np.flatnonzero(~_tied(ancestors, itemsets.items, itemsets.items)))


def rules_without_ancestors(rules: Rules, dataset: DatasetData, run: Run) -> Rules:
    if not len((ancestors := ancestors_of(dataset, run)).values):
        return rules
    is_tied = _tied(ancestors, rules.antecedents, rules.consequents)
    return rules.take(np.flatnonzero(~is_tied)) if is_tied.any() else rules


@InnerKernel
def are_related(ancestors: Ragged, one: int, other: int) -> bool:
    """Whether one of two items is an ancestor of the other."""
    return _lies_within(ancestors, one, other) or _lies_within(ancestors, other, one)


@InnerKernel
def _lies_within(ancestors: Ragged, item: int, other: int) -> bool:
    found = False
    for entry in range(ancestors.offsets[item], ancestors.offsets[item + 1]):
        found |= ancestors.values[entry] == other
    return found


def _tied(ancestors: Ragged, left: Ragged, right: Ragged) -> Mask:
    is_tied = np.zeros(left.rows, bool)
    _mark_tied(ancestors, left, right, np.full(ancestors.rows, -1, np.int64), is_tied)
    return is_tied


@InnerKernel
def _mark_tied(ancestors: Ragged, left: Ragged, right: Ragged, seen: Ints, is_tied: Mask) -> None:
    """`seen` has the last row in which each item was an ancestor. Labels that are not items have none."""
    for row in range(len(is_tied)):
        for side in (left, right):
            for item in side.values[side.offsets[row] : side.offsets[row + 1]]:
                if 0 <= item < len(seen):
                    for entry in range(ancestors.offsets[item], ancestors.offsets[item + 1]):
                        seen[ancestors.values[entry]] = row
        for side in (left, right):
            for item in side.values[side.offsets[row] : side.offsets[row + 1]]:
                if 0 <= item < len(seen) and seen[item] == row:
                    is_tied[row] = True
