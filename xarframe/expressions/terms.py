"""Works terms out on whole tables: of one batch of pieces, of all documents, or of a join tree."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from xarframe.columns.arrays import Ints, Mask, offsets_of
from xarframe.columns.decimals import Decimals
from xarframe.columns.matches import Matches, Spans, blocks
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column, shared_codes
from xarframe.expressions.distinct import Cells, ColumnEvaluator
from xarframe.expressions.failures import NotFastError
from xarframe.query.model import Dialect, Variable
from xarframe.query.terms.model import (
    DOCUMENT,
    Computed,
    Either,
    Equal,
    Formula,
    Identity,
    Leaf,
    Loop,
    Position,
    Range,
    Reduction,
    Term,
    Test,
    Total,
    Window,
    free_in,
    lineage,
    needs_pairs,
)
from xarframe.query.xpath.syntax import Kind
from xarframe.runtime import budget

_BYTES_PER_ENTRY = 24


class Tables(Protocol):
    def size(self, variable: Variable) -> int: ...

    def owners(self, variable: Variable) -> Ints:
        """For each row, that of the variable or document around it; or -1 if the variable passes over this row."""

    def cells(self, leaf: Leaf) -> Cells: ...


@dataclass(frozen=True)
class Frame:
    """Some choices of a row for each variable, with -1 where that is empty. With `table`, they are all its rows."""

    size: int
    rows: dict[Variable | Position, Ints]
    table: Variable | None = None

    def take(self, choices: Ints) -> "Frame":
        return Frame(len(choices), {key: rows[choices] for key, rows in self.rows.items()})


@dataclass
class Formulas:
    """Evaluators remember what they have seen. For one thread. Those in `per_value` are not tried on whole columns."""

    dialect: Dialect
    per_value: Container[Formula] = ()
    _evaluators: dict[Formula, ColumnEvaluator] = field(default_factory=dict)

    def __getitem__(self, formula: Formula) -> ColumnEvaluator:
        if formula not in self._evaluators:
            self._evaluators[formula] = ColumnEvaluator(formula, self.dialect, formula not in self.per_value)
        return self._evaluators[formula]


class TermEvaluator:
    """A term that fails on a row only marks it. Raises `NotFastError` where the guard of a range holds."""

    def __init__(self, tables: Tables, formulas: Formulas) -> None:
        self.tables, self.formulas = tables, formulas
        self._on_tables: dict[Term, Cells] = {}

    def table(self, variable: Variable) -> Frame:
        size = self.tables.size(variable)
        return Frame(size, {variable: np.arange(size)}, variable)

    def column(self, term: Term, frame: Frame) -> Column:
        cells = self.cells(term, frame)
        if cells.rows is not None and cells.column.cells.longest() > 1:
            budget.spend(int(cells.column.cells.lengths()[cells.rows].sum()) * budget.BYTES_PER_NODE)
        return cells.listed()

    def cells(self, term: Term, frame: Frame) -> Cells:
        """What depends on one subtree alone is worked out once for it, however many choices have that subtree."""
        if not (home := _home(term)):
            return self._worked_out(term, frame)
        if term not in self._on_tables:
            self._on_tables[term] = self._worked_out(term, self.table(home))
        cells = self._on_tables[term]
        return cells if frame.table == home else cells.take(self.rows(frame, home))

    def rows(self, frame: Frame, variable: Variable) -> Ints:
        """A variable's rows follow from those of one that is nested in it."""
        if variable not in frame.rows:
            ways = (lineage(inner) for inner in frame.rows if isinstance(inner, Variable))
            way = next(way for way in ways if variable in way)
            inner = way[way.index(variable) + 1]
            frame.rows[variable] = np.append(self.tables.owners(inner), -1)[self.rows(frame, inner)]
        return frame.rows[variable]

    def _worked_out(self, term: Term, frame: Frame) -> Cells:
        match term:
            case Computed():
                return self.formulas[term.formula].cells([self.cells(part, frame) for part in term.parts], frame.size)
            case Position():
                return Cells(Column.from_numbers(Decimals(frame.rows[term], 0)))
            case Identity(by_address=False):
                return Cells(Column.from_numbers(Decimals(np.arange(frame.size), 0)))
            case Either():
                return self._either(term, frame)
            case Loop():
                matches, range_ = self.candidates(term.range, frame), term.range
                return self.reduced(term.reduction, matches, frame, range_.variable, range_.tests, range_.guard)
        return self.tables.cells(term)

    def _either(self, term: Either, frame: Frame) -> Cells:
        is_present = self.rows(frame, term.variable) >= 0
        present, absent = np.flatnonzero(is_present), np.flatnonzero(~is_present)
        if not len(absent):
            return self.cells(term.present, frame)
        columns = [
            self.column(branch, frame.take(rows)) if branch else Column.empty(len(rows))
            for branch, rows in ((term.present, present), (term.absent, absent))
        ]
        return Cells(Column.stacked(columns), np.argsort(np.concatenate([present, absent])))

    def candidates(self, range_: Range, frame: Frame) -> Matches:
        """The rows on the range's axis, before its tests."""
        variable, anchor, own = range_.variable, range_.anchor, self.rows(frame, range_.anchor)
        if not range_.twin:
            return Matches.by_key(own, self.rows(self.table(variable), anchor), self.tables.size(anchor))
        twin, parents = range_.twin.variable, self.tables.owners(range_.twin.variable)
        is_twin = self.rows(self.table(twin), anchor.outer or DOCUMENT) >= 0
        if range_.twin.marks:
            is_twin &= self.cells(range_.twin.marks, self.table(twin)).filled()
        twins = np.full(self.tables.size(anchor) + 1, -1)
        twins[np.flatnonzero(self.tables.owners(anchor) >= 0)] = np.flatnonzero(is_twin)
        own, width = twins[own], self.tables.size(twin.outer or DOCUMENT)
        own_parents = np.append(parents, -1)[own]
        if range_.axis == "parent":
            return Matches.by_key(own_parents, np.arange(width), width)
        bounds = (own + 1, np.full(len(own), len(parents))) if range_.axis[0] == "f" else (np.zeros_like(own), own)
        return replace(Matches.by_key(own_parents, parents, width), bounds=bounds)

    def reduced(
        self,
        reduction: Reduction,
        matches: Matches,
        frame: Frame,
        variable: Variable,
        tests: Sequence[Test] = (),
        guard: Term | None = None,
    ) -> Cells:
        """For each choice, the total over the variable's rows that it matches and that pass the tests."""
        table, own = self.table(variable), {*lineage(variable)}
        first = next((n for n, test in enumerate(tests) if needs_pairs(test, variable)), len(tests))
        if guard and matches.any(self.cells(guard, table).filled()).any():
            raise NotFastError
        matches, faulty = self.tested(tests[:first], matches, frame, table, variable)
        if first == len(tests) and (not reduction.body or free_in(reduction.body) <= own):
            return self.total(reduction, matches, table).failing(faulty)
        columns = []
        for block in blocks(_spans_within_budget(matches).lengths()):
            choices = frame.take(np.arange(frame.size)[block])
            left, pairs = paired(matches.spans.take(block).pairs(table.size), choices, variable)
            left, failed = self.tested(tests[first:], left, choices, pairs, variable)
            _number(reduction.body, left, pairs, variable)
            columns.append(self.total(reduction, left, pairs).failing(failed).listed())
            budget.spend(len(columns[-1].cells.values) * _BYTES_PER_ENTRY)
        return Cells(Column.stacked(columns)).failing(faulty)

    def tested(
        self, tests: Sequence[Test], matches: Matches, frame: Frame, candidates: Frame, variable: Variable
    ) -> tuple[Matches, Mask]:
        """The matches that pass, and the choices for which a test failed."""
        faulty = np.zeros(frame.size, bool)
        for test in tests:
            if isinstance(test, Window):
                _spans_within_budget(matches)
                matches = matches.window(test.first, test.last, test.from_end)
            elif isinstance(test, Equal):
                own, other = self.cells(test.own, candidates), self.cells(test.other, frame)
                faulty |= matches.any(own.faults()) | (other.faults() & matches.any())
                keys, asked = self._keys(own, other)
                matches = matches.also_on(asked, keys)
            else:
                _number(test, matches, candidates, variable)
                cells = self.cells(test, candidates)
                faulty |= matches.any(cells.faults())
                matches = matches.only(cells.filled())
        return matches, faulty

    def total(self, reduction: Reduction, matches: Matches, candidates: Frame) -> Cells:
        if not reduction.body:
            if reduction.total is not Total.SUM:
                return Cells(Column.from_mask(matches.any()))
            return Cells(Column.from_numbers(Decimals(matches.totals(np.ones(candidates.size, np.int64)), 0)))
        cells = self.cells(reduction.body, candidates)
        faults = cells.faults()
        if reduction.total is Total.SOME and faults.any():
            matches = matches.only(cells.filled() | faults).window(1, 1, False)
        if reduction.total in (Total.ANY, Total.SOME):
            total = Cells(Column.from_mask(matches.any(cells.filled())))
        elif reduction.adding and reduction.adding.kinds == (Kind.UNKNOWN,) and (sums := cells.sums()):
            total = Cells(Column.from_numbers(sums.added_up(matches.totals)))
        else:
            total = _gathered(matches, cells)
            if reduction.adding:
                total = self.formulas[reduction.adding].cells([total], matches.own.rows)
        return total.failing(matches.any(faults))

    def _keys(self, *sides: Cells) -> list[Ragged]:
        texts, codes = shared_codes(side.column.texts for side in sides)
        for side in sides:
            budget.spend(int(side.lengths().sum()) * _BYTES_PER_ENTRY)
        return [side.listed().cells.recoded(code, len(texts)) for side, code in zip(sides, codes, strict=True)]


def paired(members: Ragged, frame: Frame, variable: Variable) -> tuple[Matches, Frame]:
    """A frame with each choice and each of its members, and which of these pairs belong to which choice."""
    pairs = frame.take(members.owners())
    pairs.rows[variable] = members.values
    return Matches.of_pairs(members), pairs


def number_pairs(matches: Matches, pairs: Frame, variable: Variable) -> None:
    """Gives each pair its position among those that are left."""
    members = matches.spans.pairs(pairs.size)
    positions, lasts = np.zeros((2, pairs.size), np.int64)
    positions[members.values] = np.arange(len(members.values)) - members.offsets[members.owners()] + 1
    lasts[members.values] = members.lengths()[members.owners()]
    pairs.rows.update({Position(variable): positions, Position(variable, True): lasts})


def _number(term: Term | None, matches: Matches, pairs: Frame, variable: Variable) -> None:
    if term and free_in(term) & {Position(variable), Position(variable, True)}:
        number_pairs(matches, pairs, variable)


def _spans_within_budget(matches: Matches) -> Spans:
    with budget.provisionally():
        budget.spend(matches.most_entries() * _BYTES_PER_ENTRY)
    return matches.spans


def _gathered(matches: Matches, cells: Cells) -> Cells:
    """Choices with the same matches share one cell."""
    places, spans = _spans_within_budget(matches.only(cells.lengths() > 0)).distinct()
    sizes = offsets_of(cells.lengths()[spans.order])
    with budget.provisionally():
        budget.spend(float((sizes[spans.stops] - sizes[spans.starts]).sum()) * _BYTES_PER_ENTRY)
    members = spans.pairs(len(cells))
    if cells.rows is not None:
        members = members.recoded(cells.rows, cells.column.cells.rows)
    return Cells(Column(members.expanded(cells.column.cells), cells.column.texts, numbers=cells.column.numbers), places)


def _home(term: Term) -> Variable | None:
    """The variable whose row settles all that the term depends on, if there is one."""
    free = free_in(term)
    variables = [one for one in free if isinstance(one, Variable)]
    innermost = max(variables, key=lambda variable: len(lineage(variable)), default=None)
    return innermost if innermost and free <= {*lineage(innermost)} and not isinstance(term, Either) else None
