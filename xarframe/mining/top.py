"""Finds the rules of highest leverage, or all rules, among those that pass the options' filters."""

import math
from dataclasses import replace

import numpy as np

from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import Dataset
from xarframe.mining.caps import ANY_LENGTH
from xarframe.mining.empty import why_no_items, why_none_selected
from xarframe.mining.findings import Findings, Itemsets, Rules
from xarframe.mining.harvest import Ranking
from xarframe.mining.rule_bounds import Border
from xarframe.mining.rule_options import DEFAULT_TOP, RuleOptions
from xarframe.mining.rule_space import RuleSpace
from xarframe.mining.significance import p_values
from xarframe.runtime.run import Run

_SHORT_LENGTHS = (2, 4)
_GENTLEST, _STEEPEST = 0.85, 0.2  # the factors by which an aim is lowered
_LEAST_EFFORT = 300  # what it costs to start a search
_HARD_EFFORT = 10  # for each rule that is wanted


def selected_rules(dataset: Dataset, options: RuleOptions, run: Run, in_one_row: bool = False) -> Findings:
    """The rules, best first, and their itemsets. Items hold `in_one_row`, or else anywhere in a record."""
    top = options.top or (0 if options.has_threshold else DEFAULT_TOP)
    if top and not options.top:
        run.note(f"no min_support or min_count is set, so this finds the rules of highest leverage, with top: {top}")
    if reason := why_no_items(dataset):
        none, no_counts = Ragged.from_lists([], 0), np.empty(0, np.int64)
        rules = Rules(
            none, none, no_counts, no_counts, no_counts, {"p_value": np.empty(0)} if options.significance else {}
        )
        return Findings(len(dataset), Itemsets(none, no_counts), rules, is_ranked=True, why_empty=reason)
    space = RuleSpace(dataset, options, run, in_one_row)
    # Both filters ask for more confidence than the consequent has alone, which is a positive leverage.
    lowest = 1 if options.improving or options.significance else -(len(dataset) ** 2)
    if top:
        rules = _best(space, top, lowest)
    else:
        rules = space.search(0, Border(lowest, ANY_LENGTH), lowest, space.demands.max_length).ranking.rules()
    if options.significance and rules.consequent_counts is not None:
        counts = rules.counts, rules.antecedent_counts, rules.consequent_counts
        rules = replace(rules, columns={"p_value": p_values(space.demands.factorials, len(dataset), *counts)})
    why_empty = "" if len(rules) else why_none_selected(dataset, options)
    return Findings(len(dataset), _itemsets_of(rules), rules, is_ranked=True, why_empty=why_empty)


def _best(space: RuleSpace, top: int, lowest: int) -> Rules:
    """Aim high first. Such searches are cheap, and what they find raises the border for the next.

    The aims depend on the effort, and so on the jobs. The answer does not: it is that of any complete search.
    """
    border, records = Border(lowest, ANY_LENGTH), space.demands.records
    aim, factor, effort, hard = records**2 // 5, _GENTLEST, _LEAST_EFFORT, _HARD_EFFORT * (top + _LEAST_EFFORT)
    while aim > records and space.could_reach(aim) ** 2 < top:  # too few items to fill the list with pairs
        aim, factor = aim // 2, _STEEPEST
    while effort <= hard:
        aim = aim if aim > records else lowest
        ranking, spent, is_complete = space.search(top, border, aim, space.demands.max_length, 2 * hard)
        border = _raised(border, ranking, top)
        if not is_complete:
            break
        if aim <= border.leverage:
            return ranking.rules()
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


def _best_after_short(space: RuleSpace, top: int, border: Border, aim: int) -> Rules:
    """Where searches are too long to repeat often, the best short rules raise the border first."""
    longest, records = space.demands.max_length, space.demands.records
    while True:
        aim //= 3
        for length in [*(short for short in _SHORT_LENGTHS if short < longest), longest]:
            if aim <= max(records, 2 * border.leverage):  # so near that it is better to make an end of it
                aim = border.leverage
            ranking = space.search(top, border, aim, length).ranking
            border = _raised(border, ranking, top)
        if aim <= border.leverage:
            return ranking.rules()


def _raised(border: Border, ranking: Ranking, top: int) -> Border:
    """The border that lets the last of the best rules pass again."""
    if len(ranking.leverages) < top:
        return border
    return Border(int(ranking.leverages[-1]), int(ranking.lengths[-1]) + 1)


def _itemsets_of(rules: Rules) -> Itemsets:
    places, items = Ragged.union([rules.antecedents, rules.consequents]).distinct_rows()
    counts = np.empty(items.rows, np.int64)
    counts[places] = rules.counts
    return Itemsets(items, counts)
