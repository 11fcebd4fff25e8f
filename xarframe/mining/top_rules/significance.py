"""Fisher's exact test, and its correction for the number of rules that could have been found."""

import math
from fractions import Fraction

import numpy as np

from xarframe.columns.arrays import Floats, Ints
from xarframe.mining.top_rules.templates import CONSEQUENT, Template
from xarframe.runtime.kernel import InnerKernel


def log_factorials(largest: int) -> Floats:
    return np.cumsum(np.log(np.maximum(np.arange(largest + 1), 1)), dtype=np.longdouble).astype(np.float64)


def log_levels(level: Fraction, template: Template, longest: int, max_consequent: int) -> Floats:
    """For each length of a rule, the logarithm of the largest p-value that passes.

    Rules of two items share half of the level, those of three a quarter, and so on. One level for all
    lengths would let the countless long rules drown the short ones.
    """
    lefts, rights = (int(np.count_nonzero(side)) for side in template.marks)
    right_only = rights - int(np.count_nonzero(template.marks.all(axis=0)))
    factorials = log_factorials(len(template.marks[CONSEQUENT]))

    def log_choices(among: Ints | int, chosen: Ints) -> Floats:
        ways = factorials[among] - factorials[chosen] - factorials[np.maximum(among - chosen, 0)]
        return np.where(chosen <= among, ways, -np.inf)

    levels = np.full(max(longest, 2) + 2, -np.inf)
    log_level = math.log(level.numerator) - math.log(level.denominator)
    for length in range(2, longest + 1):
        sizes = np.arange(1, min(max_consequent, length - 1, rights) + 1)
        left_over = lefts - np.maximum(sizes - right_only, 0)
        rules = np.logaddexp.reduce(log_choices(rights, sizes) + log_choices(left_over, length - sizes))
        if rules > -np.inf:
            levels[length] = log_level - (length - 1) * math.log(2) - rules
    return levels


@InnerKernel
def log_chance(factorials: Floats, records: int, both: int, left: int, right: int) -> float:
    """How likely independent sides with the counts `left` and `right` are to share exactly `both` records."""
    margins = factorials[left] + factorials[records - left] + factorials[right] + factorials[records - right]
    cells = factorials[both] + factorials[left - both] + factorials[right - both]
    return float(margins - cells - factorials[records - left - right + both] - factorials[records])


@InnerKernel
def log_p_value(factorials: Floats, records: int, both: int, left: int, right: int) -> float:
    """How likely they are to share `both` records or more. That must be above what is expected."""
    total = term = 1.0
    for shared in range(both, min(left, right)):
        term *= (left - shared) * (right - shared) / ((shared + 1) * (records - left - right + shared + 1))
        total += term
        if term < 1e-17 * total:
            break
    return log_chance(factorials, records, both, left, right) + math.log(total)
