"""How xml2arrow's tables stand for elements.

Each element on a path that has wanted children is a table, with a row for each of these children. A row does not say
which child it is: that shows only in its values, and in the rows below it.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, cut_texts, text_parts, to_numpy
from xarframe.expressions.failures import NotFastError
from xarframe.reading.select.plain.paths import NodePath
from xarframe.reading.select.scan import Content, PathNode

TEXT = ""


class AmbiguousRowError(Exception):
    """A row could be one child or another. It would not matter if the path nodes `apart` were read on their own."""

    def __init__(self, apart: set[PathNode]) -> None:
        self.apart = apart


@dataclass(eq=False)
class Branch:
    """An element on a path, with the path nodes that want each of its values, and those that want it without any.

    A value is called TEXT, or `/@name` for an attribute, or `/name` for the text of a child that needs no row.
    """

    path: str
    parent: "Branch | None" = None
    children: dict[str, "Branch"] = field(default_factory=dict)
    values: dict[str, set[PathNode]] = field(default_factory=dict)
    counted_by: set[PathNode] = field(default_factory=set)

    def child(self, name: str) -> "Branch":
        return self.children.setdefault(name, Branch(f"{self.path}/{name}", self))

    def reach(self, path: NodePath, path_node: PathNode) -> tuple["Branch", str | None]:
        """Adds a path of the path node. Returns its last branch, and the value that it leads to, if any."""
        branch = self
        for name in path.elements:
            branch = branch.child(name)
        if not path.attribute and path_node.content is not Content.VALUE:
            branch.counted_by.add(path_node)
            return branch, None
        value = f"/@{path.attribute}" if path.attribute else TEXT
        branch.values.setdefault(value, set()).add(path_node)
        return branch, value

    def all(self) -> list["Branch"]:
        return [self, *(branch for child in self.children.values() for branch in child.all())]

    def path_nodes(self) -> set[PathNode]:
        """Those that end here or below."""
        return {
            path_node
            for branch in self.all()
            for path_nodes in (branch.counted_by, *branch.values.values())
            for path_node in path_nodes
        }

    def has_only_texts(self) -> bool:
        """Whether only the texts of its children are wanted, and by no path node that needs their order."""
        children = self.children.values()
        are_texts = all({*child.values} == {TEXT} and not child.counted_by for child in children)
        return are_texts and len(path_nodes := [node for child in children for node in child.path_nodes()]) == len(
            {*path_nodes}
        )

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

    So places rise in the order of the document, across tables. `rows[branch]` has those of the branch's own table.
    """

    def __init__(self, batches: dict[str, pa.RecordBatch], top: Branch) -> None:
        self._batches = batches
        holders = [branch for branch in top.all() if branch.children]
        levels = {
            branch: [to_numpy(batches[branch.path][level]) for level in range(branch.depth)] for branch in holders
        }
        bits = [0] * max(branch.depth for branch in holders)
        for level, numbers in (numbered for branch in holders for numbered in enumerate(levels[branch])):
            bits[level] = max(bits[level], (int(numbers.max(initial=0)) + 1).bit_length())
        if sum(bits) > 63:
            raise NotFastError
        self.rows: dict[Branch, Ints] = {}
        self._owners: dict[Branch, Ints] = {}  # for each row, the place of the element that it is in
        for branch in holders:
            self.rows[branch] = np.zeros(len(batches[branch.path]), np.int64)
            for level, numbers in enumerate(levels[branch]):
                self._owners[branch] = self.rows[branch]
                self.rows[branch] = self._owners[branch] | (numbers + np.int64(1)) << sum(bits[level + 1 :])
        self._shown_by_branch: dict[Branch, Ints] = {}

    def elements(self, branch: Branch) -> Ints:
        """All elements of a branch that is counted.

        In `<order><line/><note/></order>`, either row could be the line. That is ambiguous if lines are counted and
        the texts of notes are read, but not for `line | note`, which counts both alike.
        """
        assert branch.parent is not None
        siblings, rows = list(branch.parent.children.values()), self.rows[branch.parent]
        if len(siblings) == 1:
            return rows
        if self._all_show(branch.parent):
            return self._shown(branch)
        alike = [sibling for sibling in siblings if sibling.counted_by == branch.counted_by]
        if alike != siblings or any(path_node.content is not Content.NOTHING for path_node in branch.counted_by):
            raise AmbiguousRowError(set().union(*(sibling.path_nodes() for sibling in alike)))
        if branch is not siblings[0]:
            return self._shown(branch)
        # The first takes all the rows that are not another's.
        return np.delete(rows, np.searchsorted(rows, np.concatenate([*map(self._shown, siblings[1:])])))

    def values(self, branch: Branch, value: str) -> tuple[Ints, pa.LargeStringArray]:
        """The elements that have a value, and their values.

        In `<order id="1"/><order><line/></order>`, the id goes to the second order if lines are read too. So an
        element with no rows is ambiguous.
        """
        assert branch.parent is not None
        if branch.children and not self._all_show(branch.parent):
            raise AmbiguousRowError(set().union(*branch.values.values()))
        holder, places = (
            (branch, self._owners[branch]) if branch.children else (branch.parent, self.rows[branch.parent])
        )
        column = self._batches[holder.path][branch.path + value]
        texts = column.cast(pa.large_string())
        if not column.null_count:
            return places, texts
        rows, (data, offsets) = np.flatnonzero(to_numpy(column.is_valid())), text_parts(texts)
        return places[rows], cut_texts(data, np.append(offsets[rows], offsets[-1]))  # a null has no bytes

    def _all_show(self, holder: Branch) -> bool:
        return sum(len(self._shown(child)) for child in holder.children.values()) == len(self.rows[holder])

    def _shown(self, branch: Branch) -> Ints:
        """The elements that show what they are, by rows below them or by values."""
        assert branch.parent is not None
        if branch not in self._shown_by_branch:
            if branch.children:
                places, shows = self._owners[branch], np.diff(self._owners[branch], prepend=0) > 0
            else:
                places, shows = self.rows[branch.parent], np.zeros(len(self.rows[branch.parent]), bool)
                for value in branch.values:
                    shows |= to_numpy(self._batches[branch.parent.path][branch.path + value].is_valid())
            self._shown_by_branch[branch] = places[shows]
        return self._shown_by_branch[branch]
