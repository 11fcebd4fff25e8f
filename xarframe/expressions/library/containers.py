"""Functions on maps and arrays. elementpath's change the one that they are given, and confuse some keys."""

from collections.abc import Iterator
from typing import Any

from elementpath.xpath_tokens import XPathArray, XPathMap

from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.atoms import listed, text_of, unwrapped
from xarframe.expressions.library.calls import function
from xarframe.expressions.library.map_keys import has_twin, refuse_twin, value_at

LOOKUP = "lookup"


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


function("map:get", "map", "anyAtomicType")(value_at)


@function("map:contains", "map", "anyAtomicType")
def _contains(mapping: Any, key: Any) -> bool:
    return key in mapping.keys() and not has_twin(mapping.keys(), key)  # noqa: SIM118 - iterating a token gives its operands


@function("map:remove", "map", "anyAtomicType*")
def _remove(mapping: Any, keys: list[Any]) -> XPathMap:
    removed = {key for key in keys if _contains(mapping, key)}
    return XPathMap(mapping.parser, [(key, value) for key, value in mapping.items() if key not in removed])


@function("map:put", "map", "anyAtomicType", "item*")
def _put_entry(mapping: Any, key: Any, value: list[Any]) -> XPathMap:
    refuse_twin(mapping.keys(), key)
    return XPathMap(mapping.parser, {**dict(mapping.items()), key: unwrapped(value)})


@function("map:find", "item*", "anyAtomicType", reader=True)
def _find(parser: Any, items: list[Any], key: Any) -> XPathArray:
    def found(item: Any) -> Iterator[Any]:
        if isinstance(item, XPathMap) and _contains(item, key):
            yield item(key)
        members = item.values() if isinstance(item, XPathMap) else item.items() if isinstance(item, XPathArray) else ()
        yield from (value for member in members for inner in listed(member) for value in found(inner))

    return XPathArray(parser, [value for item in items for value in found(item)])


@function(LOOKUP, "item*", "anyAtomicType*")
def _lookup(subjects: list[Any], keys: list[Any]) -> list[Any]:
    if not all(isinstance(subject, XPathMap | XPathArray) for subject in subjects):
        raise EvaluationError("? needs a map or an array")
    values = (value_at(one, key) if isinstance(one, XPathMap) else one(key) for one in subjects for key in keys)
    return [item for value in values for item in listed(value)]


@function("map:merge", "map*", "map", reader=True)
def _merge(parser: Any, maps: list[Any], options: Any = None) -> XPathMap:
    (policy,) = (listed(options("duplicates")) if options is not None else []) or ["use-first"]
    if policy not in ("use-first", "use-any", "use-last", "combine", "reject"):
        raise EvaluationError(f"map:merge() has no way {quoted(text_of(policy))} to treat duplicates")
    merged: dict[Any, Any] = {}
    for key, value in (entry for mapping in maps for entry in mapping.items()):
        refuse_twin(merged, key)
        if key not in merged or policy == "use-last":
            merged[key] = value
        elif policy == "combine":
            merged[key] = [*listed(merged[key]), *listed(value)]
        elif policy == "reject":
            raise EvaluationError(f"the key {quoted(text_of(key))} is in several maps")
    return XPathMap(parser, merged)
