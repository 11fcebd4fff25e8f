"""Decides from the query alone how each path and expression is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xarframe.expressions.distinct import part_without_column_form
from xarframe.query.model import ColumnRequest, Dialect, Variable
from xarframe.query.terms.model import Formula
from xarframe.query.xpath.meaning import VALUES
from xarframe.query.xpath.syntax import Expr, Op
from xarframe.reading.fast_route import FastRoute
from xarframe.reading.obstacles import Obstacle, Reason, UnsupportedError
from xarframe.reading.select.plain.paths import reason_against_xml2arrow
from xarframe.reading.select.xslt import MOST_PATH_NODES
from xarframe.reading.strategy import Strategy

Wanted = Variable | ColumnRequest


@dataclass(frozen=True)
class Routes:
    """The fastest way is taken unless something stands here against it."""

    # One of these puts its outermost variable, and all that is nested in that, on the general route.
    general: dict[Wanted, Obstacle] = field(default_factory=dict)
    # One of these makes XSLT select all that is on the fast route.
    xslt: dict[Wanted, Obstacle] = field(default_factory=dict)
    # What is left to compute on the fast route, and for some of it the part that has no form on whole columns.
    formulas: dict[Wanted, list[Formula]] = field(default_factory=dict)
    per_value: dict[Formula, Obstacle] = field(default_factory=dict)

    def is_fast(self, wanted: Wanted) -> bool:
        return all(top_of(slow) != top_of(wanted) for slow in self.general)


def top_of(wanted: Wanted) -> Variable:
    return (wanted if isinstance(wanted, Variable) else wanted.variable).lineage()[0]


def expr_of(wanted: Wanted) -> Expr:
    return wanted.path if isinstance(wanted, Variable) else wanted.expr


def only_selects(expr: Expr) -> bool:
    plain = (Op.ROOT, Op.VARIABLE, Op.PATH, Op.STEP)
    return all(part.op in plain or part.is_call(VALUES) for part in expr.walk())


def reads_comments(wanted: Wanted) -> bool:
    return any(part.name.startswith(("comment(", "processing-instruction(")) for part in expr_of(wanted).walk())


def choose_routes(wanted: Sequence[Wanted], dialect: Dialect, strategy: Strategy) -> Routes:
    """Each variable comes before what is read from it."""
    routes, route = Routes(), FastRoute((), (), dialect)
    for one in wanted:
        outer = one.outer if isinstance(one, Variable) else one.variable
        if outer and outer not in routes.formulas:  # its own path is the obstacle
            continue
        try:
            if not strategy.fast_route:
                raise UnsupportedError(Reason.NOT_ALLOWED, expr_of(one))
            path_nodes, routes.formulas[one] = route.add(one)
        except UnsupportedError as error:
            routes.general[one] = error.obstacle
            continue
        reasons = map(reason_against_xml2arrow, path_nodes) if strategy.xml2arrow else [Reason.NOT_ALLOWED]
        if reason := next(filter(None, reasons), None):
            routes.xslt[one] = Obstacle(reason, expr_of(one))
    if route.path_nodes.count > MOST_PATH_NODES:
        return Routes({top: Obstacle(Reason.TOO_MANY_PATHS, top.path) for top in map(top_of, wanted)})
    formulas = {one: computed for one, computed in routes.formulas.items() if routes.is_fast(one)}
    xslt = {one: obstacle for one, obstacle in routes.xslt.items() if one in formulas}
    xslt |= {one: Obstacle(Reason.COMMENTS, expr_of(one)) for one in filter(reads_comments, wanted)}
    per_value = {
        formula: Obstacle(Reason.NO_COLUMN_FORM, part)
        for formula in dict.fromkeys(formula for computed in formulas.values() for formula in computed)
        if (part := part_without_column_form(formula))
    }
    return Routes(routes.general, xslt, formulas, per_value)
