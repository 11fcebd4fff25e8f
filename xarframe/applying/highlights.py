"""Picks the few rules of a drafted spec that tell a newcomer most."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from xarframe.applying.bitsets import count
from xarframe.applying.evaluator import evaluators, units_of_rules
from xarframe.dataset.dataset import DatasetData
from xarframe.result.meanings import meanings_of
from xarframe.result.result import ResultData
from xarframe.runtime.run import Run

_LEAST_SCORE = 3  # standard deviations
_LEAST_GAIN = 0.1  # in confidence
_EQUIVALENT = 0.98
_FLAGS = ("true", "false", "yes", "no", "y", "n")


class Highlight(NamedTuple):
    """`usual` is the consequent's share where the antecedent's fields have any value.

    `among` names those fields if that is not everywhere.
    """

    row: int
    antecedent: list[str]
    consequent: list[str]
    unit: str | None
    both: int
    cases: int
    usual: float
    among: list[str]
    weight: float  # the information in it, times its confidence


def highlights(result: ResultData, dataset: DatasetData, most: int, run: Run) -> list[Highlight]:
    """The strongest first, but each field and value counts for less once it has been shown."""
    field_of = dict(zip(*(result.labels[name].to_pylist() for name in ("label", "field")), strict=True))
    binned = {field.name for field in dataset.fields if field.edges}
    left, shown, seen = [*_candidates(result, dataset, field_of, run)], list[Highlight](), Counter[str]()

    def worth(found: Highlight) -> float:
        labels = found.antecedent + found.consequent
        fields = {field_of[label] for label in labels}
        repeats = sum(seen[name] for name in [*labels, *fields]) / math.sqrt(len(fields))
        # Two amounts mostly rise together because both measure size.
        return found.weight / (1 + repeats) / (1 + (fields <= binned)) / len(found.antecedent)

    def ties(found: Highlight) -> set[frozenset[str]]:
        """One rule says enough about two amounts, whichever their bins."""
        labels = found.antecedent + found.consequent
        return {*map(frozenset, combinations((field_of[x] if field_of[x] in binned else x for x in labels), 2))}

    while left and len(shown) < most:
        shown.append(best := max(left, key=worth))
        labels = best.antecedent + best.consequent
        seen.update({*labels, *map(field_of.__getitem__, labels)})
        left = [other for other in left if ties(other).isdisjoint(ties(best))]
    return shown


def _candidates(result: ResultData, dataset: DatasetData, field_of: dict[str, str], run: Run) -> Iterator[Highlight]:
    """The rules that still stand out among the subtrees that have all their fields.

    The others hold by construction: they say only that the fields are written together.
    """
    evaluator_of = evaluators(result, meanings_of(result, field_of, {}), dataset, run)
    # A field with one value says something by being there.
    varied = {field.name for number, field in enumerate(dataset.fields) if len(dataset.items.of_field(number)) > 1}
    least = _LEAST_SCORE if result.options.get("significance") else 0
    lookups = _lookups(result, field_of)
    for row, (rule, unit) in enumerate(
        zip(result.rules.to_pylist(), units_of_rules(result, result.rules), strict=True)
    ):
        left, right, both, cases = (rule[key] for key in ("antecedent", "consequent", "count", "antecedent_count"))
        holding = evaluator_of(unit).holding_with
        own, fields = (sorted({field_of[label] for label in side} & varied) for side in (left, left + right))
        size, with_left, with_right = (count(holding(side, fields)) for side in ((), left, right))
        spread = with_left * (size - with_left) * with_right * (size - with_right)
        score = (both * size - with_left * with_right) * math.sqrt(size / spread) if spread else 0
        comparable = count(holding([], own))
        usual = count(holding(right, own)) / comparable
        if score > least and both / cases >= usual + _LEAST_GAIN:
            gain = both * math.log(both / cases / usual)
            is_mutual = len(fields) > 1 and both >= _EQUIVALENT * max(cases, rule["consequent_count"])
            if is_mutual or _echo(left, right) or tuple(map(field_of.get, left + right)) in lookups:
                gain /= 10  # one side may be only another name for the other, or a property of it
            among = own if comparable < count(holding([], [])) else []
            yield Highlight(row, left, right, unit, both, cases, usual, among, gain * both / cases)


def _lookups(result: ResultData, field_of: dict[str, str]) -> set[tuple[str | None, ...]]:
    """The pairs of fields between which there are several rules, and none with an exception."""
    confidences = defaultdict(list)
    for rule in result.rules.to_pylist():
        confidences[tuple(map(field_of.get, rule["antecedent"] + rule["consequent"]))].append(rule["confidence"])
    return {pair for pair, own in confidences.items() if len({*pair}) == len(pair) == 2 < len(own) and min(own) == 1}


def _echo(left: list[str], right: list[str]) -> bool:
    """Whether two fields of the sides end in the same name, or have the same word for their value."""
    pairs = product(*([label.lower().partition("=")[::2] for label in side] for side in (left, right)))
    return any(
        name.rpartition(".")[2] == other.rpartition(".")[2]
        if value[0] in "(["
        else value == same and value not in _FLAGS
        for (name, value), (other, same) in pairs
        if name != other and not value.isdigit()
    )
