"""Turns the text of an expression into a tree.

elementpath reads all but bare paths. Most specs have only those, and loading it takes a quarter of a small job's time.
"""

import re
from dataclasses import replace
from functools import cache

from xarframe.errors import Place
from xarframe.query.xpath.syntax import ANY_DEPTH, CONTEXT, ROOT, Expr, Kind, Op

_NAME = r"[A-Za-z_][A-Za-z0-9_.\-]*"
_BARE_STEP = re.compile(rf"(//?)(@?)(\*|{_NAME}(?::{_NAME})?)")
_BARE_PATH = re.compile(rf"(\${_NAME})?(?:{_BARE_STEP.pattern}){{1,20}}")
_MOST_PARTS = 2_000
_DEEPEST = 80


def parse(source: str, place: Place | None = None) -> Expr:
    if bare := _BARE_PATH.fullmatch(source):
        return _bare_path(source, bare[1], place)
    from xarframe.query.xpath.grammar import parse_xpath

    return within_limits(parse_xpath(source, place))


def within_limits(expr: Expr) -> Expr:
    level, size = [expr], 0
    for _ in range(_DEEPEST):
        level = [arg for part in level for arg in part.args]
        size += len(level)
        if size > _MOST_PARTS:
            break
    if level:
        raise expr.error(f"this expression has more than {_MOST_PARTS} parts or {_DEEPEST} levels")
    return expr


def fill(template: str, *parts: Expr) -> Expr:
    return _template(template).filled(*parts)


@cache
def _template(source: str) -> Expr:
    return parse(source)


def _bare_path(source: str, variable: str | None, place: Place | None) -> Expr:
    def written(expr: Expr, start: int, end: int) -> Expr:
        return replace(expr, text=source[start:end], place=place and place.narrowed(start, end - start))

    path = written(Expr(Op.VARIABLE, variable), 0, len(variable)) if variable else ROOT
    for match in _BARE_STEP.finditer(source):
        step = Expr(Op.STEP, match[3], axis="attribute" if match[2] else "child", kind=Kind.NODE)
        last = written(Expr(Op.PATH, args=(CONTEXT, step)), match.start(2), match.end())
        path = written(Expr(Op.PATH, args=(path, *[ANY_DEPTH] * (match[1] == "//"), last)), 0, match.end())
    return path
