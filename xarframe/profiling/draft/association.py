"""How far the values of fields go together in the sample."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from xarframe.profiling.draft.agreement import agreement
from xarframe.profiling.draft.fields import CandidateField

LINKED = 0.25

_MOST_VALUES = 30
_MOST_SCREENED, _SCREENED_AT_ONCE = 1200, 50  # values
_FEWEST_CASES = 20
_LEVEL = 0.01
_NOTABLE = 0.05  # a leverage

Matrix = NDArray[np.bool_]


def comparable(one: CandidateField, other: CandidateField) -> tuple[CandidateField, CandidateField]:
    """Two fields of one repeated child are compared row by row."""
    return (one.by_row, other.by_row) if one.rows and one.rows == other.rows else (one, other)


def follows(one: CandidateField, other: CandidateField, mutually: bool = False) -> float:
    """How surely a value of one field brings a value of the other: 0 by chance, 1 always."""
    known = one.known & other.known
    own, theirs = one.matrix[known], other.matrix[known]
    theirs = theirs[:, theirs.sum(0) < 0.9 * len(theirs)]
    counts = own.sum(0)
    weights = counts * (counts >= 3) * (counts < 0.9 * len(own))
    if weights.sum() <= min(_FEWEST_CASES, len(own) / 10) or not theirs.shape[1]:
        return 0
    together, shares = _together(own, theirs), theirs.mean(0)
    totals = np.maximum(counts[:, None], theirs.sum(0)) if mutually else counts[:, None]
    return float(np.average(((together / np.maximum(totals, 1) - shares) / (1 - shares)).max(1), weights=weights))


def likeness(one: CandidateField, other: CandidateField) -> float:
    return min(follows(one, other, mutually=True), follows(other, one, mutually=True))


def fixes(one: CandidateField, other: CandidateField) -> float:
    """How surely two records with the same value in one field agree in the other, be it by lacking it."""
    cells = zip(one.cells, other.cells, strict=True)
    pairs = [(frozenset(ours), frozenset(theirs)) for ours, theirs in cells if ours and theirs is not None]
    return agreement([ours for ours, _ in pairs], [theirs for _, theirs in pairs], least_share=0.5)


def containment(part: CandidateField, whole: CandidateField) -> float:
    """How surely a value of one field is also one of the other's in the same record: 0 by chance, 1 always."""
    if part.counts.keys().isdisjoint(whole.counts):
        return 0
    found = sum(len(cell & theirs) for cell, theirs in zip(part.cells, whole.cells, strict=True) if cell and theirs)
    by_chance = sum(count * whole.counts[value] for value, count in part.counts.items()) / whole.known.sum()
    return float((found - by_chance) / max(part.counts.total() - by_chance, 1))


def are_linked(one: CandidateField, other: CandidateField) -> bool:
    one, other = comparable(one, other)
    return max(follows(one, other), follows(other, one)) >= LINKED


def promise(fields: Sequence[CandidateField]) -> dict[CandidateField, float]:
    """For each field, the highest leverage of a pair with one of its values that is no accident.

    Pairs within a table that is looked up do not count, since they say nothing about the records.
    """
    values = sum(min(field.matrix.shape[1], _MOST_VALUES) for field in fields)
    best = {field: basket_leverage(field, values**2) for field in fields}
    for one, other in combinations(fields, 2):
        if not (one.lookup and one.lookup is other.lookup):
            leverage = _leverages(*_matrices(*comparable(one, other)), values**2).max(initial=0)
            best[one], best[other] = max(best[one], leverage), max(best[other], leverage)
    return best


def yields_findings(fields: Sequence[CandidateField]) -> bool:
    """Whether some values go together where both their fields are written, as surely as a miner will ask."""
    tests = sum(field.matrix.shape[1] for field in fields) ** 3
    for pair in combinations(fields, 2):
        one, other = comparable(*pair)
        both = np.logical_and(*(each.known & ((each.sizes > 0) | (len(each.counts) == 1)) for each in (one, other)))
        if _leverages(one.matrix[both, :_MOST_VALUES], other.matrix[both, :_MOST_VALUES], tests).any():
            return True
    return any(basket_leverage(field, tests) for field in fields)


def linked_fields(fields: Sequence[CandidateField]) -> set[CandidateField]:
    """Those whose commonest values go with another's. It is coarser than `promise`, and quick for hundreds."""
    parts = [field.matrix[:, : max(2, _MOST_SCREENED // len(fields))] for field in fields]
    values, owners = np.hstack(parts), np.repeat(np.arange(len(fields)), [part.shape[1] for part in parts])
    linked: set[int] = set()
    for start in range(0, len(owners), _SCREENED_AT_ONCE):
        block = slice(start, start + _SCREENED_AT_ONCE)
        is_real = _leverages(values[:, block], values, len(owners) ** 2) > 0
        linked.update(owners[block][(is_real & (owners[block, None] != owners)).any(1)].tolist())
    return {fields[number] for number in linked}


def basket_leverage(field: CandidateField, tests: int = _MOST_VALUES**2) -> float:
    """The highest leverage of two values of one field, beyond what large records bring about."""
    if not field.is_multiple:
        return 0
    matrix, sizes = _matrices(field, field)[0], field.sizes[field.known]
    crowding = max(1, (sizes * (sizes - 1)).mean() / sizes.mean() ** 2)
    return float(np.triu(_leverages(matrix, matrix, tests, crowding), 1).max(initial=0))


def linked_pairs(field: CandidateField) -> int:
    """How many pairs of a field's own values go together."""
    matrix = field.matrix[field.known]
    return int(np.count_nonzero(np.triu(_leverages(matrix, matrix), 1) > _NOTABLE))


def row_leverage(one: CandidateField, other: CandidateField) -> float:
    """The highest leverage, counted in records, of two values that stand in one row."""
    assert one.rows
    rows = comparable(one, other)
    owners = np.array(one.rows.owners())
    known = np.flatnonzero((rows[0].known & rows[1].known)[: len(owners)] & (owners >= 0))
    order = known[np.argsort(owners[known], kind="stable")]
    if not len(order):
        return 0
    starts = np.flatnonzero(np.diff(owners[order], prepend=-1))
    own, theirs = (field.matrix[order, :_MOST_VALUES] for field in rows)

    def shares(matrix: Matrix) -> NDArray[np.float64]:
        return np.asarray(np.logical_or.reduceat(matrix, starts).mean(0))

    alone = shares(theirs)
    leverages = (shares(theirs & column[:, None]) - shares(column) * alone for column in own.T)
    return max((float(each.max(initial=0)) for each in leverages), default=0)


def row_mates(fields: Sequence[CandidateField]) -> Iterator[tuple[CandidateField, CandidateField]]:
    """The pairs of fields that go together within the rows of a record."""
    for one, other in combinations(fields, 2):
        if one.rows and one.rows == other.rows and _leverages(*_matrices(*comparable(one, other))).max(initial=0):
            yield one, other


def _matrices(one: CandidateField, other: CandidateField) -> tuple[Matrix, Matrix]:
    known = one.known & other.known
    return one.matrix[known, :_MOST_VALUES], other.matrix[known, :_MOST_VALUES]


def _together(own: Matrix, theirs: Matrix) -> NDArray[np.int64]:
    """The rows that each pair of columns shares. A matrix product would wake BLAS's threads, which costs more."""
    left, right = (np.packbits(np.pad(each, ((0, -len(each) % 64), (0, 0))).T.copy(), 1) for each in (own, theirs))
    return np.asarray(np.bitwise_count(left.view(np.uint64)[:, None] & right.view(np.uint64)).sum(2, np.int64))


def _leverages(own: Matrix, theirs: Matrix, tests: int = _MOST_VALUES**2, crowding: float = 1) -> NDArray[np.float64]:
    """For each pair of columns, or 0 where Chernoff's bound allows that chance explains it in one of `tests`."""
    size, counts = max(len(own), 1), own.sum(0, dtype=np.float64)[:, None]
    expected = np.clip(crowding * theirs.sum(0, dtype=np.float64) / size, 1e-9, 1 - 1e-9)
    found = np.clip(_together(own, theirs) / np.maximum(counts, 1), 1e-9, 1 - 1e-9)
    surprise = counts * (found * np.log(found / expected) + (1 - found) * np.log((1 - found) / (1 - expected)))
    is_real = (found > expected) & (surprise > np.log(max(tests, 1) / _LEVEL))
    return np.where(is_real, (found - expected) * counts / size, 0)
