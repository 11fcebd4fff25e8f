"""The view of a field in which its values keep their type and their order."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints
from xarframe.columns.decimals import Decimals
from xarframe.columns.ragged import Ragged
from xarframe.columns.scales import Scale, numbers_of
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

    @cached_property
    def numbers(self) -> Decimals:
        """The values, unless they are text: a date in seconds since 1970, and a duration in seconds or months."""
        return numbers_of(self.values)

    def lists(self) -> list[list[Any]]:
        """Each row's values as Python's own."""
        values = self.values.to_pylist()
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]


class RankedValues(NamedTuple):
    """`ranks` has each record's distinct values in rising order, as places in `numbers`, which rise too."""

    field: str
    ranks: Ragged
    numbers: Decimals
    scale: Scale

    def extremes(self) -> tuple[Ints, Ints]:
        """Each record's lowest rank and its highest. With no value, the one is beyond all ranks and the other -1."""
        offsets, ranks, width = self.ranks.offsets, self.ranks.values, self.ranks.width
        has_value = offsets[1:] > offsets[:-1]
        if len(ranks) == len(has_value) and has_value.all():
            return ranks, ranks
        lowest, highest = np.full(len(has_value), width, np.int32), np.full(len(has_value), -1, np.int32)
        lowest[has_value], highest[has_value] = ranks[offsets[:-1][has_value]], ranks[offsets[1:][has_value] - 1]
        return lowest, highest

    def cuts(self, below: Ints, above: Ints) -> Decimals:
        """For pairs of ranks, a round value that parts them, from the middle half of the gap between them."""
        low, high, places = self.numbers.units[below], self.numbers.units[above], self.numbers.scale
        margin = (high - low) // 4
        return self.scale.roundest(Decimals(low + margin, places), Decimals(high - margin, places))

    def ranks_from(self, cuts: Decimals) -> Ints:
        """For each cut, the first rank whose value is not below it."""
        if cuts.scale == self.numbers.scale:
            return np.searchsorted(self.numbers.units, cuts.units)
        places = max(cuts.scale, self.numbers.scale)
        return np.searchsorted(self.numbers.rescaled(places).units, cuts.rescaled(places).units)
