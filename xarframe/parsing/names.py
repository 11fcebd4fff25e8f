"""Which elements and attributes a name in a spec matches.

A name without a prefix matches an element that is written without one, or that is in the root's
namespace. A prefix means what `namespaces` says, or else what it means at the root or at the node.
The rule stands here twice, as an XPath 1.0 test and as a Python one, side by side.
"""

from typing import NamedTuple

import stringzilla
from lxml import etree

from xarframe.parsing.parser import Element
from xarframe.parsing.pieces import Piece
from xarframe.parsing.repairs import UNDECLARED
from xarframe.query.model import Dialect
from xarframe.sources.documents import Document

XML = ("xml", "http://www.w3.org/XML/1998/namespace")


class Names(NamedTuple):
    """`is_uniform` says that only the root declares namespaces, so that plain name tests will do."""

    root_uri: str
    default_uri: str
    at_root: tuple[tuple[str, str], ...]
    in_spec: tuple[tuple[str, str], ...]
    is_uniform: bool

    @staticmethod
    def of(root: Element, data: bytes, dialect: Dialect) -> "Names":
        declared = root.nsmap
        # A prefix that the parser had to declare stands for whatever the spec takes it for.
        added = [prefix for prefix, uri in declared.items() if uri.startswith(UNDECLARED)]
        return Names(
            declared.get(root.prefix, ""),
            declared.get(None, ""),
            tuple((prefix, uri) for prefix, uri in declared.items() if prefix),
            (*(binding for binding in dialect.namespaces if binding[0] not in added), XML),
            stringzilla.count(data, b"xmlns") == len(declared) - len(added),
        )

    def matches(self, prefix: str, uri: str, element: Element) -> bool:
        """Whether a name with this prefix fits a node in the namespace `uri` that is, or is on, the element."""
        if not prefix:
            return element.prefix is None or uri == self.root_uri
        if prefix in (in_spec := dict(self.in_spec)):
            return uri == in_spec[prefix]
        return uri in (dict(self.at_root).get(prefix), element.nsmap.get(prefix))

    def xpath1_test(self, name: str, is_attribute: bool, prefixes: dict[str, str]) -> tuple[str, str]:
        """A node test and a condition to go with it. `prefixes` collects a prefix for each namespace used."""

        def in_namespace(uri: str, local: str) -> tuple[str, str]:
            if not _is_writable(local):
                return "*", f"local-name()='{local}' and namespace-uri()={literal(uri)}"
            if uri:
                return (
                    f"{prefixes.setdefault(uri, 'xml' if uri == XML[1] else f'n{len(prefixes)}')}:{local}",
                    "",
                )
            return (local, "") if local != "*" else ("*", "namespace-uri()=''")

        if name == "*" or name.endswith(")"):
            return name, ""
        if name.startswith("Q{"):
            uri, _, local = name[2:].rpartition("}")
            return in_namespace(uri, local)
        prefix, _, local = name.rpartition(":")
        has_name = "true()" if local == "*" else f"local-name()='{local}'"
        if prefix == "*":
            return "*", has_name
        if not prefix and is_attribute:
            return in_namespace("", name)
        if not prefix and self.is_uniform and self.root_uri == self.default_uri:
            return in_namespace(self.root_uri, local)
        if not prefix:
            return "*", f"{has_name} and (name()='{local}' or namespace-uri()={literal(self.root_uri)})"
        if prefix in (in_spec := dict(self.in_spec)):
            return in_namespace(in_spec[prefix], local)
        root_uri = dict(self.at_root).get(prefix)
        if root_uri and self.is_uniform:
            return in_namespace(root_uri, local)
        at_root = f" or namespace-uri()={literal(root_uri)}" if root_uri else ""
        declared = f"namespace::{prefix}" if _is_writable(prefix) else f"namespace::*[name()='{prefix}']"
        return "*", f"{has_name} and (namespace-uri()={'../' * is_attribute}{declared}{at_root})"


class Tree(NamedTuple):
    """A parsed piece. In a bundle, each child of the root stands for a document, from `document` on."""

    root: Element
    data: bytes
    names: Names
    document: Document
    is_bundle: bool = False

    @staticmethod
    def of(root: Element, piece: Piece, dialect: Dialect) -> "Tree":
        return Tree(root, piece.data, Names.of(root, piece.data, dialect), piece.document)


def _is_writable(name: str) -> bool:
    """libxml2's XPath knows fewer letters than its XML parser. A test by name is much faster than a condition."""
    try:
        etree.XPath(f"self::{name}")
    except etree.XPathSyntaxError:
        return False
    return True


def written_name(element: Element) -> str:
    local = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{local}" if element.prefix else local


def literal(text: str) -> str:
    return "concat('" + text.replace("'", "', \"'\", '") + "', '')" if "'" in text else f"'{text}'"
