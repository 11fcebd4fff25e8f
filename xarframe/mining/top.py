"""Finds the rules of highest leverage, or all rules, among those that pass the options' filters."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import Dataset
from xarframe.mining.empty import why_no_items, why_none_selected
from xarframe.mining.findings import Findings, Itemsets, Rules
from xarframe.mining.rule_bounds import Border
from xarframe.mining.rule_options import DEFAULT_TOP, RuleOptions
from xarframe.mining.rule_space import RuleSpace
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
        rules = Rules(none, none, no_counts, no_counts, no_counts)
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
    """Aim high first, and at short rules first. Such searches are cheap, and raise the border for the next."""
    border, longest = Border(lowest, _ANY_LENGTH), space.demands.max_length
    for aim in _aims(space.demands.records, lowest):
        for length in [*(short for short in _SHORT_LENGTHS if short < longest), longest]:
            rules, leverages = space.search(top, border, aim, length)
            if len(rules) == top:
                last_length = rules.antecedents.lengths()[-1] + rules.consequents.lengths()[-1]
                border = Border(int(leverages[-1]), int(last_length) + 1)
        if len(rules) == top and border.leverage >= aim:
            break
    return rules


def _aims(records: int, lowest: int) -> Iterator[int]:
    aim = records**2 // 8
    while aim > records:
        yield aim
        aim //= 3
    yield lowest


def _itemsets_of(rules: Rules) -> Itemsets:
    places, items = Ragged.union([rules.antecedents, rules.consequents]).distinct_rows()
    counts = np.empty(items.rows, np.int64)
    counts[places] = rules.counts
    return Itemsets(items, counts)
