"""Says why a search for frequent itemsets or rules found nothing, and what would find something."""

import math

from xarframe.dataset.dataset import DatasetData
from xarframe.errors import counted
from xarframe.mining.findings import Itemsets
from xarframe.mining.options import FrequencyOptions, percent
from xarframe.mining.rule_options import RuleOptions
from xarframe.mining.rules import highest_confidence
from xarframe.runtime.run import Run


def why_no_items(dataset: DatasetData) -> str:
    """The reason if there is nothing to mine at all, or else an empty string."""
    if not len(dataset):
        return "There are no records left to mine. Loosen the conditions under `where` or the value of `group by`."
    return "" if len(dataset.items) else "No record has an item. Check the paths under `return`."


def why_nothing_frequent(
    dataset: DatasetData, options: FrequencyOptions, itemsets: Itemsets, run: Run, in_one_row: bool = False
) -> str:
    """The reason for having no itemsets or, if there are some, for having no rules."""
    if reason := why_no_items(dataset):
        return reason
    least = options.least_count(len(dataset))
    counts = dataset.baskets.frequencies()
    if counts.max() < least:
        commonest = int(counts.argmax())
        return (
            f"No item is in {counted(least, 'record')}. The commonest, {dataset.items[commonest]}, is in "
            f"{counts[commonest]:,} of {len(dataset):,}. Try min_count: {max(1, counts[commonest] // 2)}."
        )
    if not len(itemsets):
        return "Every itemset of the kind asked for is longer than max_length. Raise it, or leave it out."
    if reason := _why_no_pairs(dataset, options):
        return reason
    if itemsets.items.longest() < 2:
        advice = f"Try min_count: {max(1, least // 4)}." if least > 1 else ""
        return f"No two items occur together in {counted(least, 'record')}{_but(dataset)}. {advice}".rstrip()
    best = highest_confidence(itemsets, run, dataset if in_one_row else None)
    which = "the best with one consequent" if in_one_row and len(dataset.tables) > 2 else "the best"
    return (
        f"No rule reaches a confidence of {percent(options.min_confidence)}; {which} has {percent(best)}. "
        f"Try min_confidence: {math.floor(best * 100) / 100:g}."
    )


def why_none_selected(dataset: DatasetData, options: RuleOptions) -> str:
    """The reason why `selected_rules` found none."""
    if reason := _why_no_pairs(dataset, options):
        return reason
    constraints = [name for name in ("min_support", "min_count", "min_confidence", "having") if getattr(options, name)]
    constraints += [name for name in options.selectors if name != "top"]
    if not constraints:
        return f"No two items occur together{_but(dataset)}."
    chance = " What patterns there are among these fields may be chance." if options.significance else ""
    asked = f"all of {', '.join(constraints)}" if constraints[1:] else constraints[0]
    advice = f"Try other fields, or ask for less, as with --set {constraints[-1]}=null."
    return f"No rule passes {asked}{_but(dataset)}.{chance} {advice}"


def _but(dataset: DatasetData) -> str:
    has_hierarchy = any(dataset.related_fields(field.name) for field in dataset.fields)
    return ", but for values and their own ancestors" * has_hierarchy


def _why_no_pairs(dataset: DatasetData, options: FrequencyOptions) -> str:
    if options.max_length == 1:
        return "A rule needs two items. Raise max_length, or ask for `find: itemsets`."
    if dataset.baskets.longest() < 2:
        return "No record has two items. Add fields, take larger subtrees as records, or merge them with `group by`."
    return ""
