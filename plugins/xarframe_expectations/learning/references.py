"""References: paths whose values are all found among the keys on another, beyond coincidence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.plugin import Ints, to_arrow, to_numpy
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.fields import ID_WORDS, Field, Values, combined
from xarframe_expectations.learning.keys import repeats
from xarframe_expectations.learning.sample import Path


class _Target(NamedTuple):
    unit: Path
    field: Field


def references(
    units: Mapping[Path, Sequence[Field]], values: Mapping[Path, Values], share: float, policy: Policy
) -> Iterator[Candidate]:
    """In a `share` of the documents, only about that share of the targets is there."""
    targets = [
        _Target(unit, field)
        for unit, fields in units.items()
        for field in fields
        if len(field.values.texts) >= 3
        and not field.values.is_measure
        and field.present.sum() >= 0.98 * unit.is_whole.sum()
        and repeats(unit.documents[field.present], field.codes[field.present]) <= policy.allowed(Kind.KEY, len(unit))
    ]
    found: dict[Path, Candidate] = {}
    for source in (one for one in values.values() if len(one.texts) >= 3 and not one.is_measure):
        fitting = [own for target in targets if (own := _reference(source, target, share, policy))]
        if fitting:
            found[source.path] = max(fitting, key=lambda own: own[0])[1]
    for path, reference in found.items():
        opposite = found.get(reference.uses[0])
        if not (opposite and opposite.uses[0] is path and path.text < opposite.path.text):
            yield reference


def _reference(
    source: Values, target: _Target, share: float, policy: Policy
) -> tuple[tuple[float, ...], Candidate] | None:
    goal, path = target.field.values, source.path
    if goal is source or (share == 1 and len(source.texts) > 1.2 * len(goal.texts) + 3):
        return None
    if source.is_number != goal.is_number or not pc.is_in(source.texts[:30], goal.texts).true_count:
        return None
    codes, is_list = _places(source, goal)
    hit, allowed = np.unique(codes[codes >= 0]), policy.allowed(Kind.REFERENCE, source.total)
    if (codes < 0).sum() > (allowed if share == 1 else (1 - share / 3) * source.total) or len(hit) < 3:
        return None
    record, own_record = target.unit.record, path.record
    if record is own_record and not record.is_container:
        owners = goal.path.rows_in(record)[goal.rows]
        pairs = combined(np.append(owners, path.rows_in(record)[source.rows]), np.append(goal.codes, codes))
        is_own = np.isin(pairs[goal.total :], pairs[: goal.total])
        if is_own.mean() > 0.5 and (target.unit is record or target.unit in path.lineage() or goal.is_number):
            return None  # a copy of the record's own value, or of a position in it
    words = path.words | (
        path.parent.words if path.parent and path.words <= ID_WORDS and path.parent.repeats is False else set()
    )
    names = target.unit.words | (goal.path.words - ID_WORDS)
    is_akin = any(word[:4] == name[:4] for word in words - ID_WORDS for name in names)
    is_unique = len(source.texts) > 0.98 * source.total
    if not is_akin and (is_unique or not _is_telling(source, goal, hit, bool(words & ID_WORDS))):
        return None
    pairs = combined(
        np.append(goal.path.documents[goal.rows], path.documents[source.rows]), np.append(goal.codes, codes)
    )
    away = int((~np.isin(pairs[goal.total :], pairs[: goal.total])).sum())
    has_one_root = path.lineage()[0] is goal.path.lineage()[0]
    is_local = has_one_root and away <= (codes < 0).sum() + allowed
    # Tomorrow's documents would refer to today's. An audit has them all, but each target must then be there once.
    if has_one_root and not is_local and not (policy.is_audit and len(goal.texts) > 0.9 * goal.total):
        return None
    entry = {"reference": "tokenize(.)" if is_list else ".", "to": goal.path.text} | (
        {"within": "document"} if is_local else {}
    )
    exceptions = 0 if share < 1 else away if is_local else int((codes < 0).sum())
    candidate = Candidate(Kind.REFERENCE, path, entry, source.total, source.units, exceptions, uses=[goal.path])
    return (is_akin, is_local, -exceptions, len(hit) / len(goal.texts)), candidate


def _places(source: Values, goal: Values) -> tuple[Ints, bool]:
    """The goal's code for each value, or -1; and whether some are lists, for which the least of their codes stands."""

    def places(texts: pa.Array) -> Ints:
        found = pc.index_in(texts, goal.texts)
        return np.where(to_numpy(found.is_valid()), to_numpy(found), -1)

    whole = places(source.texts)
    if (whole < 0).any() and pc.match_substring(source.texts, " ").true_count:
        parts = pc.split_pattern(source.texts, " ")
        least = np.minimum.reduceat(places(parts.values), to_numpy(parts.offsets)[:-1])
        if (least >= 0).sum() > (whole >= 0).sum():
            return least[source.codes], True
    return whole[source.codes], False


def _is_telling(source: Values, goal: Values, hit: Ints, is_called_so: bool) -> bool:
    """Whether it is no coincidence that the values are there. Small numbers are among any that count up."""
    if not goal.is_number:
        return goal.mostly(r"\S+") and (len(hit) >= 10 or goal.mostly(r".*\d.*"))
    numbers = np.sort(goal.numbers[:-1])
    if len(hit) < 0.3 * np.ptp(goal.numbers[hit]) and np.nanmedian(np.diff(numbers)) > 3:
        return len(hit) >= 5
    ranks = np.searchsorted(numbers, goal.numbers[hit]) / len(numbers)
    is_spread = (
        np.average(ranks, weights=source.counts[to_numpy(pc.index_in(goal.texts.take(to_arrow(hit)), source.texts))])
        > 0.25
    )
    return len(hit) >= 25 and ranks.max() > 0.9 and bool(is_spread) and (is_called_so or numbers[0] > 100)
