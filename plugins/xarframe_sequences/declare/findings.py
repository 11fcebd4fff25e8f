"""Finds the rules, and makes findings of them."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from xarframe.plugin import Findings, Ints, Ragged, Rules, Run, Sequences, counted, reaches_share, to_arrow, to_texts
from xarframe_sequences.declare.counting import Counted, Counter
from xarframe_sequences.declare.ranking import Tier, ranked
from xarframe_sequences.declare.templates import NUMBERS, ORDER_RULE, TEMPLATES, OrderRule, try_rule
from xarframe_sequences.durations import WAIT_COLUMNS, WAIT_SHARES
from xarframe_sequences.options import SequencesOptions
from xarframe_sequences.steps import Steps

_BEST_FEW = 50
_RAREST = 100  # with no threshold, a rule needs one record in so many
_BYTES_PER_RULE = 6_000  # each has a label of its own
_ADVICE = "Raise min_support or min_count, or name fewer `templates`: never_after holds of most rare pairs."
_STRENGTHS = np.array([template.strength for template in TEMPLATES])
_LOOKS_BACK = np.array([template.looks_back for template in TEMPLATES])


def find_rules(steps: Steps, ancestors: Ragged, options: SequencesOptions, run: Run) -> Findings:
    records = len(steps.sequences)
    named = options.least_count(records)
    min_count = named or max(min(records, 2), -(-records // _RAREST), 1)
    top = options.top or (None if named else _BEST_FEW)
    rules, items = _counted_rules(steps, ancestors, options, min_count, top is not None, run)
    order, tiers = ranked(rules, items, steps.sequences, bool(options.within))
    if top and len(order):
        is_best = tiers <= (Tier.REDUNDANT if options.implied else max(Tier.FURTHER, tiers[0]))
        if not named and len(order[is_best][:top]) < len(order):
            run.note(f"no threshold was named, so these are the best few; min_count: {min_count} gives all")
        order, tiers = order[is_best][:top], tiers[is_best][:top]
    why = f"No rule holds in at least {counted(min_count, 'record')}. Lower min_support, min_count or min_confidence."
    return replace(_findings(rules.take(order), tiers, steps, options, run), why_empty=why)


def _counted_rules(
    steps: Steps, ancestors: Ragged, options: SequencesOptions, min_count: int, is_few: bool, run: Run
) -> tuple[Counted, int]:
    """The rules that meet the thresholds, and the number of items that could be in one."""
    counters = [Counter(steps.sequences, looks_back) for looks_back in (False, True)]
    is_frequent = counters[0].frequencies >= min_count
    partners = is_frequent if is_few else counters[0].frequencies > 0
    usual = [template.name for template in TEMPLATES if template.strength or not options.within]
    is_wanted = np.array([template.name in (options.templates or usual) for template in TEMPLATES])
    descendants = ancestors.transposed()

    def rules_of(item: int) -> Counted:
        rules = Counted.stacked([counter.rules_of(item, min_count, partners) for counter in counters])
        relatives = np.append(ancestors.row(item), descendants.row(item))
        rules = rules.take(is_wanted[rules.templates] & ~np.isin(rules.partners, relatives))
        if options.within:
            rules = _in_time(rules, steps, options)
        rules = rules.take(
            (rules.counts >= min_count) & reaches_share(rules.counts, rules.activations, options.min_confidence)
        )
        return rules if options.implied else _without_implied(rules)

    parts, size = [], 0
    for part in run.map(rules_of, np.flatnonzero(is_frequent).tolist(), "Counting"):
        parts.append(part)
        size += len(part.counts)
        if not is_few:
            run.check_rows(size, "rules", _ADVICE)
        run.check_memory(size * (200 if is_few else _BYTES_PER_RULE), "the rules", _ADVICE)
    return Counted.stacked(parts), int(np.count_nonzero(partners))


def _in_time(rules: Counted, steps: Steps, options: SequencesOptions) -> Counted:
    """A deadline can only lower a count, so only the rules that hold without it are counted again."""
    counts = rules.counts.copy()
    is_confident = reaches_share(counts, rules.activations, options.min_confidence)
    rows = np.flatnonzero((_STRENGTHS[rules.templates] > 0) & is_confident)
    for row, rule in zip(rows, _conditions(rules.take(rows), steps, options), strict=True):
        counts[row] = np.count_nonzero(try_rule(rule, steps.sequences).records_meeting(steps.sequences))
    return rules._replace(counts=counts, expected=rules.expected * counts / rules.counts)


def _without_implied(rules: Counted) -> Counted:
    """Of one item's rules with the same partner, direction and count, only the strongest."""
    strengths = _STRENGTHS[rules.templates]
    families = np.where(strengths > 0, -1 - _LOOKS_BACK[rules.templates], rules.templates)
    order = np.lexsort((-strengths, rules.counts, rules.partners, families))
    keys = np.column_stack([families, rules.partners, rules.counts])[order]
    return rules.take(order[np.diff(keys, axis=0, prepend=-3).any(axis=1)])


def _a_and_b(rules: Counted) -> tuple[Ints, Ints]:
    is_turned = _LOOKS_BACK[rules.templates] & (rules.partners >= 0)
    return np.where(is_turned, rules.partners, rules.items), np.where(is_turned, rules.items, rules.partners)


def _conditions(rules: Counted, steps: Steps, options: SequencesOptions) -> list[OrderRule]:
    labels = (steps.sequences.labels.labels.take(to_arrow(items, items < 0)).to_pylist() for items in _a_and_b(rules))
    rule = partial(OrderRule, variable=steps.variable, fields=steps.fields)
    return [
        rule(template=template.name, a=a, b=b, within=options.within if template.strength else None)
        for template, a, b in zip(map(TEMPLATES.__getitem__, rules.templates), *labels, strict=True)
    ]


def _findings(rules: Counted, tiers: Ints, steps: Steps, options: SequencesOptions, run: Run) -> Findings:
    sequences, conditions = steps.sequences, _conditions(rules, steps, options)
    first_label, width = len(sequences.labels), len(sequences.labels) + len(conditions)
    columns: dict[str, pa.Array] = {}
    if sequences.times and sequences.times.are_times:
        waits = np.array([_waits(rule, sequences, run) for rule in conditions]).reshape(-1, 2)
        columns |= dict(zip(WAIT_COLUMNS, map(to_arrow, waits.T), strict=True))
    columns |= {name: to_texts([getattr(rule, name) for rule in conditions]) for name in ("template", "a", "b")}
    columns |= {"expected_count": to_arrow(np.round(rules.expected, 3)), "redundant": to_arrow(tiers == Tier.REDUNDANT)}
    columns |= {"significant": to_arrow(tiers <= Tier.FURTHER)}
    is_of_all = np.isin(rules.templates, [NUMBERS["first"], NUMBERS["last"]])
    antecedents = Ragged.from_singles(np.where(is_of_all, -1, rules.items), width)
    consequents = Ragged.from_singles(np.arange(first_label, width), width)
    found = Rules(antecedents, consequents, rules.counts, rules.activations, None, columns)
    return Findings(len(sequences), rules=found, labels=[*map(ORDER_RULE.label, conditions)], is_ranked=True)


def _waits(rule: OrderRule, sequences: Sequences, run: Run) -> tuple[float, float]:
    """From an a to the next b, in the records that meet the rule."""
    times = sequences.times
    if times is None or not TEMPLATES[NUMBERS[rule.template]].strength:
        return np.nan, np.nan
    run.report("Measuring waits")
    steps, _, partners = trial = try_rule(rule, sequences)
    is_timed = trial.records_meeting(sequences)[sequences.records[steps]] & times.known[steps] & times.known[partners]
    if TEMPLATES[NUMBERS[rule.template]].looks_back:
        is_timed &= np.diff(partners, prepend=-1) != 0
    waits = abs(times.values[partners[is_timed]] - times.values[steps[is_timed]]) / 10**times.scale
    if not len(waits):
        return np.nan, np.nan
    # What np.percentile gives, in far less time on the short lists of many rules.
    median, high = np.interp([share * (len(waits) - 1) for share in WAIT_SHARES], np.arange(len(waits)), np.sort(waits))
    return median, high
