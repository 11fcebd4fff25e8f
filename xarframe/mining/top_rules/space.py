"""Prepares a dataset for searches among its rules, and runs them within the limits."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask, places_in
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.groupings import groupings_of
from xarframe.dataset.tables import lineage
from xarframe.dataset.units import Unit
from xarframe.errors import LimitError
from xarframe.mining.caps import ANY_ROWS, most_rows
from xarframe.mining.hierarchy import ancestors_of
from xarframe.mining.joins.graph import Graph, basket_graph, join_graph
from xarframe.mining.joins.semijoins import count_items
from xarframe.mining.joins.units import INSIDE, Meeting
from xarframe.mining.options import largest_totals
from xarframe.mining.rule_options import RuleOptions
from xarframe.mining.top_rules.bounds import COUNT, ITEM, SIDE, STEP_COLUMNS, WITHIN_REACH, Border, Constraints
from xarframe.mining.top_rules.clustered_test import Clusters, clusters_of
from xarframe.mining.top_rules.search import Pass, search_rules
from xarframe.mining.top_rules.significance import log_factorials, log_levels
from xarframe.mining.top_rules.task_results import RESULT_COLUMNS, Ranking, TaskResult
from xarframe.mining.top_rules.templates import CONSEQUENT, NOT_EMPTY, template_of
from xarframe.runtime.run import Limits, Run

_ASK_FOR_LESS = (
    "Set max_length or `max_consequent: 1`, raise min_support or min_count, or narrow a side with consequent_only."
)
TOO_MANY = f"Set `top`. Or: {_ASK_FOR_LESS}"
_BYTES_PER_ENTRY = 48
_ENDLESS = 1 << 60
_FEWEST_ENTRIES_TO_SHARE = 20_000  # each task fills a list of its own, which a brief search does not repay
_ROUTINE_TRIES = 2  # for each first step
_ITEMS_FOR_TWO_BRANCHES = 4  # one on each side in each


class SearchOutcome(NamedTuple):
    """`effort` is the number of rules that a search tried, beyond the few that any search tries."""

    ranking: Ranking
    effort: int
    is_complete: bool


class RuleSpace:
    """The rules that the options allow. With a `meeting`, their items hold in one row and their sides meet at the
    unit. Without, they may lie anywhere in a record.
    """

    def __init__(self, unit: Unit, meeting: Meeting | None, options: RuleOptions, run: Run) -> None:
        self._dataset, self._run = unit.view, run
        self.constraints = _constraints(unit, meeting, options, run)
        self._follows_joins = meeting is not None and (not unit.has_one_row_each or self.constraints.record_table > 0)
        self._counts = _item_counts(unit.view, self._follows_joins, run)
        self._groupings = groupings_of(unit, run) if options.significance else []
        self._tries_left = max(run.limits.rows, Limits().rows)
        self._prepared: tuple[Ints, Graph, Clusters | None] | None = None

    def search(self, top: int, border: Border, aim: int, max_length: int, patience: int = _ENDLESS) -> SearchOutcome:
        """The best rules that beat the border. If it is complete, none is missed that has a leverage of `aim` or more.

        The search is left incomplete when its effort passes `patience`.
        """
        run, records = self._run, self.constraints.records
        least = max(self.constraints.min_count, _least_count(max(aim, border.leverage), records))
        items, graph, clusters = self._graph(least)
        constraints = self.constraints._replace(
            max_length=max_length,
            marks=np.ascontiguousarray(self.constraints.marks[:, items]),
            meeting=self.constraints.meeting._replace(branches=self.constraints.meeting.branches[items]),
            ancestors=self.constraints.ancestors.take(items).recoded(places_in(items, len(self._counts)), len(items)),
        )
        firsts = _first_steps(constraints, self._counts[items], least)
        is_brief = patience < _ENDLESS and len(graph.items.values) < _FEWEST_ENTRIES_TO_SHARE
        shares = _shares(firsts, 1 if is_brief else run.jobs)
        routine = _ROUTINE_TRIES * len(firsts)
        tries, most_rules = min(self._tries_left, routine + patience), ANY_ROWS if top else most_rows(run)
        most_entries = run.limits.bytes // _BYTES_PER_ENTRY
        tasks = [Pass(top, border, aim, tries, most_rules, most_entries, run.stop, owned) for owned in shares]
        task_results: list[TaskResult] = []
        search = partial(search_rules, graph, constraints, clusters, firsts, _everything(graph, records))
        for task_result in run.map(search, tasks):
            task_results.append(task_result)
            self._tries_left -= task_result.tries
            self._check_limits(task_results, top)
        spent = [task_result.tries for task_result in task_results]
        ranking = Ranking(task_results, top, records, items, len(self._dataset.items))
        return SearchOutcome(ranking, max(sum(spent) - routine, 0), max(spent) <= tries)

    def could_reach(self, leverage: int) -> int:
        """The number of items that are common enough for a rule of this leverage."""
        return int(np.count_nonzero(self._counts >= _least_count(leverage, self.constraints.records)))

    def _check_limits(self, task_results: list[TaskResult], top: int) -> None:
        run, rules = self._run, sum(len(task_result.rows) for task_result in task_results) // RESULT_COLUMNS
        run.check_rows(min(rules, top or rules), "rules", TOO_MANY)
        run.check_memory(
            _BYTES_PER_ENTRY * sum(len(task_result.entries) for task_result in task_results), "the rules", TOO_MANY
        )
        if self._tries_left < 0:
            raise LimitError(
                f"the search has tried {max(run.limits.rows, Limits().rows):,} rules and is not done",
                hint=f"{_ASK_FOR_LESS}\nTo let it go on, raise the limit with --max-rows.",
            )

    def _graph(self, least: int) -> tuple[Ints, Graph, Clusters | None]:
        """The graph of at least the allowed items that have `least` records, rarest first."""
        wanted = np.flatnonzero((self._counts >= least) & self.constraints.marks.any(axis=0))
        if self._prepared is None or len(wanted) > len(self._prepared[0]):
            items = wanted[np.argsort(self._counts[wanted], kind="stable")]
            if self._follows_joins:
                graph = join_graph(self._dataset, items)
            else:
                graph = basket_graph(self._dataset.baskets, items, self._counts[items])
            self._prepared = items, graph, clusters_of(self._groupings, self._dataset.items.fields[items])
        return self._prepared


def _item_counts(dataset: DatasetData, follows_joins: bool, run: Run) -> Ints:
    if not follows_joins:
        return dataset.baskets.frequencies()
    return run.call(partial(count_items, join_graph(dataset, np.arange(len(dataset.items))), run.stop))


def _constraints(unit: Unit, meeting: Meeting | None, options: RuleOptions, run: Run) -> Constraints:
    dataset, subtrees, template = unit.dataset, len(unit), template_of(unit.dataset, options)
    longest = sum(table.items.longest() for table in dataset.tables) if meeting else dataset.baskets.longest()
    max_length = min(options.max_length or longest, longest, len(dataset.items))
    max_consequent = min(options.max_consequent or max_length, max_length)
    levels = factorials = np.empty(0)
    if options.significance:
        levels = log_levels(options.significance, template, max_length, max_consequent)
        factorials = log_factorials(subtrees)
    min_records = options.least_count(len(dataset)) if options.has_threshold else 1
    record_table = unit.numbers[0] if min_records > 1 else 0
    is_common = _item_counts(dataset, True, run) >= min_records if record_table else np.True_
    meeting = meeting or Meeting.anywhere(len(dataset.items))
    may_share_two = meeting.below.bit_count() > 1 and max_length >= _ITEMS_FOR_TWO_BRANCHES and max_consequent > 1
    return Constraints(
        subtrees,
        -(-min_records // _most_records_per_subtree(unit)),
        max_length,
        max_consequent,
        largest_totals(np.arange(subtrees + 1), options.min_confidence),
        options.improving,
        levels,
        factorials,
        *template.within(meeting.branches & INSIDE > 0, np.asarray(is_common)),
        # A consequent that is settled first bounds all its antecedents tightly.
        ~NOT_EMPTY | (1 << CONSEQUENT if max_consequent == 1 else 0),
        meeting,
        meeting.beside | (0 if may_share_two else meeting.below),
        record_table,
        min_records,
        ancestors_of(dataset, run),
    )


def _most_records_per_subtree(unit: Unit) -> int:
    """An upper bound: the ways from a subtree to the records."""
    tables, ways = unit.view.tables, np.ones(len(unit.dataset), np.int64)
    for table in reversed(lineage(tables, unit.numbers[0])):
        if link := tables[table].link:
            ways = np.minimum(link.parent_keys.sums(link.keys.transposed().sums(ways)), len(unit.dataset))
    return int(ways.max(initial=1)) or 1


def _first_steps(constraints: Constraints, counts: Ints, least: int) -> Ints:
    items, sides = np.nonzero(((constraints.marks != 0) & (counts >= least)).T)
    order = np.argsort(constraints.marks[sides, items] & constraints.needs & constraints.urgent == 0, kind="stable")
    items, sides = items[order], sides[order]
    steps = np.zeros((len(items), STEP_COLUMNS), np.int64)
    steps[:, ITEM], steps[:, SIDE], steps[:, COUNT] = items, sides, counts[items]
    steps[::-1, WITHIN_REACH] = np.bitwise_or.accumulate(constraints.marks[sides, items][::-1])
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
