"""One assertion for the values on a path: the strictest that fits, with looser ones to fall back on."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from xarframe_expectations.learning import ranges
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.codes import code_list
from xarframe_expectations.learning.fields import DATE_TYPES, ID_WORDS, Field, Values, literal
from xarframe_expectations.learning.formats import format_of
from xarframe_expectations.learning.sample import Path

_LEAST_UNITS, _MOST_BESIDE_A_NAME = 5, 3


def about_values(values: Values, is_id: bool, policy: Policy) -> Candidate | None:
    """An id gets no list and no range."""
    if values.units < _LEAST_UNITS or values.path.has_elements.any():
        return None
    found = [None if is_id else code_list(values, policy)]
    if values.date_type:
        found.append(_typed(values, f". castable as xs:{values.date_type}", DATE_TYPES[values.date_type]))
    elif values.is_number:
        found += _about_numbers(values, is_id or values.is_like_a_date or bool(values.path.words & ID_WORDS), policy)
    else:
        found.append(format_of(values, policy))
    chain = [one for one in found if one and one.exceptions <= policy.allowed(one.kind, one.trials)]
    for stricter, looser in pairwise(chain):
        stricter.looser = looser
    return next(iter(chain), None)


def values_by_name(
    unit: Path, fields: Sequence[Field], coded: Container[Path], tested: Container[Path], policy: Policy
) -> Iterator[Candidate]:
    """For elements such as `<tag k="width" v="3"/>`, whose values are alike only where their names are."""
    own = [field for field in fields if field.path is unit or field.path.parent is unit]
    names = [field for field in own if field.path in coded and field.path is not unit and len(field.values.texts) > 1]
    mixed = [field for field in own if field.path not in tested]
    if not names or len(mixed) != 1 or len(own) > _MOST_BESIDE_A_NAME:
        return
    name, path = names[0], mixed[0].path
    for code, text in enumerate(name.values.texts.to_pylist()):
        part = path.only(name.codes[path.rows_in(unit)] == code, text)
        test = about_values(Values(part, name.values.point), False, policy) if len(part.texts) else None
        if test and (part.codes >= 0).sum() == (name.codes[path.rows_in(unit)] == code).sum():
            yield _where(test, f"{'../' * (path is not unit)}{name.text} = {literal(text)}", path)


def _where(test: Candidate, condition: str, path: Path) -> Candidate:
    looser = test.looser and _where(test.looser, condition, path)
    return replace(test, path=path, entry={"if": condition, "then": test.entry}, looser=looser)


def _typed(values: Values, test: str, pattern: str) -> Candidate:
    return Candidate(Kind.TYPE, values.path, test, values.total, values.units, values.others(pattern))


def _about_numbers(values: Values, is_id: bool, policy: Policy) -> Iterator[Candidate]:
    has_exponents = values.others(values.decimal_pattern) > values.others(values.number_pattern)
    number = _typed(values, f". castable as xs:{'double' if has_exponents else 'decimal'}", values.number_pattern)
    if values.point == ",":
        number.entry = r'matches(., "^[+\-]?\d*,?\d+$")'
    integer = replace(_typed(values, ". castable as xs:integer", r"[+-]?\d+"), kind=Kind.DIGITS)
    is_integer = values.is_integer and integer.exceptions <= number.exceptions + policy.allowed(Kind.SIGN, values.total)
    typed, numbers = integer if is_integer else number, values.numbers[values.codes]
    numbers = numbers[np.isfinite(numbers)]
    signed = ranges.sign(numbers, policy.allowed(Kind.SIGN, values.total))
    errors, floor = policy.allowed(Kind.RANGE, values.total), 0 if signed else -math.inf
    bounded = None if is_id else ranges.bounds(numbers, is_integer, errors, floor)
    for kind, bounds in ((Kind.RANGE, bounded if bounded != signed else None), (Kind.SIGN, signed)):
        if bounds and bounds.tests():
            test = " and ".join([integer.entry] * is_integer + bounds.tests())
            exceptions = typed.exceptions + bounds.exceptions(numbers)
            # Texts that are no numbers are judged as for a type, however strict the bounds are about exceptions.
            own = Kind.RANGE if exceptions > policy.allowed(kind, values.total) and number.exceptions else kind
            yield replace(typed, kind=own, entry=test, exceptions=exceptions, novelty=0.005 * (kind is Kind.RANGE))
    yield integer if is_integer else number
