"""Reads the keys of `order by` as numbers, times or durations, and ranks the rows by them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, Mask, to_arrow, to_numpy
from xarframe.columns.decimals import Decimals
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column
from xarframe.columns.typed import typed
from xarframe.dataset.sequences import Order, Times
from xarframe.errors import InputError, quoted
from xarframe.expressions.failures import SEVERAL_VALUES, EvaluationError
from xarframe.loading.fields import separator_for
from xarframe.loading.joins import Rows
from xarframe.query.model import ColumnRequest, OrderKey
from xarframe.runtime.run import Run

_MICROSECONDS = 6
_ZONE = r"(Z|[+-]\d\d:\d\d)"
# Other spellings that can mean only one thing: 2024/1/5, +0200 and 09:30.
_TO_MOMENTS = {
    r"^(\d{4})[-/](\d\d?)[-/](\d\d?)": r"\1-0\2-0\3",
    r"^(\d{4})-0?(\d\d)-0?(\d\d)": r"\1-\2-\3",
    r"(:\d\d(?:\.\d+)?) ?([+-]\d\d):?(\d\d)$": r"\1\2:\3",
    rf"([T ]\d\d:\d\d){_ZONE}?$": r"\1:00\2",
}
_TO_DURATIONS = {r"^(\d+):([0-5]\d)$": r"\1:\2:00", r"^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$": r"PT\1H\2M\3S"}


class _Reading(NamedTuple):
    """Some texts as one type of key."""

    numbers: Decimals
    valid: Mask
    noun: str
    are_times: bool = True
    has_zone: Mask | None = None


def read_order(keys: Sequence[OrderKey], rows: Rows, table: int, separator: str, run: Run) -> Order:
    ranks, times = zip(*(_ranked(key, rows, separator, run) for key in keys), strict=True)
    return Order(table, list(ranks), times[0], keys[0].request.expr.place)


def _ranked(key: OrderKey, rows: Rows, separator: str, run: Run) -> tuple[Ints, Times | None]:
    request = key.request
    rows.require_no_faults((request,))
    column = rows.column(request).unpacked().compacted()
    if column.cells.longest() > 1:
        for row in np.flatnonzero(Ragged.union([column.cells]).lengths() > 1)[:1]:
            raise rows.error(request, row, EvaluationError(SEVERAL_VALUES))
    codes = column.cells.firsts()
    _warn_of_absent_keys(request, rows, codes, run)
    if not len(column.texts):
        return codes, None
    reading = _best_reading(column.texts, separator_for(request.expr.kind, separator))
    if request.expr.is_call("string") and not reading.valid.all():
        units, times = to_numpy(pc.rank(column.texts)).astype(np.int64), None
    else:
        _require_one_kind(reading, column, codes, request, rows)
        units, codes = reading.numbers.units, np.where(np.append(reading.valid, False)[codes], codes, -1)
        times = _times(reading, key.is_descending).take(codes)
    return np.append(np.unique(-units if key.is_descending else units, return_inverse=True)[1], -1)[codes], times


def _times(reading: _Reading, is_descending: bool) -> Times:
    numbers = -reading.numbers if is_descending else reading.numbers
    while numbers.units.dtype == object:  # more digits than 64 bits hold
        numbers = numbers.floor(numbers.scale - 1)
    return Times(numbers.units, reading.valid, numbers.scale, reading.are_times)


def _best_reading(texts: pa.LargeStringArray, separator: str) -> _Reading:
    """The type that most of the texts have."""
    for zone in ("UTC", None):  # Arrow reads the usual times at once, if all have a zone or none has
        with suppress(pa.ArrowInvalid):
            texts[:1].cast(type_ := pa.timestamp("us", zone))  # failing on every text takes long
            return _in_seconds(texts.cast(type_), np.ones(len(texts), bool), "a time")
    numbers = _Reading(*Decimals.parse(texts, separator), "a number", False)
    if numbers.valid.all():
        return numbers
    moments, lengths = _rewritten(texts, _TO_MOMENTS), _rewritten(texts, _TO_DURATIONS)
    has_zone = to_numpy(pc.match_substring_regex(moments, f"{_ZONE}$"))
    dates = _in_seconds(*typed(moments, "date", separator), "a time")._replace(has_zone=has_zone)
    durations = _in_seconds(*typed(lengths, "duration", separator), "a time of day or a duration")
    return max((dates, numbers, durations), key=lambda reading: np.count_nonzero(reading.valid))


def _rewritten(texts: pa.LargeStringArray, changes: dict[str, str]) -> pa.LargeStringArray:
    for pattern, replacement in changes.items():
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _in_seconds(values: pa.Array, valid: Mask, noun: str) -> _Reading:
    return _Reading(Decimals(to_numpy(values.cast(pa.int64())), _MICROSECONDS), valid, noun)


def _require_one_kind(reading: _Reading, column: Column, codes: Ints, request: ColumnRequest, rows: Rows) -> None:
    key = request.expr.text
    if len(faulty := np.flatnonzero(~np.append(reading.valid, True)[codes])):
        try:
            rows.reject(request, faulty, column.take(faulty).compacted(), reading.noun)
        except InputError as error:
            hint = (
                "`order by` takes numbers, or times such as 2024-01-31T09:30:00, 2024-01-31 or 09:30. For 31/01/2024:\n"
                rf"    order by: replace({key}, '(\d\d)/(\d\d)/(\d{{4}})', '$3-$2-$1')"
                f"\nTo order by the alphabet:\n    order by: string({key})"
            )
            if reading.valid.any():
                text = column.texts[codes[faulty[0]]].as_py().replace('"', '""')
                hint = f'To take this value for an absent one:\n    order by: ({key})[. != "{text}"]'
            raise InputError(error.message, error.place, hint) from None
    if reading.has_zone is not None and 0 < (reading.has_zone & reading.valid).sum() < reading.valid.sum():
        bare, zoned = (np.append(reading.valid & (reading.has_zone == has), False)[codes].argmax() for has in (0, 1))
        one, other = map(quoted, column.texts.take(to_arrow(codes[[bare, zoned]])).to_pylist())
        problem = f"{one} has no time zone, and {other} has one, so their order is not known"
        hint = (
            "Say which zone is meant where there is none, here one hour ahead of UTC:\n"
            f"    order by: adjust-dateTime-to-timezone(xs:dateTime({key}), xs:dayTimeDuration('PT1H'))"
        )
        raise InputError(problem, rows.error(request, int(bare), EvaluationError(problem, one[1:-1])).place, hint)


def _warn_of_absent_keys(request: ColumnRequest, rows: Rows, codes: Ints, run: Run) -> None:
    name, place = request.variable.name, request.expr.place
    if (absent := np.count_nonzero(codes < 0)) == len(codes) > 0:
        hint = rows.corpus.path_hint(request.expr, rows.node.variable)
        run.warn(f"{place}: `order by` has no value anywhere, so the documents' order is used. {hint}")
    elif absent:
        run.warn(f"{place}: {absent:,} of {len(codes):,} {name} have no such value; each stays after the one before it")
