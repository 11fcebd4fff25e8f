"""Columns in the narrowest integer types, which is how they are kept while a large input is read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xarframe.columns.arrays import Ints, Mask
from xarframe.columns.ragged import Ragged, frequencies
from xarframe.columns.texts import Column, shared_codes

_ROWS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class PackedColumn:
    """A `Column` with a length for each row in place of offsets: mostly two or three bytes a value."""

    lengths: NDArray[Any]
    codes: NDArray[Any]
    texts: pa.LargeStringArray
    faulty: Ints

    @staticmethod
    def of(column: Column) -> "PackedColumn":
        return PackedColumn(
            narrowed(column.cells.lengths()), narrowed(column.cells.values), column.texts, column.faulty
        )

    @staticmethod
    def stacked(parts: Sequence["PackedColumn"]) -> "PackedColumn":
        texts, shared = shared_codes(part.texts for part in parts)
        codes = np.empty(sum(len(part.codes) for part in parts), np.min_scalar_type(len(texts)))
        row, entry, faulty = 0, 0, []
        for part, part_codes in zip(parts, shared, strict=True):
            codes[entry : entry + len(part.codes)] = part_codes[part.codes]
            faulty.append(part.faulty + row)
            row, entry = row + len(part.lengths), entry + len(part.codes)
        return PackedColumn(np.concatenate([part.lengths for part in parts]), codes, texts, np.concatenate(faulty))

    @property
    def nbytes(self) -> int:
        return int(self.lengths.nbytes + self.codes.nbytes + self.texts.nbytes)

    def unpacked(self) -> Column:
        return Column(Ragged.from_lengths(self.lengths, self.codes, len(self.texts)), self.texts, self.faulty)

    def filled(self) -> Mask:
        return np.asarray(self.lengths > 0)

    def frequencies(self) -> Ints:
        return frequencies(self.codes, len(self.texts))

    def take(self, rows: Ints) -> "PackedColumn":
        if (rows[1:] <= rows[:-1]).any():
            return PackedColumn.of(self.unpacked().take(rows))
        keep = np.zeros(len(self.lengths), bool)
        keep[rows] = True
        faulty = np.searchsorted(rows, self.faulty[keep[self.faulty]])
        return PackedColumn(self.lengths[keep], self.codes[np.repeat(keep, self.lengths)], self.texts, faulty)

    def relabelled(self, codes: Ints, texts: pa.LargeStringArray) -> "PackedColumn":
        """Text `t` becomes `texts[codes[t]]`."""
        return replace(self, codes=codes.astype(np.min_scalar_type(len(texts)))[self.codes], texts=texts)

    def blocks(self) -> Iterator[Ragged]:
        entry = 0
        for start in range(0, len(self.lengths), _ROWS_AT_ONCE):
            lengths = self.lengths[start : start + _ROWS_AT_ONCE]
            size = int(lengths.sum())
            yield Ragged.from_lengths(lengths, self.codes[entry : entry + size], len(self.texts))
            entry += size


def narrowed(numbers: Ints) -> NDArray[Any]:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def united(
    columns: Sequence[PackedColumn], rows: int, width: int, map_: Callable[..., Iterable[Ragged]] = map
) -> Ragged:
    """Row by row, the distinct codes of some columns that share their texts, in rising order."""
    offsets, values = np.zeros(rows + 1, np.int64), np.empty(sum(len(column.codes) for column in columns), np.int32)
    row = 0
    for block in map_(Ragged.union, zip(*(column.blocks() for column in columns), strict=True)):
        values[offsets[row] :][: len(block.values)] = block.values
        offsets[row : row + block.rows + 1] = block.offsets + offsets[row]
        row += block.rows
    return Ragged(offsets, values[: offsets[-1]], width)
