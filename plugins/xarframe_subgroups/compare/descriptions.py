"""A change in words and numbers."""

import math
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Floats, Mask, percent_text, quoted
from xarframe_subgroups.compare.changes import Change
from xarframe_subgroups.compare.concentration import Concentration
from xarframe_subgroups.compare.differences import Measure
from xarframe_subgroups.target import floats_of
from xarframe_subgroups.wording import amount_text, some_of

_LEAST_CONFIDENCE = 0.5


class Row(NamedTuple):
    """`old` and `new` are the share, or the mean, that the description starts with."""

    description: str
    kind: str
    field: str
    records: str
    subgroup: str | None
    related: list[str]
    old: float
    new: float
    p_value: float


def described(change: Change, concentration: Concentration | None) -> Row:
    measure, subgroup = change.measure, " or ".join(concentration.conjunctions if concentration else [])
    old, new = (float(side.mean()) for side in _sides(measure))
    kind, text = _of_a_pair(change, old, new) if change.antecedent else _of_a_field(change, old, new)
    if concentration:
        there, elsewhere = _movement(measure, concentration.inside), _movement(measure, ~concentration.inside)
        text += f". It is concentrated in {subgroup} ({there}; elsewhere {elsewhere})"
        before, after = (side.mean() for side in _sides(measure, concentration.inside))
        if kind == "value" and after < before and before >= _LEAST_CONFIDENCE:
            text += f", so the rule {subgroup} => {_label(measure)} decayed"
    if change.related:
        text += f". With it changed {some_of(change.related)}"
    where = subgroup or (change.antecedent.text if change.antecedent else None)
    p_value = math.exp(-change.evidence)
    return Row(f"{text}.", kind, measure.field.title, measure.table.records, where, change.related, old, new, p_value)


def _of_a_field(change: Change, old: float, new: float) -> tuple[str, str]:
    measure = change.measure
    title, records = measure.field.title, measure.table.records
    if measure.aspect == "item":
        moves = (f"{_value(other)} {_trend(other)} {_movement(other)}" for other in change.measures)
        return "value", f"The values of {title} shifted: {'; '.join(moves)}"
    if measure.aspect != "presence":
        trend = _trend(measure) if measure.aspect == "level" else "spread out" if measure.shift() > 0 else "drew closer"
        return "later" if change.is_later else "number", f"{title} {trend}: {_movement(measure)}"
    if old and new:
        return "presence", f"{title} became {'more' if new > old else 'less'} common in {records}: {_movement(measure)}"
    side = _sides(measure)[new > 0]
    verb, age, other = ("came", "new", "old") if new else ("went", "old", "new")
    return verb, f"{title} {verb}: it is in {side.sum():,.0f} of {len(side):,} {age} {records}, and in no {other} one"


def _of_a_pair(change: Change, old: float, new: float) -> tuple[str, str]:
    assert change.antecedent is not None
    measure, given = change.measure, change.antecedent.text
    where = f"in {measure.table.records}"
    if measure.aspect == "level":
        return "number", f"{measure.field.name} {_trend(measure)} {where} with {given}: {_movement(measure)}"
    rule = f"{given} => {_label(measure)}"
    verb = "grew stronger" if new > old else "decayed"
    return "rule", f"The rule {rule} {verb} {where}: its confidence went {_movement(measure)}"


def _label(measure: Measure) -> str:
    return f"{measure.field.name}={measure.value}" if measure.value else f"has {measure.field.name}"


def _value(measure: Measure) -> str:
    return measure.value if measure.value[0] + measure.value[-1] == "()" else quoted(measure.value)


def _trend(measure: Measure) -> str:
    return "rose" if measure.shift() > 0 else "fell"


def _sides(measure: Measure, where: Mask | bool = True) -> tuple[Floats, Floats]:
    """The old and the new numbers, or zeros and ones."""
    ranked, is_new = measure.field.values.ranked, measure.table.is_new
    numbers = floats_of(ranked) if ranked and measure.aspect in ("level", "spread") else np.array([0.0, 1.0])
    return numbers[measure.ranks[measure.among & where & ~is_new]], numbers[
        measure.ranks[measure.among & where & is_new]
    ]


def _movement(measure: Measure, where: Mask | bool = True) -> str:
    old, new = _sides(measure, where)
    if (ranked := measure.field.values.ranked) is None or measure.aspect in ("presence", "item"):
        return f"from {percent_text(old.mean())} to {percent_text(new.mean())}"

    def texts(*numbers: float) -> list[str]:
        return [amount_text(float(number), ranked.scale.type) for number in numbers]

    if measure.aspect == "spread":
        return "the middle 80% from {}..{} to {}..{}".format(
            *texts(*np.quantile(old, [0.1, 0.9]), *np.quantile(new, [0.1, 0.9]))
        )
    return "median from {} to {}, mean from {} to {}".format(
        *texts(np.median(old), np.median(new), old.mean(), new.mean())
    )
