"""Keys. Values that merely happen to differ, as amounts do, make no key."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from xarframe.plugin import Ints, to_numpy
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
