"""What to write where an expression fails on a document's value."""

import re

from xarframe.expressions.failures import SEVERAL_VALUES, EvaluationError, UndefinedError
from xarframe.query.xpath.meaning import NUMBERS, VALUES
from xarframe.query.xpath.syntax import Expr, Kind, with_text_replaced

_SECONDS = "(xs:dayTimeDuration(.) div xs:dayTimeDuration('PT1S'))"


def advice_for(error: EvaluationError, expr: Expr, separator: str) -> str:
    if isinstance(error, UndefinedError):
        cause = "A division by zero gives that, and so does number() of other text."
        return f"{cause} To leave it out, give the field `exclude: [NaN, INF, -INF]`."
    if error.problem == SEVERAL_VALUES:
        return "Take one with [1], apply a function to each with `path ! f(.)`, or bind a variable to them."
    if not (text := error.text) or error.problem.startswith("parse-xml"):
        return ""
    if text == "0" and (total := next((part for part in expr.walk() if part.is_call("sum")), None)):
        zero = f"{total.text[:-1]}, xs:dayTimeDuration('PT0S'))"
        return f"A sum of nothing is the number 0. For durations, write: {expr.text.replace(total.text, zero)}"
    other, needs_a_number = "," if separator == "." else ".", error.problem.endswith("a number")
    if other in text and text.replace(other, "", 1).lstrip("+-").isdigit():
        return f'If {other} is the decimal separator here, set `decimal: "{other}"` in the spec.'
    paths = _read_as_numbers(expr)
    if needs_a_number and (day := re.match(r"\d{4}-\d\d-\d\d(T?)", text)):
        cast = "xs:dateTime(.)" if day[1] else "xs:date(.)"
        if paths and _only_dates(expr):
            return f"To work with dates, write: {_with_steps(expr, paths, cast)}"
        return f'Compare a date with text in quotes, such as "2024-01-31", or convert it with {cast[:-2]}).'
    if needs_a_number and re.fullmatch(r"-?P(\d+D)?(T[\d.HMS]+)?", text) and len(paths) == 1:
        return f"To work with its seconds, write: {_with_steps(expr, paths, _SECONDS)}"
    literal = '"' + text.replace('"', '""') + '"'
    predicate = f"[. != {literal}]" if len(text) < 40 else '[. != "N/A"]'
    return f"Leave such values out with `exclude` on the field, or put the predicate {predicate} after their path."


def _read_as_numbers(expr: Expr) -> list[Expr]:
    converted = (part.args[0] for part in expr.walk() if part.is_call(NUMBERS) and part.args[0].is_call(VALUES))
    return list({part.text: part for part in converted if part.args[0].kind is Kind.NODE}.values())


def _only_dates(expr: Expr) -> bool:
    """Whether it still means something if all its paths give dates: the first or last of them, or a difference."""
    if expr.is_call(NUMBERS):
        return expr.args[0].is_call(VALUES)
    is_difference = expr.is_form("-") and len(expr.args) == 2 and not any(arg.is_form("-") for arg in expr.args)
    return (is_difference or expr.is_call("min", "max")) and all(map(_only_dates, expr.args))


def _with_steps(expr: Expr, paths: list[Expr], step: str) -> str:
    text = expr.text
    for path in paths:
        text = with_text_replaced(text, path.text, f"{path.text}/{step}")
    return text
