"""Keys and references."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from xarframe.plugin import Ints, to_texts
from xarframe.plugin.nodes import Batch, Expression, NodeReader, Selector
from xarframe_expectations.rules.base import (
    Number,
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
from xarframe_expectations.rules.comparing import Comparing, Groups, Merged, first_rows, packed_rows, seen_at


class Key(Comparing):
    def claim(self) -> str:
        return f"{self._names()} is a key{self._where()}"

    def tally(self, batch: Batch) -> Tally:
        keys = self._keys(batch)
        return Tally(len(keys[0]), rest=self._groups(batch, *keys)[0])

    def settle(self, tallies: Mapping[Number, Tally], reader: NodeReader) -> Verdict:
        merged = Merged([(number, tally.rest) for number, tally in tallies.items()], reader)
        keys = merged.combined(len(self.fields))
        first, groups = first_rows(keys)[keys], np.arange(len(keys))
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
                reason = f"the key {self._figures(batch, row)} is also {seen_at(batch, node, place)}"
                name = table.path(node).written.rpartition(":")[2]
                yield Violation(self, node, [suspect], reason, (int(table.parents[node]), name))
            seen.add(group)

    def _groups(self, batch: Batch, rows: Ints, codes: list[Ints]) -> tuple[Groups, Ints, Ints]:
        if self.within:  # a scope that lies in this batch and has no repeat is settled
            scopes = self._scopes(batch, batch.select(self.selector)[rows])
            ordered = np.sort(packed := packed_rows([scopes, *codes]))
            is_open = np.isin(packed, ordered[1:][ordered[1:] == ordered[:-1]]) | is_cut(batch.table, scopes)
            rows, codes = rows[is_open], [own[is_open] for own in codes]
        groups, of_rows = self._grouped(batch, self.fields, rows, codes)
        groups = groups if len(rows) else groups._replace(texts=[to_texts([])] * len(codes))
        return groups, rows, of_rows


class Reference(Comparing):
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
        merged = Merged([(number, tally.rest[side]) for side in (0, 1) for number, tally in tallies.items()], reader)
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

    def _groups(self, batch: Batch) -> tuple[Groups, Ints, Ints]:
        cells = batch.evaluate(self.fields[0]).cells
        applies = self.applies(batch)[cells.owners()]
        rows = cells.owners()[applies]
        groups, of_rows = self._grouped(batch, self.fields, rows, [cells.values[applies]])
        return groups, rows, of_rows
