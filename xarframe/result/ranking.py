"""Chooses the rules to show first: those of highest leverage that a better rule does not already say."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Floats, Ints, in_one_piece, to_arrow, to_numpy, to_texts
from xarframe.mining.joins.units import surplus
from xarframe.result.result import ResultData

_MOST_COMPARED = 5_000  # so that long lists stay quick
_WORTH_AN_ITEM = 1.1  # the factor by which an added item must raise the lift
_WORTH_A_REPEAT = 1.5  # and that by which a rule must beat an earlier one that ties the same two labels
_MOST_ALIKE = 4  # rules between the same fields, before further ones wait
_NOTABLE_LIFT = 1.25


class Shortlist(NamedTuple):
    """Rows of the rules, best first. If some were passed over, `leading` says how many rows are not redundant."""

    rows: Ints
    leading: int | None = None


class _Rule(NamedTuple):
    left: frozenset[str]
    right: frozenset[str]
    lift: float
    is_trivial: bool  # it holds by its very form, so the lift says nothing


def best_rules(result: ResultData, most: int, most_leading: int | None = None) -> Shortlist:
    """`most` rules, the redundant ones last, unless the miner ranks in its own way."""
    rules, most_leading = result.rules, most_leading or most
    leverages = _surpluses(result) if len(result.unit_sizes) > 1 else _numbers(rules, "leverage")
    size = min(len(rules), max(most, _MOST_COMPARED))
    order = np.arange(size) if result.is_ranked else _best_first(rules, leverages, size)
    if not size or result.options.get("sort_by") or not _is_by_leverage(leverages[order]):
        return Shortlist(order[:most])
    ranked = _rules_at(result, order[:_MOST_COMPARED])
    places = _varied(ranked, _not_redundant(ranked), result)[:most_leading]
    if not places or places == [*range(min(most_leading, size))]:
        return Shortlist(order[:most])
    return Shortlist(np.concatenate([order[places], np.delete(order, places)])[:most], len(places))


def _surpluses(result: ResultData) -> Floats:
    """The leverage times the size of the rule's unit, so that a unit with few subtrees does not lead by chance."""
    rules, names = result.rules, to_texts([*result.unit_sizes]).cast(pa.string())
    sizes = np.array([*result.unit_sizes.values()])[to_numpy(pc.index_in(rules["unit"], names))]
    both, left, right = (_numbers(rules, name) for name in ("count", "antecedent_count", "consequent_count"))
    return np.asarray(surplus(sizes, both, left, right))


def _is_by_leverage(leverages: Floats) -> bool:
    """Whether the rules fall in leverage. A miner that ranks in another way keeps its order."""
    return bool(np.isfinite(leverages).all() and (np.diff(leverages) <= 0).all())


def _numbers(rules: pa.Table, name: str) -> Floats:
    column = in_one_piece(rules[name])
    return np.where(to_numpy(column.is_null()), -np.inf, to_numpy(column)) if column.null_count else to_numpy(column)


def _best_first(rules: pa.Table, leverages: Floats, size: int) -> Ints:
    """The start of the ranking, with at least `size` rows."""
    least = np.partition(leverages, -size)[-size] if size < len(rules) else -np.inf
    rows = np.flatnonzero(leverages >= least)
    left, right = (np.diff(to_numpy(in_one_piece(rules[side]).offsets))[rows] for side in ("antecedent", "consequent"))
    return rows[np.lexsort((-_numbers(rules, "confidence")[rows], left + right, -leverages[rows]))]


def _rules_at(result: ResultData, rows: Ints) -> list[_Rule]:
    rules = result.rules.take(to_arrow(rows))
    lefts, rights = (_label_sets(in_one_piece(rules[side])) for side in ("antecedent", "consequent"))
    trivial = result.presentation.trivial
    are_trivial = rules[trivial].to_pylist() if trivial in rules.column_names else [False] * len(rules)
    return [*map(_Rule, lefts, rights, _numbers(rules, "lift").tolist(), are_trivial)]


def _label_sets(lists: pa.ListArray) -> list[frozenset[str]]:
    labels, offsets = lists.values.dictionary.take(lists.values.indices).to_pylist(), lists.offsets.to_pylist()
    return [frozenset(labels[start:end]) for start, end in pairwise(offsets)]


def _not_redundant(ranked: Sequence[_Rule]) -> Iterator[int]:
    """The places of the rules that say something new.

    A rule does not if it is trivial, if it lifts hardly more than it does without one of its labels, or if it
    ties two labels that an earlier rule ties, without a much higher lift.
    """
    lifts = {(rule.left, rule.right): rule.lift for rule in ranked}
    tied: dict[frozenset[str], float] = {}
    for place, rule in enumerate(ranked):
        if rule.is_trivial or any(rule.lift < _WORTH_AN_ITEM * lifts.get(simpler, 0) for simpler in _simpler(rule)):
            continue
        ties = [*map(frozenset, product(rule.left, rule.right))]
        if all(rule.lift >= _WORTH_A_REPEAT * tied.get(tie, 0) for tie in ties):
            tied |= dict.fromkeys(ties, rule.lift)
            yield place


def _varied(ranked: Sequence[_Rule], places: Iterator[int], result: ResultData) -> list[int]:
    """Weak rules wait, and so do those between the same fields as several before them."""
    field_of = dict(zip(*(result.labels[name].to_pylist() for name in ("label", "field")), strict=True))
    seen, first, later = Counter[frozenset[str]](), list[int](), list[int]()
    for place in places:
        fields = frozenset(field_of[label] for label in ranked[place].left | ranked[place].right)
        seen[fields] += 1
        is_familiar = len(fields) > 1 and seen[fields] > _MOST_ALIKE
        (later if is_familiar or ranked[place].lift < _NOTABLE_LIFT else first).append(place)
    return first + later


def _simpler(rule: _Rule) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """The sides with one label less, either way round, since that has the same lift."""
    for label in rule.left | rule.right:
        left, right = rule.left - {label}, rule.right - {label}
        yield from ((left, right), (right, left))
