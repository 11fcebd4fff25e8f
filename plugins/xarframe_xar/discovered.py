"""Discovers the itemsets that hold in one row of enough records, and their rules."""

from dataclasses import replace
from functools import partial

import numpy as np

from xarframe.plugin import (
    Bounds,
    Dataset,
    Findings,
    Itemsets,
    Run,
    confident_splits,
    frequent_itemsets,
    search_from_each,
    why_nothing_frequent,
)
from xarframe_xar.graph import join_graph
from xarframe_xar.options import XarOptions
from xarframe_xar.paper import holds, paper_columns, tuple_supports
from xarframe_xar.search import count_items, search

_TRY_APRIORI = (
    "xar finds items that one subtree holds together, and under `group by` each merged subtree stays a row "
    "of its own. For items anywhere in a group, use the miner apriori."
)


def discover(dataset: Dataset, options: XarOptions, run: Run) -> Findings:
    itemsets = _row_itemsets(dataset, options.least_count(len(dataset)), options.max_length, run)
    rules = None
    if options.find == "rules":
        splits = confident_splits(itemsets, options.min_confidence, options.max_consequent, run)
        rules = splits.rules(itemsets, run)
    if options.paper_measures:
        supports = tuple_supports(dataset, itemsets.items, run)
        itemsets = replace(itemsets, columns={"xar_support": np.array([float(own.share) for own in supports])})
        if rules is not None:
            wholes, lefts = ([supports[row] for row in rows.tolist()] for rows in (splits.wholes, splits.antecedents))
            rules = replace(rules, columns={**paper_columns(wholes, lefts), "holds": holds(wholes, lefts, options)})
    is_empty = not len(itemsets if rules is None else rules)
    why_empty = _why_empty(dataset, options, itemsets, run) if is_empty else ""
    return Findings(len(dataset), itemsets, rules, scope="row", why_empty=why_empty)


def _row_itemsets(dataset: Dataset, min_count: int, max_length: int | None, run: Run) -> Itemsets:
    if _has_one_row_per_record(dataset):
        return frequent_itemsets(dataset.baskets, min_count, max_length, run)
    graph = join_graph(dataset, np.arange(len(dataset.items)))
    counts = run.call(partial(count_items, graph, run.stop))
    frequent = np.flatnonzero(counts >= min_count)
    # The deepest tables come first: the many itemsets that end in a record's own items are the cheapest to count.
    items = frequent[np.lexsort((counts[frequent], -graph.item_levels[frequent]))]
    graph = join_graph(dataset, items)
    return search_from_each(
        partial(search, graph, Bounds.of(min_count, max_length, run)), items, len(dataset.items), run
    )


def _has_one_row_per_record(dataset: Dataset) -> bool:
    return all(table.link.is_to_one() for table in dataset.tables if table.link)


def _why_empty(dataset: Dataset, options: XarOptions, itemsets: Itemsets, run: Run) -> str:
    reason = why_nothing_frequent(dataset, options, itemsets, run)
    if not dataset.tables[0].name.startswith("$"):
        return f"{reason} {_TRY_APRIORI}"
    if itemsets.items.longest() == 1 and not _has_one_row_per_record(dataset):
        return f"{reason} xar needs them in one row; the miner apriori takes them anywhere in the record."
    return reason
