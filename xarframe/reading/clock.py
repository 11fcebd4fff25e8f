"""Gives a query one instant for its whole run, in every worker."""

from dataclasses import fields, is_dataclass, replace
from datetime import datetime
from typing import Any

from xarframe.query.model import Query
from xarframe.query.syntax import Expr, Kind, Op

_CLOCK = ("current-dateTime", "current-date", "current-time")


def reads_clock(expr: Expr) -> bool:
    """Random numbers do too, unless they have a seed."""
    return any(part.is_call(*_CLOCK) or _lacks_seed(part) for part in expr.walk())


def at_instant(query: Query, now: datetime) -> Query:
    """The query with the instant as an argument of each call that needs it."""
    instant = Expr(Op.LITERAL, f'"{now.isoformat()}"', kind=Kind.TEXT)

    def fixed(part: Any) -> Any:
        if isinstance(part, Expr):
            if _lacks_seed(part):
                return part.with_args(Expr(Op.CALL, _CLOCK[0], (instant,), kind=Kind.OTHER_ATOM))
            return part.with_args(instant) if part.is_call(*_CLOCK) else part.with_args(*map(fixed, part.args))
        if isinstance(part, dict):
            return {key: fixed(value) for key, value in part.items()}
        if type(part) in (tuple, frozenset):
            return type(part)(map(fixed, part))
        if is_dataclass(part) and not isinstance(part, type) and part.__module__ == Query.__module__:
            return replace(part, **{field.name: fixed(getattr(part, field.name)) for field in fields(part)})
        return part

    timeless: Query = fixed(query)
    return timeless


def _lacks_seed(part: Expr) -> bool:
    return part.is_call("random-number-generator") and not part.args
