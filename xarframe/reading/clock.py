"""Gives a query one instant for its whole run, in every worker."""

import re
from dataclasses import fields, is_dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from xarframe.query.model import Query
from xarframe.query.reach import CLOCK
from xarframe.query.syntax import Expr, Op

_NAME = re.compile(rf"(?:Q\{{.*\}}|fn:)?({'|'.join(CLOCK)})(?:\s*#\s*0)?")


def reads_clock(expr: Expr) -> bool:
    return any(map(_clock_function, expr.walk()))


def at_instant(query: Query, now: datetime) -> Query:
    """The query with constants for what it asks of the clock. `now` must have a time zone."""
    instant, offset = f'xs:dateTime("{now.isoformat()}")', now.utcoffset() or timedelta()
    zone = f'xs:dayTimeDuration("{"-" * (offset.days < 0)}PT{abs(offset).seconds}S")'
    day, time = f'xs:date("{now.date()}{now.isoformat()[-6:]}")', f'xs:time("{now.timetz().isoformat()}")'
    constants = dict(zip(CLOCK, (instant, day, time, zone, f'random-number-generator("{now}")'), strict=True))

    def fixed(part: Any) -> Any:
        if isinstance(part, Expr):
            if not (name := _clock_function(part)):
                return part.with_args(*map(fixed, part.args)) if reads_clock(part) else part
            source = f"function() {{ {constants[name]} }}" if part.is_form("#") else constants[name]
            return replace(part, op=Op.FORM, name=name, glue=(source,))  # by its name, the cache still knows it
        if isinstance(part, dict):
            return {key: fixed(value) for key, value in part.items()}
        if type(part) in (tuple, frozenset):
            return type(part)(map(fixed, part))
        if is_dataclass(part) and type(part).__module__ == Query.__module__:
            return replace(part, **{field.name: fixed(getattr(part, field.name)) for field in fields(part)})  # type: ignore[type-var]
        return part

    timeless: Query = fixed(query)
    return timeless


def _clock_function(part: Expr) -> str:
    if part.args or part.op not in (Op.CALL, Op.FORM):
        return ""
    match = _NAME.fullmatch(part.glue[0] if part.is_form("#") else part.name)
    return match[1] if match else ""
