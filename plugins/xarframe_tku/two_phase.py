"""The two-phase search of Tseng, Wu, Fournier-Viger and Yu, step by step. It needs utilities of 0 or more."""

from collections.abc import Collection
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.plugin import LimitError, Ragged, Run, to_arrow, to_texts
from xarframe_tku.amounts import Amounts, Ledger
from xarframe_tku.candidates import CANDIDATE, PROGRESS, Listing, check_candidates, list_candidates
from xarframe_tku.ranking import Found
from xarframe_tku.records import reorganised, worth_of
from xarframe_tku.strategies import descendant_mius, node_utilities, pre_evaluation
from xarframe_tku.structs import enlarged
from xarframe_tku.up_tree import HEADER, NODE, TREE, Forest, build_global_tree

Strategy = Literal["PE", "NU", "MD", "SE"]
STRATEGIES: tuple[Strategy, ...] = ("PE", "NU", "MD", "SE")

# Each candidate costs a scan of the records, so long before the row limit the other search is the only way.
MOST_CANDIDATES = 1_000_000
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
        np.zeros(1, PROGRESS),
        np.zeros(min(k, MOST_CANDIDATES + 1), np.int64),
        np.empty(0, CANDIDATE),
        np.empty(0, np.int32),
    )
    progress = listing.progress[0]
    progress["border"], progress["slack"] = border, amounts.slack
    listing = _phase_one(forest, listing, run)
    steps.append(_Step("MC", progress["border"], progress["candidates"]))
    found = _phase_two(amounts, listing, "SE" in strategies, run)
    steps.append(_Step("SE" if "SE" in strategies else "scan", progress["border"], progress["checked"]))
    return found, _table(steps, amounts)


def _global_tree(amounts: Amounts, border: int, run: Run) -> Forest:
    """The UP-Tree of the items whose TWU reaches the border (DGU), the highest nearest to the root."""
    baskets, units = amounts.baskets, amounts.units
    worth = worth_of(baskets, units)
    order = np.argsort(-worth.twu, kind="stable")
    items = order[worth.twu[order] >= max(border, 1)]
    records, record_units = reorganised(baskets, units, items, worth.counts)
    run.check_memory(len(record_units) * NODE.itemsize, "the UP-Tree", _ADVICE)
    headers, trees = np.zeros(len(items), HEADER), np.zeros(records.longest() + 2, TREE)
    headers["item"], headers["miu"], trees[0]["end"] = items, units.max(initial=0), len(items)
    np.minimum.at(headers["miu"], records.values, record_units)
    np.maximum.at(headers["mau"], records.values, record_units)
    forest = Forest(trees, headers, np.empty(len(record_units), NODE), np.empty(len(trees), np.int64))
    run.call(partial(build_global_tree, forest, records, record_units, run.stop), "Building the UP-Tree")
    return forest


def _phase_one(forest: Forest, listing: Listing, run: Run) -> Listing:
    progress, room = listing.progress[0], partial(enlarged, run=run, advice=_ADVICE)
    is_done = False
    while not is_done:
        tree = forest.trees[progress["depth"]]
        forest = forest._replace(
            headers=room(forest.headers, 2 * tree["end"]), nodes=room(forest.nodes, 2 * tree["nodes"])
        )
        listing = listing._replace(
            candidates=room(listing.candidates, progress["candidates"] + 1),
            items=room(listing.items, progress["items"] + len(forest.trees)),
        )
        is_done = run.call(partial(list_candidates, forest, listing, run.stop), "Listing candidates")
        run.check_rows(progress["candidates"], "candidates", _ADVICE)
        if progress["candidates"] > MOST_CANDIDATES:
            raise LimitError(f"the two-phase search has more than {MOST_CANDIDATES:,} candidates", hint=_ADVICE)
    return listing


def _phase_two(amounts: Amounts, listing: Listing, raises: bool, run: Run) -> Found:
    progress = listing.progress[0]
    listed = listing.candidates[: progress["candidates"]]
    rows = np.flatnonzero(listed["bound"] >= progress["border"])
    if raises:
        rows = rows[np.argsort(-listed["bound"][rows], kind="stable")]
    itemsets = Ragged.from_lengths(listed["length"], listing.items[: progress["items"]], amounts.baskets.width)
    found = Found(Ragged.union([itemsets.take(rows)]), listed["count"][rows], np.zeros(len(rows), np.int64))
    ledger = Ledger(amounts.baskets, amounts.baskets.transposed(), amounts.units)
    listing.heap[:] = 0  # or an itemset would count twice, by its MIU and by its utility
    bounds = listed["bound"][rows]
    check = partial(check_candidates, ledger, found.items, bounds, listing, found.utilities, raises, run.stop)
    run.call(check, "Checking candidates")
    return found.reaching(progress["border"])


def _table(steps: list[_Step], amounts: Amounts) -> pa.Table:
    borders = np.array([step.border for step in steps], np.int64)
    candidates = np.array([step.candidates for step in steps], np.int64)
    names = to_texts([step.strategy for step in steps])
    columns = [names, amounts.decimals(borders).to_arrow(), to_arrow(candidates, candidates < 0)]
    return pa.Table.from_arrays(columns, list(_Step._fields))
