"""The nodes that were selected in some pieces, by whichever library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, offsets_of, to_arrow
from xarframe.query.xpath.paths import DESCENDING_AXES
from xarframe.query.xpath.syntax import Expr

_ONE_LEVEL_DOWN = ("child", "attribute", "self")


class Content(Enum):
    NOTHING = ""
    VALUE = "."
    NAME = "name()"
    LOCAL_NAME = "local-name()"
    NODES = "nodes"


@dataclass(eq=False)
class Slot:
    """A relative path below another slot. The predicates of `steps` are constant positions.

    A slot that wants values has no children, and may leave out or make up nodes whose value is empty.
    """

    number: int
    parent: "Slot | None" = None
    steps: tuple[Expr, ...] = ()
    content: Content = Content.NOTHING
    children: list["Slot"] = field(default_factory=list)

    def is_within(self, other: "Slot") -> bool:
        return self is other or (self.parent is not None and self.parent.is_within(other))

    def only_descends(self) -> bool:
        is_downward = all(step.axis in DESCENDING_AXES for step in self.steps)
        return is_downward and all(child.only_descends() for child in self.children)

    def is_found_by_name(self) -> bool:
        """Whether it and the slots around it hold only elements and attributes."""
        steps = [step for step in self.steps if step.axis != "self"]
        is_named = not steps or not any(test.endswith(")") for test in steps[-1].tests())
        return is_named and (self.parent is None or self.parent.is_found_by_name())

    def may_nest(self) -> bool:
        """Whether one of its nodes may be, or lie in, another."""
        return any(step.axis not in _ONE_LEVEL_DOWN for step in self._all_steps())

    def may_repeat(self) -> bool:
        """Whether a node may be reached from several of the parent's."""
        if self.parent is None:
            return False
        axes = {step.axis for step in self.steps}
        overlaps = self.parent.may_nest() and not axes <= {*_ONE_LEVEL_DOWN}
        return self.parent.may_repeat() or overlaps or not axes <= {*DESCENDING_AXES}

    def may_outnumber(self) -> bool:
        """Whether it may have many times the nodes that the document has."""
        are_many = any(step.axis not in ("parent", "self", "attribute") and not step.args for step in self.steps)
        return self.parent is not None and (self.parent.may_outnumber() or (are_many and self.may_repeat()))

    def _all_steps(self) -> tuple[Expr, ...]:
        return (*self.parent._all_steps(), *self.steps) if self.parent else ()

    def last_step(self) -> Expr | None:
        if self.steps:
            return self.steps[-1]
        return self.parent.last_step() if self.parent else None

    def descendants(self) -> list["Slot"]:
        """Each after its parent."""
        return [slot for child in self.children for slot in (child, *child.descendants())]


class Scan:
    """`starts[slot]` says where the nodes of each node of the slot's parent begin, and where the last of them end."""

    def __init__(self, starts: Mapping[Slot, Ints], texts: Mapping[Slot, pa.LargeStringArray]) -> None:
        self._starts, self._texts = starts, texts
        self._owners: dict[tuple[Slot, Slot], Ints] = {}

    @staticmethod
    def stacked(parts: Sequence["Scan"]) -> "Scan":
        """The scan of all their pieces."""
        if len(parts) == 1:
            return parts[0]
        counts = {slot: [np.diff(part._starts[slot]) for part in parts] for slot in parts[0]._starts}
        texts = {slot: pa.concat_arrays([part._texts[slot] for part in parts]) for slot in parts[0]._texts}
        return Scan({slot: offsets_of(np.concatenate(own)) for slot, own in counts.items()}, texts)

    def size(self, slot: Slot) -> int:
        return int(self._starts[slot][-1])

    def owners(self, slot: Slot, outer: Slot) -> Ints:
        """For each node of the slot, the node of a slot around it through which it was reached."""
        if (slot, outer) not in self._owners:
            self._owners[slot, outer] = np.repeat(np.arange(self.size(outer)), np.diff(self.offsets(slot, outer)))
        return self._owners[slot, outer]

    def offsets(self, slot: Slot, outer: Slot) -> Ints:
        """Like `starts`, for any slot around this one."""
        if slot is outer or slot.parent is None:
            return np.arange(self.size(slot) + 1)
        return self._starts[slot] if slot.parent is outer else self._starts[slot][self.offsets(slot.parent, outer)]

    def texts(self, slot: Slot, nodes: Ints | slice) -> pa.LargeStringArray:
        return self._texts[slot] if isinstance(nodes, slice) else self._texts[slot].take(to_arrow(nodes))


def starts_among(places: Ints, outer_places: Ints) -> Ints:
    """`Scan.starts` for nodes that each stand at or after their parent, on one rising scale."""
    return np.append(np.searchsorted(places, outer_places), len(places))
