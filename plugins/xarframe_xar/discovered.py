"""Discovers the itemsets that hold in one row of enough records, and their rules."""

from dataclasses import replace
from functools import partial

import numpy as np

from xarframe.plugin import (
    Bounds,
    Dataset,
    Findings,
    Itemsets,
    Ragged,
    Run,
    count_items,
    frequent_itemsets,
    join_graph,
    rules_in_units,
    search_from_each,
    selected_rules,
    why_nothing_frequent,
    without_ancestors,
)
from xarframe_xar.options import XarOptions
from xarframe_xar.paper import Support, holds, paper_columns, tuple_supports
from xarframe_xar.search import search

_TRY_APRIORI = (
    "xar finds items that one subtree holds together, and under `group by` each merged subtree stays a row "
    "of its own. For items anywhere in a group, use the miner apriori."
)


def discover(dataset: Dataset, options: XarOptions, run: Run) -> Findings:
    if options.selects_rules:
        findings = selected_rules(dataset, options, run, in_one_row=True)
    else:
        findings = _all_frequent(dataset, options, run)
    if options.paper_measures:
        findings = _with_paper_measures(findings, dataset, options, run)
    why_empty = findings.why_empty and f"{findings.why_empty} {_about_rows(dataset, findings)}".rstrip()
    return replace(findings, scope="row", why_empty=why_empty)


def _all_frequent(dataset: Dataset, options: XarOptions, run: Run) -> Findings:
    itemsets = _row_itemsets(dataset, options.itemset_threshold(len(dataset), run), options.max_length, run)
    rules, used = None, itemsets
    if options.find == "rules":
        used = without_ancestors(itemsets, dataset, run)
        rules = rules_in_units(dataset, used, options.min_confidence, options.max_consequent, run)
    is_empty = not len(itemsets if rules is None else rules)
    why_empty = why_nothing_frequent(dataset, options, used, run, in_one_row=True) if is_empty else ""
    return Findings(len(dataset), itemsets, rules, why_empty=why_empty)


def _with_paper_measures(findings: Findings, dataset: Dataset, options: XarOptions, run: Run) -> Findings:
    itemsets, rules = findings.itemsets, findings.rules
    assert itemsets is not None
    sides = [] if rules is None else [Ragged.union([rules.antecedents, rules.consequents]), rules.antecedents]
    places, distinct = Ragged.stacked([itemsets.items, *sides], len(dataset.items)).distinct_rows()
    counted = tuple_supports(dataset, distinct, run)
    supports: list[Support] = [counted[place] for place in places.tolist()]
    shares = np.array([float(support.share) for support in supports[: len(itemsets)]])
    if rules is not None:
        wholes, lefts = supports[len(itemsets) :][: len(rules)], supports[len(itemsets) + len(rules) :]
        columns = {**rules.columns, **paper_columns(wholes, lefts), "holds": holds(wholes, lefts, options)}
        rules = replace(rules, columns=columns)
    return replace(findings, itemsets=replace(itemsets, columns={"xar_support": shares}), rules=rules)


def _row_itemsets(dataset: Dataset, min_count: int, max_length: int | None, run: Run) -> Itemsets:
    if _has_one_row_per_record(dataset):
        return frequent_itemsets(dataset.baskets, min_count, max_length, run)
    graph = join_graph(dataset, np.arange(len(dataset.items)))
    counts = run.call(partial(count_items, graph, run.stop))
    frequent = np.flatnonzero(counts >= min_count)
    # The deepest tables come first: the many itemsets that end in a record's own items are the cheapest to count.
    items = frequent[np.lexsort((counts[frequent], -graph.item_levels[frequent]))]
    graph = graph.of_items(items)
    return search_from_each(
        partial(search, graph, Bounds.of(min_count, max_length, run)), items, len(dataset.items), run
    )


def _has_one_row_per_record(dataset: Dataset) -> bool:
    return all(table.link.is_to_one() for table in dataset.tables if table.link)


def _about_rows(dataset: Dataset, findings: Findings) -> str:
    if not dataset.tables[0].name.startswith("$"):
        return _TRY_APRIORI
    longest = findings.itemsets.items.longest() if findings.itemsets else 0
    if (longest == 1 or findings.is_ranked) and not _has_one_row_per_record(dataset):
        return "xar needs the items in one row; the miner apriori takes them anywhere in the record."
    return ""
