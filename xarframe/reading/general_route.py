"""The general route: elementpath evaluates any expression, subtree by subtree."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import stringzilla
from elementpath import XPathContext

from xarframe.columns.texts import Column
from xarframe.expressions import identity
from xarframe.expressions.evaluator import Evaluator
from xarframe.expressions.failures import EvaluationError, Fault
from xarframe.expressions.nodes import element_of, node_tree
from xarframe.parsing.names import Names, Tree
from xarframe.parsing.parser import Element
from xarframe.query.model import ColumnRequest, Dialect, Role, Variable
from xarframe.query.xpath.syntax import Expr
from xarframe.reading.select.node_listing import SEPARATOR
from xarframe.reading.select.xslt import node_lister
from xarframe.reading.variable_rows import Selected
from xarframe.runtime import budget

Row = dict[str, Any]

_BYTES_PER_ROW, _NEGLIGIBLE_BYTES = 250, 10_000


class GeneralRoute:
    """Reads a variable and those nested in it. For one thread."""

    def __init__(self, variables: Sequence[Variable], requests: Iterable[ColumnRequest], dialect: Dialect) -> None:
        self._paths = {variable: Evaluator(variable.path, dialect) for variable in variables}
        self._requests = {
            request: Evaluator(request.expr, dialect, request.role, request.refinement) for request in requests
        }
        self._lister = lru_cache(maxsize=100)(node_lister)

    def read(self, trees: Iterable[Tree]) -> dict[Variable, Selected]:
        counts: dict[Variable, list[int]] = {variable: [] for variable in self._paths}
        cells: dict[ColumnRequest, list[list[str] | None]] = {request: [] for request in self._requests}
        for tree in trees:
            with budget.provisionally():
                budget.spend(stringzilla.count(tree.data, b"<") * budget.BYTES_PER_TAG)
                context, size, spent = _context(tree), 0, 0
                rows = self._rows(context, counts)
                for request, column in cells.items():
                    read = self._reader(request, context, tree.names)
                    for row in rows[request.variable]:
                        column.append(cell := read(row))
                        for text in cell or ():
                            size += budget.BYTES_PER_NODE + budget.BYTES_PER_CHARACTER * len(text)
                        if size - spent > _NEGLIGIBLE_BYTES:
                            budget.spend(size - spent)
                            spent = size
            budget.spend(size)
        return {
            variable: Selected.of(
                np.array(counts[variable], np.int32),
                {
                    request: Column.from_lists(cells[request], request.role is Role.ITEMS)
                    for request in cells
                    if request.variable == variable
                },
            )
            for variable in counts
        }

    def elements(self, tree: Tree, variable: Variable) -> list[Element]:
        rows = self._rows(_context(tree))[variable]
        return [tree.root if (element := _innermost_element(row)) is None else element for row in rows]

    def fault(self, tree: Tree, request: ColumnRequest, row: int, error: EvaluationError | None) -> Fault:
        """Evaluate again to find where a request fails, or where it reads the text that `error` speaks of."""
        context = _context(tree)
        variables = self._rows(context)[request.variable][row]
        if request not in self._requests and error:  # it needs other pieces too
            return Fault(error, request.expr, _innermost_element(variables))
        return _traced(self._requests[request], request.expr, variables, context, error)

    def _reader(self, request: ColumnRequest, context: XPathContext, names: Names) -> Callable[[Row], list[str] | None]:
        def listing(row: Row) -> list[str]:
            item = row[request.variable.name[1:]]
            if getattr(item, "node_kind", "") != "element":
                return []
            with budget.provisionally():
                return str(self._lister(names)(item.value, negligible=str(_NEGLIGIBLE_BYTES))).split(SEPARATOR)

        return listing if request.role is Role.NODES else partial(self._requests[request].texts, context=context)

    def _rows(
        self, context: XPathContext, counts: dict[Variable, list[int]] | None = None
    ) -> dict[Variable, list[Row]]:
        rows: dict[Variable, list[Row]] = {}
        for variable, evaluator in self._paths.items():
            rows[variable] = own = []
            for outer in rows[variable.outer] if variable.outer else [{}]:
                try:
                    items = evaluator.items(outer, context)
                except EvaluationError as error:
                    raise _traced(evaluator, variable.path, outer, context, error) from None
                budget.spend(len(items) * _BYTES_PER_ROW)
                own += [{**outer, variable.name[1:]: item} for item in items]
                if counts:
                    counts[variable].append(len(items))
        return rows


def _context(tree: Tree) -> XPathContext:
    identity.enter(tree.document)
    return XPathContext(node_tree(tree.root, tree.names))


def _traced(evaluator: Evaluator, expr: Expr, row: Row, context: XPathContext, error: EvaluationError | None) -> Fault:
    trace: list[tuple[str, Any]] = []
    try:
        evaluator.token.parser.trace = trace
        evaluator.texts_or_error(row, context)
    except EvaluationError as own_error:
        error = own_error
        trace.reverse()
    assert error is not None
    wanted = error.text.lower()
    culprits = [node for text, node in trace if text.lower() == wanted] or [
        node for text, node in trace if wanted in text.lower()
    ]
    element = element_of(culprits[0]) if culprits else None
    return Fault(error, expr, _innermost_element(row) if element is None else element)


def _innermost_element(row: Row) -> Element | None:
    elements = (element_of(item) for item in reversed(row.values()))
    return next((element for element in elements if element is not None), None)
