"""`has`: which attributes and children an element has, and how often. And `closed`."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from xarframe.plugin import Ints, quoted
from xarframe.plugin.exporting import XSI, SpecError
from xarframe.plugin.nodes import Batch, Expression, NodePath, NodeReader, NodeTable, Place, Selector, nearest
from xarframe_expectations.rules.base import Number, Rule, Scope, Tally, Verdict, Violation, is_cut, local_name

TEXT, OTHERS = "text()", "..."
MISSING, REPEATED, UNKNOWN = "missing", "repeated", "unknown"

_NAME = r"[^\x00-@\[-^`{-\x7f][^\x00-,/:-@\[-^`{-\x7f]*"
_CHILD = re.compile(rf"(text\(\)|@?{_NAME}(?::{_NAME})?)(?:([?*+]?)|\{{(\d+)(,(\d*))?\}})")
_BOUNDS = {"": (1, 1), "?": (0, 1), "*": (0, math.inf), "+": (1, math.inf)}


class Child(NamedTuple):
    name: str
    least: float = 1
    most: float = 1

    def __str__(self) -> str:
        sign = next((sign for sign, bounds in _BOUNDS.items() if bounds == self[1:]), None)
        most = "" if self.most == self.least else "," if self.most == math.inf else f",{self.most}"
        return self.name + (f"{{{self.least}{most}}}" if sign is None else sign)


def read_children(text: str, place: Place) -> tuple[list[Child], bool]:
    """The children, and whether there may be others."""
    children: dict[str, Child] = {}
    words = list(re.finditer(r"(?:[^\s,{]|\{[^}]*\}?)+", text))
    for word in (word for word in words if word[0] != OTHERS):
        spot = place.narrowed(word.start(), len(word[0]))
        if not (match := _CHILD.fullmatch(word[0])):
            hint = "Write names as in `@id total note? line+ tag* point{2,4}`, and `...` if there may be others."
            raise SpecError(f"has: {quoted(word[0])} is no name with a count", spot, hint)
        name, sign, least, comma, most = match.groups()
        bounds = _BOUNDS[sign] if least is None else (int(least), int(most or least) if most or not comma else math.inf)
        if name in children or bounds[0] > bounds[1]:
            raise SpecError(f"has: {name} {'is named twice' if name in children else 'has an empty range'}", spot)
        children[name] = Child(name, *bounds)
    return list(children.values()), len(children) < len(words)


def _is_free(path: NodePath) -> bool:
    """Attributes such as xsi:schemaLocation and xsi:nil may stand anywhere."""
    return path.is_attribute and path.uri == XSI


class _Counts(NamedTuple):
    """A row for each child of the rule, and a column for each of its `nodes`."""

    nodes: Ints
    filled: Ints
    every: Ints
    unknown: Ints


class Has(Rule):
    """An empty node does not count towards the least number, as an empty value is no value."""

    def __init__(self, scope: Scope, children: Sequence[Child], is_open: bool) -> None:
        super().__init__(scope)
        self.children, self.is_open = children, is_open
        self._least, self._most = (np.array([child[side] for child in children], float)[:, None] for side in (1, 2))

    def claim(self) -> str:
        return " ".join(["has", *map(str, self.children), *[OTHERS] * self.is_open])

    def needs(self) -> list[Selector | Expression]:
        return [] if self.selector.is_plain and not self.scope.condition else super().needs()

    def child_for(self, path: NodePath) -> int | None:
        return next((index for index, child in enumerate(self.children) if child.name in path.names), None)

    def tally(self, batch: Batch) -> Tally:
        table = batch.table
        nodes, filled, every, unknown = self._counts(batch)
        cut = np.flatnonzero(is_cut(table, nodes))
        kinds, exceptions = self._judged(*(np.delete(own, cut, 1) if len(cut) else own for own in (filled, every)))
        kinds.update((UNKNOWN, table.path(node).written) for node in unknown.tolist())
        rest = [(int(nodes[row]), filled[:, row].copy(), every[:, row].copy()) for row in cut]
        return Tally(len(nodes) - len(cut), exceptions + len(unknown), kinds, rest)

    def settle(self, tallies: Mapping[Number, Tally], reader: NodeReader) -> Verdict:
        """An element that was cut has its children in several batches."""
        verdict, totals = super().settle(tallies, reader), dict[tuple[Number, int], Ints]()
        for number, tally in tallies.items():
            for node, *counts in tally.rest:
                origin = reader.origin(number, node)
                totals[origin] = totals.get(origin, 0) + np.array(counts)
        verdict.matches += len(totals)
        for (number, node), (filled, every) in totals.items():
            kinds, exceptions = self._judged(filled[:, None], every[:, None])
            if exceptions:
                verdict.exceptions += exceptions
                verdict.kinds += kinds
                verdict.details[number] = (verdict.details.get(number) or {}) | {node: (filled, every)}
        return verdict

    def explain(self, batch: Batch, details: Any) -> Iterator[Violation]:
        table = batch.table
        nodes, filled, every, unknown = self._counts(batch)
        is_judged = ~is_cut(table, nodes)
        for node, totals in (details or {}).items():
            row = np.searchsorted(nodes, node)
            (filled[:, row], every[:, row]), is_judged[row] = totals, True
        is_missing = (filled < self._least) & is_judged
        for node in unknown.tolist():
            parent, name = int(table.parents[node]), table.path(node).written
            row = np.searchsorted(nodes, parent)
            lacking = [index for index in np.flatnonzero(is_missing[:, row]).tolist() if not every[index, row]]
            names = [self.children[index].name for index in lacking]
            meant = nearest(name, names, 1, 0.3) or nearest(name, [child.name for child in self.children], 1, 0.75)
            reason = f"unknown {_kind(name)}"
            if meant and meant[0] in names:  # one fault, not two
                is_missing[lacking[names.index(meant[0])], row] = False
            reason += f", and {meant[0]} is missing" if meant and meant[0] in names else ""
            reason += f"; did you mean {meant[0]}?" if meant and meant[0] not in names else ""
            yield Violation(self, parent, [node], reason, (parent, local_name([*meant, name][0])))
        for index, row in np.argwhere(is_missing | ((every > self._most) & is_judged)).tolist():
            yield self._miscounted(table, int(nodes[row]), self.children[index], filled[index, row], every[index, row])

    def _miscounted(self, table: NodeTable, parent: int, child: Child, filled: int, every: int) -> Violation:
        own = table.on(path for path in table.path(parent).children if child.name in path.names)
        own = own[slice(*np.searchsorted(own, np.array([parent, table.ends[parent]], own.dtype)))]
        if every > child.most:
            extra = own[int(child.most) if len(own) == every else len(own) :]
            suspect, reason = [*extra, parent][0], f"occurs {every:,} times, but may at most {_times(child.most)}"
        elif every >= child.least:
            suspect, reason = [*own[table.is_empty(own)], parent][0], "is empty"
        else:
            suspect = parent
            reason = f"occurs {_times(filled)}, but must at least {_times(child.least)}" if filled else "is missing"
        name = f"the value of {table.path(parent).written}" if child.name == TEXT else child.name
        concerned = local_name(table.path(parent).written if child.name == TEXT else child.name)
        return Violation(self, parent, [int(suspect)], f"{name} {reason}", (parent, concerned))

    def _counts(self, batch: Batch) -> _Counts:
        table, nodes, applies = batch.table, batch.select(self.selector), self.applies(batch)
        nodes = nodes if applies.all() else nodes[applies]
        filled, every = np.zeros((2, len(self.children), len(nodes)), np.int32)
        rows, unknown = np.full(len(table), -1, np.int32), [np.empty(0, np.int32)]
        rows[nodes] = np.arange(len(nodes))
        for path in (child for own in table.paths_among(nodes) for child in own.children):
            below = table.on([path])
            if len(table.reopened) and path.depth <= len(table.reopened):  # those were counted in an earlier batch
                below = below[~np.isin(table.parents[below] if path.is_attribute else below, table.reopened)]
            owners = rows.take(table.parents.take(below))
            if owners.min(initial=0) < 0:
                below, owners = below[owners >= 0], owners[owners >= 0]
            if (index := self.child_for(path)) is not None:
                counts = np.bincount(owners, minlength=len(nodes))
                every[index] += counts
                filled[index] += counts
                if len(empty := np.flatnonzero(table.is_empty(below))):
                    np.subtract.at(filled[index], owners[empty[~is_cut(table, below[empty])]], 1)
            elif not self.is_open and not _is_free(path):
                unknown.append(below)
        for index in (index for index, child in enumerate(self.children) if child.name == TEXT):
            filled[index] = table.has_text(nodes)
        return _Counts(nodes, filled, every, np.sort(np.concatenate(unknown)))

    def _judged(self, filled: Ints, every: Ints) -> tuple[Counter[tuple[str, str]], int]:
        faults = {MISSING: filled < self._least, REPEATED: every > self._most}
        kinds = {
            (kind, child.name): int(count)
            for kind, found in faults.items()
            for child, count in zip(self.children, found.sum(axis=1), strict=True)
            if count
        }
        return Counter(kinds), int((faults[MISSING] | faults[REPEATED]).any(axis=0).sum())


class Closed(Rule):
    def __init__(self, scope: Scope, contents: Sequence[Has]) -> None:
        super().__init__(scope)
        self.contents = contents

    def claim(self) -> str:
        return "an element with no `has` holds only text"

    def needs(self) -> list[Selector | Expression]:
        return []

    def tally(self, batch: Batch) -> Tally:
        plain, unknown = self._found(batch)
        return Tally(len(batch.table.on(plain)) or len(batch.table.documents), len(unknown))

    def explain(self, batch: Batch, details: Any) -> Iterator[Violation]:
        for node in self._found(batch)[1].tolist():
            parent, name = int(batch.table.parents[node]), batch.table.path(node).written
            child = (parent, local_name(batch.table.path(parent).written))
            yield Violation(self, parent, [node], f"unknown {_kind(name)}", child)

    def _found(self, batch: Batch) -> tuple[list[NodePath], Ints]:
        table = batch.table
        described = [(path, has) for has in self.contents for path in table.paths_among(batch.select(has.selector))]
        named = {child for path, has in described for child in path.children if has.child_for(child) is not None}
        plain = [path for path in named - {path for path, _ in described} if not path.is_attribute]
        unknown = table.on(child for path in plain for child in path.children if not _is_free(child))
        return plain, unknown[~np.isin(unknown, table.reopened)]


def _kind(name: str) -> str:
    return f"{'attribute' if name.startswith('@') else 'element'} {name}"


def _times(count: float) -> str:
    return "once" if count == 1 else f"{count:,.0f} times"
