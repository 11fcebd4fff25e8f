"""Puts numbers into bins."""

from decimal import Decimal
from itertools import pairwise

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, renumbered, to_texts
from xarframe.columns.decimals import Decimals, number_text


def binned(numbers: Decimals, edges: tuple[str, ...]) -> tuple[Ints, pa.LargeStringArray]:
    """Each number's bin, and the labels of the bins that are used."""
    bins = np.zeros(len(numbers), np.int32)
    for edge in edges:
        bins += numbers.at_least(Decimal(edge))
    labels = [f"{'(' if low == '-inf' else '['}{low},{high})" for low, high in pairwise(["-inf", *edges, "inf"])]
    codes, used = renumbered(bins)
    return codes, to_texts([labels[number] for number in used.tolist()])


def equal_frequency_edges(numbers: Decimals, frequencies: Ints, bins: int) -> tuple[str, ...]:
    """Each edge is the value that comes nearest to cutting off its share. Equal values stay together."""
    units, places = np.unique(numbers.units, return_inverse=True)
    below = np.cumsum(np.bincount(places, frequencies))[:-1]
    if not len(below):
        return ()
    total = int(frequencies.sum())
    shares = np.arange(1, min(bins, total)) * total / min(bins, total)
    cuts = np.unique(np.searchsorted((below[:-1] + below[1:]) / 2, shares))
    return tuple(number_text(Decimals(units, numbers.scale)[cut + 1]) for cut in cuts)
