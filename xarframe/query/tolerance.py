"""Keeps text that is no number from ending a reading where a variable's own path needs a number.

The path then takes such text for NaN. A hidden variable beside it runs the original predicate, which marks the subtrees
on which it fails, as any field does.
"""

from dataclasses import replace
from functools import cache

from xarframe.query.model import ColumnRequest, Query, Role, Variable
from xarframe.query.xpath.meaning import NUMBER_OR_NAN, NUMBERS
from xarframe.query.xpath.parser import fill
from xarframe.query.xpath.paths import is_positional, start_and_steps
from xarframe.query.xpath.syntax import CONTEXT, Expr, Kind, Op, call


def tolerant(query: Query) -> Query:
    changed = cache(
        lambda variable: replace(
            variable, path=_with_nan(variable.path), outer=variable.outer and changed(variable.outer)
        )
    )
    watched = tuple(
        request for variable in query.variables() for request in _predicates(variable, changed(variable).outer)
    )
    return replace(query.with_each(Variable, changed), watched=watched) if watched else query


def _predicates(variable: Variable, outer: Variable | None) -> list[ColumnRequest]:
    """Each predicate that needs a number, as a condition on the nodes that reach it."""
    start, steps = start_and_steps(variable.path)
    requests = []
    for index, step in enumerate(steps):
        for number, predicate in enumerate(step.args if step.op is Op.STEP else ()):
            if _is_watched(predicate):
                path = variable.path.with_args(start, *steps[:index], step.with_args(*step.args[:number]))
                nodes = Variable("$xarframe-tested", _with_nan(path), outer, variable.origin)
                test = Expr(Op.STEP, "node()", (predicate,), "self", kind=Kind.NODE)
                passing = path.with_args(Expr(Op.VARIABLE, nodes.name, kind=Kind.NODE), test)
                requests.append(ColumnRequest(nodes, call("exists", Kind.BOOLEAN, passing), Role.TRUTH))
    return requests


def _is_watched(predicate: Expr) -> bool:
    return not is_positional(predicate) and any(part.is_call(NUMBERS) for part in predicate.walk())


def _with_nan(path: Expr) -> Expr:
    def lenient(expr: Expr) -> Expr:
        expr = expr.with_args(*map(lenient, expr.args))
        if not expr.is_call(NUMBERS) or expr.kind is not Kind.NUMBER:
            return expr
        each = call(NUMBER_OR_NAN, Kind.NUMBER, replace(CONTEXT, kind=Kind.UNTYPED))
        return replace(fill("$_0 ! $_1", expr.args[0], each), kind=Kind.NUMBER)

    start, steps = start_and_steps(path)
    steps = tuple(
        step.with_args(*(lenient(arg) if _is_watched(arg) else arg for arg in step.args))
        if step.op is Op.STEP
        else step
        for step in steps
    )
    return path.with_args(start, *steps) if steps else path
