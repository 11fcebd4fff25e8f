"""A dataset as one of its variables sees it. With that variable's subtrees as the records, any search counts them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xarframe.columns.arrays import Ints, examples_of
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.locations import Locator
from xarframe.dataset.tables import Link, Table, lineage
from xarframe.runtime.run import Run


@dataclass(frozen=True, eq=False)
class Unit:
    """`view` has the join tree of `dataset` turned round, so that its records are the distinct subtrees of `table`.

    The dataset's table `t` is the view's table `numbers[t]`. Subtree `s` stands in the row `rows[s]`, or in row `s`.
    """

    dataset: DatasetData
    table: int
    view: DatasetData
    numbers: tuple[int, ...]
    rows: Ints | None = None

    @staticmethod
    def of(dataset: DatasetData, table: int, run: Run) -> "Unit":
        if not table:
            return Unit(dataset, 0, dataset, tuple(range(len(dataset.tables))))
        unit_table, above = dataset.tables[table], lineage(dataset.tables, table)
        tables, rows = [replace(unit_table, link=None)], None
        if unit_table.subtrees and (identities := unit_table.subtrees.identities(run)) is not None:
            size = int(identities.max(initial=-1)) + 1
            keys = Ragged.from_singles(identities, size)
            distinct = Table(unit_table.name, unit_table.path, Ragged.empty(size, len(dataset.items)), size)
            tables = [distinct, replace(unit_table, link=Link(0, Ragged.from_singles(np.arange(size), size), keys, -1))]
            rows = examples_of(identities[: len(identities) - unit_table.empties], size)
        numbers = {table: len(tables) - 1}
        for below, number in zip(above[:0:-1], above[-2::-1], strict=True):
            link = dataset.tables[below].link
            assert link is not None
            turned = Link(numbers[below], link.keys, link.parent_keys, len(tables), link.text)
            numbers[number] = len(tables)
            tables.append(replace(dataset.tables[number], link=turned))
        for number, other in enumerate(dataset.tables):
            if number not in numbers and other.link:
                numbers[number] = len(tables)
                tables.append(
                    replace(other, link=replace(other.link, parent=numbers[other.link.parent], number=len(tables)))
                )
        fields = tuple(replace(field, table=numbers[field.table]) for field in dataset.fields)
        view = DatasetData(dataset.items, fields, tuple(tables))
        return Unit(dataset, table, view, tuple(numbers[number] for number in range(len(dataset.tables))), rows)

    def __len__(self) -> int:
        return len(self.view)

    @property
    def name(self) -> str:
        return self.dataset.tables[self.table].name

    @cached_property
    def has_one_row_each(self) -> bool:
        """Whether a subtree's items are all in one row, so that its basket can stand for its rows."""
        return all(table.link.is_to_one() for table in self.view.tables if table.link)

    @cached_property
    def locator(self) -> Locator | None:
        if not self.table:
            return self.dataset.source.locator if self.dataset.source else None
        subtrees = self.dataset.tables[self.table].subtrees
        return subtrees.locator(self.rows) if subtrees else None
