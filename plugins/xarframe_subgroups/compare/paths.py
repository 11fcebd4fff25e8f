"""All elements and attributes of both sides, as a column for each path."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from xarframe.plugin import Column, Ints, Mask, to_texts
from xarframe.plugin.nodes import Batch, NodePath, NodeReader
from xarframe_subgroups.compare.columns import stacked

_LONGEST_VALUE = 80
_Key = tuple[tuple[str, str], ...]  # each step's namespace and local name, as prefixes may differ


@dataclass(eq=False)
class Path:
    """Its nodes in document order, the old ones first. `parents` has their parents' numbers on the `parent` path.

    Documents have the path with no parent.
    """

    name: str
    parent: "Path | None"
    parents: Ints
    is_new: Mask
    values: Column | None = None
    children: list["Path"] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.is_new)

    @property
    def text(self) -> str:
        return self.steps_from(None)

    @property
    def repeats(self) -> bool:
        return bool((self.parents[1:] == self.parents[:-1]).any())

    def steps_from(self, above: "Path | None") -> str:
        names, path = [], self
        while path is not above and path.parent is not None:
            names.append(path.name)
            path = path.parent
        return "/" * (path is not above) + "/".join(reversed(names))

    def owners(self, above: "Path") -> Ints:
        """For each node, the one of that path in which it lies."""
        numbers, path = np.arange(len(self)), self
        while path is not above and path.parent is not None:
            numbers, path = path.parents[numbers], path.parent
        return numbers

    def descendants(self) -> Iterator["Path"]:
        pending = self.children[::-1]
        while pending:
            yield (path := pending.pop())
            pending += path.children[::-1]


class _Part(NamedTuple):
    """A batch's nodes on one path, but for one that began earlier, which as a parent has the number -1."""

    name: str
    parents: Ints
    values: Column | None


def read_paths(old: NodeReader, new: NodeReader, with_values: bool) -> Path:
    parts: dict[_Key, list[tuple[_Part, bool]]] = {}
    sizes: dict[_Key, int] = {}
    for reader in (old, new):
        for batch in reader.map(partial(_parts_of, with_values)).values():
            for key, part in batch.items():
                moved = part._replace(parents=part.parents + sizes.get(key[:-1], 0))
                parts.setdefault(key, []).append((moved, reader is new))
            sizes |= {key: sizes.get(key, 0) + len(part.parents) for key, part in batch.items()}
    paths: dict[_Key, Path] = {}
    for key in sorted(parts, key=len):
        pieces, sides = zip(*parts.pop(key), strict=True)
        is_new = np.repeat(sides, [len(part.parents) for part in pieces])
        values = stacked([part.values for part in pieces if part.values]) if with_values else None
        parent = paths[key[:-1]] if key else None
        path = Path(pieces[0].name, parent, np.concatenate([part.parents for part in pieces]), is_new, values)
        if parent is not None:
            if any(sibling.name == path.name for sibling in parent.children):
                path.name = f"{'@' * path.name.startswith('@')}Q{{{key[-1][0]}}}{key[-1][1].removeprefix('@')}"
            parent.children.append(path)
        paths[key] = path
    return paths[()]


def _parts_of(with_values: bool, batch: Batch) -> dict[_Key, _Part]:
    table, keys = batch.table, list[_Key]()
    alike: dict[_Key, list[NodePath]] = {}
    for path in table.paths:
        local = "@" * path.is_attribute + path.written.removeprefix("@").rpartition(":")[2]
        keys.append((*keys[path.parent.number], (path.uri, local)) if path.parent else ())
        alike.setdefault(keys[-1], []).append(path)
    is_repeated = np.zeros(len(table), bool)  # from the batch before, as are the attributes of such an element
    is_repeated[table.reopened] = True
    numbers, parts = np.full(len(table), -1, np.int32), {}
    for key, paths in alike.items():
        nodes = table.on(paths)
        nodes = nodes[~is_repeated[table.parents[nodes] if paths[0].is_attribute else nodes]]
        numbers[nodes] = np.arange(len(nodes))
        values = _abridged(table.values(nodes)) if with_values else None
        parts[key] = _Part(paths[0].names[0] if key else "", numbers[table.parents[nodes]], values)
    return parts


def _abridged(values: Column) -> Column:
    """Long texts are all alike here, and would fill the memory."""
    is_long = pc.greater(pc.binary_length(values.texts), _LONGEST_VALUE)
    if not is_long.true_count:
        return values
    return stacked([Column(values.cells, pc.if_else(is_long, to_texts(["(a long text)"])[0], values.texts))])
