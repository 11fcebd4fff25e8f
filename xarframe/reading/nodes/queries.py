"""Paths, and expressions on the nodes of a path, as they are written in a file of a plugin's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from zlib import crc32

from xarframe.errors import Place, quoted
from xarframe.query.model import ColumnRequest, Role, Variable
from xarframe.query.xpath.bindings import with_local_names
from xarframe.query.xpath.meaning import VALUES, interpret, truth, values
from xarframe.query.xpath.parser import parse
from xarframe.query.xpath.paths import start_and_steps
from xarframe.query.xpath.syntax import CONTEXT, ROOT, Expr, Kind, Op, placeholder
from xarframe.reading.nodes.paths import are_plain

_NODE = Expr(Op.VARIABLE, "$xarframe-node", kind=Kind.NODE)


@dataclass(frozen=True)
class Selector:
    """A path from the root to documents, elements or attributes."""

    path: Expr

    @staticmethod
    def of(text: str, place: Place | None = None) -> "Selector":
        path = _read(text, place)
        start, steps = start_and_steps(path)
        if start == CONTEXT and steps:
            raise path.error(f"{quoted(text)} does not start at the root", f"Did you mean //{text.lstrip('./')}?")
        if start != ROOT or any(step.op is not Op.STEP for step in steps) or _ends_in_no_name(steps):
            raise path.error("this must be a path to elements or attributes, such as /shop/order")
        return Selector(replace(path, text=text))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """A tree is hashed anew each time, and a text differently in each process."""
        return crc32(self.path.xpath().encode())

    @property
    def text(self) -> str:
        return self.path.text

    @property
    def steps(self) -> tuple[Expr, ...]:
        return start_and_steps(self.path)[1]

    @cached_property
    def is_plain(self) -> bool:
        return are_plain(self.steps)

    @property
    def variable(self) -> Variable:
        return Variable(_NODE.name, self.path)

    def condition(self, text: str, place: Place | None = None) -> "Expression":
        return Expression(self, replace(truth(_read(text, place)), text=text), is_condition=True)

    def values(self, text: str | Expr, place: Place | None = None) -> "Expression":
        """`text` may also be a part of another expression on this selector."""
        expr = _read(text, place) if isinstance(text, str) else text
        return Expression(self, replace(values(expr), text=text if isinstance(text, str) else expr.text))


@dataclass(frozen=True)
class Expression:
    """XPath in which `.` is a node of the selector. It means what it would in a spec."""

    selector: Selector
    expr: Expr
    is_condition: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return crc32(self.expr.xpath().encode(), hash(self.selector))

    @property
    def text(self) -> str:
        return self.expr.text

    @cached_property
    def request(self) -> ColumnRequest:
        role = Role.TRUTH if self.is_condition else Role.VALUES
        return ColumnRequest(self.selector.variable, _in_focus(self.expr, CONTEXT, _NODE), role)

    @cached_property
    def on_own_value(self) -> Expr | None:
        """The expression with `$_0` for the node's value, if it reads nothing else."""
        expr = _in_focus(self.expr, values(replace(CONTEXT, kind=Kind.NODE)), placeholder(0, Kind.UNTYPED))
        return None if any(part.kind is Kind.NODE for part in expr.walk()) else expr

    def paths(self) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
        """The paths from `.` that it reads, from left to right, each with the plain steps that it starts with."""

        def found(part: Expr) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
            start, steps = start_and_steps(part)
            if start == CONTEXT:
                bare = tuple(step.with_args() if step.op is Op.STEP else step for step in steps)
                yield part, next(bare[:size] for size in range(len(bare), -1, -1) if are_plain(bare[:size]))
            else:
                for index, arg in enumerate(part.args):
                    yield from found(arg) if part.shares_focus(index) else ()

        return found(self.expr)

    @cached_property
    def plain_steps(self) -> tuple[Expr, ...] | None:
        """Its steps, if all that it gives are the values on a plain path."""
        start, steps = start_and_steps(self.expr.args[0]) if self.expr.is_call(VALUES) else (ROOT, ())
        return steps if start == CONTEXT and are_plain(steps) and not self.is_condition else None


def _read(text: str, place: Place | None) -> Expr:
    written = with_local_names(parse(text, place))
    for use in written.references():
        raise use.error(f"unknown variable {use.name}", "A path starts at the node at hand, as in total or @id.")
    for part in written.in_focus():
        if part.is_call("position", "last"):
            raise part.error(f"{part.name}() needs a predicate around it", "Count with count(preceding-sibling::*).")
    return interpret(written, {})


def _ends_in_no_name(steps: tuple[Expr, ...]) -> bool:
    return bool(steps) and steps[-1].name.endswith(")") and steps[-1].axis not in ("parent", "self")


def _in_focus(expr: Expr, old: Expr, new: Expr) -> Expr:
    if expr == old:
        return new.written_as(expr)
    return expr.with_args(
        *(_in_focus(arg, old, new) if expr.shares_focus(n) else arg for n, arg in enumerate(expr.args))
    )
