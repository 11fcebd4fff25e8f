"""Evaluates the commonest expressions on whole columns, where elementpath would take one value at a time.

It only gives what elementpath is sure to give. On anything else, be it a function, a text that is no number, or
several values where one is needed, it raises `NotFastError`.
"""

import operator
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Mask, text_scalar, to_arrow, to_numpy
from xarframe.columns.decimals import QUOTIENT_PLACES, Decimals, mean, quotient
from xarframe.columns.ragged import Ragged
from xarframe.columns.refinement import Refinement
from xarframe.columns.texts import Column
from xarframe.expressions.column_values import (
    DURATION,
    TIME_TYPES,
    Numbers,
    Times,
    Values,
    chosen,
    column_of,
    or_blank,
    presence,
)
from xarframe.expressions.failures import NotFastError
from xarframe.expressions.plugin_calls import on_columns
from xarframe.expressions.text_functions import TEXT_FUNCTIONS
from xarframe.query.model import Role
from xarframe.query.xpath.functions import Function
from xarframe.query.xpath.meaning import (
    DIVIDE,
    INTEGER_DIVIDE,
    MODULO,
    NUMBER_OR_NAN,
    NUMBERS,
    ROUND,
    SIGNS,
    VALUES,
)
from xarframe.query.xpath.syntax import Expr, Kind, Op

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
_DATE_PARTS = {"year": (0, 4), "month": (5, 7), "day": (8, 10), "hours": (11, 13)}
_TEXTS = (Kind.UNTYPED, Kind.TEXT)

_Wanted = TypeVar("_Wanted")


def constant(expr: Expr) -> str | Decimal | None:
    """The text or the exact number that a literal stands for."""
    if expr.op is not Op.LITERAL:
        return None
    if expr.kind is Kind.TEXT:
        return expr.literal_text()
    return Decimal(expr.name) if expr.kind is Kind.NUMBER and "e" not in expr.name.lower() else None


@dataclass(frozen=True)
class Columnar:
    """The expression's variables are `columns`, which have `size` rows each."""

    columns: Mapping[str, Column]
    size: int
    separator: str
    refinement: Refinement

    def column(self, expr: Expr, role: Role) -> Column:
        if role is Role.TRUTH:
            return Column.from_mask(self._as(np.ndarray, expr))
        if expr.is_call(NUMBERS) and any(column.cells.longest() > 1 for column in self.columns.values()):
            cells, each = self._each(expr)
            return Column(cells.expanded((numbers := column_of(each, role is Role.ITEMS)).cells), numbers.texts)
        values = self._values(expr)
        if role is Role.ITEMS and isinstance(values, pa.LargeStringArray) and expr.kind not in _TEXTS:
            raise NotFastError
        return column_of(values, role is Role.ITEMS)

    def _as(self, kind: type[_Wanted], expr: Expr) -> _Wanted:
        if not isinstance(values := self._values(expr), kind):
            raise NotFastError
        return values

    def _values(self, expr: Expr) -> Values:
        name, args, fixed = expr.name, expr.args, constant(expr)
        if isinstance(fixed, str):
            return pa.repeat(text_scalar(fixed), self.size)
        if fixed is not None:
            return Numbers(Decimals.of([fixed]).take(np.zeros(self.size, np.int32)), np.ones(self.size, bool))
        if expr.op is Op.VARIABLE:
            return self._variable(expr)
        if expr.op is Op.FILTER and args[0].is_form(",") and constant(args[1]) == 1:
            alternatives = map(self._values, reversed(args[0].args))
            return reduce(lambda later, one: chosen(presence(one), one, later), alternatives)
        if expr.function:
            return self._plugin_function(expr.function, args)
        if (expr.op is Op.CALL or name == "||") and name in TEXT_FUNCTIONS:
            return self._text_function(TEXT_FUNCTIONS[name], args)
        if expr.is_form(*_ARITHMETIC):
            return self._calculated(name, *map(self._values, args))
        if expr.is_form(*SIGNS, *SIGNS.values()):
            return self._compared(name, *args)
        if expr.is_form("and", "or") or expr.is_call("not"):
            return np.asarray(getattr(np, f"logical_{name}")(*(self._as(np.ndarray, arg) for arg in args)))
        if expr.is_form("if"):
            return chosen(self._as(np.ndarray, args[0]), *map(self._values, args[1:]))
        if expr.is_call("true", "false"):
            return np.full(self.size, name == "true")
        if expr.op is Op.CALL and args:
            return self._function(expr)
        raise NotFastError

    def _variable(self, variable: Expr) -> Values:
        column = self.columns[variable.name]
        if variable.kind is Kind.BOOLEAN:
            return column.filled()
        if column.cells.longest() > 1:
            raise NotFastError
        each, firsts = self._items(column, variable.kind), column.cells.firsts()
        return each.take(firsts) if isinstance(each, Numbers | Times) else each.take(to_arrow(firsts, firsts < 0))

    def _items(self, column: Column, kind: Kind) -> Numbers | Times | pa.LargeStringArray:
        """The distinct ones, as `Role.ITEMS` writes them."""
        if kind in _TEXTS:
            return column.texts
        if column.numbers is not None:
            return Numbers(column.numbers, np.ones(len(column.numbers), bool))
        texts = column.texts
        type_, colon, _ = texts[0].as_py().partition(":") if len(texts) else ("", "", "")
        if not colon:
            return self._parsed(texts, ".")
        if pc.starts_with(texts, f"{type_}:").false_count:
            raise NotFastError
        return Times.parse(type_, pc.utf8_slice_codeunits(texts, len(type_) + 1))

    def _each(self, sequence: Expr) -> tuple[Ragged, Values]:
        """For a variable, perhaps converted: its distinct items, and which of them each row has."""
        variable = sequence
        while variable.is_call(NUMBERS, VALUES):
            variable = variable.args[0]
        if variable.op is not Op.VARIABLE or variable.kind is Kind.BOOLEAN:
            raise NotFastError
        column = self.columns[variable.name].compacted()
        singles = replace(column, cells=Ragged.from_singles(np.arange(len(column.texts)), len(column.texts)))
        each = replace(self, columns={variable.name: singles}, size=len(column.texts))._values(sequence)
        return column.cells.only_entries(presence(each)[column.cells.values]), each

    def _parsed(self, texts: pa.LargeStringArray, separator: str) -> Numbers:
        amounts, present = Decimals.parse(or_blank(texts), separator)
        if not all(map(self.refinement.excludes, texts.filter(to_arrow(~present)).drop_null().unique().to_pylist())):
            raise NotFastError
        return Numbers(amounts, present)

    def _numbers(self, expr: Expr, is_strict: bool) -> Values:
        """With the values from documents as numbers."""
        if expr.op is Op.VARIABLE and expr.kind is Kind.UNTYPED:
            cells, texts = self.columns[expr.name].cells, self.columns[expr.name].texts
            if cells.longest() > 1:
                raise NotFastError
            return self._parsed(texts, self.separator).take(cells.firsts())
        if expr.op is Op.FILTER and expr.args[0].is_form(",") and not self.refinement.exclude:
            converted = (Expr(Op.CALL, NUMBERS, (one,)) for one in expr.args[0].args)
            expr = expr.with_args(expr.args[0].with_args(*converted), expr.args[1])
        if not isinstance(values := self._values(expr), Numbers | Times if is_strict else Numbers):
            raise NotFastError
        return values

    def _function(self, call: Expr) -> Values:
        name, first, last = call.name, call.args[0], constant(call.args[-1])
        part, _, type_ = name.partition("-from-")
        if name in (NUMBERS, NUMBER_OR_NAN):
            return self._numbers(first, name == NUMBERS)
        if name in (VALUES, "zero-or-one") or (name == "xs:decimal" and first.kind is Kind.NUMBER):
            return self._values(first)
        if name.startswith("xs:") and name[3:] in TIME_TYPES:
            return Times.parse(name[3:], self._as(pa.LargeStringArray, first))
        if part in _DATE_PARTS and first.is_call(f"xs:{type_}"):
            return self._parsed(pc.utf8_slice_codeunits(self._as(Times, first).texts, *_DATE_PARTS[part]), ".")
        if name in ("sum", "avg", "min", "max", "count", "exists") and len(call.args) == 1:
            return self._aggregate(name, first)
        if name == "string-length":
            lengths = to_numpy(pc.utf8_length(or_blank(self._as(pa.LargeStringArray, first))))
            return Numbers(Decimals(lengths.astype(np.int64), 0), np.ones(self.size, bool))
        if name == DIVIDE:
            return _divided(self._values(first), self._values(call.args[1]), last)
        if name in ("abs", "floor", "ceiling") or (name in (ROUND, INTEGER_DIVIDE, MODULO) and last is not None):
            amounts, present = self._as(Numbers, first)
            return Numbers(_rounded(name, amounts, last), present)
        raise NotFastError

    def _aggregate(self, name: str, sequence: Expr) -> Values:
        is_distinct = name == "count" and sequence.is_call("distinct-values") and len(sequence.args) == 1
        cells, each = self._each(sequence.args[0] if is_distinct else sequence)
        if is_distinct and not isinstance(each, pa.LargeStringArray):
            raise NotFastError
        lengths, everywhere = (Ragged.union([cells]) if is_distinct else cells).lengths(), np.ones(self.size, bool)
        if name in ("count", "exists"):
            return Numbers(Decimals(lengths, 0), everywhere) if name == "count" else lengths > 0
        if name in ("min", "max") and isinstance(each, Numbers | Times):
            units = (each.seconds if isinstance(each, Times) else each).amounts.units
            units, filled = units[cells.values], lengths > 0
            best = (np.minimum if name == "min" else np.maximum).reduceat(units, cells.offsets[:-1][filled])
            # Of equal items the first is taken, as their zones may differ.
            return each.take(cells.only_entries(units == np.repeat(best, lengths[filled])).firsts())
        if not isinstance(each, Numbers):
            raise NotFastError
        sums = each.amounts.take(cells.values).sums(cells.owners(), self.size)
        if name == "sum":
            return Numbers(sums, everywhere)
        return Numbers(Decimals.of(list(map(mean, sums.listed(), np.maximum(lengths, 1).tolist()))), lengths > 0)

    def _text_function(self, function: Function, args: tuple[Expr, ...]) -> Values:
        """An absent argument counts as an empty text, and later ones are handed over as constants if they are."""
        given = [
            fixed if index and fixed is not None else or_blank(self._as(pa.LargeStringArray, arg))
            for index, (arg, fixed) in enumerate(zip(args, map(constant, args), strict=True))
        ]
        assert function.on_columns is not None
        answer = function.on_columns(*given)
        return to_numpy(answer) if pa.types.is_boolean(answer.type) else answer

    def _plugin_function(self, function: Function, args: tuple[Expr, ...]) -> Values:
        if function.on_columns is None:
            raise NotFastError
        answer = on_columns(function, [self._as(pa.LargeStringArray, arg) for arg in args])
        if pa.types.is_integer(answer.type):
            return self._parsed(answer.cast(pa.large_string()), ".")
        if not pa.types.is_boolean(answer.type):
            return answer
        if answer.null_count:  # a mask cannot tell absent from false
            raise NotFastError
        return to_numpy(answer)

    def _calculated(self, sign: str, one: Values, other: Values | None = None) -> Values:
        if isinstance(one, Numbers) and other is None:
            return one._replace(amounts=-one.amounts) if sign == "-" else one
        if isinstance(one, Numbers) and isinstance(other, Numbers):
            return Numbers(_ARITHMETIC[sign](one.amounts, other.amounts), one.present & other.present)
        if isinstance(one, Times) and isinstance(other, Times) and one.type == other.type and sign == "-":
            left, right = one.seconds, other.seconds
            return Times(DURATION, Numbers(left.amounts - right.amounts, left.present & right.present))
        raise NotFastError

    def _compared(self, sign: str, left: Expr, right: Expr) -> Mask:
        options = right.args if right.is_form(",") else (right,)
        if sign in SIGNS and all(option.op is Op.LITERAL for option in options):
            with suppress(NotFastError):  # one of a row's many values may meet one of the constants
                cells, each = self._each(left)
                constants = map(replace(self, size=cells.width)._values, options)
                return cells.rows_with(np.logical_or.reduce([holds(SIGNS[sign], each, one) for one in constants]))
        one, other = self._values(left), self._values(right)
        if sign not in SIGNS and not (presence(one) & presence(other)).all():  # then `eq` gives nothing, not false
            raise NotFastError
        return holds(SIGNS.get(sign, sign), one, other)


def holds(comparison: str, one: Values, other: Values) -> Mask:
    if isinstance(one, Times) and isinstance(other, Times) and one.type == other.type:
        one, other = one.seconds, other.seconds
    if isinstance(one, Numbers) and isinstance(other, Numbers):
        passes = getattr(np, _COMPARISONS[comparison])((one.amounts - other.amounts).units, 0)
    elif isinstance(one, pa.LargeStringArray) and isinstance(other, pa.LargeStringArray):
        passes = to_numpy(getattr(pc, _COMPARISONS[comparison])(one, other))
    else:
        raise NotFastError
    return np.asarray(passes & presence(one) & presence(other), bool)


def _divided(one: Values, other: Values, fixed: str | Decimal | None) -> Numbers:
    """`fixed` is the divisor, if that is a constant."""
    if isinstance(one, Times) and isinstance(other, Times) and one.type == other.type == DURATION:
        one, other = one.seconds, other.seconds
    if not (isinstance(one, Numbers) and isinstance(other, Numbers)):
        raise NotFastError
    present = one.present & other.present
    if (present & (other.amounts.units == 0)).any():
        raise NotFastError
    if isinstance(fixed, Decimal) and fixed and (inverse := 10**QUOTIENT_PLACES / Fraction(fixed)).denominator == 1:
        quotients = one.amounts * Decimals.of([Decimal(f"{inverse}e-{QUOTIENT_PLACES}")])
        if quotients.largest_unit() < 10**QUOTIENT_PLACES:  # a longer one is rounded
            return Numbers(quotients, present)
    pairs = zip(one.amounts.listed(), other.amounts.listed(), strict=True)
    return Numbers(Decimals.of([quotient(dividend, divisor or 1) for dividend, divisor in pairs]), present)


def _rounded(name: str, amounts: Decimals, by: str | Decimal | None) -> Decimals:
    """`by` is the constant divisor, or the places to round to."""
    if name in ("abs", "floor", "ceiling"):
        return abs(amounts) if name == "abs" else amounts.floor() if name == "floor" else -(-amounts).floor()
    if not isinstance(by, Decimal) or by.as_tuple().exponent not in range(-QUOTIENT_PLACES, 1):
        raise NotFastError
    if name == ROUND and by.as_tuple().exponent == 0 and by <= QUOTIENT_PLACES:
        return (amounts + Decimals.of([Decimal(5).scaleb(-int(by) - 1)])).floor(int(by))
    if name in (INTEGER_DIVIDE, MODULO) and by:
        quotients = amounts.whole_quotients(divisor := Decimals.of([by]))
        return quotients if name == INTEGER_DIVIDE else amounts - quotients * divisor
    raise NotFastError
