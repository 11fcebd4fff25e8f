"""Tests a rule with clusters as the observations, where the subtrees in a cluster are not independent.

Two kinds of evidence are independent of each other. *Between* clusters, those with a high share of one side have a
high share of the other. *Within* them, the sides fall on the same subtrees. Each gets a tail bound rather than a
normal approximation, which would be far too bold for rare items and few clusters.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask, offsets_of
from xarframe.columns.ragged import Ragged
from xarframe.dataset.groupings import Grouping
from xarframe.mining.joins.graph import Bitsets, bitsets_of
from xarframe.mining.top_rules.templates import ANTECEDENT, BOTH, CONSEQUENT
from xarframe.runtime.kernel import InnerKernel, Kernel, popcount

_BOTH_SIDES = 0b11
_FEWEST_OF_A_KIND = 4
_TINY = 1e-12
_SIZE = 3  # the column beside the counts of the antecedent, the consequent and both


class Clusters(NamedTuple):
    """Grouping `g` has the clusters from `starts[g]` to `starts[g + 1]`, and bears on the items `mentions[g]`."""

    starts: Ints
    members: Bitsets
    sizes: Ints
    mentions: Mask
    always: Mask


def clusters_of(groupings: Sequence[Grouping], item_fields: Ints) -> Clusters | None:
    if not groupings:
        return None
    members = Ragged.stacked([grouping.members for grouping in groupings], groupings[0].members.width)
    return Clusters(
        offsets_of(np.array([grouping.members.rows for grouping in groupings])),
        bitsets_of(members),
        members.lengths(),
        np.array([grouping.fields[item_fields] for grouping in groupings]),
        np.array([grouping.always for grouping in groupings]),
    )


@Kernel
def clustered_log_p(clusters: Clusters, states: Ints, entries: Ints) -> float:
    """The logarithm of the largest p-value among the groupings that bear on a rule.

    `states` are those of its antecedent, its consequent and both. `entries` has `2 * item + side` for its items.
    """
    largest = -math.inf
    for grouping in range(len(clusters.always)):
        sides = 0
        for entry in entries:
            sides |= int(clusters.mentions[grouping, entry >> 1]) << (entry & 1)
        if not sides and not clusters.always[grouping]:
            continue
        first = clusters.starts[grouping]
        counts = np.zeros((clusters.starts[grouping + 1] - first, 4), np.int64)
        _count(clusters, first, states, counts)
        log_p = _between(counts)
        for side in range(2):
            if _is_constant_in_clusters(counts, side) and not _is_constant_in_clusters(counts, 1 - side):
                log_p = min(min(log_p, _between_two_kinds(counts, side)) + math.log(2), 0.0)
        # If both sides speak of the shared subtree, the rule is about those, and only their number is evidence.
        within = 1.0 if sides == _BOTH_SIDES else _within(counts)
        if within <= 0:
            log_p += within + math.log(1 - log_p - within)  # Fisher's way to combine two p-values
        largest = max(largest, log_p)
    return largest


@InnerKernel
def _count(clusters: Clusters, first: int, states: Ints, counts: Ints) -> None:
    offsets, words, bits = clusters.members
    for cluster in range(len(counts)):
        counts[cluster, _SIZE] = clusters.sizes[first + cluster]
        for entry in range(offsets[first + cluster], offsets[first + cluster + 1]):
            for part in range(3):
                counts[cluster, part] += popcount(states[part, np.uint32(words[entry])] & bits[entry])


@InnerKernel
def _between(counts: Ints) -> float:
    """Hoeffding's bound for the covariance of the sides' shares, if the shares of one were dealt out anew."""
    clusters = len(counts)
    left, left_variance, left_low, left_high = _shares(counts, ANTECEDENT)
    right, right_variance, right_low, right_high = _shares(counts, CONSEQUENT)
    covariance = inverse = inverse_squared = 0.0
    for row in counts:
        covariance += (row[ANTECEDENT] / row[_SIZE] - left) * (row[CONSEQUENT] / row[_SIZE] - right) / clusters
        inverse += 1 / row[_SIZE] / clusters
        inverse_squared += 1 / row[_SIZE] ** 2 / clusters
    if covariance < _TINY:
        return 0.0
    # In small clusters both shares scatter more, which widens their product.
    noise = (left * (1 - left) - left_variance) * (right * (1 - right) - right_variance) / (1 - inverse) ** 2
    variance = left_variance * right_variance + noise * (inverse_squared - inverse**2)
    largest = max((left_high - left) * (right_high - right), (left - left_low) * (right - right_low))
    expected = variance / (variance + largest**2)
    seen = min((variance + largest * covariance) / (variance + largest**2), 1 - _TINY)
    return -clusters * (seen * math.log(seen / expected) + (1 - seen) * math.log((1 - seen) / (1 - expected)))


@InnerKernel
def _is_constant_in_clusters(counts: Ints, side: int) -> bool:
    mixed = 0
    for row in counts:
        mixed += int(0 < row[side] < row[_SIZE])
    return mixed == 0


@InnerKernel
def _between_two_kinds(counts: Ints, side: int) -> float:
    """Student's t for the other side's share, in the clusters with this side against those without it.

    It lets a few large clusters tell, if those of a kind agree closely. It must hold both with a common variance, and
    with one for each kind and the degrees of freedom of the rarer.
    """
    having, mean_with, spread_with = _shares_in_kind(counts, side, True)
    lacking, mean_without, spread_without = _shares_in_kind(counts, side, False)
    if min(having, lacking) < _FEWEST_OF_A_KIND or mean_with <= mean_without:
        return 0.0
    mean, inverse = (having * mean_with + lacking * mean_without) / len(counts), 0.0
    for row in counts:
        inverse += 1 / row[_SIZE] / len(counts)
    least = mean * (1 - mean) * inverse  # what the shares scatter even if all clusters are alike
    common = max((spread_with + spread_without) / (len(counts) - 2), least) * (1 / having + 1 / lacking)
    apart = max(spread_with / (having - 1), least) / having + max(spread_without / (lacking - 1), least) / lacking
    gap = (mean_with - mean_without) ** 2
    return max(_log_t_tail(gap / common, len(counts) - 2), _log_t_tail(gap / apart, min(having, lacking) - 1))


@InnerKernel
def _shares_in_kind(counts: Ints, side: int, has_it: bool) -> tuple[int, float, float]:
    """The clusters with a side or without, and the mean and the squared deviations of the other side's shares."""
    clusters, total, squares = 0, 0.0, 0.0
    for row in counts:
        if (row[side] > 0) == has_it:
            share = row[1 - side] / row[_SIZE]
            clusters, total, squares = clusters + 1, total + share, squares + share**2
    mean = total / max(clusters, 1)
    return clusters, mean, squares - total * mean


@InnerKernel
def _log_t_tail(t_squared: float, freedom: int) -> float:
    """An upper bound on the logarithm of the chance that Student's t is so high."""
    return -math.log(2) - freedom / 2 * math.log1p(t_squared / max(freedom, 1))


@InnerKernel
def _shares(counts: Ints, side: int) -> tuple[float, float, float, float]:
    """The mean, the variance, the least and the greatest of a side's shares in the clusters."""
    total = squares = highest = 0.0
    lowest = 1.0
    for row in counts:
        share = row[side] / row[_SIZE]
        total, squares, lowest, highest = total + share, squares + share**2, min(lowest, share), max(highest, share)
    mean = total / len(counts)
    return mean, max(squares / len(counts) - mean**2, 0.0), lowest, highest


@InnerKernel
def _within(counts: Ints) -> float:
    """For the surplus of both sides over what each cluster's own shares lead one to expect, or 1 if it cannot vary.

    It must be large for subtrees that are independent in their cluster (Bennett's bound), and the sides'
    correlation must be steady from cluster to cluster (Student's t), since they need not be.
    """
    total = variance = correlations = squares = 0.0
    clusters = 0
    for row in counts:
        left, right, size = float(row[ANTECEDENT]), float(row[CONSEQUENT]), float(row[_SIZE])
        if 0 < left < size and 0 < right < size:
            surplus, margins = row[BOTH] - left * right / size, left * (size - left) * right * (size - right) / size**2
            total, variance, clusters = total + surplus, variance + margins / (size - 1), clusters + 1
            correlations, squares = correlations + surplus / math.sqrt(margins), squares + surplus**2 / margins
    if not clusters:
        return 1.0
    if min(total, correlations) < _TINY:
        return 0.0
    if_independent = total - (variance + total) * math.log(1 + total / variance)
    spread = max(clusters * squares - correlations**2, _TINY)
    return max(if_independent, _log_t_tail(correlations**2 * (clusters - 1) / spread, clusters - 1))
