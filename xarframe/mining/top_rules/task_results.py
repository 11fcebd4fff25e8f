"""Ranks the rules that the tasks of a rule search have gathered, and decodes the best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Floats, Ints
from xarframe.columns.ragged import Ragged
from xarframe.mining.findings import Rules
from xarframe.mining.top_rules.steps import LENGTH
from xarframe.mining.top_rules.templates import ANTECEDENT, BOTH, CONSEQUENT

# A gathered rule is a row: the counts of its antecedent, its consequent and both, its LENGTH, and then these.
FIRST_STEP, RESULT_COLUMNS = LENGTH + 1, LENGTH + 2


class TaskResult(NamedTuple):
    """The rows of the rules that one task met, in order. Rules that better ones displaced are still there.

    `entries` has `2 * item + side` for the items of each rule. `log_p_values` is empty if there is no test.
    """

    rows: Ints
    entries: Ints
    log_p_values: Floats
    tries: int


class Ranking:
    """The `top` best rules that some tasks found, or all if that is 0. `leverages` and `lengths` are best first.

    Of equal rules, those stay that a single task would have met first, so the number of tasks does not matter.
    """

    def __init__(self, task_results: Sequence[TaskResult], top: int, records: int, items: Ints, width: int) -> None:
        rows = (
            np.concatenate([task_result.rows for task_result in task_results])
            .reshape(-1, RESULT_COLUMNS)
            .astype(np.int64)
        )
        leverages = records * rows[:, BOTH] - rows[:, ANTECEDENT] * rows[:, CONSEQUENT]
        self._kept = np.lexsort((-rows[:, FIRST_STEP], rows[:, LENGTH], -leverages))[: top or None]
        self._rows, self._task_results, self._items, self._width = rows, task_results, items, width
        self.leverages: Ints = leverages[self._kept]
        self.lengths: Ints = rows[self._kept, LENGTH]

    def rules(self, with_p_values: bool) -> Rules:
        """By leverage, then length, then confidence."""
        left, right, both = (self._rows[self._kept, part] for part in (ANTECEDENT, CONSEQUENT, BOTH))
        order = np.lexsort((-both / left, self.lengths, -self.leverages))
        every = np.concatenate([task_result.entries for task_result in self._task_results])
        entries = Ragged.from_lengths(self._rows[:, LENGTH], every, 2 * len(self._items)).take(self._kept[order])
        owners, items, sides = entries.owners(), self._items[entries.values >> 1], entries.values & 1
        antecedents, consequents = (
            Ragged.from_pairs(owners[sides == side], items[sides == side], entries.rows, self._width)
            for side in (ANTECEDENT, CONSEQUENT)
        )
        logs = np.concatenate([task_result.log_p_values for task_result in self._task_results])
        columns = {"p_value": np.exp(logs[self._kept[order]])} if with_p_values else {}
        return Rules(antecedents, consequents, both[order], left[order], right[order], columns)
