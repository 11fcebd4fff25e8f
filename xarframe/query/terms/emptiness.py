"""What is left of an expression where a variable is empty."""

from collections.abc import Set
from dataclasses import replace

from xarframe.query.xpath.meaning import (
    ARITHMETIC,
    DIVIDE,
    INTEGER_DIVIDE,
    MODULO,
    NUMBER_OR_NAN,
    NUMBERS,
    ROUND,
    SIGNS,
    VALUES,
)
from xarframe.query.xpath.syntax import Expr, Kind, Op

NOTHING = Expr(Op.FORM, "(", glue=("()",))
FALSE = Expr(Op.CALL, "false", kind=Kind.BOOLEAN)
BLANK = Expr(Op.LITERAL, '""', kind=Kind.TEXT)

# Any other function is evaluated, so these lists only spare work.
_NEED_ALL_OPERANDS = (*ARITHMETIC, "eq", "ne", "lt", "le", "gt", "ge", "is", "<<", ">>", DIVIDE, INTEGER_DIVIDE, MODULO)
_NEED_THE_FIRST = (
    *("!", "for", VALUES, NUMBERS, NUMBER_OR_NAN, ROUND, "data", "abs", "floor", "ceiling", "min", "max", "avg"),
    *("distinct-values", "tokenize", "head", "tail", "reverse", "format-date", "format-dateTime", "format-time"),
)
_KEEP_BLANK = (
    *("string", "lower-case", "upper-case", "normalize-space", "translate", "replace", "name", "local-name"),
    *("substring", "substring-before", "substring-after", "string-join"),
)


def emptied(expr: Expr, names: Set[str]) -> Expr:
    if not expr.variables() & names:
        return expr
    if expr.op is Op.VARIABLE:
        return NOTHING
    args = [emptied(arg, names - {*expr.bound_in(n)}) for n, arg in enumerate(expr.args)]
    if expr.op is Op.STEP:
        return NOTHING if FALSE in args else expr.with_args(*args)
    if (expr.is_form(*SIGNS) or expr.is_call("exists")) and NOTHING in args:
        return FALSE
    if expr.is_form("and") and FALSE in args:
        return FALSE
    if expr.is_form(",") and NOTHING in args:
        rest = [arg for arg in args if arg != NOTHING]
        return replace(expr, args=tuple(rest), glue=("", *[","] * (len(rest) - 1), "")) if rest else NOTHING
    if expr.name in ("concat", "||"):
        args = [BLANK if arg == NOTHING else arg for arg in args]
        return BLANK if {*args} == {BLANK} else expr.with_args(*args)
    is_conversion = expr.op is Op.CALL and (expr.name.startswith("xs:") or "-from-" in expr.name)
    needs_the_first = expr.op is Op.FILTER or expr.name in _NEED_THE_FIRST or is_conversion
    needs_all = expr.op is Op.PATH or expr.name in _NEED_ALL_OPERANDS
    if (needs_the_first and args[0] == NOTHING) or (needs_all and NOTHING in args):
        return NOTHING
    if expr.name in _KEEP_BLANK and args[0] in (NOTHING, BLANK):
        return BLANK
    return expr.with_args(*args)
