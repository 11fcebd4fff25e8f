"""The unit of a rule: the variable at which its sides meet, and whose subtrees it counts.

From the first variable, the unit lies one step down for as long as exactly one variable below leads to items of both
sides. So the sides meet at a variable if both have items at or below it, no branch beside the way down to it has items
of both, and not exactly one branch below it has.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.tables import lineage
from xarframe.dataset.units import Unit
from xarframe.errors import LimitError
from xarframe.mining.findings import Rules
from xarframe.mining.itemsets.counting import Counter
from xarframe.mining.joins.graph import join_graph
from xarframe.mining.joins.semijoins import count_itemsets
from xarframe.runtime.kernel import InnerKernel, popcount
from xarframe.runtime.run import Run

INSIDE = 1  # the bit of the items at or below the unit
_MOST_TABLES = 63
_ITEMSETS_PER_TASK = 64


class Meeting(NamedTuple):
    """`branches` has, for each item or itemset, INSIDE and a bit for each branch that it lies in.

    `beside` and `below` have the bits of the branches beside the way down to the unit, and of those below it.
    """

    branches: Ints
    beside: int
    below: int

    @staticmethod
    def anywhere(size: int) -> "Meeting":
        """Any two sides meet."""
        return Meeting(np.full(size, INSIDE, np.int64), 0, 0)

    def of_itemsets(self, itemsets: Ragged) -> "Meeting":
        return self._replace(branches=np.bitwise_or.reduceat(self.branches[itemsets.values], itemsets.offsets[:-1]))


@InnerKernel
def meet(meeting: Meeting, shared: int) -> bool:
    """Whether two sides meet at the unit, if they have these bits in common."""
    return bool(shared & INSIDE and not shared & meeting.beside and popcount(shared & meeting.below) != 1)


def units_of(dataset: DatasetData, run: Run) -> Iterator[tuple[Unit, Meeting]]:
    """The variables at which the sides of some rule may meet."""
    tables = dataset.tables
    if len(tables) > _MOST_TABLES:
        raise LimitError(f"rules can span at most {_MOST_TABLES} variables", hint="Leave some out of `for`.")
    lineages = [lineage(tables, table) for table in range(len(tables))]
    item_tables = np.array([field.table for field in dataset.fields], np.int64)[dataset.items.fields]
    sizes = np.bincount(item_tables, minlength=len(tables))
    for table, way_down in enumerate(lineages):
        bits, beside, below = np.zeros(len(tables), np.int64), 0, 0
        for other in np.flatnonzero(sizes).tolist():
            branch = next((1 << step for step in lineages[other] if step not in way_down), 0)
            if table in lineages[other]:
                bits[other], below = branch | INSIDE, below | branch
            else:
                bits[other], beside = branch, beside | branch
        if sizes[bits & INSIDE > 0].sum() > 1 and (sizes[table] or below.bit_count() > 1):
            yield Unit.of(dataset, table, run), Meeting(bits[item_tables], beside, below)


def count_in_one_row(unit: Unit, itemsets: Ragged, run: Run) -> Ints:
    """For each itemset, none of them empty, the unit's subtrees that stand in a row with all its items."""
    view = unit.view
    if not itemsets.rows:
        return np.empty(0, np.int64)
    if unit.has_one_row_each:
        return Counter(view.baskets, run).count(itemsets)
    # Itemsets that start alike share that work, so the items that are far from the unit, and costly, come first.
    items = np.flatnonzero(itemsets.frequencies())
    items = items[np.argsort([-view.fields[field].table for field in view.items.fields[items]], kind="stable")]
    ranks = np.zeros(itemsets.width, np.int32)
    ranks[items] = np.arange(len(items))
    ranked = Ragged.union([itemsets.recoded(ranks, len(items))])
    padded = np.full((ranked.longest(), ranked.rows), -1, np.int32)
    padded[np.arange(len(ranked.values)) - np.repeat(ranked.offsets[:-1], ranked.lengths()), ranked.owners()] = (
        ranked.values
    )
    order, counts = np.lexsort(padded[::-1]), np.empty(ranked.rows, np.int64)
    tasks = np.array_split(order, min(4 * run.jobs, len(order) // _ITEMSETS_PER_TASK + 1))
    count = partial(count_itemsets, join_graph(view, items), ranked, run.stop)
    counts[order] = np.concatenate(list(run.map(count, tasks, "Counting")))
    return counts


def surplus(subtrees: Any, both: Any, left: Any, right: Any) -> Any:
    """How many more subtrees hold a rule than if its sides were independent: its leverage, times its unit's size.

    It ranks rules across units. Leverage alone would favour one with few subtrees, where chance makes it large.
    """
    return (subtrees * both - left * right) / subtrees


def stacked_rules(parts: Sequence[tuple[Unit, Rules]], width: int) -> Rules:
    """The rules of several units, one part after another."""
    every = [rules for _, rules in parts]

    def joined(arrays: Iterator[Ints | None]) -> Ints:
        return np.concatenate([np.empty(0, np.int64), *(array for array in arrays if array is not None)])

    return Rules(
        Ragged.stacked([rules.antecedents for rules in every], width),
        Ragged.stacked([rules.consequents for rules in every], width),
        joined(rules.counts for rules in every),
        joined(rules.antecedent_counts for rules in every),
        joined(rules.consequent_counts for rules in every),
        {
            name: np.concatenate([rules.columns[name] for rules in every])
            for name in (every[0].columns if every else ())
        },
        joined(np.full(len(rules), unit.table) for unit, rules in parts),
        joined(rules.record_counts for rules in every),
    )
