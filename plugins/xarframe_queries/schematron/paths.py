"""Writes paths in XPath 1.0, with the spec's rule for names."""

import re
from collections.abc import Callable
from dataclasses import replace

from xarframe.plugin.exporting import ANY_DEPTH, CONTEXT, Expr, Kind, Op, is_positional
from xarframe_queries.names import split_name
from xarframe_queries.refusals import InexpressibleError
from xarframe_queries.schematron.focus import Focus, Needs, NodeSet
from xarframe_queries.schematron.xpath import TRUE, all_of, any_of, below, having

Predicate = Callable[[Expr, Focus], str]

_AXES = {"child": "", "attribute": "@"}
_DEPTHS = {"child": 1, "attribute": 1, "self": 0}
_ANY_DEPTH = "/descendant-or-self::node()"
_KIND_TESTS = re.compile(r"(node|text|comment|processing-instruction)\(\)")
# The stylesheet that a validator makes of the schema has its own use for these.
_TAKEN_PREFIXES = ("axsl", "iso", "sch", "schold", "svrl", "xs", "xsd", "xsi", "xsl")


def with_context(expr: Expr, item: Expr) -> Expr:
    """The expression with the item in place of `.`."""
    if expr.op is Op.CONTEXT:
        return item
    return expr.with_args(*(with_context(a, item) if expr.shares_focus(n) else a for n, a in enumerate(expr.args)))


def select(expr: Expr, focus: Focus, predicate: Predicate) -> NodeSet:
    """The nodes of an expression that has a variable for its `.`."""
    if expr.op is Op.VARIABLE:
        return focus.way_to(expr)
    if expr.op is Op.ROOT:
        return NodeSet("/", focus.document)
    if expr.is_form("|", "union"):
        return _union([select(arg, focus, predicate) for arg in expr.args])
    if expr.op is Op.FILTER and not expr.args[0].is_form(","):
        nodes = select(expr.args[0], focus, predicate)
        return nodes._replace(path=f"({nodes.path})[{_test(expr.args[1], nodes, focus, predicate)}]")
    if expr.op is not Op.PATH:
        raise InexpressibleError(expr, "In XPath 1.0 only paths and their unions give subtrees.")
    *before, last = expr.args
    start = replace(expr, args=tuple(before), kind=Kind.NODE) if len(before) > 1 else before[0]
    if last.op is Op.STEP:
        return _step(select(start, focus, predicate), last, focus, predicate)
    if last.is_form("|", "union") and not any(part.op is Op.FILTER for part in last.in_focus()):
        return select(with_context(last, start), focus, predicate)
    raise InexpressibleError(last, "In XPath 1.0 a step of a path is an axis, a name and predicates.")


def patterns(path: Expr, focus: Focus, predicate: Predicate) -> list[str]:
    """A path from the root as the alternatives of an XSLT pattern."""
    routes = alternatives(path)
    for steps in routes:
        for step in steps:
            may_count = step.axis in ("child", "attribute")
            is_downward = may_count or step.axis == "descendant" or step == ANY_DEPTH or _is_self(step)
            if not is_downward or (not may_count and any(map(is_positional, step.args))):
                raise InexpressibleError(path, "Schematron finds records and partners by steps that lead down.")
    return [select(Expr(Op.PATH, args=(Expr(Op.ROOT), *steps)), focus, predicate).path for steps in routes]


def alternatives(path: Expr) -> list[tuple[Expr, ...]]:
    """The lists of steps that a path is the union of."""
    if path.op is Op.ROOT or path == CONTEXT:
        return [()]
    if path.op is Op.STEP:
        return [(path,)]
    if path.is_form("|", "union"):
        return [steps for arg in path.args for steps in alternatives(arg)]
    if path.op is not Op.PATH:
        raise InexpressibleError(path, "Schematron finds records and partners by plain paths.")
    routes: list[tuple[Expr, ...]] = [()]
    for part in path.args:
        routes = [before + after for before in routes for after in alternatives(part)]
    return routes


def _is_self(step: Expr) -> bool:
    return (step.axis, step.name) == ("self", "node()")


def _union(parts: list[NodeSet]) -> NodeSet:
    is_same_depth = len({(part.start, part.depth) for part in parts}) == 1
    return NodeSet(
        f"({' | '.join(part.path for part in parts)})",
        f"({' | '.join(part.everywhere for part in parts)})",
        parts[0].start,
        parts[0].depth if is_same_depth else None,
        any(part.may_be_elements for part in parts),
        any_of(*(part.has_name for part in parts)) if all(part.has_name for part in parts) else "",
    )


def _step(start: NodeSet, step: Expr, focus: Focus, predicate: Predicate) -> NodeSet:
    test, condition = _node_test(step, focus.needs)
    axis = _AXES.get(step.axis, f"{step.axis}::")
    is_self = _is_self(step)
    are_elements = step.axis not in ("attribute", "namespace") and ")" not in step.name
    nodes = NodeSet(
        "",
        start.everywhere if is_self else _everywhere(start, step, having(axis + test, condition), focus),
        start.start,
        start.depth + _DEPTHS[step.axis] if start.depth is not None and step.axis in _DEPTHS else None,
        start.may_be_elements if is_self else step.axis != "attribute" and test != "text()",
        start.has_name if is_self else any_of(*map(_has_local_name, step.tests())) if are_elements else "",
    )
    tests = [_test(arg, nodes, focus, predicate) for arg in step.args]
    if any(map(is_positional, step.args)):
        written = having(axis + test, condition) + "".join(f"[{test}]" for test in tests)
        if step.axis == "descendant":  # with //, it would count among siblings
            return nodes._replace(path=below(start.path, written))
    elif is_self:
        return nodes._replace(path=having(start.path, all_of(*tests)))
    else:
        written = having(axis + test, all_of(condition, *tests))
    return nodes._replace(path=_abbreviated(start.path, written) if focus.in_key else below(start.path, written))


def _everywhere(start: NodeSet, step: Expr, written: str, focus: Focus) -> str:
    """libxml2 takes quadratic time for the descendants of many nodes, so they are sought from the root."""
    if step.axis == "descendant" and start.has_name:
        return having(below(focus.document, written), having("ancestor::*", start.has_name))
    return below(start.everywhere, written)


def _abbreviated(start: str, step: str) -> str:
    """A pattern has no other way than // to reach any depth."""
    is_deep = step.startswith("descendant::") or start.endswith(_ANY_DEPTH)
    if not is_deep:
        return below(start, step)
    return f"{start.removesuffix(_ANY_DEPTH).rstrip('/')}//{step.removeprefix('descendant::')}"


def _test(condition: Expr, nodes: NodeSet, focus: Focus, predicate: Predicate) -> str:
    context = focus.needs.variable()
    return predicate(with_context(condition, context), replace(focus.inside(nodes, context.name), has_position=True))


def _node_test(step: Expr, needs: Needs) -> tuple[str, str]:
    """A node test, and a condition to go with it."""
    tests = [_name_test(name, step.axis == "attribute", needs) for name in step.tests()]
    if len(tests) == 1:
        return tests[0]
    conditions = (condition if test == "*" else f"self::{test}" for test, condition in tests)
    return "node()" if ")" in step.name else "*", any_of(*conditions)


def _name_test(name: str, is_attribute: bool, needs: Needs) -> tuple[str, str]:
    if name == "*" or _KIND_TESTS.fullmatch(name):
        return name, TRUE
    if name.endswith(")"):
        raise InexpressibleError(name, "XPath 1.0 has no such test.")
    prefix, uri, local = split_name(name, needs.dialect)
    has_name = _has_local_name(name)
    if uri is not None:
        return (
            (f"{_declared(prefix, uri, needs)}:{local}", TRUE) if uri else ("*", f"{has_name} and not(namespace-uri())")
        )
    if prefix == "*":
        return "*", has_name
    if prefix:
        declared = f"({'../' * is_attribute}namespace::{prefix} | /*/namespace::{prefix})"
        return "*", all_of(has_name, any_of(f"name() = '{name}'", f"namespace-uri() = {declared}"))
    if is_attribute:
        return name, TRUE
    return "*", all_of(has_name, any_of(f"name() = '{name}'", "namespace-uri() = namespace-uri(/*)"))


def _has_local_name(name: str) -> str:
    local = re.split("[:}]", name)[-1]
    return TRUE if local[-1] in "*)" else f"local-name() = '{local}'"


def _declared(prefix: str, uri: str, needs: Needs) -> str:
    if prefix == "xml":
        return prefix
    if not prefix or prefix in _TAKEN_PREFIXES:
        prefix = f"_{len(needs.namespaces)}"
    return needs.namespaces.setdefault(uri, prefix)
