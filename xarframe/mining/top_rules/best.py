"""Finds the rules of highest leverage, or all rules, among those that pass the options' filters."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from xarframe.columns.arrays import Floats, examples_of
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.units import Unit
from xarframe.errors import LimitError, OptionError, counted, did_you_mean, quoted
from xarframe.mining.caps import ANY_LENGTH
from xarframe.mining.empty import why_no_items, why_none_selected
from xarframe.mining.findings import Findings, Itemsets, Rules
from xarframe.mining.joins.units import Meeting, count_in_one_row, stacked_rules, surplus, units_of
from xarframe.mining.measures import measured
from xarframe.mining.rule_options import DEFAULT_TOP, RuleOptions
from xarframe.mining.top_rules.bounds import Border
from xarframe.mining.top_rules.space import TOO_MANY, RuleSpace
from xarframe.mining.top_rules.task_results import Ranking
from xarframe.mining.top_rules.templates import template_of
from xarframe.runtime.plugged import offers
from xarframe.runtime.run import Run

_SHORT_LENGTHS = (2, 4)
_GENTLEST, _STEEPEST = 0.85, 0.2  # the factors by which an aim is lowered
_LEAST_EFFORT = 300  # what it costs to start a search
_HARD_EFFORT = 10  # for each rule that is wanted
_GROWTH, _MOST_SIFTED = 8, 2_000_000

_Units = list[tuple[Unit, Meeting | None]]


def selected_rules(dataset: DatasetData, options: RuleOptions, run: Run, in_one_row: bool = False) -> Findings:
    """The rules, best first, and their itemsets.

    Items hold anywhere in a record. Or they hold `in_one_row`, and each rule is counted where its sides meet.
    """
    top = options.top or (0 if options.has_threshold else DEFAULT_TOP)
    if top and not options.top:
        run.note(f"no min_support or min_count is set, so this finds the rules of highest leverage, with top: {top}")
    records, reason = Unit.of(dataset, 0, run), why_no_items(dataset)
    units: _Units = []
    if not reason:
        template_of(dataset, options)  # a wrong name is an error even where no rule is possible
        units += units_of(dataset, run) if in_one_row else [(records, None)]
    rules = _passing(units, top, options, len(dataset.items), run)
    if options.sort_by and len(rules) == top:
        advice = "To sort all rules, set min_count or min_support, and no `top`."
        run.note(f"`sort_by` orders the {counted(top, 'rule')} of highest leverage. {advice}")
    places, items = Ragged.union([rules.antecedents, rules.consequents]).distinct_rows()
    if np.any(rules.units):
        counts = count_in_one_row(records, items, run)
    else:
        counts = rules.counts[examples_of(places, items.rows)]
    rules = (
        replace(rules, record_counts=counts[places]) if in_one_row else replace(rules, units=None, record_counts=None)
    )
    why_empty = "" if len(rules) else reason or why_none_selected(dataset, options)
    scope: Literal["row", "record"] = "row" if in_one_row else "record"
    return Findings(len(dataset), Itemsets(items, counts), rules, scope=scope, is_ranked=True, why_empty=why_empty)


def _passing(units: _Units, top: int, options: RuleOptions, width: int, run: Run) -> Rules:
    """No bound is known for an arbitrary measure, so the list grows until enough of it meets `having`."""
    sizes, wanted = {unit.table: len(unit) for unit, _ in units}, top
    while True:
        rules = _searched(units, wanted, options, width, run)
        if not options.having:
            return rules
        counts = {name: getattr(rules, f"{name}s") for name in ("count", "antecedent_count", "consequent_count")}
        columns = {**counts, **measured(rules, offers().measures.values(), 0, sizes), **rules.columns}
        passes = np.ones(len(rules), bool)
        for comparison in options.comparisons:
            if comparison.column in columns:
                passes &= comparison.holds(columns[comparison.column])
            elif top:  # or else the core tests it, once the miner has added its columns
                problem = f"the search for the top rules knows no measure {quoted(comparison.column)}"
                raise OptionError("having", problem, did_you_mean(comparison.column, columns))
        if not top or len(rules) < wanted or passes.sum() >= top:
            return rules.take(np.flatnonzero(passes)[: top or None])
        if (wanted := _GROWTH * wanted) > max(_MOST_SIFTED, _GROWTH * top) and not options.has_threshold:
            problem = f"only {passes.sum():,} of the {len(rules):,} rules of highest leverage meet `having`"
            raise LimitError(problem, hint="Set min_count or min_support, lower `top`, or ask for less.")


def _searched(units: _Units, top: int, options: RuleOptions, width: int, run: Run) -> Rules:
    parts: list[tuple[Unit, Rules]] = []
    for unit, meeting in sorted(units, key=lambda pair: -len(pair[0])):
        # Both filters ask for more confidence than the consequent has alone, which is a positive leverage.
        lowest = 1 if options.improving or options.significance else -(len(unit) ** 2)
        lowest = max(lowest, _least_to_place(parts, top, len(unit)))
        if 4 * lowest > len(unit) ** 2 or not len(unit):
            continue
        space = RuleSpace(unit, meeting, options, run)
        if top:
            ranking = _best(space, top, lowest)
        else:
            ranking = space.search(0, Border(lowest, ANY_LENGTH), lowest, space.constraints.max_length).ranking
        parts.append((unit, ranking.rules(bool(options.significance))))
    rules = _merged(parts, top, width)
    run.check_rows(len(rules), "rules", TOO_MANY)
    return replace(rules, columns={"p_value": np.empty(0)}) if options.significance and not parts else rules


def _surpluses(parts: Sequence[tuple[Unit, Rules]]) -> Floats:
    each = (surplus(len(unit), rules.counts, rules.antecedent_counts, rules.consequent_counts) for unit, rules in parts)
    return np.concatenate([np.empty(0), *each])


def _least_to_place(parts: Sequence[tuple[Unit, Rules]], top: int, subtrees: int) -> int:
    """A leverage, as the search has it, below which no rule of a unit of this size is among the best."""
    surpluses = np.sort(_surpluses(parts))
    return math.floor(surpluses[-top] * subtrees) if 0 < top <= len(surpluses) else -(subtrees**2)


def _merged(parts: Sequence[tuple[Unit, Rules]], top: int, width: int) -> Rules:
    rules = replace(stacked_rules(parts, width), record_counts=None)
    if len(parts) < 2:
        return rules
    lengths = rules.antecedents.lengths() + rules.consequents.lengths()
    order = np.lexsort((-rules.counts / rules.antecedent_counts, lengths, -_surpluses(parts)))[: top or None]
    return rules.take(order)


def _best(space: RuleSpace, top: int, lowest: int) -> Ranking:
    """Aim high first. Such searches are cheap, and what they find raises the border for the next.

    The aims depend on the effort, and so on the jobs. The answer does not: it is that of any complete search.
    """
    border, records = Border(lowest, ANY_LENGTH), space.constraints.records
    aim, factor, effort, hard = records**2 // 5, _GENTLEST, _LEAST_EFFORT, _HARD_EFFORT * (top + _LEAST_EFFORT)
    while aim > records and space.could_reach(aim) ** 2 < top:  # too few items to fill the list with pairs
        aim, factor = aim // 2, _STEEPEST
    while effort <= hard:
        aim = aim if aim > records else lowest
        ranking, spent, is_complete = space.search(top, border, aim, space.constraints.max_length, 2 * hard)
        border = _raised(border, ranking, top)
        if not is_complete:
            break
        if aim <= border.leverage:
            return ranking
        before, effort = effort, spent + _LEAST_EFFORT
        factor = _next_factor(factor, effort / before, np.count_nonzero(ranking.leverages >= aim) / top)
        aim = int(aim * factor)
    return _best_after_short(space, top, border, aim)


def _next_factor(factor: float, growth: float, filled: float) -> float:
    """What to multiply the aim by, if the last `factor` led to this `growth` in effort and `filled` the list so far.

    In dense data an aim that is a tenth too low can triple the effort, and in sparse data it hardly matters.
    So take the step that should triple it, or a smaller one if the list is nearly full.
    """
    steps = math.log(3) / math.log(max(growth, 1.5))
    return min(_GENTLEST, max(_STEEPEST, math.pow(factor, steps), 0.8 * filled))


def _best_after_short(space: RuleSpace, top: int, border: Border, aim: int) -> Ranking:
    """Where searches are too long to repeat often, the best short rules raise the border first."""
    longest, records = space.constraints.max_length, space.constraints.records
    while True:
        aim //= 3
        for length in [*(short for short in _SHORT_LENGTHS if short < longest), longest]:
            if aim <= max(records, 2 * border.leverage):  # so near that it is better to make an end of it
                aim = border.leverage
            ranking = space.search(top, border, aim, length).ranking
            border = _raised(border, ranking, top)
        if aim <= border.leverage:
            return ranking


def _raised(border: Border, ranking: Ranking, top: int) -> Border:
    """The border that lets the last of the best rules pass again."""
    if len(ranking.leverages) < top:
        return border
    return Border(int(ranking.leverages[-1]), int(ranking.lengths[-1]) + 1)
