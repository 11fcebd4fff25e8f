"""Functions that call functions."""

from functools import reduce
from typing import Any

from elementpath.xpath_tokens import XPathArray

from xarframe.expressions.library.atoms import listed, unwrapped
from xarframe.expressions.library.calls import Parameter, Reader, function
from xarframe.expressions.library.sequences import sort


@function("dynamic-call", "function", "item*")
def _call(callee: Any, *arguments: list[Any]) -> Any:
    return callee(*map(unwrapped, arguments))


@function("apply", "function", "array")
def _apply(callee: Any, arguments: Any) -> Any:
    return callee(*arguments.items())


@function("for-each", "item*", "function")
def _for_each(items: list[Any], callee: Any) -> list[Any]:
    return [result for item in items for result in listed(callee(item))]


@function("for-each-pair", "item*", "item*", "function")
def _for_each_pair(ones: list[Any], others: list[Any], callee: Any) -> list[Any]:
    return [result for results in map(callee, ones, others) for result in listed(results)]


@function("filter", "item*", "function", reader=True)
def _filter(reader: Reader, items: list[Any], test: Any) -> list[Any]:
    return [item for item in items if Parameter.of("boolean").converted(listed(test(item)), reader)]


@function("fold-left", "item*", "item*", "function")
def _fold_left(items: list[Any], zero: list[Any], callee: Any) -> Any:
    return reduce(callee, items, zero)


@function("fold-right", "item*", "item*", "function")
def _fold_right(items: list[Any], zero: list[Any], callee: Any) -> Any:
    return reduce(lambda result, item: callee(item, result), reversed(items), zero)


@function("array:sort", "array", "string?", "function", reader=True)
def _sort_array(reader: Reader, array: Any, collation: str | None = None, key: Any = None) -> XPathArray:
    return XPathArray(array.parser, sort(reader, array.items(), collation, key))
