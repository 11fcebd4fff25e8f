"""Rewrites that leave the planner fewer forms to know."""

from collections.abc import Mapping
from dataclasses import replace

from xarframe.query.model import Variable
from xarframe.query.terms.relatives import without_steps_up
from xarframe.query.xpath.meaning import AGGREGATES, ARITHMETIC, DIVIDE, NUMBERS, ROUND, VALUES
from xarframe.query.xpath.paths import plain_path
from xarframe.query.xpath.syntax import Expr, Kind, Op, call

ONE = Expr(Op.LITERAL, "1", kind=Kind.NUMBER)
_GIVE_ATOMS = (VALUES, NUMBERS, DIVIDE, ROUND, "data", "distinct-values", "abs", "floor", "ceiling", *AGGREGATES)
_MOST_PARTS = 2_000


def gives_only_atoms(expr: Expr) -> bool:
    if expr.kind is not Kind.UNKNOWN:
        return expr.kind is not Kind.NODE
    if expr.is_form("if", ",", "("):
        is_call = expr.name == "(" and bool(expr.args)
        return not is_call and all(map(gives_only_atoms, expr.args[expr.name == "if" :]))
    if expr.is_form("for", "let", "!") or expr.op is Op.PATH:
        return gives_only_atoms(expr.args[-1])
    if expr.op is Op.FILTER:
        return gives_only_atoms(expr.args[0])
    return expr.is_form(*ARITHMETIC) or expr.is_call(*_GIVE_ATOMS)


def uses_position(expr: Expr) -> bool:
    return any(part.is_call("position", "last") for part in expr.in_focus())


def uses_focus(expr: Expr) -> bool:
    return uses_position(expr) or any(part.op is Op.CONTEXT for part in expr.in_focus())


def with_focus(expr: Expr, item: Expr, position: Expr = ONE, last: Expr = ONE) -> Expr:
    """With these in place of `.`, `position()` and `last()`."""
    if expr.op is Op.CONTEXT or expr.is_call("position", "last"):
        return {".": item, "position": position, "last": last}[expr.name].written_as(expr)
    args = (with_focus(arg, item, position, last) if expr.shares_focus(n) else arg for n, arg in enumerate(expr.args))
    return expr.with_args(*args)


def form(sign: str, kind: Kind, *args: Expr) -> Expr:
    """An operator that the user did not write; errors point at its first operand."""
    return Expr(Op.FORM, sign, args, glue=("", sign, ""), kind=kind).written_as(args[0])


def inlined(expr: Expr, nodes: Mapping[str, Variable]) -> Expr:
    """With one variable to a loop, and no loop over the single node that a variable in `nodes` stands for."""
    if len(expr.binds) > 1 and expr.is_form("for", "let", "some", "every"):
        expr = _with_one_variable(expr, expr.binds[0], expr.args[0], _without_first_variable(expr))
    expr = expr.with_args(*(inlined(arg, nodes) for arg in expr.args))
    args = expr.args
    is_one_node = bool(args) and args[0].op is Op.VARIABLE and args[0].name in nodes
    if expr.op is Op.PATH:
        expr = without_steps_up(plain_path(expr), nodes)
        if expr.op is not Op.PATH or expr.args[-1].op is Op.STEP or not gives_only_atoms(expr.args[-1]):
            return expr
        *before, step = expr.args
        subject = replace(expr, args=tuple(before), kind=Kind.NODE) if len(before) > 1 else before[0]
        mapping = form("!", expr.kind, subject, step).written_as(expr)
        return inlined(mapping, nodes) if before[-1].kind is Kind.NODE else expr
    if expr.is_form("!") and is_one_node:
        return inlined(with_focus(args[1], args[0]), nodes)
    if (expr.is_form("for", "some") and is_one_node) or (expr.is_form("let") and _is_worth_inlining(expr)):
        body = inlined(args[1].substituted({expr.binds[0]: args[0]}), nodes)
        return call("boolean", Kind.BOOLEAN, body) if expr.name == "some" and body.kind is not Kind.BOOLEAN else body
    if expr.is_form("every") and args[0].kind is Kind.NODE:
        some = _with_one_variable(replace(expr, name="some"), expr.binds[0], args[0], call("not", expr.kind, args[1]))
        return call("not", Kind.BOOLEAN, inlined(some, nodes))
    if expr.is_call("empty"):
        return call("not", Kind.BOOLEAN, replace(expr, name="exists"))
    if expr.is_call("head") and args[0].kind is Kind.NODE:
        return Expr(Op.FILTER, args=(args[0], ONE), kind=Kind.NODE).written_as(expr)
    return expr


def _with_one_variable(loop: Expr, name: str, items: Expr, body: Expr) -> Expr:
    binder, ending = ":=" if loop.name == "let" else "in", "return" if loop.name in ("for", "let") else "satisfies"
    return replace(loop, args=(items, body), binds=(name,), glue=(f"{loop.name} {name} {binder}", ending, ""))


def _without_first_variable(loop: Expr) -> Expr:
    inner = loop.args[-1]
    for name, items in zip(loop.binds[:0:-1], loop.args[-2:0:-1], strict=True):
        inner = _with_one_variable(loop, name, items, inner)
    return inner


def _is_worth_inlining(let: Expr) -> bool:
    """Only values can stay in a formula, and only if no path depends on them."""
    value, body = let.args
    paths = (part for part in body.walk() if part.kind is Kind.NODE or part.binds or part.is_form("!"))
    uses = sum(use.name == let.binds[0] for use in body.references())
    is_needed = value.kind is Kind.NODE or any(let.binds[0] in path.variables() for path in paths)
    return is_needed and not uses_focus(value) and uses * sum(1 for _ in value.walk()) < _MOST_PARTS
