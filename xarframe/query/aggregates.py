"""Which parts of an expression range over the subtrees of later variables, and which only look as if they did."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from xarframe.query.terms.emptiness import NOTHING
from xarframe.query.terms.inlining import ONE, uses_focus
from xarframe.query.xpath.meaning import AGGREGATES, ARITHMETIC, DIVIDE, NUMBER_OR_NAN, NUMBERS, ROUND, VALUES
from xarframe.query.xpath.paths import is_positional, start_and_steps
from xarframe.query.xpath.syntax import Expr, Kind, Op, call

_ONE_FOR_ONE = (
    *(VALUES, NUMBERS, NUMBER_OR_NAN, DIVIDE, ROUND),
    *("data", "string", "distinct-values", "abs", "floor", "ceiling"),
)


class Later(NamedTuple):
    """The names of the variables that an aggregate can range over at some place, and of `all` that one can anywhere.

    They are in the order of `for`. `let` is the name of the one whose value this place is in.
    """

    here: tuple[str, ...]
    all: tuple[str, ...]
    let: str = ""

    @staticmethod
    def of(names: list[str]) -> "Later":
        return Later(tuple(names), tuple(names))

    def inside(self, expr: Expr, index: int) -> "Later":
        """In `$line ! ...` and `$line/(...)` there is just the one line. A `let` means the same everywhere."""
        if expr.args[index].let not in ("", self.let):
            return Later(self.all, self.all, expr.args[index].let)
        is_step = expr.is_form("!") or (expr.op is Op.PATH and expr.args[-1].op is not Op.STEP and len(expr.args) == 2)
        if is_step and index and expr.args[0].op is Op.VARIABLE and expr.args[0].name in self.here:
            return self._replace(here=self.here[self.here.index(expr.args[0].name) + 1 :])
        return self


def aggregated(expr: Expr) -> Expr | None:
    """What a call of an aggregate ranges over."""
    if expr.is_call(*AGGREGATES, "count", "exists", "empty") and expr.signature:  # not one that stands for a truth
        return expr.args[0]
    is_absence = expr.is_call("not") and expr.args[0].is_call("exists") and not expr.args[0].signature
    return expr.args[0].args[0] if is_absence and _narrowed_variable(expr.args[0].args[0]) else None


def aggregates_in(expr: Expr, later: Later) -> Iterator[Expr]:
    """The outermost parts that are aggregates over later variables, or would need to be."""
    subject = aggregated(expr := as_aggregate(expr, later))
    if (subject and names_outside_predicates(subject) & {*later.here}) or needs_all_subtrees(expr, later):
        yield expr
        return
    for index, arg in enumerate(expr.args):
        yield from aggregates_in(arg, later.inside(expr, index))


def as_aggregate(expr: Expr, later: Later) -> Expr:
    """`some` and `every` over a later variable as `exists`, and a local name for what one gives as that itself."""
    if not expr.is_form("some", "every", "let") or len(expr.binds) > 1 or uses_focus(expr.args[0]):
        return expr
    items, body = expr.args
    if expr.name == "let":
        subjects = filter(None, map(aggregated, body.walk()))
        is_aggregated = any(expr.binds[0] in names_outside_predicates(subject) for subject in subjects)
        is_needed = is_aggregated and names_outside_predicates(items) & {*later.here}
        return as_aggregate(body.substituted({expr.binds[0]: items}), later) if is_needed else expr
    if _narrowed_variable(items) not in later.here:
        return expr
    test = body if expr.name == "some" else call("not", Kind.BOOLEAN, body)
    hit = Expr(Op.FORM, "if", (test, ONE, NOTHING), glue=("if", "then", "else", ""), kind=Kind.NUMBER).written_as(expr)
    hits = replace(expr, name="for", args=(items, hit), glue=(f"for {expr.binds[0]} in", "return", ""), kind=hit.kind)
    return replace(call("exists" if expr.name == "some" else "empty", Kind.BOOLEAN, hits), signature=("item()*",))


def needs_all_subtrees(expr: Expr, later: Later) -> str | None:
    """The later variable that an expression takes for a sequence, though it is no aggregate and would see one item."""
    if (expr.op is Op.FILTER and is_positional(expr.args[1])) or expr.is_call("head", "tail", "subsequence"):
        name = _narrowed_variable(expr.args[0])
    elif expr.is_call("string-join") and is_one_per_row(expr.args[0]):
        name = next((name for name in reversed(later.here) if name in names_outside_predicates(expr.args[0])), None)
    else:
        name = None
    return name if name in later.here else None


def names_outside_predicates(expr: Expr) -> set[str]:
    if expr.op in (Op.VARIABLE, Op.STEP):
        return {expr.name} if expr.op is Op.VARIABLE else set()
    return {name for arg in expr.args[: 1 if expr.op is Op.FILTER else None] for name in names_outside_predicates(arg)}


def is_one_per_row(expr: Expr) -> bool:
    """Whether the expression gives at most one item, which comes from a variable or its attribute."""
    is_conversion = expr.is_call(*_ONE_FOR_ONE) or (expr.op is Op.CALL and expr.name.startswith("xs:"))
    if is_conversion or (expr.is_form(*ARITHMETIC) and expr.name != "to"):
        return any(map(is_one_per_row, expr.args))
    start, steps = start_and_steps(expr)
    return start.op in (Op.VARIABLE, Op.CONTEXT) and all(
        step.axis == "self" or (step.axis == "attribute" and "*" not in step.name) or is_one_per_row(step)
        for step in steps
    )


def _narrowed_variable(expr: Expr) -> str | None:
    """The name of `$line` or `$line[...]`."""
    start, steps = start_and_steps(expr)
    return start.name if start.op is Op.VARIABLE and all(step.axis == "self" for step in steps) else None
