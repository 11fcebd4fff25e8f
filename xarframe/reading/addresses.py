"""The XPath of an element in its document, worked out piece by piece."""

from collections import Counter
from itertools import pairwise

from lxml import etree

from xarframe.reading.parsing import Element
from xarframe.reading.pieces import Piece


def written_name(element: Element) -> str:
    local = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{local}" if element.prefix else local


class Addresses:
    """Give it each piece of a document in order, and ask about the elements of the latest."""

    def __init__(self) -> None:
        self._open_counts: list[Counter[str]] = []
        self._counts: dict[Element, Counter[str]] = {}
        self._numbered: set[Element] = set()
        self._paths: dict[Element, str] = {}

    def enter(self, piece: Piece, root: Element) -> None:
        reopened = _edge(root, piece.reopened, reverse=False)
        self._counts = dict(zip(reopened, self._open_counts, strict=True))
        for parent, child in pairwise(reopened):
            self._counts[parent][written_name(child)] -= 1  # it was counted where it began
        self._numbered, self._paths = set(), {root: f"/{written_name(root)}"}
        self._open_counts = [self._number_children(element) for element in _edge(root, piece.left_open, reverse=True)]

    def of(self, element: Element) -> str:
        unknown = [] if element in self._paths else list(element.iterancestors())
        for ancestor in reversed(unknown):
            self._number_children(ancestor)
        return self._paths[element]

    def _number_children(self, parent: Element) -> Counter[str]:
        counts = self._counts.setdefault(parent, Counter())
        if parent not in self._numbered:
            self._numbered.add(parent)
            for child in parent.iterchildren(etree.Element):
                name = written_name(child)
                counts[name] += 1
                self._paths[child] = f"{self._paths[parent]}/{name}[{counts[name]}]"
        return counts


def _edge(root: Element, length: int, reverse: bool) -> list[Element]:
    """The root, its first (or last) child, that one's, and so on."""
    edge = [root]
    while len(edge) < length:
        edge.append(next(edge[-1].iterchildren(etree.Element, reversed=reverse)))
    return edge[:length]
