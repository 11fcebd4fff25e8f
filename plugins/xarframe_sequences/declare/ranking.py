"""Puts first the rules that a reader learns most from: far above chance, and not following from others."""

from collections import defaultdict
from enum import IntEnum
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Floats, Ints, Mask, Sequences
from xarframe_sequences.declare.counting import Counted
from xarframe_sequences.declare.templates import DIRECTLY, TEMPLATES, Template

_MOST_COMPARED = 20_000
_TOLERANCE = 0.03  # by how much a rule's confidence may pass that of the rules that explain it
_LEAST_GAIN = 0.2  # the share of the exceptions by chance that a rule must be without
_FALSE_ALARMS = 0.05
_SAMPLED_STEPS = 500
_LEAST_TO_LEAD = {"never_after": 0.95, "at_most_once": 2}  # a prohibition that is often broken says little


class Tier(IntEnum):
    LEADING = 0
    FURTHER = 1  # it adds to a leading rule on the same items
    UNPROVEN = 2  # there are too few records to tell it from chance
    REDUNDANT = 3  # it follows from others, or is as true of shuffled steps


class _Rule(NamedTuple):
    template: Template
    item: int
    partner: int
    confidence: float


def ranked(rules: Counted, items: int, sequences: Sequences, are_timed: bool) -> tuple[Ints, Ints]:
    """The rows, best first, and the tier of each of them. The rules were chosen among those on so many `items`.

    Rules that `are_timed` do not follow from one another, since their waits add up.
    """
    confidences, gains = rules.counts / rules.activations, rules.counts - rules.expected
    scores = np.round(gains * confidences**2, 6)
    order = np.lexsort((rules.partners, rules.items, rules.templates, -scores))
    compared = rules.take(order[:_MOST_COMPARED])
    cells = (compared.templates, compared.items, compared.partners, compared.counts / compared.activations)
    listed = [_Rule(TEMPLATES[number], *rest) for number, *rest in zip(*map(np.ndarray.tolist, cells), strict=True)]
    network, covered, tiers = _Network(listed), set[object](), np.full(len(order), Tier.REDUNDANT)
    has_gain = compared.counts - compared.expected > _LEAST_GAIN * (compared.activations - compared.expected)
    is_proven = _are_beyond_chance(compared, len(TEMPLATES) * items**2)
    companions = cache(partial(_companions, sequences, sequences.items.frequencies()))
    for place in np.flatnonzero(has_gain).tolist():
        rule = listed[place]
        if not are_timed and network.explains(rule):
            continue
        alike = product(companions(rule.item), companions(rule.partner))
        is_told = any(item == other or covered & _topics(rule.template, item, other) for item, other in alike)
        is_leading = rule.confidence >= _LEAST_TO_LEAD.get(rule.template.name, 0) and not is_told
        tiers[place] = Tier.UNPROVEN if not is_proven[place] else Tier.LEADING if is_leading else Tier.FURTHER
        if tiers[place] == Tier.LEADING:
            covered |= _topics(rule.template, rule.item, rule.partner)
    by_tier = np.argsort(tiers, kind="stable")
    return order[by_tier], tiers[by_tier]


def _are_beyond_chance(rules: Counted, candidates: int) -> Mask:
    """By Hoeffding's bound on the tail of independent records, shared among all candidates."""

    def part(observed: Ints, expected: Floats) -> Floats:
        return np.asarray(observed * np.log(np.maximum(observed, 1) / np.maximum(expected, 1e-9)))

    surprise = part(rules.counts, rules.expected)
    surprise += part(rules.activations - rules.counts, rules.activations - rules.expected)
    return np.asarray(surprise >= np.log(max(candidates, 1) / _FALSE_ALARMS))


def _topics(template: Template, item: int, partner: int) -> set[object]:
    """Leading rules share none: a pair of items, what an item leads to or comes from, and what it rules out."""
    pair = frozenset((item, partner))
    if template.name == "never_after":
        return {pair, ("never", item), ("never", partner)}
    return {(template.looks_back, item), *([pair] if partner >= 0 else [])}


def _companions(sequences: Sequences, frequencies: Ints, item: int) -> list[int]:
    """The item, and those that nearly all its steps have as well, but most steps lack. Their rules say its own."""
    if item < 0:
        return [item]
    steps = sequences.steps_with(sequences.labels[item])
    sample = sequences.items.take(steps[:: len(steps) // _SAMPLED_STEPS + 1])
    others, counts = np.unique(sample.values, return_counts=True)
    is_companion = (counts >= (1 - _TOLERANCE) * len(sample)) & (2 * frequencies[others] <= len(sequences.items))
    return list({item, *others[is_companion].tolist()})


class _Network:
    """The best confidence with which an item has another after it, before it, or never after it."""

    def __init__(self, rules: list[_Rule]) -> None:
        self._later, self._earlier, self._never = (defaultdict[int, dict[int, float]](dict) for _ in range(3))
        self._alone: dict[tuple[str, int], float] = defaultdict(float)
        for template, item, partner, confidence in rules:
            if template.is_binary:
                known = self._links(template)[item]
                known[partner] = max(known.get(partner, 0), confidence)
            else:
                self._alone[template.name, item] = confidence

    def explains(self, rule: _Rule) -> bool:
        template, item, partner, confidence = rule
        least = confidence - _TOLERANCE
        if not template.is_binary or template.strength == DIRECTLY:
            return False
        if template.strength:
            links = self._links(template)
            is_at_the_end = self._alone["first" if template.looks_back else "last", partner] >= least
            # Where the two lead to each other, either would explain the other away.
            return is_at_the_end or any(
                links[between].get(partner, 0) >= least > links[partner].get(between, 0)
                for between in _reaching(links[item], least)
            )
        return (
            max(self._alone["first", partner], self._alone["last", item]) >= least
            or max(self._earlier[item].get(partner, 0), self._later[partner].get(item, 0)) >= least
            or any(self._never[earlier].get(partner, 0) >= least for earlier in _reaching(self._earlier[item], least))
            or any(self._never[item].get(later, 0) >= least for later in _reaching(self._later[partner], least))
        )

    def _links(self, template: Template) -> dict[int, dict[int, float]]:
        return self._never if not template.strength else self._earlier if template.looks_back else self._later


def _reaching(confidences: dict[int, float], least: float) -> list[int]:
    return [item for item, confidence in confidences.items() if confidence >= least]
