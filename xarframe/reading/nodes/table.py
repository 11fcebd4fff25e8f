"""The documents, elements and attributes of some pieces, as columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, Mask, cut_texts, offsets_of
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column
from xarframe.parsing.pieces import Piece
from xarframe.parsing.values import XSI
from xarframe.query.model import Dialect
from xarframe.query.xpath.syntax import Expr
from xarframe.reading.nodes.listing import HAS_ATTRIBUTE, HAS_ELEMENT, HAS_TEXT, Listing, gather, group
from xarframe.reading.nodes.paths import NodePath, paths_of

_NO_NODES = np.empty(0, np.int32)


class Open(NamedTuple):
    """A document or an element that goes on in the next table, with the number of its children so far, by name."""

    node: int
    line: int
    children: Counter[str]


class NodeTable:
    """A node is its number in document order. `paths[path_of[n]]` is its path, and it holds the nodes before `ends[n]`.

    A large document is cut into several tables. The nodes around a cut are in both: `reopened` began earlier, and
    `left_open` go on. Both start with the document.
    """

    def __init__(self, listing: Listing, data: bytes, pieces: Sequence[Piece], dialect: Dialect) -> None:
        self.pieces, self._listing = pieces, listing
        self.paths = paths_of(listing.paths, data, dialect)
        self.path_of, self.parents, self.ends = listing.path_of, listing.parents, listing.ends
        self.lines, self.firsts = listing.lines, listing.firsts
        self.earlier: Sequence[Open] = ()  # what is known of the reopened nodes
        self._offsets = offsets_of(np.bincount(self.path_of, minlength=len(self.paths)))
        self._by_path = np.empty(len(self), np.int32)
        group(self.path_of, self._offsets.copy(), self._by_path)
        self._on: dict[tuple[int, ...], Ints] = {}
        self._among: dict[int, list[NodePath]] = {}
        self._followed: dict[tuple[object, ...], tuple[Ints, Ragged]] = {}
        self._values: dict[int, tuple[Ints, Column]] = {}
        self._ranks: dict[tuple[int, str], tuple[Ints, Ints]] = {}
        self.documents = self.on(self.paths[:1])
        self._apply_nil()

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def reopened(self) -> Ints:
        count, chain = self.pieces[0].reopened, [0] * bool(self.pieces[0].reopened)
        while 0 < len(chain) <= count:
            chain.append(int(self.on(self._element_paths(chain[-1]))[0]))
        return np.array(chain, np.int32)

    @cached_property
    def left_open(self) -> Ints:
        count, chain = self.pieces[-1].left_open, [int(self.documents[-1])] * bool(self.pieces[-1].left_open)
        while 0 < len(chain) <= count:
            chain.append(int(self.on(self._element_paths(chain[-1]))[-1]))
        return np.array(chain, np.int32)

    def on(self, paths: Iterable[NodePath]) -> Ints:
        """The nodes on some paths, in document order."""
        if (key := tuple(sorted(path.number for path in paths))) not in self._on:
            parts = [self._by_path[self._offsets[number] : self._offsets[number + 1]] for number in key]
            self._on[key] = nodes = parts[0] if len(parts) == 1 else np.sort(np.concatenate([_NO_NODES, *parts]))
            self._among[id(nodes)] = [self.paths[number] for number in key]
        return self._on[key]

    def path(self, node: int) -> NodePath:
        return self.paths[int(self.path_of[node])]

    def paths_among(self, nodes: Ints) -> list[NodePath]:
        if id(nodes) in self._among:
            return self._among[id(nodes)]
        return [self.paths[number] for number in np.flatnonzero(np.bincount(self.path_of[nodes]))]

    def follow(self, nodes: Ints, steps: tuple[Expr, ...]) -> Ragged:
        """For each node, those that some plain steps lead to."""
        if (key := (id(nodes), *((step.axis, step.name) for step in steps))) not in self._followed:
            self._followed[key] = nodes, self._follow(nodes, steps)  # while it is kept, its id is not used again
        return self._followed[key][1]

    def has_text(self, nodes: Ints) -> Mask:
        """Whether they have text of their own, besides white space."""
        return self._listing.flags.take(nodes) & HAS_TEXT > 0

    def has_elements(self, nodes: Ints) -> Mask:
        return self._listing.flags.take(nodes) & HAS_ELEMENT > 0

    def is_empty(self, nodes: Ints) -> Mask:
        """Whether they are nil, or have no text, no attribute and no child."""
        return np.asarray(self._listing.flags.take(nodes) & (HAS_TEXT | HAS_ATTRIBUTE | HAS_ELEMENT) == 0)

    def texts(self, nodes: Ints) -> pa.LargeStringArray:
        """All the text below each node, as it stands."""
        starts = self._listing.starts.take(nodes)
        offsets = offsets_of(self._listing.stops.take(nodes) - starts)
        gather(self._listing.text, starts, offsets, gathered := np.empty(offsets[-1], np.uint8))
        return cut_texts(gathered, offsets)

    def values(self, nodes: Ints) -> Column:
        """The value of each node that has text of its own."""
        if id(nodes) not in self._values:
            has_text = self.has_text(nodes)
            self._values[id(nodes)] = (
                nodes,
                Column.from_texts(offsets_of(has_text), self.texts(nodes if has_text.all() else nodes[has_text])),
            )
        return self._values[id(nodes)][1]

    def documents_of(self, nodes: Ints) -> Ints:
        """For each node, the place of its document among `documents`."""
        return np.searchsorted(self.documents, nodes, "right") - 1

    @cached_property
    def files(self) -> list[str]:
        """The name of each of the `documents`."""
        return [piece.document.name for number, piece in enumerate(self.pieces) if not (number and piece.reopened)]

    def line(self, node: int) -> int:
        element = self.parents[node] if self.path(node).is_attribute else node
        return self._earlier[element].line if element in self._earlier else int(self.lines[node])

    def address(self, node: int) -> str:
        """An XPath for the node. A position is left out only after the root and after attributes."""
        steps = []
        while (path := self.path(node)).parent:
            is_ranked = path.depth > 1 and not path.is_attribute
            steps.append(f"{path.written}[{self._rank(node)}]" if is_ranked else path.written)
            node = self.parents[node]
        return "/" + "/".join(reversed(steps))

    def open_ends(self) -> list[Open]:
        """The nodes that are left open. One that was reopened too does not count that child again."""
        ends = []
        for node in self.left_open.tolist():
            children = Counter[str]()
            for path in self._element_paths(node):
                nodes = self.on([path])
                children[path.written] += int(((self.parents[nodes] == node) & ~np.isin(nodes, self.reopened)).sum())
            ends.append(Open(node, int(self.lines[node]), children))
        return ends

    @cached_property
    def _earlier(self) -> dict[int, Open]:
        return dict(zip(self.reopened.tolist(), self.earlier, strict=False))

    def _element_paths(self, node: int) -> list[NodePath]:
        return [path for path in self.path(node).children if not path.is_attribute]

    def _rank(self, node: int) -> int:
        parent, name = int(self.parents[node]), self.path(node).written
        if (key := (self.path(parent).number, name)) not in self._ranks:
            alike = self.on(path for path in self.path(parent).children if path.written == name)
            self._ranks[key] = alike, self.parents[alike]
        alike, parents = self._ranks[key]
        first = parents.searchsorted(np.int32(parent))
        rank = int(alike.searchsorted(np.int32(node)) - first) + 1
        if parent in self._earlier:
            rank += self._earlier[parent].children[name] - (alike[first] in self._earlier)
        return rank

    def _follow(self, nodes: Ints, steps: tuple[Expr, ...]) -> Ragged:
        starts = self.paths_among(nodes)
        if len(depths := {path.depth for path in starts}) > 1:  # then one may lie in another
            own = np.array([path.depth for path in self.paths])[self.path_of[nodes]]
            rows = [np.flatnonzero(own == depth) for depth in depths]
            stacked = Ragged.stacked([self._follow(nodes[part], steps) for part in rows], len(self))
            return stacked.take(np.argsort(np.concatenate(rows)))
        reached = [path.reach(steps) for path in starts]
        targets = self.on({path for _, paths in reached for path in paths})
        for _ in range(reached[0][0] if len(targets) else 0):
            nodes = self.parents[nodes]
        ends = self.ends.take(nodes)
        are_as_many = len(targets) == len(nodes) and (nodes[1:] > nodes[:-1]).all()
        if are_as_many and (targets >= nodes).all() and (targets < ends).all():  # one each, as most have
            return Ragged(np.arange(len(nodes) + 1), targets, len(self))
        firsts = np.searchsorted(targets, nodes)
        offsets = offsets_of(lengths := np.searchsorted(targets, ends) - firsts)
        return Ragged(offsets, targets[np.repeat(firsts - offsets[:-1], lengths) + np.arange(offsets[-1])], len(self))

    def _apply_nil(self) -> None:
        if len(marks := self.on(path for path in self.paths if f"@Q{{{XSI}}}nil" in path.names)):
            nil = self.parents[marks[[row in (["true"], ["1"]) for row in self.values(marks).lists()]]]
            self._listing.stops[nil] = self._listing.starts[nil]
            self._listing.flags[nil] &= HAS_ELEMENT
