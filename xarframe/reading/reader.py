"""Reads some variables from a list of documents, and finds their subtrees there again."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from xarframe.columns.arrays import Ints, offsets_of
from xarframe.errors import InputError, Place
from xarframe.query.model import Dialect, Probe, Variable
from xarframe.query.reach import Reach
from xarframe.reading.addresses import Addresses
from xarframe.reading.documents import Document
from xarframe.reading.extraction import Extractor
from xarframe.reading.functions import EvaluationError
from xarframe.reading.lines import Lines
from xarframe.reading.parsing import Element
from xarframe.reading.pieces import Cutter, Piece
from xarframe.reading.selected import Selected
from xarframe.runtime.run import Run

TASK_BYTES = 1 << 21
_TASK_PIECES = 1000
_per_thread = threading.local()


@dataclass(frozen=True, eq=False)
class Plan:
    """Variables that share an origin, and what to read from them."""

    variables: tuple[Variable, ...]
    probes: tuple[Probe, ...]
    dialect: Dialect

    def cutter(self, run: Run) -> Cutter:
        return Cutter(Reach(self.variables, self.probes), self.dialect.encoding, run)

    def extractor(self) -> Extractor:
        return Extractor(self.variables, self.probes, self.dialect)

    def extract(self, pieces: Sequence[Piece]) -> dict[Variable, Selected]:
        if getattr(_per_thread, "plan", None) is not self:
            _per_thread.plan, _per_thread.extractor = self, self.extractor()
        extractor: Extractor = _per_thread.extractor
        return extractor.read(pieces)


@dataclass(frozen=True)
class Subtree:
    """Where a subtree stands. `element` is its tree, which keeps one piece of the document in memory."""

    file: str
    path: str
    element: Element
    _lines: Lines

    @property
    def line(self) -> int:
        return self._lines.of(self.element)


@dataclass(frozen=True)
class Reading:
    """The rows of a plan's variables. `pieces[d]` is the number of pieces before document `d`."""

    plan: Plan
    documents: Sequence[Document]
    pieces: Ints
    selected: dict[Variable, Selected]

    def rows_before_pieces(self, variable: Variable) -> Ints:
        before = offsets_of(self.selected[variable].counts)
        return before[self.rows_before_pieces(variable.outer)] if variable.outer else before

    def rows_before_documents(self, variable: Variable) -> Ints:
        return self.rows_before_pieces(variable)[self.pieces]

    def error(self, probe: Probe, row: int, error: EvaluationError | None = None) -> InputError:
        """The located error for a row on which the probe failed, or gave a value that cannot be used."""
        before = self.rows_before_pieces(probe.variable)
        number = int(np.searchsorted(before, row, "right")) - 1
        document = int(np.searchsorted(self.pieces, number, "right")) - 1
        pieces = self._cutter.pieces(self.documents[document])
        piece = next(islice(pieces, number - self.pieces[document], None))
        return self.plan.extractor().error(piece, probe, row - before[number], error)

    def subtrees(self, variable: Variable, rows: Ints) -> Iterator[Subtree]:
        """Read the documents again for the subtrees of some rows, given in rising order."""
        before, extractor = self.rows_before_pieces(variable), self.plan.extractor()
        bounds = np.searchsorted(rows, before)
        for document, first, stop in zip(self.documents, self.pieces, self.pieces[1:], strict=False):
            if bounds[first] == bounds[stop]:
                continue
            addresses = Addresses()
            for number, piece in zip(range(first, stop), self._cutter.pieces(document), strict=False):
                root = extractor.parser.parse(piece)
                addresses.enter(piece, root)
                if bounds[number] < bounds[number + 1]:
                    elements, lines = extractor.elements(root, piece, variable), Lines(piece, root)
                    if len(elements) != before[number + 1] - before[number]:
                        raise InputError("this file has changed since it was read", Place(document.name))
                    for row in (rows[bounds[number] : bounds[number + 1]] - before[number]).tolist():
                        yield Subtree(document.name, addresses.of(elements[row]), elements[row], lines)

    @cached_property
    def _cutter(self) -> Cutter:
        return self.plan.cutter(Run())


def read(plan: Plan, documents: Sequence[Document], run: Run) -> Reading:
    cutter, piece_counts = plan.cutter(run), np.zeros(len(documents), np.int64)
    total, done = sum(document.size for document in documents), 0

    def pieces() -> Iterator[Piece]:
        nonlocal done
        for number, document in enumerate(documents):
            end = done + document.size
            for piece in cutter.pieces(document):
                piece_counts[number] += 1
                done += len(piece.data)
                # Unpacked bytes outrun the size on disk, and then the share that is done is unknown.
                run.report(
                    "Reading",
                    done / total if done < total and (done <= end or document.size < TASK_BYTES) else None,
                )
                yield piece
            done = end

    parts = list(run.map(plan.extract, _tasks(pieces()), label=""))
    selected = {variable: Selected.stacked([part.pop(variable) for part in parts]) for variable in plan.variables}
    return Reading(plan, documents, offsets_of(piece_counts), selected)


def _tasks(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    task: list[Piece] = []
    size = 0
    for piece in pieces:
        task.append(piece)
        size += len(piece.data)
        if size >= TASK_BYTES or len(task) >= _TASK_PIECES:
            yield task
            task, size = [], 0
    if task:
        yield task
