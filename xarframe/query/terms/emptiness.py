"""What is left of an expression where a variable is empty."""

from collections.abc import Set

from xarframe.query.xpath.meaning import (
    ARITHMETIC,
    DIVIDE,
    INTEGER_DIVIDE,
    MODULO,
    NUMBER_OR_NAN,
    NUMBERS,
    ROUND,
    VALUES,
)
from xarframe.query.xpath.syntax import Expr, Kind, Op

NOTHING = Expr(Op.FORM, "(", glue=("()",))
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
        return expr.with_args(*args)
    is_conversion = expr.op is Op.CALL and (expr.name.startswith("xs:") or "-from-" in expr.name)
    needs_the_first = expr.op in (Op.PATH, Op.FILTER) or expr.name in _NEED_THE_FIRST or is_conversion
    if (needs_the_first and args[0] == NOTHING) or (expr.name in _NEED_ALL_OPERANDS and NOTHING in args):
        return NOTHING
    if expr.name in _KEEP_BLANK and args[0] in (NOTHING, BLANK):
        return BLANK
    return expr.with_args(*args)
