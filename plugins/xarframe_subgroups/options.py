"""The options of the subgroups miner."""

from fractions import Fraction
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from xarframe.plugin import Count, Options, Share


def _above_zero(level: Fraction) -> Fraction:
    if not level:
        raise ValueError("this must be above 0; 1 tests nothing")
    return level


Level = Annotated[Share, AfterValidator(_above_zero)]


class SearchOptions(Options):
    top: Count = Field(10, description="The most subgroups to report.")
    max_length: Count = Field(3, description="The most conditions in a subgroup. A range is one.")
    direction: Literal["high", "low", "both"] = Field("high", description="Which way the target must stand out.")
    min_count: Count = Field(5, description="The least number of records in a subgroup.")
    significance: Level = Field(
        Fraction(1, 20), description="The most that the chance of reporting anything in noise may be. 1 tests nothing."
    )
    search: Literal["auto", "exact", "beam"] = Field(
        "auto",
        description="Whether to rate every conjunction, or extend the best ones. auto is exact if that is quick.",
    )


class SubgroupOptions(SearchOptions):
    # Optional here, so that the error for a missing target can name the spec's own fields.
    target: str | None = Field(
        None, description="A field of numbers, dates or durations, for its mean; or an item, for its share."
    )
