"""The functions that tell where a node stands.

elementpath's recurse once for each level of a document, and its id is an address in memory, which is used again.
"""

from contextvars import ContextVar
from functools import reduce
from typing import Any
from urllib.parse import urljoin

from elementpath.datatypes import AnyURI
from xxhash import xxh3_128_hexdigest

from xarframe.expressions.library.calls import function
from xarframe.parsing.names import XML
from xarframe.sources.documents import Document

_FUNCTIONS = "Q{http://www.w3.org/2005/xpath-functions}"
_document_id: ContextVar[str] = ContextVar("document_id")


def enter(document: Document) -> None:
    """From now on, the nodes that this thread sees are in the document. A query that asks for ids never cuts it."""
    key = (document.name if document.is_spooled else document.path, document.member, document.ordinal)
    _document_id.set(xxh3_128_hexdigest(ascii(key).encode()))


@function("generate-id", "node?")
def _generate_id(node: Any) -> str:
    return "" if node is None else f"d{_document_id.get()}n{node.position}"


function("<<", "node!", "node!")(lambda one, other: one.position < other.position)
function(">>", "node!", "node!")(lambda one, other: one.position > other.position)


@function("base-uri", "node!")
def _base_uri(node: Any) -> AnyURI:
    """Only `xml:base` counts, since a value must not tell where a document lies."""
    bases = (
        variable.value.get(f"{{{XML[1]}}}base", "") for variable in _lineage(node) if variable.node_kind == "element"
    )
    return AnyURI(reduce(urljoin, map(str.strip, bases), ""))


@function("path", "node!")
def _path(node: Any) -> str:
    top, *below = _lineage(node)
    start = "" if top.node_kind == "document" else f"{_FUNCTIONS}root()"
    return start + "".join(f"/{_step(ancestor)}" for ancestor in below) or "/"


def _lineage(node: Any) -> list[Any]:
    nodes = [node]
    while nodes[-1].parent is not None:
        nodes.append(nodes[-1].parent)
    return nodes[::-1]


def _step(node: Any) -> str:
    kind, name = node.node_kind, node.name or ""
    if kind == "namespace":
        return f"namespace::{name}" if name else f'namespace::*[{_FUNCTIONS}local-name()=""]'
    if kind == "attribute":
        return f"@Q{name}" if name.startswith("{") else f"@{name}"
    test = f"{kind}({name})" if kind != "element" else f"Q{name}" if name.startswith("{") else f"Q{{}}{name}"
    alike = [sibling for sibling in node.parent if sibling.name == node.name and sibling.node_kind == kind]
    return f"{test}[{alike.index(node) + 1}]"
