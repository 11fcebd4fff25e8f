"""The records that have a class, in the form that the kernels read."""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import (
    Dataset,
    InnerKernel,
    Ints,
    Mask,
    OptionError,
    Ragged,
    RankedValues,
    counted,
    did_you_mean,
    quoted,
)
from xarframe_id3.numbers import Numbers

NO_ITEM, SEVERAL_ITEMS = -1, -2
RECORD_BITS = 32
RECORD_MASK = (1 << RECORD_BITS) - 1


class Fields(NamedTuple):
    """Field `f` has the items from `starts[f]` up to `ends[f]`. `several[f]`: some example has more than one."""

    of_item: Ints
    starts: Ints
    ends: Ints
    several: Mask
    target: int

    @staticmethod
    def of(of_item: Ints, several: Mask, target: int) -> "Fields":
        """A field's items have consecutive numbers, since their labels start alike."""
        firsts = np.flatnonzero(np.diff(of_item, prepend=-1))
        starts = np.zeros(len(several), np.int64)
        starts[of_item[firsts]] = firsts
        ends = starts + np.bincount(of_item, minlength=len(several))
        return Fields(of_item.astype(np.int32), starts, ends, several, target)


class Examples(NamedTuple):
    """A member is a record's class (an item) above its number. Members rise, so each class is one run.

    `columns` has the values of each field whose thresholds are learnt, and `numbers` has them for kernels.
    """

    baskets: Ragged
    fields: Fields
    members: Ints
    columns: tuple[RankedValues | None, ...]
    numbers: Numbers

    def without(self, fields: Mask) -> "Examples":
        if not fields.any():
            return self
        return self._replace(baskets=self.baskets.only_entries(~fields[self.fields.of_item][self.baskets.values]))


def examples_of(dataset: Dataset, target_name: str | None) -> Examples:
    target = _target_number(dataset, target_name)
    fields = Fields.of(dataset.items.fields, np.zeros(len(dataset.fields), bool), target)
    related, baskets = dataset.related_fields(dataset.fields[target].name), dataset.baskets
    if related:  # a city would only restate its country
        is_related = np.array([field.name in related for field in dataset.fields])
        baskets = baskets.only_entries(~is_related[fields.of_item][baskets.values])
    members = np.empty(len(dataset), np.int64)
    found, ambiguous = _find_members(baskets, fields, members)
    if ambiguous >= 0:
        raise _several_classes(dataset, target, ambiguous)
    members = members[:found]
    members.sort()
    columns = tuple(
        dataset.ranked(field.name) if field.learns_cuts and number != target and field.name not in related else None
        for number, field in enumerate(dataset.fields)
    )
    numbers = Numbers.of(columns, len(dataset))
    for field in np.flatnonzero(numbers.slots >= 0):
        lowest, highest = numbers.keys[2 * numbers.slots[field] :][:2]
        fields.several[field] = (is_spread := lowest < highest).any() and is_spread[members & RECORD_MASK].any()
    return Examples(baskets, fields, members, columns, numbers)


def _target_number(dataset: Dataset, name: str | None) -> int:
    names = [field.name for field in dataset.fields]
    if name is None:
        hint = f"Name the field to predict, for example:\n  mine:\n    id3: {{target: {names[-1]}}}\n"
        raise OptionError("target", "id3 needs a target", f"{hint}The fields are: {', '.join(names)}.")
    if name not in names:
        raise OptionError("target", f"the target {quoted(name)} is not a field", did_you_mean(name, names))
    return names.index(name)


def _several_classes(dataset: Dataset, target: int, record: int) -> OptionError:
    field = dataset.fields[target]
    items = [item for item in dataset.baskets.row(record).tolist() if dataset.items.fields[item] == target]
    values = [quoted(dataset.items[item].removeprefix(field.prefix)) for item in items[:3]]
    where = f"record {record + 1:,}"
    if dataset.source:
        location = next(dataset.locate(np.array([record])))
        where = f"the record at {location.file}:{location.line} ({location.path})"
    return OptionError(
        "target",
        f"the target {quoted(field.name)} has {counted(len(items), 'value')} in {where}: "
        + ", ".join(values + ["..."] * (len(items) > len(values))),
        f"A record can have only one class. {_way_to_one_value(dataset, target)}, or choose another target.",
    )


def _way_to_one_value(dataset: Dataset, target: int) -> str:
    """[1] acts on one subtree, and before `split`, so it cannot help where the values come from elsewhere."""
    field = dataset.fields[target]
    model = dataset.spec.model if dataset.spec else None
    if model and model.group_by:
        return "`group by` collects the values of all its subtrees. Group by the target too, with concat()"
    if field.table:
        return f"Each {dataset.tables[field.table].name} gives its own. Narrow that variable to one subtree"
    if model and model.return_[field.name].split:
        return "Keep one value, with tokenize(EXPRESSION, SEPARATOR)[1] in place of `split`"
    return "Keep one value, as in (EXPRESSION)[1]"


@InnerKernel
def item_between(items: Ints, first: int, last: int, start: int, end: int) -> int:
    """Of `items[first:last]`, the one item from `start` up to `end`, or NO_ITEM, or SEVERAL_ITEMS."""
    found, count = NO_ITEM, 0
    for entry in range(first, last):
        item = items[np.uint64(entry)]
        is_inside = (start <= item) & (item < end)
        found = item if is_inside else found
        count += is_inside
    return found if count < 2 else SEVERAL_ITEMS


@InnerKernel
def _find_members(baskets: Ragged, fields: Fields, members: Ints) -> tuple[int, int]:
    """Fills `members` and `fields.several`. Returns their number, and a record with several classes or -1."""
    found, target = 0, fields.target
    for record in range(len(members)):
        first, last = baskets.offsets[record], baskets.offsets[record + 1]
        label = item_between(baskets.values, first, last, fields.starts[target], fields.ends[target])
        if label == SEVERAL_ITEMS:
            return found, record
        if label == NO_ITEM:
            continue
        members[found] = np.int64(label) << RECORD_BITS | record
        found += 1
        previous = -1
        for entry in range(first, last):
            field = fields.of_item[np.uint32(baskets.values[np.uint64(entry)])]
            if field == previous:
                fields.several[field] = True
            previous = field
    return found, -1
