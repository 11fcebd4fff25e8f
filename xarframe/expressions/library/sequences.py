"""Functions that compare, add up or cut the items of a sequence."""

import math
from decimal import Decimal
from functools import cmp_to_key, partial, reduce
from typing import Any

from elementpath import XPathNode
from elementpath.xpath_tokens import XPathArray, XPathFunction, XPathMap

from xarframe.columns.decimals import mean, parse_number
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.arithmetic import add, divide, promoted
from xarframe.expressions.library.atoms import NUMERIC, atomized, described, listed, type_of
from xarframe.expressions.library.calls import Reader, function
from xarframe.expressions.library.comparing import are_equal, holds, keyed
from xarframe.expressions.nodes import node_value
from xarframe.expressions.text_functions import positions
from xarframe.query.xpath.text_order import text_order_problem


def _is_nan(atom: Any) -> bool:
    return isinstance(atom, float) and math.isnan(atom)


@function("sum", "anyAtomicType*", "anyAtomicType?")
def _sum(atoms: list[Any], zero: Any = 0) -> Any:
    if atoms and type_of(atoms[0]) not in (*NUMERIC, "yearMonthDuration", "dayTimeDuration"):
        raise EvaluationError(f"cannot add up {described(atoms[0])}")
    return reduce(add, atoms) if atoms else zero


@function("avg", "anyAtomicType*")
def _avg(atoms: list[Any]) -> Any:
    if not atoms:
        return None
    total = _sum(atoms)
    return mean(total, len(atoms)) if isinstance(total, int | Decimal) else divide(total, len(atoms))


def _extreme(name: str, atoms: list[Any], collation: str | None = None) -> Any:
    if not atoms:
        return None
    if all(type_of(atom) in NUMERIC for atom in atoms):
        atoms = promoted(*atoms)
    return reduce(
        lambda best, atom: atom if holds(name, atom, best, collation) or _is_nan(atom) else best, atoms, atoms[0]
    )


function("min", "anyAtomicType*", "string")(partial(_extreme, "lt"))
function("max", "anyAtomicType*", "string")(partial(_extreme, "gt"))


@function("distinct-values", "anyAtomicType*", "string")
def _distinct_values(atoms: list[Any], collation: str | None = None) -> list[Any]:
    has_doubles = any(isinstance(atom, float) for atom in atoms)
    firsts: dict[Any, Any] = {}
    for atom in atoms:
        family, key = keyed(atom, collation)
        if family == "numeric" and has_doubles:
            key = None if _is_nan(atom) else float(atom)
        firsts.setdefault((family, key), atom)
    return list(firsts.values())


@function("index-of", "anyAtomicType*", "anyAtomicType", "string")
def _index_of(atoms: list[Any], sought: Any, collation: str | None = None) -> list[int]:
    return [place for place, atom in enumerate(atoms, 1) if are_equal(atom, sought, collation)]


@function("deep-equal", "item*", "item*", "string")
def _deep_equal(ones: Any, others: Any, collation: str | None = None) -> bool:
    pending = [(listed(ones), listed(others))]  # a document can be deeper than Python's stack
    while pending:
        ones, others = pending.pop()
        if len(ones) != len(others):
            return False
        for one, other in zip(ones, others, strict=True):
            if isinstance(one, XPathNode) and isinstance(other, XPathNode):
                pending.append((_contents(one), _contents(other)))
            elif not _are_alike(collation, one, other):
                return False
    return True


def _are_alike(collation: str | None, one: Any, other: Any) -> bool:
    if isinstance(one, XPathArray) and isinstance(other, XPathArray):
        return len(one) == len(other) and all(
            map(partial(_deep_equal, collation=collation), one.items(), other.items())
        )
    if isinstance(one, XPathMap) and isinstance(other, XPathMap):
        return {*one.keys()} == {*other.keys()} and all(_deep_equal(v, other(k), collation) for k, v in one.items())
    if any(isinstance(item, XPathNode | XPathFunction) for item in (one, other)):
        return False
    return are_equal(one, other, collation) or (_is_nan(one) and _is_nan(other))


def _contents(node: Any) -> list[Any]:
    """What two nodes must share to be equal. Text counts by its value, so indentation does not matter."""
    if node.node_kind not in ("element", "document"):
        return [node.node_kind, node.name or "", node_value(node)]
    children = [
        child for child in node if child.node_kind == "element" or (child.node_kind == "text" and node_value(child))
    ]
    attributes = sorted(node.attributes or (), key=lambda attribute: attribute.name)
    return [node.node_kind, node.name or "", *attributes, *children]


@function("subsequence", "item*", "double", "double")
def _subsequence(items: list[Any], start: float, length: float | None = None) -> list[Any]:
    return items[positions(start, length, len(items))]


@function("sort", "item*", "string?", "function", reader=True)
def sort(reader: Reader, items: list[Any], collation: str | None = None, key: Any = None) -> list[Any]:
    def compare(ones: list[Any], others: list[Any]) -> int:
        for one, other in zip(ones, others, strict=False):
            if order := _order(reader, one, other, collation):
                return order
        return len(ones) - len(others)

    keys = [cmp_to_key(compare)(list(atomized(listed(item if key is None else key(item))))) for item in items]
    return [items[place] for place in sorted(range(len(items)), key=keys.__getitem__)]


def _order(reader: Reader, one: Any, other: Any, collation: str | None) -> int:
    if _is_nan(one) or _is_nan(other):
        return _is_nan(other) - _is_nan(one)
    order = holds("gt", one, other, collation) - holds("lt", one, other, collation)
    if type_of(one) == type_of(other) == "untypedAtomic":
        left, right = (parse_number(atom.value, reader.dialect.decimal) for atom in (one, other))
        if left is not None and right is not None and (left - right) * order < 0:
            hint = "sort by a key: sort(..., (), number#1) or sort(..., (), string#1)"
            raise EvaluationError(f"{text_order_problem('sort()')}; {hint}")
    return order
