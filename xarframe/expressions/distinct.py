"""Evaluates an expression on columns, once for each distinct combination of their cells."""

from collections.abc import Sequence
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


class ColumnEvaluator:
    """For one thread. The expression calls its arguments $_0, $_1 and so on."""

    def __init__(self, expr: Expr, separator: str, role: Role = Role.VALUES, refinement: Refinement = AS_IT_IS) -> None:
        self._expr, self._separator, self._role, self._refinement = expr, separator, role, refinement
        self._cell = lru_cache(_REMEMBERED)(self._find_cell)

    @cached_property
    def each(self) -> "Evaluator":
        from xarframe.expressions.evaluator import Evaluator  # it loads elementpath

        return Evaluator(self._expr, self._separator, self._role, self._refinement)

    def column(self, arguments: Sequence[Argument], size: int) -> Column:
        combinations, examples = _combinations(arguments, size)
        columns = {f"$_{n}": column.take(rows[examples]) for n, (column, rows, _) in enumerate(arguments)}
        try:
            distinct = Columnar(columns, len(examples), self._separator, self._refinement).column(
                self._expr, self._role
            )
        except NotFastError:
            kinds, cells = (
                tuple(argument.kind for argument in arguments),
                (map(tuple, column.lists()) for column in columns.values()),
            )
            distinct = Column.from_lists(list(map(self._cell, [kinds] * len(examples), *cells)))
        return distinct.take(combinations)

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
