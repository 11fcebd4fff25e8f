"""Tells which pieces are so plain that xml2arrow must read them as lxml does.

A piece passes if it matches the pattern of the known shapes, and its tags nest, which xml2arrow checks. One that does
not match may become a sample: if lxml accepts it, its shapes are known from then on.
"""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import stringzilla

from xarframe.columns.arrays import Bytes, Ints, Mask, cut_texts
from xarframe.errors import XarframeError
from xarframe.expressions.failures import NotFastError
from xarframe.parsing.doctype import Doctype
from xarframe.parsing.parser import PieceParser
from xarframe.parsing.pieces import Piece
from xarframe.parsing.tags import SHALLOW, empty_spans, next_start_tag, stayed_shallow
from xarframe.query.model import Dialect
from xarframe.reading.select.plain.dtd import Dtd
from xarframe.reading.select.plain.paths import Paths, find_paths, names_meant
from xarframe.reading.select.plain.pattern import pattern_of
from xarframe.reading.select.plain.prose import is_mostly_prose, without_prose
from xarframe.reading.select.plain.shapes import Shapes
from xarframe.reading.select.scan import PathNode
from xarframe.reading.strategy import Effort

_SAMPLE_PIECES = 32

# The cost of learning from a sample, as the bytes that lxml could read in that time.
_EARLY_BYTES, _LATER_BYTES_PER_BUDGET = 20_000_000, 8
_COST_PER_BYTE, _COST_PER_STATE, _LEAST_COST, _PENALTY_FOR_NO_GAIN = 4, 200, 200_000, 5

_FORBIDDEN = ("\ufffe".encode(), "\uffff".encode())
_PATTERN_MEMORY = 1 << 27


class Validator:
    """For the pieces with one DOCTYPE. Threads share it.

    Learning only adds shapes, and `paths` is set before the pattern. So it holds for every piece that has passed.
    """

    def __init__(self, document: PathNode, doctype: Doctype, dialect: Dialect, effort: Effort) -> None:
        self.paths = Paths({}, [], set())
        self.dtd = Dtd(doctype, document.descendants())
        self._document, self._dialect, self._effort = document, dialect, effort
        self._shapes = Shapes(names_meant(document.descendants(), ["child", "descendant"]))
        self._pattern: Any = None
        self._seen = self._spent = 0
        self._learning = threading.Lock()

    def passes(self, pieces: Sequence[Piece], data: bytes, bounds: Ints) -> Mask:
        """Piece `p`, without its DOCTYPE and with `END_OF_PIECE`, is `data[bounds[p]:bounds[p + 1]]`."""
        passed = np.zeros(len(pieces), bool)
        self._seen += len(data)
        if self.dtd.matters or not _has_sound_characters(data, bounds) or any(map(self._nears_a_limit, pieces)):
            return passed
        short, ends = without_prose(data, bounds) if is_mostly_prose(data) else (data, bounds)
        first = 0
        while (other := first + self._matching(short, ends[first:])) < len(pieces):
            passed[first:other] = True
            fitting = int(bounds.searchsorted(bounds[other] + self._effort.sample_bytes)) - 1 - other
            sample = pieces[other : other + min(max(fitting, 1), _SAMPLE_PIECES)]
            passed[other] = self._admits(sample, data, bounds[other : other + 2])
            first = other + 1
        passed[first:] = True
        return passed

    def _nears_a_limit(self, piece: Piece) -> bool:
        return _is_deep(piece) or (bool(piece.doctype.text) and self.dtd.may_swell(piece.data))

    def _matching(self, data: bytes | Bytes, bounds: Ints) -> int:
        """How many pieces match before one does not."""
        match = self._pattern and self._pattern.match(data, int(bounds[0]), int(bounds[-1]))
        return int(bounds.searchsorted(match.end(), "right")) - 1 if match else 0

    def _admits(self, sample: Sequence[Piece], data: bytes, bounds: Ints) -> bool:
        """Whether the first piece matches after all, if need be after learning from the sample."""
        with self._learning:
            if self._matching(data, bounds):  # in full, or since another thread has learnt
                return True
            size = sum(len(piece.data) for piece in sample)
            cost = _LEAST_COST + _COST_PER_BYTE * size + _COST_PER_STATE * self._shapes.states
            if self._spent + cost > _learning_budget(self._seen) + self._effort.extra_budget:
                return False
            is_admitted = self._learn(sample) and bool(self._matching(data, bounds))
            self._spent += cost * (1 if is_admitted else _PENALTY_FOR_NO_GAIN)
            return is_admitted

    def _learn(self, sample: Sequence[Piece]) -> bool:
        import re2

        parser, options = PieceParser(), re2.Options()
        options.encoding, options.max_mem, options.log_errors = options.Encoding.LATIN1, _PATTERN_MEMORY, False
        try:
            for piece in (piece._replace(flaws=None) for piece in sample):  # learn nothing that needs a repair
                parser.parse(piece)
                self._shapes.learn(piece.data)
            roots = list(self._shapes.document.children.values())
            paths = find_paths(self._document, roots, lambda xml: parser.parse(piece._replace(data=xml)), self._dialect)
            pattern = re2.compile(pattern_of(self._shapes, paths.leaves, bool(self.dtd.entities)), options)
        except (XarframeError, NotFastError, re2.error):
            return False
        re2.purge()  # its cache would keep every outdated pattern, with its automaton
        self.paths, self._pattern = paths, pattern
        return True


def _learning_budget(seen: int) -> int:
    """What learning may cost in all. At first as much as the reading, since most documents soon repeat themselves."""
    return min(seen, _EARLY_BYTES) + seen // _LATER_BYTES_PER_BUDGET


def _has_sound_characters(data: bytes, bounds: Ints) -> bool:
    try:
        cut_texts(data, bounds[[0, -1]]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    # The first byte alone is rare, and much faster to seek.
    return not any(sought[0] in data and stringzilla.contains(data, sought) for sought in _FORBIDDEN)


def _is_deep(piece: Piece) -> bool:
    """Whether it comes near lxml's limit on depth."""
    if piece.is_shallow or len(piece.data) < SHALLOW * len("<a></a>"):
        return False
    data, spans = np.frombuffer(piece.data, np.uint8), empty_spans()
    next_start_tag(data, len(piece.doctype.text), 0, spans, len(data), 0)
    return not stayed_shallow(spans)
