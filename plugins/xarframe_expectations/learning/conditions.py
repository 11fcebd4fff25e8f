"""What all but always follows from a code: that a child is there or is not, or another code."""

import math
from collections.abc import Container, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Mask
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.fields import Field, below, listed, literal
from xarframe_expectations.learning.sample import Path

_LEAST_UNITS, _MOST_CODES, _MOST_FACTS = 30, 20, 80
_SURPRISE = 10  # in nats, beyond what the number of tries explains


class _Fact(NamedTuple):
    text: str
    path: Path
    holds: Mask
    known: Mask
    is_about_presence: bool = True


def conditions(
    unit: Path, fields: Sequence[Field], coded: Container[Path], tied: Container[tuple[Path, Path]], policy: Policy
) -> Iterator[Candidate]:
    """`tied` are the pairs of paths that a dependency covers."""
    rows = unit.is_whole & unit.is_filled
    codes = [field for field in fields if field.path in coded and 1 < len(field.values.texts) <= _MOST_CODES]
    presences = _presences(unit, rows)
    twins = list(_twins(unit, presences, rows, policy))
    presences = [fact for fact in presences if not any(twin.uses[1] is fact.path for twin in twins)]
    facts = [*presences, *(fact._replace(text=f"not({fact.text})", holds=~fact.holds) for fact in presences)]
    for field in codes:
        for code, text in enumerate(field.values.texts.to_pylist()):
            facts.append(
                _Fact(f"{field.text} = {literal(text)}", field.path, field.codes == code, field.present, False)
            )
    yield from twins
    needed = _SURPRISE + math.log(1 + len(facts) * sum(len(field.values.texts) for field in codes))
    found: list[Candidate] = []
    for field in codes:
        for fact in facts[:_MOST_FACTS]:
            is_inside = fact.path in field.path.lineage() or field.path in fact.path.lineage()
            is_tied = (field.path, fact.path) in tied and not fact.is_about_presence
            if not is_inside and not is_tied and (candidate := _condition(unit, field, fact, rows, needed, policy)):
                found.append(candidate)
    # Of a rule and its contrapositive, or of rules from fields that determine each other, one will do.
    kept: list[Candidate] = []
    for one in sorted(found, key=lambda one: -one.trials):
        is_reversed = any(one.uses == other.uses[::-1] and len(other.uses[1].texts) <= 2 for other in kept)
        alike = (other for other in kept if other.entry["then"] == one.entry["then"])
        if not is_reversed and not any((one.uses[0], other.uses[0]) in tied for other in alike):
            kept.append(one)
    yield from (one for one in found if one in kept)


def _presences(unit: Path, rows: Mask) -> list[_Fact]:
    """Of the optional paths, but for those that are there whenever their parent is."""
    facts, everywhere = [], np.ones(len(unit), bool)
    for path in dict.fromkeys([*unit.children, *below(unit)]):
        has_empties = not path.is_filled.all() and len(path.texts) > 0
        holds = np.zeros(len(unit), bool)
        holds[path.rows_in(unit)[path.codes >= 0 if has_empties else slice(None)]] = True
        is_optional = has_empties or (path.counts == 0).mean() > 0.02
        if is_optional and _LEAST_UNITS <= holds[rows].sum() <= rows.sum() - _LEAST_UNITS:
            text = f'{path.steps_from(unit)} != ""' if has_empties else f"exists({path.steps_from(unit)})"
            facts.append(_Fact(text, path, holds, everywhere))
    return facts[: _MOST_FACTS // 3]


def _twins(unit: Path, presences: Sequence[_Fact], rows: Mask, policy: Policy) -> Iterator[Candidate]:
    """Children that come together, or never do and of which one always does."""
    taken = set[Path]()
    for one, other in combinations(presences, 2):
        rarer = one.holds if one.holds[rows].mean() < 0.5 else ~one.holds
        units, differing = unit.units(rows & rarer), int((one.holds != other.holds)[rows].sum())
        for sign, exceptions in (("=", differing), ("!=", int(rows.sum()) - differing)):
            is_new = not {one.path, other.path} & taken and one.path not in other.path.lineage()
            if is_new and units >= _LEAST_UNITS and exceptions <= policy.allowed(Kind.CONDITION, units):
                taken.add(other.path)
                test = f" {sign} ".join(own.text if own.text[-1] == ")" else f"({own.text})" for own in (one, other))
                yield Candidate(
                    Kind.CONDITION, unit, test, int(rows.sum()), units, exceptions, uses=[one.path, other.path]
                )


def _condition(unit: Path, field: Field, fact: _Fact, rows: Mask, needed: float, policy: Policy) -> Candidate | None:
    rows = rows & field.present
    width, usual = (
        len(field.values.texts),
        float(fact.holds[rows & fact.known].mean()) if (rows & fact.known).any() else 1,
    )
    totals, misses = (np.bincount(field.codes[own], minlength=width) for own in (rows, rows & ~fact.holds))
    fitting = [code for code in range(width) if totals[code] >= _LEAST_UNITS]
    fitting = [code for code in fitting if misses[code] <= policy.allowed(Kind.CONDITION, totals[code])]
    # A fact that is usual anyway may hold for one code by chance, and then not for long.
    fitting = [code for code in fitting if totals[code] * (1 - usual) >= 10 * (1 + misses[code])]
    if not fitting:
        return None
    units, exceptions = unit.units(rows & np.isin(field.codes, fitting)), int(misses[fitting].sum())
    if -units * math.log(usual or 1) < needed + 5 * exceptions or exceptions > policy.allowed(Kind.CONDITION, units):
        return None
    texts = sorted(literal(field.values.texts[code].as_py()) for code in fitting)
    entry = {"if": f"{field.text} = {listed(texts)}", "then": fact.text}
    least = min(units, 2 * int(totals[fitting].min()))
    return Candidate(
        Kind.CONDITION, unit, entry, int(totals[fitting].sum()), least, exceptions, uses=[field.path, fact.path]
    )
