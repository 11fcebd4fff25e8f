"""The functions on texts that have a form on columns. It raises `NotFastError` where it is not sure.

They stand apart from the library, which takes long to load, and which the forms on columns do not need.
"""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import joined, text_scalar, to_arrow
from xarframe.expressions.collations import collation_key
from xarframe.expressions.failures import NotFastError
from xarframe.query.xpath.functions import Function

Argument: TypeAlias = pa.LargeStringArray | str | Decimal

_FARTHEST = 1 << 30


def _concat(*texts: str | None) -> str:
    return "".join(filter(None, texts))


def _concat_columns(*parts: Argument) -> pa.Array:
    if any(isinstance(part, Decimal) for part in parts):
        raise NotFastError
    return joined(*parts)


def positions(start: float, length: float | None, size: int) -> slice:
    """What `substring` and `subsequence` take: they round, count from 1, and allow INF and NaN."""

    def rounded(number: float) -> float:
        return math.floor(Decimal(number) + Decimal("0.5")) if math.isfinite(number) else number

    first = rounded(start)
    end = math.inf if length is None else first + rounded(length)
    if not first < end:
        return slice(0)
    return slice(*(int(min(max(edge - 1, 0), size)) for edge in (first, end)))


def _substring(text: str | None, start: float, length: float | None = None) -> str:
    return text[positions(start, length, len(text))] if text else ""


def _substring_of_column(texts: pa.LargeStringArray, *numbers: Argument) -> pa.Array:
    if not all(isinstance(number, Decimal) and number == int(number) and 1 <= number < _FARTHEST for number in numbers):
        raise NotFastError
    start, length = (*map(int, numbers), _FARTHEST)[:2]
    return pc.utf8_slice_codeunits(texts, start - 1, start - 1 + length)


def _in_ascii(function: Callable[[pa.Array], pa.Array], texts: pa.LargeStringArray) -> pa.Array:
    """Elsewhere Arrow maps one letter to one, and XPath may not: ß becomes SS."""
    if pc.string_is_ascii(texts).false_count:
        raise NotFastError
    return function(texts)


def _search(test: Callable[[str, str], Any], text: str | None, sought: str | None, collation: str | None = None) -> Any:
    return test(*map(collation_key(collation), (text or "", sought or "")))


def _search_column(
    function: Callable[[pa.Array, str], pa.Array], texts: pa.LargeStringArray, *sought: Argument
) -> pa.Array:
    if len(sought) != 1 or not isinstance(sought[0], str) or not sought[0]:
        raise NotFastError
    return function(texts, sought[0])


def _before(text: str | None, sought: str | None, collation: str | None = None) -> str:
    return (text or "")[: max(_search(str.find, text, sought, collation), 0)]


def _after(text: str | None, sought: str | None, collation: str | None = None) -> str:
    place = _search(str.find, text, sought, collation)
    return "" if place < 0 else (text or "")[place + len(sought or "") :]


def _beside(side: int, texts: pa.LargeStringArray, separator: str) -> pa.Array:
    """What stands before (0) or after (1) the first separator."""
    is_there = pc.match_substring(texts, separator)
    halves = pc.split_pattern(pc.if_else(is_there, texts, text_scalar(separator)), separator, max_splits=1)
    return halves.flatten().take(to_arrow(np.arange(side, 2 * len(texts), 2)))


def _case(name: str, scalar: Callable[[str], str], on_ascii: Callable[[pa.Array], pa.Array]) -> Function:
    return Function(name, "", ("string?",), "string", lambda text: scalar(text or ""), partial(_in_ascii, on_ascii))


def _searching(name: str, result: str, scalar: Callable[..., Any], on_column: Callable[..., pa.Array]) -> Function:
    return Function(name, "", ("string?", "string?", "string"), result, scalar, partial(_search_column, on_column))


TEXT_FUNCTIONS = {
    function.name: function
    for function in (
        *(Function(name, "", ("text?",), "string", _concat, _concat_columns) for name in ("string", "concat", "||")),
        Function("substring", "", ("string?", "double", "double"), "string", _substring, _substring_of_column),
        _case("upper-case", str.upper, pc.ascii_upper),
        _case("lower-case", str.lower, pc.ascii_lower),
        _searching("contains", "boolean", partial(_search, str.__contains__), pc.match_substring),
        _searching("starts-with", "boolean", partial(_search, str.startswith), pc.starts_with),
        _searching("ends-with", "boolean", partial(_search, str.endswith), pc.ends_with),
        _searching("substring-before", "string", _before, partial(_beside, 0)),
        _searching("substring-after", "string", _after, partial(_beside, 1)),
    )
}
