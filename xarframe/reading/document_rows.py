"""What was read from some documents, and the way back from a row to its place there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from xarframe.columns.arrays import Ints
from xarframe.errors import InputError, Place
from xarframe.expressions.blame import blame
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.terms import Formulas, TermEvaluator
from xarframe.query.mentions import Shown
from xarframe.query.model import ColumnRequest, Variable
from xarframe.query.xpath.syntax import Expr
from xarframe.reading.addresses import Addresses
from xarframe.reading.excerpts import Excerpter
from xarframe.reading.extraction import Extractor
from xarframe.reading.facts import Facts
from xarframe.reading.plan import Plan
from xarframe.reading.stitching import StitchedTables
from xarframe.reading.variable_rows import Selected, packed_for, rows_before_pieces
from xarframe.runtime.run import Run
from xarframe.sources.documents import CHANGED, Document


@dataclass(frozen=True)
class Reading:
    """The rows of a plan's variables. `pieces[d]` is the number of pieces before document `d`."""

    plan: Plan
    documents: Sequence[Document]
    pieces: Ints
    checksums: NDArray[np.uint64]
    selected: dict[Variable, Selected]
    skipped: dict[int, str]  # why a document could not be read, by its number
    facts_by_document: dict[int, Facts]  # without the cache, those of several may stand with the first
    later_roots: Ints  # the pieces that begin a further document in a file
    addresses: dict[Variable, Addresses] = field(default_factory=dict)
    earlier_pieces: int = 0  # of its one document, if it covers only a range of that

    @cached_property
    def facts(self) -> Facts:
        return Facts.united(facts for _, facts in sorted(self.facts_by_document.items()))

    def roots_before_documents(self) -> Ints:
        """A file that holds many documents is one of `documents`, with many roots."""
        return np.arange(len(self.pieces)) + np.searchsorted(self.later_roots, self.pieces)

    def rows_before_roots(self, variable: Variable) -> Ints:
        return self.rows_before_pieces(variable)[self._pieces_before_roots()]

    def _pieces_before_roots(self) -> Ints:
        return np.sort(np.concatenate([self.pieces, self.later_roots]))

    def rows_before_pieces(self, variable: Variable) -> Ints:
        return rows_before_pieces(self.selected, variable)

    def rows_before_documents(self, variable: Variable) -> Ints:
        return self.rows_before_pieces(variable)[self.pieces]

    def evaluator(self) -> TermEvaluator:
        return TermEvaluator(StitchedTables(self.selected, self._pieces_before_roots()), Formulas(self.plan.dialect))

    def completed(self) -> "Reading":
        """With the columns that are worked out from all pieces."""
        evaluator = self.evaluator()
        for request, term in self.plan.stitched.items():
            column = evaluator.column(term, evaluator.table(request.variable))
            self.selected[request.variable].columns[request] = packed_for(request, column)
        return self

    def error(
        self, request: ColumnRequest, row: int, error: EvaluationError | None = None, whole: Expr | None = None
    ) -> InputError:
        """The located error for a row on which the request failed, or gave a value that cannot be used.

        `whole` is the expression that the request is part of.
        """
        if term := self.plan.stitched.get(request):
            evaluator = self.evaluator()
            leaf, at, error = blame(evaluator, term, evaluator.table(request.variable).take(np.array([row])), error)
            if isinstance(leaf, ColumnRequest):
                return self.error(leaf, at, error, whole or request.expr)
        before = self.rows_before_pieces(request.variable)
        number = int(np.searchsorted(before, row, "right")) - 1
        document = int(np.searchsorted(self.pieces, number, "right")) - 1
        pieces = self.plan.cutter(Run.inherited()).pieces(self.documents[document])
        if not (piece := next(islice(pieces, self.earlier_pieces + number - self.pieces[document], None), None)):
            return InputError(CHANGED, Place(self.documents[document].name))
        return Extractor(self.plan).error(piece, request, row - before[number], error, whole or request.expr)

    def excerpts(self, variable: Variable, rows: Ints, shown: Sequence[Sequence[Shown]]) -> Iterator[str]:
        """Read the documents again for excerpts of some rows, given in rising order."""
        before, extractor, cutter = (
            self.rows_before_pieces(variable),
            Extractor(self.plan),
            self.plan.cutter(Run.inherited()),
        )
        bounds, excerpter = np.searchsorted(rows, before), Excerpter(self.plan)
        for document, checksum, (first, stop) in zip(
            self.documents, self.checksums, pairwise(self.pieces), strict=True
        ):
            if bounds[first] == bounds[stop]:
                continue
            for number, piece in zip(range(first, stop), cutter.pieces(document), strict=False):
                if number == stop - 1 and piece.checksum != checksum:
                    raise InputError(CHANGED, Place(document.name))
                if bounds[number] < bounds[number + 1]:
                    elements = extractor.elements(root := extractor.parser.parse(piece), piece, variable)
                    if len(elements) != before[number + 1] - before[number]:
                        raise InputError(CHANGED, Place(document.name))
                    span = slice(bounds[number], bounds[number + 1])
                    found = (elements[row] for row in (rows[span] - before[number]).tolist())
                    yield from excerpter.excerpts(root, piece, list(zip(found, shown[span], strict=True)))
