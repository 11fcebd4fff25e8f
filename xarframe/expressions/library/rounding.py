"""Rounding and abs. Each keeps the type of its number."""

import decimal
import math
from decimal import Decimal
from functools import partial
from typing import Any

from xarframe.expressions.library.calls import function
from xarframe.query.xpath.meaning import ROUND

_MOST_PLACES = 2_000  # no number that we accept has more, on either side of the point


def _rounded(if_positive: str, if_negative: str, number: Any, places: int = 0) -> Any:
    if isinstance(number, float) and not math.isfinite(number):
        return number
    exact, places = Decimal(number), max(places, -_MOST_PLACES)
    if places < -int(exact.as_tuple().exponent):
        exact = exact.quantize(Decimal(1).scaleb(-places), if_negative if number < 0 else if_positive)
    return int(exact) if isinstance(number, int) else type(number)(exact)


for _name, _modes in {
    ROUND: (decimal.ROUND_HALF_UP, decimal.ROUND_HALF_DOWN),
    "round-half-to-even": (decimal.ROUND_HALF_EVEN, decimal.ROUND_HALF_EVEN),
    "floor": (decimal.ROUND_FLOOR, decimal.ROUND_FLOOR),
    "ceiling": (decimal.ROUND_CEILING, decimal.ROUND_CEILING),
}.items():
    function(_name, "numeric!", "integer")(partial(_rounded, *_modes))


@function("abs", "numeric!")
def _abs(number: Any) -> Any:
    return type(number)(abs(number)) if isinstance(number, float) else abs(number)
