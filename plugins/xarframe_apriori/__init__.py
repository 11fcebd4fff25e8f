"""Apriori: frequent itemsets, and the rules between their parts."""

from typing import Literal

from pydantic import Field

from xarframe.plugin import (
    Dataset,
    Findings,
    Miner,
    OptionError,
    RuleOptions,
    Run,
    closed_itemsets,
    confident_splits,
    frequent_itemsets,
    hookimpl,
    selected_rules,
    why_nothing_frequent,
    without_ancestors,
)
from xarframe_apriori.level_wise import search_level_wise


class AprioriOptions(RuleOptions):
    find: Literal["rules", "itemsets", "closed", "maximal"] = Field("rules", description="What to look for.")
    search: Literal["depth-first", "level-wise"] = Field(
        "depth-first", description="Both give the same answer; level-wise is the classic, slower way."
    )


def mine(dataset: Dataset, options: AprioriOptions, run: Run) -> Findings:
    if options.search == "level-wise" and options.selectors:
        message = f"the level-wise search lists all frequent itemsets, and cannot apply {options.selectors[0]}"
        raise OptionError("search", message, "Leave `search` out.")
    if options.search == "depth-first" and options.selects_rules:
        return selected_rules(dataset, options, run)
    min_count, tables = options.itemset_threshold(len(dataset), run), {}
    if options.search == "level-wise":
        itemsets, tables["levels"] = search_level_wise(
            dataset.baskets, min_count, options.max_length, options.find, run
        )
    elif options.find in ("closed", "maximal"):
        itemsets = closed_itemsets(dataset.baskets, min_count, options.max_length, run, options.find == "maximal")
    else:
        itemsets = frequent_itemsets(dataset.baskets, min_count, options.max_length, run)
    rules, used = None, itemsets
    if options.find == "rules":
        used = without_ancestors(itemsets, dataset, run)
        rules = confident_splits(used, options.min_confidence, options.max_consequent, run).rules(used, run)
    is_empty = not len(itemsets if rules is None else rules)
    why_empty = why_nothing_frequent(dataset, options, used, run) if is_empty else ""
    return Findings(len(dataset), itemsets, rules, tables, why_empty=why_empty)


def _runs_on_partitions(options: AprioriOptions) -> bool:
    return options.search == "depth-first" and not options.selects_rules


@hookimpl
def xarframe_miners() -> list[Miner[AprioriOptions]]:
    return [
        Miner(
            "apriori",
            "Frequent itemsets and rules over each record's items.",
            AprioriOptions,
            mine,
            draft_options=RuleOptions.for_drafts,
            on_partitions=_runs_on_partitions,
        )
    ]
