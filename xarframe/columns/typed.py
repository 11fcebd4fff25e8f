"""Reads texts as decimals, dates or durations, a whole column at a time."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Mask, to_arrow, to_numpy, to_texts
from xarframe.columns.decimals import Decimals

ValueType = Literal["text", "decimal", "date", "duration", "months"]
Typed = tuple[pa.Array, Mask]  # the values, and which texts spell one

_DAY, _ZONE = r"\d{4}-\d\d-\d\d", r"Z|[+-]\d\d:\d\d"
_MOMENT = rf"^({_DAY})(?:[T ](\d\d:\d\d:\d\d)(\.\d{{1,6}})?\d*)?({_ZONE})?$"
_DURATION = (
    r"^(?P<sign>-?)P(?:0+Y)?(?:0+M)?(?:(?P<days>\d{1,7})D)?"
    r"(?:T(?:(?P<hours>\d{1,8})H)?(?:(?P<minutes>\d{1,10})M)?(?:(?P<seconds>\d{1,12})(?:\.(?P<fraction>\d+))?S)?)?$"
)
_MONTHS = (
    r"^(?P<sign>-?)P(?:(?P<years>\d{1,9})Y)?(?:(?P<months>\d{1,9})M)?"
    r"(?:0+D)?(?:T(?:0+H)?(?:0+M)?(?:0+(?:\.0+)?S)?)?$"
)
_SECONDS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}
_INSTANT = pa.timestamp("us", "UTC")
_EPOCH = "1970-01-01"


def typed(texts: pa.LargeStringArray, type_: ValueType, separator: str) -> Typed:
    if type_ == "decimal":
        numbers, valid = Decimals.parse(texts, separator)
        return numbers.to_arrow(), valid
    return _PARSERS[type_](texts)


def likely_type(texts: pa.LargeStringArray, separator: str) -> ValueType:
    """The type that all texts have. A leading zero, as in 007, makes a code and no number."""
    has_code = pc.match_substring_regex(texts, r"^0\d").true_count
    if len(texts) and not has_code and Decimals.parse(texts, separator)[1].all():
        return "decimal"
    return next((type_ for type_, parse in _PARSERS.items() if len(texts) and parse(texts)[1].all()), "text")


def _dates(texts: pa.LargeStringArray) -> Typed:
    """A day starts at midnight, and a time without a zone is in UTC, as in expressions."""
    valid = to_numpy(pc.match_substring_regex(texts, _MOMENT)).copy()
    full = pc.replace_substring_regex(_or_else(texts, valid, _EPOCH), _MOMENT, r"\1T\2\3\4")
    full = pc.replace_substring_regex(full, rf"T({_ZONE})?$", r"T00:00:00\1")
    full = pc.replace_substring_regex(full, r"(T[\d:.]+)$", r"\1Z")
    with suppress(pa.ArrowInvalid):
        return full.cast(_INSTANT), valid
    for row in range(len(full)):  # Arrow does not say which days do not exist
        try:
            full.slice(row, 1).cast(_INSTANT)
        except pa.ArrowInvalid:
            valid[row] = False
    return _or_else(full, valid, f"{_EPOCH}T00:00:00Z").cast(_INSTANT), valid


def _durations(texts: pa.LargeStringArray) -> Typed:
    """Months and years have no fixed length, so there must be none."""
    valid = to_numpy(pc.match_substring_regex(texts, _DURATION)) & _has_a_part(texts)
    parts = pc.extract_regex(_or_else(texts, valid, "P0D"), _DURATION)
    microseconds = _whole(pc.utf8_slice_codeunits(pc.utf8_rpad(parts.field("fraction"), 6, "0"), 0, 6))
    microseconds = microseconds + sum(_whole(parts.field(name)) * size * 10**6 for name, size in _SECONDS.items())
    return to_arrow(microseconds * _signs(parts)).cast(pa.duration("us")), valid


def _months(texts: pa.LargeStringArray) -> Typed:
    valid = to_numpy(pc.match_substring_regex(texts, _MONTHS)) & _has_a_part(texts)
    parts = pc.extract_regex(_or_else(texts, valid, "P0M"), _MONTHS)
    return to_arrow((12 * _whole(parts.field("years")) + _whole(parts.field("months"))) * _signs(parts)), valid


def _has_a_part(durations: pa.LargeStringArray) -> Mask:
    return to_numpy(pc.match_substring_regex(durations, "[YDHMS]$"))


def _whole(digits: pa.Array) -> np.ndarray:
    return to_numpy(pc.utf8_lpad(digits, 1, "0").cast(pa.int64()))


def _signs(parts: pa.StructArray) -> np.ndarray:
    return np.asarray(1 - 2 * to_numpy(pc.utf8_length(parts.field("sign"))))


def _or_else(texts: pa.LargeStringArray, valid: Mask, other: str) -> pa.LargeStringArray:
    return pc.if_else(to_arrow(valid), texts, to_texts([other])[0])


_PARSERS: dict[ValueType, Callable[[pa.LargeStringArray], Typed]] = {
    "date": _dates,
    "duration": _durations,
    "months": _months,
    "text": lambda texts: (texts, np.ones(len(texts), bool)),
}
