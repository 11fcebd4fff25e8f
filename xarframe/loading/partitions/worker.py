"""What a worker of a cluster does to load one partition."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, to_arrow, to_texts
from xarframe.columns.packed import PackedColumn, narrowed
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.partitions import PackedRows
from xarframe.errors import InputError
from xarframe.loading.corpus import Corpus, FileSets
from xarframe.loading.records import load_records
from xarframe.loading.subtrees import RowSubtrees
from xarframe.query.model import Query, Variable
from xarframe.query.xpath.syntax import Expr
from xarframe.reading.document_rows import Reading
from xarframe.reading.execution import reading_of
from xarframe.reading.tasks import Part, Task, Worker
from xarframe.reading.variable_rows import Selected
from xarframe.runtime.run import Run, Settings


class Stint(NamedTuple):
    """The tasks of a partition. If they are on the pieces of one document, `earlier_pieces` of it come before them."""

    tasks: list[Task]
    earlier_pieces: int

    @property
    def first(self) -> int:
        return self.tasks[0].first

    @property
    def is_of_ranges(self) -> bool:
        return bool(self.tasks[0].pieces or self.tasks[0].failure)


class Values(NamedTuple):
    """A field's distinct values, and how often each occurs. It `has_any` also if they are only in rows that went."""

    texts: pa.LargeStringArray
    counts: Ints
    has_any: bool


class Totals(NamedTuple):
    records: int
    values: list[Values]


class Partition(NamedTuple):
    """`baskets` number its own `labels`. It has no `totals` if an expression has failed."""

    parts: list[Part]
    totals: Totals | None
    labels: pa.LargeStringArray
    baskets: PackedRows


@dataclass(frozen=True)
class PartitionLoader:
    """Finding the line of a failure means cutting its file again. Only one that `locates` does so, and raises it."""

    query: Query
    worker: Worker
    locates: bool = False

    def __call__(self, stint: Stint) -> Partition:
        parts = [part for task in stint.tasks for part in self.worker(task)]
        plan, run = self.worker.plan, Run(1, self.worker.limits)
        partition = Partition(
            [*map(_counts_only, parts)], Totals(0, []), to_texts([]), PackedRows.of(Ragged.empty(0, 0))
        )
        documents = {number: one for task in stint.tasks for number, one in enumerate(task.documents, task.first)}
        own_parts = [part._replace(first=part.first - stint.first, facts=[]) for part in parts]
        reading = replace(reading_of(plan, [*documents.values()], own_parts, run), earlier_pieces=stint.earlier_pieces)
        if not reading.selected:
            return partition
        if not self.locates:
            reading = _Unlocated(**{member.name: getattr(reading, member.name) for member in fields(reading)})
        origin, each = plan.variables[0].origin, np.arange(reading.roots_before_documents()[-1])
        files = FileSets([*documents.values()], Ragged.from_singles(each, len(each)), each)
        try:
            with Settings(1, run.limits).in_force():
                dataset = load_records(self.query, _WithoutHints([], {origin: files}, {origin: reading}), run)
        except InputError:
            if self.locates:
                raise
            return partition._replace(totals=None)
        totals = Totals(len(dataset), [self._values(dataset, number) for number in range(len(dataset.fields))])
        return Partition(partition.parts, totals, dataset.items.labels, PackedRows.of(dataset.baskets))

    def _values(self, dataset: DatasetData, number: int) -> Values:
        field, request = dataset.fields[number], self.query.fields[number].request
        subtrees = dataset.tables[field.table].subtrees
        assert isinstance(subtrees, RowSubtrees)
        has_any = bool(len(subtrees.rows.all_of(request).texts))
        if field.edges is not None:
            labels = dataset.items.labels.take(to_arrow(dataset.items.of_field(number)))
            return Values(pc.utf8_slice_codeunits(labels, len(field.prefix)), np.ones(len(labels), np.uint8), has_any)
        column = subtrees.rows.column(request)
        counts = column.frequencies()
        return Values(column.texts.filter(to_arrow(counts > 0)), narrowed(counts[counts > 0]), has_any)


class _WithoutHints(Corpus):
    """That one partition lacks something says nothing, so no document is searched for what was meant."""

    def path_hint(self, expr: Expr, variable: Variable) -> str:
        return ""


class _Unlocated(Reading):
    def error(self, *_: Any, **__: Any) -> InputError:
        return InputError("an expression has failed")


def _counts_only(part: Part) -> Part:
    """It still tells how many subtrees there are, in which pieces the records lie, and which columns have a value."""

    def reduced(variable: Variable, rows: Selected) -> Selected:
        none = np.empty(0, np.uint8)
        columns = {
            request: PackedColumn(none, none, to_texts(["any"][: len(column.texts)]), np.empty(0, np.int64))
            for request, column in rows.columns.items()
        }
        return Selected(np.array([rows.size]) if variable.outer else rows.counts, columns)

    return part._replace(
        rows=[{variable: reduced(variable, rows) for variable, rows in batch.items()} for batch in part.rows]
    )
