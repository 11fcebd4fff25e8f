"""Works out each item's utility in each record, in exact decimals."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from xarframe.columns.arrays import Ints, Mask, to_arrow
from xarframe.columns.decimals import Decimals
from xarframe.columns.ragged import Ragged
from xarframe.columns.refinement import Refinement
from xarframe.columns.texts import Column
from xarframe.dataset.tables import Table
from xarframe.dataset.tuples import distinct_choices
from xarframe.dataset.utilities import Utilities
from xarframe.errors import InputError, quoted
from xarframe.expressions.columnar import ARITHMETIC
from xarframe.expressions.distinct import Argument, ColumnEvaluator
from xarframe.expressions.failures import SEVERAL_VALUES, EvaluationError, not_a_number
from xarframe.loading.fields import CodedField, separator_for
from xarframe.loading.joins import Rows
from xarframe.query.model import ColumnRequest
from xarframe.query.xpath.meaning import NUMBERS
from xarframe.query.xpath.syntax import Expr, Kind, Op, placeholder
from xarframe.runtime.run import Run

_BYTES_PER_CHOICE = 100


def sum_utilities(
    tables: Sequence[Table], rows: dict[int, Rows], fields: Sequence[CodedField], separator: str, run: Run
) -> Utilities:
    table_of = {variable_rows.node.variable: number for number, variable_rows in rows.items()}
    records, items, amounts = [], [], []
    for field in fields:
        utility = field.query.utility
        assert utility is not None
        chosen = _choices(tables, {table_of[v] for v in field.query.variables | utility.variables}, field, run)
        parts = [
            _Part(request, rows[table_of[request.variable]], chosen[table_of[request.variable]])
            for request in utility.parts
        ]
        formula = _Formula(parts, len(chosen[0]), separator, field.query.request.refinement)
        numbers, present = formula.evaluate(utility.formula)
        if absent := int(np.count_nonzero(~present)):
            run.note(f"{quoted(field.field.name)} has no utility in {absent:,} of {len(present):,} rows, which add 0")
        cells = Ragged.union([field.column.unpacked().cells]).take(chosen[field.field.table])
        records.append(chosen[0][cells.owners()])
        items.append(cells.values)
        amounts.append(Decimals(np.where(present, numbers.units, 0), numbers.scale).take(cells.owners()))
    scale = max(amount.scale for amount in amounts)
    units = np.concatenate([amount.rescaled(scale).units for amount in amounts])
    shape = (len(tables[0]), tables[0].items.width)
    return Utilities.summed(np.concatenate(records), np.concatenate(items), Decimals(units, scale), shape)


def _choices(tables: Sequence[Table], mentioned: set[int], field: CodedField, run: Run) -> dict[int, Ints]:
    """The distinct choices of a record and a row of each mentioned table that give the field an item.

    A table that is empty in a choice has -1.
    """
    needed = set(mentioned)
    for number in reversed(range(len(tables))):
        if number in needed and (link := tables[number].link):
            needed.add(link.parent)
    links = {number: link for number in sorted(needed) if (link := tables[number].link)}
    chosen: dict[int, Ints] = {0: np.arange(len(tables[0]))}
    while links:
        number = min(links)
        link = links.pop(number)
        keys = _with_empty_last_row(link.parent_keys).take(_or_last(chosen[link.parent], link.parent_keys.rows))
        size = float(keys.sums(link.keys.frequencies()).sum()) * _BYTES_PER_CHOICE
        advice = "A utility over several variables is worked out for each joined pair. Narrow the join."
        run.check_memory(size, f"the utility of {quoted(field.field.name)}", advice)
        partners = keys.then(link.keys.transposed())
        repeats = np.maximum(partners.lengths(), 1)
        chosen = {table: np.repeat(column, repeats) for table, column in chosen.items()}
        chosen[number] = np.full(len(chosen[0]), -1)
        chosen[number][np.repeat(partners.lengths() > 0, repeats)] = partners.values
        if link.parent not in {0, *mentioned, *(later.parent for later in links.values())}:
            del chosen[link.parent]
            chosen = dict(zip(chosen, distinct_choices(list(chosen.values())), strict=True))
    has_item = np.append(field.column.filled(), False)[chosen[field.field.table]]
    return {table: column[has_item] for table, column in chosen.items()}


def _with_empty_last_row(cells: Ragged) -> Ragged:
    return Ragged(np.append(cells.offsets, cells.offsets[-1]), cells.values, cells.width)


def _or_last(rows: Ints, last: int) -> Ints:
    return np.where(rows < 0, last, rows)


@dataclass(frozen=True)
class _Part:
    request: ColumnRequest
    rows: Rows
    chosen: Ints

    def argument(self) -> Argument:
        self.rows.require_no_faults((self.request,), np.bincount(self.chosen + 1, minlength=len(self.rows) + 1)[1:] > 0)
        column = self.rows.column(self.request).unpacked()
        padded = Column(_with_empty_last_row(column.cells), column.texts)
        return Argument(padded, _or_last(self.chosen, len(self.rows)), self.request.expr.kind)


@dataclass(frozen=True)
class _Formula:
    """Sums and products run on whole columns; anything else once per distinct combination of values."""

    parts: list[_Part]
    size: int
    separator: str
    refinement: Refinement

    def evaluate(self, expr: Expr) -> tuple[Decimals, Mask]:
        """The number for each choice, and where there is one."""
        if expr.kind is Kind.NUMBER and expr.op is Op.LITERAL:
            return Decimals.of([Decimal(expr.name)]).take(np.zeros(self.size, np.int32)), np.ones(self.size, bool)
        if expr.kind is Kind.NUMBER and expr.is_form(*ARITHMETIC):
            (left, present), *rest = map(self.evaluate, expr.args)
            if not rest:
                return -left if expr.name == "-" else left, present
            return ARITHMETIC[expr.name](left, rest[0][0]), present & rest[0][1]
        if expr.is_call(NUMBERS) and expr.args[0].op is Op.VARIABLE:
            expr = expr.args[0]
        used = {name: self.parts[int(name[2:])] for name in sorted(expr.variables())}
        if expr.op is Op.VARIABLE:
            column, rows, _ = used[expr.name].argument()
            return self._numbers(column.take(rows), expr.kind, list(used.values()))
        return self._numbers(self._evaluate_distinct(expr, used), expr.kind, list(used.values()))

    def _evaluate_distinct(self, expr: Expr, used: dict[str, _Part]) -> Column:
        renamed = expr.substituted(
            {name: placeholder(index, used[name].request.expr.kind) for index, name in enumerate(used)}
        )
        evaluator = ColumnEvaluator(renamed, self.separator, refinement=self.refinement)
        arguments = [part.argument() for part in used.values()]
        column = evaluator.column(arguments, self.size)
        for choice in column.faulty[:1]:
            cells = [argument.take(rows[choice : choice + 1]).lists()[0] for argument, rows, _ in arguments]
            try:
                evaluator.each.on_cells([argument.kind for argument in arguments], cells)
            except EvaluationError as error:
                raise _located(error, choice, list(used.values())) from None
        return column

    def _numbers(self, column: Column, kind: Kind, used: list[_Part]) -> tuple[Decimals, Mask]:
        numbers, valid = Decimals.parse(column.texts, separator_for(kind, self.separator))
        excluded = np.zeros(len(valid), bool)
        excluded[~valid] = list(map(self.refinement.excludes, column.texts.filter(to_arrow(~valid)).to_pylist()))
        cells = column.cells.only_entries(~excluded[column.cells.values])
        for choice in np.flatnonzero(cells.lengths() > 1)[:1]:
            raise _located(EvaluationError(SEVERAL_VALUES), choice, used)
        texts = cells.firsts()
        for choice in np.flatnonzero(~np.append(valid, True)[texts])[:1]:
            raise _located(not_a_number(column.texts[texts[choice]].as_py()), choice, used)
        return Decimals(np.append(numbers.units, 0)[texts], numbers.scale), texts >= 0


def _located(error: EvaluationError, choice: int, used: list[_Part]) -> InputError:
    """The error at the part that holds the offending text, or else at the first."""
    present = [part for part in used if part.chosen[choice] >= 0]
    holders = [
        part
        for part in present
        if error.text in part.rows.column(part.request).take(part.chosen[choice : choice + 1]).unpacked().lists()[0]
    ]
    for part in holders or present:
        return part.rows.error(part.request, part.chosen[choice], error)
    return InputError(f"in a utility, {error.problem}")
