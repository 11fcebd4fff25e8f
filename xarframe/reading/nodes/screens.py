"""Tells on whole columns which values surely pass the usual tests of one value. The evaluator judges the rest."""

import re
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Mask, to_numpy, to_texts
from xarframe.columns.decimals import Decimals
from xarframe.expressions.column_values import Numbers
from xarframe.expressions.columnar import constant, holds
from xarframe.query.xpath.meaning import NUMBERS, SIGNS
from xarframe.query.xpath.syntax import Expr, Op

_MONTH_AND_DAY = r"((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DAY, _TIME = rf"[1-9]\d{{3}}-{_MONTH_AND_DAY}", r"([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{1,9})?"
_ZONE = r"(Z|[+-](0\d|1[0-3]):[0-5]\d)?"
_TYPES = {
    "xs:integer": r"[+-]?\d{1,100}",
    "xs:decimal": r"[+-]?\d{1,100}(\.\d{1,100})?",
    "xs:boolean": "true|false|0|1",
    "xs:date": _DAY + _ZONE,
    "xs:dateTime": f"{_DAY}T{_TIME}{_ZONE}",
    "xs:time": _TIME + _ZONE,
}
# On printable ASCII, these parts of a pattern mean the same to XPath and to RE2.
_COMMON_PATTERN = re.compile(r"(\\[dsS.+*?()\[\]{}|^$\\-]|\[\^?(\\[d.+*?()|^$-]|[\w ,:/@#%.+-])+\]|[ -Z^-~])*", re.A)


class Screen:
    """The expressions call the value `$_0`."""

    def __init__(self, texts: pa.LargeStringArray, separator: str) -> None:
        self._texts, self._separator = texts, separator

    def passes(self, test: Expr) -> Mask:
        if test.is_form("and"):
            return self.passes(test.args[0]) & self.passes(test.args[1])
        subject, constants = test.args[0] if test.args else test, _constants(test.args[-1]) if test.args else []
        are_texts = bool(constants) and all(isinstance(one, str) for one in constants)
        if subject.op is Op.VARIABLE:
            if test.is_form("castable") and (pattern := _TYPES.get(test.glue[-1].split()[-1])):
                return self._matching(f"^({pattern})$")
            if test.is_form("=") and are_texts:
                return to_numpy(pc.is_in(self._texts, to_texts([*map(str, constants)])))
            if test.is_call("matches") and len(test.args) == 2 and are_texts:
                with suppress(pa.ArrowInvalid):
                    if _COMMON_PATTERN.fullmatch(pattern := str(constants[0])) and "(?" not in pattern:
                        return np.asarray(self._matching(pattern) & to_numpy(pc.ascii_is_printable(self._texts)))
        elif test.is_form(*SIGNS) and subject.is_call(NUMBERS) and subject.args[0].op is Op.VARIABLE:
            bounds = (Numbers(Decimals.of([one]), np.ones(1, bool)) for one in constants if isinstance(one, Decimal))
            return np.asarray(
                self._numbers.present & np.any([holds(SIGNS[test.name], self._numbers, b) for b in bounds], 0)
            )
        return np.zeros(len(self._texts), bool)

    @cached_property
    def _numbers(self) -> Numbers:
        return Numbers(*Decimals.parse(self._texts, self._separator))

    def _matching(self, pattern: str) -> Mask:
        return to_numpy(pc.match_substring_regex(self._texts, pattern))


def _constants(expr: Expr) -> list[str | Decimal]:
    """Nothing, unless the expression is a list of constants of one type."""
    if expr.is_form(","):
        parts = list(map(_constants, expr.args))
        return [one for part in parts for one in part] if all(parts) and len({type(p[0]) for p in parts}) == 1 else []
    if expr.is_form("-") and len(expr.args) == 1 and isinstance(number := constant(expr.args[0]), Decimal):
        return [number.copy_negate()]
    return [] if (fixed := constant(expr)) is None else [fixed]
