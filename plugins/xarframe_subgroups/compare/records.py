"""With a spec: a table of its records and fields."""

import numpy as np
import pyarrow.compute as pc

from xarframe.plugin import Column, Dataset, Ragged, Run, groupings, to_arrow, to_texts
from xarframe_subgroups.compare.columns import stacked, values_of
from xarframe_subgroups.compare.tables import Clusters, Field, Table


def table_of(old: Dataset, new: Dataset, run: Run) -> Table:
    is_new, fields = np.arange(len(old) + len(new)) >= len(old), []
    for number, field in enumerate(old.fields):
        column = stacked([_column(side, number) for side in (old, new)])
        fields.append(Field(field.name, field.name, values_of(column, is_new, field.edges is not None)))
    return Table("records", fields, is_new, [*_by_place(old, new), *_by_what_they_share(old, new, run)])


def _column(dataset: Dataset, number: int) -> Column:
    """The values before any bins."""
    field = dataset.fields[number]
    if field.edges is not None:
        values = dataset.ranked(field.name)
        return Column(values.ranks, to_texts(values.scale.texts(values.numbers)))
    items, codes = dataset.items.of_field(number), np.full(len(dataset.items), -1)
    codes[items] = np.arange(len(items))
    texts = pc.utf8_slice_codeunits(dataset.items.labels.take(to_arrow(items)), len(field.prefix))
    return Column(dataset.baskets.recoded(codes, len(items)), texts)


def _by_place(old: Dataset, new: Dataset) -> list[Clusters]:
    files: dict[tuple[bool, str], int] = {}
    parents: dict[tuple[int, str], int] = {}
    owners = [
        (
            file := files.setdefault((side is new, name), len(files)),
            parents.setdefault((file, path.rpartition("/")[0]), len(parents)),
        )
        for side in (old, new)
        for name, _, path in side.locate()
    ]
    in_file, in_parent = np.array(owners, np.int64).reshape(-1, 2).T
    return [Clusters.of(in_file, are_files=True), *[Clusters.of(in_parent)] * (len(parents) > len(files))]


def _by_what_they_share(old: Dataset, new: Dataset, run: Run) -> list[Clusters]:
    """What the records of one side share is taken to be other than what those of the other do."""
    size, names = len(old) + len(new), np.array([field.name for field in old.fields])
    parts: dict[frozenset[str], list[Ragged]] = {}
    for side, start in ((old, 0), (new, len(old))):
        for members, fields, _ in groupings(side, run):
            moved = members.recoded(np.arange(start, start + len(side)), size)
            parts.setdefault(frozenset(names[fields].tolist()), []).append(moved)
    return [Clusters(Ragged.stacked(members, size)) for members in parts.values()]
