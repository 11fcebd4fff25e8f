"""Spans of time, as users write and read them."""

import re
from decimal import Decimal
from typing import Annotated, NamedTuple

import numpy as np
import pyarrow as pa
from pydantic import AfterValidator

from xarframe.plugin import Floats, Ints, OptionError, Times, quoted, to_arrow

_SPELLINGS = {
    Decimal("0.001"): "ms|milliseconds?",
    Decimal(1): "s|secs?|seconds?",
    Decimal(60): "m|mins?|minutes?",
    Decimal(3_600): "h|hrs?|hours?",
    Decimal(86_400): "d|days?",
    Decimal(604_800): "w|weeks?",
}
_NUMBER = r"[0-9]{1,30}(?:\.[0-9]{1,30})?"
_ISO = rf"P(?:({_NUMBER}W)|({_NUMBER}D))?(?:T({_NUMBER}[HMS])({_NUMBER}[MS])?({_NUMBER}S)?)?"
_LONGEST = (1 << 63) - 1
WAIT_COLUMNS, WAIT_SHARES = ("median_wait", "p90_wait"), (0.5, 0.9)


class _Length(NamedTuple):
    amount: Decimal
    is_time: bool


def _parsed(text: str) -> _Length:
    if re.fullmatch(_NUMBER, text):
        return _Length(Decimal(text), False)
    iso = re.fullmatch(_ISO, text)
    words = " ".join(filter(None, iso.groups())).lower() if iso else text
    parts = re.findall(rf"({_NUMBER}) *([a-z]+)", words)
    amounts = [
        Decimal(n) * size for n, unit in parts for size, known in _SPELLINGS.items() if re.fullmatch(known, unit)
    ]
    if not re.fullmatch(rf"(?:{_NUMBER} *[a-z]+ *)+", words) or len(amounts) < len(parts):
        raise ValueError(f"{quoted(text)} is not a length of time; write 30s, 15min, 2h, 3d or 1w")
    return _Length(sum(amounts, Decimal()), True)


def _checked(text: str) -> str:
    _parsed(text)
    return text


Span = Annotated[str, AfterValidator(_checked)]


def in_units(span: str, times: Times | None) -> int:
    """The largest difference between two of the `times` that lies within the span."""
    if times is None:
        hint = "Say in the spec when a step happens, for example:\n    order by: $event/@time"
        raise OptionError("within", "`within` needs times, and the steps have none", hint)
    amount, is_time = _parsed(span)
    if is_time and not times.are_times:
        raise OptionError(
            "within", "`order by` gives plain numbers, which have no unit", "Write one, as in:\n    within: 10"
        )
    if times.are_times and not is_time and amount:
        raise OptionError(
            "within", f"{span} needs a unit, since `order by` gives times", f"For hours:\n    within: {span}h"
        )
    return min(int(amount.scaleb(times.scale)), _LONGEST)


def wait_columns(waits: Ints, groups: Ints, size: int, times: Times) -> dict[str, pa.Array]:
    """The median and the 90th percentile of the waits in each of `size` groups, in seconds."""
    by_wait = np.argsort(waits)
    ordered = np.append(
        waits[by_wait[np.argsort(groups.astype(np.min_scalar_type(size))[by_wait], kind="stable")]] / 10**times.scale,
        np.nan,
    )
    lengths = np.bincount(groups, minlength=size)

    def percentile(share: float) -> Floats:
        places = np.where(lengths > 0, np.cumsum(lengths) - lengths + share * (lengths - 1), len(waits))
        return np.asarray(np.interp(places, np.arange(len(ordered)), ordered))

    return {name: to_arrow(percentile(share)) for name, share in zip(WAIT_COLUMNS, WAIT_SHARES, strict=True)}
