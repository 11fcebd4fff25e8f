"""Formats the values of a frame's column, so that equal values give equal text whatever their type."""

from collections.abc import Callable, Iterable
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import joined, to_arrow, to_numpy, to_texts
from xarframe.columns.decimals import number_text

_TEXT = pa.large_string()
_DECIMAL_PLACES = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def value_texts(column: pa.Array) -> pa.LargeStringArray:
    """Null for null and NaN. A type that has no text raises an `ArrowException`."""
    kind = column.type
    if pa.types.is_floating(kind):
        return _floats(column.cast(pa.float64()) if pa.types.is_float16(kind) else column)
    if pa.types.is_decimal(kind):
        return _without_exponents(column.cast(_TEXT))
    if pa.types.is_duration(kind):
        ticks = column.view(pa.int64()).cast(pa.decimal128(38, 0))
        return value_texts(ticks.view(pa.decimal128(38, _DECIMAL_PLACES[kind.unit])))
    if pa.types.is_time(kind):
        return _without_padding(column.cast(_TEXT))
    if pa.types.is_timestamp(kind):
        moments = _without_padding(column.view(pa.timestamp(kind.unit)).cast(_TEXT))  # Arrow stores UTC
        return joined(pc.replace_substring(moments, " ", "T"), "Z" if kind.tz else "")
    extension = getattr(kind, "extension_name", None)
    if extension == "pandas.period":
        # Only pandas knows its calendars, and it is loaded wherever this type exists.
        return _each_distinct(column.storage, lambda distinct: map(str, kind.wrap_array(distinct).to_pandas()))
    if extension == "pandas.interval":
        left, right = map(value_texts, column.storage.flatten())
        brackets = {"left": "[)", "right": "(]", "both": "[]", "neither": "()"}[kind.closed]
        return joined(brackets[0], left, ", ", right, brackets[1])
    if extension == "arrow.uuid":
        return _each_distinct(column.storage, lambda distinct: map(str, kind.wrap_array(distinct).to_pylist()))
    return column.cast(_TEXT)


def _floats(column: pa.Array) -> pa.LargeStringArray:
    """The shortest digits that give the same float, but all digits of what could be an integer column's value."""
    numbers = to_numpy(column)
    with np.errstate(invalid="ignore"):
        is_whole = (np.trunc(numbers) == numbers) & (np.abs(numbers) < 2.0**63)
    missing = np.isnan(numbers) | to_numpy(column.is_null())
    wholes = to_arrow(np.where(is_whole, numbers, 0).astype(np.int64), missing | ~is_whole)
    return pc.coalesce(wholes.cast(_TEXT), _without_exponents(to_arrow(numbers, missing | is_whole).cast(_TEXT)))


def _without_exponents(numbers: pa.LargeStringArray) -> pa.LargeStringArray:
    has_exponent = to_numpy(pc.match_substring(numbers, "e", ignore_case=True)) & to_numpy(numbers.is_valid())
    mask = to_arrow(has_exponent)
    plain = _each_distinct(
        numbers.filter(mask), lambda distinct: (number_text(Decimal(text)) for text in distinct.to_pylist())
    )
    return _without_padding(pc.replace_with_mask(numbers, mask, plain))


def _without_padding(texts: pa.LargeStringArray) -> pa.LargeStringArray:
    return pc.replace_substring_regex(texts, r"\.0+$|(\.\d*[1-9])0+$", r"\1")


def _each_distinct(column: pa.Array, to_text: Callable[[pa.Array], Iterable[str]]) -> pa.LargeStringArray:
    coded = column.dictionary_encode()
    return to_texts(list(to_text(coded.dictionary))).take(coded.indices)
