"""From nodes to values, and from values to numbers and other types."""

import math
from collections.abc import Callable
from typing import Any

from elementpath import XPathNode
from elementpath.datatypes import UntypedAtomic, builtin_atomic_types
from elementpath.xpath_tokens import XPathArray, XPathFunction, XPathMap

from xarframe.columns.decimals import parse_number
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.atoms import NUMERIC, atomized, cast, is_of_type, type_of
from xarframe.expressions.library.calls import Parameter, Reader, function, numbers
from xarframe.expressions.nodes import node_value
from xarframe.query.xpath.meaning import NUMBER_OR_NAN, NUMBERS, VALUES

IN_ORDER, WHOLE = "in-order", "whole"
_CLASSES = {
    "item()": object,
    "node()": XPathNode,
    "map(*)": XPathMap,
    "array(*)": XPathArray,
    "function(*)": XPathFunction,
}
_NODE_KINDS = ("element()", "attribute()", "text()", "comment()", "processing-instruction()", "document-node()")

function(NUMBERS, "item*", reader=True)(numbers)
function(WHOLE, "item*")(list)  # elementpath stops early, and so passes over some failures
function("data", "anyAtomicType*")(list)


@function(VALUES, "item*", reader=True)
def _values(reader: Reader, items: list[Any]) -> list[Any]:
    found = []
    for item in items:
        if not isinstance(item, XPathNode):
            found.append(item)
        elif text := node_value(item):
            if reader.trace is not None:
                reader.trace.append((text, item))
            found.append(UntypedAtomic(text))
    return found


@function(NUMBER_OR_NAN, "anyAtomicType!", reader=True)
def _number_or_nan(reader: Reader, atom: Any) -> Any:
    if not isinstance(atom, UntypedAtomic | str):
        return int(atom) if isinstance(atom, bool) else atom if type_of(atom) in NUMERIC else math.nan
    text = str(atom).strip(" \t\r\n")
    # A computed string may have a point, as XPath says, or still the documents' separator.
    separator = "." if isinstance(atom, str) and "." in text else reader.dialect.decimal
    if (number := parse_number(text, separator)) is not None:
        return number
    if not text or reader.is_excluded(text):
        return None
    return {"INF": math.inf, "+INF": math.inf, "-INF": -math.inf}.get(text, math.nan)


@function(IN_ORDER, "item*")
def _in_order(items: list[Any]) -> list[Any]:
    """elementpath leaves the nodes of a path in the order in which it met them."""
    return sorted(items, key=lambda item: item.position if isinstance(item, XPathNode) else 0)


def is_known_type(written: str) -> bool:
    type_ = Parameter.of(written).type
    return type_ in (*_CLASSES, *_NODE_KINDS, "xs:numeric") or (
        type_.startswith("xs:") and type_ in builtin_atomic_types
    )


@function("cast", "item*", "string", reader=True)
def _cast(reader: Reader, items: list[Any], written: str) -> Any:
    type_, occurs = Parameter.of(written.removeprefix("xs:"))
    atom = Parameter("anyAtomicType", occurs).converted(items, reader)
    return None if atom is None else cast(atom, type_)


@function("castable", "item*", "string", reader=True)
def _castable(reader: Reader, items: list[Any], written: str) -> bool:
    try:
        _cast(reader, list(atomized(items)), written)
    except EvaluationError:
        return False
    return True


@function("instance", "item*", "string")
def _instance_of(items: list[Any], written: str) -> bool:
    type_, occurs = Parameter.of(written)
    is_count_right = len(items) == 1 or occurs in (("*", "+") if items else ("*", "?"))
    return is_count_right and all(map(_test_for(type_), items))


def _test_for(type_: str) -> Callable[[Any], bool]:
    if type_ in _CLASSES:
        return lambda item: isinstance(item, _CLASSES[type_])
    if type_ in _NODE_KINDS:
        return lambda item: isinstance(item, XPathNode) and item.node_kind == type_[:-2].removesuffix("-node")
    return lambda item: is_of_type(item, type_.removeprefix("xs:"))


@function("treat", "item*", "string")
def _treat_as(items: list[Any], written: str) -> list[Any]:
    if not _instance_of(items, written):
        raise EvaluationError(f"the value does not have the type {written}")
    return items
