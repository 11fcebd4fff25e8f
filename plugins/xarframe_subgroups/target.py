"""What the option `target` names: a number for each record that has one."""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import (
    Dataset,
    Floats,
    InputError,
    Label,
    Mask,
    OptionError,
    Range,
    RankedValues,
    did_you_mean,
    quoted,
)
from xarframe_subgroups.search.conditions import fields_in
from xarframe_subgroups.search.labels import absence_of

_LEEWAY = 20  # for a rounder edge, one in so many records of the smaller side may cross the mean
_LARGEST = 10**150  # its square must fit a float


class Target(NamedTuple):
    """`values` has a number for each of the `records`. It is an `item`'s 0 or 1, or else comes from the `column`."""

    field: int
    records: Mask
    values: Floats
    item: int = -1
    column: RankedValues | None = None

    def other_fields(self, dataset: Dataset) -> Mask:
        """Those that conditions may speak of. A field's other items may, if they do not rule the target out."""
        related = dataset.related_fields(name := dataset.fields[self.field].name)
        fields = np.array([field.name not in (name, *related) for field in dataset.fields])
        if self.item >= 0 and not dataset.fields[self.field].learns_cuts:
            fields[self.field] = fields_in(dataset.baskets, dataset.items.fields, len(fields))[1][self.field]
        return fields

    def sides(self, dataset: Dataset) -> dict[int, tuple[int | Label, Mask]]:
        """By a subgroup's sign, the consequent of its rule and the records that hold it. The target must vary."""
        if self.column is None:
            return {1: (self.item, self.values > 0), -1: (absence_of(dataset, self.item), self.values == 0)}
        ranks, name = self.column.ranks.values, self.column.field
        rising, place = np.sort(ranks), min(max(int((self.values < mean_of(self.values)).sum()), 1), len(ranks) - 1)
        leeway = min(place, len(ranks) - place) // _LEEWAY
        beside = (self.column.numbers.take(rising[[at]]) for at in (place - 1 - leeway, place + leeway))
        cut = self.column.scale.roundest(*beside)
        edge, below = self.column.scale.text(cut[0]), self.column.ranks_from(cut) - 1
        return {
            1: (Range(name, edge, None).label(), ranks > below),
            -1: (Range(name, None, edge).label(), ranks <= below),
        }


def mean_of(values: Floats) -> float:
    """The same in any order."""
    return float(np.sort(values).mean())


def floats_of(column: RankedValues) -> Floats:
    """By rank."""
    units, one = column.numbers.units, 10**column.numbers.scale
    if column.numbers.largest_unit() > _LARGEST * one:
        raise InputError(f"the field {quoted(column.field)} has a number that is too large for a mean")
    return np.asarray(units / (one if units.dtype == object else float(one)), np.float64)


def target_of(dataset: Dataset, name: str | None) -> Target:
    names = [field.name for field in dataset.fields]
    if name is None:
        numbers = [field.name for field in dataset.fields if field.edges is not None] or names
        hint = f"Name a field of numbers or an item, for example:\n  mine:\n    subgroups: {{target: {numbers[-1]}}}\n"
        raise OptionError("target", "subgroups needs a target", f"{hint}The fields are: {', '.join(names)}.")
    if (item := dataset.items.find(name)) is not None:
        has_item = dataset.baskets.rows_with(np.arange(len(dataset.items)) == item)
        return Target(int(dataset.items.fields[item]), np.ones(len(dataset), bool), has_item.astype(np.float64), item)
    if name in names and dataset.source:
        return _of_field(dataset, names.index(name))
    if name.partition("=")[0] in names or not dataset.source:
        raise OptionError(
            "target", f"no record has the item {quoted(name)}", did_you_mean(name, dataset.items.nearest(name))
        )
    raise OptionError("target", f"the target {quoted(name)} is not a field", did_you_mean(name, names))


def _of_field(dataset: Dataset, field: int) -> Target:
    name = dataset.fields[field].name
    try:
        column = dataset.ranked(name)
    except InputError as error:
        items = dataset.items.of_field(field)
        common = dataset.items[items[dataset.baskets.frequencies()[items].argmax()]]
        hint = f"For the share of one value, write:\n  target: {quoted(common)}\n{error.hint}"
        raise InputError(f"the target {quoted(name)} has no mean: {error.message}", error.place, hint) from None
    lengths = column.ranks.lengths()
    if lengths.max(initial=0) > 1:
        assert dataset.spec is not None
        record = np.array([lengths.argmax()])
        place, value = next(dataset.locate(record)), dataset.spec.model.return_[name].value
        cast = {"date": "xs:dateTime", "duration": "xs:dayTimeDuration"}.get(column.scale.type)
        raise OptionError(
            "target",
            f"the target {quoted(name)} has {lengths.max():,} values in the record at {place.file}:{place.line}",
            f"Make one of them with max, min, sum or avg, as in:\n  {name}: "
            f"{{value: {quoted(f'max(({value}) ! {cast}(.))' if cast else f'max({value})')}, bins: auto}}",
        )
    return Target(field, lengths > 0, floats_of(column)[column.ranks.values], column=column)
