"""An XPath function that keeps a number within a range."""

from decimal import Decimal

from xarframe import plugin


def clamp(number: Decimal, low: Decimal, high: Decimal) -> Decimal:
    if low > high:
        raise ValueError(f"the lower limit {low} is above the upper limit {high}")
    return min(max(number, low), high)


CLAMP = plugin.Function(
    "ranges:clamp",
    "The number, or the nearer limit if it lies outside the two.",
    ("xs:decimal", "xs:decimal", "xs:decimal"),
    "xs:decimal",
    scalar=clamp,
)
