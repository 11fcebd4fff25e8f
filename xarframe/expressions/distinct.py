"""Evaluates an expression on columns, once for each distinct combination of their cells."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, examples_of, renumbered
from xarframe.columns.refinement import AS_IT_IS, Refinement
from xarframe.columns.texts import Column
from xarframe.expressions.columnar import Columnar
from xarframe.expressions.failures import EvaluationError, NotFastError
from xarframe.query.model import Role
from xarframe.query.xpath.syntax import Expr, Kind

if TYPE_CHECKING:
    from xarframe.expressions.evaluator import Evaluator

_REMEMBERED = 1 << 15  # the same values come up in piece after piece


class Argument(NamedTuple):
    """Row `r` of the answer uses row `rows[r]` of the column."""

    column: Column
    rows: Ints
    kind: Kind


class Formula(NamedTuple):
    """An expression of values alone, which calls its arguments $_0, $_1 and so on."""

    expr: Expr
    kinds: tuple[Kind, ...]
    role: Role

    def part_without_column_form(self) -> Expr | None:
        """On columns with no rows, only the expression can be at fault."""
        nothing = Column.from_lists([])
        columnar = Columnar({f"$_{n}": nothing for n in range(len(self.kinds))}, 0, ".", AS_IT_IS)

        def culprit(expr: Expr, role: Role) -> Expr | None:
            with suppress(NotFastError):
                columnar.column(expr, role)
                return None
            args = (arg for n, arg in enumerate(expr.args) if expr.shares_focus(n) and not expr.bound_in(n))
            inner = filter(None, (culprit(arg, Role.VALUES) for arg in args))
            # A conversion that the user did not write has the text of its argument, which is not at fault.
            written = (part for part in inner if part.place and not (part.args and part.text == part.args[0].text))
            return next(written, expr)

        return culprit(self.expr, self.role)


class ColumnEvaluator:
    """For one thread. The expression calls its arguments $_0, $_1 and so on."""

    def __init__(
        self,
        expr: Expr,
        separator: str,
        role: Role = Role.VALUES,
        refinement: Refinement = AS_IT_IS,
        on_columns: bool = True,
    ) -> None:
        self._on_columns = on_columns
        self._expr, self._separator, self._role, self._refinement = expr, separator, role, refinement
        self._cell = lru_cache(_REMEMBERED)(self._find_cell)

    @cached_property
    def each(self) -> "Evaluator":
        from xarframe.expressions.evaluator import Evaluator  # it loads elementpath

        return Evaluator(self._expr, self._separator, self._role, self._refinement)

    def column(self, arguments: Sequence[Argument], size: int) -> Column:
        combinations, examples = _combinations(arguments, size)
        columns = {f"$_{n}": column.take(rows[examples]) for n, (column, rows, _) in enumerate(arguments)}
        if self._on_columns:
            with suppress(NotFastError):
                columnar = Columnar(columns, len(examples), self._separator, self._refinement)
                return columnar.column(self._expr, self._role).take(combinations)
        kinds = tuple(argument.kind for argument in arguments)
        cells = (map(tuple, column.lists()) for column in columns.values())
        return Column.from_lists(list(map(self._cell, [kinds] * len(examples), *cells))).take(combinations)

    def _find_cell(self, kinds: tuple[Kind, ...], *cells: tuple[str, ...]) -> list[str] | None:
        try:
            return self.each.on_cells(kinds, cells)
        except EvaluationError:
            return None


def _combinations(arguments: Sequence[Argument], size: int) -> tuple[Ints, Ints]:
    """The number of each row's combination of cells, and a row for each combination."""
    combinations, count = np.zeros(size, np.int32), min(size, 1)
    for column, rows, _ in arguments:
        places = column.cells.firsts() + 1 if column.cells.longest() <= 1 else column.cells.distinct_rows()[0]
        combinations, found = renumbered(combinations.astype(np.int64) << 32 | places[rows])
        count = len(found)
    return combinations, examples_of(combinations, count)
