"""A field's `fold_case`, `split` and `exclude`, applied to the distinct values of a column."""

from typing import NamedTuple

import pyarrow.compute as pc

from xarframe.columns.arrays import offsets_of, to_numpy
from xarframe.columns.texts import Column, clean


class Refinement(NamedTuple):
    """`exclude` applies to a packed value as a whole, and to its parts."""

    split: tuple[str, ...] = ()
    fold_case: bool = False
    exclude: tuple[str, ...] = ()

    def excludes(self, text: str) -> bool:
        return self._folded(text) in self.excluded_texts()

    def apply(self, column: Column) -> Column:
        column = column.compacted()
        if self.fold_case:
            column = column.replaced(Column.from_lists([[text.lower()] for text in column.texts.to_pylist()]))
        for separator in self.separators():
            column = column.without(self.excluded_texts())
            parts = pc.split_pattern(column.texts, separator)
            offsets = offsets_of(to_numpy(pc.list_value_length(parts)))
            column = column.replaced(Column.from_texts(offsets, parts.flatten()))
        return column.without(self.excluded_texts())

    def separators(self) -> list[str]:
        return list(map(self._folded, self.split))

    def excluded_texts(self) -> list[str]:
        return [clean(self._folded(text)) for text in self.exclude]

    def _folded(self, text: str) -> str:
        return text.lower() if self.fold_case else text


AS_IT_IS = Refinement()
