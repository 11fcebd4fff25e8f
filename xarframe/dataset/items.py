"""The items of a dataset, and the fields that they come from."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, to_arrow, to_numpy, to_texts
from xarframe.errors import nearest

_MOST_COMPARED = 20_000


@dataclass(frozen=True)
class Field:
    """`table` is the dataset's table that holds the field's items. Each of its labels starts with `prefix`."""

    name: str
    table: int
    prefix: str
    edges: tuple[str, ...] | None = None
    has_utility: bool = False
    learns_cuts: bool = False


@dataclass(frozen=True)
class Items:
    """Items are numbered in the order of their labels. `fields[i]` is the number of item `i`'s field."""

    labels: pa.LargeStringArray
    fields: Ints

    @staticmethod
    def numbered(labels_by_field: Sequence[pa.LargeStringArray]) -> tuple["Items", list[Ints]]:
        """The items for the distinct labels of each field, and each of those labels' numbers."""
        labels = pa.concat_arrays([to_texts([]), *labels_by_field])
        order = to_numpy(pc.sort_indices(labels))
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order))
        sizes = np.array([len(part) for part in labels_by_field], np.int64)
        fields = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return Items(labels.take(to_arrow(order)), fields[order]), np.split(numbers, np.cumsum(sizes))[:-1]

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, item: int) -> str:
        label: str = self.labels[item].as_py()
        return label

    def find(self, label: str) -> int | None:
        item = bisect_left(self, label)
        return item if item < len(self) and self[item] == label else None

    def of_field(self, field: int) -> Ints:
        return np.flatnonzero(self.fields == field)

    def nearest(self, label: str) -> list[str]:
        """The labels that a user who typed this one may have meant."""
        start = max(0, bisect_left(self, label) - _MOST_COMPARED // 2)
        known: list[str] = self.labels[start : start + _MOST_COMPARED].to_pylist()
        same_value = [other for other in known if other.partition("=")[2].lower() == label.lower()]
        return same_value[:3] or nearest(label, known, cutoff=0.4)
