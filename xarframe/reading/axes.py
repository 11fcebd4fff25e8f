"""The sideways axes, and those of attributes, as XPath has them. elementpath gets them right only for elements."""

from collections.abc import Iterable, Iterator
from typing import Any

from elementpath import XPathContext, XPathNode


class NodeContext(XPathContext):
    def iter_attributes(self) -> Iterator[Any]:
        return super().iter_attributes() if _kind(self.item) == "element" else iter(())

    def iter_siblings(self, axis: str | None = None) -> Iterator[Any]:
        return iter(()) if _kind(self.item) in ("attribute", "namespace") else super().iter_siblings(axis)

    def iter_preceding(self) -> Iterator[Any]:
        if isinstance(start := self.item, XPathNode):
            above = set(_ancestors(start))
            before = (node for node in self._all_nodes() if node.position < start.position and node not in above)
            yield from self._visiting("preceding", before)

    def iter_followings(self) -> Iterator[Any]:
        if isinstance(start := self.item, XPathNode):
            last: Any = start
            while getattr(last, "children", None):
                last = last.children[-1]
            yield from self._visiting(
                "following", (node for node in self._all_nodes() if node.position > last.position)
            )

    def _all_nodes(self) -> Any:
        return self.document.iter_descendants() if self.document is not None else ()

    def _visiting(self, axis: str, nodes: Iterable[XPathNode]) -> Iterator[XPathNode]:
        before, self.axis = (self.item, self.axis), axis
        for node in nodes:
            self.item = node
            yield node
        self.item, self.axis = before


def _kind(item: object) -> str:
    return getattr(item, "node_kind", "")


def _ancestors(node: Any) -> Iterator[XPathNode]:
    while (node := node.parent) is not None:
        yield node
