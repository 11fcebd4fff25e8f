"""Works out what no single subtree can answer: aggregates, and values along a chain of joins."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, examples_of, in_one_piece, joined, renumbered
from xarframe.columns.matches import Matches
from xarframe.columns.packed import PackedColumn
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column
from xarframe.dataset.tables import Link
from xarframe.errors import InputError
from xarframe.expressions.blame import blame
from xarframe.expressions.distinct import Cells
from xarframe.expressions.failures import SEVERAL_VALUES, EvaluationError, NotFastError
from xarframe.expressions.terms import Formulas, Frame, TermEvaluator
from xarframe.loading.joins import Rows
from xarframe.query.chains import GROUP
from xarframe.query.model import ColumnRequest, Node, Query, Variable
from xarframe.query.terms.model import Aggregate, Derived, Either, Identity, Leaf, Term, Total, rows_of
from xarframe.reading.variable_rows import packed_for
from xarframe.runtime import budget
from xarframe.runtime.run import Run

_BYTES_PER_CHOICE = 100


class JoinedTables:
    """The rows of a join tree, with those of the groups on top under `group by`. Links go by place in `variables`."""

    def __init__(self, rows: Sequence[Rows], query: Query, run: Run) -> None:
        self._corpus, self._run, self._dialect = rows[0].corpus, run, query.dialect
        self.variables = [*[GROUP] * bool(query.group_by), *(own.node.variable for own in rows)]
        rows = _with_groups(rows, query.group_by) if query.group_by else rows
        self.rows = {
            variable: replace(own, derivations=self) for variable, own in zip(self.variables, rows, strict=True)
        }
        self._of_rows = {rows_of(variable): own for variable, own in self.rows.items()}
        self._columns: dict[Derived, PackedColumn] = {}

    def under(self, run: Run) -> "JoinedTables":
        """The same rows, under the limits of a later run."""
        other = copy(self)
        other._run = run
        return other

    def size(self, variable: Variable) -> int:
        return len(self._of_rows[variable]) if variable in self._of_rows else self._corpus.size(variable)

    def owners(self, variable: Variable) -> Ints:
        if variable in self._of_rows:
            return self._of_rows[variable].subtree_numbers()
        return self._corpus.readings[variable.origin].evaluator().tables.owners(variable)

    def cells(self, leaf: Leaf) -> Cells:
        if isinstance(leaf, Aggregate):
            return self._aggregate(leaf)
        return Cells(self._addresses(leaf) if isinstance(leaf, Identity) else self._corpus.column(leaf).unpacked())

    def derived(self, request: Derived) -> PackedColumn:
        if request not in self._columns:
            with self.evaluating(request) as evaluator:
                column = evaluator.column(self._where_present(request), self._frame(request.variable, request.above))
            self._columns[request] = packed_for(request, column)
        return self._columns[request]

    def error(self, request: Derived, row: int, error: EvaluationError | None) -> InputError:
        frame = self._frame(request.variable, request.above).take(np.array([row]))
        return self.located(request, request.term, frame, error)

    def located(self, request: ColumnRequest, term: Term, frame: Frame, error: EvaluationError | None) -> InputError:
        """The error at the subtree that has caused it."""
        leaf, row, error = blame(self._evaluator(), term, frame, error)
        if isinstance(leaf, Aggregate) and leaf.reduction.body:
            choices = self._choices_in(leaf, self._frame(leaf.home, leaf.context).take(np.array([row])))
            if choices.size:
                return self.located(request, leaf.reduction.body, choices, error)
        if isinstance(leaf, ColumnRequest):
            return self._corpus.readings[leaf.variable.origin].error(leaf, row, error, request.expr)
        # No value is at fault, so the lowest subtree that there is stands for the row.
        for variable in reversed(self.variables):
            own = self.rows[variable]
            if (rows := frame.rows.get(rows_of(variable))) is not None and own.subtree_numbers()[rows[0]] >= 0:
                reading, shown = (
                    self._corpus.readings[own.node.variable.origin],
                    ColumnRequest(own.node.variable, request.expr),
                )
                return reading.error(shown, own.subtree_numbers()[rows[0]], error, request.expr)
        return InputError(error.problem if error else "this cannot be worked out", request.expr.place)

    @contextmanager
    def evaluating(self, request: ColumnRequest) -> Iterator[TermEvaluator]:
        try:
            with budget.limited(replace(self._run, jobs=1), str(request.expr.place or request.expr.text)):
                yield self._evaluator()
        except NotFastError:
            hint = "Name each step in place of //, or bind a variable to these elements."
            raise InputError(
                "this path goes on from elements that lie in one another", request.expr.place, hint
            ) from None

    def choices(self, frame: Frame, start: Variable, mentioned: Collection[Variable], purpose: str) -> Frame:
        """Each choice of the frame, with each distinct choice below `start` of the subtrees of those `mentioned`."""
        needed = [one for one in self.variables if any(one in self._below(start, other) for other in mentioned)]
        for number, variable in enumerate(needed):
            link = self._link(variable)
            parent = self.variables[link.parent]
            keys = link.parent_keys.padded().take(frame.rows[rows_of(parent)])
            advice = "What mentions several variables is worked out for each joined pair. Narrow the join."
            self._run.check_memory(float(keys.sums(link.keys.frequencies()).sum()) * _BYTES_PER_CHOICE, purpose, advice)
            partners = keys.then(link.keys.transposed())
            repeats = np.maximum(partners.lengths(), 1)
            rows = np.full(int(repeats.sum()), -1)
            rows[np.repeat(partners.lengths() > 0, repeats)] = partners.values
            frame = frame.take(np.repeat(np.arange(frame.size), repeats))
            self._bind(frame, variable, rows)
            # The way there no longer matters, only what is mentioned and where the rest goes on from.
            onward = {self.variables[self._link(later).parent] for later in needed[number + 1 :]}
            telling = [
                rows_of(one) if one in onward else one for one in needed[: number + 1] if one in {*mentioned, *onward}
            ]
            if len(telling) <= number or any(self._repeats_subtrees(one) for one in needed[: number + 1]):
                frame = _distinct(frame, [rows_of(start), *telling])
        return frame

    def _evaluator(self) -> TermEvaluator:
        return TermEvaluator(self, Formulas(self._dialect))

    def _link(self, variable: Variable) -> Link:
        link = self.rows[variable].link
        assert link is not None
        return link

    def _below(self, top: Variable, bottom: Variable) -> list[Variable]:
        """From the child of `top` down to `bottom`."""
        return [] if bottom == top else [*self._below(top, self.variables[self._link(bottom).parent]), bottom]

    def _repeats_subtrees(self, variable: Variable) -> bool:
        subtrees = self.rows[variable].subtrees
        return subtrees is not None and bool(np.bincount(subtrees[subtrees >= 0]).max(initial=0) > 1)

    def _bind(self, frame: Frame, variable: Variable, rows: Ints) -> None:
        frame.rows[rows_of(variable)] = rows
        frame.rows[variable] = np.append(self.rows[variable].subtree_numbers(), -1)[rows]

    def _frame(self, variable: Variable, above: Sequence[Variable] = ()) -> Frame:
        """All rows of a variable, each with the one row that it lies below in those `above`."""
        frame = Frame(len(self.rows[variable]), {})
        self._bind(frame, variable, rows := np.arange(frame.size))
        for lower in reversed(self._below(above[0], variable)) if above else ():
            link = self._link(lower)
            rows = link.keys.expanded(link.parents_by_key).firsts()[rows]
            self._bind(frame, self.variables[link.parent], rows)
        return frame

    def start(self) -> Frame:
        """All records."""
        return self._frame(self.variables[0])

    def _where_present(self, request: Derived) -> Term:
        is_guarded = isinstance(request.term, Either) or not self.rows[request.variable].empties
        return request.term if is_guarded else Either(request.variable, request.term, None)

    def _aggregate(self, aggregate: Aggregate) -> Cells:
        evaluator, frame = self._evaluator(), self._frame(aggregate.home, aggregate.context)
        *between, lowest = self._below(aggregate.home, aggregate.ranged[-1])
        if aggregate.home != self.variables[0] and aggregate.reduction.total is not Total.ANY:
            self._report_single_partners(aggregate)
        if len(aggregate.ranged) > 1 or (between and self._repeats_subtrees(lowest)):
            choices = self._choices_in(aggregate, frame)
            matches = Matches.by_key(np.arange(frame.size), choices.rows[rows_of(aggregate.home)], frame.size)
            return evaluator.total(aggregate.reduction, matches, choices)
        links = [self._link(variable) for variable in (*between, lowest)]
        own = links[0].parent_keys
        for upper, lower in pairwise(links):
            own = own.then(upper.keys.transposed().then(lower.parent_keys))
        matches = Matches(own, links[-1].keys, meet_once=not between and links[0].meets_once).only(
            self.rows[lowest].subtree_numbers() >= 0
        )
        return evaluator.reduced(aggregate.reduction, matches, frame, rows_of(lowest))

    def _report_single_partners(self, aggregate: Aggregate) -> None:
        """Whoever adds up one thing may have meant the variable further up."""
        home, top = aggregate.home.name, aggregate.ranged[0].name
        if all(self._link(variable).is_to_one() for variable in aggregate.ranged):
            advice = f"To range over all {home}, mention that too: put `{home} ! ` before {top}."
            self._run.note(f"{aggregate.text} is a value of each {home}, and none has several {top}. {advice}")

    def _choices_in(self, aggregate: Aggregate, frame: Frame) -> Frame:
        choices = self.choices(frame, aggregate.home, aggregate.ranged, "an aggregate over several variables")
        return choices.take(np.flatnonzero(choices.rows[aggregate.ranged[0]] >= 0))

    def _addresses(self, identity: Identity) -> Column:
        subtrees = np.arange(self._corpus.size(identity.variable))
        places = self._corpus.locator(identity.variable).places(subtrees, self._run)
        files, paths = (in_one_piece(places[name]).cast(pa.large_string()) for name in ("file", "path"))
        return Column.verbatim(np.arange(len(subtrees) + 1), joined(files, paths))


def _distinct(frame: Frame, variables: Sequence[Variable]) -> Frame:
    combined, count = np.zeros(frame.size, np.int64), 0
    for variable in variables:
        combined, distinct = renumbered(combined.astype(np.int64) << 32 | frame.rows[variable] + 1)
        count = len(distinct)
    return frame.take(np.sort(examples_of(combined, count)))


def _with_groups(rows: Sequence[Rows], group_by: ColumnRequest) -> list[Rows]:
    """A group stands where its first subtree does."""
    first, values = rows[0], rows[0].column(group_by).unpacked().cells
    if values.longest() > 1:
        values = Ragged.union([values])
        for row in np.flatnonzero(values.lengths() > 1)[:1]:
            raise first.error(group_by, row, EvaluationError(SEVERAL_VALUES))
    groups, distinct = renumbered(values.values)
    parent_keys, keys = (Ragged.from_singles(numbers, len(distinct)) for numbers in (np.arange(len(distinct)), groups))
    firsts = first.subtree_numbers()[np.unique(groups, return_index=True)[1]]
    later = (replace(own, link=own.link and replace(own.link, parent=own.link.parent + 1)) for own in rows[1:])
    return [
        Rows(Node(first.node.variable), first.corpus, firsts),
        replace(first, link=Link(0, parent_keys, keys, -1)),
        *later,
    ]
