"""How xml2arrow's tables stand for elements.

Each element on a path that has wanted children is a table, with a row for each of these children. A row does not say
which child it is: that shows only in its values, and in the rows below it.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, to_numpy
from xarframe.reading.plain.paths import NodePath
from xarframe.reading.scan import Content, Slot
from xarframe.reading.selections import NotFastError

TEXT = ""


class DoubtError(Exception):
    """A row could be one child or another. It would not matter if the slots `apart` were read on their own."""

    def __init__(self, apart: set[Slot]) -> None:
        self.apart = apart


@dataclass(eq=False)
class Step:
    """An element on a path, with the slots that want each of its values, and those that want it even if it has none.

    A value is called TEXT, or `/@name` for an attribute, or `/name` for the text of a child that needs no row.
    """

    path: str
    parent: "Step | None" = None
    children: dict[str, "Step"] = field(default_factory=dict)
    values: dict[str, set[Slot]] = field(default_factory=dict)
    counted_by: set[Slot] = field(default_factory=set)

    def child(self, name: str) -> "Step":
        return self.children.setdefault(name, Step(f"{self.path}/{name}", self))

    def reach(self, path: NodePath, slot: Slot) -> tuple["Step", str | None]:
        """Adds a path of the slot. Returns its last step, and the value that it leads to, if any."""
        step = self
        for name in path.elements:
            step = step.child(name)
        if not path.attribute and slot.content is not Content.VALUE:
            step.counted_by.add(slot)
            return step, None
        value = f"/@{path.attribute}" if path.attribute else TEXT
        step.values.setdefault(value, set()).add(slot)
        return step, value

    def all(self) -> list["Step"]:
        return [self, *(step for child in self.children.values() for step in child.all())]

    def slots(self) -> set[Slot]:
        """Those that end here or below."""
        return {slot for step in self.all() for slots in (step.counted_by, *step.values.values()) for slot in slots}

    def has_only_texts(self) -> bool:
        """Whether only the texts of its children are wanted, and by no slot that needs their order."""
        children = self.children.values()
        are_texts = all({*child.values} == {TEXT} and not child.counted_by for child in children)
        return are_texts and len(slots := [own for child in children for own in child.slots()]) == len({*slots})

    def table(self) -> dict[str, Any]:
        """xml2arrow gives an element's attributes to the first row of its own table, if it has one."""
        holders = [self, *(child for child in self.children.values() if not child.children)]
        # It also passes over tables and children that have no field, so these get one that is never there.
        absent = [f"{holder.path}/-" for holder in holders[1:] or holders if not holder.values]
        paths = [holder.path + value for holder in holders for value in holder.values] + absent
        fields = [{"name": path, "xml_path": path, "data_type": "Utf8", "nullable": True} for path in paths]
        return {"name": self.path, "xml_path": self.path, "levels": [*map(str, range(self.depth))], "fields": fields}

    @property
    def depth(self) -> int:
        return self.path.count("/")


class Tables:
    """An element is known by its place: its ancestors' numbers among their siblings and its own, in one integer.

    So places rise in the order of the document, across tables. `rows[step]` has those of the step's own table.
    """

    def __init__(self, batches: dict[str, pa.RecordBatch], top: Step) -> None:
        self._batches = batches
        holders = [step for step in top.all() if step.children]
        levels = {step: [to_numpy(batches[step.path][level]) for level in range(step.depth)] for step in holders}
        bits = [0] * max(step.depth for step in holders)
        for level, numbers in (own for step in holders for own in enumerate(levels[step])):
            bits[level] = max(bits[level], (int(numbers.max(initial=0)) + 1).bit_length())
        if sum(bits) > 63:
            raise NotFastError
        self.rows: dict[Step, Ints] = {}
        self._owners: dict[Step, Ints] = {}  # for each row, the place of the element that it is in
        for step in holders:
            self.rows[step] = np.zeros(len(batches[step.path]), np.int64)
            for level, numbers in enumerate(levels[step]):
                self._owners[step] = self.rows[step]
                self.rows[step] = self._owners[step] | (numbers + np.int64(1)) << sum(bits[level + 1 :])
        self._elements: dict[Step, Ints] = {}
        for step in holders:
            self._tell_apart(step)

    def elements(self, step: Step) -> Ints:
        return self._elements[step]

    def values(self, step: Step, value: str) -> tuple[Ints, pa.LargeStringArray]:
        """The elements that have a value, and their values."""
        holder = step if step.children or not step.parent else step.parent
        column, places = self._batches[holder.path][step.path + value], self._owners if step.children else self.rows
        own = places[holder][to_numpy(column.is_valid())] if column.null_count else places[holder]
        return own, column.drop_null().cast(pa.large_string())

    def _tell_apart(self, holder: Step) -> None:
        children, rows = list(holder.children.values()), self.rows[holder]
        # The attributes of an element with no rows would go to the next one that has some.
        with_attributes = [child for child in children if child.children and child.values]
        if not with_attributes and (len(children) == 1 or not any(child.counted_by for child in children)):
            self._elements[children[0]] = rows
            return
        self._elements |= (shown := {child: self._shown(child, holder) for child in children})
        if sum(map(len, shown.values())) == len(rows):
            return
        if with_attributes:
            raise DoubtError(set().union(*with_attributes[0].values.values()))
        counted = next(child for child in children if child.counted_by)
        alike = [child for child in children if child.counted_by == counted.counted_by]
        if alike != children or any(slot.content is not Content.NOTHING for slot in counted.counted_by):
            raise DoubtError(set().union(*(child.slots() for child in alike)))
        self._elements[children[0]] = np.delete(rows, np.searchsorted(rows, np.concatenate([*shown.values()][1:])))

    def _shown(self, child: Step, holder: Step) -> Ints:
        """The elements that have rows or values."""
        if child.children:
            owners = self._owners[child]
            return owners[np.diff(owners, prepend=0) > 0]
        has_value = np.zeros(len(self.rows[holder]), bool)
        for value in child.values:
            has_value |= to_numpy(self._batches[holder.path][child.path + value].is_valid())
        return self.rows[holder][has_value]
