"""generate-id(). elementpath gives a node's address in memory, which a node of the next document may have again."""

from contextvars import ContextVar
from typing import Any

from elementpath import XPathNode
from xxhash import xxh3_128_hexdigest

from xarframe.reading.documents import Document
from xarframe.reading.evaluator import ValueParser  # type: ignore[attr-defined]

_document_id: ContextVar[str] = ContextVar("document_id")


def enter(document: Document) -> None:
    """From now on, the nodes that this thread sees are in the document. A query that asks for ids never cuts it."""
    key = (document.name if document.is_spooled else document.path, document.member)
    _document_id.set(xxh3_128_hexdigest(ascii(key).encode()))


def _generate_id(token: Any, context: Any = None) -> str:
    node = token.get_argument(token.context or context, default_to_context=True, cls=XPathNode)
    return "" if node is None else f"d{_document_id.get()}n{node.position}"


_standard: Any = ValueParser.symbol_table["generate-id"]
ValueParser.symbol_table["generate-id"] = type(_standard)(_standard.__name__, (_standard,), {"evaluate": _generate_id})
