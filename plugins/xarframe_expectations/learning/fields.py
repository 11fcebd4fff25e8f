"""What the values on a path look like, and the fields of the elements that are compared with each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from xarframe.plugin import Floats, Ints, Mask, to_arrow, to_numpy
from xarframe_expectations.learning.sample import Path

_DAY, _TIME, _ZONE = (
    r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])",
    r"([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?",
    r"(Z|[+-]\d\d:\d\d)",
)
DATE_TYPES = {"date": f"{_DAY}{_ZONE}?", "dateTime": f"{_DAY}T{_TIME}{_ZONE}?", "time": f"{_TIME}{_ZONE}?"}
ID_WORDS = {"id", "ids", "key", "ref", "uid", "uuid", "guid"}

_MOSTLY = 0.9
_DEEPEST_FIELD, _MOST_FIELDS = 4, 60


class Values:
    """The values on a path. Masks and `numbers` have an entry for each distinct text."""

    def __init__(self, path: Path, point: str) -> None:
        self.path, self.texts, self.point = path, path.texts, point
        self.rows = np.flatnonzero(path.codes >= 0)
        self.codes = path.codes[self.rows]
        self.counts = np.bincount(self.codes, minlength=len(self.texts))
        self.total, self.units = len(self.rows), path.units(self.rows)
        self._matching: dict[str, Mask] = {}

    def matching(self, pattern: str) -> Mask:
        if pattern not in self._matching:
            self._matching[pattern] = to_numpy(pc.match_substring_regex(self.texts, f"^(?:{pattern})$"))
        return self._matching[pattern]

    def others(self, pattern: str) -> int:
        """How many values do not match."""
        return int(self.counts[~self.matching(pattern)].sum())

    def mostly(self, pattern: str) -> bool:
        """A few values tell most patterns from the right one."""
        some = self.texts.take(to_arrow(self.codes[:: self.total // 50 + 1]))
        is_likely = pc.match_substring_regex(some, f"^(?:{pattern})$").true_count > len(some) / 2
        return is_likely and self.others(pattern) <= (1 - _MOSTLY) * self.total

    @property
    def decimal_pattern(self) -> str:
        return rf"[+-]?(\d{{1,30}}([{self.point}]\d*)?|[{self.point}]\d+)"

    @property
    def number_pattern(self) -> str:
        return rf"{self.decimal_pattern}([eE][+-]?\d\d?)?"

    @cached_property
    def is_number(self) -> bool:
        """Digits with zeros before them, or as many as a telephone's, make a code."""
        if not self.mostly(self.number_pattern):
            return False
        lengths = to_numpy(pc.binary_length(self.texts))[self.codes[self.matching(self.number_pattern)[self.codes]]]
        is_long_code = self.mostly(r"\+?\d{10,}") and np.ptp(np.quantile(lengths, [0.005, 0.995])) == 0
        return self.others(r"0\d+") >= 0.98 * self.total and not is_long_code

    @cached_property
    def is_integer(self) -> bool:
        return self.is_number and self.others(r"[+-]?\d+") <= self.others(self.number_pattern) + self.total // 400

    @cached_property
    def date_type(self) -> str:
        return next((name for name, pattern in DATE_TYPES.items() if self.mostly(pattern)), "")

    @cached_property
    def is_like_a_date(self) -> bool:
        """In any notation."""
        year, part = r"(19|20)\d\d", r"(\d\d?|[A-Za-z]{3,9})"
        patterns = (
            rf"{year}[-/. ][QW]?{part}\b.*",
            rf".*\b{part}[-/., ]+{year}\b.*",
            rf"{year}[01]\d[0-3]\d(T?\d{{4,6}}Z?)?",
        )
        may_be = self.is_integer or not self.is_number
        return bool(self.date_type) or (may_be and any(map(self.mostly, (*patterns, r"\d\d?:[0-5]\d.{0,12}"))))

    @property
    def has_long_tail(self) -> bool:
        """Whether texts come in all frequencies, as those do that people choose freely."""
        counts = self.counts
        is_spread = counts.max() >= 20 and (counts == 1).sum() >= 5 and ((counts > 1) & (counts <= 5)).sum() >= 3
        return bool(is_spread and counts.max() >= 20 * np.median(counts) and not self.is_number and not self.date_type)

    @cached_property
    def is_measure(self) -> bool:
        return (self.is_number and not self.is_integer) or self.is_like_a_date

    @cached_property
    def numbers(self) -> Floats:
        """NaN for other texts, and a last NaN for the code -1."""
        numbers, valid = np.full(len(self.texts) + 1, np.nan), self.matching(self.number_pattern)
        texts = pc.replace_substring(self.texts.filter(to_arrow(valid)), self.point, ".")
        numbers[:-1][valid] = to_numpy(pc.utf8_ltrim(texts, "+").cast("float64"))
        return numbers

    @cached_property
    def places(self) -> int:
        """The digits after the point, in all but a few values."""
        points = to_numpy(pc.find_substring(self.texts, self.point))
        places = np.where(points < 0, 0, to_numpy(pc.binary_length(self.texts)) - points - 1)
        return int(np.quantile(places[self.codes], 0.98, method="higher"))


@dataclass(eq=False)
class Field:
    """A path on which an element has one value at most. `codes` has an entry for each element."""

    text: str
    values: Values
    codes: Ints

    @property
    def path(self) -> Path:
        return self.values.path

    @cached_property
    def present(self) -> Mask:
        return self.codes >= 0

    @cached_property
    def numbers(self) -> Floats:
        return self.values.numbers[self.codes]


def is_unit(path: Path) -> bool:
    """Whether its elements are compared with each other: those that repeat, and roots that are never cut."""
    return path.repeats or (len(path.lineage()) == 1 and bool(path.is_whole.all()))


def below(unit: Path, through_repeats: bool = False) -> Iterator[Path]:
    """The paths in a unit, the nearest first."""
    level = [unit]
    for _ in range(_DEEPEST_FIELD):
        level = [child for path in level for child in path.children if through_repeats or not child.repeats]
        yield from level


def fields_of(unit: Path, values: dict[Path, Values]) -> list[Field]:
    fields = []
    for path in (path for path in (unit, *below(unit)) if path in values):
        owners, codes = path.rows_in(unit), np.full(len(unit), -1, np.int32)
        codes[owners] = path.codes
        codes[(np.bincount(owners, minlength=len(unit)) != 1) | ~unit.is_whole] = -1
        fields.append(Field(path.steps_from(unit), values[path], codes))
    kept = sorted(fields, key=lambda field: -field.present.sum())[:_MOST_FIELDS]
    return [field for field in fields if field in kept and field.present.any()]


def combined(*columns: Ints) -> Ints:
    """One number for each row of some columns of codes."""
    numbers = columns[0].astype(np.int64)
    for column in columns[1:]:
        numbers = np.unique(numbers, return_inverse=True)[1] if numbers.max(initial=0) >> 31 else numbers
        numbers = numbers * (int(column.max(initial=0)) + 2) + column + 1
    return numbers


def literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def listed(texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
