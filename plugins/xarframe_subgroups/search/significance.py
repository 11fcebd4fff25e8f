"""How unlikely a subgroup's sum of scores is, if the scores were dealt out anew within each stratum of the records.

Evidence is the negative logarithm of a bound on that chance. It is the least of three: the normal bound, Chernoff's for
the scores as they really are spread, and one with clusters of dependent records as the observations.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Floats, Ints, Mask, Ragged

_STEPS_PER_UNIT = 8
_NEWTON_STEPS, _TOLERANCE = 60, 1e-3


class Scores(NamedTuple):
    """Record `r` has the score `values[levels[r]]`."""

    levels: Ints
    values: Floats

    @staticmethod
    def of(ranks: Ints) -> "Scores":
        """The log odds of each record's place in order: no outlier can rule them, and the tails still count."""
        counts = np.bincount(ranks)
        places = (np.cumsum(counts) - counts / 2).clip(0.5, len(ranks) - 0.5) / len(ranks)
        values, levels = np.unique(np.rint(np.log(places / (1 - places)) * _STEPS_PER_UNIT), return_inverse=True)
        return Scores(levels[ranks], values)

    @staticmethod
    def in_steps(numbers: Floats) -> "Scores":
        """For numbers that have no outliers, and whose sizes matter."""
        values, levels = np.unique(np.rint(numbers / (numbers.std() or 1) * _STEPS_PER_UNIT), return_inverse=True)
        return Scores(levels, values)


def evidence(scores: Scores, inside: Mask, strata: Ints, sign: int, clusters: Sequence[Ragged], needed: float) -> float:
    """Once it is found to be below what is `needed`, it is not worked out further."""
    least = math.inf
    for bound in _bounds(Scores(scores.levels, sign * scores.values), inside, strata, clusters):
        if (least := min(least, bound)) < needed:
            break
    return least


def _bounds(scores: Scores, inside: Mask, strata: Ints, clusters: Sequence[Ragged]) -> Iterator[float]:
    shape = (int(strata.max()) + 1, len(scores.values), 2)
    table = np.bincount((strata * shape[1] + scores.levels) * 2 + inside, minlength=math.prod(shape)).reshape(shape)
    counts, chosen = table.sum(axis=2), table[:, :, 1]
    sizes = np.maximum(counts.sum(axis=1), 1)
    shares, means = chosen.sum(axis=1) / sizes, counts @ scores.values / sizes
    is_mixed = (shares > 0) & (shares < 1)
    centred = scores.values - means[:, None]
    surplus = float((chosen * centred)[is_mixed].sum())
    variance = float((shares * (1 - shares) * sizes / np.maximum(sizes - 1, 1)) @ (counts * centred**2).sum(axis=1))
    if surplus <= 1e-9:
        yield 0.0
        return
    yield surplus**2 / (2 * variance)
    for members in clusters:
        residuals = centred[strata, scores.levels] * is_mixed[strata]
        yield _between_clusters(inside - shares[strata], residuals, is_mixed[strata], members)
    yield _chernoff(counts[is_mixed], centred[is_mixed], shares[is_mixed], surplus)


def _chernoff(counts: Ints, centred: Floats, shares: Floats, surplus: float) -> float:
    """The double saddlepoint's exponent: Newton's method tilts the scores, and shifts each stratum to keep its size.

    Any tilt gives a lower bound, so stopping early is safe.
    """
    sizes, log_odds = shares * counts.sum(axis=1), np.log(shares / (1 - shares))

    def exponent(tilt: float, shifts: Floats) -> float:
        cumulants = np.logaddexp(0, (log_odds + shifts)[:, None] + tilt * centred) + np.log1p(-shares)[:, None]
        return float(tilt * surplus + shifts @ sizes - (counts * cumulants).sum())

    tilt, shifts, best = 0.0, np.zeros(len(shares)), 0.0
    for _ in range(_NEWTON_STEPS):
        chances = (1 + np.tanh(((log_odds + shifts)[:, None] + tilt * centred) / 2)) / 2
        expected, weights = counts * chances, counts * chances * (1 - chances) + 1e-12
        lacking, masses = sizes - expected.sum(axis=1), weights.sum(axis=1)
        means = (weights * centred).sum(axis=1) / masses
        curvature = float((weights * (centred - means[:, None]) ** 2).sum())
        tilt_step = float(surplus - (expected * centred).sum() - means @ lacking) / curvature
        shift_steps, length = lacking / masses - means * tilt_step, 1.0
        while (reached := exponent(tilt + length * tilt_step, shifts + length * shift_steps)) < best and length > 1e-9:
            length /= 2
        if reached < best + _TOLERANCE:
            break
        tilt, shifts, best = tilt + length * tilt_step, shifts + length * shift_steps, reached
    return best


def _between_clusters(weights: Floats, residuals: Floats, is_active: Mask, members: Ragged) -> float:
    """Delyon's bound, which needs no symmetry: it counts the clusters' squares as seen, and twice as expected.

    They are expected from an effect of each cluster, whose variance is the covariance of two of its members.
    """
    owners = members.owners()

    def by_cluster(values: Floats) -> Floats:
        return np.bincount(owners, values[members.values], members.rows).astype(np.float64)

    products, variance = weights * residuals, float(residuals @ residuals) / np.count_nonzero(is_active)
    sizes, is_alone = by_cluster(is_active.astype(np.float64)), members.frequencies() == 0
    covariance = (by_cluster(residuals) ** 2 - by_cluster(residuals**2)).sum() / max(sizes @ (sizes - 1), 1)
    shared = min(max(covariance, 0.0), variance)
    seen = (by_cluster(products) ** 2).sum() + (products[is_alone] ** 2).sum()
    together = (by_cluster(weights) ** 2).sum() + (weights[is_alone] ** 2).sum()
    expected = shared * together + (variance - shared) * (weights @ weights)
    return float(1.5 * products.sum() ** 2 / (seen + 2 * expected))
