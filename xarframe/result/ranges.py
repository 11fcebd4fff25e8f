"""The condition that a field's number, date or duration lies in a range. Miners that learn cuts share it."""

import re
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.scales import Scale, parse_edges
from xarframe.dataset.field_values import FieldValues
from xarframe.mining.findings import Label

IN_RANGE, NOT_IN_RANGE = "field_range", "absent_range"
_AS_A_BIN = re.compile(r"(?:\(-inf|\[([^,]+)),(?:inf|([^,]+))\)")


class Range(NamedTuple):
    """From `low` up to but not including `high`, both written as the edges of bins are. None is no limit."""

    field: str
    low: str | None
    high: str | None

    @staticmethod
    def parse(field: str, value: str) -> "Range":
        """From the label of a bin, such as `[20,inf)`. Raises `ValueError`."""
        if not (match := _AS_A_BIN.fullmatch(value)):
            raise ValueError("a range is written as a bin is, such as [20,100)")
        return Range(field, match[1], match[2])

    @property
    def edges(self) -> tuple[str, ...]:
        return tuple(edge for edge in (self.low, self.high) if edge)

    @property
    def scale(self) -> Scale:
        return parse_edges(self.edges)[0]

    @property
    def as_bin(self) -> str:
        return f"{f'[{self.low}' if self.low else '(-inf'},{self.high or 'inf'})"

    def label(self, is_negated: bool = False) -> Label:
        """A record holds it if one of its values is in the range, or if none is."""
        if self.high:
            text = f"{f'{self.low} <= ' if self.low else ''}{self.field} < {self.high}"
        else:
            text = f"{self.field} >= {self.low}" if self.low else f"has {self.field}"
        return Label("not " * is_negated + text, NOT_IN_RANGE if is_negated else IN_RANGE, self.field, self.as_bin)

    def rows(self, column: FieldValues) -> Ints:
        """Those with a value in the range, once for each."""
        limits, is_inside = parse_edges(self.edges)[1], np.ones(len(column.values), bool)
        if self.low:
            is_inside &= column.numbers.at_least(limits[0])
        if self.high:
            is_inside &= ~column.numbers.at_least(limits[-1])
        return column.owners()[is_inside]
