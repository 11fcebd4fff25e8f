"""Writes the explicit form of an expression in XPath 1.0: as a condition, as one value, or as "some value is so"."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from xarframe.plugin.exporting import AGGREGATES, MIRRORED, NUMBERS, VALUES, Expr, Kind, Op, call, fill
from xarframe_queries.refusals import InexpressibleError
from xarframe_queries.schematron import functions, values
from xarframe_queries.schematron.aggregates import aggregate
from xarframe_queries.schematron.focus import Focus, NodeSet, OutOfReachError
from xarframe_queries.schematron.paths import select
from xarframe_queries.schematron.sequences import Branch, Visit, branches, is_node_set, mapped, without_visits
from xarframe_queries.schematron.tokens import has_token
from xarframe_queries.schematron.values import Type, Value
from xarframe_queries.schematron.xpath import FALSE, TRUE, all_of, any_of, below, having, negated

ItemTest = Callable[[Expr, Focus], str]

_VALUE_SIGNS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_SIGNS = _VALUE_SIGNS | {sign: sign for sign in MIRRORED}


def nodes(expr: Expr, focus: Focus) -> NodeSet:
    return select(expr, focus, predicate)


def predicate(expr: Expr, focus: Focus) -> str:
    if expr.kind in (Kind.NUMBER, Kind.UNKNOWN) and (position := value(expr, focus)).is_number:
        return values.exact(position, focus)
    return truth(expr, focus)


def some(expr: Expr, focus: Focus, test: ItemTest) -> str:
    """Whether any item of the expression passes the test, which must fail for an absent one."""
    return _some_branch(branches(expr, focus.needs), focus, test)


def some_pair(left: Expr, right: Expr, focus: Focus, test: Callable[[Value, Value, Focus], str]) -> str:
    """A predicate can rarely reach a node of each side. If it cannot, one side must have one value, or both."""

    def with_each(one: Expr, outer: Focus) -> str:
        return some(right, outer, lambda other, inner: test(value(one, inner), value(other, inner), inner))

    def with_only(one: Expr, inner: Focus) -> str:
        return test(value(one, inner), only_value(right, inner), inner)

    for attempt in (with_each, with_only):
        with suppress(OutOfReachError):
            return some(left, focus, attempt)
    return test(only_value(left, focus), only_value(right, focus), focus)


def truth(expr: Expr, focus: Focus) -> str:
    if expr.kind is Kind.NODE:
        return _exists(expr, focus)
    own = value(expr, focus)
    if own.is_number:
        return f"boolean({values.exact(own, focus)})"
    return own.xpath if own.type is Type.BOOLEAN else f"boolean({values.text(own, focus, '')})"


def value(expr: Expr, focus: Focus) -> Value:
    """For an expression that gives at most one item."""
    if expr.op is Op.LITERAL and expr.kind is Kind.TEXT:
        return values.text_constant(expr.literal_text())
    if expr.op is Op.LITERAL and expr.kind is Kind.NUMBER:
        return values.number_constant(Decimal(expr.name))
    if (test := _condition(expr, focus)) is not None:
        needed = expr.args if expr.is_form(*_VALUE_SIGNS) else ()
        return Value(test, Type.BOOLEAN, all_of(*(_exists(arg, focus) for arg in needed)))
    if _is_value_of_path(expr):
        is_one = branches(expr, focus.needs) == [Branch(expr)]
        return values.value_of(nodes(expr.args[0], focus), focus, is_one)
    if expr.is_call(*AGGREGATES):
        return aggregate(expr, focus, nodes)
    if expr.is_call("count", "name", "local-name", "namespace-uri") and expr.args[0].kind is Kind.NODE:
        return Value(
            f"{expr.name}({nodes(expr.args[0], focus).path})", Type.WHOLE if expr.name == "count" else Type.TEXT
        )
    if expr.is_call("position", "last") and focus.has_position:
        return Value(f"{expr.name}()", Type.WHOLE)
    is_number_at_path = expr.is_call(NUMBERS) and _is_value_of_path(expr.args[0])
    if is_number_at_path or branches(expr, focus.needs) == [Branch(expr)]:
        return functions.applied(expr, [value(arg, focus) for arg in functions.operands(expr)], focus)
    choices = _single_choices(expr, focus)
    conditions = [through(choice.clauses, focus, lambda _: TRUE) for choice in choices]
    return values.chosen([value(choice.item, focus) for choice in choices], conditions, focus)


def only_value(expr: Expr, focus: Focus) -> Value:
    """`value` where the spec allows several, with a check in the schema that the document has only one."""
    if any(part.is_form(",") for part in (expr, *expr.args[:1] * expr.is_call(VALUES, NUMBERS))):
        raise InexpressibleError(expr, "XPath 1.0 can only use one value here.")
    _single_choices(expr, focus)
    return value(expr, focus)


def through(clauses: Sequence[Visit | Expr], focus: Focus, test: Callable[[Focus], str]) -> str:
    if not clauses:
        return test(focus)
    first, *rest = clauses
    if isinstance(first, Expr):
        return all_of(truth(first, focus), through(rest, focus, test))
    found = nodes(first.nodes, focus)
    inner = through(rest, focus.inside(found, first.variable.name), test)
    return FALSE if inner == FALSE else having(found.path, inner)


def _some_branch(choices: list[Branch], focus: Focus, test: ItemTest) -> str:
    def passes(choice: Branch) -> str:
        return through(choice.clauses, focus, lambda inner: test(choice.item, inner))

    return any_of(*map(passes, choices))


def _is_value_of_path(expr: Expr) -> bool:
    return expr.is_call(VALUES) and is_node_set(expr.args[0])


def _single_choices(expr: Expr, focus: Focus) -> list[Branch]:
    """The branches of an expression without their visits, which the schema checks to have one node at most."""
    choices = []
    for branch in branches(expr, focus.needs):
        choice, paths = without_visits(branch)
        choices.append(choice)
        for path in paths:
            name = min(path.variables(), default="")
            subtrees = focus.variables[name].everywhere if name else below(focus.document, "*")
            at_subtree = Focus(focus.needs, focus.document).inside(NodeSet("", subtrees), name)
            several = having(subtrees, f"count({nodes(path, at_subtree).path}) > 1")
            focus.assume(several, f"has several {path.text}, where XPath 1.0 can only use one")
    return choices


def _exists(expr: Expr, focus: Focus) -> str:
    return some(expr, focus, lambda item, inner: TRUE if item.kind is Kind.NODE else value(item, inner).present)


def _condition(expr: Expr, focus: Focus) -> str | None:
    """XPath for the forms and functions that take conditions or sequences and give a truth value."""
    if expr.is_form("and", "or"):
        return (all_of if expr.name == "and" else any_of)(*(truth(arg, focus) for arg in expr.args))
    if expr.is_call("not", "boolean", "empty", "exists"):
        test = (truth if expr.is_call("not", "boolean") else _exists)(expr.args[0], focus)
        return negated(test) if expr.is_call("not", "empty") else test
    if expr.is_form("some", "every"):
        body = call("boolean" if expr.name == "some" else "not", Kind.BOOLEAN, expr.args[-1])
        test = _some_branch(mapped(replace(expr, name="for", args=(*expr.args[:-1], body)), focus.needs), focus, truth)
        return test if expr.name == "some" else negated(test)
    return _comparison(expr, focus) if expr.is_form(*_SIGNS) else None


def _comparison(expr: Expr, focus: Focus) -> str:
    (left, right), sign = expr.args, _SIGNS[expr.name]
    if right.is_call("tokenize"):
        left, sign, right = right, MIRRORED[sign], left

    def has_text(item: Expr, inner: Focus) -> str:
        own = value(item, inner)
        return values.text(own, inner, "") if own.type is Type.TEXT else own.present

    def has_the_token(packed: Value, token: Value, inner: Focus) -> str:
        return has_token(values.text(packed, inner), left, values.text(token, inner), trims=False)

    # A written pattern asks this of a value that joins nothing.
    if left.is_form("!") and expr == fill('$_0 ! string(.) != ""', left.args[0]):
        return some(left.args[0], focus, has_text)
    if left.is_call("tokenize") and sign == "=":
        return some_pair(left.args[0], right, focus, has_the_token)
    return some_pair(left, right, focus, lambda one, other, inner: values.compared(one, sign, other, inner, expr))
