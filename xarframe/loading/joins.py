"""Turns a join tree into rows and integer keys.

A join stays among the documents that one source document reaches. A *scope* is a class of source
documents that reach the same files for a variable and all below it. The variable has a row for each
subtree in each scope, and the scope is part of each key. Nearly always a subtree has just one row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from xarframe.columns.arrays import Ints, Mask, renumbered
from xarframe.columns.matches import composite_keys
from xarframe.columns.packed import PackedColumn
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column, shared_codes
from xarframe.dataset.tables import Link
from xarframe.errors import InputError
from xarframe.expressions.failures import EvaluationError, unusable
from xarframe.loading.corpus import BadValues, Corpus
from xarframe.query.model import ColumnRequest, JoinTree, Node, Origin
from xarframe.query.terms.model import Derived, stage_of
from xarframe.runtime.run import Run

_BYTES_PER_KEY = 48


class Derivations(Protocol):
    def derived(self, request: Derived) -> PackedColumn: ...

    def error(self, request: Derived, row: int, error: EvaluationError | None) -> InputError: ...


@dataclass(frozen=True)
class Rows:
    """The rows of a node. Row `r` is subtree `subtrees[r]`, or subtree `r` if that is None.

    The last `empties` rows have the subtree -1. They hold what fields give where the variable is empty.
    """

    node: Node
    corpus: Corpus
    subtrees: Ints | None
    link: Link | None = None
    empties: int = 0
    is_required: bool = False  # by a condition that has gone into the link
    derivations: Derivations | None = None

    def __len__(self) -> int:
        return self.corpus.size(self.node.variable) if self.subtrees is None else len(self.subtrees)

    def column(self, request: ColumnRequest) -> PackedColumn:
        if isinstance(request, Derived):
            assert self.derivations is not None
            return self.derivations.derived(request)
        column = self.corpus.column(request)
        column = column if self.subtrees is None else column.take(self.subtrees[: len(self) - self.empties])
        return replace(column, lengths=np.pad(column.lengths, (0, self.empties))) if self.empties else column

    def all_of(self, request: ColumnRequest) -> PackedColumn:
        """With the subtrees that were left out, as far as it was worked out for them."""
        return self.column(request) if isinstance(request, Derived) else self.corpus.column(request)

    def subtree_numbers(self) -> Ints:
        return np.arange(len(self), dtype=np.int32) if self.subtrees is None else self.subtrees

    def meeting_conditions(self, conditions: Sequence[ColumnRequest] | None = None) -> Mask:
        """By default, those that one subtree answers.

        A row on which a condition failed stays, so that the failure counts if nothing else drops it.
        """
        mask = np.ones(len(self), bool)
        for request in (
            [one for one in self.node.conditions if stage_of(one) == 0] if conditions is None else conditions
        ):
            column = self.column(request)
            meets = column.filled()
            meets[column.faulty] = True
            mask &= meets
        return mask

    def require_no_faults(self, requests: Sequence[ColumnRequest], among: Mask | None = None) -> None:
        for request in requests:
            faulty = self.column(request).faulty if len(self.all_of(request).faulty) else np.empty(0, np.int64)
            if len(faulty := faulty if among is None else faulty[among[faulty]]):
                self.reject(request, faulty)

    def reject(self, request: ColumnRequest, rows: Ints, found: Column | None = None, needed: str = "") -> None:
        """The request failed on some rows, or gave the texts `found` where something else is `needed`."""
        text = None if found is None else found.texts[found.cells.values[0]].as_py()
        if (listed := self.corpus.bad_values) is None:
            raise self.error(request, rows[0], text and unusable(text, needed, request.expr))
        if found is None:
            found = Column.from_lists([[]] * len(rows))
            expected = f"a value that {request.expr.text} can use (at first, {self.error(request, rows[0]).message})"
        else:
            expected = f"{needed} in {request.expr.text}"
        if not any(fault.expected == expected and fault.locator.variable == self.node.variable for fault in listed):
            locator, real = self.corpus.locator(self.node.variable, self.subtrees), rows < len(self) - self.empties
            listed.append(
                BadValues(locator, rows[real], len(self) - self.empties, expected, found.take(np.flatnonzero(real)))
            )

    def error(self, request: ColumnRequest, row: int, error: EvaluationError | None = None) -> InputError:
        if isinstance(request, Derived) and self.derivations:
            return self.derivations.error(request, row, error)
        return self.corpus.readings[request.variable.origin].error(request, self.subtree_numbers()[row], error)

    def only(self, keep: Mask, kept_parents: Mask) -> "Rows":
        link = self.link and replace(
            self.link,
            parent_keys=self.link.parent_keys.only_rows(kept_parents),
            keys=self.link.keys.only_rows(keep),
        )
        return replace(self, subtrees=self.subtrees if keep.all() else self.subtree_numbers()[keep], link=link)


@dataclass(frozen=True)
class _Scopes:
    of_source: Ints
    sources: Ints  # one source document for each scope
    sizes: Ints  # the rows in each scope

    def of_rows(self, coarser: "_Scopes") -> Ints:
        return np.repeat(coarser.of_source[self.sources], self.sizes)


def join_rows(tree: JoinTree, corpus: Corpus, run: Run) -> list[Rows]:
    """The rows of each node, with the link to its parent's."""
    origins: dict[int, set[Origin]] = {node.link: set() for node in tree}
    for node in reversed(tree):
        origins[node.link].add(node.variable.origin)
        if node.parent >= 0:
            origins[tree[node.parent].link] |= origins[node.link]
    scoped = [_scoped_rows(node, origins[node.link], corpus, run) for node in tree]
    rows, scopes = [rows for rows, _ in scoped], [scopes for _, scopes in scoped]
    for number in dict.fromkeys(node.link for node in tree[1:]):
        members = [index for index, node in enumerate(tree) if index and node.link == number]
        sides = [tree[members[0]].parent, *members]
        parts = _key_parts([rows[side] for side in sides])
        is_plain_nesting = not tree[members[0]].keys and all(rows[side].subtrees is None for side in sides)
        if len(scopes[members[0]].sources) > 1 and not is_plain_nesting:
            width = len(scopes[members[0]].sources)
            parts.append([Ragged.from_singles(scopes[side].of_rows(scopes[members[0]]), width) for side in sides])
        parent_keys, *keys = _combined(parts, run)
        for member, key in zip(members, keys, strict=True):
            rows[member] = replace(rows[member], link=Link(sides[0], parent_keys, key, number, tree[member].join_text))
    for child in rows[1:]:
        child.require_no_faults(child.node.keys, child.meeting_conditions())
        parent = rows[child.node.parent]
        parent.require_no_faults(child.node.parent_keys, parent.meeting_conditions())
    return rows


def _scoped_rows(node: Node, origins: set[Origin], corpus: Corpus, run: Run) -> tuple[Rows, _Scopes]:
    files = corpus.files[node.variable.origin]
    of_source = files.of_source
    for origin in origins:
        of_source, _ = renumbered(of_source.astype(np.int64) * len(of_source) + corpus.files[origin].of_source)
    sources = np.unique(of_source, return_index=True)[1]
    documents = files.members.take(files.of_source[sources])
    before = corpus.readings[node.variable.origin].rows_before_roots(node.variable)
    scopes = _Scopes(of_source, sources, documents.sums(np.diff(before)))
    if np.array_equal(documents.values, np.arange(files.members.width)):
        return Rows(node, corpus, None), scopes
    advice = "Its subtrees are needed once for each source document. Reorder the variables, so that it comes last."
    run.check_memory(float(scopes.sizes.sum()) * _BYTES_PER_KEY, f"joining {node.variable.name}", advice)
    subtrees = Ragged(before, np.arange(before[-1], dtype=np.int32), int(before[-1]))
    return Rows(node, corpus, subtrees.take(documents.values).values), scopes


def _key_parts(sides: list[Rows]) -> list[list[Ragged]]:
    """For each `=` of a join, the values on each side, the parent's first, in shared codes."""
    parent, *children = sides
    if not children[0].node.keys:
        inner = parent if parent.node.variable.outer == children[0].node.variable else children[0]
        selected = inner.corpus.readings[inner.node.variable.origin].selected[inner.node.variable]
        around = selected.owners()[inner.subtree_numbers()]
        return [
            [
                Ragged.from_singles(around if side is inner else side.subtree_numbers(), len(selected.counts))
                for side in sides
            ]
        ]
    parts = []
    for requests in zip(children[0].node.parent_keys, *(child.node.keys for child in children), strict=True):
        columns = [side.column(request).unpacked() for side, request in zip(sides, requests, strict=True)]
        texts, codes = shared_codes(column.texts for column in columns)
        parts.append([column.cells.recoded(code, len(texts)) for column, code in zip(columns, codes, strict=True)])
    return parts


def _combined(parts: list[list[Ragged]], run: Run) -> list[Ragged]:
    """For each side, a key for every way to take one value from each part."""
    keys = parts[0]
    for part in parts[1:]:
        lengths = [key.lengths() * values.lengths() for key, values in zip(keys, part, strict=True)]
        size = float(sum(side.sum() for side in lengths)) * _BYTES_PER_KEY
        run.check_memory(size, "the composite keys of this join", "Join on fewer lists of values.")
        keys = composite_keys(keys, part)
    return [key if key.longest() <= 1 else Ragged.union([key]) for key in keys]
