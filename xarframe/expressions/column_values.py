"""What an expression gives for each row, at most one item: a number, a time, a text or a truth."""

from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, Mask, joined, offsets_of, text_scalar, to_arrow, to_numpy, to_texts
from xarframe.columns.decimals import Decimals
from xarframe.columns.scales import SCALES
from xarframe.columns.texts import Column
from xarframe.expressions.failures import NotFastError

DURATION = "dayTimeDuration"

_DAY, _ZONE = r"[1-9]\d{3}-\d\d-\d\d", r"(Z|[+-](0\d|1[0-3]):[0-5]\d)?"
_PATTERNS = {
    "date": f"^{_DAY}{_ZONE}$",
    "dateTime": rf"^{_DAY}T([01]\d|2[0-3])(:[0-5]\d){{2}}(\.\d{{1,6}})?{_ZONE}$",
    DURATION: r"^-?P(\d+D|(\d+D)?T(\d+H)?(\d+M)?(\d+(\.\d{1,6})?S)?)$",
}
TIME_TYPES = tuple(_PATTERNS)
_MICROSECONDS = 6


class Numbers(NamedTuple):
    amounts: Decimals
    present: Mask

    def take(self, rows: Ints) -> "Numbers":
        """Row -1 is absent."""
        return Numbers(
            Decimals(np.append(self.amounts.units, 0)[rows], self.amounts.scale), np.append(self.present, False)[rows]
        )


class Times(NamedTuple):
    """Dates or durations in seconds. A date keeps its text, which has its zone."""

    type: str
    seconds: Numbers
    texts: pa.LargeStringArray | None = None

    @staticmethod
    def parse(type_: str, texts: pa.LargeStringArray) -> "Times":
        if type_ not in _PATTERNS or pc.match_substring_regex(texts, _PATTERNS[type_]).false_count:
            raise NotFastError
        seconds, valid = SCALES["duration" if type_ == DURATION else "date"].parse(or_blank(texts))
        if (valid != to_numpy(texts.is_valid())).any():
            raise NotFastError
        return Times(type_, Numbers(seconds, valid), None if type_ == DURATION else texts)

    def take(self, rows: Ints) -> "Times":
        return Times(self.type, self.seconds.take(rows), self.texts and self.texts.take(to_arrow(rows, rows < 0)))

    def written(self) -> pa.LargeStringArray:
        """As XPath writes them."""
        if self.texts is None:
            return pc.if_else(to_arrow(self.seconds.present), _duration_texts(self.seconds.amounts), _NO_TEXT)
        texts = pc.replace_substring_regex(self.texts, r"[+-]00:00$", "Z")
        return pc.replace_substring_regex(texts, r"(?:(\.\d*[1-9])0*|\.0+)([^\d]|$)", r"\1\2")


Values: TypeAlias = Numbers | Times | pa.LargeStringArray | np.ndarray  # texts are null where absent; arrays are truths

_NO_TEXT = pa.nulls(1, pa.large_string())[0]  # pa.scalar would import pandas


def or_blank(texts: pa.LargeStringArray) -> pa.LargeStringArray:
    return pc.coalesce(texts, text_scalar(""))


def column_of(values: Values, as_items: bool) -> Column:
    """With `as_items`, for another formula."""
    if isinstance(values, Numbers):
        return Column.from_numbers(*values)
    if isinstance(values, Times):
        values = joined(f"{values.type}:" * as_items, values.written())
    elif isinstance(values, np.ndarray):
        truths = to_texts([f"{'boolean:' * as_items}{truth}" for truth in ("false", "true")])
        values = truths.take(to_arrow(values.view(np.int8)))
    make = Column.verbatim if as_items else Column.from_texts
    return make(offsets_of(to_numpy(values.is_valid())), values.drop_null())


def chosen(condition: Mask, one: Values, other: Values) -> Values:
    if isinstance(one, Numbers) and isinstance(other, Numbers):
        kept, dropped = Decimals(condition.astype(np.int64), 0), Decimals((~condition).astype(np.int64), 0)
        return Numbers(one.amounts * kept + other.amounts * dropped, np.where(condition, one.present, other.present))
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.where(condition, one, other)
    if isinstance(one, pa.LargeStringArray) and isinstance(other, pa.LargeStringArray):
        return pc.if_else(to_arrow(condition), one, other)
    raise NotFastError


def presence(values: Values) -> Mask:
    if isinstance(values, np.ndarray):
        return np.ones(len(values), bool)
    if isinstance(values, Times | Numbers):
        return (values.seconds if isinstance(values, Times) else values).present
    return to_numpy(values.is_valid())


def _duration_texts(seconds: Decimals) -> pa.LargeStringArray:
    seconds = seconds.rescaled(_MICROSECONDS)
    if seconds.units.dtype == object:
        raise NotFastError
    minutes, rest = np.divmod(np.abs(seconds.units), 60 * 10**_MICROSECONDS)
    days, minutes = np.divmod(minutes, 24 * 60)

    def part(numbers: Ints, letter: str, scale: int = 0, is_shown: Mask | None = None) -> pa.LargeStringArray:
        shown = to_arrow(numbers > 0 if is_shown is None else is_shown)
        return pc.if_else(shown, joined(Decimals(numbers, scale).texts(), letter), text_scalar(""))

    def mark(text: str, where: Mask) -> pa.LargeStringArray:
        return to_texts(["", text]).take(to_arrow(where.view(np.int8)))

    has_seconds = (rest > 0) | (seconds.units == 0)
    day = (mark("-", seconds.units < 0), "P", part(days, "D"), mark("T", has_seconds | (minutes > 0)))
    return joined(*day, part(minutes // 60, "H"), part(minutes % 60, "M"), part(rest, "S", _MICROSECONDS, has_seconds))
