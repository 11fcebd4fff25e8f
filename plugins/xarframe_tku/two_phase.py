"""The two-phase search of Tseng, Wu, Fournier-Viger and Yu, step by step. It needs utilities of 0 or more."""

from collections.abc import Collection
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.plugin import LimitError, Ragged, Run, to_arrow, to_texts
from xarframe_tku.amounts import Amounts, Ledger, TooCoarseError
from xarframe_tku.candidates import CANDIDATE, PROGRESS, Listing, check_candidates, list_candidates
from xarframe_tku.ranking import Found
from xarframe_tku.records import reorganised, worth_of
from xarframe_tku.strategies import descendant_mius, node_utilities, pre_evaluation
from xarframe_tku.structs import enlarged
from xarframe_tku.up_tree import HEADER, NODE, TREE, Forest, build_global_tree
from xarframe_tku.widths import for_amounts, to_amounts, to_numbers, with_amounts

Strategy = Literal["PE", "NU", "MD", "SE"]
STRATEGIES: tuple[Strategy, ...] = ("PE", "NU", "MD", "SE")

# Each candidate costs a scan of the records, so long before the row limit the other search is the only way.
MOST_CANDIDATES = 1_000_000
_MOST_ROUNDED_CANDIDATES = 20_000  # more may be the fault of the rounding
_ADVICE = "Use `search: one-phase`, which gives the same answer without candidates, or lower k."


class _Step(NamedTuple):
    strategy: str
    border: int
    candidates: int = -1


def search_two_phase(amounts: Amounts, k: int, strategies: Collection[Strategy], run: Run) -> tuple[Found, pa.Table]:
    """The itemsets, and a table of the border after each strategy."""
    steps, border = [], 0
    if "PE" in strategies:
        border = amounts.border(pre_evaluation(amounts), k)
        steps.append(_Step("PE", border))
    forest = _global_tree(amounts, border, run)
    for strategy, lower_bounds in (("NU", node_utilities), ("MD", descendant_mius)):
        if strategy in strategies:
            border = max(border, amounts.border(lower_bounds(forest), k))
            steps.append(_Step(strategy, border))
    listing = Listing(
        np.zeros(1, with_amounts(PROGRESS, amounts.kind)),
        np.zeros(min(k, MOST_CANDIDATES + 1), amounts.kind),
        np.empty(0, with_amounts(CANDIDATE, amounts.kind)),
        np.empty(0, np.int32),
    )
    progress = listing.progress[0]
    listing.progress["border"], progress["slack"] = to_amounts([border], amounts.kind), amounts.slack
    listing = _phase_one(forest, listing, run)
    steps.append(_Step("MC", _border(listing), progress["candidates"]))
    found = _phase_two(amounts, listing, "SE" in strategies, run)
    steps.append(_Step("SE" if "SE" in strategies else "scan", _border(listing), progress["checked"]))
    return found, _table(steps, amounts)


def _border(listing: Listing) -> int:
    return int(to_numbers(listing.progress["border"])[0])


def _global_tree(amounts: Amounts, border: int, run: Run) -> Forest:
    """The UP-Tree of the items whose TWU reaches the border (DGU), the highest nearest to the root."""
    baskets, units = amounts.baskets, amounts.units
    worth = worth_of(baskets, units)
    order = np.argsort(-worth.twu, kind="stable")
    items = order[worth.twu[order] >= max(border, 1)]
    records, record_units = reorganised(baskets, units, items, worth.counts)
    kind = amounts.kind
    header, node, tree = (with_amounts(struct, kind) for struct in (HEADER, NODE, TREE))
    run.check_memory(len(record_units) * node.itemsize, "the UP-Tree", _ADVICE)
    headers, trees = np.zeros(len(items), header), np.zeros(records.longest() + 2, tree)
    headers["item"], trees[0]["end"] = items, len(items)
    numbers = to_numbers(record_units)
    most = np.zeros(len(items), numbers.dtype)
    np.maximum.at(most, records.values, numbers)
    least = most.copy()
    np.minimum.at(least, records.values, numbers)
    headers["miu"], headers["mau"] = to_amounts(least, kind), to_amounts(most, kind)
    forest = Forest(trees, headers, np.empty(len(record_units), node), np.empty(len(trees), np.int64))
    build = for_amounts(build_global_tree, kind)
    run.call(partial(build, forest, records, record_units, run.stop), "Building the UP-Tree")
    return forest


def _phase_one(forest: Forest, listing: Listing, run: Run) -> Listing:
    progress, room = listing.progress[0], partial(enlarged, run=run, advice=_ADVICE)
    list_some, is_done = for_amounts(list_candidates, listing.heap.dtype), False
    while not is_done:
        tree = forest.trees[progress["depth"]]
        forest = forest._replace(
            headers=room(forest.headers, 2 * tree["end"]), nodes=room(forest.nodes, 2 * tree["nodes"])
        )
        listing = listing._replace(
            candidates=room(listing.candidates, progress["candidates"] + 1),
            items=room(listing.items, progress["items"] + len(forest.trees)),
        )
        is_done = run.call(partial(list_some, forest, listing, run.stop), "Listing candidates")
        if progress["slack"] and progress["candidates"] > _MOST_ROUNDED_CANDIDATES:
            raise TooCoarseError
        run.check_rows(progress["candidates"], "candidates", _ADVICE)
        if progress["candidates"] > MOST_CANDIDATES:
            raise LimitError(f"the two-phase search has more than {MOST_CANDIDATES:,} candidates", hint=_ADVICE)
    return listing


def _phase_two(amounts: Amounts, listing: Listing, raises: bool, run: Run) -> Found:
    progress = listing.progress[0]
    listed = listing.candidates[: progress["candidates"]]
    bounds = to_numbers(listed["bound"])
    rows = np.flatnonzero(bounds >= _border(listing))
    if raises:
        rows = rows[np.argsort(-bounds[rows], kind="stable")]
    itemsets = Ragged.from_lengths(listed["length"], listing.items[: progress["items"]], amounts.baskets.width)
    itemsets, utilities = Ragged.union([itemsets.take(rows)]), np.zeros(len(rows), amounts.kind)
    ledger = Ledger(amounts.baskets, amounts.baskets.transposed(), amounts.units)
    # Or an itemset would count twice, by its MIU and by its utility.
    listing.heap[:] = to_amounts([0], amounts.kind)
    check = partial(for_amounts(check_candidates, amounts.kind), ledger, itemsets, listed["bound"][rows], listing)
    run.call(partial(check, utilities, raises, run.stop), "Checking candidates")
    return Found(itemsets, listed["count"][rows], to_numbers(utilities)).reaching(_border(listing))


def _table(steps: list[_Step], amounts: Amounts) -> pa.Table:
    borders = np.array([step.border for step in steps], object)
    candidates = np.array([step.candidates for step in steps], np.int64)
    names = to_texts([step.strategy for step in steps])
    columns = [names, amounts.decimals(borders).to_arrow(), to_arrow(candidates, candidates < 0)]
    return pa.Table.from_arrays(columns, list(_Step._fields))
