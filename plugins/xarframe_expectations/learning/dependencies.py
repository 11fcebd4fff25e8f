"""Fields that determine others, found in columns of codes, in which -1 stands for no value."""

from collections.abc import Container, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Ints
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.fields import ID_WORDS, Field, Values, combined
from xarframe_expectations.learning.sample import Path

_ROWS_TO_TRY, _LEAST_BY_CHANCE, _MOST_PAIRED = 3000, 20, 30


class Agreement(NamedTuple):
    """The `trials` are the rows that repeat a determinant, and the `exceptions` those that differ in the dependent.

    `by_chance` is how many would if the columns had nothing to do with each other.
    """

    trials: int
    exceptions: int
    by_chance: float
    groups: int

    @property
    def is_close(self) -> bool:
        return self.exceptions <= 0.1 * self.by_chance

    @property
    def is_telling(self) -> bool:
        return self.by_chance >= _LEAST_BY_CHANCE and self.groups >= 2


def agreement(determinant: Ints, dependent: Ints) -> Agreement:
    rows = (determinant >= 0) & (dependent >= 0)
    pairs, counts = np.unique(determinant[rows].astype(np.int64) << 32 | dependent[rows], return_counts=True)
    if not len(pairs):
        return Agreement(0, 0, 0, 0)
    starts = np.flatnonzero(np.diff(pairs >> 32, prepend=-1))
    sizes, most = np.add.reduceat(counts, starts), np.maximum.reduceat(counts, starts)
    repeated = np.repeat(sizes > 1, np.diff(starts, append=len(pairs)))
    shares = np.bincount(pairs[repeated] & 0xFFFFFFFF, counts[repeated], 1)
    trials = int((sizes - 1).sum())
    by_chance = trials * (1 - shares.max() / max(shares.sum(), 1))
    return Agreement(trials, int((sizes - most).sum()), float(by_chance), int((sizes > 1).sum()))


def find_dependencies(
    columns: Sequence[Ints], errors: float, determinants: Container[int] | None = None
) -> dict[tuple[int, int], Agreement]:
    """By the places of the determinant and the dependent, those that hold but for a share of `errors`."""
    found = {}
    for one, column in enumerate(columns):
        counts = np.bincount(column[column >= 0])
        if (determinants is not None and one not in determinants) or (counts - 1).clip(0).sum() < _LEAST_BY_CHANCE:
            continue
        # Whole groups show most quickly that a column does not follow.
        limit = np.searchsorted(np.cumsum(counts * (counts > 1)), _ROWS_TO_TRY)
        rows = np.flatnonzero((column >= 0) & (column <= limit) & (counts[column] > 1))[: 2 * _ROWS_TO_TRY]
        for other in (other for other in range(len(columns)) if other != one):
            tried = agreement(column[rows], columns[other][rows])
            if tried.exceptions <= 2 * errors * tried.trials + 3:
                whole = agreement(column, columns[other])
                if whole.is_telling and whole.exceptions <= min(
                    errors * whole.trials + 1, (0.1 + errors) * whole.by_chance
                ):
                    found[one, other] = whole
    return found


def dependencies(
    unit: Path, fields: Sequence[Field], ids: Container[Path], coded: Container[Path], policy: Policy
) -> Iterator[Candidate]:
    """`coded` are the paths whose values may be listed."""
    columns, errors = [field.codes for field in fields], 0.5 if policy.is_audit else Kind.DEPENDENCY.errors
    # Amounts and dates determine only by accident, and a few repeats among values that mostly differ are no sign.
    usable = {one for one, field in enumerate(fields) if not field.values.is_measure}
    usable = {one for one in usable if len(fields[one].values.texts) < 0.9 * fields[one].values.total}
    usable = {one for one in usable if fields[one].path in ids or not _is_quantity(fields[one].values)}
    found = {pair: (own, "") for pair, own in find_dependencies(columns, errors, usable).items()}
    if len(unit.lineage()) > 1 and unit.documents[-1] > unit.documents[0] and not policy.is_audit:
        steady = {
            one for one, column in enumerate(columns) if agreement(unit.documents, column).exceptions > 0.1 * len(unit)
        }
        for one in usable:
            local = np.where(
                columns[one] < 0, -1, np.unique(combined(unit.documents, columns[one]), return_inverse=True)[1]
            )
            inner = find_dependencies([local, *columns], errors, [0])
            found = {(one, n - 1): (inner[0, n], "document") for _, n in inner if n - 1 in steady - {one}} | found
    strong = {pair for pair, (own, _) in found.items() if own.exceptions <= policy.allowed(Kind.DEPENDENCY, own.trials)}
    copied = _copies(fields, {pair: own for pair, (own, _) in found.items()}) if policy.is_audit else set()
    for one, other in sorted(strong | copied if policy.is_audit else _reduced(strong, fields, ids)):
        (own, within), source, field = found[one, other], fields[one], fields[other]
        entry = {"field": source.text, "determines": field.text} | ({"within": within} if within else {})
        if source.path in coded and field.path in coded and not within and len(source.values.texts) <= _MOST_PAIRED:
            entry["as"] = _table(source, field)  # type: ignore[assignment]
        units = min(own.trials, unit.units(source.present & field.present))
        uses, is_weak = [source.path, field.path], (one, other) in copied
        yield Candidate(Kind.DEPENDENCY, unit, entry, own.trials, units, own.exceptions, uses=uses, is_weak=is_weak)


def _is_quantity(values: Values) -> bool:
    """Whole numbers that name something fill their range, or are about equally long."""
    if not values.is_number or values.path.words & ID_WORDS:
        return False
    low, high = np.nanquantile(values.numbers[values.codes], [0.02, 0.98])
    return bool(len(values.texts) < 0.2 * (high - low) and high > 100 * max(low, 1))


def _reduced(pairs: set[tuple[int, int]], fields: Sequence[Field], ids: Container[Path]) -> set[tuple[int, int]]:
    """Without those that others imply. Of fields that determine each other, the likeliest id speaks for all."""

    def rank(one: int) -> tuple[bool, ...]:
        values = fields[one].values
        return values.path not in ids, not values.path.words & ID_WORDS, not values.mostly(r"\S+"), values.is_number

    leaders = {one for one, _ in pairs}
    for one, other in permutations(sorted(leaders), 2):
        if {(one, other), (other, one)} <= pairs and (rank(other), other) < (rank(one), one):
            leaders.discard(one)
    kept = {(one, other) for one, other in pairs if one in leaders}
    for one, other in sorted(kept):
        if any((one, between) in kept and (between, other) in kept for between in leaders):
            kept.remove((one, other))
    return kept


def _copies(fields: Sequence[Field], found: dict[tuple[int, int], Agreement]) -> set[tuple[int, int]]:
    """Where records that agree in one field mostly agree in most others, they describe one thing, and should in all."""
    best: set[tuple[int, int]] = set()
    for one in sorted({one for one, _ in found}, key=lambda one: (-fields[one].present.sum(), one)):
        own = {
            (one, other)
            for (source, other), told in found.items()
            if source == one and told.by_chance > 0.9 * told.trials and told.trials >= 4 * told.groups
        }
        best = own if len(own) > len(best) else best
    return best if len(best) >= max(3, (len(fields) - 1) / 2) else set()


def _table(source: Field, field: Field) -> dict[str, str]:
    table, rows = {}, source.present & field.present
    for code in np.flatnonzero(np.bincount(source.codes[rows]) >= 5).tolist():
        usual = int(np.bincount(field.codes[rows & (source.codes == code)]).argmax())
        table[source.values.texts[code].as_py()] = field.values.texts[usual].as_py()
    return dict(sorted(table.items()))
