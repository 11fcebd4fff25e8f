"""ConstrainARM: the best sets and rules among the records that hold a constraint."""

import numpy as np
import pyarrow as pa

from xarframe.plugin import (
    Counter,
    Dataset,
    Findings,
    Ints,
    Itemsets,
    Miner,
    Presentation,
    Ragged,
    Run,
    ancestors_of,
    hookimpl,
    offsets_of,
    to_arrow,
    why_no_items,
)
from xarframe_constrainarm.constraints import constraints_of
from xarframe_constrainarm.empty import why_no_sets
from xarframe_constrainarm.options import ConstrainArmOptions
from xarframe_constrainarm.rules import Mined, best_rules
from xarframe_constrainarm.search import search
from xarframe_constrainarm.subsets import subsets_of

_ABOUT = (
    "Each constraint picks out the records that hold it. Its itemsets are the commonest other items among those, "
    "and its rules say what to expect, or to recommend, with it."
)


def mine(dataset: Dataset, options: ConstrainArmOptions, run: Run) -> Findings:
    no_items, ancestors = why_no_items(dataset), ancestors_of(dataset, run)
    constraints = Ragged.empty(0, len(dataset.items)) if no_items else constraints_of(dataset, options, ancestors)
    subsets = subsets_of(dataset.baskets, constraints, ancestors, run)
    itemsets, sets_of = search(subsets, options, run)
    mined = Mined(constraints, subsets.sizes, itemsets, offsets_of(sets_of))
    counter = Counter(dataset.baskets, run, prepared=(subsets.database, subsets.items))
    rules = best_rules(mined, counter, options, run)
    why_empty = "" if len(rules) else no_items or why_no_sets(subsets, options, run)
    tables = {"subsets": _subsets_table(mined, dataset)}
    return Findings(len(dataset), _with_columns(mined), rules, tables, is_ranked=True, why_empty=why_empty)


def _with_columns(mined: Mined) -> Itemsets:
    sets_of, counts = np.diff(mined.starts), mined.itemsets.counts
    sizes = np.repeat(mined.sizes, sets_of)
    columns = {
        "constraint": _repeated(mined.constraints, sets_of),
        "subset_size": sizes,
        "subset_support": counts / sizes,
    }
    return Itemsets(mined.itemsets.items, counts, columns)


def _repeated(constraints: Ragged, times: Ints) -> Ragged:
    if constraints.longest() > 1:
        return constraints.take(np.repeat(np.arange(constraints.rows), times))
    items = np.repeat(constraints.values, times)  # as under `each`, where there are millions of rows
    return Ragged(np.arange(len(items) + 1), items, constraints.width)


def _subsets_table(mined: Mined, dataset: Dataset) -> pa.Table:
    """A row for every constraint, also for one that the other tables lack because it has no sets."""
    offsets, items = mined.constraints.offsets, mined.constraints.values
    labels = dataset.items.labels.take(to_arrow(items)).cast(pa.string())
    columns = {
        "constraint": pa.ListArray.from_arrays(to_arrow(offsets.astype(np.int32)), labels),
        "subset_size": to_arrow(mined.sizes),
        "itemsets": to_arrow(np.diff(mined.starts)),
    }
    return pa.Table.from_arrays(list(columns.values()), list(columns))


@hookimpl
def xarframe_miners() -> list[Miner[ConstrainArmOptions]]:
    summary = "The top sets and rules among the records that hold given items."
    presentation = Presentation(
        shares=("subset_support", "subset_confidence"),
        hidden=("constraint", "subset_size"),
        main=("subset_support",),
        group="constraint",
        about=_ABOUT,
    )
    return [Miner("constrainarm", summary, ConstrainArmOptions, mine, presentation=presentation)]
