"""Dependencies: nodes that agree in some fields must agree in another."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from xarframe.plugin import Ints, to_numpy, to_texts
from xarframe.plugin.nodes import Batch, Expression, NodeReader
from xarframe_expectations.rules.base import (
    Number,
    Scope,
    Tally,
    Verdict,
    Violation,
    label,
    nodes_read,
    shown,
    values_at,
)
from xarframe_expectations.rules.comparing import Comparing, Groups, Merged, numbered, seen_at


class _Vote(NamedTuple):
    """The value that a group should have had, how many of its kind have it, how many are there, and one's place."""

    value: str
    votes: int
    total: int
    place: tuple[str, int] | None
    confidence: float


class Dependency(Comparing):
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
        merged = Merged([(number, tally.rest) for number, tally in tallies.items()], reader)
        if not len(merged.counts):
            return Verdict()
        keys, values, texts = merged.combined(len(self.fields)), merged.codes[-1], merged.texts[-1]
        pairs = numbered([keys, values])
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
            evidence += f"{', as' * (vote.votes > 1)} {seen_at(batch, node, vote.place)}" if vote.place else ""
            reason = (
                f"{label(batch, self.dependent.text, node)} is {shown(*values_at(batch, self.dependent, row))}, "
                f"but {self._figures(batch, row)} goes with {shown(vote.value)}{evidence}"
            )
            others = [
                other for field in self.fields * (not self.is_among_copies) for other in nodes_read(batch, field, row)
            ]
            absent = "" if own else self.dependent.text
            yield Violation(self, node, [*(own or [node]), *others], reason, None, vote.value, absent, vote.confidence)

    def _groups(self, batch: Batch) -> tuple[Groups, Ints, Ints]:
        (rows, codes), cells = self._keys(batch), batch.evaluate(self.dependent).cells
        lengths = cells.lengths()[rows]
        is_kept = (lengths == 1) | ((lengths == 0) & self.fills)
        rows, codes = rows[is_kept], [own[is_kept] for own in (*codes, cells.firsts()[rows])]
        groups, of_rows = self._grouped(batch, [*self.fields, self.dependent], rows, codes)
        return groups, rows, of_rows
