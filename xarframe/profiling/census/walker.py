"""Walks parsed pieces, and enters their paths and values in a census."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from operator import itemgetter
from typing import Any

from xarframe.parsing.names import XML
from xarframe.parsing.parser import Element
from xarframe.parsing.pieces import Piece
from xarframe.profiling.census.model import TEXT, Census, Leaf, Node
from xarframe.profiling.census.pairs import NEXT, NEXT_NAME, Values, find_pair
from xarframe.profiling.census.tally import shortened
from xarframe.sources.documents import Document

MOST_PATHS = 5000
_MOST_NAMES = 300  # of one element's children, of its attributes, and of its keys
_DEEPEST = 40
_BATCH_BYTES = 1 << 20
_ROOM_BYTES = 60_000_000  # shared among the paths, once for counts and once for samples
_EXTRA_ROOM_BYTES = 20_000_000
_ROOM_PER_PATH = 3_500_000
_NO_ATTRIBUTES: dict[str, str] = {}


def _follower(key: Element) -> tuple[str | None, str | None]:
    """The text of the next sibling, or its name if it is empty."""
    value = key.getnext()
    if value is None or len(value) or value.tag == key.tag:
        return None, None
    return value.text, None if value.text else str(value.tag).rpartition("}")[2]


class _Batch:
    """One path's elements since the last flush."""

    __slots__ = (
        "by_tag",
        "depth",
        "followers",
        "key_tag",
        "names",
        "node",
        "parents",
        "shapes",
        "steps",
        "texts",
        "values",
    )

    def __init__(self, node: Node, depth: int) -> None:
        self.node, self.depth = node, depth
        self.by_tag: dict[object, _Batch] = {}
        self.steps: dict[str, str] = {}
        self.parents: list[int] = []
        self.names: Sequence[str] = []  # of the latest element's attributes; the next mostly has the same
        self.shapes: list[Sequence[str]] = []
        self.values: list[Sequence[Any]] = []  # of the elements that have attributes
        self.texts: list[str | None] = []
        self.key_tag: str | None = None  # of children whose next sibling may be their value
        self.followers: list[tuple[str | None, str | None]] = []

    def clear(self) -> None:
        self.parents, self.shapes, self.values, self.texts, self.followers = [], [], [], [], []

    def attributes(self) -> Iterator[tuple[str, Iterator[str | None]]]:
        """Each attribute's name and column. There may be too many names to build all columns."""
        if self.shapes.count(self.names) == len(self.shapes):
            for place, name in enumerate(self.names):
                yield name, map(itemgetter(place), self.values)
            return
        values = iter(self.values)
        rows = [dict(zip(names, next(values), strict=False)) if names else _NO_ATTRIBUTES for names in self.shapes]
        for name in dict.fromkeys(chain.from_iterable(rows)):
            yield name, map(dict.get, rows, repeat(name))

    def siblings(self) -> dict[str, Values]:
        if len(self.followers) != len(self.parents):
            return {}
        return dict(zip((NEXT, NEXT_NAME), zip(*self.followers, strict=True), strict=True))


class Walker:
    def __init__(self) -> None:
        self.census = Census()
        self._top = _Batch(self.census.top, 0)
        self._batches: dict[Node, _Batch] = {}
        self._paths = self._keys = self._pending = 0
        self._prefixes = {XML[1]: XML[0]}
        self._seen_prefixes: dict[str, str] = {}

    def add(self, document: Document, piece: Piece, root: Element) -> None:
        """`document` is the one that was listed; a piece of a large one carries only a copy, without its content."""
        self._walk([root], self._top, piece.reopened)
        if not piece.reopened and (batch := self._top.by_tag.get(root.tag)):
            self.census.documents[batch.node].append(document)
        self._pending += len(piece.data)
        if self._pending >= _BATCH_BYTES:
            self.flush()

    def _walk(self, elements: Element | list[Element], outer: _Batch, reopened: int = 0) -> None:
        """The first elements, `reopened` levels down, were counted with an earlier piece."""
        by_tag, parent, rest = outer.by_tag, outer.node.count - 1, iter(elements)
        if reopened and (batch := by_tag.get((first := next(rest)).tag)):
            self._walk(first, batch, reopened - 1)
        for element in rest:
            batch = by_tag.get(element.tag) or self._batch(element, outer)
            if batch is None:
                continue
            batch.node.count += 1
            batch.parents.append(parent)
            names = element.keys()
            if names != batch.names:
                self._reshape(batch, names, element)
            batch.shapes.append(batch.names)
            if names:
                batch.values.append(element.values())
            text = element.text
            if len(element):
                batch.texts.append("".join(element.itertext()) if text and not text.isspace() else None)
                self._walk(element, batch)
            else:
                batch.texts.append(text)
        if outer.key_tag:
            keys = by_tag[outer.key_tag]
            followers = [_follower(element) for element in elements if element.tag == outer.key_tag]
            keys.followers += followers[len(followers) + len(keys.followers) - len(keys.parents) :]

    def _batch(self, element: Element, outer: _Batch) -> _Batch | None:
        siblings = outer.node.children
        if len(outer.by_tag) >= _MOST_NAMES or outer.depth >= _DEEPEST or self._paths >= MOST_PATHS:
            self.census.unlisted += 1
            outer.node.is_partial = True
            return None
        uri, _, name = str(element.tag).lstrip("{").rpartition("}")
        if element.prefix and not str(element.getroottree().getroot().tag).startswith(f"{{{uri}}}"):
            name = f"{self._prefix(uri, element.prefix)}:{name}"
        if name not in siblings:
            node = siblings[name] = Node(name, outer.node)
            self._batches[node] = _Batch(node, outer.depth + 1)
            self._paths += 1
        if name == "key" and not len(element) and name not in (batch.node.name for batch in outer.by_tag.values()):
            outer.key_tag = str(element.tag)
        outer.by_tag[element.tag] = self._batches[siblings[name]]
        return outer.by_tag[element.tag]

    def _reshape(self, batch: _Batch, names: Sequence[Any], element: Element) -> None:
        batch.names = names
        if names and "{" in "".join(names) and len(self._seen_prefixes) < MOST_PATHS:
            self._seen_prefixes.update({uri: prefix for prefix, uri in element.nsmap.items() if prefix})

    def _prefix(self, uri: str, written: str) -> str:
        """One prefix for each namespace, whatever the documents call it."""
        if uri not in self._prefixes:
            taken = self.census.namespaces
            self._prefixes[uri] = written if written not in taken else f"{written}_{len(taken)}"
            taken[self._prefixes[uri]] = uri
        return self._prefixes[uri]

    def flush(self) -> None:
        """Move the batches into the census, a whole column at a time."""
        equal_room = _ROOM_BYTES // max(self._paths + self._keys, 1)
        elements = sum(node.count for node in self._batches)
        filled = [batch for batch in self._batches.values() if batch.parents]
        for batch in filled:
            node, parts = batch.node, self._parts(batch)
            numbers = range(node.count - len(batch.parents), node.count)
            # Frequent elements get more, or else many rare paths would leave a sample of only a few records.
            extra = _EXTRA_ROOM_BYTES * node.count // elements
            room = min(_ROOM_PER_PATH, equal_room + extra // max(len(node.leaves) + len(node.keyed), len(parts), 1))
            node.add_parents(batch.parents, min(_ROOM_PER_PATH, equal_room + extra))
            for step, values in parts.items():
                if step not in node.leaves:
                    node.leaves[step] = Leaf(node, step)
                node.leaves[step].add(numbers, values, room)
            if node.pair or not numbers.start:
                self._add_pairs(batch, parts | self._children_texts(node, numbers) | batch.siblings(), numbers, room)
        for batch in filled:
            batch.clear()
        self._pending = 0

    def _parts(self, batch: _Batch) -> dict[str, Values]:
        parts: dict[str, Values] = {}
        for name, column in batch.attributes():
            if name not in batch.steps and len(batch.steps) < _MOST_NAMES and self._paths < MOST_PATHS:
                uri, _, local = name.lstrip("{").rpartition("}")
                prefix = f"{self._prefix(uri, self._seen_prefixes.get(uri, 'ns'))}:" if uri else ""
                batch.steps[name] = f"@{prefix}{local}"
                self._paths += 1
            if name in batch.steps:
                parts[batch.steps[name]] = list(column)
            else:
                self.census.unlisted += 1
        if not all(map(str.isspace, filter(None, batch.texts))):
            parts[TEXT] = batch.texts
        return parts

    def _children_texts(self, node: Node, numbers: range) -> dict[str, Values]:
        """For pairs that are written `<entry><key>...</key><value>...</value></entry>`."""
        parts: dict[str, Values] = {}
        for child in islice(node.children.values(), _MOST_NAMES if node.pair else 5):
            batch = self._batches[child]
            if any(batch.texts) and not child.children:
                parts[child.name] = list(map(dict(zip(batch.parents, batch.texts, strict=True)).get, numbers))
        return parts

    def _add_pairs(self, batch: _Batch, parts: dict[str, Values], numbers: range, room: int) -> None:
        node = batch.node
        node.pair = node.pair or (find_pair(parts, batch.parents) if batch.depth > 1 else None)
        is_nested = any(outer.pair for outer in node.lineage()[:-1])
        if not node.pair or is_nested or not {*node.pair} <= {*parts}:
            return
        (key_step, value_step), places = node.pair, defaultdict(list)
        for place, key in enumerate(parts[key_step]):
            places[key].append(place)
        for written, key_places in places.items():
            if not (key := shortened(written or "")):
                continue
            if key not in node.keyed and len(node.keyed) < _MOST_NAMES and self._keys < MOST_PATHS:
                is_named = value_step == NEXT and not any(parts[NEXT][place] for place in key_places)
                node.keyed[key] = Leaf(node, NEXT_NAME if is_named else value_step, (key_step, key))
                self._keys += 1
            if leaf := node.keyed.get(key):
                leaf.add(
                    [numbers.start + place for place in key_places],
                    [parts[leaf.step][place] for place in key_places],
                    room,
                )
