"""Keys, references and dependencies, which compare the nodes of all batches.

A batch sends its distinct combinations of values, so memory follows those and not the documents.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.plugin import Ints, offsets_of, renumbered, to_numpy, to_texts
from xarframe.plugin.nodes import Batch, Expression, NodeReader, Selector, shared_codes
from xarframe_expectations.rules.base import (
    Number,
    Rule,
    Scope,
    Tally,
    Verdict,
    Violation,
    is_cut,
    label,
    nodes_read,
    shown,
    values_at,
)


class _Groups(NamedTuple):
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


class _Merged:
    """The groups of all batches, one after another, with codes that they share."""

    def __init__(self, parts: Sequence[tuple[Number, _Groups]], reader: NodeReader) -> None:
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
        return _combined([self.scopes, *self.codes[:fields]])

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


def _combined(columns: Sequence[Ints]) -> Ints:
    """Numbers from 0, in the order of their first appearance, for the distinct rows."""
    return renumbered(_packed(columns))[0]


def _packed(columns: Sequence[Ints]) -> Ints:
    """One number for each row, of columns whose numbers start at -1."""
    packed, width = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        size = int(column.max(initial=0)) + 2
        if width * size >> 62:
            packed, column = (renumbered(own)[0].astype(np.int64) for own in (packed, column))
            width = size = len(packed) + 2
        packed, width = packed * size + column + 1, width * size
    return packed


def _firsts(numbers: Ints) -> Ints:
    """Where each number of `_combined` first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


class _Comparing(Rule):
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
    ) -> tuple[_Groups, Ints]:
        """Also the group of each of the rows."""
        table, nodes = batch.table, batch.select(fields[0].selector)[rows]
        scopes = self._scopes(batch, nodes)
        groups = _combined([scopes, *codes])
        firsts, texts = _firsts(groups), [batch.evaluate(field).texts for field in fields]
        counts, documents = np.bincount(groups), table.documents_of(nodes[firsts])
        counts, documents, lines = (_narrow(own) for own in (counts, documents, table.lines[nodes[firsts]]))
        own = [column[firsts] for column in codes]
        return _Groups(scopes[firsts], own, texts, counts, lines, documents, table.files, [*table.reopened]), groups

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


def _at(batch: Batch, node: int, place: tuple[str, int]) -> str:
    is_here = batch.table.files[batch.table.documents_of(np.array([node], np.int32))[0]] == place[0]
    return f"on line {place[1]}" if is_here else f"in {place[0]}:{place[1]}"


class Key(_Comparing):
    def claim(self) -> str:
        return f"{self._names()} is a key{self._where()}"

    def tally(self, batch: Batch) -> Tally:
        keys = self._keys(batch)
        return Tally(len(keys[0]), rest=self._groups(batch, *keys)[0])

    def settle(self, tallies: Mapping[Number, Tally], reader: NodeReader) -> Verdict:
        merged = _Merged([(number, tally.rest) for number, tally in tallies.items()], reader)
        keys = merged.combined(len(self.fields))
        first, groups = _firsts(keys)[keys], np.arange(len(keys))
        repeats = np.flatnonzero((first != groups) | (merged.counts > 1)).tolist()
        details = {group: (first[group] == group, merged.place(first[group])) for group in repeats}
        exceptions = int(merged.counts.sum() - (first == groups).sum())
        return Verdict(sum(tally.matches for tally in tallies.values()), exceptions, details=merged.by_batch(details))

    def explain(self, batch: Batch, details: Any) -> Iterator[Violation]:
        _, rows, groups = self._groups(batch, *self._keys(batch))
        table, nodes, seen = batch.table, batch.select(self.selector), set[int]()
        is_wanted = np.isin(groups, list(details))
        for row, group in zip(rows[is_wanted].tolist(), groups[is_wanted].tolist(), strict=True):
            (has_first, place), node = details[group], int(nodes[row])
            if group in seen or not has_first:
                suspect = [*nodes_read(batch, self.fields[-1], row), node][0]
                reason = f"the key {self._figures(batch, row)} is also {_at(batch, node, place)}"
                name = table.path(node).written.rpartition(":")[2]
                yield Violation(self, node, [suspect], reason, (int(table.parents[node]), name))
            seen.add(group)

    def _groups(self, batch: Batch, rows: Ints, codes: list[Ints]) -> tuple[_Groups, Ints, Ints]:
        if self.within:  # a scope that lies in this batch and has no repeat is settled
            scopes = self._scopes(batch, batch.select(self.selector)[rows])
            ordered = np.sort(packed := _packed([scopes, *codes]))
            is_open = np.isin(packed, ordered[1:][ordered[1:] == ordered[:-1]]) | is_cut(batch.table, scopes)
            rows, codes = rows[is_open], [own[is_open] for own in codes]
        groups, of_rows = self._grouped(batch, self.fields, rows, codes)
        groups = groups if len(rows) else groups._replace(texts=[to_texts([])] * len(codes))
        return groups, rows, of_rows


class Reference(_Comparing):
    def __init__(self, scope: Scope, fields: tuple[Expression, ...], within: str, target: Expression) -> None:
        super().__init__(scope, fields, within)
        self.target = target

    def claim(self) -> str:
        return f"{self._names()} refers to {self.target.selector.text}{self._where()}"

    def needs(self) -> list[Selector | Expression]:
        return [*super().needs(), self.target.selector]

    def tally(self, batch: Batch) -> Tally:
        cells = batch.evaluate(self.target).cells
        targets = self._grouped(batch, [self.target], cells.owners(), [cells.values])[0]
        return Tally(0, rest=(self._groups(batch)[0], targets))

    def settle(self, tallies: Mapping[Number, Tally], reader: NodeReader) -> Verdict:
        merged = _Merged([(number, tally.rest[side]) for side in (0, 1) for number, tally in tallies.items()], reader)
        keys, sources = merged.combined(1), sum(len(tally.rest[0].counts) for tally in tallies.values())
        if sources == len(keys) and not self.within:  # the documents that they lead to are not here
            return Verdict()
        is_target = np.zeros(len(keys), bool)
        is_target[keys[sources:]] = True
        broken = np.flatnonzero(~is_target[keys[:sources]])
        details = merged.by_batch(dict.fromkeys(broken.tolist()))
        return Verdict(int(merged.counts[:sources].sum()), int(merged.counts[broken].sum()), details=details)

    def explain(self, batch: Batch, details: Any) -> Iterator[Violation]:
        found, rows, groups = self._groups(batch)
        (field,), nodes, is_wanted = self.fields, batch.select(self.selector), np.isin(groups, list(details))
        for row, group in zip(rows[is_wanted].tolist(), groups[is_wanted].tolist(), strict=True):
            node, value = int(nodes[row]), found.texts[0][found.codes[0][group]].as_py()
            read, values = nodes_read(batch, field, row), values_at(batch, field, row)
            suspect = read[values.index(value)] if len(read) == len(values) else [*read, node][0]
            where = " in this document" if self.within else ""
            reason = f"{label(batch, field.text, node)} is {shown(value)}, but no {self.target.selector.text}{where} is"
            yield Violation(self, node, [suspect], reason)

    def _groups(self, batch: Batch) -> tuple[_Groups, Ints, Ints]:
        cells = batch.evaluate(self.fields[0]).cells
        applies = self.applies(batch)[cells.owners()]
        rows = cells.owners()[applies]
        groups, of_rows = self._grouped(batch, self.fields, rows, [cells.values[applies]])
        return groups, rows, of_rows


class _Vote(NamedTuple):
    """The value that a group should have had, how many of its kind have it, how many are there, and one's place."""

    value: str
    votes: int
    total: int
    place: tuple[str, int] | None
    confidence: float


class Dependency(_Comparing):
    """Among the nodes that agree in the `fields`, the value in `table` is right, or else the first commonest."""

    vouches = True
    fills = False  # whether an absent value is an exception too
    is_among_copies = False  # of one record, which pass their errors on, and whose `fields` are beyond doubt

    def __init__(
        self, scope: Scope, fields: tuple[Expression, ...], within: str, dependent: Expression, table: Mapping[str, str]
    ) -> None:
        super().__init__(scope, fields, within)
        self.dependent, self.table = dependent, table

    def claim(self) -> str:
        return f"{self._names()} determines {self.dependent.text}{self._where()}"

    def expressions(self) -> list[Expression]:
        return [self.dependent, *super().expressions()]

    def tally(self, batch: Batch) -> Tally:
        return Tally(0, rest=self._groups(batch)[0])

    def settle(self, tallies: Mapping[Number, Tally], reader: NodeReader) -> Verdict:
        merged = _Merged([(number, tally.rest) for number, tally in tallies.items()], reader)
        if not len(merged.counts):
            return Verdict()
        keys, values, texts = merged.combined(len(self.fields)), merged.codes[-1], merged.texts[-1]
        pairs = _combined([keys, values])
        votes = np.bincount(pairs, merged.counts).astype(np.int64)[pairs] * (values >= 0)
        totals, most = np.bincount(keys, merged.counts * (values >= 0)).astype(np.int64), np.zeros(keys.max() + 1, int)
        np.maximum.at(most, keys, votes)
        winners, leading = np.zeros(len(most), np.int64), np.flatnonzero(votes == most[keys])[::-1]
        winners[keys[leading]] = leading
        is_wrong = (values != values[winners[keys]]) & ((values >= 0) | (most[keys] > 1))
        details = {}
        for group in np.flatnonzero(is_wrong).tolist():
            key, winner = keys[group], winners[keys[group]]
            confidence = (most[key] - votes[group] + 1) / (most[key] + votes[group] + 2)
            if self.is_among_copies:  # one of the two versions is wrong for sure
                confidence = most[key] / (most[key] + votes[group] + 1)
            else:  # a slip is seldom made twice, and leaves a clear majority
                confidence *= most[key] / totals[key] / max(votes[group], 1)
            value = texts[values[winner]].as_py()
            details[group] = _Vote(value, int(most[key]), int(totals[key]), merged.place(winner), float(confidence))
        if self.table:
            given = merged.texts[0].to_pylist()
            meant = [self.table.get(text) for text in given]
            places = to_numpy(pc.index_in(to_texts([text or "" for text in meant]), texts).fill_null(-2))
            is_listed = np.array([text is not None for text in meant])[merged.codes[0]]
            details = {group: vote for group, vote in details.items() if not is_listed[group]}
            for group in np.flatnonzero(is_listed & (values != places[merged.codes[0]])).tolist():
                details[group] = _Vote(str(meant[merged.codes[0][group]]), 0, 0, None, 1)
        exceptions = int(merged.counts[list(details)].sum())
        return Verdict(int(merged.counts.sum()), exceptions, details=merged.by_batch(details))

    def explain(self, batch: Batch, details: Any) -> Iterator[Violation]:
        _, rows, groups = self._groups(batch)
        nodes, is_wanted = batch.select(self.selector), np.isin(groups, list(details))
        for row, group in zip(rows[is_wanted].tolist(), groups[is_wanted].tolist(), strict=True):
            node, vote, own = int(nodes[row]), details[group], nodes_read(batch, self.dependent, row)[:1]
            evidence = f" in {vote.votes:,} of {vote.total:,} cases" * (vote.votes > 1)
            evidence += f"{', as' * (vote.votes > 1)} {_at(batch, node, vote.place)}" if vote.place else ""
            reason = (
                f"{label(batch, self.dependent.text, node)} is {shown(*values_at(batch, self.dependent, row))}, "
                f"but {self._figures(batch, row)} goes with {shown(vote.value)}{evidence}"
            )
            others = [
                other for field in self.fields * (not self.is_among_copies) for other in nodes_read(batch, field, row)
            ]
            absent = "" if own else self.dependent.text
            yield Violation(self, node, [*(own or [node]), *others], reason, None, vote.value, absent, vote.confidence)

    def _groups(self, batch: Batch) -> tuple[_Groups, Ints, Ints]:
        (rows, codes), cells = self._keys(batch), batch.evaluate(self.dependent).cells
        lengths = cells.lengths()[rows]
        is_kept = (lengths == 1) | ((lengths == 0) & self.fills)
        rows, codes = rows[is_kept], [own[is_kept] for own in (*codes, cells.firsts()[rows])]
        groups, of_rows = self._grouped(batch, [*self.fields, self.dependent], rows, codes)
        return groups, rows, of_rows
