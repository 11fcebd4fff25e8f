"""Finds the fields that changed on their own, and folds in those that only follow them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Ints, Mask, Run
from xarframe_subgroups.compare.differences import Measure, rough_evidence
from xarframe_subgroups.compare.tables import Field, Table

_ITEMS_TRIED, _ITEMS_NAMED = 8, 3
_ASPECTS = 3  # a field's share of the level goes to its presence, its items and its numbers
_CLEAR_CORRELATION = 4  # in standard errors


class Antecedent(NamedTuple):
    field: Field
    text: str
    holds: Mask


@dataclass(eq=False)
class Change:
    """The first of the `measures` moved most. `evidence` allows for all that was tested.

    With an `antecedent`, it shows only among those records. `related` has the titles of the fields that moved with it.
    """

    measures: list[Measure]
    evidence: float
    antecedent: Antecedent | None = None
    related: list[str] = field(default_factory=list)
    clearest_with: Antecedent | None = None  # if it shows overall, but far more among those records

    @property
    def measure(self) -> Measure:
        return self.measures[0]

    @property
    def is_later(self) -> bool:
        """Whether it only says that dates are later, which is to be expected and explains nothing."""
        ranked = self.measure.field.values.ranked
        return (
            self.measure.aspect == "level" and bool(ranked and ranked.scale.type == "date") and self.measure.shift() > 0
        )

    def titles(self) -> list[str]:
        return [self.measure.field.title, *self.related]

    def take_in(self, other: "Change") -> None:
        self.related += [title for title in dict.fromkeys(other.titles()) if title not in self.titles()]


def changes_of_fields(tables: Sequence[Table], level: float, run: Run) -> list[Change]:
    tested = [(table, field) for table in tables for field in table.fields if field.origin == "own"]
    cost, found = math.log(max(len(tested), 1) * _ASPECTS), list[Change]()
    for number, (table, own) in enumerate(tested):
        run.report("Comparing", number / len(tested))
        found += _changes_of(table, own, cost, cost - math.log(level))
    kept: list[Change] = []
    for change in sorted(found, key=lambda change: -round(change.evidence, 6)):
        alike = (leader for leader in kept if leader.is_later == change.is_later)
        if leader := next((leader for leader in alike if leader.is_later or _follows(change.measure, leader)), None):
            leader.take_in(change)
        else:
            kept.append(change)
    return kept


def moves_on(table: Table, field: Field) -> bool:
    """Whether it is a date or a serial number whose new values come after the old, as in any later batch."""
    if (ranked := field.values.ranked) is None:
        return False
    is_serial = not ranked.numbers.scale and ranked.ranks.width > 0.95 * len(ranked.ranks.values)
    on_new = table.is_new[ranked.ranks.owners()]
    old, new = ranked.ranks.values[~on_new], ranked.ranks.values[on_new]
    is_later = len(old) > 0 and len(new) > 0 and np.quantile(new, 0.1) >= np.quantile(old, 0.9)
    return bool((ranked.scale.type == "date" or is_serial) and is_later)


def middle_ranks(field: Field) -> Ints:
    """The rank of each record's middle value, or -1."""
    assert field.values.ranked is not None
    rows = field.values.ranked.ranks
    return np.where(rows.lengths() > 0, np.append(rows.values, -1)[rows.offsets[:-1] + rows.lengths() // 2], -1)


def _changes_of(table: Table, field: Field, cost: float, needed: float) -> Iterator[Change]:
    def passing(measures: list[Measure], choices: int) -> list[Change]:
        rated = ((measure.evidence(needed + math.log(choices)) - math.log(choices), measure) for measure in measures)
        best = sorted((pair for pair in rated if pair[0] >= needed), key=lambda pair: -round(pair[0], 6))
        return [Change([measure for _, measure in best[:_ITEMS_NAMED]], best[0][0] - cost)] if best else []

    present, cells = table.having(field.name), field.values.items.cells
    if not field.name.startswith("count("):
        yield from passing([Measure(table, field, "presence", present.astype(np.int64), table.having(field.inside))], 1)
    sides = [present & side for side in (~table.is_new, table.is_new)]
    (old, new), (olds, news) = (cells.only_rows(side).frequencies().astype(float) for side in sides), map(np.sum, sides)
    choices = max(int(np.count_nonzero(old + new > 2)), 1)
    rough = rough_evidence(old, float(olds), new, float(news)) * (old + new > 2)
    items = [item for item in np.argsort(-rough, kind="stable")[:_ITEMS_TRIED].tolist() if rough[item] >= needed]
    holders = (cells.rows_with(np.arange(cells.width) == item).astype(np.int64) for item in items)
    texts = (field.values.items.texts[item].as_py() for item in items)
    yield from passing(
        [Measure(table, field, "item", *pair) for pair in zip(holders, [present] * len(items), texts, strict=True)],
        choices,
    )
    if field.values.ranked and not moves_on(table, field) and (ranks := middle_ranks(field)).max(initial=-1) >= 0:
        for change in passing([Measure(table, field, aspect, ranks, ranks >= 0) for aspect in ("level", "spread")], 2):
            change.measures.sort(key=lambda measure: measure.aspect)  # a level that moves far widens the spread too
            yield change


def _follows(measure: Measure, leader: Change) -> bool:
    """Whether the two are one, or go together within each side so that the leader accounts for half of the shift."""
    if measure.table is not leader.measure.table or measure.field is leader.measure.field:
        return False
    is_new = measure.table.is_new
    for cause in leader.measures:
        if cause.aspect == measure.aspect == "presence" and (cause.ranks == measure.ranks).all():
            return True
        among = measure.among & cause.among
        if not (among & is_new).any() or not (among & ~is_new).any():
            continue
        side = is_new[among].astype(np.int64)
        x, y = (
            scores - (np.bincount(side, scores) / np.bincount(side))[side]
            for scores in (cause.scores[among], measure.scores[among])
        )
        is_clear = (x @ y) ** 2 * len(x) > _CLEAR_CORRELATION**2 * (x @ x) * (y @ y)
        if is_clear and (x @ y) / (x @ x) * cause.shift(among) / measure.shift() >= 0.5:
            return True
    return False
