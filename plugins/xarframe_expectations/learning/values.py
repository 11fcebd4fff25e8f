"""One assertion for the values on a path: the strictest that fits, with looser ones to fall back on."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from xarframe_expectations.learning import ranges
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.codes import code_list
from xarframe_expectations.learning.fields import DATE_TYPES, ID_WORDS, Values
from xarframe_expectations.learning.formats import format_of

_LEAST_UNITS = 5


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
