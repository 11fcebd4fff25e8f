"""parse-xml(), with the parser and the limits of a document."""

from typing import Any

from elementpath import XPathNode

from xarframe.errors import InputError, LimitError, quoted
from xarframe.expressions.failures import EvaluationError, PastLimitError
from xarframe.expressions.library.calls import Reader, function
from xarframe.expressions.nodes import node_tree
from xarframe.parsing.doctype import PrologReader
from xarframe.parsing.names import Names
from xarframe.parsing.parser import PieceParser
from xarframe.parsing.pieces import Piece
from xarframe.runtime import budget
from xarframe.sources.documents import Document

OWN_ROOT = "own-root"


class _Value(Document):
    """It lies in no folder, so it can make us read no file."""

    __slots__ = ()

    def beside(self, _place: str) -> None:
        return None


@function("parse-xml", "string!", reader=True)
def _parse_xml(reader: Reader, text: str) -> Any:
    data, document = text.encode(), _Value("", "", len(text))
    with budget.provisionally():
        budget.spend(data.count(b"<") * budget.BYTES_PER_TAG)
    try:
        doctype, start, _ = PrologReader(None).read(data, 0, 1, document, {})
        root = PieceParser().parse(Piece(document, doctype, doctype.standing_for(data, start)))
    except (InputError, LimitError) as error:
        kind = PastLimitError if isinstance(error, LimitError) else EvaluationError
        raise kind(f"parse-xml() cannot read {quoted(text)}: {error.message}", text) from None
    return node_tree(root, Names.of(root, data, reader.dialect), is_from_a_value=True)


@function("root", "node!")
def _root(node: Any) -> Any:
    """elementpath knows only the root of the document at hand."""
    while node.parent is not None:
        node = node.parent
    return node


@function(OWN_ROOT, "item*", "item*")
def _own_root(focus: list[Any], document: list[Any]) -> Any:
    return _root(focus[0]) if focus and isinstance(focus[0], XPathNode) else document
