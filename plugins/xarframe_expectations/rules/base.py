"""What all kinds of rule share."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from xarframe.plugin import Ints, Mask, quoted
from xarframe.plugin.exporting import Expr, parse_number
from xarframe.plugin.nodes import Batch, Expression, NodeReader, NodeTable, Place, Selector

Number = tuple[int, int]  # of a batch

_MOST_VALUES_SHOWN = 4


class Scope(NamedTuple):
    """The nodes that a rule speaks of, where it was written, and the keys that any entry may have."""

    selector: Selector
    place: Place | None = None
    skips_empty: bool = False
    may_be_absent: bool = False
    condition: Expression | None = None
    tolerated: Fraction = Fraction(0)
    message: str = ""


class Tally(NamedTuple):
    """Of one batch. `kinds` counts the exceptions by kind, and `rest` is what only all batches together can judge."""

    matches: int
    exceptions: int = 0
    kinds: Mapping[Any, int] = {}
    rest: Any = None


@dataclass
class Verdict:
    """Of all batches. `details` has an entry for each batch with exceptions, for `Rule.explain`."""

    matches: int = 0
    exceptions: int = 0
    kinds: Counter[Any] = field(default_factory=Counter)
    details: dict[Number, Any] = field(default_factory=dict)


class Violation(NamedTuple):
    """One of the `suspects` is at fault, likeliest the first. With only one, there is no doubt.

    `child` is the parent and the name of a node that is missing or should not be there.
    `suggestion` is a value for the first suspect or, with `absent`, for that path below it.
    """

    rule: "Rule"
    context: int
    suspects: Sequence[int]
    reason: str
    child: tuple[int, str] | None = None
    suggestion: str | None = None
    absent: str = ""
    confidence: float = 1


class Rule(ABC):
    number = 0
    vouches = False  # whether it speaks for the values that it reads, where it holds

    def __init__(self, scope: Scope) -> None:
        self.scope, self.selector = scope, scope.selector

    @abstractmethod
    def claim(self) -> str:
        """What it says of each node."""

    @abstractmethod
    def tally(self, batch: Batch) -> Tally: ...

    @abstractmethod
    def explain(self, batch: Batch, details: Any) -> Iterator[Violation]: ...

    def statement(self) -> str:
        condition = f"if {self.scope.condition.text} then " if self.scope.condition else ""
        return f"{self.selector.text}: {condition}{self.claim()}"

    def expressions(self) -> list[Expression]:
        return [self.scope.condition] if self.scope.condition else []

    def needs(self) -> list[Selector | Expression]:
        """What no cut may go through."""
        return [self.selector, *self.expressions()]

    def settle(self, tallies: Mapping[Number, Tally], reader: NodeReader) -> Verdict:
        verdict = Verdict()
        for number, tally in tallies.items():
            verdict.matches += tally.matches
            verdict.exceptions += tally.exceptions
            verdict.kinds.update(tally.kinds)
            verdict.details |= {number: None} if tally.exceptions else {}
        return verdict

    def applies(self, batch: Batch) -> Mask:
        """To which of the selector's nodes. A condition that cannot be evaluated counts as met, to hide nothing."""
        nodes = batch.select(self.selector)
        applies = np.ones(len(nodes), bool)
        if self.scope.skips_empty:
            applies = ~batch.table.is_empty(nodes) | is_cut(batch.table, nodes)
        if len(batch.table.reopened) and self.selector.steps and self.selector.steps[-1].axis == "attribute":
            applies &= ~np.isin(batch.table.parents[nodes], batch.table.reopened)  # an earlier batch had them
        if self.scope.condition:
            column = batch.evaluate(self.scope.condition)
            is_met = column.filled()
            is_met[column.faulty] = True
            applies &= is_met
        return applies

    @cached_property
    def paths(self) -> list[tuple[Expr, tuple[Expr, ...]]]:
        """Those that it reads from its nodes, each with its plain steps."""
        own = (expression for expression in self.expressions() if expression.selector == self.selector)
        return list({part.text: (part, steps) for expression in own for part, steps in expression.paths()}.values())

    @cached_property
    def names(self) -> set[str]:
        return {local_name(test) for _, steps in self.paths for step in steps for test in step.tests()}


def is_cut(table: NodeTable, nodes: Ints) -> Mask:
    """Whether they lie partly in other batches."""
    mask = np.zeros(len(nodes), bool)
    for node in {*table.reopened.tolist(), *table.left_open.tolist()}:
        mask |= nodes == node
    return mask


def local_name(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2].lstrip("@")


def nodes_read(batch: Batch, expression: Expression, row: int) -> list[int]:
    """The nodes that an expression may have read for one row, from left to right."""
    nodes = batch.select(expression.selector)
    return [node for _, steps in expression.paths() for node in batch.table.follow(nodes, steps).row(row).tolist()]


def values_at(batch: Batch, expression: Expression, row: int) -> list[str]:
    column = batch.evaluate(expression)
    return [column.texts[code].as_py() for code in column.cells.row(row).tolist()]


def shown(*values: str) -> str:
    """Values as they stand in a sentence."""
    texts = [value if parse_number(value) is not None else quoted(value) for value in values[:_MOST_VALUES_SHOWN]]
    return ", ".join(texts + ["..."] * (len(values) > len(texts))) or "absent"


def label(batch: Batch, text: str, node: int) -> str:
    """What to call a field of a node."""
    return batch.table.path(node).written if text == "." else text
