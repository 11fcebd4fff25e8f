"""Tests for one part of a packed text, as XPath 1.0 cannot split it."""

import re
from itertools import product

from xarframe.plugin.exporting import Expr, Kind, Op
from xarframe_queries.refusals import InexpressibleError
from xarframe_queries.schematron.focus import Focus
from xarframe_queries.schematron.values import Value, facing, spellings, text
from xarframe_queries.schematron.xpath import all_of, any_of, literal

_WHITE_SPACE = (r"\s+", r"\s", " +")


def token_separator(tokenize: Expr) -> str:
    """The one character at which a call of tokenize() cuts."""
    if len(tokenize.args) == 1:
        return " "
    if len(tokenize.args) == 2 and (tokenize.args[1].op, tokenize.args[1].kind) == (Op.LITERAL, Kind.TEXT):
        pattern = tokenize.args[1].literal_text()
        if pattern in _WHITE_SPACE or re.fullmatch(r"[^\w\\.^$*+?()[\]{}|]|_|\\[\\.^$*+?()[\]{}|-]", pattern):
            return " " if pattern in _WHITE_SPACE else pattern[-1]
    raise InexpressibleError(tokenize, "XPath 1.0 has no regular expressions. Cut at one character, or use `split`.")


def wrapped(packed: str, separators: list[str]) -> tuple[str, str]:
    """The text with one separator throughout and at both ends, and that separator."""
    separator = " " if " " in separators else separators[0]
    others = "".join(dict.fromkeys(other for other in separators if other != separator))
    if others and max(map(len, separators)) > 1:
        raise InexpressibleError("`split`", "XPath 1.0 can cut at several separators only if each is one character.")
    if others:
        packed = f"translate({packed}, {literal(others)}, {literal(separator * len(others))})"
    return f"concat({literal(separator)}, {packed}, {literal(separator)})", separator


def has_part(packed: Value, separators: list[str], part: str, focus: Focus) -> str:
    """Whether `split` cuts this constant from a clean text."""
    tests = []
    for spelling in spellings(part):
        whole, separator = wrapped(text(packed, focus, spelling + "".join(separators)), separators)
        tests += [f"contains({whole}, {facing(packed, a + spelling + z)})" for a, z in _edges(separator)]
    return any_of(*tests)


def has_token(packed: str, tokenize: Expr, token: str, trims: bool) -> str:
    """Whether tokenize() cuts the token, which is not empty, from a text. A join `trims` the tokens."""
    whole, separator = wrapped(packed, [token_separator(tokenize)])
    edges = _edges(separator) if trims else [(separator, separator)]
    searches = (f"contains({whole}, concat({literal(a)}, {token}, {literal(z)}))" for a, z in edges)
    return all_of(any_of(*searches), f"{token} != ''", f"not(contains({token}, {literal(separator)}))")


def _edges(separator: str) -> list[tuple[str, str]]:
    """What may stand before and after a part of a clean text: the separator, with or without a space."""
    openings = [separator, separator + " "][: 2 - separator.endswith(" ")]
    closings = [separator, " " + separator][: 2 - separator.startswith(" ")]
    return list(product(openings, closings))


def overlaps(separator: str) -> list[str]:
    """The texts in which two of this separator share characters, as ::: for ::."""
    return [separator + separator[size:] for size in range(1, len(separator)) if separator.endswith(separator[:size])]
