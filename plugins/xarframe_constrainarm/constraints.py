"""Finds the items that the options name."""

import json
import re
from functools import cached_property

import numpy as np

from xarframe.plugin import Dataset, OptionError, Ragged, clean, did_you_mean, quoted
from xarframe_constrainarm.options import ConstrainArmOptions


def constraints_of(dataset: Dataset, options: ConstrainArmOptions, ancestors: Ragged) -> Ragged:
    """The distinct constraints, each with its items in rising order."""
    if options.each is not None:
        return Ragged.from_singles(dataset.items.of_field(_field(dataset, options.each)), len(dataset.items))
    if not options.constraints:
        raise OptionError("constraints", "constrainarm needs a constraint", _lines_to_add(dataset))
    finder = _ItemFinder(dataset)
    distinct = dict.fromkeys(tuple(sorted({*map(finder.find, texts)})) for texts in options.constraints)
    for item, above in ((item, above) for items in distinct for item in items for above in items):
        if above in ancestors.row(item):
            problem = f"constraints: {quoted(dataset.items[item])} lies within {quoted(dataset.items[above])}"
            raise OptionError("constraints", problem, "Keep only one of the two in a constraint.")
    return Ragged.from_lists(distinct, len(dataset.items))


def _field(dataset: Dataset, name: str) -> int:
    names = [field.name for field in dataset.fields]
    for number, known in enumerate(names):
        if known == name or (name not in names and clean(known) == clean(name)):
            return number
    raise OptionError("each", f"each: unknown field {quoted(name)}", did_you_mean(name, names))


def _lines_to_add(dataset: Dataset) -> str:
    commonest = int(np.argmax(dataset.baskets.frequencies()))
    label, field = dataset.items[commonest], dataset.fields[dataset.items.fields[commonest]].name
    if dataset.spec is None:
        return f"Pass constraints=[[{label!r}]], or each={field!r} for one constraint per item."
    return (
        "Add a line like one of these under `constrainarm`:\n"
        f"    constraints: [[{_in_yaml(label)}]]\n"
        f"    each: {_in_yaml(field)}"
    )


def _in_yaml(text: str) -> str:
    return text if re.fullmatch(r"\w[\w =./-]*", text) else json.dumps(text, ensure_ascii=False)


def _tidied(label: str) -> str:
    """What is left of a label when spacing and the encoding of accents do not count."""
    return "=".join(map(clean, label.split("=", 1)))


class _ItemFinder:
    """Prefers the label as typed, so that every item can be named even if two differ only in spacing."""

    def __init__(self, dataset: Dataset) -> None:
        self._items = dataset.items
        self._unprefixed_fields = {field.name for field in dataset.fields if not field.prefix}

    def find(self, text: str) -> int:
        for spelling in (text, self._without_field(text)):
            item = self._items.find(spelling)
            if item is None:
                item = self._by_tidied_label.get(_tidied(spelling))
            if item is not None:
                return item
        raise OptionError("constraints", f"constraints: no record has the item {quoted(text)}", self._hint(text))

    @cached_property
    def _by_tidied_label(self) -> dict[str, int]:
        return {_tidied(label): item for item, label in enumerate(self._items.labels.to_pylist())}

    def _without_field(self, text: str) -> str:
        field, equals, value = text.partition("=")
        return value if equals and clean(field) in self._unprefixed_fields else text

    def _hint(self, text: str) -> str:
        if nearest := self._items.nearest(_tidied(self._without_field(text))):
            return f"Did you mean {' or '.join(map(quoted, nearest))}?"
        return f"Items look like {quoted(self._items[0])}."
