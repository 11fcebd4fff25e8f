"""Other ways to write parts of an expression, with the same answer. Whether one is faster is for a plan to say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xarframe.query.xpath.syntax import Expr, Kind, with_text_replaced

_PLAIN_PATTERN = re.compile(r"""(["'])(\^?)([\w ]+)(\$?)\1""")
_SEARCHES = {("", ""): "contains", ("^", ""): "starts-with", ("", "$"): "ends-with"}


class Rewrite(NamedTuple):
    """`new` can stand where the spec has `old`."""

    old: str
    new: str

    def applied(self, text: str) -> str:
        return with_text_replaced(text, self.old, self.new)


def rewrites_of(expr: Expr) -> Iterator[Rewrite]:
    """Outer parts come first."""
    for part in expr.walk():
        if part.place and (new := _rewritten(part)):
            yield Rewrite(part.text, new)


def _rewritten(part: Expr) -> str | None:
    args = part.args
    if part.is_call("exists") and args[0].is_form("|", "union", ",") and args[0].kind is Kind.NODE:
        is_written = part.text != args[0].text  # and so gives a truth wherever it stands
        return f"({' or '.join(f'exists({arg.text})' for arg in args[0].args)})" if is_written else None
    if part.is_call("normalize-space") and args[0].args and args[0].args[0].kind is Kind.NODE:
        return f"string({args[0].text})" if args[0].kind is Kind.UNTYPED else None
    if part.is_call("matches") and len(args) == 2 and (plain := _PLAIN_PATTERN.fullmatch(args[1].text)):
        search = _SEARCHES.get((plain[2], plain[4]))
        return search and f"{search}({args[0].text}, {plain[1]}{plain[3]}{plain[1]})"
    return None
