"""The subgroup in which a change is concentrated."""

from collections.abc import Container, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Mask, Run
from xarframe_subgroups.compare.changes import Change
from xarframe_subgroups.compare.differences import Measure
from xarframe_subgroups.options import SearchOptions
from xarframe_subgroups.search.conditions import Conditions
from xarframe_subgroups.search.labels import labels_of, text_of
from xarframe_subgroups.search.rounds import Rounds
from xarframe_subgroups.search.significance import Scores

_OPTIONS = {"top": 4, "max_length": 2, "min_count": 10, "search": "beam", "significance": Fraction(1, 100)}
_FEWEST_ON_A_SIDE = 5
_MOST_OF_IT, _NEARLY_ALL, _MOST_RECORDS = 2 / 3, 0.9, 0.75


class Concentration(NamedTuple):
    """The records `inside` meet one of the `conjunctions`."""

    conjunctions: list[str]
    inside: Mask


def concentration_of(change: Change, unfit: Container[str], run: Run) -> Concentration | None:
    """It holds two thirds of the change or more, and elsewhere the sides differ at most half as much.

    `unfit` has the titles of the fields that changed themselves, and so mean other records on each side.
    """
    measure, found = change.measure, Concentration([], np.zeros(len(change.measure.table), bool))
    for text, cover in _subgroups(change, unfit, run):
        if _share_of_change(measure, found.inside) < _NEARLY_ALL and _stands_out(
            measure, cover & ~found.inside, found.inside
        ):
            found = Concentration([*found.conjunctions, text], found.inside | cover)
    candidates = [found]
    if change.clearest_with:
        candidates.insert(0, Concentration([change.clearest_with.text], change.clearest_with.holds))
    fitting = (one for one in candidates if _share_of_change(measure, one.inside) >= _MOST_OF_IT)
    fitting = (one for one in fitting if _stands_out(measure, one.inside, np.zeros_like(one.inside)))
    return max(
        fitting, key=lambda one: measure.shift(one.inside) ** 2 * (one.inside & measure.among).sum(), default=None
    )


def _subgroups(change: Change, unfit: Container[str], run: Run) -> Iterator[tuple[str, Mask]]:
    """The sides differ most where the product of the side and the score stands out."""
    measure, table = change.measure, change.measure.table
    own = measure.field.title

    def is_fit(title: str) -> bool:
        is_below = measure.aspect == "presence" and title.removeprefix("count(").startswith((f"{own}/", f"{own})"))
        return title not in unfit and not is_below

    fields, options = np.array([is_fit(field.title) for field in table.fields]), SearchOptions.model_validate(_OPTIONS)
    if not fields.any() or np.count_nonzero(measure.among) < 4 * _FEWEST_ON_A_SIDE:
        return
    is_new, scores = table.is_new[measure.among], measure.scores[measure.among]
    conditions = Conditions(table.dataset, measure.among, fields, options.min_count)
    products = np.sign(measure.shift()) * (is_new - is_new.mean()) * (scores - scores.mean())
    for subgroup in Rounds(conditions, products, [], options, run, Scores.in_steps(products)).find():
        cover = np.zeros(len(table), bool)
        cover[measure.among] = subgroup.cover
        texts = (text_of(table.dataset, label) for label in labels_of(conditions, subgroup.conjunction))
        yield ", ".join(map(_as_presence, texts)), cover


def _stands_out(measure: Measure, inside: Mask, taken: Mask) -> bool:
    """Against the records that are neither inside nor taken."""
    outside, among = ~inside & ~taken, measure.among
    sizes = (np.bincount(measure.table.is_new[among & part], minlength=2) for part in (inside, outside))
    if (
        min(size.min() for size in sizes) < _FEWEST_ON_A_SIDE
        or ((inside | taken) & among).sum() > _MOST_RECORDS * among.sum()
    ):
        return False
    return measure.shift(inside) / measure.shift() >= max(1, 2 * measure.shift(outside) / measure.shift())


def _share_of_change(measure: Measure, inside: Mask) -> float:
    there, elsewhere = (measure.shift(part) * (measure.among & part).sum() for part in (inside, ~inside))
    return float(there / (there + elsewhere)) if there + elsewhere else 0.0


def _as_presence(condition: str) -> str:
    name = condition.removesuffix("=(present)")
    return name if name == condition or name.startswith("not ") else f"has {name}"
