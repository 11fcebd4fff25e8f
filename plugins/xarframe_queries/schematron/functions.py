"""The functions and operators of XPath 3.1 that can be said in XPath 1.0, on single values."""

from dataclasses import replace

from xarframe.plugin.exporting import DIVIDE, INTEGER_DIVIDE, MODULO, NUMBER_OR_NAN, NUMBERS, ROUND, Expr
from xarframe_queries.refusals import InexpressibleError
from xarframe_queries.schematron.focus import Focus
from xarframe_queries.schematron.values import (
    Type,
    Value,
    boolean,
    cleaned,
    equals,
    exact,
    facing,
    in_case,
    is_a_number,
    number,
    text,
)
from xarframe_queries.schematron.xpath import FALSE, TRUE, all_of, any_of, negated

_SAME_ON_TEXT = ("concat", "normalize-space", "translate", "substring-before", "substring-after")
_SEARCHES = ("contains", "starts-with", "ends-with")
_ARITHMETIC = {"+": "+", "-": "-", "*": "*", DIVIDE: "div", INTEGER_DIVIDE: "div", MODULO: "mod"}
_CASTS = ("xs:decimal", "xs:double", "xs:integer", "xs:int", "xs:long")
# Where each part stands in an ISO date.
_DATE_PARTS = {
    f"{part}-from-{type_}": place
    for part, place in {"year": "1, 4", "month": "6, 2", "day": "9, 2", "hours": "12, 2", "minutes": "15, 2"}.items()
    for type_ in ("date", "dateTime")
}
_ON_TEXT = (*_SAME_ON_TEXT, *_SEARCHES, "||", "string", "xs:string", "lower-case", "upper-case", "substring")
_ON_NUMBERS = (*_ARITHMETIC, *_CASTS, "floor", "ceiling", "abs", ROUND)
_NAMES = (*_ON_TEXT, *_ON_NUMBERS, *_DATE_PARTS, "string-length", NUMBERS, NUMBER_OR_NAN, "true", "false")


def operands(expr: Expr) -> tuple[Expr, ...]:
    """The arguments for `applied`. Refuses what XPath 1.0 has no words for."""
    if expr.name not in _NAMES or (expr.name in _SEARCHES and len(expr.args) > 2):
        raise InexpressibleError(expr, f"XPath 1.0 has nothing like {expr.name}{'()' * (not expr.glue)} for this.")
    if expr.name in _DATE_PARTS and expr.args[0].is_call("xs:date", "xs:dateTime"):
        return expr.args[0].args
    return expr.args


def applied(expr: Expr, args: list[Value], focus: Focus) -> Value:
    name = expr.name
    if name in _ON_TEXT:
        return _on_text(name, args, focus)
    if name in _ON_NUMBERS:
        return _on_numbers(expr, [number(arg, focus, ".") for arg in args], focus)
    if name in _DATE_PARTS:
        return Value(f"number(substring({text(args[0], focus)}, {_DATE_PARTS[name]}))", Type.WHOLE, args[0].present)
    if name == "string-length":
        return Value(f"string-length({text(args[0], focus)})", Type.WHOLE)
    if name == NUMBERS:
        return number(args[0], focus, focus.needs.dialect.decimal)
    return _number_or_nan(args[0], focus) if args else boolean(TRUE if name == "true" else FALSE)


def _on_text(name: str, args: list[Value], focus: Focus) -> Value:
    if name in ("lower-case", "upper-case"):
        return replace(in_case(args[0], name.removesuffix("-case"), focus), present=TRUE, is_clean=False)
    if name in _SEARCHES:
        sought = args[1].constant
        whole = text(args[0], focus, sought)
        part = text(args[1], focus) if sought is None else facing(args[0], sought)
        if name == "ends-with":
            return boolean(f"substring({whole}, string-length({whole}) - string-length({part}) + 1) = {part}")
        return boolean(f"{name}({whole}, {part})")
    if name in ("string", "xs:string"):
        present = args[0].present if name == "xs:string" else TRUE
        return Value(text(args[0], focus), present=present, constant=args[0].constant)
    if name == "substring":
        return Value(f"substring({', '.join([text(args[0], focus), *(exact(arg, focus) for arg in args[1:])])})")
    return Value(f"{'concat' if name == '||' else name}({', '.join(text(arg, focus) for arg in args)})")


def _on_numbers(expr: Expr, args: list[Value], focus: Focus) -> Value:
    name, first, present = expr.name, args[0], all_of(*(arg.present for arg in args))
    if name in _ARITHMETIC and len(args) == 1:
        return replace(first, xpath=f"({name.strip('+')}{first.xpath})")
    if name in _ARITHMETIC:
        sign = _ARITHMETIC[name]
        is_whole = sign != "div" and all(arg.type is Type.WHOLE for arg in args)
        if name == MODULO and not is_whole:  # or 0.3 mod 0.1 would be nearly 0.1
            whole_times = _truncated(Value(f"({first.xpath} div {args[1].xpath})", Type.COMPUTED), focus).xpath
            return Value(f"({first.xpath} - {args[1].xpath} * {whole_times})", Type.COMPUTED, present)
        value = Value(f"({first.xpath} {sign} {args[1].xpath})", Type.WHOLE if is_whole else Type.COMPUTED, present)
        return _truncated(value, focus) if name == INTEGER_DIVIDE else value
    if name in _CASTS:
        return first if name in ("xs:decimal", "xs:double") else _truncated(first, focus)
    if name == "abs":
        return replace(first, xpath=f"({first.xpath} * (1 - 2 * ({first.xpath} < 0)))")
    if name == ROUND and args[1].xpath != "0":
        if not args[1].xpath.isdecimal():
            raise InexpressibleError(expr, "XPath 1.0 can only round to a fixed number of decimal places.")
        scale = "1" + "0" * int(args[1].xpath)
        scaled = exact(Value(f"({first.xpath} * {scale})", Type.COMPUTED), focus)
        return Value(f"(round({scaled}) div {scale})", Type.COMPUTED, present)
    return Value(f"{'round' if name == ROUND else name}({exact(first, focus)})", Type.WHOLE, present)


def _truncated(value: Value, focus: Focus) -> Value:
    xpath = exact(value, focus)
    return Value(f"({xpath} - {xpath} mod 1)", Type.WHOLE, value.present)


def _number_or_nan(value: Value, focus: Focus) -> Value:
    if value.type is not Type.TEXT:
        return number(value, focus, ".")
    value = cleaned(value, focus)
    parsed = number(value, focus, focus.needs.dialect.decimal)
    folded = in_case(value, "lower", focus) if focus.refinement.fold_case else value
    excluded = any_of(*(equals(folded, excluded, focus) for excluded in focus.refinement.excluded_texts() if excluded))
    return replace(parsed, present=all_of(value.present, any_of(negated(excluded), is_a_number(parsed.xpath))))
