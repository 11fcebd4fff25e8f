"""format-number, with the default decimal format."""

import decimal
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.atoms import shortest_decimal
from xarframe.expressions.library.calls import function
from xarframe.expressions.library.format_integer import Digits, bad_picture

_PICTURE = re.compile(
    r"(?P<prefix>[^0-9#.,]*)(?P<whole>[#,]*[0-9,]*)(?P<point>\.(?P<fraction>[0-9,]*[#,]*))?"
    r"(?:e(?P<exponent>[0-9]+))?(?P<suffix>[^0-9#.,]*)"
)
_SCALES = {"%": 100, "\u2030": 1000}


@dataclass(frozen=True)
class _Picture:
    prefix: str
    suffix: str
    whole: Digits
    least_places: int
    most_places: int
    commas: list[int]  # by the number of places before them
    scale: int
    exponent_digits: int
    mantissa_digits: int  # before the point

    def text(self, number: Decimal) -> str:
        exponent = number.adjusted() + 1 - self.mantissa_digits if self.exponent_digits and number else 0
        rounded = number.scaleb(-exponent).quantize(Decimal(1).scaleb(-self.most_places), decimal.ROUND_HALF_EVEN)
        whole, _, fraction = format(rounded, "f").partition(".")
        fraction = fraction.rstrip("0").ljust(self.least_places, "0")
        text = self.whole.text(whole.lstrip("0")) + "." * bool(fraction)
        text += "".join("," * (n in self.commas) + digit for n, digit in enumerate(fraction))
        return text + (
            f"e{'-' * (exponent < 0)}{abs(exponent):0{self.exponent_digits}}" if self.exponent_digits else ""
        )


@lru_cache(maxsize=64)
def _picture(written: str) -> _Picture:
    if not (match := _PICTURE.fullmatch(written)):
        raise bad_picture(written)
    whole, fraction, exponent = (re.sub("[0-9]", "0", match[part] or "") for part in ("whole", "fraction", "exponent"))
    scales = [_SCALES[sign] for sign in written if sign in _SCALES]
    if len(scales) + bool(exponent) > 1 or not re.search("[0#]", whole + fraction) or re.search(r",,|,\.|\.,", written):
        raise bad_picture(written)
    if whole.endswith(","):
        raise bad_picture(written)
    least, least_places, most_places = whole.count("0"), fraction.count("0"), len(fraction.replace(",", ""))
    if not least and not most_places:
        least, least_places, most_places = (0, 1, 1) if exponent else (1, 0, 0)
    if exponent and not least and "#" in whole:
        least = 1
    if not least and not least_places:
        least_places = 1
    separators = {len(whole[n:].replace(",", "")): "," for n, sign in enumerate(whole) if sign == ","}
    return _Picture(
        match["prefix"],
        match["suffix"],
        Digits(ord("0"), least, max(len(whole) - len(separators), max(separators, default=0) + 1), separators),
        least_places,
        most_places,
        [len(fraction[:n].replace(",", "")) for n, sign in enumerate(fraction) if sign == ","],
        math.prod(scales),
        len(exponent),
        whole.count("0"),
    )


@function("format-number", "numeric?", "string", "string?")
def _format_number(number: Any, written: str, format_name: str | None = None) -> str:
    if format_name is not None:
        raise EvaluationError("a spec has no named decimal formats; use translate() on the result")
    pictures = list(map(_picture, written.split(";")))
    if len(pictures) > 2:
        raise bad_picture(written)
    if number is None or number != number:
        return "NaN"
    is_negative = number < 0 or (isinstance(number, float) and math.copysign(1, number) < 0)
    picture = pictures[-1 if is_negative else 0]
    size = abs(number) * picture.scale
    exact = shortest_decimal(type(number)(size)) if isinstance(number, float) else Decimal(size)
    text = picture.text(exact) if exact.is_finite() else "Infinity"
    return "-" * (is_negative and len(pictures) == 1) + picture.prefix + text + picture.suffix
