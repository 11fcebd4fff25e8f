"""A table of nodes on which paths and expressions can be evaluated, by the routes that a spec's would take."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, to_arrow, to_texts
from xarframe.columns.ragged import Ragged
from xarframe.columns.refinement import AS_IT_IS
from xarframe.columns.texts import Column
from xarframe.expressions.distinct import Cells
from xarframe.expressions.failures import NotFastError
from xarframe.expressions.terms import Formulas
from xarframe.parsing.start_tags import ordinals
from xarframe.query.model import ColumnRequest, Dialect, Role, Variable
from xarframe.query.terms.model import Formula
from xarframe.query.xpath.syntax import Expr, Kind
from xarframe.reading.extraction import Extractor
from xarframe.reading.fast_route import FastRoute
from xarframe.reading.nodes.paths import are_plain
from xarframe.reading.nodes.queries import Expression, Selector
from xarframe.reading.nodes.screens import Screen
from xarframe.reading.nodes.table import NodeTable
from xarframe.reading.obstacles import UnsupportedError
from xarframe.reading.plan import Plan
from xarframe.reading.select.scan import Content, PathNode, Scan
from xarframe.reading.strategy import Strategy
from xarframe.reading.variable_rows import Selected


class _Route(FastRoute):
    def path_node(self, variable: Variable) -> PathNode:
        return self._selections[variable].path_node


class Routes:
    """What one thread has compiled. Each expression goes its own way, so a slow one does not hold up the others."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        within_batch = replace(Strategy.current(), stitching=False)
        self.fast = cache(self._fast)
        self.extractor = cache(lambda *wanted: Extractor(Plan(*_parts(*wanted), dialect, strategy=within_batch)))
        self.formulas = Formulas(dialect)

    def _fast(self, selector: Selector, *expressions: Expression) -> _Route | None:
        with suppress(UnsupportedError):
            route = _Route(*_parts(selector, *expressions), self.dialect)
            path_nodes = route.path_nodes.document.descendants()
            return route if all(are_plain(path_node.steps) for path_node in path_nodes) else None
        return None


def _parts(selector: Selector, *expressions: Expression) -> tuple[tuple[Variable], tuple[ColumnRequest, ...]]:
    return (selector.variable,), tuple(expression.request for expression in expressions)


class Batch:
    """Some small documents, or a part of a large one. `number` orders the batches, and is the same in every pass."""

    def __init__(self, number: tuple[int, int], table: NodeTable, routes: Routes, stop: Ints) -> None:
        self.number, self.table, self._routes, self._stop = number, table, routes, stop
        self._selected: dict[Selector, Ints] = {}
        self._columns: dict[Expression, Column] = {}

    def select(self, selector: Selector) -> Ints:
        """The nodes on a path, in document order."""
        if selector not in self._selected:
            self._selected[selector] = self._select(selector)
        return self._selected[selector]

    def evaluate(self, expression: Expression) -> Column:
        """A row for each node of its selector. A condition has a value where it holds."""
        if expression not in self._columns:
            self._columns[expression] = self._evaluate(expression)
        return self._columns[expression]

    def _select(self, selector: Selector) -> Ints:
        table, variable = self.table, selector.variable
        if selector.is_plain:
            return table.on(table.paths[0].reach(selector.steps)[1])
        if route := self._routes.fast(selector):
            with suppress(NotFastError):
                selected, nodes = self._read(route, variable)
                return nodes if selected.passed is None else nodes[selected.passed]
        extractor, parts = self._routes.extractor(selector), []
        for number, piece in enumerate(table.pieces):
            root = extractor.parser.parse(piece)
            first = np.searchsorted(self._elements, table.firsts[number]) - piece.reopened * bool(number)
            parts.append(self._elements[first + ordinals(root, extractor.elements(root, piece, variable))])
        elements, last = np.concatenate(parts), selector.steps[-1]
        if last.axis != "attribute":
            return elements
        attributes = table.follow(elements, (last.with_args(),))
        if attributes.longest() > 1:
            raise selector.path.error("after such a path, an attribute needs its name")
        return attributes.values

    @cached_property
    def _elements(self) -> Ints:
        return self.table.on(path for path in self.table.paths[1:] if not path.is_attribute)

    def _evaluate(self, expression: Expression) -> Column:
        table, request, nodes = self.table, expression.request, self.select(expression.selector)
        if not len(nodes):
            return Column.from_lists([])
        if expression.plain_steps is not None:
            found = table.follow(nodes, expression.plain_steps)
            if not table.has_elements(found.values).any():
                column = table.values(found.values)
                cells = Ragged(column.cells.offsets[found.offsets], column.cells.values, column.cells.width)
                return Column(cells, column.texts)
        if expression.is_condition and expression.on_own_value and not table.has_elements(nodes).any():
            return self._tested(expression.on_own_value, table.values(nodes))
        if route := self._routes.fast(expression.selector, expression):
            with suppress(NotFastError):
                return self._read(route, request.variable)[0].columns[request].unpacked()
        selected = self._routes.extractor(expression.selector, expression).read(table.pieces, self._stop)
        return selected[request.variable].columns[request].unpacked()

    def _tested(self, test: Expr, column: Column) -> Column:
        holds = column.cells.rows_with(Screen(column.texts, self._routes.dialect.decimal).passes(test))
        if not len(rows := np.flatnonzero(~holds)):
            return Column.from_mask(holds)
        evaluator = self._routes.formulas[Formula(test, (Kind.UNTYPED,), Role.TRUTH, AS_IT_IS)]
        rest = evaluator.cells([Cells(column, rows)], len(rows))
        holds[rows] = rest.filled()
        return Column(Column.from_mask(holds).cells, to_texts(["true"]), rows[rest.faults()])

    def _read(self, route: _Route, variable: Variable) -> tuple[Selected, Ints]:
        """The table stands in for the libraries that select nodes."""
        table, document = self.table, route.path_nodes.document
        nodes = {document: table.documents}
        starts, texts = {document: np.array([0, len(table.documents)])}, dict[PathNode, pa.LargeStringArray]()
        for path_node in document.descendants():
            found = table.follow(nodes[path_node.parent or document], path_node.steps)
            starts[path_node], nodes[path_node] = found.offsets, found.values
            if path_node.content is Content.VALUE:
                if table.has_elements(found.values).any():
                    raise NotFastError
                texts[path_node] = _coded(table.values(found.values))
            elif path_node.content is not Content.NOTHING:
                names = [path.written.lstrip("@") for path in table.paths]
                names = names if path_node.content is Content.NAME else [name.rpartition(":")[2] for name in names]
                texts[path_node] = to_texts(names).take(to_arrow(table.path_of[found.values]))
        return route.read(Scan(starts, texts))[variable], nodes[route.path_node(variable)]


def _coded(column: Column) -> pa.DictionaryArray:
    """A text for each row, in a form that need not be coded again."""
    if len(column.cells.values) == column.cells.rows:
        return pa.DictionaryArray.from_arrays(to_arrow(column.cells.values), column.texts, safe=False)
    texts = pa.concat_arrays([to_texts([""]), column.texts])
    return pa.DictionaryArray.from_arrays(to_arrow(column.cells.firsts() + 1), texts, safe=False)
