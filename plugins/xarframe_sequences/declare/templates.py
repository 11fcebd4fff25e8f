"""The templates, and the kind of condition that tests one rule and finds the step that breaks it."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from xarframe.plugin import ConditionKind, Faults, Ints, Mask, Sequences
from xarframe_sequences.durations import Span, in_units
from xarframe_sequences.options import TemplateName
from xarframe_sequences.steps import StepCondition

EVENTUALLY, ALTERNATELY, DIRECTLY = 1, 2, 3


class Template(NamedTuple):
    """A template with a `strength` asks for a partner to each step that activates it, and implies the weaker ones.

    One that `looks_back` is the mirror image of another. `declare` is its name in that language.
    """

    name: TemplateName
    sentence: str
    declare: str
    strength: int = 0
    looks_back: bool = False

    @property
    def is_binary(self) -> bool:
        return "{b}" in self.sentence


TEMPLATES = (
    Template("chain_response", "{a} is directly followed by {b}", "Chain Response", DIRECTLY),
    Template("chain_precedence", "{b} is directly preceded by {a}", "Chain Precedence", DIRECTLY, True),
    Template("response", "{a} is eventually followed by {b}", "Response", EVENTUALLY),
    Template("precedence", "{b} is preceded by {a}", "Precedence", EVENTUALLY, True),
    Template("alternate_response", "{a} is followed by its own {b}", "Alternate Response", ALTERNATELY),
    Template("alternate_precedence", "{b} is preceded by its own {a}", "Alternate Precedence", ALTERNATELY, True),
    Template("never_after", "{a} is never followed by {b}", "Not Response"),
    Template("first", "{a} comes first", "Init", looks_back=True),
    Template("last", "{a} comes last", "End"),
    Template("at_most_once", "{a} occurs only once", "Absence2"),
)
BY_NAME = {template.name: template for template in TEMPLATES}
NUMBERS = {template.name: number for number, template in enumerate(TEMPLATES)}


class OrderRule(StepCondition):
    """It holds for a record that activates the rule and meets it."""

    template: TemplateName
    a: str
    b: str | None = None
    within: Span | None = None

    @model_validator(mode="after")
    def _has_its_items(self) -> Self:
        if BY_NAME[self.template].is_binary != (self.b is not None):
            raise ValueError(f"{self.template} takes {'one item' if self.b else 'two items'}")
        return self

    def sentence(self) -> str:
        words = BY_NAME[self.template].sentence.format(a=self.name(self.a), b=self.name(self.b or ""))
        return f"{words} within {self.within}" if self.within else words


class Trial(NamedTuple):
    """The steps that a rule tests, in rising order, whether each passes, and the other step that decides it, or -1."""

    steps: Ints
    passes: Mask
    others: Ints

    def records_meeting(self, sequences: Sequences) -> Mask:
        meeting = np.zeros(len(sequences), bool)
        meeting[sequences.records[self.steps]] = True
        meeting[sequences.records[self.steps[~self.passes]]] = False
        return meeting


def try_rule(rule: OrderRule, sequences: Sequences) -> Trial:
    template, with_a = BY_NAME[rule.template], sequences.steps_with(rule.a)
    if rule.template == "at_most_once":
        return Trial(with_a, _nearest(sequences, with_a, with_a, True) < 0, np.full(len(with_a), -1))
    if rule.b is None:
        filled = np.flatnonzero(np.diff(sequences.offsets))
        steps = sequences.offsets[filled] if template.looks_back else sequences.offsets[filled + 1] - 1
        return Trial(steps, np.isin(steps, with_a), steps)
    with_b = sequences.steps_with(rule.b)
    steps, wanted = (with_b, with_a) if template.looks_back else (with_a, with_b)
    partners = _nearest(sequences, steps, wanted, template.looks_back)
    if not template.strength:
        return Trial(steps, partners < 0, partners)
    passes = partners >= 0
    if template.strength == ALTERNATELY:
        repeats = _nearest(sequences, steps, steps, template.looks_back)
        passes &= (repeats < 0) | (abs(partners - steps) <= abs(repeats - steps))
    if template.strength == DIRECTLY:
        passes &= abs(partners - steps) == 1
    if rule.within and len(steps):
        most, times = in_units(rule.within, sequences.times), sequences.times
        assert times is not None
        passes &= (
            times.known[steps] & times.known[partners] & (abs(times.values[partners] - times.values[steps]) <= most)
        )
    return Trial(steps, passes, partners)


def _nearest(sequences: Sequences, steps: Ints, wanted: Ints, looks_back: bool) -> Ints:
    """For each step, the next of the `wanted` ones in its record, or the one before; or -1."""
    places = np.searchsorted(wanted, steps) - 1 if looks_back else np.searchsorted(wanted, steps, "right")
    nearest = np.append(wanted, -1)[places]
    return np.where(sequences.records[nearest] == sequences.records[steps], nearest, -1)


def _evaluate(rule: OrderRule, sequences: Sequences, *_: Sequences) -> Mask:
    return try_rule(rule, sequences).records_meeting(sequences)


def _find_faults(rule: OrderRule, sequences: Sequences, *_: Sequences) -> Faults:
    """The first step that lacks its partner, or that must not be where it is."""
    template, trial = BY_NAME[rule.template], try_rule(rule, sequences)
    records, firsts = np.unique(sequences.records[trial.steps[~trial.passes]], return_index=True)
    steps, others = (column[~trial.passes][firsts] for column in (trial.steps, trial.others))
    at, found = np.full((2, len(sequences)), -1)
    at[records] = steps if template.strength or others.min(initial=0) < 0 else others
    if template.strength == DIRECTLY:
        beside = steps + (-1 if template.looks_back else 1)
        found[records] = np.where(np.append(sequences.records, -1)[beside] == records, beside, -1)
    elif not template.strength:
        found = at
    return Faults(at, found)


ORDER_RULE = ConditionKind(
    "order",
    "A record's steps meet a rule in one of Declare's templates.",
    OrderRule,
    inputs=OrderRule.inputs,
    evaluate=_evaluate,
    describe=OrderRule.sentence,
    find_faults=_find_faults,
    is_suggested=False,
)
