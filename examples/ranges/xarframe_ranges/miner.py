"""A miner that gives each item the narrowest range that enough of its records lie in."""

from decimal import Decimal
from fractions import Fraction
from math import ceil

import numpy as np
from pydantic import Field

from xarframe import plugin

from .condition import WITHIN, Within, evaluate


class RangeOptions(plugin.Options):
    field: str = Field(description="The field of numbers.")
    min_count: plugin.Count = Field(3, description="The least number of an item's records in its range.")
    min_confidence: plugin.Share = Field(Fraction(9, 10), description="The least share of them in its range.")


def narrowest(numbers: list[Decimal], size: int) -> tuple[Decimal, Decimal]:
    """The limits of the closest `size` numbers. Of equally narrow ranges, the lowest wins."""
    rising = sorted(numbers)
    return min(zip(rising, rising[size - 1 :], strict=False), key=lambda limits: limits[1] - limits[0])


def mine(dataset: plugin.Dataset, options: RangeOptions, run: plugin.Run) -> plugin.Findings:
    names = [field.name for field in dataset.fields]
    if options.field not in names:
        raise plugin.OptionError("field", "the spec has no such field", plugin.did_you_mean(options.field, names))
    column = dataset.column(options.field, "decimal")
    rows = column.lists()
    if len(rows) != len(dataset) or column.table != 0:
        raise plugin.OptionError("field", "this must be a field of the records, not of a later variable")

    first_label = len(dataset.items)  # labels are numbered after the items
    labels: dict[Within, int] = {}  # items with the same range share its label
    found = []
    holders = dataset.baskets.transposed()
    for item in range(len(dataset.items)):
        run.report("Finding ranges", item / len(dataset.items))
        records = holders.row(item)
        # One number for each record, so that no record fills a range twice.
        numbers = [rows[record][0] for record in records if rows[record]]
        needed = max(options.min_count, ceil(options.min_confidence * len(records)))
        if len(numbers) < needed or names[dataset.items.fields[item]] == options.field:
            continue
        low, high = narrowest(numbers, needed)
        condition = Within(field=options.field, low=low, high=high)
        holds = evaluate(condition, column)
        label = labels.setdefault(condition, first_label + len(labels))
        found.append((item, label, holds[records].sum(), len(records), holds.sum()))

    items, ranges, both, with_item, in_range = np.array(found, np.int64).reshape(-1, 5).T
    width = first_label + len(labels)
    left, right = plugin.Ragged.from_singles(items, width), plugin.Ragged.from_singles(ranges, width)
    return plugin.Findings(
        len(dataset),
        rules=plugin.Rules(left, right, both, with_item, in_range),
        labels=[WITHIN.label(condition) for condition in labels],
        why_empty="Lower min_count or min_confidence.",
    )


RANGES = plugin.Miner("ranges", "The range of numbers that goes with each item.", RangeOptions, mine)
