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
class PathNode:
    """A relative path below another path node. The predicates of `steps` are constant positions.

    A path node that wants values has no children, and may leave out or make up nodes whose value is empty.
    """

    number: int
    parent: "PathNode | None" = None
    steps: tuple[Expr, ...] = ()
    content: Content = Content.NOTHING
    children: list["PathNode"] = field(default_factory=list)

    def is_within(self, other: "PathNode") -> bool:
        return self is other or (self.parent is not None and self.parent.is_within(other))

    def only_descends(self) -> bool:
        is_downward = all(step.axis in DESCENDING_AXES for step in self.steps)
        return is_downward and all(child.only_descends() for child in self.children)

    def is_found_by_name(self) -> bool:
        """Whether it and the path nodes around it hold only elements and attributes."""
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

    def descendants(self) -> list["PathNode"]:
        """Each after its parent."""
        return [path_node for child in self.children for path_node in (child, *child.descendants())]


class Scan:
    """`starts[path_node]` has the offsets of what it selected, for each node that its parent selected."""

    def __init__(self, starts: Mapping[PathNode, Ints], texts: Mapping[PathNode, pa.LargeStringArray]) -> None:
        self._starts, self._texts = starts, texts
        self._owners: dict[tuple[PathNode, PathNode], Ints] = {}

    @staticmethod
    def stacked(parts: Sequence["Scan"]) -> "Scan":
        """The scan of all their pieces."""
        if len(parts) == 1:
            return parts[0]
        counts = {path_node: [np.diff(part._starts[path_node]) for part in parts] for path_node in parts[0]._starts}
        texts = {
            path_node: pa.concat_arrays([part._texts[path_node] for part in parts]) for path_node in parts[0]._texts
        }
        return Scan({path_node: offsets_of(np.concatenate(part)) for path_node, part in counts.items()}, texts)

    def size(self, path_node: PathNode) -> int:
        return int(self._starts[path_node][-1])

    def owners(self, path_node: PathNode, outer: PathNode) -> Ints:
        """For each node of the path node, the node of a path node around it through which it was reached."""
        if (path_node, outer) not in self._owners:
            self._owners[path_node, outer] = np.repeat(
                np.arange(self.size(outer)), np.diff(self.offsets(path_node, outer))
            )
        return self._owners[path_node, outer]

    def offsets(self, path_node: PathNode, outer: PathNode) -> Ints:
        """Like `starts`, for any path node around this one."""
        if path_node is outer or path_node.parent is None:
            return np.arange(self.size(path_node) + 1)
        return (
            self._starts[path_node]
            if path_node.parent is outer
            else self._starts[path_node][self.offsets(path_node.parent, outer)]
        )

    def texts(self, path_node: PathNode, nodes: Ints | slice) -> pa.LargeStringArray:
        return self._texts[path_node] if isinstance(nodes, slice) else self._texts[path_node].take(to_arrow(nodes))


def starts_among(places: Ints, outer_places: Ints) -> Ints:
    """`Scan.starts` for nodes that each stand at or after their parent, on one rising scale."""
    return np.append(np.searchsorted(places, outer_places), len(places))
