"""Keeps the variables that an expression declares apart from all others."""

import re
from collections.abc import Mapping
from dataclasses import replace

from xarframe.query.xpath.parser import parse
from xarframe.query.xpath.syntax import NAME, Expr, Op

_MOST_PARAMETERS = 10_000  # beyond the limit on an expression's parts


def with_local_names(expr: Expr, renamed: Mapping[str, str] | None = None, depth: int = 0) -> Expr:
    """With the variables of `for`, `let`, `some`, `every` and functions numbered by their depth.

    Then none of them hides another, or a variable in a part that is put in later.
    """
    renamed = dict(renamed or {})
    if expr.op is Op.VARIABLE:
        return replace(expr, name=renamed.get(expr.name, expr.name))
    names = [f"$local.{depth + n}.{name[1:].replace(':', '.')}" for n, name in enumerate(expr.binds)]
    args = [
        with_local_names(arg, renamed | dict(zip(expr.bound_in(n), names, strict=False)), depth + len(names))
        for n, arg in enumerate(expr.args)
    ]
    if not names:
        return expr.with_args(*args)
    unused = iter(names)
    declaration = re.compile(rf"\(:.*?:\)|(\$\s*{NAME}(?::{NAME})?)", re.DOTALL)
    glue = [declaration.sub(lambda found: next(unused, "") if found[1] else " ", text) for text in expr.glue]
    return replace(expr, args=tuple(args), glue=tuple(glue), binds=tuple(names))


def as_inline_function(expr: Expr) -> Expr:
    """`f#1` and `f(?, 2)` as functions that call `f`, so that it means there what it means anywhere else."""
    if expr.is_form("#"):
        name, _, arity = expr.glue[0].rpartition("#")
        parameters = [f"$local.{n}" for n in range(min(int(arity), _MOST_PARAMETERS))]
        body = parse(f"{name}({', '.join(parameters)})", expr.place).written_as(expr)
    else:
        gaps = {n: f"$local.{n}" for n, arg in enumerate(expr.args) if arg.op is Op.LITERAL and arg.name == "?"}
        if not gaps:
            return expr
        parameters = list(gaps.values())
        body = expr.with_args(*(Expr(Op.VARIABLE, gaps[n]) if n in gaps else arg for n, arg in enumerate(expr.args)))
    glue = (f"function({', '.join(parameters)}) {{", "}")
    return Expr(Op.FORM, "function", (body,), glue=glue, binds=tuple(parameters)).written_as(expr)
