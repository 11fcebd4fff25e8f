"""Sequences: rules of order, frequent sequences of steps, and the flow between them."""

from dataclasses import replace
from typing import Any

from xarframe.plugin import (
    ConditionKind,
    Dataset,
    Drawing,
    Findings,
    Miner,
    OptionError,
    Presentation,
    Run,
    Writer,
    ancestors_of,
    hookimpl,
)
from xarframe_sequences.damage import find_damage
from xarframe_sequences.declare.export import write_declare
from xarframe_sequences.declare.findings import find_rules
from xarframe_sequences.declare.templates import ORDER_RULE
from xarframe_sequences.drawing import draw
from xarframe_sequences.durations import WAIT_COLUMNS, in_units
from xarframe_sequences.flow import flow_table, next_steps_table, predict_next
from xarframe_sequences.follow_up import follow_up
from xarframe_sequences.options import ONLY_FOR_PATTERNS, SequencesOptions
from xarframe_sequences.patterns.condition import OCCURRENCE, as_rule
from xarframe_sequences.patterns.findings import find_sequences
from xarframe_sequences.steps import Steps

_ABOUT = (
    "Each record is a list of steps. The flow counts what directly follows what, and a wait runs from one step to the "
    "other. A rule's expected_count is what shuffled steps would give. A sequence may skip steps, as max_gap allows."
)


def mine(dataset: Dataset, options: SequencesOptions, run: Run) -> Findings:
    steps = Steps.of(dataset, options.steps, options.fields, run)
    _require_fitting(options, steps)
    steps.report_fields(dataset, run)
    tables = {"flow": flow_table(steps.sequences)}
    if options.find == "rules":
        findings = find_rules(steps, ancestors_of(dataset, run), options, run)
        tables["next_steps"] = next_steps_table(steps.sequences)
    else:
        findings = find_sequences(steps, options, run)
    settled = {"steps": steps.variable, "fields": list(steps.fields)}
    return replace(findings, tables={**findings.tables, **tables}, settled=settled)


def _require_fitting(options: SequencesOptions, steps: Steps) -> None:
    for name in ONLY_FOR_PATTERNS if options.find == "rules" else ():
        if getattr(options, name) is not None:
            raise OptionError(name, f"{name} is for sequences, not for rules", "To find those, add:\n    find: closed")
    if options.within and len(steps.sequences.rows):
        in_units(options.within, times := steps.sequences.times)
        if times and (unknown := int((~times.known).sum())):
            hint = f"Leave them out with a predicate on the path of {steps.variable}, as in event[@time]."
            raise OptionError("within", f"`within` needs the time of every step, and {unknown:,} have none", hint)


@hookimpl
def xarframe_miners() -> list[Miner[SequencesOptions]]:
    hidden = ("antecedent", "template", "a", "b", "expected_count", "flow", "next_steps")
    return [
        Miner(
            "sequences",
            "Rules of order between a record's steps, and frequent sequences of them.",
            SequencesOptions,
            mine,
            describe=Drawing(None, draw),
            presentation=Presentation(("share",), hidden, durations=WAIT_COLUMNS, states_rules=True, about=_ABOUT),
            find_damage=find_damage,
            predict=predict_next,
            as_rule=as_rule,
            follow_up=follow_up,
        )
    ]


@hookimpl
def xarframe_conditions() -> list[ConditionKind[Any]]:
    return [ORDER_RULE, OCCURRENCE]


@hookimpl
def xarframe_writers() -> list[Writer]:
    return [Writer("declare", "Rules of order as a Declare model.", (".decl",), write_declare)]
