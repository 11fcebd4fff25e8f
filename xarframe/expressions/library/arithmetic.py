"""+, -, *, div, idiv, mod and to, on numbers, dates and durations."""

import calendar
import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from xarframe.columns.decimals import quotient
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.atoms import NUMERIC, Float, cast, described, shortest_decimal, type_of
from xarframe.expressions.library.calls import function
from xarframe.expressions.library.times import Duration, Moment
from xarframe.query.xpath.meaning import DIVIDE, INTEGER_DIVIDE, MODULO

_MONTHS, _SECONDS = _SPANS = "yearMonthDuration", "dayTimeDuration"
_SHIFTS = {("dateTime", _MONTHS), ("date", _MONTHS), ("dateTime", _SECONDS), ("date", _SECONDS), ("time", _SECONDS)}
_OPERANDS = ("anyAtomicType!", "anyAtomicType!")


def promoted(*numbers: Any) -> list[Any]:
    """As floats or doubles if one of them is."""
    types = {*map(type_of, numbers)}
    widest = "double" if "double" in types else "float"
    return [cast(number, widest) for number in numbers] if widest in types else list(numbers)


def _are_numbers(*atoms: Any) -> bool:
    return all(type_of(atom) in NUMERIC for atom in atoms)


def _computed(operation: Callable[..., Any], *numbers: Any) -> Any:
    operands = promoted(*numbers)
    if not isinstance(operands[0], float):
        return operation(*operands)
    with np.errstate(all="ignore"):
        return (Float if isinstance(operands[0], Float) else float)(operation(*map(np.float64, operands)))


def _undefined(sign: str, *atoms: Any) -> EvaluationError:
    hint = "; convert text with number()" if any(isinstance(atom, str) for atom in atoms) else ""
    return EvaluationError(f"{sign} cannot be applied to {' and '.join(map(described, atoms))}{hint}")


@function("+", *_OPERANDS)
def add(*atoms: Any) -> Any:
    if _are_numbers(*atoms):
        return _computed(operator.add, *atoms) if len(atoms) == 2 else atoms[0]
    one, other = atoms[0], atoms[-1]
    if len(atoms) == 2 and type_of(one) == type_of(other) in _SPANS:
        return Duration(one.type, one.months + other.months, one.seconds + other.seconds)
    for moment, duration in ((one, other), (other, one)):
        if (type_of(moment), type_of(duration)) in _SHIFTS:
            return _shifted(moment, duration)
    raise _undefined("+", *atoms)


@function("-", *_OPERANDS)
def _subtract(*atoms: Any) -> Any:
    if _are_numbers(*atoms):
        return _computed(operator.sub if len(atoms) == 2 else operator.neg, *atoms)
    types = tuple(map(type_of, atoms))
    if types in _SHIFTS or types in ((_MONTHS, _MONTHS), (_SECONDS, _SECONDS)):
        return add(atoms[0], Duration(types[1], -atoms[1].months, -atoms[1].seconds))
    if types in (("dateTime", "dateTime"), ("date", "date"), ("time", "time")):
        return Duration(_SECONDS, seconds=atoms[0].instant - atoms[1].instant)
    raise _undefined("-", *atoms)


def _shifted(moment: Moment, duration: Duration) -> Moment:
    if duration.type == _SECONDS:
        return moment.shifted(duration.seconds)
    year, month, day = moment.date
    year, month = divmod(year * 12 + month - 1 + duration.months, 12)
    last_day = calendar.monthrange(2000 + year % 400, month + 1)[1]
    return Moment.of(moment.type, year, month + 1, min(day, last_day), moment.clock, moment.zone)


@function("*", *_OPERANDS)
def _multiply(one: Any, other: Any) -> Any:
    if _are_numbers(one, other):
        return _computed(operator.mul, one, other)
    for duration, factor in ((one, other), (other, one)):
        if type_of(duration) in _SPANS and _are_numbers(factor):
            return _scaled(duration, _fraction(factor))
    raise _undefined("*", one, other)


def _fraction(number: Any) -> Fraction:
    if isinstance(number, float) and not math.isfinite(number):
        raise EvaluationError(f"a duration cannot be scaled by {described(number)}")
    return Fraction(shortest_decimal(number) if isinstance(number, float) else number)


def _scaled(duration: Duration, factor: Fraction) -> Duration:
    nanoseconds = int(Fraction(duration.seconds) * factor * 10**9)
    return Duration(duration.type, math.floor(duration.months * factor + Fraction(1, 2)), Decimal(nanoseconds) / 10**9)


@function(DIVIDE, *_OPERANDS)
def divide(dividend: Any, divisor: Any) -> Any:
    if type_of(dividend) in _SPANS and _are_numbers(divisor):
        if not divisor:
            raise EvaluationError("division by zero")
        return _scaled(dividend, Fraction(0) if abs(divisor) == math.inf else 1 / _fraction(divisor))
    if type_of(dividend) == type_of(divisor) in _SPANS:
        dividend, divisor = (span.months or span.seconds for span in (dividend, divisor))
    if not _are_numbers(dividend, divisor):
        raise _undefined("div", dividend, divisor)
    if isinstance(dividend, float) or isinstance(divisor, float):
        return _computed(operator.truediv, dividend, divisor)
    if not divisor:
        return float(dividend) * math.inf
    return quotient(dividend, divisor)


@function(INTEGER_DIVIDE, "numeric!", "numeric!")
def _integer_divide(dividend: Any, divisor: Any) -> int:
    if not divisor:
        raise EvaluationError("division by zero")
    if isinstance(dividend, float) or isinstance(divisor, float):
        return int(cast(divide(dividend, divisor), "integer"))
    return int(Decimal(dividend) // divisor)  # decimals divide towards zero, as XPath does


@function(MODULO, "numeric!", "numeric!")
def _modulo(dividend: Any, divisor: Any) -> Any:
    if isinstance(dividend, float) or isinstance(divisor, float):
        return _computed(np.fmod, dividend, divisor)
    return dividend - _integer_divide(dividend, divisor) * divisor


@function("to", "integer!", "integer!")
def _range(first: int, last: int) -> list[int]:
    return list(range(first, last + 1))


def _in_doubles(operation: Callable[..., Any], *numbers: float) -> float:
    with np.errstate(all="ignore"):
        return float(operation(*numbers))


# Python's math module raises where these give INF or NaN.
_MATH = {"asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "atan2": np.arctan2, "pow": np.power}
_MATH |= {name: getattr(np, name) for name in ("exp", "log", "log10", "sqrt", "sin", "cos", "tan")}
for _name, _operation in _MATH.items():
    function(f"math:{_name}", "double!", "double")(partial(_in_doubles, _operation))
function("math:exp10", "double!")(partial(_in_doubles, np.power, 10.0))
