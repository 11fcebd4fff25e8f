"""Counts all templates for one activating item against every other item at once.

It also counts what chance would give: the records that would meet a rule if each one's steps were shuffled.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xarframe.plugin import Floats, Ints, Mask, Ragged, Sequences, offsets_of
from xarframe_sequences.declare.templates import ALTERNATELY, DIRECTLY, EVENTUALLY, NUMBERS, TEMPLATES
from xarframe_sequences.options import TemplateName


class Counted(NamedTuple):
    """Rules, as numbers of `TEMPLATES` and items. `partners` is -1 where a template has one item."""

    templates: Ints
    items: Ints
    partners: Ints
    counts: Ints
    activations: Ints
    expected: Floats

    @staticmethod
    def of(*columns: ArrayLike) -> "Counted":
        """A single number stands for a whole column."""
        return Counted._make(np.broadcast_arrays(*columns))

    @staticmethod
    def stacked(parts: list["Counted"]) -> "Counted":
        nothing = Counted.of(0, 0, 0, 0, 0, [])
        return Counted._make(map(np.concatenate, zip(nothing, *parts, strict=True)))

    def take(self, rows: Ints | Mask) -> "Counted":
        return Counted._make(column[rows] for column in self)


class Counter:
    """Reads the records forwards. For the templates that look back, it gets them reversed.

    An entry is an item in a step, and a run is all entries of one item in one record.
    """

    def __init__(self, sequences: Sequences, looks_back: bool) -> None:
        if looks_back:
            items = sequences.items.take(np.arange(len(sequences.items))[::-1])
            sequences = replace(sequences, offsets=sequences.offsets[-1] - sequences.offsets[::-1], items=items)
        self._looks_back, self._width = looks_back, sequences.items.width
        self._lengths = np.diff(sequences.offsets)
        steps = sequences.items.owners()
        records = sequences.records[steps]
        keys = records * np.int64(self._width) + sequences.items.values
        order = np.argsort(keys, kind="stable")
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        self._positions = (steps - sequences.offsets[records])[order]
        self._previous = np.roll(self._positions, 1)  # the position of the entry before it in its run
        self._previous[firsts] = 0
        self._entries = Ragged(np.append(firsts, len(keys)), np.arange(len(keys), dtype=np.int32), len(keys))
        self._sizes, self._items, self._records = (
            self._entries.lengths(),
            sequences.items.values[order[firsts]],
            records[firsts],
        )
        self._runs = Ragged.from_lengths(
            np.bincount(self._records, minlength=len(sequences)), np.arange(len(firsts)), len(firsts)
        )
        self._runs_of_items = Ragged.from_singles(self._items, self._width).transposed()
        self._log_factorials = np.append(0, np.cumsum(np.log(np.arange(1, 2 * self._lengths.max(initial=0) + 1))))
        self.frequencies = self._runs_of_items.lengths()

    def rules_of(self, item: int, min_count: int, partners: Mask) -> Counted:
        own, parts = self._runs_of_items.row(item), []
        for name, counts, expected in self._with_partners(own):
            others = np.flatnonzero((counts >= min_count) & partners)
            others = others[others != item]
            parts.append(Counted.of(NUMBERS[name], item, others, counts[others], len(own), expected[others]))
        for name, count, activations, chance in self._alone(own):
            if count >= min_count:
                parts.append(Counted.of(NUMBERS[name], item, -1, [count], activations, chance))
        return Counted.stacked(parts)

    def _alone(self, own: Ints) -> Iterator[tuple[TemplateName, int, int, float]]:
        lengths, sizes = self._lengths[self._records[own]], self._sizes[own]
        is_last = self._positions[self._entries.offsets[own + 1] - 1] == lengths - 1
        yield "first" if self._looks_back else "last", int(is_last.sum()), len(self._lengths), (sizes / lengths).sum()
        if not self._looks_back:  # by chance, each step is this item at one and the same rate
            rate = sizes.sum() / self._lengths.sum()
            chances = lengths * rate * (1 - rate) ** (lengths - 1) / (1 - (1 - rate) ** lengths)
            yield "at_most_once", int((sizes == 1).sum()), len(own), chances.sum()

    def _with_partners(self, own: Ints) -> Iterator[tuple[TemplateName, Ints, Floats]]:
        """For each template, the count and the expected count with every item as the partner."""
        records = self._records[own]
        starts = offsets_of(self._lengths[records] + 1)  # a spare position parts the records
        entries = self._entries.take(own)
        follows = np.zeros(starts[-1], np.int32)  # whether the item is directly before a position
        follows[starts[entries.owners()] + self._positions[entries.values] + 1] = 1
        earlier = np.cumsum(follows)  # how often it has occurred before a position

        runs = self._runs.take(records)
        entries, owners, items = self._entries.take(runs.values), runs.owners(), self._items[runs.values]
        shifts = starts[owners][entries.owners()]
        positions = shifts + self._positions[entries.values]
        is_first_since = earlier[positions] > earlier[shifts + self._previous[entries.values]]
        before_last = earlier[positions[entries.offsets[1:] - 1]]
        ours, theirs, lengths = self._sizes[own][owners], self._sizes[runs.values], self._lengths[records][owners]

        def counted(is_met: Mask) -> Ints:
            return np.bincount(items[is_met], minlength=self._width)

        def expected(chances: Floats) -> Floats:
            return np.bincount(items, chances, self._width).astype(np.float64)

        factorial, enough = self._log_factorials, theirs >= ours
        choices = factorial[theirs] - factorial[abs(theirs - ours)]  # the ways to give each of ours one of theirs
        together = factorial[ours + theirs] - factorial[theirs]
        by_strength = {
            EVENTUALLY: (before_last == earlier[starts[1:] - 1][owners], theirs / (ours + theirs)),
            ALTERNATELY: (
                np.add.reduceat(is_first_since, entries.offsets[:-1], dtype=np.int32) == ours,
                enough * np.exp(choices - together),
            ),
            DIRECTLY: (
                np.add.reduceat(follows[positions], entries.offsets[:-1]) == ours,
                enough * np.exp(choices + factorial[lengths - ours] - factorial[lengths]),
            ),
        }
        for template in TEMPLATES:
            if template.strength and template.looks_back == self._looks_back:
                is_met, chances = by_strength[template.strength]
                yield template.name, counted(is_met), expected(chances)
        if not self._looks_back:
            # Items that meet less often than their frequencies suggest would be in the wrong order half of those times.
            avoided = np.maximum(
                len(own) * self.frequencies / len(self._lengths) - np.bincount(items, None, self._width), 0
            )
            by_chance = expected(1 - np.exp(factorial[ours] - together)) + avoided / 2
            yield "never_after", len(own) - counted(before_last > earlier[starts[:-1]][owners]), len(own) - by_chance
