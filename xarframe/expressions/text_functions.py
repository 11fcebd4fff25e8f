"""XPath's functions on texts and dates, for whole columns. Each raises `NotFastError` where it is not sure."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import joined, text_scalar, to_arrow
from xarframe.expressions.failures import NotFastError

Argument: TypeAlias = pa.LargeStringArray | str | Decimal

_DAY, _ZONE = r"[1-9]\d{3}-\d\d-\d\d", r"(Z|[+-](0\d|1[0-3]):[0-5]\d)?"
_PATTERNS = {"date": f"^{_DAY}{_ZONE}$", "dateTime": rf"^{_DAY}T([01]\d|2[0-3])(:[0-5]\d){{2}}(\.\d{{1,6}})?{_ZONE}$"}
DATE_PARTS = {
    **{
        f"{part}-from-{type_}": span
        for type_ in _PATTERNS
        for part, span in (("year", (0, 4)), ("month", (5, 7)), ("day", (8, 10)))
    },
    "hours-from-dateTime": (11, 13),
}
_FARTHEST = 1 << 30


def date_part(function: str, texts: pa.LargeStringArray) -> pa.LargeStringArray:
    if pc.match_substring_regex(texts, _PATTERNS[function.rpartition("-")[2]]).false_count:
        raise NotFastError
    try:
        pc.utf8_slice_codeunits(texts, 0, 10).cast(pa.date32())
    except pa.ArrowInvalid:
        raise NotFastError from None
    return pc.utf8_slice_codeunits(texts, *DATE_PARTS[function])


def _concat(*parts: Argument) -> pa.Array:
    if any(isinstance(part, Decimal) for part in parts):
        raise NotFastError
    return joined(*parts)


def _substring(texts: pa.LargeStringArray, *numbers: Argument) -> pa.Array:
    if not all(isinstance(number, Decimal) and number == int(number) and 1 <= number < _FARTHEST for number in numbers):
        raise NotFastError
    start, length = (*map(int, numbers), _FARTHEST)[:2]
    return pc.utf8_slice_codeunits(texts, start - 1, start - 1 + length)


def _in_ascii(function: Callable[[pa.Array], pa.Array], texts: pa.LargeStringArray) -> pa.Array:
    """Elsewhere Arrow maps one letter to one, and XPath may not: ß becomes SS."""
    if pc.string_is_ascii(texts).false_count:
        raise NotFastError
    return function(texts)


def _searching(
    function: Callable[[pa.Array, str], pa.Array], texts: pa.LargeStringArray, *sought: Argument
) -> pa.Array:
    if len(sought) != 1 or not isinstance(sought[0], str) or not sought[0]:
        raise NotFastError
    return function(texts, sought[0])


def _beside(side: int, texts: pa.LargeStringArray, separator: str) -> pa.Array:
    """What stands before (0) or after (1) the first separator."""
    is_there = pc.match_substring(texts, separator)
    halves = pc.split_pattern(pc.if_else(is_there, texts, text_scalar(separator)), separator, max_splits=1)
    return halves.flatten().take(to_arrow(np.arange(side, 2 * len(texts), 2)))


TEXT_FUNCTIONS: dict[str, Callable[..., pa.Array]] = {
    "string": _concat,
    "concat": _concat,
    "||": _concat,
    "substring": _substring,
    "upper-case": partial(_in_ascii, pc.ascii_upper),
    "lower-case": partial(_in_ascii, pc.ascii_lower),
    "contains": partial(_searching, pc.match_substring),
    "starts-with": partial(_searching, pc.starts_with),
    "ends-with": partial(_searching, pc.ends_with),
    "substring-before": partial(_searching, partial(_beside, 0)),
    "substring-after": partial(_searching, partial(_beside, 1)),
}
