"""Functions on namespaces, and those that write or read XML and JSON."""

import json
from itertools import pairwise
from typing import Any
from xml.sax.saxutils import escape

from elementpath import XPathNode
from elementpath.datatypes import AnyURI
from elementpath.xpath_tokens import XPathArray, XPathMap
from lxml import etree

from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.atoms import atomized, cast, text_of
from xarframe.expressions.library.calls import function
from xarframe.expressions.nodes import QName, computed_element, computed_node
from xarframe.parsing.names import XML

function("QName", "string?", "string")(QName)
function("prefix-from-QName", "QName!")(lambda name: name.prefix and cast(name.prefix, "NCName"))
function("local-name-from-QName", "QName!")(lambda name: cast(name.local_name, "NCName"))


def _namespaces(element: Any) -> dict[str, str]:
    if element.node_kind != "element":
        raise EvaluationError("only an element has namespaces")
    return {prefix or "": uri for prefix, uri in (*element.value.nsmap.items(), XML) if uri}


@function("in-scope-prefixes", "node")
def _in_scope_prefixes(element: Any) -> list[str]:
    return list(_namespaces(element))


@function("namespace-uri-for-prefix", "string?", "node")
def _namespace_uri_for_prefix(prefix: str | None, element: Any) -> AnyURI | None:
    uri = _namespaces(element).get(prefix or "")
    return None if uri is None else AnyURI(uri)


@function("resolve-QName", "string!", "node")
def _resolve_name(name: str, element: Any) -> QName:
    return QName(_namespaces(element).get(name.rpartition(":")[0]), name)


@function("serialize", "item*")
def _serialize(items: list[Any]) -> str:
    text = ""
    for before, item in pairwise([None, *items]):
        if not isinstance(item, XPathNode):
            is_spaced = before is not None and not isinstance(before, XPathNode)
            text += " " * is_spaced + escape(" ".join(map(text_of, atomized([item]))))
        elif item.node_kind in ("attribute", "namespace"):
            raise EvaluationError("an attribute cannot be serialized")
        else:
            node: Any = item.value
            text += escape(node) if isinstance(node, str) else etree.tostring(node, encoding=str, with_tail=False)
    return text


class _Digits(str):
    """A number in JSON, as it is written."""


def _read_json(text: str) -> Any:
    """An object is a tuple of pairs."""

    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        return json.loads(text, object_pairs_hook=tuple, parse_float=_Digits, parse_int=_Digits, parse_constant=refuse)
    except ValueError:
        raise EvaluationError(f"{quoted(text)} is not JSON") from None


@function("parse-json", "string!", reader=True)
def _parse_json(parser: Any, text: str) -> Any:
    def item(value: Any) -> Any:
        if isinstance(value, tuple):
            entries: dict[str, Any] = {}
            for key, inner in value:
                entries.setdefault(key, item(inner))
            return XPathMap(parser, entries)
        if isinstance(value, list):
            return XPathArray(parser, map(item, value))
        return [] if value is None else float(value) if isinstance(value, _Digits) else value

    return item(_read_json(text))


@function("json-to-xml", "string!")
def _json_to_xml(text: str) -> Any:
    def element(value: Any, **key: str) -> Any:
        if isinstance(value, tuple):
            return computed_element("map", *(element(inner, key=name) for name, inner in value), **key)
        if isinstance(value, list):
            return computed_element("array", *map(element, value), **key)
        if value is None:
            return computed_element("null", **key)
        name = "number" if isinstance(value, _Digits) else "string" if isinstance(value, str) else "boolean"
        return computed_element(name, text_of(value), **key)

    return computed_node(element(_read_json(text)).getroottree())
