"""The comparison operators, and the order of values that functions on sequences use."""

import operator
from functools import partial
from itertools import product
from typing import Any

from xarframe.expressions.collations import collation_key
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.arithmetic import promoted
from xarframe.expressions.library.atoms import BINARY, NUMERIC, TEXTUAL, cast, described, type_of
from xarframe.expressions.library.calls import Reader, function, numbers
from xarframe.expressions.library.times import Duration, Moment
from xarframe.query.xpath.meaning import SIGNS
from xarframe.query.xpath.text_order import text_order_problem

_UNORDERED = ("duration", "QName", "gYearMonth", "gYear", "gMonthDay", "gMonth", "gDay")


def keyed(atom: Any, collation: str | None = None) -> tuple[str, Any]:
    """The family of types within which the value can be compared, and what Python compares for it."""
    type_ = type_of(atom)
    if type_ in TEXTUAL:
        return "string", collation_key(collation)(str(atom))
    if isinstance(atom, Moment):
        return type_, atom.instant
    if isinstance(atom, Duration):
        return "duration", (atom.months, atom.seconds)
    return "numeric" if type_ in NUMERIC else type_, atom.decode() if type_ in BINARY else atom


def holds(name: str, one: Any, other: Any, collation: str | None = None) -> bool:
    """`name` is eq, lt or one of their kin."""
    (family, left), (other_family, right) = keyed(one, collation), keyed(other, collation)
    is_ordered = type_of(one) not in _UNORDERED and (family != "duration" or one.type == type_of(other))
    if family != other_family or not (is_ordered or name in ("eq", "ne")):
        raise EvaluationError(f"cannot compare {described(one)} with {described(other)}")
    return bool(getattr(operator, name)(*(promoted(left, right) if family == "numeric" else (left, right))))


def are_equal(one: Any, other: Any, collation: str | None = None) -> bool:
    """Values that cannot be compared are not equal."""
    return keyed(one)[0] == keyed(other)[0] and holds("eq", one, other, collation)


def _compare_values(sign: str, one: Any, other: Any) -> bool:
    name = SIGNS.get(sign, sign)
    if name not in ("eq", "ne") and type_of(one) == type_of(other) == "untypedAtomic":
        raise EvaluationError(f"{text_order_problem(sign)}; write number(...) or string(...) around both")
    return holds(name, one, other)


def _compare_sequences(sign: str, reader: Reader, ones: list[Any], others: list[Any]) -> bool:
    if sign == "=" and {*map(type_of, ones), *map(type_of, others)} <= {*TEXTUAL}:  # the commonest, without all pairs
        return not {*map(str, ones)}.isdisjoint(map(str, others))
    return any(
        _compare_values(sign, left, right)
        for one, other in product(ones, others)
        for left in _cast_for(reader, one, other)
        for right in _cast_for(reader, other, one)
    )


def _cast_for(reader: Reader, atom: Any, other: Any) -> list[Any]:
    """A value from the documents takes the type of what it is compared with."""
    if type_of(atom) != "untypedAtomic" or type_of(other) in TEXTUAL:
        return [atom]
    return numbers(reader, [atom]) if type_of(other) in NUMERIC else [cast(atom, type_of(other))]


for _sign, _name in SIGNS.items():
    function(_sign, "anyAtomicType*", "anyAtomicType*", reader=True)(partial(_compare_sequences, _sign))
    function(_name, "anyAtomicType!", "anyAtomicType!")(partial(_compare_values, _name))
