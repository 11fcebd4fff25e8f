"""All conditions that a subgroup can be made of, and the records that meet each."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Dataset, Floats, InnerKernel, Ints, Mask, Ragged, RankedValues

FEATURE = -1
# Where a record has several values, one is below a limit if the lowest is, and above it if the highest is.
ANY_RANGE, ONLY_BELOW, ONLY_FROM = range(3)
_REMEMBERED_BYTES = 100_000_000


class Condition(NamedTuple):
    """The ranks from `low` up to `high` in a column. In the column FEATURE, having (1) or lacking the feature `low`."""

    column: int
    low: int
    high: int


Conjunction = tuple[Condition, ...]


class Space(NamedTuple):
    """What the kernels read. A feature is an item, or having any value in a field.

    `keys[c, r]` is record `r`'s rank in column `c`, or the column's width if it has no value. A cost is the negative
    logarithm of a condition's share of the significance level; an infinite one rules the condition out.
    `feature_costs[f]` is for lacking and for having a feature, and `range_costs[c]` for one limit and for two.
    """

    features: Ragged
    holders: Ragged
    feature_costs: Floats
    keys: Ints
    widths: Ints
    forms: Ints
    range_costs: Floats


@InnerKernel
def limits_of(space: Space, column: int, low: int, high: int) -> int:
    """A feature counts as one."""
    return 1 if column == FEATURE else int(low > 0) + int(high < space.widths[column])


@InnerKernel
def cost_of(space: Space, column: int, low: int, high: int) -> float:
    if column == FEATURE:
        return float(space.feature_costs[low, high])
    return float(space.range_costs[column, limits_of(space, column, low, high) - 1])


class Conditions:
    """Those on some `records` of a dataset, which are numbered anew from 0.

    Feature `f` is the dataset's item `items[f]`, or if that is -1, any value of the field `feature_fields[f]`.
    """

    def __init__(self, dataset: Dataset, records: Mask, fields: Mask, min_count: int, unwanted_item: int = -1) -> None:
        self.dataset, self.size = dataset, int(np.count_nonzero(records))
        is_cut = fields & [field.learns_cuts for field in dataset.fields]
        columns = [column for field in np.flatnonzero(is_cut).tolist() for column in _columns(dataset, field, records)]
        self.values, self.column_fields = [c.values for c in columns], np.array([c.field for c in columns], np.int64)
        baskets, of_item = dataset.baskets.only_rows(records), dataset.items.fields
        counts, (filled, several) = baskets.frequencies(), fields_in(baskets, of_item, len(fields))
        is_listed = (fields & ~is_cut)[of_item] & (np.arange(len(counts)) != unwanted_item)
        items = np.flatnonzero(is_listed & (counts >= min_count) & (counts < self.size))
        sizes = np.bincount(of_item[counts > 0], minlength=len(fields))
        # With one value, that item says as much. The target's own field would give it away.
        is_partial = fields & (filled.sum(axis=1) < self.size) & ((sizes > 1) | is_cut) & filled.any(axis=1)
        is_partial[of_item[unwanted_item:][: unwanted_item >= 0]] = False
        partial = np.flatnonzero(is_partial)
        self.items, self.feature_fields = (
            np.append(items, np.full(len(partial), -1)),
            np.append(of_item[items], partial),
        )
        codes = np.full(len(counts), -1)
        codes[items] = np.arange(len(items))
        features = _with_flags(baskets.recoded(codes, len(items)), filled[partial])
        is_other_item = (sizes == 2) & ~several & filled.all(axis=1)
        may_lack = (self.items < 0) | ~is_other_item[self.feature_fields]
        widths = np.array([column.values.ranks.width for column in columns], np.int64)
        forms = np.array([column.form for column in columns], np.int64)
        feature_costs, range_costs = self._costs(may_lack, widths, forms)
        keys = np.array([column.keys for column in columns], np.int32).reshape(len(columns), self.size)
        self.space = Space(features, features.transposed(), feature_costs, keys, widths, forms, range_costs)
        self.holding = lru_cache(_REMEMBERED_BYTES // (self.size + 1000))(self._holding)

    def _costs(self, may_lack: Mask, widths: Ints, forms: Ints) -> tuple[Floats, Floats]:
        """Each field has an equal share for all its conditions, so that many values tax no other field."""
        fields = np.append(self.feature_fields, self.column_fields)
        of_field = math.log(2 * max(len(np.unique(fields)), 1))
        is_cut = np.isin(self.feature_fields, self.column_fields)
        having = of_field + np.log(np.bincount(self.feature_fields)[self.feature_fields] * np.where(is_cut, 3, 1))
        cuts = np.maximum(widths - 1, 1)
        choices = np.column_stack([2 * cuts, np.where(forms == ANY_RANGE, cuts * cuts / 2, np.inf)])
        is_shared = np.isin(self.column_fields, self.feature_fields)
        ranges = of_field + np.log(choices * np.where(is_shared, 1.5, 1)[:, None])
        return np.column_stack([np.where(may_lack, having, np.inf), having]), ranges

    def without(self, fields: Mask) -> Space:
        return self.space._replace(
            feature_costs=np.where(fields[self.feature_fields, None], np.inf, self.space.feature_costs),
            range_costs=np.where(fields[self.column_fields, None], np.inf, self.space.range_costs),
        )

    def field_of(self, condition: Condition) -> int:
        is_feature = condition.column == FEATURE
        return int(self.feature_fields[condition.low] if is_feature else self.column_fields[condition.column])

    def limits(self, condition: Condition) -> int:
        return (
            1
            if condition.column == FEATURE
            else (condition.low > 0) + (condition.high < self._widths[condition.column])
        )

    def cost(self, condition: Condition) -> float:
        if condition.column == FEATURE:
            return float(self.space.feature_costs[condition.low, condition.high])
        return float(self.space.range_costs[condition.column, self.limits(condition) - 1])

    def cover(self, conjunction: Sequence[Condition]) -> Mask:
        cover = np.ones(self.size, bool)
        for condition in conjunction:
            cover &= self.holding(condition)
        return cover

    def relaxations(self, conjunction: Conjunction) -> Iterator[tuple[Condition, Conjunction]]:
        """For each item, absence or limit of a range: that part on its own, and the conjunction without it."""
        for place, condition in enumerate(conjunction):
            before, after = conjunction[:place], conjunction[place + 1 :]
            if self.limits(condition) == 1:
                if condition.column != FEATURE:  # having any value may be all that the limit tells
                    any_value = np.flatnonzero((self.items < 0) & (self.feature_fields == self.field_of(condition)))
                    for feature in any_value.tolist():
                        yield condition, tuple(sorted({*before, Condition(FEATURE, feature, 1), *after}))
                yield condition, (*before, *after)
            else:
                lower, upper = condition._replace(high=self._widths[condition.column]), condition._replace(low=0)
                yield from ((lower, (*before, upper, *after)), (upper, (*before, lower, *after)))

    @cached_property
    def _widths(self) -> list[int]:
        return list(self.space.widths.tolist())

    def _holding(self, condition: Condition) -> Mask:
        column, low, high = condition
        if column != FEATURE:
            keys: Ints = self.space.keys[column]
            return (keys >= low) & (keys < high)
        holds = np.full(self.size, not high)
        holds[self.space.holders.row(low)] = high
        return holds


def fields_in(baskets: Ragged, of_item: Ints, fields: int) -> tuple[Mask, Mask]:
    """By field: the records that have a value, and whether one has several."""
    filled, of_entry = np.zeros((fields, baskets.rows), bool), of_item[baskets.values]
    filled[of_entry, baskets.owners()] = True
    return filled, np.bincount(of_entry, minlength=fields) > filled.sum(axis=1)


class _Column(NamedTuple):
    field: int
    values: RankedValues
    keys: Ints
    form: int


def _columns(dataset: Dataset, field: int, records: Mask) -> list[_Column]:
    values = dataset.ranked(dataset.fields[field].name)
    lowest, highest = (ranks[records] for ranks in values.extremes())
    if not (lowest < highest).any():
        return [_Column(field, values, lowest, ANY_RANGE)]
    highest = np.where(highest < 0, values.ranks.width, highest)
    return [_Column(field, values, lowest, ONLY_BELOW), _Column(field, values, highest, ONLY_FROM)]


def _with_flags(features: Ragged, flags: Mask) -> Ragged:
    """Each row of `flags` becomes one more feature."""
    if not len(flags):
        return features
    width = features.width + len(flags)
    added = Ragged.from_lengths(flags.sum(axis=0), np.nonzero(flags.T)[1] + features.width, width)
    return Ragged.union([features._replace(width=width), added])
