"""The documents to learn from, or a part of them, as a tree of paths with a column for each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.plugin import Ints, Mask, to_arrow, to_texts
from xarframe.plugin.exporting import XML, XSI
from xarframe.plugin.nodes import Batch, NodePath, NodeReader, shared_codes

MOST_CHILDREN, DEEPEST = 500, 14

_MOST_PATHS = 3_000
_STRAY_REPEATS = 0.03  # so few may be errors
_BULK, _BULK_SHARE = 8, 0.7
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")

Steps = tuple[str, ...]  # a name that needs a prefix is {namespace}name


class _Part(NamedTuple):
    """The nodes of one batch on one path. `parents` are rows of the part above."""

    prefix: str
    parents: Ints
    is_filled: Mask
    is_whole: Mask
    has_elements: Mask
    codes: Ints
    texts: pa.LargeStringArray


@dataclass(eq=False)
class Path:
    """A row for each node. `parents` are rows of the parent, and `codes` places in `texts`, or -1 for no value."""

    name: str
    parent: "Path | None"
    parents: Ints
    is_filled: Mask
    is_whole: Mask
    has_elements: Mask
    codes: Ints
    texts: pa.LargeStringArray
    documents: Ints
    children: list["Path"] = field(default_factory=list)
    is_listed: bool = True  # whether it has all its children here

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def text(self) -> str:
        return f"{self.parent.text.rstrip('/')}/{self.name}" if self.parent else "/"

    @property
    def is_attribute(self) -> bool:
        return self.name.startswith("@")

    @cached_property
    def words(self) -> set[str]:
        return {word.lower() for word in _WORD.findall(self.name.rpartition(":")[2])}

    def only(self, rows: Mask, called: str) -> "Path":
        """With the values of some rows alone."""
        used, codes = np.unique(np.append(np.where(rows, self.codes, -1), -1), return_inverse=True)
        part = replace(self, codes=codes[:-1] - 1, texts=self.texts.take(to_arrow(used[1:])), name=called)
        part.records = self.records
        return part

    def lineage(self) -> list["Path"]:
        """From the root element down to this."""
        return [*self.parent.lineage(), self] if self.parent else []

    def walk(self) -> Iterator["Path"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def steps_from(self, other: "Path") -> str:
        return "/".join(path.name for path in self.lineage()[len(other.lineage()) :]) or "."

    def rows_in(self, ancestor: "Path") -> Ints:
        """For each row, that of an ancestor."""
        if self is ancestor or not self.parent:
            return np.arange(len(self))
        return self.parents if self.parent is ancestor else self.parent.rows_in(ancestor)[self.parents]

    @cached_property
    def counts(self) -> Ints:
        """How many each row of the parent has."""
        return np.bincount(self.parents, minlength=len(self.parent or ()))

    @cached_property
    def repeats(self) -> bool:
        return bool((self.counts > 1).sum() > _STRAY_REPEATS * (self.counts > 0).sum())

    @cached_property
    def is_container(self) -> bool:
        """Whether it only wraps records, as the root of a feed does."""
        if not self.parent or not self.parent.is_container or self.repeats:
            return not self.parent
        below = (path for path in self.walk() if path.repeats and not any(p.repeats for p in path.lineage()[:-1]))
        bulk = [path for path in below if len(path) >= _BULK * len(self)]
        return sum(path.size for path in bulk) >= _BULK_SHARE * self.size

    @cached_property
    def size(self) -> int:
        return len(self) + sum(child.size for child in self.children)

    @cached_property
    def record(self) -> "Path":
        """The path of the records that its nodes lie in, or are. Around those, each node is its own."""
        return self if not self.parent or self.parent.is_container else self.parent.record

    def units(self, rows: Ints | Mask) -> int:
        """In how many records some rows lie. Those are what is taken to be independent."""
        return int(np.count_nonzero(np.diff(self.records[rows], prepend=-1)))

    @cached_property
    def records(self) -> Ints:
        """For each row, that of its record."""
        return self.rows_in(self.record)


class Sample(NamedTuple):
    top: Path
    namespaces: dict[str, str]
    share: float

    @property
    def records(self) -> int:
        return sum(len(path) for path in self.top.walk() if path.record is path and not path.is_container)

    @staticmethod
    def of(reader: NodeReader, most_bytes: int) -> "Sample":
        """All of the documents if they are small, and else the start of every batch."""
        share = min(1, most_bytes / (reader.size or 1))
        batches = [*reader.map(_parts, share).values()]
        documents = np.cumsum(np.concatenate([are_new for are_new, _ in batches])) - 1
        parts, namespaces = [own for _, own in batches], dict([XML])
        below: dict[Steps, list[Steps]] = {}
        for steps in filter(None, dict.fromkeys(steps for own in parts for steps in own)):
            below.setdefault(steps[:-1], []).append(steps)
        top = _merged((), None, parts, namespaces)
        top.documents, pending = documents, list[tuple[Steps, Path]]([((), top)])
        for steps, path in pending:
            children = below.get(steps, [])
            path.is_listed = not children or (len(children) <= MOST_CHILDREN and len(steps) < DEEPEST)
            path.is_listed &= not children or len(pending) < _MOST_PATHS
            for own in children if path.is_listed else ():
                path.children.append(_merged(own, path, parts, namespaces))
                pending.append((own, path.children[-1]))
        del namespaces[XML[0]]
        return Sample(top, namespaces, share)


def _parts(batch: Batch) -> tuple[Mask, dict[Steps, _Part]]:
    """Which of its documents begin in it, and its nodes by path."""
    table, steps_of, alike = batch.table, dict[NodePath, Steps](), dict[Steps, list[NodePath]]()
    for path in table.paths:
        if path.parent and (path.parent not in steps_of or path.depth > DEEPEST + 1 or path.uri == XSI):
            continue
        steps_of[path] = (*steps_of[path.parent], _step(path)) if path.parent else ()
        if len(alike) < 2 * _MOST_PATHS or steps_of[path] in alike:
            alike.setdefault(steps_of[path], []).append(path)
    rows, parts = np.zeros(len(table) + 1, np.int32), {}
    is_cut = np.zeros(len(table), bool)
    is_cut[table.reopened] = is_cut[table.left_open] = True
    for steps, paths in alike.items():
        nodes = table.on(paths)
        if paths[0].is_attribute and len(table.reopened):
            nodes = nodes[~np.isin(table.parents[nodes], table.reopened)]
        rows[nodes], values = np.arange(len(nodes)), table.values(nodes)
        prefix = paths[0].written.lstrip("@").rpartition(":")[0]
        facts = (~table.is_empty(nodes) | is_cut[nodes], ~is_cut[nodes], table.has_elements(nodes))
        parts[steps] = _Part(prefix, rows[table.parents[nodes]], *facts, values.cells.firsts(), values.texts)
    return ~np.isin(table.documents, table.reopened), parts


def _step(path: NodePath) -> str:
    return path.names[0] if ":" not in path.names[0] else path.names[-1].replace("Q{", "{", 1)


def _merged(steps: Steps, parent: Path | None, batches: Sequence[dict[Steps, _Part]], prefixes: dict[str, str]) -> Path:
    sizes = [len(own[steps[:-1]].parents) if steps[:-1] in own else 0 for own in batches]
    starts = [start for start, own in zip(np.cumsum([0, *sizes]), batches, strict=False) if steps in own]
    parts = [own[steps] for own in batches if steps in own]
    texts, shared = shared_codes(part.texts for part in parts) if parent else (to_texts([]), [])
    codes = [np.append(own, -1)[part.codes] for own, part in zip(shared, parts, strict=False)] or [np.empty(0, int)]
    parents = np.concatenate([part.parents + start for part, start in zip(parts, starts, strict=True)])
    is_filled, is_whole, has_elements = (np.concatenate([part[fact] for part in parts]) for fact in (2, 3, 4))
    name = _named(steps[-1], parts[0].prefix, prefixes) if steps else ""
    documents = parent.documents[parents] if parent else parents
    return Path(name, parent, parents, is_filled, is_whole, has_elements, np.concatenate(codes), texts, documents)


def _named(step: str, written: str, prefixes: dict[str, str]) -> str:
    """With one prefix for each namespace, whatever the documents call it."""
    if not (match := re.fullmatch(r"(@?)\{(.*)\}(.*)", step, re.S)):
        return step
    if match[2] not in prefixes.values():
        prefixes[written if written not in prefixes else f"{written}{len(prefixes)}"] = match[2]
    return f"{match[1]}{next(prefix for prefix, uri in prefixes.items() if uri == match[2])}:{match[3]}"
