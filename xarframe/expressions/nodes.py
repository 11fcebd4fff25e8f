"""elementpath's view of a tree, changed to show our values and to match names as specs do."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from elementpath import XPathNode, datatypes, get_node_tree
from elementpath.datatypes import UntypedAtomic
from elementpath.xpath31 import XPath31Parser
from elementpath.xpath_nodes import EtreeElementNode, TextAttributeNode
from lxml.builder import ElementMaker
from lxml.etree import XPath, iselement

from xarframe.columns.texts import clean
from xarframe.parsing.names import Names, written_name
from xarframe.parsing.parser import Element
from xarframe.parsing.values import element_value
from xarframe.query.xpath.syntax import NAME

# A document's prefix is bound to this and the prefix itself, as its meaning is only known node by node.
UNRESOLVED = "xarframe-prefix:"
_STANDARD_PREFIXES = {uri: prefix for prefix, uri in XPath31Parser.DEFAULT_NAMESPACES.items()}
_FUNCTIONS = XPath31Parser.DEFAULT_NAMESPACES["fn"]
_NAME_OF_ATTRIBUTE = XPath("name(@*[namespace-uri() = $uri and local-name() = $local])")


class QName(datatypes.QName):
    """elementpath's refuses names with vowel marks."""

    pattern = re.compile(f"(?:(?P<prefix>{NAME}):)?(?P<local>{NAME})$")


class _ComputedElement(EtreeElementNode):
    """It is from no document, so its text counts as it stands."""

    __slots__ = ()

    @property
    def string_value(self) -> str:
        return "".join(self.value.itertext())  # type: ignore[union-attr]


def node_tree(root: Element, names: Names, is_from_a_value: bool = False) -> Any:
    element_class = _element_class(names, not is_from_a_value)
    return _with_class(get_node_tree(root.getroottree()), element_class)  # type: ignore[arg-type]


def computed_element(name: str, *contents: Any, **attributes: str) -> Any:
    """An element that a function makes. An empty text is left out, as it would be a node."""
    maker = ElementMaker(namespace=_FUNCTIONS, nsmap={None: _FUNCTIONS})
    return maker(name, *(content for content in contents if content != ""), **attributes)


def computed_node(top: Any) -> Any:
    return _with_class(get_node_tree(top, fragment=iselement(top)), _ComputedElement)


def _with_class(top: Any, element_class: type) -> Any:
    for node in top.tree.elements.values():
        if isinstance(node, EtreeElementNode):
            node.__class__ = element_class
    return top


def node_value(node: XPathNode) -> str:
    if node.node_kind == "document":
        return element_value(node.value.getroot())  # type: ignore[attr-defined]
    is_final = isinstance(node, EtreeElementNode) or isinstance(node.parent, _ComputedElement)
    return node.string_value if is_final else clean(node.string_value)


def element_of(item: object) -> Element | None:
    """The element of a document that an item is, or that it is part of."""
    while isinstance(item, XPathNode) and not isinstance(item, EtreeElementNode):
        item = item.parent
    if isinstance(item, EtreeElementNode) and getattr(item, "has_a_place", False):
        return item.value  # type: ignore[return-value]
    return None


def _split(name: str) -> tuple[str | None, str]:
    uri, brace, local = name[1:].partition("}") if name.startswith("{") else ("", "", name)
    return uri if brace else None, local


@lru_cache(maxsize=64)
def _element_class(names: Names, is_in_a_document: bool) -> type:
    def matches(test: str, name: str, element: Any, is_attribute: bool) -> bool:
        (wanted_uri, wanted), (uri, local) = _split(test), _split(name)
        if wanted not in (local, "*"):
            return False
        if wanted_uri is None:
            return wanted == "*" or (uri is None if is_attribute else names.matches("", uri or "", element))
        if wanted_uri.startswith(UNRESOLVED):
            return names.matches(wanted_uri.removeprefix(UNRESOLVED), uri or "", element)
        prefix = _STANDARD_PREFIXES.get(wanted_uri)
        return wanted_uri in ("*", uri or "") or bool(prefix and names.matches(prefix, uri or "", element))

    class Attribute(TextAttributeNode):
        __slots__ = ()

        @property
        def element(self) -> Any:
            return None if self.parent is None else self.parent.value

        def match_name(self, name: str, default_namespace: str | None = None) -> bool:
            return matches(name, self.name, self.element, is_attribute=True)

        @property
        def node_name(self) -> QName:
            (uri, local), element = _split(self.name), self.element
            return QName(uri, str(_NAME_OF_ATTRIBUTE(element, uri=uri, local=local)) if uri else local)

    class LenientElement(EtreeElementNode):
        __slots__ = ()
        has_a_place = is_in_a_document

        def match_name(self, name: str, default_namespace: str | None = None) -> bool:
            return matches(name, self.name, self.value, is_attribute=False)

        @property
        def node_name(self) -> QName:
            """elementpath takes the first prefix of the namespace, which need not be the one that is written."""
            return QName(_split(self.name)[0], written_name(self.value))  # type: ignore[arg-type]

        @property
        def string_value(self) -> str:
            return element_value(self.value)  # type: ignore[arg-type]

        @property
        def iter_typed_values(self) -> Iterator[UntypedAtomic]:
            yield UntypedAtomic(self.string_value)

        @property
        def attributes(self) -> Any:
            if not hasattr(self, "_attributes"):
                for attribute in super().attributes:
                    attribute.__class__, attribute.value = Attribute, clean(attribute.string_value)
            return self._attributes

    return LenientElement
