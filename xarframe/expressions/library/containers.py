"""Functions that make a map or an array from another. elementpath's change the one that they are given."""

from typing import Any

from elementpath.xpath_tokens import XPathArray, XPathMap

from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.atoms import listed, text_of, unwrapped
from xarframe.expressions.library.calls import function


def _spliced(array: Any, position: int, removed: int, member: list[Any]) -> XPathArray:
    members = list(array.items())
    if not 1 <= position <= len(members) + 1 - removed:
        raise EvaluationError(f"the array has no position {position}")
    members[position - 1 : position - 1 + removed] = [unwrapped(member)]
    return XPathArray(array.parser, members)


@function("array:put", "array", "integer", "item*")
def _put(array: Any, position: int, member: list[Any]) -> XPathArray:
    return _spliced(array, position, 1, member)


@function("array:insert-before", "array", "integer", "item*")
def _insert_before(array: Any, position: int, member: list[Any]) -> XPathArray:
    return _spliced(array, position, 0, member)


@function("array:append", "array", "item*")
def _append(array: Any, member: list[Any]) -> XPathArray:
    return _spliced(array, len(array) + 1, 0, member)


@function("map:merge", "map*", "map", reader=True)
def _merge(parser: Any, maps: list[Any], options: Any = None) -> XPathMap:
    (policy,) = (listed(options("duplicates")) if options is not None else []) or ["use-first"]
    if policy not in ("use-first", "use-any", "use-last", "combine", "reject"):
        raise EvaluationError(f"map:merge() has no way {quoted(text_of(policy))} to treat duplicates")
    merged: dict[Any, Any] = {}
    for key, value in (entry for mapping in maps for entry in mapping.items()):
        if key not in merged or policy == "use-last":
            merged[key] = value
        elif policy == "combine":
            merged[key] = [*listed(merged[key]), *listed(value)]
        elif policy == "reject":
            raise EvaluationError(f"the key {quoted(text_of(key))} is in several maps")
    return XPathMap(parser, merged)
