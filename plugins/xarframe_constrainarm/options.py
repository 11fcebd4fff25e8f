"""The options of constrainarm."""

from collections.abc import Iterable, Mapping, Set
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from xarframe.plugin import Count, Options

Side = Literal["antecedent", "consequent"]


def _is_item(value: Any) -> bool:
    if isinstance(value, Mapping):
        raise ValueError("write an item as field=value, and a constraint as a list of items")
    return isinstance(value, str) or not isinstance(value, Iterable)


def _members(value: Any) -> list[Any]:
    if _is_item(value):
        return [value]
    return sorted(value, key=str) if isinstance(value, Set) else list(value)


def _item_text(value: Any) -> str:
    if not _is_item(value):
        raise ValueError("a constraint is a list of items, not of lists; put an item in quotes if it holds a bracket")
    return str(value)


def _as_item_lists(value: Any) -> list[list[str]]:
    """A lone item stands for the constraint that has only this item."""
    constraints = [[] if entry is None else list(map(_item_text, _members(entry))) for entry in _members(value)]
    if not all(constraints):
        raise ValueError("a constraint needs at least one item, as in [field=value]")
    return constraints


Constraints = Annotated[
    list[list[str]], BeforeValidator(_as_item_lists, json_schema_input_type=list[list[str] | str] | str)
]


class ConstrainArmOptions(Options):
    alternatives: ClassVar[tuple[tuple[str, ...], ...]] = (("constraints", "each"),)

    constraints: Constraints | None = Field(
        None, description="A list of constraints. Each is a list of items that a record must all hold."
    )
    each: str | None = Field(None, description="A field. Each of its values is a constraint.")
    top_n: Count = Field(10, description="The most sets on each level, and the most rules per constraint and side.")
    min_count: Count = Field(1, description="The least number of records that hold a set and its constraint.")
    side: Literal["antecedent", "consequent", "both"] = Field(
        "antecedent", description="The side of a rule on which the constraint stands."
    )

    @property
    def sides(self) -> tuple[Side, ...]:
        return ("antecedent", "consequent") if self.side == "both" else (self.side,)
