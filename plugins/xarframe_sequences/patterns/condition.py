"""A sequence as a condition on a record, so that `explain` can list those that hold it."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from xarframe.plugin import ConditionKind, Count, Ints, Label, Result, Sequences, steps_text
from xarframe_sequences.durations import Span, in_units
from xarframe_sequences.steps import StepCondition, short_name


class Occurrence(StepCondition):
    steps: tuple[tuple[str, ...], ...]
    max_gap: Count | None = None
    within: Span | None = None


def sequence_text(steps: Sequence[Sequence[str]], fields: Sequence[str]) -> str:
    return steps_text([short_name(label, fields) for label in step] for step in steps)


def records_holding(
    steps: Sequence[Sequence[str]], sequences: Sequences, max_gap: int | None, within: str | None
) -> Ints:
    first, *others = (reduce(np.intersect1d, map(sequences.steps_with, step)) for step in steps)
    ends = origins = first
    for later in others:
        if not len(ends):
            break
        nearest = np.searchsorted(ends, later) - 1
        fits = (nearest >= 0) & (sequences.records[ends[nearest]] == sequences.records[later])
        if max_gap:
            fits &= (later - ends[nearest]).astype(np.int64) <= max_gap
        if within and (times := sequences.times):
            fits &= times.values[later] - times.values[origins[nearest]] <= in_units(within, times)
        ends, origins = later[fits], origins[nearest[fits]]
    return np.unique(sequences.records[ends])


OCCURRENCE = ConditionKind(
    "sequence",
    "A record has some steps in this order.",
    Occurrence,
    inputs=Occurrence.inputs,
    evaluate=lambda wanted, sequences, *_: records_holding(wanted.steps, sequences, wanted.max_gap, wanted.within),
    describe=lambda condition: sequence_text(condition.steps, condition.fields),
    is_suggested=False,
)


def as_rule(result: Result, row: int) -> tuple[list[Label], list[Label]]:
    """A sequence's exceptions are the records that have all its steps but the last."""
    options, steps = result.options, result.tables["sequences"]["steps"][row].as_py()
    limits = {name: options[name] for name in ("max_gap", "within") if name in options}
    occurrence = partial(Occurrence, variable=options["steps"], fields=options["fields"], **limits)
    antecedent = [OCCURRENCE.label(occurrence(steps=steps[:-1]))] if len(steps) > 1 else []
    return antecedent, [OCCURRENCE.label(occurrence(steps=steps))]
