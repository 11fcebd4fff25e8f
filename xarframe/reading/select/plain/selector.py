"""Gives the plain pieces of a batch to xml2arrow, and leaves the others to lxml."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, groupby, pairwise
from weakref import WeakValueDictionary

import numpy as np

from xarframe.columns.arrays import Ints, offsets_of
from xarframe.expressions.failures import NotFastError
from xarframe.parsing.doctype import Doctype
from xarframe.parsing.pieces import Piece
from xarframe.query.model import Dialect
from xarframe.reading.select.plain.layout import CLOSING, OPENING, Layouts
from xarframe.reading.select.plain.pattern import END_OF_PIECE
from xarframe.reading.select.plain.validator import Validator
from xarframe.reading.select.scan import PathNode, Scan
from xarframe.reading.strategy import Effort

_validators: WeakValueDictionary[tuple[str, Doctype], Validator] = WeakValueDictionary()


class PlainSelector:
    """For one thread. Those with the same `plan` share what they learn."""

    def __init__(self, document: PathNode, dialect: Dialect, plan: str, effort: Effort) -> None:
        self._worthwhile = effort.worthwhile_bytes
        self._layouts = Layouts(document)
        self._validator = lru_cache(8)(
            lambda doctype: _validators.setdefault((plan, doctype), Validator(document, doctype, dialect, effort))
        )
        self._failures = self._pause = 0

    def scans(self, pieces: Sequence[Piece]) -> list[Scan | list[Piece]]:
        """In order, the scans of some runs of pieces, and the runs that are left to lxml."""
        self._pause -= 1
        if self._pause >= 0:
            return [list(pieces)]
        parts: list[Scan | list[Piece]] = []
        by_doctype = groupby(pieces, lambda piece: piece.doctype.text)
        for part in chain.from_iterable(self._runs(list(alike)) for _, alike in by_doctype):
            if parts and isinstance(parts[-1], list) and isinstance(part, list):
                parts[-1] += part
            else:
                parts.append(part)
        # Documents that keep failing are tried ever more rarely.
        self._failures = 0 if any(isinstance(part, Scan) for part in parts) else self._failures + 1
        self._pause = 2**self._failures // 4
        return parts

    def _runs(self, pieces: list[Piece]) -> Iterator[Scan | list[Piece]]:
        if sum(len(piece.data) for piece in pieces) not in self._worthwhile:
            yield pieces
            return
        validator, (data, bounds) = self._validator(pieces[0].doctype), _joined(pieces)
        passed = validator.passes(pieces, data, bounds)
        edges = [0, *(np.flatnonzero(np.diff(passed)) + 1).tolist(), len(pieces)]
        for first, stop in pairwise(edges):
            run = pieces[first:stop]
            found: Scan | list[Piece] = run
            if passed[first] and int(bounds[stop] - bounds[first]) in self._worthwhile:
                plain = data if len(run) == len(pieces) else _joined(run)[0]
                with suppress(NotFastError):
                    found = self._layouts.scan(validator.dtd.without_entities(plain), len(run), validator.paths)
            yield found


def _joined(pieces: Sequence[Piece]) -> tuple[bytes, Ints]:
    """One document that holds the pieces without their DOCTYPE, and where each lies in it."""
    start = len(pieces[0].doctype.text)
    bodies = [memoryview(piece.data)[start:] if start else piece.data for piece in pieces]
    bounds = offsets_of(np.array([len(part) for part in (OPENING, *bodies)]) + len(END_OF_PIECE))[1:]
    return END_OF_PIECE.join([OPENING, *bodies, CLOSING]), bounds
