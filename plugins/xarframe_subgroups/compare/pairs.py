"""Finds what changed only among the records with some value: rules that decayed, above all."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Floats, Ints, Mask, Ragged, Range, Run
from xarframe_subgroups.compare.changes import Antecedent, Change, middle_ranks, moves_on
from xarframe_subgroups.compare.differences import Measure, rough_evidence
from xarframe_subgroups.compare.tables import Field, Table

_MOST_FEATURES, _FEWEST_RECORDS, _ROWS_AT_ONCE = 500, 15, 10_000
_TRIED_FOR_TWO_FIELDS, _MOST_TRIED = 4, 200
_TAILS = (0.1, 0.25, 0.5, 0.75, 0.9)


class _Feature(NamedTuple):
    """`value` is an item's, and None for the field's presence or a range of it."""

    field: Field
    text: str
    value: str | None
    records: Ints
    is_range: bool = False


def changes_of_pairs(tables: Sequence[Table], known: list[Change], level: float, run: Run) -> list[Change]:
    """A pair with a field that is known to have changed, and not far less than it, only follows that."""
    large = [table for table in tables if len(table) >= 2 * _FEWEST_RECORDS]
    found, absorbed = list[Change](), list[Change]()
    for table in large:
        run.report("Comparing rules")
        for change in _changes_in(table, math.log(len(large)), -math.log(level)):
            assert change.antecedent is not None
            measure, titles = change.measure, [change.measure.field.title, change.antecedent.field.title]
            leaders = [leader for leader in known if _touches(leader.titles(), titles)]
            if any(2 * leader.evidence > change.evidence for leader in leaders):
                continue
            if same := next((leader for leader in leaders if _are_one(leader.measure, measure)), None):
                same.clearest_with = same.clearest_with or change.antecedent
                found.append(change)
                absorbed.append(change)
            elif not any(_echoes(change, titles, other) for other in found):
                found.append(change)
    return [change for change in found if change not in absorbed]


def _are_one(one: Measure, other: Measure) -> bool:
    return (one.table, one.field.name, one.aspect, one.value) == (
        other.table,
        other.field.name,
        other.aspect,
        other.value,
    )


def _echoes(change: Change, titles: list[str], earlier: Change) -> bool:
    """Mostly it is the consequent that has changed. A far weaker pair may follow the antecedent too."""
    assert earlier.antecedent is not None
    is_weak = 2 * change.evidence < earlier.evidence
    return _touches([earlier.measure.field.title, *[earlier.antecedent.field.title] * is_weak], titles)


def _touches(changed: list[str], titles: list[str]) -> bool:
    """What lies in a path changes with it, and with its number."""

    def path_of(title: str) -> str:
        return f"{title[len('count(') : -1] if title.startswith('count(') else title}/"

    starts = tuple(map(path_of, changed))
    return any(path_of(title).startswith(starts) for title in titles)


def _changes_in(table: Table, cost: float, level_cost: float) -> list[Change]:
    features = sorted(_features(table), key=lambda feature: -len(feature.records))[:_MOST_FEATURES]
    if len(features) < 2:
        return []
    cost += 2 * math.log(len(features))
    holders = Ragged.from_lengths(
        np.array([len(f.records) for f in features]), np.concatenate([f.records for f in features]), len(table)
    )
    rows = holders.transposed()
    old, new = (_together(rows.only_rows(side)) for side in (~table.is_new, table.is_new))
    olds, news = old.diagonal()[:, None], new.diagonal()[:, None]
    rough = rough_evidence(old, olds, new, news)
    has_decayed = (2 * old >= olds) & (new * olds < old * news)
    tried: dict[frozenset[str], int] = {}
    rated: list[tuple[float, Change]] = []
    for place in np.argsort(-rough * (1 + has_decayed), axis=None, kind="stable").tolist():
        row, column = divmod(place, len(features))
        if 2 * rough[row, column] < cost + level_cost or len(rated) == _MOST_TRIED:
            break
        if rough[row, column] < cost + level_cost:
            continue
        given, feature = features[row], features[column]
        pair = frozenset((given.field.name, feature.field.name))
        is_one_number = len(pair) == 1 and (given.value is None or feature.value is None)
        if feature.field.origin == "above" or is_one_number or tried.get(pair, 0) == _TRIED_FOR_TWO_FIELDS:
            continue
        tried[pair] = tried.get(pair, 0) + 1
        antecedent = Antecedent(given.field, given.text, _mask(given.records, len(table)))
        measure = _measure(table, feature, antecedent.holds)
        change = Change([measure], measure.evidence(cost + level_cost) - cost, antecedent)
        rated.append((change.evidence * (1 + (has_decayed[row, column] and not feature.is_range)), change))
    return [change for _, change in sorted(rated, key=lambda pair: -pair[0]) if change.evidence >= level_cost]


def _features(table: Table) -> Iterator[_Feature]:
    """They are chosen from both sides together, so the choice favours neither."""
    for field in table.fields:
        present, (cells, texts) = table.having(field.name), (field.values.items.cells, field.values.items.texts)
        counts, holders = cells.frequencies(), None
        found = [_Feature(field, f"has {field.name}", None, np.flatnonzero(present))] * (field.name[:6] != "count(")
        if ranked := field.values.ranked:
            ranks = middle_ranks(field)
            rising = np.sort(ranks[ranks >= 0]) if not moves_on(table, field) else ranks[:0]
            for share, rank in {
                share: int(rising[int(share * len(rising))]) for share in _TAILS * (len(rising) > 0)
            }.items():
                if rank:
                    edge = ranked.scale.text(ranked.cuts(np.array([rank - 1]), np.array([rank]))[0])
                    for is_low in {share <= 0.5, share < 0.5}:
                        span = Range(field.name, None, edge) if is_low else Range(field.name, edge, None)
                        inside = np.flatnonzero((ranks >= 0) & ((ranks < rank) == is_low))
                        found.append(_Feature(field, span.label().text, None, inside, is_range=True))
        elif np.count_nonzero(counts) > 1:
            holders = cells.transposed()
            for item in np.flatnonzero(counts >= _FEWEST_RECORDS).tolist():
                found.append(_Feature(field, f"{field.name}={texts[item]}", texts[item].as_py(), holders.row(item)))
        yield from {f.text: f for f in found if _FEWEST_RECORDS <= len(f.records) < len(table)}.values()


def _together(rows: Ragged) -> Floats:
    """For each two features, the records with both."""
    counts = np.zeros((rows.width, rows.width))
    for start in range(0, rows.rows, _ROWS_AT_ONCE):
        block = rows.between(start, start + _ROWS_AT_ONCE)
        flags = np.zeros((block.rows, rows.width), np.float32)
        flags[block.owners(), block.values] = 1
        counts += flags.T @ flags
    return counts


def _measure(table: Table, feature: _Feature, among: Mask) -> Measure:
    if feature.is_range:
        return Measure(table, feature.field, "level", ranks := middle_ranks(feature.field), among & (ranks >= 0))
    holds = _mask(feature.records, len(table)).astype(np.int64)
    return Measure(
        table, feature.field, "presence" if feature.value is None else "item", holds, among, feature.value or ""
    )


def _mask(records: Ints, size: int) -> Mask:
    return np.bincount(records, minlength=size) > 0
