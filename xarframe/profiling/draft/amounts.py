"""Recognises amounts that are written for people: with a unit, or with signs between the thousands."""

import re
from collections import Counter
from typing import NamedTuple

_UNITS = re.compile(r"([$€£¥] ?|[A-Z]{3} )?[+-]?[0-9][0-9.,'\xa0 ]*?( ?[%$€£]| [^\W\d_]{1,4})?")
_GROUPS_AND_POINTS = [(",", "."), (".", ","), (" ", ","), ("\xa0", ","), ("'", ".")]
_NEARLY_ALL = 0.97


class Notation(NamedTuple):
    before: str
    after: str
    group: str
    point: str

    @property
    def pattern(self) -> str:
        """It means the same in Python and in XPath. A value in another notation or unit is not guessed at."""
        number = f"[+-]?([0-9]+|[1-9][0-9]{{0,2}}([{self.group}][0-9]{{3}})+)([{self.point}][0-9]+)?"
        before, after = (unit.replace("$", "[$]") for unit in (self.before, self.after))
        return f"^{before}{number}{after}$"

    @property
    def function(self) -> str:
        return f'translate(., "{self.point}{self._dropped}", ".")'

    def convert(self, text: str) -> str:
        """The plain number, or an empty string."""
        return text.translate(str.maketrans(self.point, ".", self._dropped)) if re.match(self.pattern, text) else ""

    @property
    def _dropped(self) -> str:
        return "".join(dict.fromkeys(self.group + self.before + self.after))


def usual_notation(sample: Counter[str]) -> Notation | None:
    """The notation of nearly all the values, if they have one."""
    units = Counter(match.groups("") for value in sample if (match := _UNITS.fullmatch(value)))
    if units.total() < len(sample) / 2:
        return None
    ((before, after), _), *_ = units.most_common()
    notations = (Notation(before, after, *signs) for signs in _GROUPS_AND_POINTS)
    fitting = {
        notation: sum(count for value, count in sample.items() if notation.convert(value)) for notation in notations
    }
    best = max(fitting, key=fitting.__getitem__)
    return best if fitting[best] >= _NEARLY_ALL * sample.total() else None
