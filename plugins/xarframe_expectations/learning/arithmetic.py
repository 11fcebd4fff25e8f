"""Equations among an element's numbers and the sums over its children, within rounding."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Floats, Ints, Mask
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.fields import Field, Values, below
from xarframe_expectations.learning.sample import Path

_MOST_TERMS, _MOST_FOR_THREE, _ROWS_TO_TRY, _LEAST_DISTINCT = 40, 12, 32, 6
_MOST_TRIED, _FEW = 30, 30


@dataclass(eq=False)
class _Term:
    """`numbers` has one for each element, or NaN. Terms with one `name` are the same where both are there."""

    text: str
    name: str
    numbers: Floats
    paths: list[Path]
    places: int | None = None  # only for a field, which can be the subject
    is_total: bool = False
    is_seldom_a_sum: bool = False  # it has mostly had one part, so little is known of several


class _Form(NamedTuple):
    """`signs` are those of a sum's operands. `neutral` has the number for each operand at which it changes nothing."""

    text: str
    compute: Callable[..., Floats]
    neutral: tuple[int, ...]
    signs: tuple[int, ...] = ()


# The simplest first, since they are to imply the others.
_FORMS = (
    _Form("{0}", lambda a: a, (0,), (1,)),
    _Form("{0} + {1}", lambda a, b: a + b, (0, 0), (1, 1)),
    _Form("{0} - {1}", lambda a, b: a - b, (0, 0), (1, -1)),
    _Form("{0} * {1}", lambda a, b: a * b, (1, 1)),
    _Form("{0} * {1} div 100", lambda a, b: a * b / 100, (100, 100)),
    _Form("{0} + {1} + {2}", lambda a, b, c: a + b + c, (0, 0, 0), (1, 1, 1)),
    _Form("{0} + {1} - {2}", lambda a, b, c: a + b - c, (0, 0, 0), (1, 1, -1)),
    _Form("{0} * (1 + {1})", lambda a, b: a * (1 + b), (1, 0)),
    _Form("{0} * (1 - {1})", lambda a, b: a * (1 - b), (1, 0)),
    _Form("{0} * (1 + {1} div 100)", lambda a, b: a * (1 + b / 100), (1, 0)),
    _Form("{0} * (1 - {1} div 100)", lambda a, b: a * (1 - b / 100), (1, 0)),
    _Form("{0} * {1} + {2}", lambda a, b, c: a * b + c, (1, 1, 0)),
    _Form("{0} * {1} - {2}", lambda a, b, c: a * b - c, (1, 1, 0)),
    _Form("{0} * {1} * {2}", lambda a, b, c: a * b * c, (1, 1, 1)),
    _Form("{0} * {1} * (1 - {2})", lambda a, b, c: a * b * (1 - c), (1, 1, 0)),
    _Form("{0} * {1} * (1 - {2} div 100)", lambda a, b, c: a * b * (1 - c / 100), (1, 1, 0)),
)


def equations(
    unit: Path,
    units: Mapping[Path, Sequence[Field]],
    values: Mapping[Path, Values],
    ids: Container[Path],
    policy: Policy,
) -> list[Candidate]:
    terms, known, found = _terms(unit, units, values, ids), _Known(), []
    subjects = [term for term in terms if term.places is not None and _variety(term.numbers) >= _LEAST_DISTINCT]
    with np.errstate(all="ignore"):
        for form in (*_FORMS, None):
            # The later field is mostly the result. Those that hold most often come first.
            fitting = [own for subject in subjects[::-1] for own in _fitting(unit, subject, form, terms, policy)]
            for subject, own_form, operands, candidate in sorted(fitting, key=lambda own: _order(own[3])):
                if known.add(subject, own_form, operands):
                    found.append(candidate)
    # Where two fields are always equal, an equation may have the wrong one. It is then only as sure as that equality.
    twins = {path for one in found if one.kind is Kind.EQUATION and " = " in str(one.entry) for path in _pair(one)}
    return [replace(one, kind=Kind.EQUATION) if twins & {*one.uses} else one for one in found]


def _pair(equation: Candidate) -> list[Path]:
    return equation.uses if len(equation.uses) == 2 else []


def _order(candidate: Candidate) -> tuple[float, int, int]:
    return candidate.exceptions * 10 - candidate.trials, str(candidate.entry).count("sum("), len(str(candidate.entry))


def _variety(numbers: Floats) -> int:
    some = numbers[:: len(numbers) // 2000 + 1]
    return len(np.unique(some[np.isfinite(some)]))


def _terms(
    unit: Path, units: Mapping[Path, Sequence[Field]], values: Mapping[Path, Values], ids: Container[Path]
) -> list[_Term]:
    def amounts(path: Path) -> list[Field]:
        return [field for field in units.get(path, ()) if field.values.is_number and field.path not in ids]

    def total(text: str, numbers: Floats, path: Path, paths: list[Path], name: str = "") -> _Term:
        sums = np.bincount(path.rows_in(unit), numbers, len(unit))
        is_seldom = not name and len(unit) < _FEW and (np.bincount(path.rows_in(unit)) > 1).sum() < _LEAST_DISTINCT
        return _Term(text, name or text, np.where(unit.is_whole, sums, np.nan), paths, None, not name, is_seldom)

    terms, products = (
        [_Term(one.text, one.text, one.numbers, [one.path], one.values.places) for one in amounts(unit)],
        [],
    )
    for path in below(unit, through_repeats=True) if terms else ():
        steps, field = path.steps_from(unit), next((term for term in terms if term.paths == [path]), None)
        is_optional = field and np.isnan(field.numbers[unit.is_whole]).mean() > 0.03
        if path in values and values[path].is_number and path not in ids and (not field or is_optional):
            numbers = np.where(path.codes < 0, 0, values[path].numbers[path.codes])
            terms.append(total(f"sum({steps})", numbers, path, [path], steps if field else ""))
        if path.repeats:
            terms.append(total(f"count({steps})", np.ones(len(path)), path, [path]))
            own = [field for field in amounts(path) if field.present.mean() > 0.97][:4]
            for one, other in combinations(own, 2):
                text = f"sum({steps}/({one.text} * {other.text}))"
                products.append(total(text, one.numbers * other.numbers, path, [one.path, other.path]))
    usual = sorted(terms, key=lambda term: -np.count_nonzero(np.nan_to_num(term.numbers)))[:_MOST_TERMS]
    terms = [term for term in terms if term in usual]
    # Where the children state their products, the sum of those says the same.
    return terms + [one for one in products[:12] if not any(_agree(one, term) for term in terms if term.is_total)]


def _agree(one: _Term, other: _Term) -> bool:
    return bool(np.isclose(one.numbers, other.numbers, atol=0.05).mean() > 0.9)


def _fitting(
    unit: Path, subject: _Term, form: _Form | None, terms: Sequence[_Term], policy: Policy
) -> Iterator[tuple[_Term, _Form, list[_Term], Candidate]]:
    """Without a form, it looks for a constant factor."""
    rows = np.flatnonzero(np.nan_to_num(subject.numbers))
    rows = rows[:: len(rows) // _ROWS_TO_TRY + 1]
    others, step = [term for term in terms if term.name != subject.name], _step(subject)
    size = len(form.neutral) if form else 1
    if size == 3:  # those that stand nearest
        near = sorted(others, key=lambda term: -len({*term.paths[0].lineage()} & {*subject.paths[0].lineage()}))
        others = [term for term in others if term in near[:_MOST_FOR_THREE]]
    if len(others) < size:
        return
    table, wanted = np.array([term.numbers[rows] for term in others]), subject.numbers[rows]
    if form is None:
        tries = [(_with_factor(wanted, own, step), (place,)) for place, own in enumerate(table)]
    else:
        axes = (
            table.reshape([-1 if axis == place else 1 for axis in range(size)] + [len(rows)]) for place in range(size)
        )
        gaps = np.abs(form.compute(*axes) - wanted)
        hits, known = (gaps <= step * 1.001).sum(axis=-1), np.isfinite(gaps).sum(axis=-1)
        places = np.argwhere((hits >= 0.7 * known) & (hits >= min(_LEAST_DISTINCT, len(rows))))
        places = places[np.argsort(-hits[tuple(places.T)], kind="stable")].tolist()
        tries = [(form, tuple(own)) for own in places if len({others[place].name for place in own}) == size]
    for own_form, own in tries[:_MOST_TRIED]:
        operands = [others[place] for place in own]
        if own_form and (candidate := _candidate(unit, subject, own_form, operands, policy)):
            yield subject, own_form, operands, candidate


def _step(subject: _Term) -> float:
    """How far rounding can move it."""
    is_large = np.nanmedian(np.abs(subject.numbers)) >= 200
    return max(10.0 ** -(subject.places or 0), 1e-6) if subject.places or is_large else 1e-6


def _with_factor(wanted: Floats, own: Floats, step: float) -> _Form | None:
    ratios = (wanted / own)[np.isfinite(wanted / own)]
    factor = float(f"{np.median(ratios):.3g}") if len(ratios) >= _LEAST_DISTINCT else 0
    if factor in (0, 1) or (np.abs(wanted - own * factor) <= step).sum() < 0.7 * len(ratios):
        return None
    return _Form(f"{{0}} * {np.format_float_positional(factor, trim='-')}", lambda a: a * factor, (0,))


def _candidate(unit: Path, subject: _Term, form: _Form, operands: Sequence[_Term], policy: Policy) -> Candidate | None:
    columns, step = [term.numbers for term in operands], _step(subject)
    computed = form.compute(*columns)
    gaps = np.abs(computed - subject.numbers)
    rows = np.isfinite(gaps)
    noise = np.maximum(np.abs(subject.numbers) * 1e-14, 1e-10)
    holds, trials = gaps <= step + noise, int(rows.sum())
    # A sum with a rare part, such as a discount, may have rarer ones that have not been seen.
    is_plain_sum = form.signs and all(np.nan_to_num(column[rows]).astype(bool).mean() > 0.5 for column in columns)
    is_plain_sum = is_plain_sum and not any(term.is_seldom_a_sum for term in operands)
    kind = Kind.SUM if is_plain_sum and (len(operands) > 1 or operands[0].is_total) else Kind.EQUATION
    if trials - holds.sum() > policy.allowed(kind, trials) or not _all_matter(form, columns, subject, holds, step):
        return None
    # A sum of rounded amounts is exact or it is wrong. A product is often exact by luck.
    rounded = int((holds & (gaps > noise)).sum())
    fits = sum(term.places if term.places is not None else 0 for term in operands) <= (subject.places or 0)
    is_exact = not rounded and (subject.places or 0) <= 6 and (bool(form.signs) or (fits and "div" not in form.text))
    is_exact |= not rounded and trials >= 200 and (subject.places or 0) <= 6
    right = form.text.format(*(term.text for term in operands))
    right = f"({right})" if not is_exact and re.search(r"\} [+-] \{", form.text) else right
    tolerance = np.format_float_positional(
        step * (1 + (gaps[holds].max() > 0.75 * step and bool(form.signs))), trim="-"
    )
    test = f"{subject.text} = {right}" if is_exact else f"abs({subject.text} - {right}) <= {tolerance}"
    uses = [path for term in (subject, *operands) for path in term.paths]
    return Candidate(kind, unit, {"if present": test}, trials, unit.units(rows), trials - int(holds.sum()), uses=uses)


def _all_matter(form: _Form, columns: Sequence[Floats], subject: _Term, holds: Mask, step: float) -> bool:
    """Whether it would fail in several different cases without each of its operands."""
    rows = np.flatnonzero(holds)[:5000]
    own, wanted = [column[rows] for column in columns], subject.numbers[rows]
    for place, neutral in enumerate(form.neutral):
        without = form.compute(*own[:place], np.full(len(rows), float(neutral)), *own[place + 1 :])
        if len(np.unique(wanted[np.abs(without - wanted) > 2 * step])) < (_LEAST_DISTINCT if place == 0 else 3):
            return False
    return True


class _Known:
    """The equations so far, to tell whether they imply another. A product counts as one more unknown."""

    def __init__(self) -> None:
        self._rows: list[dict[str, int]] = []
        self._subjects: set[str] = set()
        self._groups: list[set[str]] = []

    def add(self, subject: _Term, form: _Form, operands: Sequence[_Term]) -> bool:
        names = {subject.name, *(term.name for term in operands)}
        if not form.signs:
            is_new = subject.name not in self._subjects and not any(names <= group for group in self._groups)
            is_new &= not any(self._implies({subject.name: 1, other: -1}) for other in self._subjects)
        else:
            row = {subject.name: -1} | {term.name: sign for term, sign in zip(operands, form.signs, strict=True)}
            if is_new := not self._implies(row):
                self._rows.append(row)
        if is_new:
            self._subjects |= {subject.name} if len(operands) > 1 or operands[0].is_total or not form.signs else set()
            tied = [group for group in self._groups if len(group & names) > 1]
            self._groups.append(names.union(*tied))
        return is_new

    def _implies(self, row: dict[str, int]) -> bool:
        names = sorted({name for own in (*self._rows, row) for name in own})
        matrix: Ints = np.array([[own.get(name, 0) for name in names] for own in (*self._rows, row)])
        return int(np.linalg.matrix_rank(matrix)) == len(self._rows)
