"""Dates and numbers of which one is never above the other."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
import pyarrow.compute as pc

from xarframe.plugin import Floats, to_numpy
from xarframe.plugin.nodes import shared_codes
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.fields import DATE_TYPES, Field
from xarframe_expectations.learning.sample import Path

_MOST_FIELDS, _LEAST_UNITS = 16, 15
_BY_CHANCE = 0.1  # the least share of exceptions if the two had nothing to do with each other


def orders(
    unit: Path, units: Mapping[Path, Sequence[Field]], taken: Container[Path], policy: Policy
) -> Iterator[Candidate]:
    """`taken` are the numbers that are ids or stand in an equation. A date is also compared with its parent's."""
    fields, outer = [*units[unit]], list[Field]()
    if unit.parent is not None and unit.parent in units and not unit.parent.is_container:
        outer = [replace(one, text=f"../{one.text}", codes=one.codes[unit.parents]) for one in units[unit.parent]]
    for type_ in ("date", "dateTime", "time", ""):
        own = [field for field in (*fields, *outer) if field.values.date_type == type_]
        if not type_:
            own = [field for field in fields if field.values.is_number and field.path not in taken]
            own = [field for field in own if len(field.values.texts) >= 8]
        own = own[:_MOST_FIELDS]
        numbers = dict(zip(own, _ranks(own, type_) if type_ and own else (field.numbers for field in own), strict=True))
        found = {
            (low, high): candidate
            for low, high in permutations(own, 2)
            if not {low, high} <= {*outer} and (candidate := _order(unit, low, high, numbers, type_, policy))
        }
        for low, high in list(found):
            ways = (one for one in own if (low, one) in found and (one, high) in found)
            if any(one.present[low.present & high.present].all() for one in ways):
                del found[low, high]
        yield from found.values()


def _ranks(fields: Sequence[Field], type_: str) -> Iterator[Floats]:
    texts, shared = shared_codes(field.values.texts for field in fields)
    ranks = to_numpy(pc.rank(texts)).astype(float)
    for field, codes in zip(fields, shared, strict=True):
        yield np.append(np.where(field.values.matching(DATE_TYPES[type_]), ranks[codes], np.nan), np.nan)[field.codes]


def _order(
    unit: Path, low: Field, high: Field, numbers: Mapping[Field, Floats], type_: str, policy: Policy
) -> Candidate | None:
    rows = np.isfinite(numbers[low]) & np.isfinite(numbers[high])
    one, other = numbers[low][rows], numbers[high][rows]
    exceptions, units = int((one > other).sum()), unit.units(rows)
    if units < _LEAST_UNITS or exceptions > policy.allowed(Kind.ORDER, len(one)) or (one == other).mean() > 0.98:
        return None
    if type_:
        zones = (pc.replace_substring_regex(own.values.texts, r"^.*?(Z|[+-]\d\d:\d\d)?$", r"\1") for own in (low, high))
        function = "string" if len(shared_codes(zones)[0]) == 1 else f"xs:{type_}"
    else:
        # Numbers that only go together leave few narrow gaps. Those with a bound between them leave many.
        narrow, middle = np.quantile(other - one, [0.05, 0.5])
        by_chance = float(1 - np.searchsorted(np.sort(one), other, "right").mean() / len(one))
        if by_chance < _BY_CHANCE or by_chance * units < 20 + 20 * exceptions or narrow > 0.3 * middle:
            return None
        function, units = "number", units // 2
    test = f"{function}({high.text}) >= {function}({low.text})"
    return Candidate(Kind.ORDER, unit, {"if present": test}, len(one), units, exceptions, uses=[low.path, high.path])
