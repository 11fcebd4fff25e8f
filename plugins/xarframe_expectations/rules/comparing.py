"""What keys, references and dependencies share: they compare the nodes of all batches.

A batch sends its distinct combinations of values, so memory follows those and not the documents.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.plugin import Ints, offsets_of, renumbered
from xarframe.plugin.nodes import Batch, Expression, NodeReader, shared_codes
from xarframe_expectations.rules.base import (
    Number,
    Rule,
    Scope,
    label,
    shown,
    values_at,
)


class Groups(NamedTuple):
    """The distinct combinations in a batch, each with its count and the place of its first node.

    `scopes` has the node within which it is compared. A code is -1 for no value.
    """

    scopes: Ints
    codes: list[Ints]
    texts: list[pa.LargeStringArray]
    counts: Ints
    lines: Ints
    documents: Ints
    files: list[str]
    reopened: list[int]


class Merged:
    """The groups of all batches, one after another, with codes that they share."""

    def __init__(self, parts: Sequence[tuple[Number, Groups]], reader: NodeReader) -> None:
        self._parts, self._starts = parts, offsets_of(np.array([len(part.counts) for _, part in parts]))
        self.counts = np.concatenate([part.counts for _, part in parts]).astype(np.int64)
        self.codes, self.texts = list[Ints](), list[pa.LargeStringArray]()
        for field in range(len(parts[0][1].codes)):
            texts, shared = shared_codes(part.texts[field] for _, part in parts)
            own = (np.append(codes, -1)[part.codes[field]] for codes, (_, part) in zip(shared, parts, strict=True))
            self.codes.append(np.concatenate([*own]))
            self.texts.append(texts)
        order = {number: place for place, number in enumerate(dict.fromkeys(number for number, _ in parts))}
        scopes = []
        for number, part in parts:
            scopes.append(np.where(part.scopes < 0, -1, part.scopes.astype(np.int64) | order[number] << 32))
            for node in part.reopened:
                origin, first = reader.origin(number, node)
                scopes[-1][part.scopes == node] = first | order[origin] << 32
        self.scopes = np.concatenate(scopes)

    def combined(self, fields: int) -> Ints:
        """Equal for the groups that agree in their scope and in so many fields."""
        return numbered([self.scopes, *self.codes[:fields]])

    def place(self, group: int) -> tuple[str, int]:
        part, row = self._locate(group)
        own = self._parts[part][1]
        return own.files[own.documents[row]], int(own.lines[row])

    def by_batch(self, details: Mapping[int, Any]) -> dict[Number, dict[int, Any]]:
        found: dict[Number, dict[int, Any]] = {}
        for group, detail in details.items():
            part, row = self._locate(group)
            found.setdefault(self._parts[part][0], {})[row] = detail
        return found

    def _locate(self, group: int) -> tuple[int, int]:
        part = int(self._starts.searchsorted(group, "right")) - 1
        return part, group - int(self._starts[part])


def numbered(columns: Sequence[Ints]) -> Ints:
    """Numbers from 0, in the order of their first appearance, for the distinct rows."""
    return renumbered(packed_rows(columns))[0]


def packed_rows(columns: Sequence[Ints]) -> Ints:
    """One number for each row, of columns whose numbers start at -1."""
    packed, width = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        size = int(column.max(initial=0)) + 2
        if width * size >> 62:
            packed, column = (renumbered(own)[0].astype(np.int64) for own in (packed, column))
            width = size = len(packed) + 2
        packed, width = packed * size + column + 1, width * size
    return packed


def first_rows(numbers: Ints) -> Ints:
    """Where each number of `numbered` first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


class Comparing(Rule):
    def __init__(self, scope: Scope, fields: tuple[Expression, ...], within: str) -> None:
        super().__init__(scope)
        self.fields, self.within = fields, within

    def expressions(self) -> list[Expression]:
        return [*self.fields, *super().expressions()]

    def _where(self) -> str:
        return f" within each {self.within}" if self.within else ""

    def _names(self) -> str:
        return ", ".join(field.text for field in self.fields)

    def _keys(self, batch: Batch) -> tuple[Ints, list[Ints]]:
        """The rows that have one value in each field, and their codes."""
        cells = [batch.evaluate(field).cells for field in self.fields]
        rows = np.flatnonzero(np.all([self.applies(batch), *(own.lengths() == 1 for own in cells)], axis=0))
        return rows, [own.values[own.offsets[rows]] for own in cells]

    def _grouped(
        self, batch: Batch, fields: Sequence[Expression], rows: Ints, codes: list[Ints]
    ) -> tuple[Groups, Ints]:
        """Also the group of each of the rows."""
        table, nodes = batch.table, batch.select(fields[0].selector)[rows]
        scopes = self._scopes(batch, nodes)
        groups = numbered([scopes, *codes])
        firsts, texts = first_rows(groups), [batch.evaluate(field).texts for field in fields]
        counts, documents = np.bincount(groups), table.documents_of(nodes[firsts])
        counts, documents, lines = (_narrow(own) for own in (counts, documents, table.lines[nodes[firsts]]))
        own = [column[firsts] for column in codes]
        return Groups(scopes[firsts], own, texts, counts, lines, documents, table.files, [*table.reopened]), groups

    def _scopes(self, batch: Batch, nodes: Ints) -> Ints:
        table = batch.table
        if self.within == "parent":
            return table.parents[nodes]
        if self.within and len(table.documents) > 1:
            return table.documents[table.documents_of(nodes)]
        return np.full(len(nodes), 0 if self.within else -1, np.int32)

    def _figures(self, batch: Batch, row: int) -> str:
        node = int(batch.select(self.selector)[row])
        return ", ".join(f"{label(batch, one.text, node)} {shown(*values_at(batch, one, row))}" for one in self.fields)


def _narrow(numbers: Ints) -> Ints:
    return numbers.astype(np.min_scalar_type(-int(numbers.max(initial=0)) - 1))


def seen_at(batch: Batch, node: int, place: tuple[str, int]) -> str:
    is_here = batch.table.files[batch.table.documents_of(np.array([node], np.int32))[0]] == place[0]
    return f"on line {place[1]}" if is_here else f"in {place[0]}:{place[1]}"
