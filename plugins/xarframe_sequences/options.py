"""The options of the miner."""

import math
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from xarframe.plugin import Count, ThresholdOptions
from xarframe_sequences.durations import Span

TemplateName = Literal[
    "response",
    "alternate_response",
    "chain_response",
    "precedence",
    "alternate_precedence",
    "chain_precedence",
    "never_after",
    "first",
    "last",
    "at_most_once",
]
ONLY_FOR_PATTERNS = ("max_length", "min_length", "max_gap", "starts_with", "ends_with")


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class SequencesOptions(ThresholdOptions):
    find: Literal["rules", "patterns", "closed"] = Field(
        "rules", description="Rules of order, frequent sequences, or the closed ones among them."
    )
    steps: str | None = Field(None, description="The variable whose subtrees are the steps.")
    fields: Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)] | None = Field(
        None, description="The fields that give a step its items. By default, all that it has."
    )
    top: Count | None = Field(None, description="Keep only the best so many that do not repeat one another.")
    within: Span | None = Field(None, description="The most time from the first step to the last, such as 2h.")
    templates: Annotated[list[TemplateName], BeforeValidator(_as_list), Field(min_length=1)] | None = Field(
        None, description="The templates of the rules. By default all, or with `within` those that have a wait."
    )
    implied: bool = Field(False, description="Keep a rule that a stronger one implies at the same count.")
    max_length: Count | None = Field(None, description="The most steps in a sequence.")
    min_length: Count | None = Field(None, description="The fewest steps in a sequence.")
    max_gap: Count | None = Field(None, description="How many steps later the next may come; 1 is directly after.")
    starts_with: str | None = Field(None, description="An item that a sequence's first step must have.")
    ends_with: str | None = Field(None, description="An item that a sequence's last step must have.")

    def least_count(self, records: int) -> int | None:
        """None if no threshold was named."""
        return self.min_count or (max(1, math.ceil(self.min_support * records)) if self.min_support else None)
