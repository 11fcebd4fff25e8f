"""Assertions in XPath, and the sentences that give their figures."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from xarframe.plugin import Ints
from xarframe.plugin.exporting import AGGREGATES, CONTEXT, NUMBER_OR_NAN, NUMBERS, VALUES, Expr, Kind, Op, parse_number
from xarframe.plugin.nodes import Batch, Expression, nearest
from xarframe_expectations.rules.base import Rule, Scope, Tally, Violation, label, nodes_read, shown, values_at

_BOUNDS = {">=": "at least", ">": "above", "<=": "at most", "<": "below"}
_BOUNDS_IN_ORDER = {">=": "no earlier than", ">": "later than", "<=": "no later than", "<": "earlier than"}
_TYPES = {"integer": "whole number", "decimal": "number", "dateTime": "date and time", "boolean": "truth value"}
_MOST_KINDS, _MOST_CODES_SHOWN = 20, 8


class Assertion(Rule):
    """With `needs_values`, it applies only where each of its `fields` has one value."""

    def __init__(self, scope: Scope, test: Expression, needs_values: bool = False) -> None:
        super().__init__(scope)
        self.test, self.needs_values = test, needs_values
        self.vouches = _equation(test.expr) is not None and not test.on_own_value

    def claim(self) -> str:
        return self.test.text + ", if present" * self.needs_values

    def expressions(self) -> list[Expression]:
        return [self.test, *super().expressions()]

    @cached_property
    def fields(self) -> list[Expression]:
        """The paths whose values it reads, outside aggregates."""

        def found(part: Expr) -> Iterator[Expr]:
            if part.is_call(VALUES) and part.args[0].kind is Kind.NODE:
                yield part.args[0]
            elif not part.is_call(*AGGREGATES) and not part.binds:
                yield from (path for n, arg in enumerate(part.args) if part.shares_focus(n) for path in found(arg))

        return [self.selector.values(path) for path in dict.fromkeys(found(self.test.expr))]

    def tally(self, batch: Batch) -> Tally:
        matches, rows = self._exceptions(batch)
        kinds = Counter[str]()
        if len(rows) and self.test.on_own_value:  # which values they are, as far as a learner could allow them
            column = batch.evaluate(self.selector.values(".")).take(rows)
            counts = column.cells.frequencies()
            kinds.update({column.texts[code].as_py(): int(counts[code]) for code in counts.nonzero()[0][:_MOST_KINDS]})
        return Tally(matches, len(rows), kinds)

    def explain(self, batch: Batch, details: Any) -> Iterator[Violation]:
        nodes, parts = batch.select(self.selector), [*map(self._part, _conjuncts(self.test.expr))]
        holds = [batch.evaluate(part).filled() for part in parts]
        has_failed = np.zeros(len(nodes), bool)
        has_failed[batch.evaluate(self.test).faulty] = True
        for row in self._exceptions(batch)[1].tolist():
            part = next((part for part, own in zip(parts, holds, strict=True) if not own[row]), self.test)
            node, suspects = int(nodes[row]), nodes_read(batch, part, row)
            if part.on_own_value:
                reason, suggestion = self._about_value(batch, part, row)
            else:
                reason, suggestion = self._about_fields(batch, part, row, bool(has_failed[row]))
            if condition := self.scope.condition:
                reason = f"as {condition.text}, {reason}"
                suspects = [*(suspects or [node]), *nodes_read(batch, condition, row)]
            yield Violation(self, node, [*dict.fromkeys(suspects)] or [node], reason, None, suggestion)

    def _part(self, expr: Expr) -> Expression:
        return Expression(self.selector, expr, is_condition=True)

    def _exceptions(self, batch: Batch) -> tuple[int, Ints]:
        applies = self.applies(batch)
        for field in self.fields if self.needs_values else ():
            applies &= batch.evaluate(field).cells.lengths() == 1
        rows = np.flatnonzero(applies & ~batch.evaluate(self.test).filled()) if applies.any() else np.empty(0, np.int64)
        return int(applies.sum()), rows

    def _about_value(self, batch: Batch, part: Expression, row: int) -> tuple[str, str | None]:
        name = label(batch, ".", int(batch.select(self.selector)[row]))
        test, values = part.expr, values_at(batch, self.selector.values("."), row)
        if not values:
            return f"{name} is empty; expected {test.text}", None
        start, subject = f"{name} is {shown(*values)}", _bare(test.args[0]) if test.args else test
        if subject != CONTEXT:
            return f"{start}; expected {test.text}", None
        if test.is_form("castable"):
            type_ = test.glue[-1].split()[-1].rpartition(":")[2].rstrip("?")
            return f"{start}, which is no {_TYPES.get(type_, type_)}", None
        if test.is_call("matches"):
            return f"{start}, which does not match {test.args[1].text}", None
        if test.is_form("=") and (codes := _literals(test.args[1])):
            few = ", ".join(map(shown, codes)) if len(codes) <= _MOST_CODES_SHOWN else f"the {len(codes)} codes"
            is_text = test.args[1].kind is Kind.TEXT
            meant = codes if len(codes) == 1 else nearest(values[0], codes, 1, 0.7) if is_text else []
            return f"{start}, which is not {'one of ' * (len(codes) > 1)}{few}", next(iter(meant), None)
        if test.is_form(*_BOUNDS):
            is_no_number = test.args[0].is_call(NUMBERS) and parse_number(values[0].replace(",", ".")) is None
            bound = f"but must be {_BOUNDS[test.name]} {test.args[1].text}"
            return f"{start}, {'which is no number' if is_no_number else bound}", None
        return f"{start}; expected {test.text}", None

    def _about_fields(self, batch: Batch, part: Expression, row: int, has_failed: bool) -> tuple[str, str | None]:
        node = int(batch.select(self.selector)[row])
        if not has_failed and (sides := _equation(part.expr)):
            left, right = (values_at(batch, self.selector.values(side), row) for side in sides)
            if len(left) == len(right) == 1:
                value, name = _spelled_like(right[0], left[0]), label(batch, sides[0].text, node)
                is_sum = sides[1].is_call("sum") and _bare(sides[1].args[0]).kind is Kind.NODE
                other = f"{sides[1].args[0].text} adds up to" if is_sum else f"{sides[1].text} is"
                suggestion = value if sides[0].kind is Kind.NODE else None
                return f"{name} is {shown(left[0])}, but {other} {shown(value)}", suggestion
        if (
            not has_failed
            and part.expr.is_form(*_BOUNDS)
            and all(_field_of(one).kind is Kind.NODE for one in part.expr.args)
        ):
            sides = _field_of(part.expr.args[0]), _field_of(part.expr.args[1])
            left, right = (values_at(batch, self.selector.values(side), row) for side in sides)
            words = (_BOUNDS if part.expr.args[0].kind is Kind.NUMBER else _BOUNDS_IN_ORDER)[part.expr.name]
            return f"{sides[0].text} is {shown(*left)}, but must be {words} {sides[1].text}, {shown(*right)}", None
        figures = []
        for path, steps in {path.text: (path, steps) for path, steps in part.paths()}.values():
            found = batch.table.follow(batch.select(self.selector), steps).row(row)
            if not batch.table.has_elements(found).any():
                values = values_at(batch, self.selector.values(path), row)
                figures.append(
                    f"{label(batch, path.text, node)} is {shown(*values) if values or not len(found) else 'empty'}"
                )
        start = "cannot evaluate" if has_failed else "expected"
        return f"{start} {part.text}" + f", {'as' if has_failed else 'but'} {' and '.join(figures)}" * bool(
            figures
        ), None


def _conjuncts(test: Expr) -> list[Expr]:
    return [part for arg in test.args for part in _conjuncts(arg)] if test.is_form("and") else [test]


def _bare(expr: Expr) -> Expr:
    """Without the conversions that make its meaning explicit."""
    return _bare(expr.args[0]) if expr.is_call(VALUES, NUMBERS) else expr


def _field_of(expr: Expr) -> Expr:
    """Without the conversions that a comparison of two fields needs, either."""
    return _bare(expr.args[0] if expr.is_call("string", NUMBER_OR_NAN, "xs:date", "xs:dateTime", "xs:time") else expr)


def _literals(expr: Expr) -> list[str]:
    if expr.is_form(","):
        parts = list(map(_literals, expr.args))
        return [text for part in parts for text in part] if all(parts) else []
    return [] if expr.op is not Op.LITERAL else [expr.literal_text() if expr.kind is Kind.TEXT else expr.name]


def _equation(test: Expr) -> tuple[Expr, Expr] | None:
    """The sides of `a = b`, or of `abs(a - b) <= c`, unless one is constant."""
    if test.is_form("<=", "<") and test.args[0].is_call("abs") and test.args[0].args[0].is_form("-"):
        test = test.args[0].args[0]
    elif not test.is_form("=", "eq"):
        return None
    if len(test.args) != 2 or Kind.BOOLEAN in (arg.kind for arg in test.args) or any(map(_literals, test.args)):
        return None
    return _bare(test.args[0]), _bare(test.args[1])


def _spelled_like(value: str, model: str) -> str:
    """A computed number with as many decimal places as another."""
    number, point = parse_number(value), "," if "," in model else "."
    if number is not None and point in model and parse_number(model, point) is not None:
        with suppress(ArithmeticError):
            rounded = f"{number:.{len(model.rpartition(point)[2])}f}".replace(".", point)
            return value if rounded == model else rounded
    return value
