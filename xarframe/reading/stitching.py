"""Expressions that look beyond their record: at the document, a parent's children, or the record's siblings.

What they look at becomes hidden variables, which stream like any other. Their terms are worked out once all pieces are
read, so that no more than a record is ever held whole.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from xarframe.columns.arrays import Ints, offsets_of
from xarframe.expressions.distinct import Cells
from xarframe.query.model import ColumnRequest, Role, Variable
from xarframe.query.reach import Reach
from xarframe.query.terms.model import DOCUMENT, Leaf, Term
from xarframe.query.terms.planner import Planner
from xarframe.query.terms.ranges import NoTermError
from xarframe.query.terms.relatives import reference
from xarframe.query.xpath.paths import DESCENDING_AXES
from xarframe.query.xpath.syntax import Expr, Kind, Op
from xarframe.reading.variable_rows import Selected


def term_across_pieces(request: ColumnRequest) -> Term | None:
    """None if the request stays inside its record, or if it cannot be taken apart."""
    variables = {variable.name: variable for variable in request.variable.lineage()}
    if request.role in (Role.RESUMED, Role.NODES) or _stays_inside(request.expr, request.variable):
        return None
    if any(part.op is Op.CALL and part.kind is Kind.NODE for one in variables.values() for part in one.path.walk()):
        return None  # its nodes may be in no document
    home = partial(_home, request.variable.lineage()[0])
    try:
        return Planner(home, variables, request.variable.origin, request.refinement).term(request.expr, request.role)
    except NoTermError:
        return None


def resumption(variable: Variable) -> ColumnRequest:
    return ColumnRequest(variable, reference(variable), Role.RESUMED)


def _home(top: Variable, expr: Expr, _role: Role, variables: Mapping[str, Variable]) -> Variable | None:
    mentioned = [variables[name] for name in expr.variables()]
    home = max(mentioned, key=lambda variable: len(variable.lineage()), default=top)
    return home if {*mentioned} <= {*home.lineage()} and _stays_inside(expr, home) else None


def _stays_inside(expr: Expr, variable: Variable) -> bool:
    """Whether it needs no element whole that the variable does not need anyway."""
    only_descends = all(part.op is not Op.ROOT and part.axis in ("", *DESCENDING_AXES) for part in expr.walk())
    if only_descends and not any(outer.may_be_cut for outer in variable.lineage()):
        return True
    with_it = Reach(variable.lineage(), [ColumnRequest(variable, expr)]).held()
    return {path for path, _, _ in with_it} <= {path for path, _, _ in Reach(variable.lineage(), ()).held()}


@dataclass(frozen=True)
class StitchedTables:
    """The rows of all pieces. `pieces[d]` is the number of pieces before document `d`.

    Of a subtree that is cut, the first row stands for all.
    """

    selected: Mapping[Variable, Selected]
    pieces: Ints

    def size(self, variable: Variable) -> int:
        return len(self.pieces) - 1 if variable == DOCUMENT else self.selected[variable].size

    def owners(self, variable: Variable) -> Ints:
        if not variable.outer:
            before = offsets_of(self.selected[variable].counts)[self.pieces]
            owners = np.repeat(np.arange(len(self.pieces) - 1, dtype=np.int32), np.diff(before))
        else:
            owners = self.selected[variable].owners()
            if variable.outer.may_be_cut:
                rows = np.arange(self.size(variable.outer), dtype=np.int32)
                owners = np.maximum.accumulate(np.where(self._resumed(variable.outer), 0, rows))[owners]
        return np.where(self._resumed(variable), -1, owners) if variable.may_be_cut else owners

    def cells(self, leaf: Leaf) -> Cells:
        assert isinstance(leaf, ColumnRequest)
        return Cells(self.selected[leaf.variable].columns[leaf].unpacked())

    def _resumed(self, variable: Variable) -> np.ndarray:
        return self.selected[variable].columns[resumption(variable)].filled()
