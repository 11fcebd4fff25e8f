"""Whether a subtree has the wanted subtrees nested in it and joined to it."""

from dataclasses import replace

from xarframe.plugin.exporting import ColumnRequest, Expr, Kind, Node, Op
from xarframe_queries.refusals import part_of
from xarframe_queries.rules import Wanted
from xarframe_queries.schematron import values
from xarframe_queries.schematron.expressions import nodes, some, some_pair, truth, value
from xarframe_queries.schematron.focus import Focus
from xarframe_queries.schematron.items import has_item
from xarframe_queries.schematron.keys import Keys, composite, key_text, whole_path
from xarframe_queries.schematron.tokens import has_token
from xarframe_queries.schematron.values import Value
from xarframe_queries.schematron.xpath import all_of, any_of, having, negated


def meets(wanted: Wanted, focus: Focus, keys: Keys) -> str:
    """The focus is on a subtree of the wanted variable."""
    with part_of("`where`"):
        tests = [truth(request.expr, focus) for request in wanted.node.conditions]
    tests += [has_item(test, focus) for test in wanted.tests]
    for members in wanted.links():
        tests.append(_has_partners(members, wanted.node, focus, keys))
        if (instead := members[0].tests_where_empty(wanted.node.variable).values()) and all(instead):
            is_empty = negated(_has_partners([Wanted(members[0].node)], wanted.node, focus, keys))
            tests[-1] = any_of(tests[-1], all_of(is_empty, *(has_item(test, focus) for test in instead if test)))
    return all_of(*tests)


def _has_partners(members: list[Wanted], parent: Node, focus: Focus, keys: Keys) -> str:
    return _joined(members, focus, keys) if members[0].node.keys else _nested(members[0], parent, focus, keys)


def has_later_version(latest_by: ColumnRequest, focus: Focus, keys: Keys) -> str:
    """Whether a later subtree of the document shares a value with the record, which is current()."""

    parts = latest_by.expr.args if latest_by.expr.is_form(",") else [latest_by.expr]

    def is_replaced(item: Expr, inner: Focus) -> str:
        sought, present = _sought(item, inner)
        nodes = (Node(latest_by.variable, keys=(replace(latest_by, expr=part),)) for part in parts)
        versions = " | ".join(keys.partners(node, sought) for node in nodes)
        return all_of(present, f"generate-id(({versions})[last()]) != generate-id(current())")

    return some(latest_by.expr, focus, is_replaced)


def _nested(member: Wanted, parent: Node, focus: Focus, keys: Keys) -> str:
    """A written pattern may enter a nested variable from outside, and then go out to the one around it."""
    variable = member.node.variable
    is_outer = variable == parent.variable.outer
    with part_of(f"the path of {variable.name}"):
        found = nodes(Expr(Op.VARIABLE, variable.name, kind=Kind.NODE, text=".") if is_outer else variable.path, focus)
    inner = keys.at(variable, focus) if is_outer else focus.inside(found, variable.name)
    return having(found.path, meets(member, inner, keys))


def _joined(members: list[Wanted], focus: Focus, keys: Keys) -> str:
    node = members[0].node
    foci = [keys.at(member.node.variable, focus) for member in members]
    tests = [meets(member, inner, keys) for member, inner in zip(members, foci, strict=True)]

    def with_key(item: Expr | None, outer: Focus) -> str:
        """`item` is one value of the parent's key, or None for a composite key."""
        found = []
        for member, inner, test in zip(members, foci, tests, strict=True):
            asking = outer if inner.document == outer.document else replace(outer, ups={})
            sought, present = _sought(item, asking) if item else composite(node.parent_keys, asking)
            found.append(_in_document(inner, outer, all_of(present, having(keys.partners(member.node, sought), test))))
        return all_of(*found)

    with part_of(f"the join of {node.variable.name}"):
        if len(members) == 1 and any(request.expr.is_call("tokenize") for request in node.keys + node.parent_keys):
            return _in_document(foci[0], focus, _searched(node, tests[0], foci[0]))
        return with_key(None, focus) if len(node.keys) > 1 else some(node.parent_keys[0].expr, focus, with_key)


def _sought(item: Expr, focus: Focus) -> tuple[str, str]:
    key, condition = values.without_nil_test(value(item, focus), focus)
    text, present = key_text(key, focus)
    return text, all_of(present, condition)


def _searched(node: Node, test: str, focus: Focus) -> str:
    """No key can list the tokens of a text, so every subtree is tried."""
    joins = (_share_key(one.expr, other.expr, focus) for one, other in zip(node.keys, node.parent_keys, strict=True))
    return having(nodes(whole_path(node.variable), replace(focus, record=None)).path, all_of(*joins, test))


def _share_key(left: Expr, right: Expr, focus: Focus) -> str:
    if right.is_call("tokenize"):
        left, right = right, left

    def matches(one: Value, other: Value, inner: Focus) -> str:
        (text, _), (sought, present) = key_text(one, inner), key_text(other, inner)
        return all_of(has_token(text, left, sought, trims=True) if is_packed else f"{text} = {sought}", present)

    is_packed = left.is_call("tokenize")
    return some_pair(left.args[0] if is_packed else left, right, focus, matches)


def _in_document(inner: Focus, outer: Focus, test: str) -> str:
    """Keys and paths from the root hold in the document of the context node."""
    if inner.document == outer.document:
        return test
    return having("$document" if inner.document == "/" else inner.document, test)
