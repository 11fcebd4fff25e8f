"""The axes that elementpath gets wrong when they start at an attribute or a text."""

from collections.abc import Iterator
from copy import copy
from typing import Any

from elementpath import XPathNode

from xarframe.expressions.failures import EvaluationError


def _siblings(node: Any, is_after: bool) -> list[Any]:
    if node.parent is None or node.node_kind in ("attribute", "namespace"):
        return []
    siblings = list(node.parent)
    place = siblings.index(node)
    return siblings[place + 1 :] if is_after else siblings[:place]


def _beside(node: Any, is_after: bool) -> list[Any]:
    """The tops of the subtrees that lie wholly after or before the node, in document order."""
    levels = [list(node.parent)] if is_after and node.node_kind in ("attribute", "namespace") else []
    while node is not None:
        levels.append(_siblings(node, is_after))
        node = node.parent
    return [top for level in (levels if is_after else reversed(levels)) for top in level]


def select_sideways(token: Any, context: Any = None) -> Iterator[Any]:
    if context is None:
        raise token.missing_context()
    if not isinstance(context.item, XPathNode):
        raise EvaluationError(f"{token.symbol}:: needs a node to start from")
    is_after, is_deep = token.symbol.startswith("following"), not token.symbol.endswith("sibling")
    inner = copy(context)
    for top in (_beside if is_deep else _siblings)(context.item, is_after):
        for inner.item in top.iter_descendants() if is_deep and top.node_kind == "element" else (top,):
            inner.axis = token.symbol
            yield from token[0].select(inner)


def select_self(token: Any, context: Any = None) -> Iterator[Any]:
    """On this axis a name or a * matches elements only."""
    if context is None:
        raise token.missing_context()
    if token[0].label == "kind test" or getattr(context.item, "node_kind", "") == "element":
        inner = copy(context)
        inner.axis = "self"
        yield from token[0].select(inner)


def select_attributes(token: Any, context: Any = None) -> Iterator[Any]:
    """The axis attribute::, and the tests attribute() and attribute(name)."""
    if context is None:
        raise token.missing_context()
    inner, is_axis = copy(context), token.label == "axis"
    inner.axis = "attribute"
    if getattr(context.item, "node_kind", "") == ("element" if is_axis else "attribute"):
        for inner.item in context.item.attributes if is_axis else (context.item,):
            yield from token[0].select(inner) if len(token) else (inner.item,)
