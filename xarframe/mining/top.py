"""Finds the rules of highest leverage, or all rules, among those that pass the options' filters."""

from dataclasses import replace

import numpy as np

from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import Dataset
from xarframe.mining.empty import why_no_items, why_none_selected
from xarframe.mining.findings import Findings, Itemsets, Rules
from xarframe.mining.rule_bounds import Border
from xarframe.mining.rule_options import DEFAULT_TOP, RuleOptions
from xarframe.mining.rule_space import Found, RuleSpace
from xarframe.mining.significance import p_values
from xarframe.runtime.run import Run

_ANY_LENGTH = 1 << 30
_SHORT_LENGTHS = (2, 4)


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
        rules = space.search(0, Border(lowest, _ANY_LENGTH), lowest, space.demands.max_length).rules
    if options.significance and rules.consequent_counts is not None:
        counts = rules.counts, rules.antecedent_counts, rules.consequent_counts
        rules = replace(rules, columns={"p_value": p_values(space.demands.factorials, len(dataset), *counts)})
    why_empty = "" if len(rules) else why_none_selected(dataset, options)
    return Findings(len(dataset), _itemsets_of(rules), rules, is_ranked=True, why_empty=why_empty)


def _best(space: RuleSpace, top: int, lowest: int) -> Rules:
    """Aim high first. Such searches are cheap, and what they find raises the border for the next."""
    border, records = Border(lowest, _ANY_LENGTH), space.demands.records
    aim = records**2 // 8
    while True:
        aim = aim if aim > records else lowest
        rules, border = _best_from(space, top, border, aim)
        if aim <= border.leverage:
            return rules
        aim //= 3 if len(rules) == top else 5


def _best_from(space: RuleSpace, top: int, border: Border, aim: int) -> tuple[Rules, Border]:
    """If the search is not over quickly, the best short rules raise the border for a second attempt."""
    longest = space.demands.max_length
    found = space.search(top, border, aim, longest, is_patient=False)
    if not found.is_complete:
        for length in [*(short for short in _SHORT_LENGTHS if short < longest), longest]:
            border = _raised(border, found, top)
            found = space.search(top, border, aim, length)
    return found.rules, _raised(border, found, top)


def _raised(border: Border, found: Found, top: int) -> Border:
    """The border that lets the last of the best rules pass again."""
    if len(found.rules) < top:
        return border
    length = found.rules.antecedents.lengths()[-1] + found.rules.consequents.lengths()[-1]
    return Border(int(found.leverages[-1]), int(length) + 1)


def _itemsets_of(rules: Rules) -> Itemsets:
    places, items = Ragged.union([rules.antecedents, rules.consequents]).distinct_rows()
    counts = np.empty(items.rows, np.int64)
    counts[places] = rules.counts
    return Itemsets(items, counts)
