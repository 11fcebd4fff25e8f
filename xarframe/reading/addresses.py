"""The line and the XPath of each row. Workers find them for their own pieces; then the parts are joined."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from lxml import etree

from xarframe.columns.arrays import Ints, Mask, joined, to_arrow, to_texts
from xarframe.columns.packed import narrowed
from xarframe.parsing.doctype import Doctype
from xarframe.parsing.pieces import Piece
from xarframe.parsing.start_tags import StartTags, lines_of, ordinals
from xarframe.parsing.tags import DEEPEST
from xarframe.query.model import Variable
from xarframe.query.xpath.paths import DOWNWARD_AXES, start_and_steps
from xarframe.query.xpath.syntax import Op
from xarframe.reading.extraction import Extractor
from xarframe.reading.variable_rows import Selected


class Addresses(NamedTuple):
    """Row `r` is element `elements[r]` of a tree that holds only the rows and their ancestors.

    An element's rank counts from 1 among its siblings of the same name. A root has the parent -1.
    """

    elements: Ints
    lines: Ints
    parents: Ints
    names: Ints
    ranks: Ints
    qualified_names: list[str]

    def paths(self, rows: Ints) -> pa.LargeStringArray:
        levels, elements = [], self.elements[rows]
        while len(elements):
            parents, places = np.unique(self.parents[elements], return_inverse=True)
            has_root = parents[0] < 0
            levels.append((elements, to_arrow(places + 1 - has_root)))
            elements = parents[int(has_root) :]
        paths = to_texts([])
        for elements, places in reversed(levels):
            paths = self._extended(pa.concat_arrays([to_texts([""]), paths]).take(places), elements)
        return paths

    def _extended(self, paths: pa.LargeStringArray, elements: Ints) -> pa.LargeStringArray:
        is_root = self.parents[elements] < 0
        steps = to_texts([f"/{name}{bracket}" for bracket in ("[", "") for name in self.qualified_names])
        return joined(
            paths,
            steps.take(to_arrow(self.names[elements] + is_root * len(self.qualified_names))),
            to_arrow(self.ranks[elements], is_root).cast(pa.large_string()),
            to_texts(["]", ""]).take(to_arrow(is_root.view(np.int8))),
            skips_nulls=True,
        )


class Stretch(NamedTuple):
    """The addresses in some pieces, as if nothing came before them.

    The first `reopened` elements began earlier. Those in `left_open` go on, and have had `children` of each name.
    """

    addresses: Addresses
    reopened: int
    left_open: Ints
    children: list[Counter[str]]


def find_addresses(pieces: Sequence[Piece], variable: Variable, rows: Selected, extractor: Extractor) -> Stretch:
    """The addresses of the rows that were read from some pieces.

    If as many start tags could be on the path as there are rows, they are the rows, and nothing is parsed again.
    """
    depth, names = _depth_and_names(variable)
    if names and not any(piece.doctype.has_elements for piece in pieces):
        tags = StartTags.of(pieces, depth or DEEPEST)
        fits = np.array(["*" in names or name.rpartition(":")[2] in names for name in tags.qualified_names.to_pylist()])
        candidates = np.flatnonzero(fits[tags.names] & (tags.depths >= depth))
        candidates = candidates[candidates >= tags.firsts[0]]
        if depth and rows.passed is not None and len(candidates) == len(rows.passed):
            candidates = candidates[rows.passed]
        if len(candidates) == rows.size:
            return _stretch(tags, candidates, tags.lines[candidates], pieces, depth or DEEPEST)
    return _stretch(*_found_by_parsing(pieces, variable, extractor), pieces, depth or DEEPEST)


def stitched(stretches: Sequence[Stretch]) -> Addresses:
    """The addresses in consecutive stretches, with ranks that count on from one to the next."""
    codes: dict[str, int] = {}
    parts, size = [], 0
    open_elements, open_children = np.empty(0, np.int32), list[Counter[str]]()
    for stretch, reopened, left_open, children in stretches:
        numbers = np.arange(size - reopened, size - reopened + len(stretch.parents) + 1, dtype=np.int32)
        numbers[:reopened], numbers[-1] = open_elements, -1
        ranks = stretch.ranks.astype(np.int32)
        for parent, earlier in enumerate(open_children):
            is_child = stretch.parents == parent
            ranks[is_child] += np.array([earlier[name] for name in stretch.qualified_names], np.int32)[
                stretch.names[is_child]
            ]
            if parent < len(left_open) and left_open[parent] == parent:
                children[parent] += earlier
        names = narrowed(np.array([codes.setdefault(name, len(codes)) for name in stretch.qualified_names], int))[
            stretch.names
        ]
        new = slice(reopened, None)
        parts.append((numbers[stretch.elements], stretch.lines, numbers[stretch.parents[new]], names[new], ranks[new]))
        open_elements, open_children, size = numbers[left_open], children, size + len(stretch.parents) - reopened
    elements, lines, parents, names, ranks = map(np.concatenate, zip(*parts, strict=True))
    return Addresses(elements, lines, parents, names, ranks, list(codes))


def _depth_and_names(variable: Variable) -> tuple[int, set[str]]:
    """The depth of all rows, or 0; and the local names that they can have, or none if they need not be elements."""
    start, steps = start_and_steps(variable.path)
    if start.op is not Op.ROOT or not steps or steps[-1].axis not in DOWNWARD_AXES or ")" in steps[-1].name:
        return 0, set()
    names = {test.rpartition("}")[2].rpartition(":")[2] for test in steps[-1].tests()}
    return len(steps) * all(step.axis == "child" for step in steps), names


def _found_by_parsing(
    pieces: Sequence[Piece], variable: Variable, extractor: Extractor
) -> tuple[StartTags, Ints, Ints]:
    """All tags, those of the rows, and their lines."""
    expanded, found, lines = [], [], []
    for piece in pieces:
        root = extractor.parser.parse(piece)
        elements = extractor.elements(root, piece, variable)
        found.append(ordinals(root, elements) - piece.reopened)
        lines.append(lines_of(piece, elements))
        if piece.doctype.has_elements:
            piece = piece._replace(doctype=Doctype(), data=etree.tostring(root, encoding="utf-8"))
        expanded.append(piece)
    tags = StartTags.of(expanded)
    return tags, np.concatenate(found) + np.repeat(tags.firsts, list(map(len, found))), np.concatenate(lines)


def _stretch(tags: StartTags, rows: Ints, lines: Ints, pieces: Sequence[Piece], deepest: int) -> Stretch:
    reopened, left_open = min(pieces[0].reopened, deepest), tags.last_chain[: min(pieces[-1].left_open, deepest)]
    is_kept = _with_ancestors(tags.parents, np.concatenate([np.arange(reopened), left_open, rows]))
    siblings = np.flatnonzero(is_kept[tags.parents[reopened:]]) + reopened
    ranks = np.zeros(len(tags.parents), np.int64)
    ranks[siblings] = _ranks(tags.parents[siblings] * len(tags.qualified_names) + tags.names[siblings])
    qualified_names = tags.qualified_names.to_pylist()
    counts = (np.bincount(tags.names[siblings[tags.parents[siblings] == parent]]).tolist() for parent in left_open)
    children = [Counter(dict(zip(qualified_names, count, strict=False))) for count in counts]
    numbers, kept = np.cumsum(is_kept, dtype=np.int32) - 1, np.flatnonzero(is_kept)
    numbers[-1] = -1
    own = (narrowed(lines), numbers[tags.parents[kept]], narrowed(tags.names[kept]), narrowed(ranks[kept]))
    return Stretch(Addresses(numbers[rows], *own, qualified_names), reopened, numbers[left_open], children)


def _with_ancestors(parents: Ints, elements: Ints) -> Mask:
    """A mask of the elements and their ancestors. An extra last entry, always false, stands for the parent -1."""
    is_kept = np.zeros(len(parents) + 1, bool)
    while len(elements):
        is_kept[elements] = True
        elements = parents[elements]
        elements = elements[(elements >= 0) & ~is_kept[elements]]
    return is_kept


def _ranks(keys: Ints) -> Ints:
    """How often each key has occurred up to there."""
    order = np.argsort(keys, kind="stable")
    ranks = np.empty(len(keys), np.int64)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    ranks[order] = np.arange(1, len(keys) + 1) - np.repeat(firsts, np.diff(firsts, append=len(keys)))
    return ranks
