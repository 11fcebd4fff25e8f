"""The records of both sides in one dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from xarframe.plugin import Dataset, Ints, Mask, Ragged
from xarframe_subgroups.compare.columns import Values


class Field(NamedTuple):
    """`name` is for conditions, and `title` stands alone. Its presence counts where the field `inside` is.

    Only `own` fields are compared on their own. The others are conditions, and from `below` also consequents.
    """

    name: str
    title: str
    values: Values
    origin: Literal["own", "above", "below"] = "own"
    inside: str | None = None


class Clusters(NamedTuple):
    """`members` has the records that share something."""

    members: Ragged
    are_files: bool = False

    @staticmethod
    def of(owners: Ints, are_files: bool = False) -> "Clusters":
        return Clusters(Ragged.from_singles(owners, int(owners.max(initial=0)) + 1).transposed(), are_files)


@dataclass(frozen=True, eq=False)
class Table:
    """`records` names them in descriptions."""

    records: str
    fields: Sequence[Field]
    is_new: Mask
    clusters: Sequence[Clusters]

    def __len__(self) -> int:
        return len(self.is_new)

    @cached_property
    def dataset(self) -> Dataset:
        ranked = [field.values.ranked._replace(field=field.name) for field in self.fields if field.values.ranked]
        return Dataset.from_columns({field.name: field.values.items for field in self.fields}, ranked)

    @cached_property
    def files_by_side(self) -> Ints:
        firsts = next(clusters.members.firsts() for clusters in self.clusters if clusters.are_files)
        return np.bincount(self.is_new[firsts[firsts >= 0]], minlength=2)

    def having(self, name: str | None) -> Mask:
        """The records with a field, or all."""
        return np.ones(len(self), bool) if name is None else self._by_name[name].values.items.filled()

    @cached_property
    def _by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}
