"""The fast route: lxml selects nodes by structure, and elementpath sees each distinct value once.

An expression is split into its input columns, which read paths, and the rest, which only computes.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from xarframe.columns.arrays import Ints, offsets_of, renumbered, to_texts
from xarframe.columns.ragged import Ragged
from xarframe.columns.refinement import AS_IT_IS, Refinement
from xarframe.columns.texts import Column
from xarframe.expressions.comparisons import constant_comparison
from xarframe.expressions.distinct import Argument, ColumnEvaluator, Formula
from xarframe.expressions.failures import NotFastError
from xarframe.parsing.names import Tree
from xarframe.parsing.parser import Element
from xarframe.query.model import ColumnRequest, Dialect, Role, Variable
from xarframe.query.xpath.meaning import VALUES, values
from xarframe.query.xpath.syntax import Expr, Kind, Op, placeholder
from xarframe.reading.obstacles import Reason, UnsupportedError, reason_against_nodes
from xarframe.reading.select.compiled_paths import Focus, Reader, Selection, select
from xarframe.reading.select.node_listing import listed
from xarframe.reading.select.scan import Content, PathNode, Scan
from xarframe.reading.select.xslt import PathTree
from xarframe.reading.variable_rows import Selected
from xarframe.runtime import budget

_CONTENTS = {VALUES: Content.VALUE, "name": Content.NAME, "local-name": Content.LOCAL_NAME}


class FastRoute:
    """Reads some variables in one pass. For one thread. Raises `NotFastError` where the documents leave it unsure.

    The formulas in `per_value` are not tried on whole columns.
    """

    def __init__(
        self,
        variables: Sequence[Variable],
        requests: Iterable[ColumnRequest],
        dialect: Dialect,
        per_value: Container[Formula] = (),
    ) -> None:
        self.path_nodes = PathTree()
        self._separator, self._per_value = dialect.decimal, per_value
        self._selections: dict[Variable, Selection] = {}
        self._readers: dict[ColumnRequest, Reader] = {}
        for variable in variables:
            self.add(variable)
        for request in requests:
            self.add(request)

    def add(self, wanted: Variable | ColumnRequest) -> tuple[list[PathNode], list[Formula]]:
        """Returns what it must select and compute for this, or raises `UnsupportedError`."""
        first, compiler = len(self.path_nodes.asked), _Compiler(self._separator, self._per_value, [])
        if isinstance(wanted, Variable):
            selection = compiler.select(wanted.path, focus := self._focus(wanted.outer))
            if selection.start is not focus.path_node:
                raise UnsupportedError(Reason.OTHER_START, wanted.path)
            self._selections[wanted] = selection
        else:
            compiler = replace(compiler, refinement=wanted.refinement)
            self._readers[wanted] = compiler.column(wanted.expr, self._focus(wanted.variable), wanted.role)
        return self.path_nodes.asked[first:], compiler.formulas

    def read(self, scan: Scan) -> dict[Variable, Selected]:
        kept = self._kept(scan)
        selected = {}
        for variable, selection in self._selections.items():
            counts = np.diff(offsets_of(kept[variable])[scan.offsets(selection.path_node, selection.start)]).astype(
                np.int32
            )
            columns = {request: read(scan) for request, read in self._readers.items() if request.variable == variable}
            passed = None if kept[variable].all() else kept[variable]
            if passed is not None:
                columns = {request: column.take(np.flatnonzero(passed)) for request, column in columns.items()}
            counts = counts[kept[variable.outer]] if variable.outer else counts
            selected[variable] = Selected.of(counts, columns, passed)
        return selected

    def finds_elements(self, variable: Variable) -> bool:
        return variable in self._selections and self._selections[variable].path_node.is_found_by_name()

    def elements(self, tree: Tree, variable: Variable) -> list[Element]:
        path_node = self._selections[variable].path_node
        elements = self.path_nodes.elements(path_node, tree.root, tree.names)
        if not any(self._selections[outer].filters for outer in variable.lineage()):
            return elements
        return list(compress(elements, self._kept(self.path_nodes.scan([tree]))[variable]))

    def _focus(self, variable: Variable | None) -> Focus:
        if variable is None:
            return Focus(self.path_nodes, self.path_nodes.document, {})
        path_nodes = {outer.name: self._selections[outer].path_node for outer in variable.lineage()}
        return Focus(self.path_nodes, path_nodes[variable.name], path_nodes)

    def _kept(self, scan: Scan) -> dict[Variable, np.ndarray]:
        kept: dict[Variable, np.ndarray] = {}
        for variable, selection in self._selections.items():
            kept[variable] = selection.kept(scan)
            if variable.outer:
                kept[variable] &= kept[variable.outer][scan.owners(selection.path_node, selection.start)]
        return kept


@dataclass(frozen=True)
class _InputColumn:
    """A column with a row for each node of `home`."""

    home: PathNode
    read: Reader
    kind: Kind

    def argument(self, scan: Scan, path_node: PathNode) -> Argument:
        column = self.read(scan)
        if len(column.faulty):
            raise NotFastError
        return Argument(column, scan.owners(path_node, self.home), self.kind)


@dataclass(frozen=True)
class _Compiler:
    """With `shortcuts`, comparisons with constants are input columns too. They give up on text that is no number."""

    separator: str
    per_value: Container[Formula]
    formulas: list[Formula]  # those that are compiled, but for the second tries without shortcuts
    refinement: Refinement = AS_IT_IS
    shortcuts: bool = True
    input_columns: dict[Expr, _InputColumn] = field(default_factory=dict)

    def select(self, path: Expr, focus: Focus, content: Content = Content.NOTHING) -> Selection:
        return select(path, focus, content, lambda predicate, at: self.column(predicate, at, Role.TRUTH))

    def column(self, expr: Expr, focus: Focus, role: Role) -> Reader:
        """A reader that gives a row for each node of the focus."""
        if role is Role.NODES:
            path_node = focus.path_nodes.below(focus.path_node, (), Content.NODES)
            return lambda scan: listed(scan.offsets(path_node, focus.path_node), scan.texts(path_node, slice(None)))
        if role is not Role.TRUTH and (mapped := self._mapped(expr, focus, role)):
            return mapped
        quick = replace(self, shortcuts=True, input_columns={})._column(expr, focus, role)
        sure = replace(self, shortcuts=False, input_columns={}, formulas=[])._column(expr, focus, role)

        def read(scan: Scan) -> Column:
            try:
                return quick(scan)
            except NotFastError:
                return sure(scan)

        return read

    def _column(self, expr: Expr, focus: Focus, role: Role) -> Reader:
        rest = self._with_placeholders(expr, focus, frozenset(), has_focus=True)
        input_columns, path_node = list(self.input_columns.values()), focus.path_node
        if rest.op is Op.VARIABLE and (input_columns[0].kind is Kind.BOOLEAN) == (role is Role.TRUTH):
            (input_column,) = input_columns
            return (
                input_column.read
                if input_column.home is path_node
                else lambda scan: _repeated(input_column.read(scan), scan.owners(path_node, input_column.home))
            )
        formula = Formula(rest, tuple(input_column.kind for input_column in input_columns), role)
        self.formulas.append(formula)
        evaluator = ColumnEvaluator(rest, self.separator, role, self.refinement, formula not in self.per_value)

        def read(scan: Scan) -> Column:
            arguments = [input_column.argument(scan, path_node) for input_column in input_columns]
            with budget.provisionally():
                _spend_on_combinations(arguments)
            return evaluator.column(arguments, scan.size(path_node))

        return read

    def _mapped(self, expr: Expr, focus: Focus, role: Role) -> Reader | None:
        """`path ! f(.)` and `path/f(.)`: the column of `f(.)` on the path's nodes, gathered up."""
        if not (expr.is_form("!") or expr.op is Op.PATH) or expr.args[-2].kind is not Kind.NODE:
            return None
        path = expr.args[0] if len(expr.args) == 2 else replace(expr, args=expr.args[:-1], kind=Kind.NODE)
        selection = self.select(path, focus)
        read_each = self.column(values(expr.args[-1]), focus.moved_to(selection.path_node), role)

        def read(scan: Scan) -> Column:
            offsets, nodes = selection.nodes(scan)
            each = read_each(scan)
            members = Ragged(offsets, np.arange(each.cells.rows, dtype=np.int32)[nodes], each.cells.rows)
            faulty = np.unique(members.owners()[np.isin(members.values, each.faulty)])
            gathered = Column(members.expanded(each.cells), each.texts, faulty)
            return _repeated(gathered, scan.owners(focus.path_node, selection.start))

        return read

    def _with_placeholders(self, expr: Expr, focus: Focus, local: frozenset[str], has_focus: bool) -> Expr:
        uses_focus = any(part.op is Op.CONTEXT or part.is_call("position", "last") for part in expr.in_focus())
        if not expr.variables() & local and (has_focus or not uses_focus):
            if input_column := self.input_columns.get(expr) or self._input_column(expr, focus, uses_focus):
                self.input_columns[expr] = input_column
                return placeholder(list(self.input_columns).index(expr), input_column.kind).written_as(expr)
            if expr.is_call("position", "last"):
                raise UnsupportedError(Reason.POSITION, expr)
            if expr.op is Op.VARIABLE:
                raise UnsupportedError(Reason.OTHER_START, expr)
        if expr.kind is Kind.NODE or expr.op is Op.PATH or any(arg.kind is Kind.NODE for arg in expr.args):
            raise UnsupportedError(reason_against_nodes(expr), expr)
        return expr.with_args(
            *(
                self._with_placeholders(arg, focus, local | {*expr.bound_in(n)}, has_focus and expr.shares_focus(n))
                for n, arg in enumerate(expr.args)
            )
        )

    def _input_column(self, expr: Expr, focus: Focus, uses_focus: bool) -> _InputColumn | None:
        document = focus.path_nodes.document
        if self.shortcuts and (comparison := constant_comparison(expr, self.separator)):
            subject, test = self._read_nodes(comparison[0], focus), comparison[1]

            def compare(scan: Scan) -> Column:
                column = subject.read(scan)
                return Column.from_mask(column.cells.rows_with(test(column.texts)))

            return _InputColumn(subject.home, compare, Kind.BOOLEAN)
        if expr.is_call(*_CONTENTS, "count", "exists") and expr.args[0].kind is Kind.NODE:
            return self._read_nodes(expr, focus)
        if expr.is_call("empty") and expr.args[0].kind is Kind.NODE:
            exists = self._read_nodes(replace(expr, name="exists"), focus)
            return _InputColumn(exists.home, lambda scan: Column.from_mask(~exists.read(scan).filled()), Kind.BOOLEAN)
        is_per_document = not (uses_focus or expr.variables()) and any(part.op is Op.ROOT for part in expr.walk())
        if is_per_document and expr.kind is Kind.NUMBER and focus.path_node is not document and not _has_double(expr):
            return _InputColumn(document, self.column(expr, focus.moved_to(document), Role.VALUES), Kind.NUMBER)
        return None

    def _read_nodes(self, call: Expr, focus: Focus) -> _InputColumn:
        selection = self.select(call.args[0], focus, _CONTENTS.get(call.name, Content.NOTHING))

        def read(scan: Scan) -> Column:
            offsets, nodes = selection.nodes(scan)
            counts = np.diff(offsets)
            if call.name == "exists":
                return Column.from_mask(counts > 0)
            if call.name == "count":
                codes, distinct = renumbered(counts)
                return Column(Ragged.from_singles(codes, len(distinct)), to_texts(list(map(str, distinct))))
            if call.name != VALUES and not (counts == 1).all():
                raise NotFastError
            return Column.from_texts(offsets, scan.texts(selection.path_node, nodes))

        return _InputColumn(selection.start, read, call.kind)


def _repeated(column: Column, rows: Ints) -> Column:
    """A row of an outer path node for each node of an inner one."""
    if len(rows) > column.cells.rows and column.cells.longest() > 1:
        budget.spend(int(np.diff(column.cells.offsets)[rows].sum()) * budget.BYTES_PER_NODE)
    return column.take(rows)


def _spend_on_combinations(arguments: Sequence[Argument]) -> None:
    """Each distinct combination of cells gets a copy of them, however long an outer path node's cell is."""
    combinations = max((min(len(column.texts), column.cells.rows) for column, _, _ in arguments), default=0)
    for column, rows, _ in arguments:
        if len(rows) > column.cells.rows and len(column.texts):
            each = budget.BYTES_PER_NODE + budget.BYTES_PER_CHARACTER * column.texts.nbytes / len(column.texts)
            budget.spend(combinations * each * len(column.cells.values) / column.cells.rows)


def _has_double(expr: Expr) -> bool:
    """An input column's number travels as text, and comes back as a decimal."""
    return any(
        part.name.startswith(("xs:double", "xs:float", "math:", "parse-json"))
        or (part.op is Op.LITERAL and part.kind is Kind.NUMBER and "e" in part.name.lower())
        or any("xs:double" in text or "xs:float" in text for text in part.glue)
        for part in expr.walk()
    )
