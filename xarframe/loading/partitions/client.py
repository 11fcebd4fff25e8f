"""Loads records in partitions that stay on a cluster's workers. Only counts and distinct values come back.

Each partition is loaded as a dataset of its own. The items and the bins are then made once, from the values of all.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, joined, to_numpy, to_texts
from xarframe.columns.packed import PackedColumn
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column, shared_codes
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.partitions import PackedRows, PartitionedRows
from xarframe.dataset.tables import Link, Table
from xarframe.errors import InputError, LimitError, quoted
from xarframe.loading.corpus import Corpus
from xarframe.loading.fields import code_fields
from xarframe.loading.joins import Rows
from xarframe.loading.partitions.worker import Partition, PartitionLoader, Stint, Values
from xarframe.loading.reports import report_left_out, report_unmet_conditions
from xarframe.query.model import ColumnRequest, Query
from xarframe.reading.plan import Plan, plans_of
from xarframe.reading.ranges import Ranges
from xarframe.reading.tasks import Part, Task, Worker, make_tasks
from xarframe.runtime.run import Run
from xarframe.runtime.workers import Held, Needing
from xarframe.sources.documents import Document
from xarframe.spec import Spec

_TASKS_PER_PARTITION = 8
_MOST_RECORDS = 2**31 - 1  # the searches count in 32 bits
_BYTES_PER_VALUE = 100  # beside its text, with the copies on the way to an item


def can_partition(spec: Spec, query: Query, run: Run) -> bool:
    """Whether there is a cluster, and every record's items follow from its own subtree."""
    if not run.client or run.cache or not query.tree or query.group_by or query.latest_by or query.conjunctions:
        return False
    plan, *others = plans_of(query).values()
    is_nested = all(variable.lineage()[0] == query.tree[0].variable for variable in plan.variables)
    has_hierarchy = any(map(spec.model.coarser_fields, spec.model.return_))
    return is_nested and not (others or plan.stitched or has_hierarchy or any(node.keys for node in query.tree))


class _Loaded(NamedTuple):
    stint: Stint
    held: Held


class Partitions:
    """`parts` reads the documents, and `dataset` then makes the items."""

    def __init__(self, query: Query, run: Run) -> None:
        self._query, self._run = query, run
        self._loaded: list[_Loaded] = []

    def parts(self, plan: Plan, documents: Sequence[Document], run: Run) -> Iterator[Part]:
        """What was read, with its counts and without its values."""
        self._worker = Worker(plan, run.limits, run.skip_bad_files, run.stop, 1, run.strict)
        load, skipped = run.holder(PartitionLoader(_without_computed_bins(self._query), self._worker)), set()

        def started() -> Iterator[Needing]:
            for stint in _stints(make_tasks(documents, plan, run), plan.strategy.task_bytes):
                self._loaded.append(_Loaded(stint, load(stint)))
                yield Needing("parts", [self._loaded[-1].held])

        for parts in run.map_held(_member, started()):
            skipped |= {part.first for part in parts if part.failure}
            yield from parts
        # A bad file is left out whole, also where some of its ranges could be read.
        self._loaded = [one for one in self._loaded if not (one.stint.is_of_ranges and one.stint.first in skipped)]

    def dataset(self, corpus: Corpus) -> DatasetData:
        query, run, first = self._query, self._run, self._query.tree[0].variable
        records, values = self._totals()
        if records > _MOST_RECORDS:
            raise LimitError(f"there are more than {_MOST_RECORDS:,} records", hint="Mine a part of the documents.")
        report_unmet_conditions(query.tree, corpus, run)
        report_left_out(records, corpus.size(first), first.name, run)
        columns = {asked.name: own for asked, own in zip(query.fields, values, strict=True)}
        # Each field gets a request of its own, since two with one expression can differ in their bins.
        fields = [
            replace(asked, bins=None if isinstance(asked.bins, tuple) else asked.bins, request=replace(asked.request))
            for asked in query.fields
        ]
        of_request = {id(asked.request): columns[asked.name] for asked in fields}
        rows = {node.variable: _Totals(node, corpus, None, values=of_request, owner=self) for node in query.tree}
        items, coded = code_fields(replace(query, fields=tuple(fields)), {**rows}, run)
        labels = [joined(own.field.prefix, some.texts) for own, some in zip(coded, values, strict=True)]
        numbers = np.concatenate([np.empty(0, np.int32), *(own.column.codes for own in coded)])
        baskets = self._baskets(pa.concat_arrays([to_texts([]), *labels]), numbers, len(items), records)
        table_of_item = np.array([own.field.table for own in coded], np.int64)[items.fields]
        tables = []
        for number, node in enumerate(query.tree):
            variable, nothing = node.variable, Ragged.empty(0, 0)
            cells = replace(baskets, parts=[], counts=baskets.counts * (table_of_item == number))
            link = Link(node.parent, nothing, nothing, node.link, node.join_text) if number else None
            tables.append(Table(variable.name, variable.path.text, cells, corpus.size(variable), link))  # type: ignore[arg-type]
        with_edges = (
            replace(own.field, edges=asked.bins) if isinstance(asked.bins, tuple) else own.field
            for own, asked in zip(coded, query.fields, strict=True)
        )
        return DatasetData(items, tuple(with_edges), tuple(tables), _partitioned=baskets)

    def fail_at(self, text: str, otherwise: InputError) -> NoReturn:
        """Raise the error that a text causes, from a partition that has it."""
        tasks = [Needing(text, [one.held]) for one in self._loaded]
        holding = [one for one, has in zip(self._loaded, self._run.map_held(_has, tasks), strict=True) if has]
        self._locate(holding[0].stint)
        raise otherwise

    def _locate(self, stint: Stint) -> None:
        """Load a partition again, as the user asked for it and so that it says where it fails."""
        list(self._run.map(PartitionLoader(self._query, self._worker, locates=True), [stint], "", portable=True))

    def _totals(self) -> tuple[int, list[Values]]:
        records, pending = 0, [[Values(to_texts([]), np.empty(0, np.int64), False)] for _ in self._query.fields]
        tasks = (Needing("totals", [one.held]) for one in self._loaded)
        for one, totals in zip(self._loaded, self._run.map_held(_member, tasks, "Collecting items"), strict=True):
            if totals is None:
                self._locate(one.stint)
                raise InputError("a document has changed since it was read")
            records += totals.records
            for some, own in zip(pending, totals.values, strict=False):
                some.append(own)
                if sum(len(other.texts) for other in some) > 2 * len(some[0].texts):  # so each is merged few times
                    some[:] = [_merged(some)]
            size = sum(3 * some[0].texts.nbytes + _BYTES_PER_VALUE * len(some[0].texts) for some in pending)
            self._run.check_memory(
                size, "the distinct values", "Leave out fields with unique values, or give them bins."
            )
        return records, [*map(_merged, pending)]

    def _baskets(self, labels: pa.LargeStringArray, numbers: Ints, width: int, records: int) -> PartitionedRows:
        recode = self._run.holder(partial(_recoded, labels, numbers, width))
        parts = [recode(Needing(None, [one.held])) for one in self._loaded]
        self._loaded, counts, longest = [], np.zeros(width, np.int64), 0
        for items, own, most in self._run.map_held(_counted, [Needing(None, [part]) for part in parts], "Counting"):
            counts[items] += own
            longest = max(longest, most)
        return PartitionedRows(parts, records, counts, longest)


@dataclass(frozen=True)
class _Counted(PackedColumn):
    """A row for each distinct value, which stands for `weights` of them."""

    weights: Ints

    def frequencies(self) -> Ints:
        return np.bincount(self.codes, self.weights, len(self.texts)).astype(np.int64)


@dataclass(frozen=True)
class _Totals(Rows):
    """Stands for the rows of all partitions, as far as making items needs them."""

    values: dict[int, Values] = field(default_factory=dict)
    owner: Partitions | None = None

    def column(self, request: ColumnRequest) -> PackedColumn:
        texts, counts, _ = self.values[id(request)]
        return _Counted(np.ones(len(texts), np.uint8), np.arange(len(texts)), texts, np.empty(0, np.int64), counts)

    def all_of(self, request: ColumnRequest) -> PackedColumn:
        return PackedColumn.of(Column.from_lists([["any"] * self.values[id(request)].has_any]))

    def reject(self, request: ColumnRequest, rows: Ints, found: Column | None = None, needed: str = "") -> None:
        assert self.owner is not None and found is not None
        text = found.texts[found.cells.values[0]].as_py()
        self.owner.fail_at(text, InputError(f"{quoted(text)} is not {needed}", request.expr.place))


def _without_computed_bins(query: Query) -> Query:
    fields = (replace(asked, bins=asked.bins if isinstance(asked.bins, tuple) else None) for asked in query.fields)
    return replace(query, fields=tuple(fields))


def _stints(tasks: Iterable[Task], task_bytes: int) -> Iterator[Stint]:
    """Runs of tasks: on whole documents, or on the pieces of a single one."""
    stint, size, pieces = Stint([], 0), 0, 0
    for task in tasks:
        goes_on = bool(stint.tasks) and stint.is_of_ranges and task.first == stint.first
        is_alike = goes_on or not (stint.tasks and (stint.is_of_ranges or task.pieces or task.failure))
        pieces *= goes_on
        if stint.tasks and (not is_alike or size >= _TASKS_PER_PARTITION * task_bytes):
            yield stint
            stint, size = Stint([], pieces), 0
        stint.tasks.append(task)
        size += task_bytes if task.pieces else sum(map(Document.unpacked_size, task.documents))
        pieces += task.pieces.count if isinstance(task.pieces, Ranges) else len([*(task.pieces or ())])
    yield stint


def _merged(some: list[Values]) -> Values:
    texts, codes = shared_codes(values.texts for values in some)
    counts = np.bincount(np.concatenate(codes), np.concatenate([values.counts for values in some]), len(texts))
    return Values(texts, counts.astype(np.int64), any(values.has_any for values in some))


def _member(name: str, partition: Partition) -> Any:
    return getattr(partition, name)


def _has(text: str, partition: Partition) -> bool:
    return any(text in values.texts.to_pylist() for values in partition.totals.values) if partition.totals else False


def _recoded(labels: pa.LargeStringArray, numbers: Ints, width: int, _task: None, partition: Partition) -> PackedRows:
    # The table is made of the partition's labels, which are fewer.
    own = pc.index_in(labels, value_set=partition.labels)
    codes = np.empty(len(partition.labels), np.int32)
    codes[to_numpy(own.drop_null())] = numbers[to_numpy(own.is_valid())]
    return PackedRows.of(Ragged.union([partition.baskets.unpacked().recoded(codes, width)]))


def _counted(_task: None, baskets: PackedRows) -> tuple[Ints, Ints, int]:
    items, counts = np.unique(baskets.values, return_counts=True)
    return items, counts, int(baskets.lengths.max(initial=0))
