"""The options of xar."""

from typing import Literal

from pydantic import Field

from xarframe.plugin import RuleOptions


class XarOptions(RuleOptions):
    find: Literal["rules", "itemsets"] = Field("rules", description="What to look for.")
    paper_measures: bool = Field(
        False,
        description="Add xar_support and xar_confidence to discovered rules, and make `holds` test them.",
    )
