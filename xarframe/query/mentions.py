"""The paths that an expression mentions, each as a variable that ranges over its nodes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from xarframe.query.model import ColumnRequest, Variable
from xarframe.query.xpath.meaning import VALUES
from xarframe.query.xpath.paths import start_and_steps
from xarframe.query.xpath.syntax import Expr, Kind, Op

Verdict = tuple[int, str] | None  # a rank, the lowest for what matters most, and the text to show


class Mention(NamedTuple):
    """`is_read` says that the expression reads the nodes' values."""

    nodes: Variable
    is_in_predicate: bool
    is_read: bool


class Shown(NamedTuple):
    """Nodes for an excerpt. The `verdict` on a node's value says whether and how it is shown."""

    nodes: Variable
    is_read: bool
    verdict: Callable[[str], Verdict]


def mentions_of(request: ColumnRequest) -> Iterator[Mention]:
    variables = {variable.name: variable for variable in request.variable.lineage()}

    def visit(expr: Expr, focus: Expr | None, is_read: bool) -> Iterator[Mention]:
        start, steps = start_and_steps(expr)
        if start.op is Op.CONTEXT and focus:
            start, before = start_and_steps(focus)
        else:
            before = ()
        if start.op is Op.VARIABLE and start.name in variables and all(step.op is Op.STEP for step in steps):
            outer, path = variables[start.name], Expr(Op.PATH, args=(start, *before, *steps), kind=Kind.NODE)
            if outer.path.kind is Kind.NODE and path.variables() <= {variable.name for variable in outer.lineage()}:
                nodes = Variable("$xarframe-node", path, outer, outer.origin) if len(path.args) > 1 else outer
                yield Mention(nodes, focus is not None, is_read)
            for index, step in enumerate(steps):
                # Without the predicates, since an exception to a rule is where they fail.
                reached = path.with_args(start, *before, *(step.with_args() for step in steps[: index + 1]))
                for predicate in step.args:
                    yield from visit(predicate, reached, False)
            return
        for index, arg in enumerate(expr.args):
            if expr.shares_focus(index) and not {*expr.bound_in(index)} & {*variables}:
                yield from visit(arg, focus, is_read or expr.is_call(VALUES))

    return visit(request.expr, None, False)


def literals_of(request: ColumnRequest) -> set[str]:
    literals = (part for part in request.expr.walk() if part.op is Op.LITERAL)
    return {part.literal_text() if part.name[0] in "'\"" else part.name for part in literals}
