"""A kind of condition: one of a field's numbers lies within a range."""

from decimal import Decimal

import numpy as np

from xarframe import plugin


class Within(plugin.Condition):
    field: str
    low: Decimal
    high: Decimal


def evaluate(condition: Within, column: plugin.FieldValues) -> plugin.Mask:
    return np.array([any(condition.low <= n <= condition.high for n in row) for row in column.lists()], bool)


def plain(number: Decimal) -> str:
    """The number without an exponent or the zeros that pad it to its column's scale."""
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def describe(condition: Within) -> str:
    return f"{plain(condition.low)} <= {condition.field} <= {plain(condition.high)}"


def to_xpath(condition: Within, values: str) -> str:
    # With two comparisons of the whole field, a different number could meet each limit.
    return f"some $n in {values} satisfies $n >= {plain(condition.low)} and $n <= {plain(condition.high)}"


WITHIN = plugin.ConditionKind(
    "within",
    "A field's number lies within a range.",
    Within,
    inputs=lambda condition: [plugin.Input(condition.field, "decimal")],
    evaluate=evaluate,
    describe=describe,
    to_xpath=to_xpath,
)
