"""sum(), avg(), min() and max() of the numbers at a path."""

from collections.abc import Callable

from xarframe.plugin.exporting import NUMBERS, VALUES, Expr
from xarframe_queries.refusals import InexpressibleError
from xarframe_queries.schematron.focus import Focus, NodeSet
from xarframe_queries.schematron.values import Type, Value, is_a_number
from xarframe_queries.schematron.xpath import NIL, TRUE, all_of, having, negated


def aggregate(expr: Expr, focus: Focus, nodes: Callable[[Expr, Focus], NodeSet]) -> Value:
    subject = expr.args[0]
    if len(expr.args) > 1 or not (subject.is_call(NUMBERS) and subject.args[0].is_call(VALUES)):
        raise InexpressibleError(expr, "XPath 1.0 can only do this to the numbers at a path, not to computed ones.")
    if focus.needs.dialect.decimal != ".":
        raise InexpressibleError(expr, "XPath 1.0 cannot do this to numbers with a decimal comma.")
    path = subject.args[0].args[0]
    found = nodes(path, focus)
    focus.assume(having(found.everywhere, "contains(., '+')"), f"has a + sign, which {expr.name}() cannot read")
    terms = _numbers(found)
    if expr.name == "sum":
        return Value(f"sum({terms})", Type.COMPUTED)
    if expr.name == "avg":
        return Value(f"(sum({terms}) div count({terms}))", Type.COMPUTED, terms)
    others = _numbers(nodes(path, focus.inside(found, focus.needs.variable().name)))
    return Value(f"number({terms}[not(. {'<' if expr.name == 'max' else '>'} {others})])", Type.NUMBER, terms)


def _numbers(nodes: NodeSet) -> str:
    return having(nodes.path, all_of(is_a_number("number()"), negated(NIL) if nodes.may_be_elements else TRUE))
