"""Other ways to write parts of an expression, with the same answer. Whether one is faster is for a plan to say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xarframe.query.model import Variable
from xarframe.query.xpath.paths import start_and_steps
from xarframe.query.xpath.syntax import NAME_CHARACTER, Expr, Kind, Op

_POSITION = re.compile(r"\[\s*position\(\)\s*(?:=|eq)\s*(\d+|last\(\))\s*\]")
_PLAIN_PATTERN = re.compile(r"""(["'])(\^?)([\w ]+)(\$?)\1""")
_SEARCHES = {("", ""): "contains", ("^", ""): "starts-with", ("", "$"): "ends-with"}


class Rewrite(NamedTuple):
    """`new` can stand where the spec has `old`."""

    old: str
    new: str

    def applied(self, text: str) -> str:
        return _whole(self.old).sub(lambda _: self.new, text)


def rewrites_of(expr: Expr, variable: Variable) -> Iterator[Rewrite]:
    """For an expression that is read on the variable's subtrees. Outer parts come first."""
    for part in expr.walk():
        if part.place and (new := _rewritten(part) or _from_outer_variable(part, expr, variable)):
            yield Rewrite(part.text, new)


def _rewritten(part: Expr) -> str | None:
    args = part.args
    if part.is_form("some", "every", "for", "let") and len(args) == 2 and args[0].kind is Kind.NODE:
        return _without_variable(part.name, part.binds[0], *args)
    if part.op in (Op.PATH, Op.FILTER) and _POSITION.search(part.text) and not _has_text(part, "position"):
        return _POSITION.sub(r"[\1]", part.text)
    if part.is_call("head") and args[0].kind is Kind.NODE:
        return f"{args[0].text}[1]" if _is_one_step(args[0]) else f"({args[0].text})[1]"
    if part.op is Op.FILTER and _is_one_step(args[0]) and args[1].op is Op.LITERAL:
        return f"{args[0].text[1:-1]}[{args[1].text}]" if re.fullmatch(r"\(\$[^()]*\)", args[0].text) else None
    if part.is_call("exists") and args[0].is_form("|", "union", ",") and args[0].kind is Kind.NODE:
        is_written = part.text != args[0].text  # and so gives a truth wherever it stands
        return f"({' or '.join(f'exists({arg.text})' for arg in args[0].args)})" if is_written else None
    if part.is_form("=") and args[1].is_form(",") and all(arg.op is Op.LITERAL for arg in args[1].args):
        return f"({' or '.join(f'{_operand(args[0])} = {arg.text}' for arg in args[1].args)})"
    if part.is_call("normalize-space") and args[0].args and args[0].args[0].kind is Kind.NODE:
        return f"string({args[0].text})" if args[0].kind is Kind.UNTYPED else None
    if part.is_call("matches") and len(args) == 2 and (plain := _PLAIN_PATTERN.fullmatch(args[1].text)):
        search = _SEARCHES.get((plain[2], plain[4]))
        return search and f"{search}({args[0].text}, {plain[1]}{plain[3]}{plain[1]})"
    return None


def _without_variable(keyword: str, name: str, nodes: Expr, body: Expr) -> str | None:
    uses = [use for use in body.references() if use.name == name]
    in_focus = list(body.in_focus())
    if not uses or any(part.op is Op.CONTEXT or part.is_call("position", "last") for part in in_focus):
        return None
    written = _whole(uses[0].text)
    if not len(uses) == len(written.findall(body.text)) == sum(part.name == name for part in in_focus):
        return None
    path = _operand(nodes)
    if keyword == "let":
        return f"({written.sub(lambda _: path, body.text)})"
    relative = written.sub(".", re.sub(rf"{re.escape(uses[0].text)}/(?=[@\w*])", "", body.text))
    if keyword == "for":
        return f"{path} ! ({relative})" if body.kind is not Kind.NODE else None
    if body.kind is not Kind.BOOLEAN:
        return None
    return f"exists({path}[{relative}])" if keyword == "some" else f"empty({path}[not({relative})])"


def _from_outer_variable(part: Expr, whole: Expr, variable: Variable) -> str | None:
    """`$line/..` as `$order`, as long as the expression is still read on each `$line`."""
    up, (start, steps) = f"{variable.name}/..", start_and_steps(variable.path)
    is_child = start.op is Op.VARIABLE and [step.axis for step in steps] == ["child"]
    if not (is_child and part.op is Op.PATH and part.text.startswith(f"{up}/")):
        return None
    still_mentions = len(_whole(variable.name).findall(whole.text)) > whole.text.count(up)
    return start.name + part.text.removeprefix(up) if still_mentions else None


def _is_one_step(path: Expr) -> bool:
    """Whether it leads to the children of one node, so that a position in its step is one in all that it gives."""
    start, steps = start_and_steps(path)
    is_one_node = start.op is Op.VARIABLE and start.name == start.text  # a local variable is renamed
    return is_one_node and [step.axis for step in steps] == ["child"] and _operand(path) == path.text


def _has_text(expr: Expr, word: str) -> bool:
    return any(part.op is Op.LITERAL and word in part.name for part in expr.walk())


def _operand(expr: Expr) -> str:
    """Its text, in brackets if an operator could take it apart."""
    while expr.args and expr.args[0].text == expr.text:  # a call that the user did not write
        expr = expr.args[0]
    is_closed = expr.op in (Op.VARIABLE, Op.CONTEXT) or (expr.op is Op.PATH and "|" not in expr.args[-1].name)
    return expr.text if is_closed else f"({expr.text})"


def _whole(text: str) -> re.Pattern[str]:
    """Matches the text, but not as the start of a longer name."""
    return re.compile(rf"{re.escape(text)}(?!(?<={NAME_CHARACTER}){NAME_CHARACTER})")
