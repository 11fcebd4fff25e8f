"""Prepares a dataset for searches among its rules, and runs them within the limits."""

from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import Dataset
from xarframe.errors import LimitError
from xarframe.mining.findings import Rules
from xarframe.mining.graph import Graph, basket_graph, join_graph
from xarframe.mining.options import largest_totals
from xarframe.mining.rule_bounds import COUNT, ITEM, SIDE, STEP_COLUMNS, WITHIN_REACH, Border, Demands
from xarframe.mining.rule_options import RuleOptions
from xarframe.mining.rule_search import Harvest, Pass, search_rules
from xarframe.mining.semijoins import count_items
from xarframe.mining.significance import log_factorials, log_levels
from xarframe.mining.templates import ANTECEDENT, BOTH, CONSEQUENT, NOT_EMPTY, template_of
from xarframe.runtime.run import Limits, Run

_ASK_FOR_LESS = (
    "Set max_length or `max_consequent: 1`, raise min_support or min_count, or narrow a side with consequent_only."
)
_TOO_MANY = f"Set `top`. Or: {_ASK_FOR_LESS}"
_BYTES_PER_ENTRY = 48
_QUICK_TRIES = 5  # for each first step


class Found(NamedTuple):
    """Rules, best first. A search that ran out of patience is not complete."""

    rules: Rules
    leverages: Ints
    is_complete: bool


class RuleSpace:
    """The rules that the options allow. Their items hold `in_one_row`, or else anywhere in a record."""

    def __init__(self, dataset: Dataset, options: RuleOptions, run: Run, in_one_row: bool) -> None:
        self._dataset, self._run, self._in_one_row = dataset, run, in_one_row
        self.demands = _demands(dataset, options, in_one_row)
        if in_one_row:
            self._counts = run.call(partial(count_items, join_graph(dataset, np.arange(len(dataset.items))), run.stop))
        else:
            self._counts = dataset.baskets.frequencies()
        self._tries_left = max(run.limits.rows, Limits().rows)
        self._prepared: tuple[Ints, Graph] | None = None

    def search(self, top: int, border: Border, aim: int, max_length: int, is_patient: bool = True) -> Found:
        """The best rules that beat the border. None is missed that has a leverage of `aim` or more."""
        run, records = self._run, self.demands.records
        # A rule's leverage is less than its support.
        least = max(self.demands.min_count, max(aim, border.leverage) // records)
        items, graph = self._graph(least)
        demands = self.demands._replace(max_length=max_length, marks=np.ascontiguousarray(self.demands.marks[:, items]))
        most_rules = 1 << 40 if top else min(run.limits.rows, 1 << 40)
        firsts = _first_steps(demands, self._counts[items], least)
        tries = min(self._tries_left, 1 << 60 if is_patient else _QUICK_TRIES * (len(firsts) + 100))
        task = Pass(top, border, aim, tries, most_rules, run.limits.bytes // _BYTES_PER_ENTRY, run.stop)
        harvest = run.call(partial(search_rules, graph, demands, firsts, _everything(graph, records), task))
        run.check_rows(min(len(harvest.counts) // 4, top or 1 << 62), "rules", _TOO_MANY)
        run.check_memory(_BYTES_PER_ENTRY * len(harvest.entries), "the rules", _TOO_MANY)
        self._tries_left -= harvest.tries
        if self._tries_left < 0:
            raise LimitError(
                f"the search has tried {max(run.limits.rows, Limits().rows):,} rules and is not done",
                hint=f"{_ASK_FOR_LESS}\nTo let it go on, raise the limit with --max-rows.",
            )
        return Found(*_ranked(harvest, top, records, items, len(self._dataset.items)), harvest.tries <= tries)

    def _graph(self, least: int) -> tuple[Ints, Graph]:
        """The graph of at least the allowed items that have `least` records, rarest first."""
        wanted = np.flatnonzero((self._counts >= least) & self.demands.marks.any(axis=0))
        if self._prepared is None or len(wanted) > len(self._prepared[0]):
            items = wanted[np.argsort(self._counts[wanted], kind="stable")]
            if self._in_one_row:
                self._prepared = items, join_graph(self._dataset, items)
            else:
                self._prepared = items, basket_graph(self._dataset.baskets, items, self._counts[items])
        return self._prepared


def _demands(dataset: Dataset, options: RuleOptions, in_one_row: bool) -> Demands:
    records, template = len(dataset), template_of(dataset, options)
    longest = sum(table.items.longest() for table in dataset.tables) if in_one_row else dataset.baskets.longest()
    max_length = min(options.max_length or longest, longest, len(dataset.items))
    max_consequent = min(options.max_consequent or max_length, max_length)
    levels = factorials = np.empty(0)
    if options.significance:
        levels, factorials = (
            log_levels(options.significance, template, max_length, max_consequent),
            log_factorials(records),
        )
    # A consequent that is settled first bounds all its antecedents tightly.
    urgent = ~NOT_EMPTY | (1 << CONSEQUENT if max_consequent == 1 else 0)
    min_count = options.least_count(records) if options.has_threshold else 1
    largest = largest_totals(np.arange(records + 1), options.min_confidence)
    return Demands(
        records,
        min_count,
        max_length,
        max_consequent,
        largest,
        options.improving,
        levels,
        factorials,
        *template,
        urgent,
    )


def _first_steps(demands: Demands, counts: Ints, least: int) -> Ints:
    items, sides = np.nonzero(((demands.marks != 0) & (counts >= least)).T)
    order = np.argsort(demands.marks[sides, items] & demands.urgent == 0, kind="stable")
    items, sides = items[order], sides[order]
    steps = np.zeros((len(items), STEP_COLUMNS), np.int64)
    steps[:, ITEM], steps[:, SIDE], steps[:, COUNT] = items, sides, counts[items]
    steps[::-1, WITHIN_REACH] = np.bitwise_or.accumulate(demands.marks[sides, items][::-1])
    return steps


def _everything(graph: Graph, records: int) -> Ints:
    state = np.full(graph.starts[-1], -1, np.int64)
    if records % 64:
        state[records // 64] = (1 << records % 64) - 1
    return state


def _ranked(harvest: Harvest, top: int, records: int, items: Ints, width: int) -> tuple[Rules, Ints]:
    columns = harvest.counts.reshape(-1, 4).astype(np.int64).T
    left, right, both, lengths = columns[ANTECEDENT], columns[CONSEQUENT], columns[BOTH], columns[3]
    leverages = records * both - left * right
    kept = np.lexsort((lengths, -leverages))[: top or None]
    kept = kept[np.lexsort((-both[kept] / left[kept], lengths[kept], -leverages[kept]))]
    entries = Ragged.from_lengths(lengths, harvest.entries, 2 * len(items)).take(kept)
    parts = (entries.only_entries(entries.values & 1 == side) for side in (ANTECEDENT, CONSEQUENT))
    antecedents, consequents = (
        Ragged.from_pairs(own.owners(), items[own.values >> 1], own.rows, width) for own in parts
    )
    return Rules(antecedents, consequents, both[kept], left[kept], right[kept]), leverages[kept]
