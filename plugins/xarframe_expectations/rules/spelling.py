"""For an audit: rare values that are nearly the same as a frequent one."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from xarframe.plugin import Ints, to_arrow, to_numpy, to_texts
from xarframe.plugin.nodes import Batch
from xarframe_expectations.learning.fields import Values
from xarframe_expectations.rules.base import Rule, Scope, Tally, Violation, label, shown, values_at

_FREQUENT, _TIMES_AS_FREQUENT, _MOST_COMPARED = 8, 6, 300
_MOST_RARE_SHARE, _LETTERS_PER_SLIP, _SHORTEST = 0.12, 6, 4


class Slip(NamedTuple):
    """How often it was made, the value that was meant, and how often that is there."""

    times: int
    meant: str
    frequency: int


def misspellings(values: Values) -> dict[str, Slip] | None:
    """None for numbers and dates, and where so many values are rare that rarity is no sign."""
    counts = values.counts
    if values.is_number or values.is_like_a_date or counts[counts <= 2].sum() > _MOST_RARE_SHARE * values.total:
        return None
    order = np.argsort(-counts, kind="stable")
    frequent = order[counts[order] >= _FREQUENT][:_MOST_COMPARED]
    rare = order[counts[order] * _TIMES_AS_FREQUENT <= counts.max()][::-1][: 10 * _MOST_COMPARED]
    usual = list(zip(values.texts.take(to_arrow(frequent)).to_pylist(), counts[frequent].tolist(), strict=True))
    found = {}
    for text, count in zip(values.texts.take(to_arrow(rare)).to_pylist(), counts[rare].tolist(), strict=True):
        # A slip is seldom made the same way often.
        least = _TIMES_AS_FREQUENT * count * count
        if meant := next((own for own in usual if own[1] >= least and _is_slip(text, own[0])), None):
            found[text] = Slip(count, *meant)
    return found


def _is_slip(text: str, meant: str) -> bool:
    """Values that differ only in their digits are other values."""
    if abs(len(text) - len(meant)) > 1 or text == meant or len(meant) < _SHORTEST:
        return text != meant and text.lower() == meant.lower()
    if re.sub(r"\d+", "", text) == re.sub(r"\d+", "", meant):
        return False
    text, meant = text.lower(), meant.lower()
    if len(text) == len(meant):
        wrong = [place for place, (one, other) in enumerate(zip(text, meant, strict=True)) if one != other]
        is_swap = len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(text) == sorted(meant)
        words = [word for word in re.finditer(r"[^\W_]+", meant) if {*range(*word.span())} & {*wrong}]
        if any(len({*range(*word.span())} & {*wrong}) > len(word[0]) / 2 for word in words) and not is_swap:
            return False  # another word, as in "ward A" and "ward B"
        are_apart = all(b - a > 1 or text[a] == text[b] for a, b in pairwise(wrong))
        return is_swap or (are_apart and len(wrong) <= max(1, len(meant) // _LETTERS_PER_SLIP))
    shorter, longer = sorted((text, meant), key=len)
    return any(longer[:place] + longer[place + 1 :] == shorter for place in range(len(longer)))


class Spelling(Rule):
    def __init__(self, scope: Scope, meant: Mapping[str, Slip]) -> None:
        super().__init__(scope)
        self.meant, self._value = meant, scope.selector.values(".")

    def claim(self) -> str:
        return "no value is a misspelling of a frequent one"

    def tally(self, batch: Batch) -> Tally:
        return Tally(len(batch.select(self.selector)), len(self._rows(batch)))

    def explain(self, batch: Batch, details: Any) -> Iterator[Violation]:
        for row in self._rows(batch).tolist():
            node, (value,) = int(batch.select(self.selector)[row]), values_at(batch, self._value, row)
            _, meant, count = self.meant[value]
            reason = (
                f"{label(batch, '.', node)} is {shown(value)}, which is nearly {shown(meant)}, as {count:,} others are"
            )
            yield Violation(self, node, [node], reason, suggestion=meant)

    def _rows(self, batch: Batch) -> Ints:
        column = batch.evaluate(self._value)
        return np.flatnonzero(column.cells.rows_with(to_numpy(pc.is_in(column.texts, to_texts([*self.meant])))))
