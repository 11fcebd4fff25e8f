"""A term says how an expression is worked out on whole columns.

Its leaves are column requests. Whatever an expression loops over becomes a hidden variable, with a row for each node.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple, TypeAlias

from xarframe.columns.refinement import Refinement
from xarframe.query.model import ColumnRequest, Role, Variable
from xarframe.query.xpath.syntax import ROOT, Expr, Kind

DOCUMENT = Variable("/", ROOT)  # it stands around each variable that is nested in no other


def lineage(variable: Variable) -> list[Variable]:
    return [DOCUMENT] if variable == DOCUMENT else [DOCUMENT, *variable.lineage()]


def rows_of(variable: Variable) -> Variable:
    """Stands for a variable's rows in the join tree. One subtree may have several of them, or none."""
    return Variable(f"row of {variable.name}", ROOT, variable)


class Formula(NamedTuple):
    """An expression of values alone, which calls its arguments $_0, $_1 and so on."""

    expr: Expr
    kinds: tuple[Kind, ...]
    role: Role
    refinement: Refinement


@dataclass(frozen=True)
class Computed:
    formula: Formula
    parts: tuple["Term", ...]

    @cached_property
    def free(self) -> "Free":
        return _free_in(*self.parts)


@dataclass(frozen=True)
class Position:
    """`position()` or `last()` in the loop over a variable."""

    variable: Variable
    is_last: bool = False


@dataclass(frozen=True)
class Equal:
    """A node passes if its `own` values and the `other` ones share one. That is a join, so no pair is tried."""

    own: "Term"
    other: "Term"


@dataclass(frozen=True)
class Window:
    """The nodes from one position to another pass."""

    first: int
    last: int
    from_end: bool = False


@dataclass(frozen=True)
class Twin:
    """The rows of `variable` on which `marks` holds are another variable's, read through their parent."""

    variable: Variable
    marks: "Term | None" = None


@dataclass(frozen=True)
class Range:
    """The rows of `variable` on an axis from `anchor` that pass the tests, one after another.

    On the axis `descendant` they are those nested in the anchor. Parents and siblings are found through its `twin`.
    Where `guard` holds for a row, the nodes lie in one another, and steps from them would be out of order.
    """

    variable: Variable
    anchor: Variable
    axis: str = "descendant"
    twin: Twin | None = None
    tests: tuple["Test", ...] = ()
    guard: "Term | None" = None

    def terms(self) -> Iterator["Term"]:
        yield from filter(None, (self.twin and self.twin.marks, self.guard))
        for test in self.tests:
            yield from terms_of(test)


class Total(Enum):
    ITEMS = auto()  # all of them, in order
    SUM = auto()
    ANY = auto()
    SOME = auto()  # like ANY, but what fails after the first hit does not count


@dataclass(frozen=True)
class Reduction:
    """What becomes of the values of `body` on some rows. Without a body, each row counts as 1, or as true.

    `adding` is the formula for a sum of other items than exact numbers.
    """

    body: "Term | None"
    total: Total = Total.ITEMS
    adding: Formula | None = None


@dataclass(frozen=True)
class Loop:
    range: Range
    reduction: Reduction

    @cached_property
    def free(self) -> "Free":
        variable, anchor = self.range.variable, self.range.anchor
        inner = _free_in(*self.range.terms(), self.reduction.body)
        bound = {*lineage(variable), variable, Position(variable), Position(variable, True)}
        if self.range.twin:
            bound |= {self.range.twin.variable}
        return frozenset({anchor}) | (inner - bound)


@dataclass(frozen=True)
class Aggregate:
    """For each row of `home`: a reduction over the distinct choices of the variables `ranged`, which lie below it."""

    home: Variable
    ranged: tuple[Variable, ...]  # the topmost first
    reduction: Reduction
    context: tuple[Variable, ...]  # the variables above these that the body mentions
    text: str = field(compare=False)

    @property
    def variable(self) -> Variable:
        return rows_of(self.home)


@dataclass(frozen=True)
class Identity:
    """Tells a variable's subtrees apart: by their number or, to compare with another path's, by their address."""

    variable: Variable
    by_address: bool


@dataclass(frozen=True)
class Either:
    """`absent` is for the rows in which a variable is empty."""

    variable: Variable
    present: "Term"
    absent: "Term | None"


Leaf: TypeAlias = ColumnRequest | Aggregate | Identity
Term: TypeAlias = Leaf | Computed | Position | Loop | Either
Test: TypeAlias = Term | Equal | Window
Free: TypeAlias = frozenset[Variable | Position]


@dataclass(frozen=True)
class Derived(ColumnRequest):
    """A request that no single subtree can answer. Its column is worked out after the joins.

    `above` are the variables that it needs beside its own, and which that is not nested in.
    """

    term: Term = field(kw_only=True)
    above: tuple[Variable, ...] = field(kw_only=True, default=())

    def needs(self) -> Iterator[Variable | ColumnRequest]:
        return needs_of(self.term)


def stage_of(condition: ColumnRequest) -> int:
    """Conditions on one subtree come first, then those along a chain. Aggregates see the rows that these leave."""
    if not isinstance(condition, Derived):
        return 0
    return 2 if any(isinstance(term, Aggregate) for term in walk(condition.term)) else 1


def terms_of(test: Test) -> tuple[Term, ...]:
    if isinstance(test, Window):
        return ()
    return (test.own, test.other) if isinstance(test, Equal) else (test,)


def needs_pairs(test: Test, variable: Variable) -> bool:
    """Whether it depends on more than the row of the variable that it tests, and is no join."""
    return any(not free_in(term) <= {*lineage(variable)} for term in terms_of(test)[:1])


def walk(term: Term | None) -> Iterator[Term]:
    """The term and all that it is made of."""
    if term is None:
        return
    yield term
    match term:
        case Computed():
            inner: tuple[Term | None, ...] = term.parts
        case Loop():
            inner = (*term.range.terms(), term.reduction.body)
        case Aggregate():
            inner = (term.reduction.body,)
        case Either():
            inner = (term.present, term.absent)
        case _:
            inner = ()
    for part in inner:
        yield from walk(part)


def needs_of(term: Term) -> Iterator[Variable | ColumnRequest]:
    """What must be read for a term. Each variable comes after those that it is nested in."""
    for part in walk(term):
        if isinstance(part, ColumnRequest):
            yield from lineage(part.variable)[1:]
            yield part
        elif isinstance(part, Loop):
            yield from lineage(part.range.variable)[1:]
            yield from part.range.twin.variable.lineage() if part.range.twin else ()


def free_in(term: Term) -> Free:
    """What must be known about a row to work the term out there."""
    match term:
        case Computed() | Loop():
            return term.free
        case Position():
            return frozenset({term})
        case Either():
            return _free_in(term.present, term.absent) | {term.variable}
    return frozenset({term.variable})


def _free_in(*terms: Term | None) -> Free:
    return frozenset().union(*(free_in(term) for term in terms if term))
