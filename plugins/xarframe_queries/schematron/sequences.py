"""XPath 1.0 has sets of nodes, but no sequences of values. So a sequence is taken apart into nodes to visit."""

from dataclasses import replace
from typing import NamedTuple

from xarframe.plugin.exporting import NUMBERS, VALUES, Expr, Kind, Op, call, is_positional
from xarframe_queries.refusals import InexpressibleError
from xarframe_queries.schematron.focus import Needs
from xarframe_queries.schematron.paths import with_context


class Visit(NamedTuple):
    variable: Expr
    nodes: Expr


class Branch(NamedTuple):
    """`item` gives at most one item for each way through `clauses`, which are visits and conditions."""

    item: Expr
    clauses: tuple[Visit | Expr, ...] = ()

    def after(self, *clauses: Visit | Expr) -> "Branch":
        return Branch(self.item, clauses + self.clauses)


def branches(expr: Expr, needs: Needs) -> list[Branch]:
    if expr.is_call(VALUES) and _is_one_attribute(expr.args[0]):
        return [Branch(expr)]
    if expr.is_call(VALUES, NUMBERS):
        return [Branch(_converted(expr, branch.item), branch.clauses) for branch in branches(expr.args[0], needs)]
    if expr.is_call("data", "distinct-values") and len(expr.args) == 1:
        return branches(expr.args[0], needs)
    if expr.is_form(",") or (expr.is_form("(") and not expr.args):
        return [branch for member in expr.args for branch in branches(member, needs)]
    if expr.is_form("if"):
        condition, then, otherwise = expr.args
        choices = ((condition, then), (call("not", Kind.BOOLEAN, condition), otherwise))
        return [branch.after(test) for test, choice in choices for branch in branches(choice, needs)]
    if expr.is_form("let"):
        return branches(_rest(expr).substituted({expr.binds[0]: expr.args[0]}), needs)
    if expr.is_form("for", "!") or (expr.op is Op.PATH and not is_node_set(expr)):
        return mapped(expr, needs)
    if expr.op is Op.FILTER and (expr.kind is not Kind.NODE or expr.args[0].is_form(",")):
        return _filtered(expr, needs)
    if expr.kind is Kind.NODE and expr.op is not Op.VARIABLE:
        variable = replace(needs.variable(), text=expr.text or ".")
        return [Branch(variable, (Visit(variable, expr),))]
    return [Branch(expr)]


def is_node_set(expr: Expr) -> bool:
    """Whether the expression gives nodes, and is no choice or loop that must be taken apart."""
    last = expr.args[-1] if expr.op is Op.PATH else expr
    return expr.kind is Kind.NODE and not last.is_form("if", ",", "for", "let", "!")


def mapped(expr: Expr, needs: Needs) -> list[Branch]:
    """The last part of a path, a `!`, a `for` or a `some`, for each item of what comes before."""
    subject, body = expr.args[0], _rest(expr) if expr.binds else expr.args[-1]
    if len(expr.args) > 2 and not expr.binds:
        subject = replace(expr, args=expr.args[:-1], kind=Kind.NODE if expr.op is Op.PATH else expr.args[-2].kind)
    found = []
    for outer in branches(subject, needs):
        inner = body.substituted({expr.binds[0]: outer.item}) if expr.binds else with_context(body, outer.item)
        is_there = () if outer.item.op is Op.VARIABLE else (call("exists", Kind.BOOLEAN, outer.item),)
        found += [branch.after(*outer.clauses, *is_there) for branch in branches(inner, needs)]
    return found


def without_visits(branch: Branch) -> tuple[Branch, list[Expr]]:
    """The branch with a path in place of each visit, which is the same if those paths have one node at most."""
    conditions = []
    paths: dict[str, Expr] = {}
    for clause in branch.clauses:
        if isinstance(clause, Visit):
            paths[clause.variable.name] = clause.nodes.substituted(paths)
            clause = call("exists", Kind.BOOLEAN, clause.nodes)
        conditions.append(clause.substituted(paths))
    return Branch(branch.item.substituted(paths), tuple(conditions)), list(paths.values())


def _rest(binding: Expr) -> Expr:
    """What is in the scope of the first variable of a `for`, `let`, `some` or `every`."""
    return replace(binding, args=binding.args[1:], binds=binding.binds[1:]) if binding.binds[1:] else binding.args[1]


def _converted(conversion: Expr, item: Expr) -> Expr:
    is_needed = item.kind is Kind.NODE if conversion.is_call(VALUES) else item.kind not in (Kind.TEXT, Kind.NUMBER)
    return conversion.with_args(item) if is_needed else item


def _filtered(expr: Expr, needs: Needs) -> list[Branch]:
    subject, condition = expr.args
    if condition.op is Op.LITERAL and condition.name == "1" and subject.is_form(","):  # a value or its default
        found: list[Branch] = []
        for number, member in enumerate(subject.args):
            earlier = (call("empty", Kind.BOOLEAN, arg) for arg in subject.args[:number])
            if not (member.op is Op.LITERAL or (member.is_call(VALUES) and member.args[0].kind is Kind.NODE)):
                raise InexpressibleError(expr, "XPath 1.0 can only choose among paths and constants.")
            found.append(Branch(member, tuple(earlier)))
        return found
    # The conditions that written patterns put on their keys come without a kind.
    if is_positional(replace(condition, kind=Kind.BOOLEAN) if condition.is_form("=", "let") else condition):
        raise InexpressibleError(expr, "XPath 1.0 has no sequences of values to count in.")
    return [
        Branch(branch.item, (*branch.clauses, with_context(condition, branch.item)))
        for branch in branches(subject, needs)
    ]


def _is_one_attribute(expr: Expr) -> bool:
    if expr.op is not Op.PATH or len(expr.args) != 2 or expr.args[0].op is not Op.VARIABLE:
        return False
    return expr.args[1].axis == "attribute" and not {*expr.args[1].name} & {*"*():"}
