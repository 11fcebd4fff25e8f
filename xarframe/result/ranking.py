"""Chooses the rules to show first: those of highest leverage that a better rule does not already say."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Floats, Ints, in_one_piece, to_arrow, to_numpy
from xarframe.result.result import Result

_FIRST_BATCH = 2_000
_MOST_COMPARED = 200  # a rule is compared with this many of the best, so that long lists stay quick


class Shortlist(NamedTuple):
    """Rows of the rules, best first, and the number of redundant rules that ranked among them."""

    rows: Ints
    passed_over: int


def best_rules(result: Result, most: int) -> Shortlist:
    """The best rules that are not redundant. None is passed over if all fit, or the miner ranks in its own way."""
    rules = result.rules
    leverages = _numbers(rules, "leverage")
    if result.is_ranked and not _is_by_leverage(leverages):
        return Shortlist(np.arange(min(most, len(rules))), 0)
    size = _FIRST_BATCH + most
    while True:
        order = np.arange(min(size, len(rules))) if result.is_ranked else _best_first(rules, leverages, size)
        if len(rules) <= most:
            return Shortlist(order, 0)
        places = _not_redundant(rules.take(to_arrow(order)), most)
        if len(places) == most or len(order) == len(rules):
            looked_at = int(places[-1]) + 1 if len(places) == most else len(order)
            return Shortlist(order[places], looked_at - len(places))
        size *= 16


def _is_by_leverage(leverages: Floats) -> bool:
    return bool(np.isfinite(leverages).all() and (np.diff(leverages) <= 0).all())


def _numbers(rules: pa.Table, name: str) -> Floats:
    column = in_one_piece(rules[name])
    return np.where(to_numpy(column.is_null()), -np.inf, to_numpy(column)) if column.null_count else to_numpy(column)


def _best_first(rules: pa.Table, leverages: Floats, size: int) -> Ints:
    """The start of the ranking, with at least `size` rows if there are as many."""
    least = np.partition(leverages, -size)[-size] if size < len(rules) else -np.inf
    rows = np.flatnonzero(leverages >= least)
    left, right = (np.diff(to_numpy(in_one_piece(rules[side]).offsets))[rows] for side in ("antecedent", "consequent"))
    return rows[np.lexsort((-_numbers(rules, "confidence")[rows], left + right, -leverages[rows]))]


def _not_redundant(ranked: pa.Table, most: int) -> Ints:
    """The places of the first rules that no earlier one of these makes redundant.

    A rule does that to those that only add items to its sides, and are no more confident.
    """
    confidences, is_open = _numbers(ranked, "confidence"), np.ones(len(ranked), bool)
    sides = [_Side(in_one_piece(ranked[name])) for name in ("antecedent", "consequent")]
    places: list[int] = []
    while len(places) < min(most, _MOST_COMPARED) and is_open.any():
        place = int(is_open.argmax())
        places.append(place)
        rows = np.flatnonzero(is_open & (confidences <= confidences[place]))
        for side in sides:
            rows = side.containing(place, rows)
        is_open[rows] = is_open[place] = False
    return np.concatenate([np.array(places, np.int64), np.flatnonzero(is_open)[: most - len(places)]])


class _Side:
    """One side of some rules."""

    def __init__(self, lists: pa.ListArray) -> None:
        self._offsets, self._labels = to_numpy(lists.offsets), to_numpy(lists.values.indices)
        self._holders: dict[int, Ints] = {}

    def containing(self, row: int, others: Ints) -> Ints:
        """Those of the other rows whose side has all the labels of this row's."""
        for label in self._labels[self._offsets[row] : self._offsets[row + 1]].tolist():
            if label not in self._holders:
                self._holders[label] = (
                    np.searchsorted(self._offsets, np.flatnonzero(self._labels == label), "right") - 1
                )
            others = others[np.isin(others, self._holders[label], kind="table")]
        return others
