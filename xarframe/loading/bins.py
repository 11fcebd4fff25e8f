"""Puts numbers, dates and durations into bins."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, Mask, renumbered, to_arrow, to_texts
from xarframe.columns.decimals import Decimals
from xarframe.columns.scales import NUMBERS, Scale, likeliest_scale, parse_edges

_AUTO_BINS = 4
# How far an edge may move for a rounder value, as a share of one bin's values.
_LEEWAY, _AUTO_LEEWAY = 0.05, 0.25
_UNKNOWN = Scale("decimal", "a number, a date such as 2024-01-31, or a duration such as PT2H")


def scale_for(bins: object, texts: pa.LargeStringArray, separator: str) -> Scale:
    """That of the edges, or else of the values."""
    if isinstance(bins, tuple) and bins:
        return parse_edges(bins)[0]
    return likeliest_scale(texts, separator) or (_UNKNOWN if len(texts) else NUMBERS)


def bin_labels(edges: Sequence[str]) -> list[str]:
    return [f"{'(' if low == '-inf' else '['}{low},{high})" for low, high in pairwise(["-inf", *edges, "inf"])]


def binned(numbers: Decimals, edges: tuple[str, ...]) -> tuple[Ints, pa.LargeStringArray]:
    """Each number's bin, and the labels of the bins that are used."""
    bins = np.zeros(len(numbers), np.int32)
    for edge in parse_edges(edges)[1]:
        bins += numbers.at_least(edge)
    codes, used = renumbered(bins)
    return codes, to_texts(bin_labels(edges)).take(to_arrow(used))


def binned_texts(
    texts: pa.LargeStringArray, edges: tuple[str, ...], separator: str
) -> tuple[Ints, pa.LargeStringArray, Mask]:
    """As `binned`, and which texts are values of the edges' kind."""
    numbers, valid = scale_for(edges, texts, separator).parse(texts, separator)
    return *binned(numbers, edges), valid


def computed_edges(numbers: Decimals, frequencies: Ints, bins: int | None, scale: Scale) -> tuple[str, ...]:
    """Round edges for bins of about equal frequency, or for a few if `bins` is None. Equal values stay together."""
    units, places = np.unique(numbers.units[frequencies > 0], return_inverse=True)
    below = np.cumsum(np.bincount(places, frequencies[frequencies > 0]))[:-1]
    if not len(below):
        return ()
    total = int(frequencies.sum())
    count = min(bins or _AUTO_BINS, total)
    nearest = np.unique(np.searchsorted((below[:-1] + below[1:]) / 2, np.arange(1, count) * total / count))
    leeway = (_LEEWAY if bins else _AUTO_LEEWAY) * total / count
    first, after = np.searchsorted(below, below[nearest] - leeway), below.searchsorted(below[nearest] + leeway, "right")
    edges = scale.roundest(Decimals(units[first], numbers.scale), Decimals(units[after], numbers.scale))
    _, distinct = np.unique(np.searchsorted(units, edges.units), return_index=True)  # no bin is empty
    return tuple(scale.texts(edges.take(distinct)))
