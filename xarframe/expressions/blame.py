"""Finds the subtree to name in the error for a row on which a term failed, or gave a value that cannot be used."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.terms import Frame, TermEvaluator, number_pairs, paired
from xarframe.query.model import ColumnRequest
from xarframe.query.terms.model import (
    Aggregate,
    Computed,
    Either,
    Leaf,
    Loop,
    Position,
    Term,
    terms_of,
)


class Blame(NamedTuple):
    """Without an `error`, the leaf itself failed on that row. Without a leaf, no subtree gave the term a value."""

    leaf: Leaf | None
    row: int
    error: EvaluationError | None


def blame(evaluator: TermEvaluator, term: Term, frame: Frame, error: EvaluationError | None = None) -> Blame:
    """For the first of these choices on which the term fails. With an `error`, for the text that it speaks of."""
    for part, choices in _causes(evaluator, term, frame) if error is None else ():
        if len(faulty := np.flatnonzero(evaluator.cells(part, choices).faults())):
            term, frame = part, choices.take(faulty[:1])
            if isinstance(part, Leaf):
                return Blame(part, int(evaluator.rows(frame, part.variable)[0]), None)
            if isinstance(part, Computed):
                cells = [evaluator.column(argument, frame).lists()[0] for argument in part.parts]
                error = evaluator.formulas[part.formula].error(cells)
            break
    error = error or EvaluationError("only numbers, or durations of one kind, can be added up")
    first = Blame(None, -1, error)
    for part, choices in _causes(evaluator, term, frame):
        if isinstance(part, ColumnRequest | Aggregate) and choices.size:
            rows, cells = evaluator.rows(choices, part.variable), evaluator.column(part, choices).lists()
            for row, cell in zip(rows.tolist(), cells, strict=True):
                if error.text and error.text in cell:
                    return Blame(part, row, error)
            first = first if first.leaf or rows[0] < 0 else Blame(part, int(rows[0]), error)
    return first


def _causes(evaluator: TermEvaluator, term: Term | None, frame: Frame) -> Iterator[tuple[Term, Frame]]:
    """Each part of a term, with the choices on which it is worked out, before whatever depends on it."""
    match term:
        case None | Position():
            return
        case Computed():
            for part in term.parts:
                yield from _causes(evaluator, part, frame)
        case Either():
            is_present = evaluator.rows(frame, term.variable) >= 0
            yield from _causes(evaluator, term.present, frame.take(np.flatnonzero(is_present)))
            yield from _causes(evaluator, term.absent, frame.take(np.flatnonzero(~is_present)))
        case Loop():
            yield from _in_loop(evaluator, term, frame)
    yield term, frame


def _in_loop(evaluator: TermEvaluator, loop: Loop, frame: Frame) -> Iterator[tuple[Term, Frame]]:
    variable, tests = loop.range.variable, loop.range.tests
    members = evaluator.candidates(loop.range, frame).spans.pairs(evaluator.tables.size(variable))
    matches, pairs = paired(members, frame, variable)
    for test in (*tests, loop.reduction.body):
        number_pairs(matches, pairs, variable)
        left = pairs.take(matches.spans.pairs(pairs.size).values)
        for term in terms_of(test) if test else ():
            yield from _causes(evaluator, term, left)
        if test and test is not loop.reduction.body:
            matches = evaluator.tested([test], matches, frame, pairs, variable)[0]
