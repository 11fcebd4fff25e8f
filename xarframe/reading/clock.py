"""Gives a query one instant for its whole run, in every worker."""

from dataclasses import fields, is_dataclass, replace
from datetime import datetime
from typing import Any

from xarframe.query.model import Query
from xarframe.query.syntax import Expr, Kind, Op

_NOW = "current-dateTime"  # query/meaning.py derives the date and the time from it


def reads_clock(expr: Expr) -> bool:
    """Random numbers do too, unless they have a seed."""
    return any(part.is_call(_NOW) or part.is_form(_NOW) or _lacks_seed(part) for part in expr.walk())


def at_instant(query: Query, now: datetime) -> Query:
    """The query with a constant in place of the clock. By its name, `reads_clock` still knows it."""
    instant = Expr(Op.FORM, _NOW, glue=(f'xs:dateTime("{now.isoformat()}")',), kind=Kind.OTHER_ATOM)

    def fixed(part: Any) -> Any:
        if isinstance(part, Expr):
            if _lacks_seed(part):
                return part.with_args(instant)
            return instant.written_as(part) if part.is_call(_NOW) else part.with_args(*map(fixed, part.args))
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
