"""A plugin with conditions of its own, as a third party would write it."""

from decimal import Decimal
from itertools import permutations

import numpy as np

from xarframe.plugin import Condition, ConditionKind, Findings, Input, Miner, Options, Ragged, Rules, hookimpl


class Between(Condition):
    field: str | None = None
    expression: str | None = None
    low: Decimal
    high: Decimal


class Followed(Condition):
    field: str
    first: str
    then: str


def is_between(condition, amounts):
    return np.array([any(condition.low <= one <= condition.high for one in row) for row in amounts.lists()], bool)


def is_followed(condition, steps):
    rows = steps.lists()
    return np.array(
        [condition.first in row and condition.then in row[row.index(condition.first) + 1 :] for row in rows], bool
    )


BETWEEN = ConditionKind(
    "between",
    "A number lies in a range.",
    Between,
    lambda condition: [Input(condition.field, "decimal", condition.expression)],
    is_between,
    lambda condition: f"{condition.field or 'it'} between {condition.low} and {condition.high}",
    lambda condition, amounts: f"some $n in {amounts} satisfies $n >= {condition.low} and $n <= {condition.high}",
)
FOLLOWED = ConditionKind(
    "followed",
    "One value comes before another.",
    Followed,
    lambda condition: [Input(condition.field)],
    is_followed,
    lambda condition: f"{condition.first} is followed by {condition.then}",
)


def mine(dataset, _options, _run):
    """Every rule between two of four conditions on the fields `amount` and `step`."""
    ranges = [Between(field="amount", low=low, high=low + 10) for low in (10, 30)]
    orders = [Followed(field="step", first=first, then=then) for first, then in permutations(["pay", "ship"])]
    labels = [*map(BETWEEN.label, ranges), *map(FOLLOWED.label, orders)]
    holds = [is_between(one, dataset.column("amount", "decimal")) for one in ranges]
    holds += [is_followed(one, dataset.column("step", "text")) for one in orders]
    pairs = [(left, right) for left, right in permutations(range(4), 2) if (holds[left] & holds[right]).any()]
    width = len(dataset.items) + len(labels)
    sides = [Ragged.from_lists([[len(dataset.items) + pair[side]] for pair in pairs], width) for side in (0, 1)]
    both = np.array([(holds[left] & holds[right]).sum() for left, right in pairs], int)
    alone = [np.array([holds[pair[side]].sum() for pair in pairs], int) for side in (0, 1)]
    return Findings(len(dataset), rules=Rules(*sides, both, *alone), labels=labels, why_empty="None go together.")


@hookimpl
def xarframe_conditions():
    return [BETWEEN, FOLLOWED]


@hookimpl
def xarframe_miners():
    return [Miner("ranges", "Rules between ranges and orders of steps.", Options, mine)]
