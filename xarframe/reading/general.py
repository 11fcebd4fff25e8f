"""The general route: elementpath evaluates any expression, subtree by subtree."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from elementpath import XPathContext

from xarframe.columns.texts import Column
from xarframe.query.model import Dialect, Probe, Role, Variable
from xarframe.query.syntax import Expr
from xarframe.reading.evaluator import Evaluator
from xarframe.reading.failures import EvaluationError, Fault
from xarframe.reading.listing import SEPARATOR
from xarframe.reading.names import Names, Tree
from xarframe.reading.nodes import element_of, node_tree
from xarframe.reading.parsing import Element
from xarframe.reading.selected import Selected
from xarframe.reading.slots import node_lister

Row = dict[str, Any]


class GeneralRoute:
    """Reads a variable and those nested in it. For one thread."""

    def __init__(self, variables: Sequence[Variable], probes: Iterable[Probe], dialect: Dialect) -> None:
        self._dialect = dialect
        self._paths = {variable: Evaluator(variable.path, dialect.decimal) for variable in variables}
        self._probes = {probe: Evaluator(probe.expr, dialect.decimal, probe.role, probe.refinement) for probe in probes}
        self._lister = lru_cache(maxsize=100)(node_lister)

    def read(self, trees: Iterable[Tree]) -> dict[Variable, Selected]:
        counts: dict[Variable, list[int]] = {variable: [] for variable in self._paths}
        cells: dict[Probe, list[list[str] | None]] = {probe: [] for probe in self._probes}
        for tree in trees:
            context = self._context(tree.root, tree.data)
            rows = self._rows(context, counts)
            for probe, evaluator in self._probes.items():
                if probe.role is Role.NODES:
                    cells[probe] += self._listings(tree.names, probe.variable, rows[probe.variable])
                else:
                    cells[probe] += [evaluator.texts(row, context) for row in rows[probe.variable]]
        return {
            variable: Selected.of(
                np.array(counts[variable], np.int32),
                {probe: Column.from_lists(cells[probe]) for probe in cells if probe.variable == variable},
            )
            for variable in counts
        }

    def elements(self, root: Element, data: bytes, variable: Variable) -> list[Element]:
        rows = self._rows(self._context(root, data))[variable]
        return [root if (element := _innermost_element(row)) is None else element for row in rows]

    def fault(self, root: Element, data: bytes, probe: Probe, row: int, error: EvaluationError | None) -> Fault:
        """Evaluate again to find where a probe fails, or where it reads the text that `error` speaks of."""
        context = self._context(root, data)
        return _traced(self._probes[probe], probe.expr, self._rows(context)[probe.variable][row], context, error)

    def _listings(self, names: Names, variable: Variable, rows: list[Row]) -> list[list[str]]:
        lister = self._lister(names)
        return [
            str(lister(item.value)).split(SEPARATOR) if getattr(item, "node_kind", "") == "element" else []
            for item in (row[variable.name[1:]] for row in rows)
        ]

    def _context(self, root: Element, data: bytes) -> XPathContext:
        return XPathContext(node_tree(root, Names.of(root, data, self._dialect)))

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
                own += [{**outer, variable.name[1:]: item} for item in items]
                if counts:
                    counts[variable].append(len(items))
        return rows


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
    return Fault(error, expr, element_of(culprits[0]) if culprits else _innermost_element(row))


def _innermost_element(row: Row) -> Element | None:
    elements = (element_of(item) for item in reversed(row.values()))
    return next((element for element in elements if element is not None), None)
