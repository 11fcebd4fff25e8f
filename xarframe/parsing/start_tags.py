"""Lists the start tags of pieces that lxml has accepted. lxml itself knows lines only up to 65,535."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import stringzilla
from lxml import etree

from xarframe.columns.arrays import Bytes, Ints, cut_texts, offsets_of, to_arrow, to_numpy
from xarframe.parsing.parser import Element
from xarframe.parsing.pieces import Piece
from xarframe.parsing.tags import DEEPEST, end_of_name, next_start_tag
from xarframe.runtime.kernel import Kernel

_NEWLINE = ord("\n")


class StartTags(NamedTuple):
    """The elements of some pieces in document order, each once. A root has depth 1 and the parent -1.

    `firsts[p]` is the first element that begins in piece `p`, and `last_chain[d]` the last one at depth `d + 1`.
    """

    parents: Ints
    depths: Ints
    lines: Ints
    names: Ints
    qualified_names: pa.LargeStringArray
    firsts: Ints
    last_chain: Ints

    @staticmethod
    def of(pieces: Sequence[Piece], deepest: int = DEEPEST) -> "StartTags":
        """The tags that the first piece reopens are listed too, before its own."""
        data = b"".join([piece.data for piece in pieces])
        facts = np.array([(len(piece.data), len(piece.doctype.text), piece.line, piece.reopened) for piece in pieces])
        bounds, (_, doctypes, lines, reopened) = offsets_of(facts[:, 0]), facts.T.copy()
        skipped = np.append(0, np.minimum(reopened[1:], deepest))
        room = stringzilla.count(data, b"<")
        tags, firsts, chain = _list_tags(np.frombuffer(data, np.uint8), bounds, doctypes, lines, skipped, deepest, room)
        firsts[0] = min(reopened[0], deepest)
        names_and_gaps = cut_texts(data, np.append(tags[:, :2], len(data)))
        names = names_and_gaps.take(to_arrow(np.arange(0, len(names_and_gaps), 2))).dictionary_encode()
        parents, depths, lines = tags[:, 2:].T
        return StartTags(parents, depths, lines, to_numpy(names.indices), names.dictionary, firsts, chain[1:])


def ordinals(root: Element, elements: Sequence[Element]) -> Ints:
    """Where some elements stand among all those of their tree."""
    numbers = {element: number for number, element in enumerate(root.iter(etree.Element))}
    return np.array([numbers[element] for element in elements], np.int64)


def lines_of(piece: Piece, elements: Sequence[Element]) -> Ints:
    """The lines on which some elements of a piece begin."""
    if piece.doctype.has_elements or not elements:
        return np.array([piece.line + (element.sourceline or 1) - 1 for element in elements], np.int64)
    return StartTags.of([piece]).lines[ordinals(elements[0].getroottree().getroot(), elements)]


@Kernel
def _list_tags(
    data: Bytes, bounds: Ints, doctypes: Ints, lines: Ints, skipped: Ints, deepest: int, room: int
) -> tuple[Ints, Ints, Ints]:
    """A row per tag: the start and end of its name, its parent, depth and line. Then `firsts` and the chain.

    `chain[d]` is always the latest element at depth `d`, and so the parent of the next at `d + 1`.
    `room` must be at least the number of tags.
    """
    tags, firsts, count = np.empty((room, 5), np.int64), np.empty(len(lines), np.int64), 0
    chain, spans = np.full(DEEPEST + 1, -1, np.int64), np.empty((DEEPEST + 1, 2), np.int64)
    for number in range(len(lines)):
        piece, position = data[: bounds[number + 1]], bounds[number] + doctypes[number]
        firsts[number], line, to_skip = count, lines[number], skipped[number]
        stop = next_start_tag(piece, position, 1, spans, position, deepest)
        while stop.found:
            for byte in piece[position : stop.position]:
                line += byte == _NEWLINE
            position, depth = stop.position, stop.depth
            if to_skip:  # the chain still holds the element that this tag reopens
                to_skip -= 1
            else:
                tags[count, 0], tags[count, 1] = position + 1, end_of_name(piece, position)
                tags[count, 2], tags[count, 3], tags[count, 4] = chain[depth - 1], depth, line
                chain[depth] = count
                count += 1
            stop = next_start_tag(piece, position, depth, spans, position + 1, deepest)
    return tags[:count], firsts, chain
