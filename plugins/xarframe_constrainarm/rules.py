"""The best rules between each constraint and its sets."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xarframe.plugin import (
    Counter,
    InnerKernel,
    Ints,
    Itemsets,
    Kernel,
    Mask,
    Ragged,
    Rules,
    Run,
    offsets_of,
    stopped,
    to_arrow,
    to_texts,
)
from xarframe_constrainarm.limits import check_rules
from xarframe_constrainarm.options import ConstrainArmOptions
from xarframe_constrainarm.ranking import NAME, Level, offer, put_best_first

_SETS_PER_TASK = 200_000


class Mined(NamedTuple):
    """Constraint `c` is in `sizes[c]` records, and has the itemsets from `starts[c]` to `starts[c + 1]`."""

    constraints: Ragged
    sizes: Ints
    itemsets: Itemsets
    starts: Ints


def best_rules(mined: Mined, counter: Counter, options: ConstrainArmOptions, run: Run) -> Rules:
    """The rules by constraint, then by side, best first."""
    sides, itemsets = options.sides, mined.itemsets
    per_side = np.minimum(np.diff(mined.starts), options.top_n)
    check_rules(int(per_side.sum()) * len(sides), run)
    # Only X => c is ranked by the count of X alone, so c => X needs that count for the chosen few.
    alone = counter.count(itemsets.items) if "consequent" in sides else None
    rows = _ranked_rows(mined, per_side, alone, options, run)
    sets, counts = itemsets.items.take(rows), itemsets.counts[rows]
    set_counts = counter.count(sets) if alone is None else alone[rows]
    owners = np.repeat(np.arange(len(per_side)), per_side * len(sides))
    side_numbers = np.repeat(np.tile(np.arange(len(sides)), len(per_side)), per_side.repeat(len(sides)))
    constraints, sizes = mined.constraints.take(owners), mined.sizes[owners]
    leads = np.array([side == "antecedent" for side in sides])[side_numbers]
    columns = {
        "constraint": constraints,
        "side": to_texts(sides).cast("string").take(to_arrow(side_numbers)),
        "subset_size": sizes,
        "subset_confidence": counts / sizes,
    }
    return Rules(
        _either(leads, constraints, sets),
        _either(leads, sets, constraints),
        counts,
        np.where(leads, sizes, set_counts),
        np.where(leads, set_counts, sizes),
        columns,
    )


def _either(is_first: Mask, first: Ragged, second: Ragged) -> Ragged:
    """Row by row, one of two columns."""
    if is_first.all() or not is_first.any():
        return first if is_first.all() else second
    return Ragged.stacked([first, second], first.width).take(np.arange(first.rows) + first.rows * ~is_first)


def _ranked_rows(mined: Mined, per_side: Ints, alone: Ints | None, options: ConstrainArmOptions, run: Run) -> Ints:
    """The itemset of each rule."""
    counts, places = mined.itemsets.counts, offsets_of(per_side * len(options.sides))
    rows = np.empty(places[-1], np.int64)
    cuts = np.searchsorted(mined.starts, np.arange(0, len(counts), _SETS_PER_TASK)).tolist()
    spans = list(pairwise(sorted({*cuts, len(per_side)})))
    for number, side in enumerate(options.sides):
        totals = alone if side == "consequent" and alone is not None else counts[:0]
        firsts = places[:-1] + number * per_side
        rank = partial(_rank_span, mined.starts, counts, totals, firsts, per_side, rows, run.stop)
        list(run.map(rank, spans, "Ranking rules"))
    return rows


@Kernel
def _rank_span(
    starts: Ints, counts: Ints, totals: Ints, firsts: Ints, wanted: Ints, rows: Ints, stop: Ints, span: tuple[int, int]
) -> None:
    """Write each constraint's `wanted` best sets to `rows`, from its place in `firsts` on.

    Without `totals` the rules share their antecedent, so counts rank as confidences do. Among sets of
    equal count the shorter, then the smaller, is the earlier, so the row settles all ties.
    """
    no_level = Level(np.empty(0, np.int32), counts, 0)
    for constraint in range(span[0], span[1]):
        ranking, kept = np.empty((wanted[constraint], 3), np.int64), 0
        for row in range(starts[constraint], starts[constraint + 1]):
            if stopped(stop):
                return
            count = int(counts[row])
            score = confidence_score(count, int(totals[row])) if len(totals) else count
            kept = offer(ranking, kept, (score, (count << 32) - row, row), no_level)
        put_best_first(ranking, kept, no_level, stop)
        for place in range(kept):
            rows[firsts[constraint] + place] = ranking[place, NAME]


@InnerKernel
def confidence_score(count: int, total: int) -> int:
    """`count / total` to 62 binary places, which tells any two fractions with totals below 2**31 apart."""
    high, rest = divmod(count << 31, total)
    return high << 31 | (rest << 31) // total
