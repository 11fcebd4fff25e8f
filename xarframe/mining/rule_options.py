"""The options that choose few rules among many."""

from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from xarframe.errors import counted
from xarframe.mining.measure_options import MeasureOptions
from xarframe.mining.options import DEFAULT_SUPPORT, Count, FrequencyOptions, Share, percent
from xarframe.runtime.run import Run

DEFAULT_TOP = 100
MOST_REQUIRED = 30  # each name that a side must have takes a bit of one word
_FEWEST_RECORDS_TO_TEST = 30  # in fewer, hardly any rule could be significant
_SELECTORS = (
    "top",
    "improving",
    "significance",
    "antecedent_has",
    "antecedent_only",
    "consequent_has",
    "consequent_only",
)


def _listed(names: Any) -> Any:
    several = names if isinstance(names, list | tuple) else [names]
    return [str(name) if type(name) is int else name for name in several]


def _level(share: Fraction) -> Fraction:
    if not 0 < share < 1:
        raise ValueError("this must be above 0 and below 1; 0.05 is usual")
    return share


Names = Annotated[list[str], Field(min_length=1), BeforeValidator(_listed, json_schema_input_type=list[str] | str)]


class RuleOptions(MeasureOptions, FrequencyOptions):
    """The options of a miner that lists frequent itemsets and their rules, or else calls `selected_rules`."""

    find: str = "rules"
    top: Count | None = Field(
        None, description="Find this many rules, those of highest leverage. It is 100 if no least support is set."
    )
    improving: bool = Field(
        False, description="Keep a rule only if it is more confident than all its simpler versions."
    )
    significance: Annotated[Share, AfterValidator(_level)] | None = Field(
        None, description="Keep only rules that pass Fisher's exact test at this level, corrected for the search space."
    )
    antecedent_has: Names | None = Field(None, description="Fields or items that an antecedent must all contain.")
    antecedent_only: Names | None = Field(None, description="The fields or items that an antecedent may contain.")
    consequent_has: Names | None = Field(None, description="Fields or items that a consequent must all contain.")
    consequent_only: Names | None = Field(None, description="The fields or items that a consequent may contain.")

    @model_validator(mode="after")
    def _only_rules_are_selected(self) -> Self:
        if self.selectors and self.find != "rules":
            raise ValueError(f"{self.selectors[0]} chooses among rules; leave it out with `find: {self.find}`")
        return self

    @staticmethod
    def for_drafts(records: int) -> dict[str, Any]:
        """A miner's `draft_options`: a short list of rules that can be trusted."""
        options = {"top": 100, "improving": True, "min_confidence": 0.3, "max_length": 3, "max_consequent": 1}
        return {**options, "significance": 0.05} if records >= _FEWEST_RECORDS_TO_TEST else options

    @property
    def selectors(self) -> list[str]:
        """The options in use that choose among rules."""
        return [name for name in _SELECTORS if getattr(self, name)]

    @property
    def has_threshold(self) -> bool:
        return bool(self.min_support or self.min_count)

    @property
    def selects_rules(self) -> bool:
        return self.find == "rules" and (bool(self.selectors) or not self.has_threshold)

    def itemset_threshold(self, records: int, run: Run) -> int:
        """The least count for a list of all frequent itemsets. The user is told if it is the default."""
        least = self.least_count(records)
        if not self.has_threshold:
            share, count = percent(DEFAULT_SUPPORT), counted(least, "record")
            run.note(f"no min_support or min_count is set, so min_support is {share}: {count}")
        return least
