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

    A result does not know its clusters. They are taken to be as many as the new ones and no smaller, and a large one
    that the rule misses here may have been among its matches then.
    """
    effects = np.ones(2)
    for members in groupings:
        every, sizes, exceptions = members.lengths(), members.sums(matching), members.sums(breaking)
        sizes, exceptions = sizes[sizes > 0], exceptions[sizes > 0]
        if not exceptions.any():
            continue
        size = max(_typical(sizes), _typical(exceptions))
        mined_size = min(max(size, _typical(every)) * max(mined[1] / new[1], 1), mined[1])
        clusters_each = max(sizes.sum() / new[1], 1)
        likeness = _correlation(sizes, exceptions) * clusters_each
        effects = np.maximum(effects, 1 + (np.array([mined_size, size]) - 1) * likeness)
    return np.rint(np.array([mined, new]) / effects[:, None]).astype(np.int64)


def _typical(sizes: Ints) -> float:
    """The size of the cluster that a subtree is in, on average."""
    return float(sizes @ sizes / sizes.sum())


def _correlation(sizes: Ints, exceptions: Ints) -> float:
    """How alike two subtrees of one cluster are, from 0 to 1. It errs upward, the more so the fewer clusters count."""
    clusters, has_pairs = sizes.sum() / _typical(sizes), sizes > 1
    share, sizes, exceptions = (exceptions / sizes).mean(), sizes[has_pairs], exceptions[has_pairs]
    if not len(sizes) or share == 1:
        return 1.0
    disagreement = (exceptions * (sizes - exceptions) / (sizes * (sizes - 1))).mean() / (share * (1 - share))
    return float(1 - min(disagreement, 1) * (1 - 1 / min(clusters, len(sizes))))


@Kernel
def _log_p_values(factorials: Floats, mined: Ints, new: Ints) -> Floats:
    values = np.empty(len(mined), np.float64)
    for rule in range(len(mined)):
        held, tried = mined[rule, 0], mined[rule, 1]
        values[rule] = log_p_value(factorials, tried + new[rule, 1], held, tried, held + new[rule, 0])
    return values
