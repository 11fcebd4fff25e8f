"""Prepares a dataset for searches among its rules, and runs them within the limits."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask
from xarframe.dataset.dataset import Dataset
from xarframe.errors import LimitError
from xarframe.mining.caps import ANY_ROWS, most_rows
from xarframe.mining.graph import Graph, basket_graph, join_graph
from xarframe.mining.harvest import HARVEST_COLUMNS, Harvest, Ranking
from xarframe.mining.options import largest_totals
from xarframe.mining.rule_bounds import COUNT, ITEM, SIDE, STEP_COLUMNS, WITHIN_REACH, Border, Demands
from xarframe.mining.rule_options import RuleOptions
from xarframe.mining.rule_search import Pass, search_rules
from xarframe.mining.semijoins import count_items
from xarframe.mining.significance import log_factorials, log_levels
from xarframe.mining.templates import CONSEQUENT, NOT_EMPTY, template_of
from xarframe.runtime.run import Limits, Run

_ASK_FOR_LESS = (
    "Set max_length or `max_consequent: 1`, raise min_support or min_count, or narrow a side with consequent_only."
)
_TOO_MANY = f"Set `top`. Or: {_ASK_FOR_LESS}"
_BYTES_PER_ENTRY = 48
_ENDLESS = 1 << 60
_FEWEST_ENTRIES_TO_SHARE = 20_000  # each task fills a list of its own, which a brief search does not repay
_ROUTINE_TRIES = 2  # for each first step


class Outcome(NamedTuple):
    """`effort` is the number of rules that a search tried, beyond the few that any search tries."""

    ranking: Ranking
    effort: int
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

    def search(self, top: int, border: Border, aim: int, max_length: int, patience: int = _ENDLESS) -> Outcome:
        """The best rules that beat the border. If it is complete, none is missed that has a leverage of `aim` or more.

        The search is left incomplete when its effort passes `patience`.
        """
        run, records = self._run, self.demands.records
        least = max(self.demands.min_count, _least_count(max(aim, border.leverage), records))
        items, graph = self._graph(least)
        demands = self.demands._replace(max_length=max_length, marks=np.ascontiguousarray(self.demands.marks[:, items]))
        firsts = _first_steps(demands, self._counts[items], least)
        is_brief = patience < _ENDLESS and len(graph.items.values) < _FEWEST_ENTRIES_TO_SHARE
        shares = _shares(firsts, 1 if is_brief else run.jobs)
        routine = _ROUTINE_TRIES * len(firsts)
        tries, most_rules = min(self._tries_left, routine + patience), ANY_ROWS if top else most_rows(run)
        most_entries = run.limits.bytes // _BYTES_PER_ENTRY
        tasks = [Pass(top, border, aim, tries, most_rules, most_entries, run.stop, owned) for owned in shares]
        harvests: list[Harvest] = []
        for harvest in run.map(partial(search_rules, graph, demands, firsts, _everything(graph, records)), tasks):
            harvests.append(harvest)
            self._tries_left -= harvest.tries
            self._check_limits(harvests, top)
        spent = [harvest.tries for harvest in harvests]
        ranking = Ranking(harvests, top, records, items, len(self._dataset.items))
        return Outcome(ranking, max(sum(spent) - routine, 0), max(spent) <= tries)

    def could_reach(self, leverage: int) -> int:
        """The number of items that are common enough for a rule of this leverage."""
        return int(np.count_nonzero(self._counts >= _least_count(leverage, self.demands.records)))

    def _check_limits(self, harvests: list[Harvest], top: int) -> None:
        run, rules = self._run, sum(len(harvest.rows) for harvest in harvests) // HARVEST_COLUMNS
        run.check_rows(min(rules, top or rules), "rules", _TOO_MANY)
        run.check_memory(_BYTES_PER_ENTRY * sum(len(harvest.entries) for harvest in harvests), "the rules", _TOO_MANY)
        if self._tries_left < 0:
            raise LimitError(
                f"the search has tried {max(run.limits.rows, Limits().rows):,} rules and is not done",
                hint=f"{_ASK_FOR_LESS}\nTo let it go on, raise the limit with --max-rows.",
            )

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


def _shares(firsts: Ints, jobs: int) -> list[Mask]:
    """The first steps of each task. Items are dealt out in turn, as neighbours in frequency take similar work."""
    tasks = max(1, min(jobs, len(firsts) // 2))
    return [firsts[:, ITEM] % tasks == task for task in range(tasks)]


def _least_count(leverage: int, records: int) -> int:
    """No rule of fewer records reaches the leverage: one of c records has at most `c * (records - c)`."""
    return (records - math.isqrt(max(records**2 - 4 * leverage, 0))) // 2


def _everything(graph: Graph, records: int) -> Ints:
    state = np.full(graph.starts[-1], -1, np.int64)
    if records % 64:
        state[records // 64] = (1 << records % 64) - 1
    return state
