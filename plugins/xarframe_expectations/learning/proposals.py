"""All that a sample suggests."""

from collections.abc import Container
from typing import NamedTuple

from xarframe.plugin import Run
from xarframe_expectations.learning.arithmetic import equations
from xarframe_expectations.learning.candidates import STRUCTURE, Candidate, Kind, Policy
from xarframe_expectations.learning.conditions import conditions
from xarframe_expectations.learning.dependencies import dependencies
from xarframe_expectations.learning.fields import Values, fields_of, is_unit
from xarframe_expectations.learning.keys import keys
from xarframe_expectations.learning.orders import orders
from xarframe_expectations.learning.references import references
from xarframe_expectations.learning.sample import Path, Sample
from xarframe_expectations.learning.structure import structure
from xarframe_expectations.learning.values import about_values, values_by_name

_LEAST_ROWS = 3


class Proposals(NamedTuple):
    """`misses` had too many exceptions. `point` is the decimal separator."""

    candidates: list[Candidate]
    misses: list[Candidate]
    point: str


def values_of(sample: Sample) -> dict[Path, Values]:
    values = {path: Values(path, ".") for path in sample.top.walk() if len(path.texts)}
    has_commas = any(
        own.mostly(r"-?\d+(,\d+)?") and own.others(r"-?\d+(,\d{3})?") > own.total / 4 for own in values.values()
    )
    if has_commas and not any(own.is_number and not own.is_integer for own in values.values()):
        return {path: Values(path, ",") for path in values}
    return values


def propose(sample: Sample, values: dict[Path, Values], policy: Policy, run: Run) -> Proposals:
    paths = [*sample.top.walk()]
    units = {path: fields_of(path, values) for path in paths[1:] if is_unit(path) and len(path) >= _LEAST_ROWS}

    found = [one for path in paths for one in structure(path, policy)]
    found += [key for unit, fields in units.items() for key in keys(unit, fields, policy)]
    found += references(units, values, sample.share, policy)
    ids = {one.uses[0] for one in found if one.kind in (Kind.KEY, Kind.REFERENCE) and len(one.uses) == 1}
    names = {one.uses[0] for one in found if one.kind is Kind.KEY and one.entry.get("within") == "parent"}
    ids -= names
    referring = {one.path for one in found if one.kind is Kind.REFERENCE}
    ids |= referring
    tests = run.map(lambda path: about_values(values[path], path in ids, policy), [*values], "Learning")
    # A reference implies whatever holds for its targets.
    found += [test for test in tests if test and (test.path not in referring or policy.is_audit)]
    # A format with alternatives may hide values of several kinds.
    tested = {test.path for test in found if test.kind not in STRUCTURE and '"^(' not in str(test.entry)} | ids
    coded = {one.path for one in found if one.kind is Kind.CODES}
    for unit, fields in units.items():
        run.report("Learning")
        by_name = [*values_by_name(unit, fields, coded, tested, policy)]
        named = {one.path for one in by_name}
        found = [one for one in found if one.kind is not Kind.FORMAT or one.path not in named] + by_name
        arithmetic = equations(unit, units, values, ids, policy)
        found += [*arithmetic, *orders(unit, units, ids | {path for one in arithmetic for path in one.uses}, policy)]
        copies = [{*one.uses} for one in arithmetic if len(one.uses) == 2]
        determined = [
            one
            for one in dependencies(unit, fields, ids, coded, policy)
            if {*one.uses} not in copies
            and one.uses[0] not in named
            and not _gives_name_away(one.uses[0], one.uses[1], names, ids)
        ]
        tied = {(one.uses[0], one.uses[1]) for one in determined}
        tied |= {(other, one) for one, other in tied if len(one.texts) == len(other.texts)}
        found += [*determined, *conditions(unit, fields, coded, tied, policy)]
    misses = [one for one in found if one.exceptions > policy.allowed(one.kind, one.trials) and not one.is_weak]
    point = next((own.point for own in values.values()), ".")
    missed = {*misses}
    return Proposals([one for one in found if one not in missed], misses, point)


def _gives_name_away(value: Path, name: Path, names: Container[Path], ids: Container[Path]) -> bool:
    """In `<tag k="width" v="3"/>`, the value determines the name only by luck."""
    return name in names and value not in ids and len(value.texts) > 2 * len(name.texts)
