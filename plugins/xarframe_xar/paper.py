"""The measures of the XAR paper. They count tuples of subtrees, so they can exceed 1."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xarframe.plugin import Dataset, Mask, Ragged, Run, TupleCounter
from xarframe_xar.options import XarOptions


class Support(NamedTuple):
    """A count, and the number that it is a share of."""

    part: int
    total: int

    @property
    def share(self) -> Fraction:
        return Fraction(self.part, self.total)


def paper_columns(wholes: Sequence[Support], antecedents: Sequence[Support]) -> dict[str, NDArray[Any]]:
    pairs = list(zip(wholes, antecedents, strict=True))
    return {
        "xar_support": np.array([float(whole.share) for whole in wholes]),
        "xar_confidence": np.array([float(whole.share / left.share) if left.part else np.nan for whole, left in pairs]),
    }


def holds(wholes: Sequence[Support], antecedents: Sequence[Support], options: XarOptions) -> Mask:
    """Whether each rule meets the thresholds that were given. One whose antecedent never holds does not."""
    return np.array(
        [
            whole.part >= (options.min_count or 0)
            and whole.share >= (options.min_support or 0)
            and left.part > 0
            and whole.share >= options.min_confidence * left.share
            for whole, left in zip(wholes, antecedents, strict=True)
        ],
        bool,
    )


def tuple_supports(dataset: Dataset, itemsets: Ragged, run: Run) -> list[Support]:
    """For each itemset, the tuples of the first variable, those that its items mention, and those between."""
    tables = dataset.tables
    first = next(number for number, table in enumerate(tables) if table.name.startswith("$"))
    counter = TupleCounter([table.link for table in tables], run)
    covers = [table.items.transposed() for table in tables]
    supports = []
    for row in range(itemsets.rows):
        run.report("Counting tuples", row / itemsets.rows)
        wanted: dict[int, Mask] = {}
        for item in itemsets.row(row):
            number = owner = dataset.fields[dataset.items.fields[item]].table
            while number >= first and number not in wanted:
                wanted[number] = np.ones(len(tables[number]), bool)
                number = link.parent if (link := tables[number].link) else -1
            has_item = np.zeros(len(tables[owner]), bool)
            has_item[covers[owner].row(item)] = True
            wanted[owner] &= has_item
        supports.append(Support(int(counter.count(wanted)), max(tables[number].on_path for number in wanted)))
    return supports
