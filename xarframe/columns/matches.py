"""Which candidates each row matches, kept as keys, so that counting and adding up never build the pairs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xarframe.columns.arrays import Ints, Mask, examples_of, offsets_of, renumbered
from xarframe.columns.ragged import Ragged

PAIRS_AT_ONCE = 1 << 20


class Spans(NamedTuple):
    """Row `r` matches the candidates `order[starts[r]:stops[r]]`, which rise."""

    order: Ints
    starts: Ints
    stops: Ints

    def lengths(self) -> Ints:
        return self.stops - self.starts

    def take(self, rows: Ints | slice) -> "Spans":
        return Spans(self.order, self.starts[rows], self.stops[rows])

    def distinct(self) -> tuple[Ints, "Spans"]:
        """Each row's place among the distinct spans, and those."""
        places, found = renumbered(np.where(self.stops > self.starts, self.starts << 32 | self.stops, 0))
        return places, self.take(examples_of(places, len(found)))

    def pairs(self, width: int) -> Ragged:
        lengths = self.lengths()
        offsets = offsets_of(lengths)
        return Ragged(
            offsets, self.order[np.repeat(self.starts - offsets[:-1], lengths) + np.arange(offsets[-1])], width
        )


@dataclass(frozen=True)
class Matches:
    """A row matches a candidate if its `own` keys and the candidate's `keys` share one.

    With `bounds`, the candidate's number must also be at least the row's first bound, and below its second.
    With `meet_once`, a row and a candidate never share several keys.
    """

    own: Ragged
    keys: Ragged
    bounds: tuple[Ints, Ints] | None = None
    meet_once: bool = False

    @staticmethod
    def by_key(own: Ints, keys: Ints, width: int) -> "Matches":
        """With one key on each side, or none where it is negative."""
        return Matches(Ragged.from_singles(own, width), Ragged.from_singles(keys, width))

    @staticmethod
    def of_pairs(pairs: Ragged) -> "Matches":
        """The candidates are the entries."""
        return Matches.by_key(np.arange(pairs.rows), pairs.owners(), pairs.rows)

    def only(self, candidates: Mask) -> "Matches":
        is_one_each = len(self.keys.values) == self.keys.rows and self.keys.longest() <= 1
        entries = candidates if is_one_each else candidates[self.keys.owners()]
        return replace(self, keys=self.keys.only_entries(entries))

    def also_on(self, own: Ragged, keys: Ragged) -> "Matches":
        """Those that share one of these keys too."""
        own, keys = composite_keys([self.own, self.keys], [own, keys])
        return Matches(own, keys, self.bounds)

    def window(self, first: int, last: int, from_end: bool) -> "Matches":
        """Each row's matches from one position to another, counted from 1."""
        order, starts, stops = self.spans
        first = max(first, 1)
        if from_end:
            starts, stops = np.maximum(stops - last, starts), stops - first + 1
        else:
            starts, stops = starts + first - 1, np.minimum(starts + last, stops)
        some, padded = starts < stops, np.append(order, 0)
        low, high = padded[np.where(some, starts, -1)], padded[np.where(some, stops - 1, -1)] + some
        narrowed = replace(self, bounds=(low, high))
        narrowed.__dict__["spans"] = Spans(order, np.where(some, starts, 0), np.where(some, stops, 0))
        return narrowed

    def any(self, candidates: Mask | None = None) -> Mask:
        if candidates is not None and not candidates.any():
            return np.zeros(self.own.rows, bool)
        candidates = np.ones(self.keys.rows, bool) if candidates is None else candidates
        if self.bounds:
            return np.asarray(self.totals(candidates.astype(np.int64)) > 0)
        return self.own.rows_with(self.keys.values_in(candidates))

    def totals(self, weights: NDArray[Any]) -> NDArray[Any]:
        """For each row, the total weight of its matches. The weights' type must hold the total of all."""
        if self.bounds or self.own.longest() <= 1:
            order, starts, stops = self.spans
            running = _running(weights[order])
            return np.asarray(running[stops] - running[starts])
        if self.meet_once:
            of_keys = Matches(Ragged.from_singles(np.arange(self.own.width), self.own.width), self.keys).totals(weights)
            return Matches.of_pairs(self.own).totals(of_keys[self.own.values])
        # Candidates with the same keys are met together, and rows with the same keys meet the same.
        groups, keys = self.keys.distinct_rows()
        grouped = Matches.by_key(np.arange(keys.rows), groups, keys.rows).totals(weights)
        (places, own), by_key = self.own.distinct_rows(), keys.transposed()
        totals = [np.empty(0, weights.dtype)]
        for block in blocks(own.sums(by_key.lengths())):
            met = own.between(block.start, block.stop).then(by_key)
            totals.append(Matches.of_pairs(met).totals(grouped[met.values]))
        return np.concatenate(totals)[places]

    def most_entries(self) -> int:
        """The size of `spans.order`, or more."""
        if self.own.longest() <= 1:
            return len(self.keys.values)
        return int(self.own.distinct_rows()[1].sums(self.keys.frequencies()).sum())

    @cached_property
    def spans(self) -> Spans:
        keys = self.keys
        if keys.longest() <= 1 and (keys.values[1:] >= keys.values[:-1]).all():
            by_key = Ragged(offsets_of(keys.frequencies()), keys.owners(), keys.rows)
        else:
            by_key = keys.transposed()
        if self.own.longest() <= 1:
            own = self.own.firsts()
        else:
            own, distinct = self.own.distinct_rows()
            by_key = distinct.then(by_key)
        if not self.bounds:
            offsets = np.append(by_key.offsets, 0)  # no key, which is -1, gives the span from 0 to 0
            starts, stops = offsets[own], offsets[own + 1]
        else:
            ranked, base = by_key.owners().astype(np.int64) << 32 | by_key.values, own.astype(np.int64) << 32
            starts, stops = (np.searchsorted(ranked, base + bound) for bound in self.bounds)
        return Spans(by_key.values, starts, np.maximum(starts, stops))


def blocks(work: Ints) -> Iterator[slice]:
    """Runs of rows that each have about as much work as fits in memory at once. There is at least one."""
    before = offsets_of(work)
    cuts = np.searchsorted(before, np.arange(PAIRS_AT_ONCE, before[-1], PAIRS_AT_ONCE))
    edges = sorted({0, *cuts.tolist(), len(work)})
    return (slice(start, stop) for start, stop in pairwise(edges if len(work) else [0, 0]))


def composite_keys(keys: list[Ragged], parts: list[Ragged]) -> list[Ragged]:
    """For each side of a join, a key for every way to take one of its keys and one value of its part."""
    lengths = [key.lengths() * part.lengths() for key, part in zip(keys, parts, strict=True)]
    pairs = []
    for key, part in zip(keys, parts, strict=True):
        taken = part.take(key.owners())
        pairs.append(np.repeat(key.values.astype(np.int64), taken.lengths()) * part.width + taken.values)
    codes, distinct = renumbered(np.concatenate(pairs))
    own_codes = np.split(codes, np.cumsum([len(side) for side in pairs]))
    return [Ragged.from_lengths(n, code, len(distinct)) for n, code in zip(lengths, own_codes, strict=False)]


def keys_of_others(own: Ints, candidates: Ints) -> list[Ragged]:
    """Keys on which two numbers meet just if they differ: once, at the highest bit in which they do. -1 gets none."""
    bits = np.arange(int(max(own.max(initial=1), candidates.max(initial=1))).bit_length())
    sides = [(numbers[:, None] >> bits ^ flip) * len(bits) + bits for numbers, flip in ((own, 1), (candidates, 0))]
    width = max(int(side.max(initial=0)) for side in sides) + 1
    given = (own >= 0, candidates >= 0)
    return [
        Ragged.from_lengths(has * len(bits), side[has].ravel(), width) for side, has in zip(sides, given, strict=True)
    ]


def _running(weights: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([np.zeros(1, weights.dtype), np.cumsum(weights)])
