"""Evaluates the commonest expressions on whole columns, where elementpath would take one value at a time.

It only gives what elementpath is sure to give. On anything else, be it a function, a text that is no number, or
several values in a cell, it raises `NotFastError`.
"""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Mask, offsets_of, text_scalar, to_arrow, to_numpy, to_texts
from xarframe.columns.decimals import Decimals
from xarframe.columns.refinement import Refinement
from xarframe.columns.texts import Column
from xarframe.expressions.failures import NotFastError
from xarframe.expressions.plugin_calls import on_columns
from xarframe.expressions.text_functions import DATE_PARTS, TEXT_FUNCTIONS, date_part
from xarframe.query.model import Role
from xarframe.query.xpath.functions import Function
from xarframe.query.xpath.meaning import DIVIDE, INTEGER_DIVIDE, MODULO, NUMBER_OR_NAN, NUMBERS, ROUND
from xarframe.query.xpath.syntax import Expr, Kind, Op

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
ON_TEXTS = {
    "=": pc.equal,
    "!=": pc.not_equal,
    "<": pc.less,
    "<=": pc.less_equal,
    ">": pc.greater,
    ">=": pc.greater_equal,
}
_ON_NUMBERS = dict(
    zip(ON_TEXTS, (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal), strict=True)
)

_EXACT_QUOTIENT = 10**18  # a longer one is rounded
_MOST_PLACES = 18


class _Numbers(NamedTuple):
    amounts: Decimals
    present: Mask


_Values: TypeAlias = _Numbers | pa.LargeStringArray | np.ndarray  # texts are null where absent; arrays are booleans
_Wanted = TypeVar("_Wanted")


def constant(expr: Expr) -> str | Decimal | None:
    """The text or the exact number that a literal stands for."""
    if expr.op is not Op.LITERAL:
        return None
    if expr.kind is Kind.TEXT:
        return expr.literal_text()
    return Decimal(expr.name) if re.fullmatch(r"[\d.]+", expr.name) else None


def compared(sign: str, left: Decimals, right: Decimals) -> Mask:
    return np.asarray(_ON_NUMBERS[sign]((left - right).units, 0), bool)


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
        values = self._values(expr)
        if isinstance(values, _Numbers):
            return Column.from_texts(offsets_of(values.present), values.amounts.take(values.present).texts())
        if isinstance(values, np.ndarray):
            values = to_texts(["false", "true"]).take(to_arrow(values.view(np.int8)))
        return Column.from_texts(np.arange(self.size + 1), pc.coalesce(values, text_scalar("")))

    def _as(self, kind: type[_Wanted], expr: Expr) -> _Wanted:
        if not isinstance(values := self._values(expr), kind):
            raise NotFastError
        return values

    def _values(self, expr: Expr) -> _Values:
        name, args, fixed = expr.name, expr.args, constant(expr)
        if isinstance(fixed, str):
            return pa.repeat(text_scalar(fixed), self.size)
        if fixed is not None:
            return _Numbers(Decimals.of([fixed]).take(np.zeros(self.size, np.int32)), np.ones(self.size, bool))
        if expr.op is Op.VARIABLE:
            return self._variable(expr)
        if expr.function:
            return self._plugin_function(expr.function, args)
        if expr.op is Op.CALL and expr.kind is Kind.NUMBER and (numbers := self._number_function(name, args)):
            return numbers
        if (expr.op is Op.CALL or name == "||") and name in TEXT_FUNCTIONS:
            return self._text_function(TEXT_FUNCTIONS[name], args)
        if expr.is_form(*ARITHMETIC):
            left, *right = (self._as(_Numbers, arg) for arg in args)
            if not right:
                return left._replace(amounts=-left.amounts) if name == "-" else left
            return _Numbers(ARITHMETIC[name](left.amounts, right[0].amounts), left.present & right[0].present)
        if expr.is_form(*ON_TEXTS):
            return self._compared(name, *args)
        if expr.is_form("and", "or") or expr.is_call("not"):
            return np.asarray(getattr(np, f"logical_{name}")(*(self._as(np.ndarray, arg) for arg in args)))
        if expr.is_form("if"):
            return self._chosen(self._as(np.ndarray, args[0]), *args[1:])
        raise NotFastError

    def _variable(self, variable: Expr) -> _Values:
        column = self.columns[variable.name]
        if variable.kind is Kind.BOOLEAN:
            return column.cells.rows_with(to_numpy(pc.equal(column.texts, text_scalar("true"))))
        if column.cells.longest() > 1 or variable.kind not in (Kind.UNTYPED, Kind.TEXT, Kind.NUMBER):
            raise NotFastError
        texts = column.texts.take(to_arrow(firsts := column.cells.firsts(), firsts < 0))
        return self._parsed(texts, ".") if variable.kind is Kind.NUMBER else texts

    def _parsed(self, texts: pa.LargeStringArray, separator: str) -> _Numbers:
        amounts, present = Decimals.parse(pc.coalesce(texts, text_scalar("")), separator)
        if not all(map(self.refinement.excludes, texts.filter(to_arrow(~present)).drop_null().unique().to_pylist())):
            raise NotFastError
        return _Numbers(amounts, present)

    def _number_function(self, name: str, args: tuple[Expr, ...]) -> _Numbers | None:
        first, last = (args[0], constant(args[-1])) if args else (None, None)
        if first is None:
            return None
        if name in (NUMBERS, NUMBER_OR_NAN) and first.op is Op.VARIABLE and first.kind is Kind.UNTYPED:
            return self._parsed(self._as(pa.LargeStringArray, first), self.separator)
        if name in (NUMBER_OR_NAN, "xs:decimal") and first.kind is Kind.NUMBER:
            return self._as(_Numbers, first)
        if name in ("sum", "min", "max") and len(args) == 1 and first.is_call(NUMBERS):
            return self._aggregate(name, first.args[0])
        if name in DATE_PARTS and first.is_call(f"xs:{name.rpartition('-')[2]}"):
            return self._parsed(date_part(name, self._as(pa.LargeStringArray, first.args[0])), ".")
        if name == "string-length":
            lengths = to_numpy(pc.utf8_length(pc.coalesce(self._as(pa.LargeStringArray, first), text_scalar(""))))
            return _Numbers(Decimals(lengths, 0), np.ones(self.size, bool))
        if name in ("abs", "floor", "ceiling") or (
            name in (ROUND, DIVIDE, INTEGER_DIVIDE, MODULO) and last is not None
        ):
            amounts, present = self._as(_Numbers, first)
            return _Numbers(_rounded_or_divided(name, amounts, last), present)
        return None

    def _aggregate(self, name: str, variable: Expr) -> _Numbers:
        if variable.op is not Op.VARIABLE or variable.kind is not Kind.UNTYPED:
            raise NotFastError
        column = self.columns[variable.name]
        amounts, is_number = self._parsed(column.texts, self.separator)
        cells = column.cells.only_entries(is_number[column.cells.values])
        each, present = amounts.take(cells.values), cells.lengths() > 0
        if name == "sum":
            return _Numbers(each.sums(cells.owners(), self.size), np.ones(self.size, bool))
        units = np.zeros(self.size, each.units.dtype)
        units[present] = (np.minimum if name == "min" else np.maximum).reduceat(each.units, cells.offsets[:-1][present])
        return _Numbers(Decimals(units, each.scale), present)

    def _text_function(self, function: Function, args: tuple[Expr, ...]) -> _Values:
        """An absent argument counts as an empty text, and later ones are handed over as constants if they are."""
        given = [
            fixed if index and fixed is not None else pc.coalesce(self._as(pa.LargeStringArray, arg), text_scalar(""))
            for index, (arg, fixed) in enumerate(zip(args, map(constant, args), strict=True))
        ]
        assert function.on_columns is not None
        answer = function.on_columns(*given)
        return to_numpy(answer) if pa.types.is_boolean(answer.type) else answer

    def _plugin_function(self, function: Function, args: tuple[Expr, ...]) -> _Values:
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

    def _compared(self, sign: str, left: Expr, right: Expr) -> Mask:
        one = self._values(left)
        if isinstance(one, _Numbers):
            other = self._as(_Numbers, right)
            return compared(sign, one.amounts, other.amounts) & one.present & other.present
        if not isinstance(one, pa.LargeStringArray):
            raise NotFastError
        holds = ON_TEXTS[sign](one, self._as(pa.LargeStringArray, right))
        return np.asarray(to_numpy(holds) & to_numpy(holds.is_valid()))

    def _chosen(self, condition: Mask, if_so: Expr, if_not: Expr) -> _Values:
        one = self._values(if_so)
        if isinstance(one, _Numbers):
            other = self._as(_Numbers, if_not)
            kept, dropped = Decimals(condition.astype(np.int64), 0), Decimals((~condition).astype(np.int64), 0)
            return _Numbers(
                one.amounts * kept + other.amounts * dropped, np.where(condition, one.present, other.present)
            )
        if isinstance(one, np.ndarray):
            return np.where(condition, one, self._as(np.ndarray, if_not))
        return pc.if_else(to_arrow(condition), one, self._as(pa.LargeStringArray, if_not))


def _rounded_or_divided(name: str, amounts: Decimals, by: str | Decimal | None) -> Decimals:
    """`by` is the constant divisor, or the places to round to."""
    if name in ("abs", "floor", "ceiling"):
        return abs(amounts) if name == "abs" else amounts.floor() if name == "floor" else -(-amounts).floor()
    if not isinstance(by, Decimal) or by.as_tuple().exponent not in range(-_MOST_PLACES, 1):
        raise NotFastError
    if name == ROUND and by.as_tuple().exponent == 0 and by <= _MOST_PLACES:
        return (amounts + Decimals.of([Decimal(5).scaleb(-int(by) - 1)])).floor(int(by))
    if name in (INTEGER_DIVIDE, MODULO) and by:
        quotients = amounts.whole_quotients(divisor := Decimals.of([by]))
        return quotients if name == INTEGER_DIVIDE else amounts - quotients * divisor
    if name == DIVIDE and by and (inverse := 10**_MOST_PLACES / Fraction(by)).denominator == 1:
        quotients = amounts * Decimals.of([Decimal(f"{inverse}e-{_MOST_PLACES}")])
        if quotients.largest_unit() < _EXACT_QUOTIENT:
            return quotients
    raise NotFastError
