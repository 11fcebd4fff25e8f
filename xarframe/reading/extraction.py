"""One worker's job: from some pieces to the rows of every variable, by the routes of the plan."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from lxml import etree

from xarframe.columns.arrays import Ints
from xarframe.columns.packed import PackedColumn
from xarframe.columns.texts import Column
from xarframe.errors import InputError, LimitError, Place
from xarframe.expressions.failures import (
    EvaluationError,
    Fault,
    NotFastError,
    PastLimitError,
)
from xarframe.parsing.bundles import Bundler
from xarframe.parsing.names import Tree
from xarframe.parsing.parser import Element, PieceParser
from xarframe.parsing.pieces import Piece
from xarframe.parsing.start_tags import lines_of
from xarframe.query.model import ColumnRequest, Dialect, Variable
from xarframe.query.xpath.syntax import Expr
from xarframe.reading.advice import advice_for
from xarframe.reading.fast_route import FastRoute
from xarframe.reading.plan import Plan
from xarframe.reading.routes import reads_comments
from xarframe.reading.select.plain.selector import PlainSelector
from xarframe.reading.select.scan import Scan
from xarframe.reading.stitching import resumption
from xarframe.reading.variable_rows import Selected, rows_before_pieces

if TYPE_CHECKING:
    from xarframe.reading.general_route import GeneralRoute

_MOST_WRAPPERS = 100


class Extractor:
    """For one thread. Where some pieces leave a route of the plan unsure, the next slower one reads them."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._dialect = plan, plan.dialect
        wants_comments = any(map(reads_comments, plan.variables + plan.requests))
        self.parser = PieceParser(wants_comments)
        self._general_routes: dict[Variable, GeneralRoute] = {}
        self._reopened: dict[tuple[bytes, bytes, Variable], bool] = {}
        self._tops = [variable for variable in plan.variables if not variable.outer]
        self._fast_tops = list(filter(plan.routes.is_fast, self._tops))
        self._fast = FastRoute(*self._family(*self._fast_tops), plan.routes.per_value)
        paths = self._fast.path_nodes
        may_bundle = paths.stay_below_the_root() and not wants_comments
        self._bundler = Bundler(self.parser, plan.dialect) if may_bundle else None
        self._plain = (
            None if plan.routes.xslt else PlainSelector(paths.document, plan.dialect, plan.name, plan.strategy.effort)
        )

    def read(self, pieces: Sequence[Piece], stop: Ints) -> dict[Variable, Selected]:
        selected: dict[Variable, Selected] = {}
        if self._fast_tops:
            parts = self._plain.scans(pieces) if self._plain else [pieces]
            scan = Scan.stacked([part if isinstance(part, Scan) else self._scan(part, stop) for part in parts])
            with suppress(NotFastError):
                selected = self._fast.read(scan)
        for top in self._tops:
            if top not in selected:
                if not self._plan.strategy.general_route:
                    raise RuntimeError(f"{top.name} needs the general route, which the strategy rules out")
                with self._reporting(pieces, stop) as trees:
                    selected |= self._general(top).read(trees)
        for variable in (variable for variable in self._plan.variables if variable.may_be_cut):
            resumed = np.zeros(selected[variable].size, bool)
            resumed[rows_before_pieces(selected, variable)[:-1][[self._reopens(p, variable) for p in pieces]]] = True
            selected[variable].columns[resumption(variable)] = PackedColumn.of(Column.from_mask(resumed))
        return selected

    def _reopens(self, piece: Piece, variable: Variable) -> bool:
        """Whether one of the tags that the piece reopens is on the variable's path."""
        key = (piece.doctype.text, piece.wrapper, variable)
        if piece.wrapper and key not in self._reopened:
            wrapper = piece._replace(data=piece.doctype.text + piece.wrapper, flaws={})
            self._reopened = {} if len(self._reopened) > _MOST_WRAPPERS else self._reopened
            self._reopened[key] = bool(self.elements(self.parser.parse(wrapper), wrapper, variable))
        return self._reopened.get(key, False)

    def elements(self, root: Element, piece: Piece, variable: Variable) -> list[Element]:
        """The elements of a variable's rows in one piece."""
        top, tree = variable.lineage()[0], Tree.of(root, piece, self._dialect)
        if self._fast.finds_elements(variable):
            with suppress(NotFastError):
                return self._fast.elements(tree, variable)
        return self._general(top).elements(tree, variable)

    def error(
        self, piece: Piece, request: ColumnRequest, row: int, error: EvaluationError | None, whole: Expr
    ) -> InputError:
        """The error for a row of one piece on which the request failed, or gave a value that cannot be used."""
        route, tree = (
            self._general(request.variable.lineage()[0]),
            Tree.of(self.parser.parse(piece), piece, self._dialect),
        )
        return self._located(replace(route.fault(tree, request, row, error), expr=whole), piece)

    def _family(self, *tops: Variable) -> tuple[list[Variable], list[ColumnRequest], Dialect]:
        members = [variable for variable in self._plan.variables if variable.lineage()[0] in tops]
        return members, [request for request in self._plan.evaluated() if request.variable in members], self._dialect

    def _general(self, top: Variable) -> "GeneralRoute":
        from xarframe.reading.general_route import GeneralRoute  # it loads elementpath

        if top not in self._general_routes:
            self._general_routes[top] = GeneralRoute(*self._family(top))
        return self._general_routes[top]

    def _scan(self, pieces: Sequence[Piece], stop: Ints) -> Scan:
        with self._reporting(pieces, stop, self._bundler) as trees:
            return self._fast.path_nodes.scan(trees)

    @contextmanager
    def _reporting(
        self, pieces: Sequence[Piece], stop: Ints, bundler: Bundler | None = None
    ) -> Iterator[Iterator[Tree]]:
        """The trees of the pieces, one at a time. A failure is put down to the piece at hand."""
        current = pieces[0]

        def trees() -> Iterator[Tree]:
            nonlocal current
            for unit in bundler.trees(pieces) if bundler else pieces:
                if stop[0]:
                    raise CancelledError
                if isinstance(unit, Tree):
                    yield unit
                else:
                    current = unit
                    yield Tree.of(self.parser.parse(unit), unit, self._dialect)

        try:
            yield trees()
        except Fault as fault:
            raise self._located(fault, current) from None
        except etree.XSLTApplyError:
            place = Place(current.document.name, current.line)
            raise LimitError("from here on, a value is nested too deeply or a path matches too much", place) from None

    def _located(self, fault: Fault, piece: Piece) -> InputError:
        line = piece.line if fault.element is None else int(lines_of(piece, [fault.element])[0])
        hint = f"It is needed by {fault.expr.text}" + (f" ({fault.expr.place})." if fault.expr.place else ".")
        if isinstance(fault.error, PastLimitError):
            raise LimitError(fault.error.problem, Place(piece.document.name, line), hint)
        hint = f"{hint}\n{advice_for(fault.error, fault.expr, self._dialect.decimal)}".rstrip()
        return InputError(fault.error.problem, Place(piece.document.name, line), hint)
