"""Rules with one consequent item. An antecedent need not be among the top itemsets, so it is counted anew."""

import math
from fractions import Fraction

import numpy as np

from xarframe.plugin import Counter, Ints, Itemsets, Ragged, Rules, Run, reaches_share, to_arrow


def rules_of(itemsets: Itemsets, baskets: Ragged, min_confidence: Fraction, run: Run) -> tuple[Rules, str]:
    """The confident rules in the order of their itemsets, and the reason in case there is none."""
    items, owners = itemsets.items, itemsets.items.owners()
    moved = np.flatnonzero(items.lengths()[owners] > 1)
    wholes, consequents = owners[moved], items.values[moved]
    copies = items.take(wholes)
    places = copies.offsets[:-1] + moved - items.offsets[wholes]
    antecedents = Ragged.from_lengths(copies.lengths() - 1, np.delete(copies.values, places), items.width)

    counts, frequencies = itemsets.counts[wholes], baskets.frequencies()
    antecedent_counts = Counter(_only(baskets, consequents), run).count(antecedents) if len(wholes) else counts
    keep = reaches_share(counts, antecedent_counts, min_confidence)
    run.check_rows(int(keep.sum()), "rules", "Lower k, or raise min_confidence.")
    rules = Rules(
        antecedents.only_rows(keep),
        Ragged.from_singles(consequents[keep], items.width),
        counts[keep],
        antecedent_counts[keep],
        frequencies[consequents[keep]],
        {"utility": itemsets.columns["utility"].take(to_arrow(wholes[keep]))},
    )
    if not len(wholes):
        return rules, "Each of the top itemsets is a single item, and a rule needs two. Raise k."
    best = math.floor(100 * float(np.max(counts / antecedent_counts))) / 100
    return rules, f"No split of the top itemsets is confident enough. Try min_confidence: {best:g}."


def _only(baskets: Ragged, items: Ints) -> Ragged:
    """Without the other items, more records are equal, and counting takes them together."""
    wanted = np.zeros(baskets.width, bool)
    wanted[items] = True
    return baskets.only_entries(wanted[baskets.values])
