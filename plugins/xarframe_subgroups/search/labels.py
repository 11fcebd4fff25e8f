"""A conjunction in the terms of its dataset."""

import numpy as np

from xarframe.plugin import Dataset, Label, Range
from xarframe_subgroups.search.conditions import FEATURE, Condition, Conditions, Conjunction


def labels_of(conditions: Conditions, conjunction: Conjunction) -> list[int | Label]:
    """Items as their numbers, in the order of the spec's fields.

    A limit may move across records that another condition leaves out, which often makes it rounder.
    """
    current, labels = list(conjunction), []
    for place, condition in enumerate(conjunction):
        if condition.column == FEATURE:
            labels.append(_of_feature(conditions, condition))
        else:
            current[place], label = _rounded(conditions, condition, [*current[:place], *current[place + 1 :]])
            labels.append(label)
    return [labels[place] for place in np.argsort([*map(conditions.field_of, conjunction)], kind="stable")]


def absence_of(dataset: Dataset, item: int) -> Label:
    field, text = dataset.fields[dataset.items.fields[item]], dataset.items[item]
    return Label(f"not {text}", "absent", field.name, text.removeprefix(field.prefix))


def text_of(dataset: Dataset, label: int | Label) -> str:
    return label.text if isinstance(label, Label) else dataset.items[label]


def _of_feature(conditions: Conditions, condition: Condition) -> int | Label:
    item, name = int(conditions.items[condition.low]), conditions.dataset.fields[conditions.field_of(condition)].name
    if item >= 0:
        return item if condition.high else absence_of(conditions.dataset, item)
    return Range(name, None, None).label() if condition.high else Label(f"not {name}", "absent", name)


def _rounded(conditions: Conditions, condition: Condition, others: list[Condition]) -> tuple[Condition, Label]:
    values = conditions.values[condition.column]
    width = values.ranks.width
    occurring = np.flatnonzero(np.bincount(conditions.space.keys[condition.column, conditions.cover(others)])[:width])
    ranks, edges = [0, width], list[str | None]([None, None])
    for side, place in enumerate(np.searchsorted(occurring, condition[1:]).tolist()):
        if 0 < place < len(occurring):
            cut = values.scale.roundest(*(values.numbers.take(occurring[[at]]) for at in (place - 1, place)))
            ranks[side], edges[side] = int(values.ranks_from(cut)[0]), values.scale.text(cut[0])
    return Condition(condition.column, *ranks), Range(values.field, *edges).label()
