"""Columns of text values, coded so that work is done once per distinct value."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, Mask, offsets_of, renumbered, to_arrow, to_numpy, to_texts
from xarframe.columns.decimals import Decimals
from xarframe.columns.ragged import Ragged

_SPACE = re.compile(r"[ \t\r\n]+")
_NEEDS_CLEANING = r"[^ -~]|  |^ | $"


def clean(text: str) -> str:
    """The value of a text: XML white space collapsed, in Unicode NFC."""
    return unicodedata.normalize("NFC", _SPACE.sub(" ", text).strip(" "))


@dataclass(frozen=True)
class Column:
    """Some values for each row. `faulty` lists the rows on which the expression failed.

    If the texts were written from `numbers`, these spare a formula reading them again.
    """

    cells: Ragged
    texts: pa.LargeStringArray
    faulty: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    numbers: Decimals | None = None

    @staticmethod
    def from_texts(offsets: Ints, texts: pa.LargeStringArray) -> "Column":
        """Row `r` holds the values of `texts[offsets[r]:offsets[r + 1]]`, without the empty ones."""
        column = Column.verbatim(offsets, texts)
        cells, values = column.cells, _cleaned(column.texts)
        filled = to_numpy(pc.binary_length(values)) > 0
        if values is column.texts and filled.all():
            return column
        distinct = values.filter(to_arrow(filled)).dictionary_encode()
        codes = np.full(len(values), -1, np.int32)
        codes[filled] = to_numpy(distinct.indices)
        return Column(cells.recoded(codes, len(distinct.dictionary)), distinct.dictionary)

    @staticmethod
    def verbatim(offsets: Ints, texts: pa.LargeStringArray) -> "Column":
        """Like `from_texts`, but with the texts as they stand."""
        encoded = texts.dictionary_encode()
        return Column(Ragged(offsets, np.array(to_numpy(encoded.indices)), len(encoded.dictionary)), encoded.dictionary)

    @staticmethod
    def from_lists(rows: Sequence[Sequence[str] | None], is_verbatim: bool = False) -> "Column":
        """A column of the given texts, in which None marks a faulty row."""
        offsets = offsets_of(np.array([len(row or ()) for row in rows], np.int64))
        texts = to_texts([text for row in rows for text in row or ()])
        column = (Column.verbatim if is_verbatim else Column.from_texts)(offsets, texts)
        return Column(column.cells, column.texts, np.flatnonzero([row is None for row in rows]))

    @staticmethod
    def from_numbers(numbers: Decimals, present: Mask | None = None) -> "Column":
        """One number in each row, or in those where one is `present`."""
        offsets = np.arange(len(numbers) + 1) if present is None else offsets_of(present)
        numbers = numbers if present is None else numbers.take(present)
        if numbers.units.dtype == object:
            return Column.verbatim(offsets, numbers.texts())
        codes, units = renumbered(numbers.units)
        distinct = Decimals(units, numbers.scale)
        return Column(Ragged(offsets, np.array(codes), len(distinct)), distinct.texts(), numbers=distinct)

    @staticmethod
    def empty(rows: int) -> "Column":
        return Column(Ragged(np.zeros(rows + 1, np.int64), np.empty(0, np.int32), 0), to_texts([]))

    @staticmethod
    def stacked(parts: Sequence["Column"]) -> "Column":
        if len(parts) == 1:
            return parts[0]
        texts, codes = shared_codes(part.texts for part in parts)
        cells = [part.cells.recoded(code, len(texts)) for part, code in zip(parts, codes, strict=True)]
        before = offsets_of(np.array([part.rows for part in cells]))
        faulty = [part.faulty + start for part, start in zip(parts, before, strict=False)]
        return Column(Ragged.stacked(cells, len(texts)), texts, np.concatenate(faulty))

    @staticmethod
    def from_mask(mask: Mask) -> "Column":
        """The column of a condition: one value where it holds, none where it does not."""
        return Column(Ragged.from_lengths(mask, np.zeros(mask.sum(), np.int32), 1), to_texts(["true"]))

    def filled(self) -> Mask:
        return self.cells.lengths() > 0

    def take(self, rows: Ints) -> "Column":
        faulty = np.flatnonzero(np.isin(rows, self.faulty)) if len(self.faulty) else self.faulty
        return Column(self.cells.take(rows), self.texts, faulty, self.numbers)

    def replaced(self, replacements: "Column") -> "Column":
        """Each value replaced by a row of `replacements`, which has one row per text."""
        return Column(self.cells.expanded(replacements.cells), replacements.texts, self.faulty)

    def without(self, unwanted: Sequence[str]) -> "Column":
        return self._only_texts(~to_numpy(pc.is_in(self.texts, to_texts(unwanted)))) if unwanted else self

    def compacted(self) -> "Column":
        """Without the texts that no row holds."""
        return self._only_texts(self.cells.frequencies() > 0)

    def _only_texts(self, keep: Mask) -> "Column":
        if keep.all():
            return self
        cells = self.cells.recoded(np.where(keep, np.cumsum(keep) - 1, -1), int(keep.sum()))
        return Column(cells, self.texts.filter(to_arrow(keep)), self.faulty, self.numbers and self.numbers.take(keep))

    def lists(self) -> list[list[str]]:
        texts = self.texts.take(to_arrow(self.cells.values)).to_pylist()
        offsets = self.cells.offsets.tolist()
        return [texts[offsets[row] : offsets[row + 1]] for row in range(self.cells.rows)]


def shared_codes(dictionaries: Iterable[pa.LargeStringArray]) -> tuple[pa.LargeStringArray, list[Ints]]:
    """The distinct texts of all dictionaries, and for each dictionary the places of its texts there."""
    parts = list(dictionaries)
    encoded = pa.concat_arrays([to_texts([]), *parts]).dictionary_encode()
    ends = np.cumsum([len(part) for part in parts], dtype=np.int64)
    return encoded.dictionary, np.split(to_numpy(encoded.indices), ends)[:-1]


def _cleaned(texts: pa.LargeStringArray) -> pa.LargeStringArray:
    suspect = pc.match_substring_regex(texts, _NEEDS_CLEANING)
    if not suspect.true_count:
        return texts
    return pc.replace_with_mask(texts, suspect, to_texts(list(map(clean, texts.filter(suspect).to_pylist()))))
