"""The data of a dataset. The class that users hold, with its methods, is in `api/classes.py`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, cast, get_args

import numpy as np

from xarframe.columns.decimals import Decimals
from xarframe.columns.ragged import Ragged
from xarframe.columns.scales import SCALES
from xarframe.columns.texts import Column
from xarframe.columns.typed import ValueType
from xarframe.dataset.field_values import FieldValues, RankedValues
from xarframe.dataset.items import Field, Items
from xarframe.dataset.locations import Locator
from xarframe.dataset.nodes import Nodes
from xarframe.dataset.partitions import PartitionedRows
from xarframe.dataset.patterns import Patterns
from xarframe.dataset.sequences import Order, Sequences, sequences_of, steps_table
from xarframe.dataset.tables import Table, baskets_of
from xarframe.dataset.utilities import Utilities
from xarframe.errors import Note, SpecError, did_you_mean, quoted
from xarframe.parsing.repairs import Repair
from xarframe.runtime.run import Run, Settings
from xarframe.spec import Spec

UTILITY_HINT = """Give a field a utility under `return`, for example:
    product: {value: $line/@sku, utility: $line/@qty * $line/@price}"""
STEPS_HINT = """Bind the steps under `for`, and take a field from them under `return`, for example:
    $step: {record}/event
    activity: $step/@name
If the records are the steps, gather them:
    group by: {record}/@case"""
_ROWS_AT_ONCE = 10_000


class Source(Protocol):
    """What only the documents can tell. It is worked out when someone asks."""

    @property
    def locator(self) -> Locator: ...

    def utilities(self, run: Run) -> Utilities: ...

    def nodes(self, run: Run) -> Nodes: ...

    def order(self, run: Run) -> Order | None: ...

    def column(self, field: int, type_: ValueType | None) -> FieldValues: ...


@dataclass(eq=False, repr=False)
class DatasetData:
    """Records as integer arrays. A spec with patterns and no `for` has no tables and no records."""

    items: Items
    fields: tuple[Field, ...]
    tables: tuple[Table, ...]
    patterns: Patterns | None = None
    spec: Spec | None = None
    notes: tuple[Note, ...] = ()
    skipped: dict[str, str] = field(default_factory=dict)  # why each file that was left out could not be read
    repairs: tuple[Repair, ...] = ()  # the flaws of their XML that were read past
    provenance: dict[str, str] | None = None  # the folders that paths start at, and a checksum of the documents
    source: Source | None = None
    files: tuple[str, ...] = ()  # the absolute paths of the spec and the documents, which no output may replace
    held_sources: tuple[Any, ...] = ()  # the sources, if some are in memory and so cannot be named in the spec
    _partitioned: PartitionedRows | None = None  # the baskets, if they are on a cluster; the tables then have no rows
    _utilities: tuple[Utilities, list[str]] | None = None
    _nodes: Nodes | None = None
    _ancestors: Ragged | None = None
    _ranked: dict[tuple[str, ValueType | None], RankedValues] = field(default_factory=dict)
    _sequences: dict[str | None, tuple[Sequences, list[str]]] = field(default_factory=dict)
    _settings: Settings = field(default_factory=Settings.current)  # for what is read later

    def __len__(self) -> int:
        return len(self.tables[0]) if self.tables else 0

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} records and {len(self.items):,} items>"

    @cached_property
    def baskets(self) -> Ragged:
        """For each record, its distinct items in rising order."""
        if self._partitioned is not None:
            return cast(Ragged, self._partitioned)
        return baskets_of(self.tables) if self.tables else Ragged.from_lists([], 0)

    def utilities(self, run: Run) -> Utilities:
        """The items of the fields that have a utility, with their exact utility in each record."""
        if self._utilities is None:
            if self.source is None or not any(field.has_utility for field in self.fields):
                hint = UTILITY_HINT if self.spec else "Pass `utilities` to Dataset.from_transactions."
                raise SpecError(
                    "no field has a utility", self.spec.places.at("return", key=True) if self.spec else None, hint
                )
            own_run = Run(run.jobs, run.limits)
            self._utilities = self.source.utilities(own_run), own_run.notes
        utilities, notes = self._utilities
        run.notes += [note for note in notes if note not in run.notes]
        return utilities

    def nodes(self, run: Run) -> Nodes:
        """Every element and attribute below each record. The first call may read the documents again."""
        if self._nodes is None:
            if self.source is None:
                raise SpecError("these records have no subtrees, as they do not come from the `for` of a spec")
            self._nodes = self.source.nodes(run)
        return self._nodes

    def sequences(self, run: Run, steps: str | None = None) -> Sequences:
        """Each record's subtrees of the variable `steps`, or of the only one that fits, in their order."""
        if steps not in self._sequences:
            own_run = Run(run.jobs, run.limits)
            order = self.source.order(own_run) if self.source else None
            if (table := steps_table(self.tables, {field.table for field in self.fields}, steps, order)) is None:
                if not self.spec:
                    raise SpecError("these records have no steps", hint="Use Dataset.from_sequences.")
                hint = STEPS_HINT.format(record=next(iter(self.spec.model.for_), "$case"))
                problem = "no variable gives steps: every field belongs to the record itself"
                raise SpecError(problem, self.spec.places.at("for", key=True), hint)
            self._sequences[steps] = sequences_of(self.tables, table, self.items, order, run), own_run.notes
        sequences, notes = self._sequences[steps]
        run.notes += [note for note in notes if note not in run.notes]
        return sequences

    def column(self, field: str, type: ValueType | None = None) -> FieldValues:
        """A field's values before any bins, as `text`, `decimal`, `date` or `duration`; by default as they are."""
        names = [known.name for known in self.fields]
        if field not in names:
            raise SpecError(f"there is no field {quoted(field)}", hint=did_you_mean(field, names))
        if type not in (None, *get_args(ValueType)):
            raise SpecError(f"there is no type {quoted(str(type))}", hint=did_you_mean(str(type), get_args(ValueType)))
        if self.source is None:
            raise SpecError(
                "transactions are sets of items, with no order and no types", hint="Use Dataset.from_frame."
            )
        with self._settings.in_force():
            return self.source.column(names.index(field), type)

    def ranked(self, field: str, type: ValueType | None = None) -> RankedValues:
        """A field's values before any bins, for each record, in the form that a search for cuts needs."""
        if (field, type) not in self._ranked:
            column = self.column(field, type)
            column = self.column(field, "decimal") if column.type == "text" else column
            units, ranks = np.unique(column.numbers.units, return_inverse=True)
            own = Ragged.from_pairs(column.owners(), ranks, len(column), len(units))
            tables = [
                replace(table, items=own if number == column.table else Ragged.empty(len(table), len(units)))
                for number, table in enumerate(self.tables)
            ]
            numbers = Decimals(units, column.numbers.scale)
            self._ranked[field, type] = RankedValues(field, baskets_of(tables), numbers, SCALES[column.type])
        return self._ranked[field, type]

    def related_fields(self, field: str) -> list[str]:
        """The fields that this one lies `within`, and those that lie within it."""
        if self.spec is None:
            return []
        coarser, names = self.spec.model.coarser_fields, (other.name for other in self.fields)
        return [name for name in names if name in coarser(field) or field in coarser(name)]

    def transactions(self) -> Iterator[list[str]]:
        """The labels of each record's items."""
        for start in range(0, len(self), _ROWS_AT_ONCE):
            yield from Column(self.baskets.between(start, start + _ROWS_AT_ONCE), self.items.labels).lists()
