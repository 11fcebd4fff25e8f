"""Typed options for miners, and thresholds that compare exactly."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field, PlainSerializer, PlainValidator, model_validator

from xarframe.columns.arrays import Ints, Mask
from xarframe.columns.decimals import EXACT, parse_number
from xarframe.spec.model import Model

DEFAULT_SUPPORT = Fraction(1, 10)
_LARGEST_COUNT = 1 << 62


def _share(value: Any) -> Fraction:
    if isinstance(value, Fraction):
        share = value
    else:
        text = str(value).strip()
        number = parse_number(text.removesuffix("%").rstrip())
        if number is None:
            raise ValueError(f'"{text}" is not a share; write a number such as 0.05, or 5%')
        share = Fraction(number.scaleb(-2, EXACT) if text.endswith("%") else number)
    if not 0 <= share <= 1:
        raise ValueError(
            "this must lie between 0 and 1" + (f"; for per cent write {value}%" if 1 < share <= 100 else "")
        )
    return share


def _above_zero(share: Fraction) -> Fraction:
    if not share:
        raise ValueError("this must be above 0; for everything that occurs, use min_count: 1")
    return share


Share = Annotated[Fraction, PlainValidator(_share, json_schema_input_type=float | str), PlainSerializer(float)]
Support = Annotated[Share, AfterValidator(_above_zero)]
Count = Annotated[int, Field(ge=1, le=_LARGEST_COUNT)]


class Options(Model):
    """The base of a miner's options. Setting one of a group of `alternatives` unsets the spec's others."""

    model_config = ConfigDict(validate_default=True)
    alternatives: ClassVar[tuple[tuple[str, ...], ...]] = ()

    @model_validator(mode="after")
    def _one_of_each_group(self) -> Self:
        for group in self.alternatives:
            if len(given := [name for name in group if getattr(self, name) is not None]) > 1:
                raise ValueError(f"give {' or '.join(given)}, not both")
        return self


class ConfidenceOptions(Options):
    min_confidence: Share = Field(0.5, description="The least confidence of a rule.")  # type: ignore[assignment]


class ThresholdOptions(ConfidenceOptions):
    """The options of a search for anything frequent, and its rules."""

    alternatives: ClassVar[tuple[tuple[str, ...], ...]] = (("min_support", "min_count"),)

    min_support: Support | None = Field(
        None,
        description="The least share of the records, such as 0.05 or 5%.",
    )
    min_count: Count | None = Field(None, description="The least number of records.")


class FrequencyOptions(ThresholdOptions):
    """The options of a search for frequent itemsets and their rules."""

    max_length: Count | None = Field(None, description="The most items in an itemset or a rule.")
    max_consequent: Count | None = Field(None, description="The most items in a consequent.")

    def least_count(self, records: int) -> int:
        return self.min_count or max(1, math.ceil((self.min_support or DEFAULT_SUPPORT) * records))


def largest_totals(counts: Ints, share: Fraction) -> Ints:
    """For each count, the largest total of which it is at least this share."""
    if not share:
        return np.full(len(counts), _LARGEST_COUNT, np.int64)
    if int(counts.max(initial=1)) * share.denominator < _LARGEST_COUNT:
        return counts.astype(np.int64) * share.denominator // share.numerator
    exact = counts.astype(object) * share.denominator // share.numerator
    return np.asarray(np.minimum(exact, _LARGEST_COUNT), np.int64)


def reaches_share(counts: Ints, totals: Ints, share: Fraction) -> Mask:
    """Whether `count / total >= share`, exactly."""
    return totals <= largest_totals(counts, share)


def percent(share: Fraction | float) -> str:
    return f"{Decimal(f'{float(share) * 100:.3g}'):f}%"
