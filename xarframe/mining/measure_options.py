"""The options that filter and sort any miner's rules by their measures."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BeforeValidator, Field

from xarframe.columns.arrays import Mask
from xarframe.columns.decimals import EXACT, parse_number
from xarframe.mining.options import Options

_SIGNS = {">=": operator.ge, "<=": operator.le, "!=": operator.ne, ">": operator.gt, "<": operator.lt, "=": operator.eq}
_LOWEST_IS_BEST = ("p_value",)


class Comparison(NamedTuple):
    column: str
    sign: str
    number: Decimal

    @staticmethod
    def of(text: str) -> "Comparison":
        parts = re.fullmatch(rf"\s*([\w.-]+)\s*({'|'.join(_SIGNS)})\s*(\S+?)\s*(%?)\s*", text)
        if not parts or (number := parse_number(parts[3])) is None:
            raise ValueError("write a measure, a sign and a number, such as lift >= 2 or confidence < 90%")
        return Comparison(parts[1], parts[2], number.scaleb(-2, EXACT) if parts[4] else number)

    def holds(self, values: NDArray[Any]) -> Mask:
        """An undefined value, NaN, meets nothing. A ratio of counts rounds to the same float as the equal number."""
        is_defined = values == values
        holds = np.zeros(len(values), bool)
        number = self.number if values.dtype == object else float(self.number)
        holds[is_defined] = _SIGNS[self.sign](values[is_defined], number)
        return holds


class SortKey(NamedTuple):
    column: str
    order: str

    @staticmethod
    def of(text: str) -> "SortKey":
        if not (parts := re.fullmatch(r"\s*([\w.-]+)(?:\s+(asc|desc)(?:ending)?)?\s*", text)):
            raise ValueError("write a measure, such as lift, or lift ascending")
        return SortKey(parts[1], f"{parts[2] or ('asc' if parts[1] in _LOWEST_IS_BEST else 'desc')}ending")


def _list_of(parse: Callable[[str], object]) -> tuple[BeforeValidator, AfterValidator]:
    def split(given: Any) -> Any:
        texts = given if isinstance(given, list | tuple) else [given]
        return [part for text in texts for part in re.split(r"\s+and\s+|,\s*(?=[^\W\d])", str(text))]

    def checked(texts: list[str]) -> list[str]:
        return [text for text in texts if parse(text)]

    return BeforeValidator(split, json_schema_input_type=list[str] | str), AfterValidator(checked)


_Comparisons = Annotated[list[str], *_list_of(Comparison.of)]
_SortKeys = Annotated[list[str], *_list_of(SortKey.of)]


class MeasureOptions(Options):
    having: _Comparisons | None = Field(None, description="What a rule's measures must meet, such as lift >= 2.")
    sort_by: _SortKeys | None = Field(None, description="The measures that order the rules, the best first.")

    @property
    def comparisons(self) -> list[Comparison]:
        return [*map(Comparison.of, self.having or ())]

    @property
    def sort_keys(self) -> list[SortKey]:
        return [*map(SortKey.of, self.sort_by or ())]


def with_measure_options(options: type[Options]) -> type[Options]:
    """Every miner takes them, unless it has its own options of these names."""
    if MeasureOptions.model_fields.keys() & options.model_fields.keys():
        return options
    return _extended(options)


@cache
def _extended(options: type[Options]) -> type[Options]:
    members = {"__module__": options.__module__, "__doc__": options.__doc__}
    return type(options.__name__, (MeasureOptions,) if options is Options else (options, MeasureOptions), members)
