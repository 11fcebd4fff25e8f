"""Compares whole columns with a constant, which is what most predicates and conditions do."""

from collections.abc import Callable
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Mask, text_scalar, to_numpy
from xarframe.columns.decimals import Decimals
from xarframe.query.meaning import MIRRORED, NUMBERS, VALUES
from xarframe.query.syntax import Expr, Kind, Op
from xarframe.reading.selections import NotFastError

TextTest = Callable[[pa.LargeStringArray], Mask]

_ON_TEXT = {
    "=": pc.equal,
    "!=": pc.not_equal,
    "<": pc.less,
    "<=": pc.less_equal,
    ">": pc.greater,
    ">=": pc.greater_equal,
}


def constant_comparison(expr: Expr, separator: str) -> tuple[Expr, TextTest] | None:
    """For `values = constant` and the like: the values, and the test that one of them must pass."""
    if not expr.is_form(*MIRRORED):
        return None
    sign, (subject, constant) = expr.name, expr.args
    if subject.op is Op.LITERAL:
        sign, subject, constant = MIRRORED[sign], constant, subject
    if constant.op is not Op.LITERAL:
        return None
    if constant.kind is Kind.TEXT and _is_node_values(subject):
        quote = constant.name[0]
        text = text_scalar(constant.name[1:-1].replace(quote * 2, quote))
        return subject, lambda texts: to_numpy(_ON_TEXT[sign](texts, text))
    if subject.is_call(NUMBERS) and _is_node_values(subject.args[0]) and "e" not in constant.name.lower():
        return subject.args[0], lambda texts: _compare_numbers(texts, separator, sign, Decimal(constant.name))
    return None


def _is_node_values(expr: Expr) -> bool:
    return expr.is_call(VALUES) and expr.args[0].kind is Kind.NODE


def _compare_numbers(texts: pa.LargeStringArray, separator: str, sign: str, constant: Decimal) -> Mask:
    numbers, valid = Decimals.parse(texts, separator)
    if not valid.all():
        raise NotFastError
    at_least, at_most = numbers.at_least(constant), (-numbers).at_least(constant.copy_negate())
    equal = at_least & at_most
    return {"=": equal, "!=": ~equal, "<": ~at_least, "<=": at_most, ">": ~at_most, ">=": at_least}[sign]
