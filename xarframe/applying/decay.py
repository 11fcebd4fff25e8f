"""Whether a rule's confidence in new documents is lower than the mined one by more than chance."""

import math
from collections.abc import Iterable

import numpy as np

from xarframe.columns.arrays import Floats, Ints, Mask
from xarframe.columns.ragged import Ragged
from xarframe.mining.top_rules.significance import log_factorials, log_p_value
from xarframe.runtime.kernel import Kernel

FALSE_ALARMS = 0.01  # of the runs on documents like the mined ones


def log_levels(antecedent_lengths: Ints, consequent_lengths: Ints, items: int) -> Floats:
    """For each rule, the logarithm of the largest p-value that fails it.

    A search keeps the rules that were lucky, so their confidence is bound to fall. The level is therefore shared among
    all rules that could have been kept, the short ones getting the most.
    """
    factorials = log_factorials(items)
    levels = np.full(len(antecedent_lengths), math.log(FALSE_ALARMS))
    for lengths in (antecedent_lengths, consequent_lengths):
        levels -= factorials[items] - factorials[lengths] - factorials[items - lengths]
        levels -= np.maximum(lengths, 1) * math.log(2)
    return levels


def have_decayed(mined: Ints, new: Ints, levels: Floats) -> Mask:
    """Fisher's exact test. Each row of `mined` and `new` has a rule's count, and that of its antecedent."""
    lower = np.flatnonzero(new[:, 0] * mined[:, 1] < mined[:, 0] * new[:, 1])
    decayed = np.zeros(len(levels), bool)
    if len(lower):
        mined, new = mined[lower], new[lower]
        decayed[lower] = _log_p_values(log_factorials(int((mined + new).max())), mined, new) <= levels[lower]
    return decayed


def effective_counts(mined: Ints, new: Ints, matching: Mask, breaking: Mask, groupings: Iterable[Ragged]) -> Ints:
    """The two samples, shrunk to the number of independent subtrees that would tell as much (Kish's design effect).

    A result does not know its clusters. They are taken to be as many as the new ones, and no smaller.
    """
    effects = np.ones(2)
    for members in groupings:
        sizes, exceptions = members.sums(matching), members.sums(breaking)
        sizes, exceptions = sizes[sizes > 0], exceptions[sizes > 0]
        if not exceptions.any():
            continue
        share = exceptions.sum() / sizes.sum()
        pairs = (sizes * (sizes - 1)).sum() * share * (1 - share)
        disagreement = min((exceptions * (sizes - exceptions)).sum() / pairs, 1) if pairs else 0
        correlation = 1 - disagreement * (1 - 1 / len(sizes))  # few clusters may agree by chance
        size = max(sizes @ sizes / sizes.sum(), exceptions @ exceptions / exceptions.sum())
        clusters_each = max(sizes.sum() / new[1], 1)
        larger = np.array([max(mined[1] / new[1], 1), 1])
        effects = np.maximum(effects, 1 + (size * larger - 1) * correlation * clusters_each)
    return np.rint(np.array([mined, new]) / effects[:, None]).astype(np.int64)


@Kernel
def _log_p_values(factorials: Floats, mined: Ints, new: Ints) -> Floats:
    values = np.empty(len(mined), np.float64)
    for rule in range(len(mined)):
        held, tried = mined[rule, 0], mined[rule, 1]
        values[rule] = log_p_value(factorials, tried + new[rule, 1], held, tried, held + new[rule, 0])
    return values
