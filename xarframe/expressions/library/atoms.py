"""Atomic values: their types, their text, and casts between them."""

import math
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np
from elementpath import XPathNode, datatypes
from elementpath.datatypes import AnyAtomicType, AnyURI, UntypedAtomic
from elementpath.xpath31 import XPath31Parser
from elementpath.xpath_tokens import XPathArray, XPathToken

from xarframe.columns.decimals import number_text
from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.times import DURATION_TYPES, MOMENT_TYPES, Duration, Moment
from xarframe.expressions.nodes import QName, node_value
from xarframe.query.xpath.syntax import NAME, NAME_CHARACTER

NUMERIC = ("integer", "decimal", "float", "double")  # each can be promoted to those after it
TEXTUAL = ("string", "untypedAtomic", "anyURI")
BINARY = ("hexBinary", "base64Binary")
_DECIMAL = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)"
_FLOATING = rf"{_DECIMAL}([eE][+-]?[0-9]+)?|[+-]?INF|NaN"
_NUMBER_PATTERNS = {"integer": "[+-]?[0-9]+", "decimal": _DECIMAL, "float": _FLOATING, "double": _FLOATING}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_NAME_PATTERNS = {"Name": f"(:|{NAME})(:|{NAME_CHARACTER})*", "NMTOKEN": f"(:|{NAME_CHARACTER})+"} | dict.fromkeys(
    ("NCName", "ID", "IDREF", "ENTITY"), NAME
)


class Float(float):
    """An xs:float. elementpath's keeps all the digits of a double."""

    def __new__(cls, value: Any) -> "Float":
        with np.errstate(over="ignore"):
            return super().__new__(cls, np.float32(value))


_TYPES: dict[type, str] = {
    bool: "boolean",
    int: "integer",
    Decimal: "decimal",
    Float: "float",
    float: "double",
    str: "string",
    UntypedAtomic: "untypedAtomic",
    AnyURI: "anyURI",
    datatypes.QName: "QName",
    datatypes.HexBinary: "hexBinary",
    datatypes.Base64Binary: "base64Binary",
}


def type_of(item: Any) -> str:
    """The name of the type, without xs:. Subtypes of xs:integer and xs:string count as those."""
    if name := _TYPES.get(type(item)):
        return name
    if isinstance(item, Moment | Duration):
        return item.type
    return next((name for class_, name in _TYPES.items() if isinstance(item, class_)), "anyType")


def is_of_type(item: Any, type_: str) -> bool:
    own = type_of(item)
    if type_ == "anyAtomicType":
        return own != "anyType"
    if members := {"numeric": NUMERIC, "decimal": NUMERIC[:2], "duration": DURATION_TYPES}.get(type_):
        return own in members
    is_subtype = own in ("integer", "string") and type(item) not in (int, str)
    return own == type_ or (is_subtype and _class_of(type_) in type(item).__mro__)


def atomized(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if type(item) in _TYPES:
            yield item
        elif isinstance(item, XPathNode):
            if text := node_value(item):
                yield UntypedAtomic(text)
        elif not isinstance(item, XPathToken):
            yield item
        elif isinstance(item, XPathArray):
            yield from atomized(member for members in item.items() for member in listed(members))
        else:
            raise EvaluationError("a map or a function is not a value")


def listed(value: Any) -> list[Any]:
    """elementpath gives a sequence of one item as that item."""
    return value if isinstance(value, list) else [] if value is None else [value]


def unwrapped(items: list[Any]) -> Any:
    """Some of elementpath's functions do not take a list of one item for that item."""
    return items[0] if len(items) == 1 else items


def shortest_decimal(number: float) -> Decimal:
    """With the fewest digits that tell it from its neighbours."""
    return Decimal(str(np.float32(number)) if isinstance(number, Float) else float.__repr__(number))


def text_of(atom: Any) -> str:
    if isinstance(atom, bool):
        return "true" if atom else "false"
    if isinstance(atom, int | Decimal):
        return number_text(Decimal(atom))
    if not isinstance(atom, float):
        return str(atom)
    if not math.isfinite(atom):
        return "NaN" if math.isnan(atom) else "INF" if atom > 0 else "-INF"
    if not atom:
        return "-0" if math.copysign(1, atom) < 0 else "0"
    number = shortest_decimal(atom)
    if -6 <= (exponent := number.adjusted()) < 6:
        return number_text(number)
    mantissa = number_text(number.scaleb(-exponent))
    return f"{mantissa}{'' if '.' in mantissa else '.0'}E{exponent}"


def described(atom: Any) -> str:
    return f"the xs:{type_of(atom)} {quoted(text_of(atom))}" if type_of(atom) != "anyType" else "a node or a function"


def cast(atom: Any, type_: str) -> Any:
    try:
        return _cast(atom, type_of(atom), type_)
    except (ValueError, TypeError, LookupError, ArithmeticError):
        raise EvaluationError(f"{quoted(text_of(atom))} is not an xs:{type_}") from None


def _cast(atom: Any, own: str, type_: str) -> Any:
    if type_ == "string":
        return text_of(atom)
    if type_ == "untypedAtomic":
        return UntypedAtomic(text_of(atom))
    if own == type_ or (type_ == "numeric" and own in NUMERIC):
        return atom
    if own in ("string", "untypedAtomic"):
        return _parsed(str(atom), "double" if type_ == "numeric" else type_)
    if own in (*NUMERIC, "boolean") and type_ in (*NUMERIC, "boolean", "numeric"):
        return _converted_number(atom, type_)
    if own in DURATION_TYPES and type_ in DURATION_TYPES:
        return atom.cast(type_)
    if type_ in MOMENT_TYPES and (own == "dateTime" or (own == "date" and type_ != "time")):
        return atom.cast(type_)
    class_ = _class_of(type_)
    if issubclass(class_, str):
        return _parsed(text_of(atom), type_)
    if issubclass(class_, int) and type_ != "integer":
        return class_(_cast(atom, own, "integer"))
    if own in BINARY and type_ in BINARY:
        return class_(atom)
    raise TypeError


def _converted_number(number: Any, type_: str) -> Any:
    if type_ == "boolean":
        return bool(number) and number == number
    if type_ == "decimal":
        return Decimal(number) if number == number and abs(number) != math.inf else int(number)
    if type_ == "integer":
        return int(number)
    double = float(number if isinstance(number, float) else Decimal(number))
    return Float(double) if type_ == "float" else double


def _parsed(text: str, type_: str) -> Any:
    if type_ == "normalizedString":
        return datatypes.NormalizedString(re.sub("[\t\r\n]", " ", text))
    text = re.sub("[ \t\r\n]+", " ", text).strip(" ")
    if type_ in MOMENT_TYPES:
        return Moment.parse(type_, text)
    if type_ in DURATION_TYPES:
        return Duration.parse(type_, text)
    if type_ == "boolean":
        return _BOOLEANS[text]
    if type_ == "QName":
        prefix, colon, _ = text.partition(":")
        return QName(XPath31Parser.DEFAULT_NAMESPACES[prefix] if colon else "", text)
    if not re.fullmatch(_NUMBER_PATTERNS.get(type_) or _NAME_PATTERNS.get(type_, ".*"), text):
        raise ValueError(text)
    if type_ in (*BINARY, "language") and not text.isascii():  # elementpath strips any of Unicode's spaces
        raise ValueError(text)
    if type_ in NUMERIC:
        return {"integer": int, "decimal": Decimal, "float": Float, "double": float}[type_](text)
    class_ = _class_of(type_)
    if type_ in _NAME_PATTERNS or type_ == "token":
        return str.__new__(class_, text)
    return class_(_parsed(text, "integer") if issubclass(class_, int) else text)


def _class_of(type_: str) -> Any:
    return datatypes.builtin_atomic_types.get(f"xs:{type_}", AnyAtomicType)
