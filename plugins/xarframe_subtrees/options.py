"""The options of the subtrees miner."""

from typing import ClassVar

from pydantic import Field

from xarframe.plugin import ConfidenceOptions, Count, Support


class SubtreesOptions(ConfidenceOptions):
    alternatives: ClassVar[tuple[tuple[str, ...], ...]] = (("min_support", "min_count"),)

    min_support: Support | None = Field(
        None,
        description="The least share of the records, such as 0.05 or 5%. Without it or min_count, one is chosen.",
    )
    min_count: Count | None = Field(None, description="The least number of records.")
    max_nodes: int = Field(6, ge=1, le=100, description="The most nodes in a tree; a leaf with its value is one.")
    values: bool = Field(True, description="Whether leaves have values. Without them, only structure is mined.")
    max_trees: Count = Field(100_000, description="The search fails if more trees than this are frequent.")
