"""Rows of items that lie in partitions on the workers of a cluster."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from xarframe.columns.arrays import Ints
from xarframe.columns.packed import narrowed
from xarframe.columns.ragged import Ragged
from xarframe.runtime.workers import Held


class PackedRows(NamedTuple):
    """A `Ragged` in the narrowest types, to keep or to send."""

    lengths: NDArray[Any]
    values: NDArray[Any]
    width: int

    @staticmethod
    def of(rows: Ragged) -> "PackedRows":
        return PackedRows(narrowed(rows.lengths()), narrowed(rows.values), rows.width)

    def unpacked(self) -> Ragged:
        return Ragged.from_lengths(self.lengths, self.values, self.width)


@dataclass(frozen=True)
class PartitionedRows:
    """Stands in for a `Ragged`, and knows only its totals. Each of the `parts` holds `PackedRows`."""

    parts: list[Held]
    rows: int
    counts: Ints
    most_in_a_row: int

    def __len__(self) -> int:
        return self.rows

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"these rows lie on the cluster's workers, so a miner on partitions cannot use `{name}`")

    @property
    def width(self) -> int:
        return len(self.counts)

    def frequencies(self) -> Ints:
        return self.counts

    def longest(self) -> int:
        return self.most_in_a_row
