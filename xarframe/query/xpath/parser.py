"""Turns the text of an expression into a tree.

elementpath reads all but bare paths, whose steps may test one attribute. Most specs have only those, and loading it
takes a quarter of a small job's time.
"""

import re
from dataclasses import replace
from functools import cache

from xarframe.errors import Place
from xarframe.query.xpath.syntax import ANY_DEPTH, CONTEXT, ROOT, Expr, Kind, Op

_NAME = r"[A-Za-z_][A-Za-z0-9_.\-]*"
_KEY = rf"""\[(@{_NAME}) ?= ?("[A-Za-z0-9_:.\- ]*"|'[A-Za-z0-9_:.\- ]*')\]"""  # as in tag[@k = "name"]
_BARE_STEP = re.compile(rf"(//?)(@?)(\*|{_NAME}(?::{_NAME})?)(?:{_KEY})?")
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

    def stepped(axis: str, name: str, predicates: tuple[Expr, ...], start: int, end: int) -> Expr:
        return written(Expr(Op.PATH, args=(CONTEXT, Expr(Op.STEP, name, predicates, axis, kind=Kind.NODE))), start, end)

    def key_test(match: re.Match[str]) -> Expr:
        literal = written(Expr(Op.LITERAL, match[5], kind=Kind.TEXT), *match.span(5))
        sides = stepped("attribute", match[4][1:], (), *match.span(4)), literal
        return written(Expr(Op.FORM, "=", sides, glue=("", "=", "")), match.start(4), match.end(5))

    path = written(Expr(Op.VARIABLE, variable), 0, len(variable)) if variable else ROOT
    for match in _BARE_STEP.finditer(source):
        predicates = (key_test(match),) if match[4] else ()
        last = stepped("attribute" if match[2] else "child", match[3], predicates, match.start(2), match.end())
        path = written(Expr(Op.PATH, args=(path, *[ANY_DEPTH] * (match[1] == "//"), last)), 0, match.end())
    return path
