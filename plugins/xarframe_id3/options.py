"""The options of the id3 miner."""

from typing import Annotated, Literal

from pydantic import Field

from xarframe.plugin import Count, Options


class Id3Options(Options):
    # Optional here, so that the error for a missing target can name the spec's own fields.
    target: str | None = Field(None, description="The field whose values are the classes. It must be given.")
    criterion: Literal["gain", "gain_ratio"] = Field("gain", description="What makes one split better than another.")
    min_node_size: Count = Field(1, description="The least number of records in every branch of a split.")
    max_depth: Count | None = Field(None, description="The most conditions in a rule.")
    prune: bool = Field(False, description="Cut back the subtrees that are not expected to beat a single leaf.")
    keep: tuple[str, ...] = Field((), description="Fields to use even if they look like ids.")
    folds: Annotated[Count, Field(ge=2)] | None = Field(
        None, description="Cross-validate with this many folds, for an accuracy and a confusion matrix."
    )
