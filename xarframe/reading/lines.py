"""The true line of an element."""

import re
from functools import cached_property

import numpy as np
from lxml import etree

from xarframe.reading.parsing import Element
from xarframe.reading.pieces import Piece

_MARKUP = re.compile(rb"<(?:!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>|([^/!?]))", re.DOTALL)


class Lines:
    """lxml gives the line on which a start tag ends, and only up to 65,535; so we count start tags."""

    def __init__(self, piece: Piece, any_element: Element) -> None:
        self._piece = piece
        self._root = any_element.getroottree().getroot()

    def of(self, element: Element) -> int:
        return self._piece.line + self._lines_before.get(element, (element.sourceline or 1) - 1)

    @cached_property
    def _lines_before(self) -> dict[Element, int]:
        data = self._piece.data
        starts = [match.start() for match in _MARKUP.finditer(data) if match[1]]
        elements = list(self._root.iter(etree.Element))
        if len(starts) != len(elements):  # entities have brought in elements of their own
            return {}
        line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        return dict(zip(elements, np.searchsorted(line_ends, starts).tolist(), strict=True))
