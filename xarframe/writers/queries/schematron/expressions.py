"""Writes the explicit form of an expression in XPath 1.0: as a condition, as one value, or as "some value is so"."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal

from xarframe.query.meaning import AGGREGATES, MIRRORED, NUMBERS, VALUES
from xarframe.query.syntax import Expr, Kind, Op, call
from xarframe.writers.queries.refusals import InexpressibleError
from xarframe.writers.queries.schematron import functions, values
from xarframe.writers.queries.schematron.focus import Focus, Nodes, OutOfReachError
from xarframe.writers.queries.schematron.paths import select
from xarframe.writers.queries.schematron.sequences import Branch, Visit, branches, first_of, mapped, unfolded
from xarframe.writers.queries.schematron.tokens import token_separator, wrapped
from xarframe.writers.queries.schematron.values import Type, Value
from xarframe.writers.queries.schematron.xpath import FALSE, NIL, TRUE, all_of, any_of, having, literal, negated
from xarframe.writers.queries.spelling import literal_text

ItemTest = Callable[[Expr, Focus], str]

_SIGNS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="} | {sign: sign for sign in MIRRORED}


def nodes(expr: Expr, focus: Focus) -> Nodes:
    return select(expr, focus, predicate)


def predicate(expr: Expr, focus: Focus) -> str:
    return value(expr, focus).xpath if expr.kind is Kind.NUMBER else truth(expr, focus)


def some(expr: Expr, focus: Focus, test: ItemTest) -> str:
    """Whether any item of the expression passes the test, which must fail for an absent one."""
    return _some_branch(branches(expr, focus.needs), focus, test)


def truth(expr: Expr, focus: Focus) -> str:
    if expr.kind is Kind.NODE:
        return _exists(expr, focus)
    if expr.is_form("let"):
        return truth(unfolded(expr), focus)
    own = value(expr, focus)
    if own.is_number:
        return f"boolean({values.exact(own, focus)})"
    return own.xpath if own.type is Type.BOOLEAN else f"boolean({values.text(own, focus, '')})"


def value(expr: Expr, focus: Focus) -> Value:
    """For an expression that gives at most one item."""
    if expr.op is Op.LITERAL and expr.kind is Kind.TEXT:
        return values.text_constant(literal_text(expr))
    if expr.op is Op.LITERAL and expr.kind is Kind.NUMBER:
        return values.number_constant(Decimal(expr.name))
    if (test := _condition(expr, focus)) is not None:
        return values.boolean(test)
    if expr.is_call(VALUES) and expr.args[0].kind is Kind.NODE and not _is_choice(expr.args[0]):
        found = nodes(expr.args[0], focus)
        return values.value_of(found, focus, is_one=branches(expr, focus.needs) == [Branch(expr)])
    if expr.is_call("count", *AGGREGATES):
        return _aggregate(expr, focus)
    if expr.is_call("name", "local-name", "namespace-uri"):
        return Value(f"{expr.name}({nodes(expr.args[0], focus).path})")
    if expr.is_call("position", "last") and focus.has_position:
        return Value(f"{expr.name}()", Type.WHOLE)
    if not expr.is_call(NUMBERS) and (choices := branches(expr, focus.needs)) != [Branch(expr)]:
        return _chosen([first_of(choice) for choice in choices], focus)
    return functions.applied(expr, [value(arg, focus) for arg in functions.operands(expr)], focus)


def only_value(expr: Expr, focus: Focus, why: str) -> Value:
    """`value`, with a check in the schema that no document has more than one."""
    choices = branches(expr, focus.needs)
    if len(choices) > 1 and not all(any(isinstance(own, Expr) for own in choice.clauses) for choice in choices[1:]):
        raise InexpressibleError(expr, f"XPath 1.0 needs one value here, {why}.")
    for visit in (clause for choice in choices for clause in first_visits(choice)):
        for name in visit.nodes.variables():
            subtrees = focus.variables[name]
            at_subtree = Focus(focus.needs, focus.document).inside(Nodes("", subtrees.everywhere), name)
            several = f"count({nodes(visit.nodes, at_subtree).path}) > 1"
            focus.assume(having(subtrees.everywhere, several), f"has several {visit.nodes.text}, {why}")
    return value(expr, focus)


def first_visits(branch: Branch) -> list[Visit]:
    """The visits of a branch, each by a path from the spec's own variables."""
    paths: dict[str, Expr] = {}
    for visit in (clause for clause in branch.clauses if isinstance(clause, Visit)):
        paths[visit.variable.name] = visit.nodes.substituted(paths)
    return [Visit(Expr(Op.VARIABLE, name), path) for name, path in paths.items()]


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


def _is_choice(expr: Expr) -> bool:
    return expr.is_form("if", ",", "for", "let", "!") or (expr.op is Op.FILTER and expr.args[0].is_form(","))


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

    def holds(one: Value, other: Value, inner: Focus) -> str:
        return values.compared(one, sign, other, inner, expr)

    def has_token(packed: Value, token: Value, inner: Focus) -> str:
        whole, separator = wrapped(values.text(packed, inner), [token_separator(expr_of_tokens)])
        part, edge = values.text(token, inner), literal(separator)
        return all_of(f"contains({whole}, concat({edge}, {part}, {edge}))", part, f"not(contains({part}, {edge}))")

    test, expr_of_tokens = holds, left
    if left.is_call("tokenize") and sign == "=":
        test, left = has_token, left.args[0]

    def with_each(one: Expr, outer: Focus) -> str:
        return some(right, outer, lambda other, inner: test(value(one, inner), value(other, inner), inner))

    why = "as it compares them with other values"
    try:
        return some(left, focus, with_each)
    except OutOfReachError:
        pass
    try:
        return some(left, focus, lambda one, inner: test(value(one, inner), only_value(right, inner, why), inner))
    except OutOfReachError:
        return test(only_value(left, focus, why), only_value(right, focus, why), focus)


def _chosen(choices: list[Branch], focus: Focus) -> Value:
    """The item of the one branch whose conditions hold."""
    items = [value(choice.item, focus) for choice in choices]
    conditions = [through(choice.clauses, focus, lambda _: TRUE) for choice in choices]
    if conditions == [TRUE]:
        return items[0]
    pairs = list(zip(items, conditions, strict=True))
    present = any_of(*(all_of(condition, item.present) for item, condition in pairs))
    types = {item.type for item in items}
    if types == {Type.BOOLEAN}:
        return replace(values.boolean(any_of(*(all_of(test, item.xpath) for item, test in pairs))), present=present)
    is_number = any(item.is_number for item in items)
    parts = [
        values.only_if(
            values.number(item, focus, focus.needs.dialect.decimal).xpath if is_number else values.text(item, focus),
            test,
        )
        for item, test in pairs
    ]
    joined = f"concat({', '.join([*parts, literal(''), literal('')][: max(2, len(parts))])})"
    if is_number:
        return Value(f"number({joined})", Type.WHOLE if types == {Type.WHOLE} else Type.COMPUTED, present)
    return Value(joined, present=present)


def _aggregate(expr: Expr, focus: Focus) -> Value:
    subject = expr.args[0]
    if expr.name == "count" and subject.kind is Kind.NODE:
        return Value(f"count({nodes(subject, focus).path})", Type.WHOLE)
    is_plain = subject.is_call(NUMBERS) and subject.args[0].is_call(VALUES) and len(expr.args) == 1
    if expr.name == "count" or not is_plain or focus.needs.dialect.decimal != ".":
        raise InexpressibleError(
            expr, "XPath 1.0 can only count nodes, and add up those that hold a number with a point."
        )

    def numbers(inner: Focus) -> str:
        found = nodes(subject.args[0].args[0], inner)
        focus.assume(having(found.everywhere, "contains(., '+')"), "has a + sign, which XPath 1.0 cannot add up")
        return having(
            found.path, all_of(values.is_a_number("number()"), negated(NIL) if found.may_be_elements else TRUE)
        )

    terms = numbers(focus)
    if expr.name in ("sum", "avg"):
        is_sum = expr.name == "sum"
        return Value(
            f"sum({terms})" if is_sum else f"(sum({terms}) div count({terms}))",
            Type.COMPUTED,
            TRUE if is_sum else terms,
        )
    others = numbers(focus.inside(nodes(subject.args[0].args[0], focus), focus.needs.variable().name))
    return Value(f"number({terms}[not(. {'<' if expr.name == 'max' else '>'} {others})])", Type.NUMBER, terms)
