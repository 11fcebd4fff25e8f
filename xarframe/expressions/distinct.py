"""Evaluates a formula on columns, once for each distinct combination of their cells."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from xarframe.columns.arrays import Ints, Mask, examples_of, renumbered
from xarframe.columns.decimals import Decimals
from xarframe.columns.texts import Column
from xarframe.expressions.columnar import Columnar
from xarframe.expressions.failures import EvaluationError, NotFastError
from xarframe.query.model import Dialect, Role
from xarframe.query.terms.model import Formula
from xarframe.query.xpath.syntax import Expr, call, placeholder
from xarframe.runtime import budget

if TYPE_CHECKING:
    from xarframe.expressions.evaluator import Evaluator

_REMEMBERED = 1 << 15  # the same values come up in piece after piece

Cell = Sequence[str] | None  # None where the argument failed


@dataclass(frozen=True)
class Cells:
    """A column whose rows may share a cell: row `r` has that of `column`'s row `rows[r]`, or `r`."""

    column: Column
    rows: Ints | None = None

    def __len__(self) -> int:
        return self.column.cells.rows if self.rows is None else len(self.rows)

    def listed(self) -> Column:
        return self.column if self.rows is None else self.column.take(self.rows)

    def take(self, rows: Ints) -> "Cells":
        """Row -1 is empty."""
        if rows.min(initial=0) >= 0:
            return Cells(self.column, rows if self.rows is None else self.rows[rows])
        last = self.column.cells.rows
        own = np.arange(last) if self.rows is None else self.rows
        return Cells(replace(self.column, cells=self.column.cells.padded()), np.append(own, last)[rows])

    def lengths(self) -> Ints:
        return self.spread(self.column.cells.lengths())

    def filled(self) -> Mask:
        return self.spread(self.column.filled())

    def faults(self) -> Mask:
        faults = np.zeros(self.column.cells.rows, bool)
        faults[self.column.faulty] = True
        return self.spread(faults)

    def failing(self, rows: Mask) -> "Cells":
        """With these rows faulty too, and empty."""
        if not rows.any():
            return self
        taken = self.take(np.where(rows, -1, np.arange(len(self))))
        faulty = np.append(taken.column.faulty, taken.column.cells.rows - 1)
        return Cells(replace(taken.column, faulty=faulty), taken.rows)

    def sums(self) -> Decimals | None:
        """The total of each row, if all items are exact numbers."""
        cells, numbers = self.column.cells, self.column.numbers
        if numbers is None:
            numbers, valid = Decimals.parse(self.column.texts)
            if not valid.all():
                return None
        sums = numbers.take(cells.values).sums(cells.owners(), cells.rows)
        return sums if self.rows is None else sums.take(self.rows)

    def spread(self, of_cells: np.ndarray) -> np.ndarray:
        return of_cells if self.rows is None else of_cells[self.rows]


def part_without_column_form(formula: Formula) -> Expr | None:
    """On columns with no rows, only the expression can be at fault."""
    columnar = Columnar({f"$_{n}": Column.empty(0) for n in range(len(formula.kinds))}, 0, ".", formula.refinement)

    def culprit(expr: Expr, role: Role) -> Expr | None:
        with suppress(NotFastError):
            columnar.column(expr, role)
            return None
        args = (arg for n, arg in enumerate(expr.args) if expr.shares_focus(n) and not expr.bound_in(n))
        inner = filter(None, (culprit(arg, Role.VALUES) for arg in args))
        # A conversion that the user did not write has the text of its argument, which is not at fault.
        written = (part for part in inner if part.place and not (part.args and part.text == part.args[0].text))
        return next(written, expr)

    return culprit(formula.expr, formula.role)


class ColumnEvaluator:
    """For one thread."""

    def __init__(self, formula: Formula, dialect: Dialect, on_columns: bool = True) -> None:
        self._formula, self._dialect, self._on_columns = formula, dialect, on_columns
        self._cell = lru_cache(_REMEMBERED)(self._find_cell)
        self._evaluator = cache(self._evaluator_without)

    def cells(self, arguments: Sequence[Cells], size: int) -> Cells:
        combinations, examples = _combinations(arguments, size)
        chosen = [argument.take(examples) for argument in arguments]
        with budget.provisionally():
            budget.spend(sum(map(_bytes_of_copies, chosen)))
        columns = [argument.listed() for argument in chosen]
        formula = self._formula
        if self._on_columns and not any(len(column.faulty) for column in columns):
            with suppress(NotFastError):
                named = {f"$_{n}": column for n, column in enumerate(columns)}
                columnar = Columnar(named, len(examples), self._dialect.decimal, formula.refinement)
                return Cells(columnar.column(formula.expr, formula.role), combinations)
        rows = zip(*map(_hashable_cells, columns), strict=True) if columns else [()] * len(examples)
        return Cells(Column.from_lists(list(map(self._cell, rows)), formula.role is Role.ITEMS), combinations)

    def error(self, cells: Sequence[Cell]) -> EvaluationError | None:
        try:
            self._texts(cells)
        except EvaluationError as error:
            return error
        return None

    def _find_cell(self, cells: tuple[Cell, ...]) -> list[str] | None:
        try:
            return self._texts(cells)
        except EvaluationError:
            return None

    def _texts(self, cells: Sequence[Cell]) -> list[str]:
        evaluator = self._evaluator(tuple(n for n, cell in enumerate(cells) if cell is None))
        return evaluator.on_cells(self._formula.kinds, [cell or () for cell in cells])

    def _evaluator_without(self, failed: tuple[int, ...]) -> "Evaluator":
        """An argument that failed counts only if it is used, as it may stand in the other branch of an `if`."""
        from xarframe.expressions.evaluator import Evaluator  # it loads elementpath

        expr, kinds, role, refinement = self._formula
        failing = {
            f"$_{n}": call("xs:integer", kinds[n], call("string", kinds[n], placeholder(n, kinds[n]))) for n in failed
        }
        return Evaluator(expr.substituted(failing), self._dialect, role, refinement)


def _hashable_cells(column: Column) -> list[Cell]:
    cells: list[Cell] = list(map(tuple, column.lists()))
    for row in column.faulty.tolist():
        cells[row] = None
    return cells


def _bytes_of_copies(cells: Cells) -> float:
    """Each distinct combination of cells gets a copy of them, however long a cell is that many rows share."""
    texts = cells.column.texts
    if len(cells) <= cells.column.cells.rows or not len(texts):
        return 0
    return float(
        cells.lengths().sum() * (budget.BYTES_PER_NODE + budget.BYTES_PER_CHARACTER * texts.nbytes / len(texts))
    )


def _combinations(arguments: Sequence[Cells], size: int) -> tuple[Ints, Ints]:
    """The number of each row's combination of cells, and a row for each combination."""
    combinations, count = np.zeros(size, np.int32), min(size, 1)
    for argument in arguments:
        cells = argument.column.cells
        places = cells.firsts() + 2 if cells.longest() <= 1 else cells.distinct_rows()[0] + 1
        places[argument.column.faulty] = 0
        combinations, found = renumbered(combinations.astype(np.int64) << 32 | argument.spread(places))
        count = len(found)
    return combinations, examples_of(combinations, count)
