"""Works out which items each side of a rule may contain, and which it must."""

from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask
from xarframe.dataset.dataset import DatasetData
from xarframe.errors import OptionError, did_you_mean, nearest, quoted
from xarframe.mining.rule_options import MOST_REQUIRED, RuleOptions

ANTECEDENT, CONSEQUENT, BOTH = 0, 1, 2
NOT_EMPTY = 0b11  # the needs of every rule: an item on each side
_ALLOWED = 1 << 62  # no rule needs this


class Template(NamedTuple):
    """Each bit of `needs` is something that a rule must contain.

    `marks[side, item]` has the needs that the item meets on that side, and is 0 if it may not stand there.
    """

    marks: Ints
    needs: int

    def within(self, is_inside: Mask, is_common: Mask) -> "Template":
        """Each side needs an item that `is_inside`, and may hold only those that are common."""
        marks = np.where(is_inside, self.marks, self.marks & ~NOT_EMPTY | _ALLOWED)
        return self._replace(marks=marks * (self.marks != 0) * is_common)


def template_of(dataset: DatasetData, options: RuleOptions) -> Template:
    marks, needs = np.zeros((2, len(dataset.items)), np.int64), NOT_EMPTY
    for side, name in enumerate(("antecedent", "consequent")):
        only, has = getattr(options, f"{name}_only"), getattr(options, f"{name}_has") or []
        if len(has) > MOST_REQUIRED:
            raise OptionError(f"{name}_has", f"a side can be asked for at most {MOST_REQUIRED} fields or items")
        for allowed in (
            [_items_of(dataset, allowed_name, f"{name}_only") for allowed_name in only] if only else [slice(None)]
        ):
            marks[side, allowed] = 1 << side
        for required in has:
            items = _items_of(dataset, required, f"{name}_has")
            if len(items) and not marks[side, items].any():
                message = f"the {name} must have {quoted(required)}, but {name}_only rules that out"
                raise OptionError(f"{name}_has", message, f"Add it to {name}_only.")
            marks[side, items[marks[side, items] != 0]] |= needs + 1
            needs = 2 * needs + 1
    return Template(marks, needs)


def _items_of(dataset: DatasetData, name: str, option: str) -> Ints:
    fields = [field.name for field in dataset.fields]
    if name in fields:
        return dataset.items.of_field(fields.index(name))
    if (item := dataset.items.find(name)) is not None:
        return np.array([item])
    close = nearest(name, fields) or dataset.items.nearest(name)
    hint = f"Did you mean {quoted(close[0])}?" if close else did_you_mean(name, fields)
    raise OptionError(option, f"{quoted(name)} is neither a field nor an item of these records", hint)
