"""Compares whole columns with a constant, which is what most predicates and conditions do."""

from collections.abc import Callable
from decimal import Decimal

import pyarrow as pa

from xarframe.columns.arrays import Mask, text_scalar, to_numpy
from xarframe.columns.decimals import Decimals
from xarframe.expressions.columnar import ON_TEXTS, compared, constant
from xarframe.expressions.failures import NotFastError
from xarframe.query.xpath.meaning import MIRRORED, NUMBERS, VALUES
from xarframe.query.xpath.syntax import Expr, Kind, Op

TextTest = Callable[[pa.LargeStringArray], Mask]


def constant_comparison(expr: Expr, separator: str) -> tuple[Expr, TextTest] | None:
    """For `values = constant` and the like: the values, and the test that one of them must pass."""
    if not expr.is_form(*MIRRORED):
        return None
    sign, (subject, other) = expr.name, expr.args
    if subject.op is Op.LITERAL:
        sign, subject, other = MIRRORED[sign], other, subject
    fixed = constant(other)
    if isinstance(fixed, str) and _is_node_values(subject):
        return subject, lambda texts: to_numpy(ON_TEXTS[sign](texts, text_scalar(fixed)))
    if isinstance(fixed, Decimal) and subject.is_call(NUMBERS) and _is_node_values(subject.args[0]):
        return subject.args[0], lambda texts: _compare_numbers(texts, separator, sign, fixed)
    return None


def _is_node_values(expr: Expr) -> bool:
    return expr.is_call(VALUES) and expr.args[0].kind is Kind.NODE


def _compare_numbers(texts: pa.LargeStringArray, separator: str, sign: str, bound: Decimal) -> Mask:
    numbers, valid = Decimals.parse(texts, separator)
    if not valid.all():
        raise NotFastError
    return compared(sign, numbers, Decimals.of([bound]))
