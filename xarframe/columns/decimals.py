"""Exact decimal numbers, one at a time and in whole columns."""

import decimal
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xarframe.columns.arrays import Ints, Mask, joined, text_parts, to_arrow, to_numpy, to_texts

EXACT = decimal.Context(prec=4000)  # holds any sum or product of a few numbers that we accept
QUOTIENT_PLACES = 18
_INT64_SAFE = 1 << 62
_FLOAT_SAFE = 1 << 50  # below this, a decimal comes back whole from the nearest double
_FLOAT_DIGITS = 15


def _number_pattern(separator: str) -> str:
    point = re.escape(separator)
    return rf"^[+-]?([0-9]{{1,400}}({point}[0-9]{{0,400}})?|{point}[0-9]{{1,400}})([eE][+-]?0*[0-9]{{1,3}})?$"


_NUMBER = {separator: re.compile(_number_pattern(separator)) for separator in ".,"}


def parse_number(text: str, separator: str = ".") -> Decimal | None:
    return Decimal(text.replace(separator, ".")) if _NUMBER[separator].match(text) else None


def number_text(number: Decimal) -> str:
    """The one spelling of a number: no exponent, no trailing zeros."""
    return format(number.normalize(EXACT), "f") if number else "0"


def quotient(dividend: Decimal | int, divisor: Decimal | int) -> Decimal:
    """With all its whole digits, and at least `QUOTIENT_PLACES` significant ones."""
    whole_digits = max(0, Decimal(dividend).adjusted() - Decimal(divisor).adjusted() + 1)
    return _with_digits(whole_digits + QUOTIENT_PLACES).divide(dividend, divisor)


def mean(total: Decimal | int, count: int) -> Decimal:
    whole = abs(int(total)) // count
    return _with_digits((Decimal(whole).adjusted() + 1) * (whole > 0) + QUOTIENT_PLACES).divide(total, count)


@lru_cache(maxsize=256)
def _with_digits(digits: int) -> decimal.Context:
    return decimal.Context(prec=digits)


@dataclass(frozen=True)
class Decimals:
    """The numbers `units / 10 ** scale`. Units are int64 where they fit, and Python integers otherwise."""

    units: NDArray[Any]
    scale: int

    @staticmethod
    def parse(texts: pa.LargeStringArray, separator: str = ".") -> tuple["Decimals", Mask]:
        """The numbers that the texts spell, with 0 for other texts, and which texts are numbers."""
        pattern = _NUMBER[separator].pattern
        if to_numpy(pc.binary_length(texts)).max(initial=0) <= 400:  # RE2 takes 2 ms to compile such counts
            pattern = pattern.replace("{1,400}", "+").replace("{0,400}", "*")
        valid = pc.match_substring_regex(texts, pattern)
        numbers = texts.filter(valid) if valid.false_count else texts
        numbers = numbers if separator == "." else pc.replace_substring(numbers, separator, ".")
        parsed = _parse_short(numbers) or Decimals.of(list(map(Decimal, numbers.to_pylist())))
        units = np.zeros(len(texts), parsed.units.dtype)
        units[to_numpy(valid)] = parsed.units
        return Decimals(units, parsed.scale), to_numpy(valid)

    @staticmethod
    def of(numbers: list[Decimal]) -> "Decimals":
        scale = max([0, *(-int(number.normalize(EXACT).as_tuple().exponent) for number in numbers)])
        units = np.array([int(number.scaleb(scale, EXACT)) for number in numbers], object)
        return Decimals(units, scale)._widened(1)

    def __len__(self) -> int:
        return len(self.units)

    def __getitem__(self, index: int) -> Decimal:
        return Decimal(int(self.units[index])).scaleb(-self.scale, EXACT)

    def __neg__(self) -> "Decimals":
        return Decimals(-self.units, self.scale)

    def __abs__(self) -> "Decimals":
        return Decimals(np.abs(self.units), self.scale)

    def __add__(self, other: "Decimals") -> "Decimals":
        scale = max(self.scale, other.scale)
        return Decimals(self.rescaled(scale)._widened(2).units + other.rescaled(scale)._widened(2).units, scale)

    def __sub__(self, other: "Decimals") -> "Decimals":
        return self + -other

    def __mul__(self, other: "Decimals") -> "Decimals":
        return Decimals(self._widened(other.largest_unit()).units * other.units, self.scale + other.scale)

    def listed(self) -> list[Decimal]:
        return [Decimal(units).scaleb(-self.scale, EXACT) for units in self.units.tolist()]

    def take(self, indexes: Ints | Mask) -> "Decimals":
        return Decimals(self.units[indexes], self.scale)

    def rescaled(self, scale: int) -> "Decimals":
        factor = 10 ** (scale - self.scale)
        return Decimals(self._widened(factor).units * factor, scale)

    def sums(self, groups: Ints, count: int) -> "Decimals":
        """The total of each of `count` groups."""
        units = self._widened(len(self)).units
        totals = np.zeros(count, units.dtype)
        np.add.at(totals, groups, units)
        return Decimals(totals, self.scale)._widened(1)

    def added_up(self, totals: Callable[[NDArray[Any]], NDArray[Any]]) -> "Decimals":
        """`totals` adds up some of the units for each answer, none of them twice."""
        return Decimals(totals(self._widened(len(self)).units), self.scale)._widened(1)

    def floor(self, places: int = 0) -> "Decimals":
        """Rounded down to so many places after the point."""
        if self.scale <= places:
            return self
        step = 10 ** (self.scale - places)
        return Decimals(self._widened(step).units // step, places)._widened(1)

    def whole_quotients(self, divisors: "Decimals") -> "Decimals":
        """Rounded towards zero. The divisors must be positive."""
        scale = max(self.scale, divisors.scale)
        units = self.rescaled(scale).units
        return Decimals(np.sign(units) * (np.abs(units) // divisors.rescaled(scale).units), 0)

    def texts(self) -> pa.LargeStringArray:
        """As `number_text` spells them."""
        if self.units.dtype == object:
            return to_texts(list(map(number_text, self.listed())))
        if not self.scale:
            return to_arrow(self.units).cast(pa.large_string())
        digits = pc.ascii_lpad(to_arrow(np.abs(self.units)).cast(pa.large_string()), self.scale + 1, "0")
        pointed = pc.binary_replace_slice(digits, -self.scale, -self.scale, ".")
        signs = to_texts(["", "-"]).take(to_arrow((self.units < 0).view(np.int8)))
        return joined(signs, pc.ascii_rtrim(pc.ascii_rtrim(pointed, "0"), "."))

    def at_least(self, bound: Decimal) -> Mask:
        return np.asarray(self.units >= math.ceil(Fraction(bound) * 10**self.scale), bool)

    def to_arrow(self) -> pa.Array:
        """An Arrow decimal column, or text for numbers of more than 76 digits."""
        digits = max(len(str(self.largest_unit())), self.scale)
        if self.units.dtype != object and digits <= 38:
            words = np.column_stack([self.units, self.units >> 63])
            return pa.Array.from_buffers(pa.decimal128(38, self.scale), len(self), [None, pa.py_buffer(words)])
        numbers = self.listed()
        if digits > 76:
            return pa.array(list(map(number_text, numbers)), pa.string())
        return pa.array(numbers, pa.decimal128(38, self.scale) if digits <= 38 else pa.decimal256(76, self.scale))

    def largest_unit(self) -> int:
        return int(np.abs(self.units).max(initial=1))

    def _widened(self, factor: int) -> "Decimals":
        """The same numbers, in a type that holds `factor` times each of them."""
        fits = self.largest_unit() * max(factor, 1) < _INT64_SAFE
        return Decimals(self.units.astype(np.int64 if fits else object, copy=False), self.scale)


def _parse_short(numbers: pa.LargeStringArray) -> Decimals | None:
    """Parse by way of doubles, if all numbers are short enough for that to be exact."""
    data, ends = text_parts(numbers)
    if data[ends[0] :].max(initial=0) > ord("9"):  # an exponent
        return None
    points = to_numpy(pc.find_substring(numbers, "."))
    scale = int(np.where(points < 0, 0, to_numpy(pc.binary_length(numbers)) - points - 1).max(initial=0))
    if scale > _FLOAT_DIGITS:
        return None
    units = np.rint(to_numpy(numbers.cast(pa.float64())) * 10.0**scale)
    return Decimals(units.astype(np.int64), scale) if np.abs(units).max(initial=0) < _FLOAT_SAFE else None
