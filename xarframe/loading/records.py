"""Keeps the rows that `latest by`, `where` and `group by` allow, and makes the dataset's tables of them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from xarframe.columns.arrays import Mask, renumbered
from xarframe.columns.packed import united
from xarframe.columns.ragged import Ragged
from xarframe.columns.typed import ValueType
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.field_values import FieldValues
from xarframe.dataset.locations import Locator
from xarframe.dataset.nodes import Nodes
from xarframe.dataset.sequences import Order
from xarframe.dataset.tables import Link, Table
from xarframe.dataset.utilities import Utilities
from xarframe.errors import counted
from xarframe.expressions.failures import SEVERAL_VALUES, EvaluationError
from xarframe.loading.corpus import Corpus
from xarframe.loading.fields import CodedField, code_fields, typed_values
from xarframe.loading.joins import Rows, join_rows
from xarframe.loading.nodes import node_table, read_listings
from xarframe.loading.ordering import read_order
from xarframe.loading.reports import report_joins, report_unmet_conditions
from xarframe.loading.subtrees import RowSubtrees
from xarframe.loading.utilities import sum_utilities
from xarframe.query.model import ColumnRequest, FieldQuery, OrderKey, Query
from xarframe.query.xpath.meaning import AGGREGATES
from xarframe.runtime.run import Run

GROUPS = "group"  # the name of the first table under `group by`


def load_records(query: Query, corpus: Corpus, run: Run) -> DatasetData:
    joined = join_rows(query.tree, corpus, run)
    report_joins(joined, run, must_match=not query.applies_rules)
    report_unmet_conditions(query.tree, corpus, run)
    kept = _kept_rows(joined, query, run)
    for variable_rows, mask in zip(joined, kept, strict=True):
        variable_rows.require_no_faults(variable_rows.node.conditions, mask)
    shift = int(query.group_by is not None)
    rows = {
        index + shift: variable_rows.only(kept[index], kept[variable_rows.node.parent])
        for index, variable_rows in enumerate(joined)
    }
    items, coded = code_fields(query, rows, run)

    tables = []
    for number, variable_rows in rows.items():
        columns = [field.column for field in coded if field.field.table == number]
        link = variable_rows.link and replace(variable_rows.link, parent=variable_rows.link.parent + shift)
        variable = variable_rows.node.variable
        cells = united(columns, len(variable_rows), len(items), partial(run.map, label="Collecting items"))
        subtrees = RowSubtrees(variable_rows, query.fields)
        tables.append(Table(variable.name, variable.path.text, cells, corpus.size(variable), link, subtrees))
    if query.group_by:
        _warn_of_aggregates(query, run)
        link = _group_link(rows[1], query.group_by)
        groups = Table(GROUPS, query.group_by.expr.text, united([], link.keys.width, len(items)), link.keys.width)
        tables = [groups, replace(tables[0], link=link), *tables[1:]]
    fields = [(field.query, field.field.table) for field in coded]
    source = _Documents(
        tables, rows, fields, [field for field in coded if field.query.utility], query.dialect.decimal, query.order_by
    )
    return DatasetData(items, tuple(field.field for field in coded), tuple(tables), source=source)


def _kept_rows(rows: list[Rows], query: Query, run: Run) -> list[Mask]:
    """A condition must be met by a subtree, so it makes its variable, and all above it, required."""
    kept = [row.meeting_conditions() for row in rows]
    required = [bool(row.node.conditions) for row in rows]
    for index, variable_rows in reversed(list(enumerate(rows))):
        if variable_rows.link and required[index]:
            kept[variable_rows.link.parent] &= variable_rows.link.parents_of(kept[index])
            required[variable_rows.link.parent] = True
    name = rows[0].node.variable.name
    current = _latest_versions(rows[0], query.latest_by, run) if query.latest_by else np.ones(len(rows[0]), bool)
    if left_out := int(np.count_nonzero(current & ~kept[0])):
        run.note(f"`where` left out {left_out:,} of {np.count_nonzero(current):,} {name}")
    kept[0] &= current
    if group_by := query.group_by:
        rows[0].require_no_faults((group_by,), kept[0])
        has_value = rows[0].column(group_by).filled()
        if left_out := int(np.count_nonzero(kept[0] & ~has_value)):
            hint = "" if has_value.any() else f". {rows[0].corpus.path_hint(group_by.expr, group_by.variable)}"
            run.note(f"`group by` left out {counted(left_out, 'subtree')} with no {group_by.expr.text}{hint}")
        kept[0] &= has_value
    for index, variable_rows in enumerate(rows):
        if variable_rows.link and (variable_rows.node.keys or not kept[variable_rows.link.parent].all()):
            kept[index] &= variable_rows.link.children_of(kept[variable_rows.link.parent])
    return kept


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


def _warn_of_aggregates(query: Query, run: Run) -> None:
    for part in (part for field in query.fields for part in field.request.expr.walk()):
        if part.is_call(*AGGREGATES, "count"):
            run.warn(f"{part.place}: {part.text} is worked out for each subtree, not for its whole group")


def _group_link(first: Rows, group_by: ColumnRequest) -> Link:
    values = first.column(group_by).unpacked().cells
    if values.longest() > 1:
        values = Ragged.union([values])
        for row in np.flatnonzero(values.lengths() > 1)[:1]:
            raise first.error(group_by, row, EvaluationError(SEVERAL_VALUES))
    groups, distinct = renumbered(values.values)
    own_keys = Ragged.from_singles(np.arange(len(distinct)), len(distinct))
    return Link(0, own_keys, Ragged.from_singles(groups, len(distinct)), number=-1)


@dataclass(frozen=True)
class _Documents:
    """The dataset's way back to its documents."""

    tables: list[Table]
    rows: dict[int, Rows]
    fields: list[tuple[FieldQuery, int]]  # each with its table
    fields_with_utility: list[CodedField]
    separator: str
    order_by: tuple[OrderKey, ...]

    def utilities(self, run: Run) -> Utilities:
        return sum_utilities(self.tables, self.rows, self.fields_with_utility, self.separator, run)

    def column(self, field: int, type_: ValueType | None) -> FieldValues:
        asked, table = self.fields[field]
        return typed_values(asked, self.rows[table], table, type_, self.separator)

    def order(self, run: Run) -> Order | None:
        if not self.order_by:
            return None
        variable = self.order_by[0].request.variable
        table = next(table for table, rows in self.rows.items() if rows.node.variable == variable)
        return read_order(self.order_by, self.rows[table], table, self.separator, run)

    def nodes(self, run: Run) -> Nodes:
        number, first = next(iter(self.rows.items()))
        reading, link = first.corpus.readings[first.node.variable.origin], self.tables[number].link
        listings = read_listings(reading, first.node.variable, run).take(first.subtree_numbers())
        owners = link.keys.values if link else np.arange(len(first))
        return node_table(listings, owners, len(self.tables[0]), reading.plan.dialect, run)

    @cached_property
    def locator(self) -> Locator:
        number, first = next(iter(self.rows.items()))
        subtrees = first.subtrees
        if link := self.tables[number].link:  # a group stands where its first subtree does
            subtrees = first.subtree_numbers()[np.unique(link.keys.values, return_index=True)[1]]
        return first.corpus.locator(first.node.variable, subtrees)
