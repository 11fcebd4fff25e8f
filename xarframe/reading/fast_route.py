"""The fast route: lxml selects nodes by structure, and all else is worked out on whole columns.

Each expression becomes a term, whose leaves only read the values, names or number of the nodes on a path.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from xarframe.columns.arrays import Ints, Mask, offsets_of
from xarframe.columns.decimals import Decimals
from xarframe.columns.refinement import AS_IT_IS, Refinement
from xarframe.columns.texts import Column
from xarframe.expressions.distinct import Cells
from xarframe.expressions.failures import NotFastError
from xarframe.expressions.terms import Formulas, TermEvaluator
from xarframe.parsing.names import Tree
from xarframe.parsing.parser import Element
from xarframe.query.model import ColumnRequest, Dialect, Role, Variable
from xarframe.query.terms.inlining import with_focus
from xarframe.query.terms.model import DOCUMENT, Computed, Formula, Leaf, Term, lineage, needs_of, walk
from xarframe.query.terms.planner import Planner
from xarframe.query.terms.ranges import NoTermError
from xarframe.query.terms.relatives import hidden, reference
from xarframe.query.xpath.meaning import VALUES
from xarframe.query.xpath.paths import is_constant_position, is_positional, start_and_steps
from xarframe.query.xpath.syntax import CONTEXT, Expr, Kind, Op
from xarframe.reading.obstacles import Reason, UnsupportedError, reason_against_nodes
from xarframe.reading.select.compiled_paths import Filter, Selection, select
from xarframe.reading.select.node_listing import listed
from xarframe.reading.select.scan import Content, PathNode, Scan
from xarframe.reading.select.xslt import PathTree
from xarframe.reading.variable_rows import Selected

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
        self._formulas = Formulas(dialect, per_value)
        self._terms: dict[Variable, dict[ColumnRequest, Term]] = {}
        self._compiled: list[Formula] = []
        # Terms bring variables of their own, and requests that only select.
        document = self.path_nodes.document
        self._selections: dict[Variable | Leaf, Selection] = {DOCUMENT: Selection(document, document)}
        for variable in variables:
            self.add(variable)
        for request in requests:
            self.add(request)

    def add(self, wanted: Variable | ColumnRequest) -> tuple[list[PathNode], list[Formula]]:
        """Returns what it must select and compute for this, or raises `UnsupportedError`."""
        first, self._compiled = len(self.path_nodes.asked), []
        if isinstance(wanted, Variable):
            self._select(wanted)
            self._terms[wanted] = {}
        elif wanted.role is Role.NODES:
            around = self._selections[wanted.variable].path_node
            self._selections[wanted] = Selection(around, self.path_nodes.below(around, (), Content.NODES))
            self._terms[wanted.variable][wanted] = wanted
        else:
            term = self._term(wanted.expr, wanted.variable, wanted.role, wanted.refinement)
            self._terms[wanted.variable][wanted] = term
        return self.path_nodes.asked[first:], self._compiled

    def read(self, scan: Scan) -> dict[Variable, Selected]:
        evaluator, kept, selected = self._evaluator(scan), self._kept(scan), {}
        for variable, terms in self._terms.items():
            selection, passed = self._selections[variable], None if kept[variable].all() else kept[variable]
            counts = np.diff(offsets_of(kept[variable])[scan.offsets(selection.path_node, selection.start)])
            rows = evaluator.table(variable)
            rows = rows if passed is None else rows.take(np.flatnonzero(passed))
            columns = {request: evaluator.column(term, rows) for request, term in terms.items()}
            counts = counts[kept[variable.outer]] if variable.outer else counts
            selected[variable] = Selected.of(counts, columns, passed)
        return selected

    def finds_elements(self, variable: Variable) -> bool:
        return variable in self._terms and self._selections[variable].path_node.is_found_by_name()

    def elements(self, tree: Tree, variable: Variable) -> list[Element]:
        path_node = self._selections[variable].path_node
        elements = self.path_nodes.elements(path_node, tree.root, tree.names)
        if not any(self._selections[outer].filters for outer in variable.lineage()):
            return elements
        return list(compress(elements, self._kept(self.path_nodes.scan([tree]))[variable]))

    def _kept(self, scan: Scan) -> dict[Variable, Mask]:
        kept: dict[Variable, Mask] = {}
        for variable in self._terms:
            selection = self._selections[variable]
            kept[variable] = selection.kept(scan)
            if variable.outer:
                kept[variable] = (
                    kept[variable] & kept[variable.outer][scan.owners(selection.path_node, selection.start)]
                )
        return kept

    def _evaluator(self, scan: Scan) -> TermEvaluator:
        return TermEvaluator(_Tables(scan, self._selections), self._formulas)

    def _term(self, expr: Expr, variable: Variable, role: Role, refinement: Refinement) -> Term:
        variables = {outer.name: outer for outer in variable.lineage()}
        try:
            term = Planner(_home, variables, variable.origin, refinement, goes_down=True).term(expr, role)
        except NoTermError as error:
            reason = Reason.NODE_ORDER if error.is_about_order else reason_against_nodes(error.part)
            raise UnsupportedError(reason, error.part) from None
        self._compiled += [part.formula for part in walk(term) if isinstance(part, Computed)]
        for needed in needs_of(term):
            if isinstance(needed, ColumnRequest) or needed not in variables.values():
                self._select(needed)
        return term

    def _select(self, wanted: Variable | ColumnRequest) -> None:
        refinement = AS_IT_IS if isinstance(wanted, Variable) else wanted.refinement
        if isinstance(wanted, Variable):
            path, outer, content = wanted.path, wanted.outer or DOCUMENT, Content.NOTHING
        else:
            path, outer, content = (
                wanted.expr.args[0],
                wanted.variable,
                _CONTENTS.get(wanted.expr.name, Content.NOTHING),
            )
        around = self._selections[outer].path_node

        def condition(predicate: Expr, path_node: PathNode) -> Filter:
            """The nodes that a predicate tests are a variable too."""
            tested = hidden(outer, CONTEXT, [one.name for one in lineage(outer)], outer.origin)
            tested = replace(tested, name=f"{tested.name}.{path_node.number}")
            self._selections[tested] = Selection(around, path_node)
            term = self._term(with_focus(predicate, reference(tested)), tested, Role.TRUTH, refinement)

            def passes(scan: Scan, kept: Mask) -> Mask:
                evaluator = self._evaluator(scan)
                cells = evaluator.cells(term, evaluator.table(tested))
                if (cells.faults() & kept).any():
                    raise NotFastError
                return kept & cells.filled()

            return passes

        self._selections[wanted] = select(path, reference(outer), around, self.path_nodes, content, condition)


class _Tables:
    """A variable has a row for each node of its path node, whether or not that passes the predicates."""

    def __init__(self, scan: Scan, selections: Mapping[Variable | Leaf, Selection]) -> None:
        self._scan, self._selections = scan, selections

    def size(self, variable: Variable) -> int:
        return self._scan.size(self._selections[variable].path_node)

    def owners(self, variable: Variable) -> Ints:
        selection = self._selections[variable]
        owners = self._scan.owners(selection.path_node, selection.start)
        return np.where(selection.kept(self._scan), owners, -1) if selection.filters else owners

    def cells(self, leaf: Leaf) -> Cells:
        assert isinstance(leaf, ColumnRequest)
        return Cells(self._column(leaf))

    def _column(self, leaf: ColumnRequest) -> Column:
        selection, name = self._selections[leaf], leaf.expr.name
        offsets, nodes = selection.nodes(self._scan)
        if leaf.role is Role.NODES:
            return listed(offsets, self._scan.texts(selection.path_node, nodes))
        if name == "exists":
            return Column.from_mask(np.diff(offsets) > 0)
        if name == "count":
            return Column.from_numbers(Decimals(np.diff(offsets), 0))
        if name != VALUES and not (np.diff(offsets) == 1).all():
            raise NotFastError
        make = Column.verbatim if name != VALUES and leaf.role is Role.ITEMS else Column.from_texts
        return make(offsets, self._scan.texts(selection.path_node, nodes))


def _home(expr: Expr, role: Role, variables: Mapping[str, Variable]) -> Variable | None:
    """For a call that only reads a path: where that starts. Its predicates may not look at other nodes' variables."""
    if not expr.is_call(*_CONTENTS, "count", "exists") or (expr.name == "exists") != (role is Role.TRUTH):
        return None
    path = expr.args[0]
    while path.op is Op.FILTER and is_constant_position(path.args[1]):
        path = path.args[0]
    start, steps = start_and_steps(path)
    home = DOCUMENT if start.op is Op.ROOT else variables.get(start.name) if start.op is Op.VARIABLE else None
    if not home or path.kind is not Kind.NODE or not all(step.op is Op.STEP for step in steps):
        return None
    is_local = path.variables() <= {outer.name for outer in lineage(home)}
    counts = any(is_positional(arg) and not is_constant_position(arg) for step in steps for arg in step.args)
    return home if is_local and not counts else None
