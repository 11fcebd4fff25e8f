"""Keeps the rows that `latest by`, `where` and `group by` allow, and makes the dataset's tables of them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from xarframe.columns.arrays import Mask
from xarframe.columns.packed import united
from xarframe.columns.typed import ValueType
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.field_values import FieldValues
from xarframe.dataset.locations import Locator
from xarframe.dataset.nodes import Nodes
from xarframe.dataset.sequences import Order
from xarframe.dataset.tables import Table
from xarframe.dataset.utilities import Utilities
from xarframe.errors import counted
from xarframe.loading.corpus import Corpus
from xarframe.loading.derived import JoinedTables
from xarframe.loading.fields import CodedField, code_fields, typed_values
from xarframe.loading.joins import Rows, join_rows
from xarframe.loading.nodes import node_table, read_listings
from xarframe.loading.ordering import read_order
from xarframe.loading.reports import report_joins, report_left_out, report_self_joins, report_unmet_conditions
from xarframe.loading.subtrees import RowSubtrees
from xarframe.loading.unfolding import unfolded, with_empties, with_inequalities_in_keys
from xarframe.loading.utilities import sum_utilities
from xarframe.query.chains import GROUP
from xarframe.query.model import ColumnRequest, FieldQuery, OrderKey, Query
from xarframe.query.terms.model import Derived, stage_of
from xarframe.runtime.run import Run


def load_records(query: Query, corpus: Corpus, run: Run) -> DatasetData:
    rows = join_rows(query.tree, corpus, run)
    report_joins(rows, run, must_match=not corpus.purpose.applies_rules)
    report_self_joins(rows, run)
    report_unmet_conditions(query.tree, corpus, run)
    requests = [*(field.request for field in query.fields), *(key.request for key in query.order_by)]
    rows = unfolded(_kept_rows(rows, query, run), [*requests, *filter(None, (f.utility for f in query.fields))], run)
    joined = JoinedTables(with_empties(rows, requests), query, run)
    if not any(_has_values_when_empty(joined.rows[request.variable], request) for request in requests):
        joined = JoinedTables(rows, query, run) if any(own.empties for own in joined.rows.values()) else joined
    items, coded = code_fields(query, joined.rows, run)

    tables = []
    for number, (variable, own) in enumerate(joined.rows.items()):
        columns = [field.column for field in coded if field.field.table == number]
        cells = united(columns, len(own), len(items), partial(run.map, label="Collecting items"))
        if query.group_by and variable == GROUP:
            tables.append(Table(GROUP.name, query.group_by.expr.text, cells, len(own)))
        else:
            subtrees = RowSubtrees(own, query.fields)
            tables.append(
                Table(variable.name, variable.path.text, cells, corpus.size(variable), own.link, subtrees, own.empties)
            )
    fields, valued = [field.query for field in coded], [field for field in coded if field.query.utility]
    source = _Documents(joined, fields, valued, query.dialect.decimal, query.order_by)
    return DatasetData(items, tuple(field.field for field in coded), tuple(tables), source=source)


def _has_values_when_empty(rows: Rows, request: ColumnRequest) -> bool:
    if not rows.empties or not isinstance(request, Derived):
        return False
    column, first = rows.column(request), len(rows) - rows.empties
    return bool(column.filled()[first:].any() or (column.faulty >= first).any())


def _kept_rows(rows: list[Rows], query: Query, run: Run) -> list[Rows]:
    rows = with_inequalities_in_keys(rows)
    first, name, ungrouped = rows[0], rows[0].node.variable.name, 0
    kept = _meeting(rows, conditions := _conditions(rows, 0))
    current = _latest_versions(first, query.latest_by, run) if query.latest_by else np.ones(len(first), bool)
    kept[0] &= current
    if group_by := query.group_by:
        first.require_no_faults((group_by,), kept[0])
        has_value = first.column(group_by).filled()
        ungrouped = int(np.count_nonzero(kept[0] & ~has_value))
        kept[0] &= has_value
    rows = _only(rows, kept, conditions)
    for stage in (1, 2):
        if any(conditions := _conditions(rows, stage)):
            rows = unfolded(rows, [request for own in conditions for request in own], run)
            derivations = JoinedTables(rows, query, run)
            rows = [replace(own, derivations=derivations) for own in rows]
            rows = _only(rows, _meeting(rows, conditions), conditions)
    report_left_out(len(rows[0]) + ungrouped, int(np.count_nonzero(current)), name, run)
    if group_by and ungrouped:
        hint = "" if has_value.any() else f". {first.corpus.path_hint(group_by.expr, group_by.variable)}"
        run.note(f"`group by` left out {counted(ungrouped, 'subtree')} with no {group_by.expr.text}{hint}")
    return rows


def _conditions(rows: list[Rows], stage: int) -> list[list[ColumnRequest]]:
    return [[request for request in own.node.conditions if stage_of(request) == stage] for own in rows]


def _meeting(rows: list[Rows], conditions: list[list[ColumnRequest]]) -> list[Mask]:
    """A condition must be met by a subtree, so it makes its variable, and all above it, required."""
    kept = [own.meeting_conditions(requests) for own, requests in zip(rows, conditions, strict=True)]
    required = [bool(requests) or own.is_required for own, requests in zip(rows, conditions, strict=True)]
    for index, own in reversed(list(enumerate(rows))):
        if own.link and required[index]:
            kept[own.link.parent] &= own.link.parents_of(kept[index])
            required[own.link.parent] = True
    return kept


def _only(rows: list[Rows], kept: list[Mask], conditions: list[list[ColumnRequest]]) -> list[Rows]:
    """The rows that are kept, and lie below one that is. The conditions may not have failed on any of them."""
    for index, own in enumerate(rows):
        if own.link and (own.node.keys or not kept[own.link.parent].all()):
            kept[index] &= own.link.children_of(kept[own.link.parent])
        own.require_no_faults(conditions[index], kept[index])
    return [own.only(kept[index], kept[own.node.parent]) for index, own in enumerate(rows)]


def _latest_versions(first: Rows, latest_by: ColumnRequest, run: Run) -> Mask:
    """The rows that share no key with a later one. A deletion is a last version that `where` then leaves out."""
    first.require_no_faults((latest_by,))
    keys = first.column(latest_by).unpacked().cells
    if len(first) and not len(keys.values):
        hint = first.corpus.path_hint(latest_by.expr, latest_by.variable)
        run.warn(f"{latest_by.expr.place}: `latest by` has no value anywhere. {hint}")
    owners, last = keys.owners(), np.zeros(keys.width, np.int32)
    np.maximum.at(last, keys.values, owners)
    current = np.ones(len(first), bool)
    current[owners[owners < last[keys.values]]] = False
    if replaced := int(np.count_nonzero(~current)):
        run.note(f"`latest by` left out {replaced:,} of {len(first):,} {first.node.variable.name} for later versions")
    return current


@dataclass(frozen=True)
class _Documents:
    """The dataset's way back to its documents."""

    joined: JoinedTables
    fields: list[FieldQuery]
    fields_with_utility: list[CodedField]
    separator: str
    order_by: tuple[OrderKey, ...]

    def utilities(self, run: Run) -> Utilities:
        return sum_utilities(self.joined.under(run), self.fields_with_utility, self.separator, run)

    def column(self, field: int, type_: ValueType | None) -> FieldValues:
        return typed_values(self.fields[field], *self._table_of(self.fields[field].request), type_, self.separator)

    def order(self, run: Run) -> Order | None:
        if not self.order_by:
            return None
        return read_order(self.order_by, *self._table_of(self.order_by[0].request), self.separator, run)

    def nodes(self, run: Run) -> Nodes:
        top = self.joined.rows[self.joined.variables[0]]
        first = self.joined.rows[top.node.variable]
        reading = first.corpus.readings[first.node.variable.origin]
        listings = read_listings(reading, first.node.variable, run).take(first.subtree_numbers())
        owners = first.link.keys.values if first.link else np.arange(len(first))
        return node_table(listings, owners, len(top), reading.plan.dialect, run)

    @cached_property
    def locator(self) -> Locator:
        top = self.joined.rows[self.joined.variables[0]]
        return top.corpus.locator(top.node.variable, top.subtrees)

    def _table_of(self, request: ColumnRequest) -> tuple[Rows, int]:
        return self.joined.rows[request.variable], self.joined.variables.index(request.variable)
