"""The view of a field in which its values keep their type and their order."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints
from xarframe.columns.typed import ValueType


@dataclass(frozen=True)
class FieldValues:
    """Row `r` of the dataset's `table` has `values[offsets[r]:offsets[r + 1]]`, in document order and with repeats."""

    offsets: Ints
    values: pa.Array
    type: ValueType
    table: int

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def owners(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def lists(self) -> list[list[Any]]:
        """Each row's values as Python's own."""
        values = self.values.to_pylist()
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]
