"""Single values in XPath 1.0, and how to compare them as a spec does."""

import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import cache

from xarframe.plugin import clean
from xarframe.plugin.exporting import MIRRORED, Expr, number_text, parse_number
from xarframe_queries.refusals import InexpressibleError
from xarframe_queries.schematron.focus import VALUE_KEY, Focus, NodeSet
from xarframe_queries.schematron.xpath import FALSE, NIL, TRUE, all_of, any_of, having, literal, negated

_LAST_CASED_LETTER = 0x1E943
_PLACES = 9


class Type(Enum):
    TEXT = auto()
    BOOLEAN = auto()
    WHOLE = auto()
    NUMBER = auto()  # as it was read
    COMPUTED = auto()  # with the error of binary arithmetic


@dataclass(frozen=True)
class Value:
    """Unless `present` holds, `xpath` gives "", NaN or false.

    `case` is a change to `lower` or `upper` that is still to be made: beside a constant, few letters matter.
    `element` is set if this is the value of one element, as it stands.
    """

    xpath: str
    type: Type = Type.TEXT
    present: str = TRUE
    constant: str | None = None
    is_clean: bool = False
    case: str = ""
    element: NodeSet | None = None

    @property
    def is_number(self) -> bool:
        return self.type not in (Type.TEXT, Type.BOOLEAN)


def text_constant(text: str) -> Value:
    return Value(literal(text), constant=text)


def number_constant(number: Decimal) -> Value:
    return Value(number_text(number), Type.WHOLE if number == number.to_integral_value() else Type.NUMBER)


def boolean(test: str) -> Value:
    return Value(test, Type.BOOLEAN)


def value_of(nodes: NodeSet, focus: Focus, is_one: bool) -> Value:
    """The value of the first node that has one."""
    focus.needs.read[nodes.everywhere] = None
    has_value = all_of(TRUE if is_one else "normalize-space()", negated(NIL) if nodes.may_be_elements else TRUE)
    xpath = f"normalize-space({having(nodes.path, has_value)})"
    if nodes.may_be_elements and not is_one:
        focus.needs.read_as_text[nodes.everywhere] = None
    return Value(xpath, present=xpath, is_clean=True, element=nodes if nodes.may_be_elements and is_one else None)


def without_nil_test(value: Value, focus: Focus) -> tuple[Value, str]:
    """A shorter form for a value that is used several times, and the condition that must go with it."""
    if not value.element or value.element.path != ".":
        return value, TRUE
    focus.needs.read_as_text[value.element.everywhere] = None
    return replace(value, xpath="normalize-space()", present="normalize-space()", element=None), negated(NIL)


def text(value: Value, focus: Focus, beside: str | None = None) -> str:
    """The value as text. If it is only held against the constant `beside`, other letters may keep their case."""
    if value.element:
        focus.needs.read_as_text[value.element.everywhere] = None
    if value.type is Type.BOOLEAN:
        return only_if(f"string(boolean({value.xpath}))", value.present)
    if value.type is Type.WHOLE:
        return only_if(f"format-number({value.xpath} + 0, '0')", value.present)
    if value.is_number:
        raise InexpressibleError("a fraction as text", "XPath 1.0 would spell it differently. Use round() or `bins`.")
    return f"translate({value.xpath}, {_letters(value.case, focus, beside)})" if value.case else value.xpath


def cleaned(value: Value, focus: Focus) -> Value:
    """As the value of a field or a key: white space collapsed, and absent if it is empty."""
    if value.constant is not None:
        constant = clean(value.constant)
        return replace(text_constant(constant), present=TRUE if constant else FALSE)
    if value.is_clean or value.type is not Type.TEXT:
        return value
    xpath = f"normalize-space({text(replace(value, case=''), focus)})"
    return Value(xpath, present=xpath, is_clean=True, case=value.case)


def in_case(value: Value, case: str, focus: Focus) -> Value:
    if value.constant is not None:
        return replace(text_constant(getattr(value.constant, case)()), present=value.present)
    return Value(text(value, focus), present=value.present, is_clean=value.is_clean, case=case)


def number(value: Value, focus: Focus, point: str) -> Value:
    """Text that is no number counts as absent."""
    if value.is_number:
        return value
    if value.type is Type.BOOLEAN:
        return Value(f"number({only_if(f'number(boolean({value.xpath}))', value.present)})", Type.WHOLE, value.present)
    changes = "'+', ''" if point == "." else "',+', '.'"
    xpath = f"number(translate({text(value, focus, '')}, {changes}))"
    return Value(xpath, Type.NUMBER, is_a_number(xpath))


def is_a_number(xpath: str) -> str:
    return f"string({xpath}) != 'NaN'"


def only_if(xpath: str, condition: str) -> str:
    """The text if the condition holds, and else none."""
    return xpath if condition == TRUE else f"substring({xpath}, 1 div boolean({condition}))"


def exact(value: Value, focus: Focus, places: int = _PLACES) -> str:
    """A number without the error of binary arithmetic, by which 4.35 * 100 is less than 435."""
    if value.type is not Type.COMPUTED:
        return value.xpath
    focus.needs.rounds_numbers = True
    return f"(round({value.xpath} * {10**places}) div {10**places})"


def compared(left: Value, sign: str, right: Value, focus: Focus, source: Expr | str) -> str:
    if left.constant is not None and right.constant is None:
        left, sign, right = right, MIRRORED[sign], left
    present = all_of(left.present, right.present)
    if left.is_number or right.is_number:
        left, right = (number(side, focus, focus.needs.dialect.decimal) for side in (left, right))
        test = f"{left.xpath} {sign} {right.xpath}"
        if Type.COMPUTED in (left.type, right.type):
            difference = Value(f"({left.xpath} - {right.xpath})", Type.COMPUTED)
            test = f"{exact(difference, focus, _places_beside(right))} {sign} 0"
        return all_of(test, present) if sign == "!=" else test
    if sign not in ("=", "!="):
        raise InexpressibleError(source, 'XPath 1.0 orders only numbers. For dates, compare translate(..., "-", "").')
    if left.type is right.type is Type.BOOLEAN:
        return all_of(f"boolean({left.xpath}) {sign} boolean({right.xpath})", present)
    if right.constant:
        equal = equals(left, right.constant, focus)
        return equal if sign == "=" else all_of(negated(equal), left.present)
    return all_of(f"{text(left, focus)} {sign} {text(right, focus)}", present)


def _places_beside(bound: Value) -> int:
    """A double has too few digits for nine places beside a large constant, and a tiny one needs more."""
    constant = parse_number(bound.xpath)
    return max(0, 6 - constant.adjusted(), min(_PLACES, 12 - constant.adjusted())) if constant else _PLACES


def chosen(items: list[Value], conditions: list[str], focus: Focus) -> Value:
    """The one item whose condition holds."""
    if conditions == [TRUE]:
        return items[0]
    pairs, types = list(zip(items, conditions, strict=True)), {item.type for item in items}
    present = any_of(*(all_of(condition, item.present) for item, condition in pairs))
    if types == {Type.BOOLEAN}:
        return Value(any_of(*(all_of(condition, item.xpath) for item, condition in pairs)), Type.BOOLEAN, present)
    is_number = all(item.is_number for item in items)
    parts = [
        only_if(item.xpath, all_of(condition, item.present)) if is_number else only_if(text(item, focus), condition)
        for item, condition in pairs
    ]
    joined = f"concat({', '.join(parts)})" if len(parts) > 1 else "".join(parts) or "''"
    if is_number:
        return Value(f"number({joined})", Type.WHOLE if types <= {Type.WHOLE} else Type.COMPUTED, present)
    return Value(joined, present=present)


def equals(value: Value, constant: str, focus: Focus) -> str:
    """Whether a text is this constant, which is not empty."""
    if value.constant is not None:
        return TRUE if value.constant == constant else FALSE
    if value.element and value.element.path == "." and value.element.has_name and not focus.in_key:
        focus.needs.read_by_key[value.element.everywhere] = value.element.has_name
        keys = (
            f"key('{VALUE_KEY}', concat(generate-id(), {literal('=' + spelling)}))" for spelling in spellings(constant)
        )
        return any_of(*keys)
    return any_of(*(f"{text(value, focus, spelling)} = {facing(value, spelling)}" for spelling in spellings(constant)))


def spellings(constant: str) -> list[str]:
    """XPath 1.0 cannot compose accents, so a constant is sought with them decomposed too."""
    if not unicodedata.is_normalized("NFC", constant):
        return [constant]
    return list(dict.fromkeys([constant, unicodedata.normalize("NFD", constant)]))


def facing(value: Value, constant: str) -> str:
    """The constant to hold against `text(value, focus, constant)`. A capital sigma has two small forms."""
    return literal(constant.replace("\u03c2", "\u03c3") if value.case == "lower" else constant)


def _letters(case: str, focus: Focus, beside: str | None) -> str:
    """The last two arguments of translate()."""
    changes = _changes(case)
    if beside != "":
        focus.needs.irregular_letters.update(old for old, new in changes.items() if len(new) > 1)
    if beside is not None and case == "lower" and "\u03c2" in beside:
        changes, beside = {**changes, "\u03c2": "\u03c3"}, beside + "\u03c3"
    wanted = {old: new for old, new in changes.items() if len(new) == 1 and (beside is None or {old, new} & {*beside})}
    arguments = [literal("".join(side)) for side in (wanted, wanted.values())]
    if beside is not None or focus.in_key:
        return ", ".join(arguments)
    focus.needs.lets.update({f"not-{case}": arguments[0], case: arguments[1]})
    return f"$not-{case}, ${case}"


@cache
def _changes(case: str) -> dict[str, str]:
    letters = map(chr, range(_LAST_CASED_LETTER + 1))
    return {old: new for old in letters if (new := getattr(old, case)()) != old}
