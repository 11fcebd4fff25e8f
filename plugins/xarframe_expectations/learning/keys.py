"""Keys and references. Values that merely happen to differ, as amounts do, make no key."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.plugin import Ints, to_arrow, to_numpy
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.dependencies import agreement
from xarframe_expectations.learning.fields import ID_WORDS, Field, Values, combined
from xarframe_expectations.learning.sample import Path

_CLASHES = 8  # so many that none would be a 1 in 3,000 chance
_LEAST_ROWS, _MOST_FOR_PAIRS, _ROWS_TO_TRY = 10, 12, 4000


def repeats(*columns: Ints) -> int:
    numbers = np.sort(combined(*columns))
    return int((numbers[1:] == numbers[:-1]).sum())


def scopes_of(unit: Path) -> dict[str, Ints]:
    """The widest first."""
    scopes = {"": np.zeros(len(unit), np.int64)}
    if len(unit.lineage()) > 1 and unit.documents[-1] > unit.documents[0]:
        scopes["document"] = unit.documents
    if any(path.repeats for path in unit.lineage()[:-1]):
        scopes["parent"] = unit.parents
    return scopes


def keys(unit: Path, fields: Sequence[Field], policy: Policy) -> list[Candidate]:
    found: list[Candidate] = []
    whole, scopes = int(unit.is_whole.sum()), scopes_of(unit)
    usable = [
        one for one in fields if one.present.sum() >= max(0.98 * whole, _LEAST_ROWS) and len(one.values.texts) > 1
    ]
    usable = [one for one in usable if one.values.is_like_a_date or not one.values.is_measure]
    repeating = [one for one in usable if len(one.values.texts) < 0.7 * one.values.total]
    for size in (1, 2):
        for own in combinations(usable if size == 1 else repeating[:_MOST_FOR_PAIRS], size):
            for within, scope in scopes.items():
                # A wider key or a part of this one would imply it.
                taken = (one for one in found if {*one.uses} & {field.path for field in own})
                if any(
                    size > 1 or [*scopes].index(one.entry.get("within", "")) <= [*scopes].index(within) for one in taken
                ):
                    break
                if key := _key(unit, own, within, scope, own[0] is usable[0], policy):
                    found.append(key)
    # Among the few children of one parent, a field that gives away a key is bound to be unique too.
    local = [field for field in usable for one in found if one.uses == [field.path] and "within" in one.entry]
    echoes = [[other.path] for one, other in combinations(local, 2) if agreement(other.codes, one.codes).is_close]
    return [one for one in found if one.uses not in echoes or one.entry["within"] != "parent"]


def _key(
    unit: Path, fields: Sequence[Field], within: str, scope: Ints, is_first: bool, policy: Policy
) -> Candidate | None:
    rows = np.flatnonzero(np.all([field.present for field in fields], axis=0))
    columns, allowed = [scope[rows], *(field.codes[rows] for field in fields)], policy.allowed(Kind.KEY, len(rows))
    allowed = allowed if within != "parent" else Policy().allowed(Kind.SINGLE, len(rows))  # there, repeats are usual
    if repeats(*(column[:_ROWS_TO_TRY] for column in columns)) > allowed or (clashes := repeats(*columns)) > allowed:
        return None
    sizes = np.bincount(columns[0]).astype(float)
    by_chance = float((sizes * (sizes - 1)).sum()) / 2
    for column in columns[1:]:
        counts = np.bincount(column).astype(float)
        by_chance *= float((counts * (counts - 1)).sum()) / (len(rows) * (len(rows) - 1))
    is_id = len(fields) == 1 and within != "parent" and _is_id(fields[0].values, is_first, clashes)
    if by_chance < _CLASHES + 8 * clashes and not is_id:
        return None
    entry = {"key": fields[0].text if len(fields) == 1 else [field.text for field in fields]}
    units = unit.units(rows[sizes[columns[0]] > 1])
    uses = [field.path for field in fields]
    return Candidate(
        Kind.KEY, unit, entry | ({"within": within} if within else {}), len(rows), units, clashes, uses=uses
    )


def _is_id(values: Values, is_first: bool, clashes: int) -> bool:
    """Whether its numbers lie too close to differ by chance, or it stands where an id does and is unlikely to clash."""
    if values.is_like_a_date or not values.mostly(r"\S{1,80}"):
        return False
    is_called_so = bool(values.path.words) and values.path.words <= ID_WORDS
    digits = pc.utf8_slice_codeunits(pc.replace_substring_regex(values.texts, r"\D+", ""), 0, 30)
    if not values.mostly(r".*\d.*"):
        return is_called_so and not clashes
    numbers = to_numpy(pc.utf8_lpad(digits, 1, "0").cast("float64"))
    by_chance = len(numbers) ** 2 / 2 / (1.25 * float(np.ptp(np.quantile(numbers, [0.1, 0.9]))) + 1)
    is_dense = by_chance >= _CLASHES + 8 * clashes and (values.is_number or is_first or not values.mostly(".*@.*"))
    is_apart = is_first and (by_chance < 0.01 or bool(values.path.words & ID_WORDS) or (np.diff(numbers) > 0).all())
    return bool(is_dense or ((is_called_so or is_apart) and clashes <= len(numbers) // 200))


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
