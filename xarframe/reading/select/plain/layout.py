"""Asks xml2arrow for tables from which the nodes of the path nodes can be told.

An element whose wanted children are only texts needs no table: they can stand in its row, like attributes. That is
much faster, and xml2arrow says so if one of them turns out to repeat.
"""

import json
import re
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, to_arrow, to_texts
from xarframe.expressions.failures import NotFastError
from xarframe.reading.select.plain.paths import Paths
from xarframe.reading.select.plain.tables import TEXT, AmbiguousRowError, Branch, Tables
from xarframe.reading.select.scan import Content, PathNode, Scan, starts_among

OPENING, CLOSING = b"<_>", b"</_>"

# A table grows with the square of the children that have values in it. With the most, lxml is as fast.
_FEW_CHILDREN, _MOST_CHILDREN = 10, 80
_MOST_BRANCHES, _MOST_PASSES = 300, 3
_REPEATED = re.compile(r"Duplicate value for field '([^']*)/")


class Layouts:
    """For one thread. It starts with the fastest layout, and gives way where the documents show that it must."""

    def __init__(self, document: PathNode) -> None:
        self._document = document
        self._groups = [
            frozenset(path_node for path_node in document.descendants() if not path_node.children)
        ]  # one for each pass
        self._with_repeats: set[str] = set()
        self._paths: Paths | None = None
        self._layouts: list[_Layout] = []

    def scan(self, data: bytes, pieces: int, paths: Paths) -> Scan:
        """`data` is the pieces between `OPENING` and `CLOSING`."""
        from xml2arrow import Xml2ArrowError

        while True:
            if paths != self._paths or not self._layouts:
                self._layouts = [_Layout(self._document, group, paths, self._with_repeats) for group in self._groups]
                self._paths = paths
            starts, texts = {self._document: np.array([0, pieces])}, dict[PathNode, pa.LargeStringArray]()
            try:
                for layout in self._layouts:
                    layout.scan(data, pieces, starts, texts)
                return Scan(starts, texts)
            except Xml2ArrowError as error:
                self._unfold(str(error))
            except AmbiguousRowError as ambiguity:
                self._split(layout.wanted, ambiguity.apart)
            self._layouts = []

    def _unfold(self, error: str) -> None:
        """Any other error is broken XML. This one is known only by its wording, so xml2arrow's version is pinned."""
        if not (repeated := _REPEATED.match(error)) or repeated[1] in self._with_repeats:
            raise NotFastError
        self._with_repeats.add(repeated[1])

    def _split(self, group: frozenset[PathNode], apart: set[PathNode]) -> None:
        halves = [group & apart, group - apart]
        if not all(halves) or len(self._groups) == _MOST_PASSES:
            raise NotFastError
        self._groups = [*halves, *(other for other in self._groups if other != group)]


class _Layout:
    """The tables for some path nodes and those around them. Elements on `with_repeats` repeat a text child."""

    def __init__(self, document: PathNode, wanted: frozenset[PathNode], paths: Paths, with_repeats: set[str]) -> None:
        self.wanted, self._document, self._top = wanted, document, Branch("/_")
        for root in paths.roots:
            self._top.child(root)
        self._targets = {
            path_node: [self._top.reach(path, path_node) for path in paths.of_path_nodes[path_node.number]]
            for path_node in document.descendants()
            if any(wanted_node.is_within(path_node) for wanted_node in wanted)
        }
        for siblings in [
            branch.children.values() for branch in self._top.all() if len(branch.children) <= _FEW_CHILDREN
        ]:
            for branch in siblings:
                if branch.path not in with_repeats and branch.has_only_texts():
                    self._fold(branch)

    def scan(
        self, data: bytes, pieces: int, starts: dict[PathNode, Ints], texts: dict[PathNode, pa.LargeStringArray]
    ) -> None:
        """Adds its path nodes to the parts of a `Scan`."""
        tables = Tables(self._parser.parse(data), self._top)
        places = {self._document: tables.rows[self._top]}
        if len(places[self._document]) != pieces:  # a piece only looked like several
            raise NotFastError
        for path_node, targets in self._targets.items():
            parts = [_nodes(tables, path_node.content, *target) for target in targets] or [_NO_NODES]
            places[path_node], own_texts = parts[0] if len(parts) == 1 else _merged(parts)
            starts[path_node] = starts_among(places[path_node], places[path_node.parent or path_node])
            if path_node.content is not Content.NOTHING:
                texts[path_node] = own_texts

    def _fold(self, branch: Branch) -> None:
        children = {child: f"/{name}" for name, child in branch.children.items()}
        for targets in self._targets.values():
            targets[:] = [
                (branch, children[target]) if target in children else (target, value) for target, value in targets
            ]
        branch.values |= {value: child.values[TEXT] for child, value in children.items()}
        branch.children = {}

    @cached_property
    def _parser(self) -> Any:
        from xml2arrow import XmlToArrowParser

        branches = self._top.all()
        widest = max(sum(not child.children for child in branch.children.values()) for branch in branches)
        if widest > _MOST_CHILDREN or len(branches) > _MOST_BRANCHES:
            raise NotFastError
        # The validator lets no repeated attribute through.
        options = {"strip_namespaces": False, "validate_attributes": False}
        config = {"parser_options": options, "tables": [branch.table() for branch in branches if branch.children]}
        try:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "config.yaml").write_text(json.dumps(config, ensure_ascii=False), "utf-8")
                return XmlToArrowParser(Path(folder, "config.yaml"))
        except OSError:
            raise NotFastError from None


_Nodes = tuple[Ints, pa.LargeStringArray]
_NO_NODES = (np.empty(0, np.int64), to_texts([]))


def _nodes(tables: Tables, content: Content, branch: Branch, value: str | None) -> _Nodes:
    """The places of the nodes on one path, and their texts if those are wanted."""
    places, texts = (tables.elements(branch), _NO_NODES[1]) if value is None else tables.values(branch, value)
    if content in (Content.NAME, Content.LOCAL_NAME):
        name = (value or branch.path).rpartition("/")[2].removeprefix("@")
        texts = to_texts([name if content is Content.NAME else name.rpartition(":")[2]])
        return places, texts.take(to_arrow(np.zeros_like(places)))
    return places, texts if content is Content.VALUE else _NO_NODES[1]


def _merged(parts: Sequence[_Nodes]) -> _Nodes:
    """In the order of the document."""
    places, texts = (
        np.concatenate([numbered for numbered, _ in parts]),
        pa.concat_arrays([numbered for _, numbered in parts]),
    )
    order = np.argsort(places, kind="stable")
    return places[order], texts.take(to_arrow(order)) if len(texts) else texts
