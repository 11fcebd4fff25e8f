"""Rows of integers: baskets of items, keys of subtrees, items of itemsets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, Mask, examples_of, offsets_of, to_numpy

_BLOCK = 1 << 18  # entries handled at once where the working arrays are larger than the answer


class _Fields(NamedTuple):
    offsets: Ints
    values: Ints
    width: int


class Ragged(_Fields):
    """A sequence of rows. Row `r` is `values[offsets[r]:offsets[r + 1]]`, and every value is below `width`.

    Offsets are int64 and values int32. It is a named tuple underneath, because Numba passes those to kernels fastest.
    """

    __slots__ = ()

    def __len__(self) -> int:
        return self.rows

    def __iter__(self) -> Iterator[Ints]:
        return map(self.row, range(self.rows))

    def __getitem__(self, index: int | slice) -> Any:  # type: ignore[override]
        rows = range(self.rows)[index]
        return self.row(rows) if isinstance(rows, int) else self.take(np.array(rows, np.int64))

    def __getnewargs__(self) -> tuple[Ints, Ints, int]:
        return self.offsets, self.values, self.width

    def _replace(self, **changes: Any) -> "Ragged":
        return Ragged(**{name: getattr(self, name) for name in self._fields} | changes)

    @staticmethod
    def from_lengths(lengths: Ints | Mask, values: Ints, width: int) -> "Ragged":
        # Numba compiles anew for read-only arrays, which Arrow's are.
        return Ragged(offsets_of(lengths), np.require(values, np.int32, ["C", "W"]), int(width))

    @staticmethod
    def from_lists(rows: Iterable[Sequence[int]], width: int) -> "Ragged":
        lists = list(rows)
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        return Ragged.from_lengths(lengths, np.fromiter(chain.from_iterable(lists), np.int32), width)

    @staticmethod
    def empty(rows: int, width: int) -> "Ragged":
        return Ragged(np.zeros(rows + 1, np.int64), np.empty(0, np.int32), width)

    @staticmethod
    def from_singles(values: Ints, width: int) -> "Ragged":
        """One value per row, or none where it is negative."""
        present = values >= 0
        return Ragged.from_lengths(present, values[present], width)

    @staticmethod
    def from_pairs(owners: Ints, values: Ints, rows: int, width: int) -> "Ragged":
        """The distinct values of each owner, in rising order."""
        shift = int(width).bit_length()
        pairs = owners.astype(np.int64) << shift
        pairs |= values
        pairs.sort()
        pairs = np.delete(pairs, np.flatnonzero(pairs[1:] == pairs[:-1]))
        return Ragged.from_lengths(np.bincount(pairs >> shift, minlength=rows), pairs & (1 << shift) - 1, width)

    @staticmethod
    def stacked(parts: Sequence["Ragged"], width: int) -> "Ragged":
        """The rows of all parts, one part after another."""
        offsets = np.zeros(sum(part.rows for part in parts) + 1, np.int64)
        row = 0
        for part in parts:
            np.add(part.offsets[1:], offsets[row], out=offsets[row + 1 : row + 1 + part.rows])
            row += part.rows
        return Ragged(offsets, np.concatenate([np.empty(0, np.int32), *(p.values for p in parts)]), width)

    @staticmethod
    def union(parts: Sequence["Ragged"]) -> "Ragged":
        """Row by row, the distinct values of all parts, in rising order."""

        def unite(start: int, stop: int) -> Ragged:
            blocks = [part.between(start, stop) for part in parts]
            owners = np.concatenate([block.owners() for block in blocks])
            values = np.concatenate([block.values for block in blocks])
            return Ragged.from_pairs(owners, values, stop - start, parts[0].width)

        return _in_blocks(sum((part.offsets for part in parts[1:]), parts[0].offsets), unite, parts[0].width)

    @property
    def rows(self) -> int:
        return len(self.offsets) - 1

    def row(self, row: int) -> Ints:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def longest(self) -> int:
        return int(self.lengths().max(initial=0))

    def owners(self) -> Ints:
        """The row of each entry of `values`."""
        return np.repeat(np.arange(self.rows, dtype=np.int32), self.lengths())

    def frequencies(self) -> Ints:
        """How often each value occurs."""
        return frequencies(self.values, self.width)

    def firsts(self) -> Ints:
        """The first value of each row, or -1."""
        firsts = np.full(self.rows, -1, np.int32)
        filled = self.lengths() > 0
        firsts[filled] = self.values[self.offsets[:-1][filled]]
        return firsts

    def between(self, start: int, stop: int) -> "Ragged":
        offsets = self.offsets[start : stop + 1]
        return Ragged(offsets - offsets[0], self.values[offsets[0] : offsets[-1]], self.width)

    def take(self, rows: Ints) -> "Ragged":
        starts = self.offsets[:-1][rows]
        lengths = self.offsets[1:][rows] - starts
        offsets = offsets_of(lengths)
        entries = np.repeat(starts - offsets[:-1], lengths)
        entries += np.arange(len(entries))
        return Ragged(offsets, self.values[entries], self.width)

    def padded(self) -> "Ragged":
        """With one more row, which is empty, so that -1 can be taken for no row."""
        return Ragged(np.append(self.offsets, self.offsets[-1]), self.values, self.width)

    def only_rows(self, keep: Mask) -> "Ragged":
        if keep.all():
            return self
        lengths = self.lengths()
        return Ragged.from_lengths(lengths[keep], self.values[np.repeat(keep, lengths)], self.width)

    def only_entries(self, keep: Mask) -> "Ragged":
        return self if keep.all() else Ragged(offsets_of(keep)[self.offsets], self.values[keep], self.width)

    def recoded(self, codes: Ints, width: int) -> "Ragged":
        """Each value `v` replaced by `codes[v]`, or dropped where that is negative."""
        recoded = Ragged(self.offsets, codes.astype(np.int32, copy=False)[self.values], int(width))
        return recoded.only_entries(recoded.values >= 0)

    def expanded(self, other: "Ragged") -> "Ragged":
        """Each value `v` replaced by all of `other.row(v)`, in order and with repeats."""
        taken = other.take(self.values)
        return Ragged(taken.offsets[self.offsets], taken.values, other.width)

    def then(self, other: "Ragged") -> "Ragged":
        """The distinct values that each row reaches through `other`, in rising order."""

        def reach(start: int, stop: int) -> Ragged:
            block = self.between(start, stop).expanded(other)
            return Ragged.from_pairs(block.owners(), block.values, block.rows, block.width)

        return _in_blocks(offsets_of(other.lengths()[self.values])[self.offsets], reach, other.width)

    def transposed(self) -> "Ragged":
        """For each value, the rows that hold it, in rising order."""
        return Ragged.from_pairs(self.values, self.owners(), self.width, self.rows)

    def sums(self, weights: Ints | Mask) -> Ints:
        """For each row, the total weight of its values."""
        return np.diff(offsets_of(weights[self.values])[self.offsets])

    def rows_with(self, values: Mask) -> Mask:
        return self.sums(values) > 0

    def values_in(self, rows: Mask) -> Mask:
        present = np.zeros(self.width, bool)
        present[self.values[np.repeat(rows, self.lengths())]] = True
        return present

    def distinct_rows(self) -> tuple[Ints, "Ragged"]:
        """Each row's place among the distinct rows, and those rows."""
        buffers = [None, pa.py_buffer(self.offsets * self.values.itemsize), pa.py_buffer(self.values)]
        encoded = pa.Array.from_buffers(pa.large_binary(), self.rows, buffers).dictionary_encode()
        places = to_numpy(encoded.indices)
        return places, self.take(examples_of(places, len(encoded.dictionary)))


def frequencies(values: Ints, width: int) -> Ints:
    """`bincount` in blocks, as it makes a 64-bit copy of its input."""
    counts = np.zeros(width, np.int64)
    step = max(_BLOCK, width)
    for start in range(0, len(values), step):
        counts += np.bincount(values[start : start + step], minlength=width)
    return counts


def _in_blocks(work: Ints, build: Callable[[int, int], Ragged], width: int) -> Ragged:
    """Stack `build(start, stop)` over runs of rows; `work[r]` is the work before row `r`."""
    cuts = np.searchsorted(work, np.arange(_BLOCK, work[-1], _BLOCK)).tolist()
    bounds = sorted({0, *cuts, len(work) - 1})
    return Ragged.stacked([build(start, stop) for start, stop in pairwise(bounds)], width)
