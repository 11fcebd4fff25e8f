"""The options of the subtrees miner."""

from pydantic import Field

from xarframe.plugin import Count, ThresholdOptions


class SubtreesOptions(ThresholdOptions):
    """With neither min_support nor min_count, a threshold is chosen."""

    max_nodes: int = Field(6, ge=1, le=100, description="The most nodes in a tree; a leaf with its value is one.")
    values: bool = Field(True, description="Whether leaves have values. Without them, only structure is mined.")
    max_trees: Count = Field(100_000, description="The search fails if more trees than this are frequent.")
