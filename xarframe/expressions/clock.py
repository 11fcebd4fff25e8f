"""Gives a query one instant for its whole run, in every worker."""

from datetime import datetime

from xarframe.query.model import Query
from xarframe.query.xpath.syntax import Expr, Kind, Op

_NOW = "current-dateTime"  # query/xpath/meaning.py derives the date and the time from it


def reads_clock(expr: Expr) -> bool:
    """Random numbers do too, unless they have a seed."""
    return any(part.is_call(_NOW) or part.is_form(_NOW) or _lacks_seed(part) for part in expr.walk())


def at_instant(query: Query, now: datetime) -> Query:
    """The query with a constant in place of the clock. By its name, `reads_clock` still knows it."""
    instant = Expr(Op.FORM, _NOW, glue=(f'xs:dateTime("{now.isoformat()}")',), kind=Kind.OTHER_ATOM)

    def fixed(part: Expr) -> Expr:
        if _lacks_seed(part):
            return part.with_args(instant)
        return instant.written_as(part) if part.is_call(_NOW) else part.with_args(*map(fixed, part.args))

    return query.with_each(Expr, fixed)


def _lacks_seed(part: Expr) -> bool:
    return part.is_call("random-number-generator") and not part.args
