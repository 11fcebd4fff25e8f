"""Turns the start of a path into a hidden variable, and its predicates into tests on that variable's rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

from xarframe.query.model import Origin, Role, Variable
from xarframe.query.terms.inlining import ONE, form, inlined, uses_position, with_focus
from xarframe.query.terms.model import (
    DOCUMENT,
    Equal,
    Position,
    Range,
    Term,
    Test,
    Twin,
    Window,
    free_in,
    lineage,
    terms_of,
)
from xarframe.query.terms.relatives import (
    SIBLING_AXES,
    among_siblings,
    family_of,
    hidden,
    path_from,
    reference,
)
from xarframe.query.xpath.meaning import VALUES
from xarframe.query.xpath.paths import (
    DESCENDING_AXES,
    SAME_LEVEL_AXES,
    SELF,
    conjuncts,
    is_constant_position,
    is_positional,
    start_and_steps,
)
from xarframe.query.xpath.syntax import Expr, Kind, Op, call

_TEXTS = (Kind.UNTYPED, Kind.TEXT)
_REVERSE_AXES = ("preceding-sibling", "preceding", "ancestor", "ancestor-or-self")
_FARTHEST = 1 << 40


class NoTermError(Exception):
    """`part` needs nodes in a way that no term has. If `is_about_order`, it may reach them twice or out of order."""

    def __init__(self, part: Expr, is_about_order: bool = False) -> None:
        super().__init__(part)
        self.part, self.is_about_order = part, is_about_order


class Scope(Protocol):
    @property
    def variables(self) -> Mapping[str, Variable]: ...

    @property
    def origin(self) -> Origin | None: ...

    def term(self, expr: Expr, role: Role) -> Term: ...

    def knowing(self, *variables: Variable, given: Mapping[str, tuple[Term, Role]] | None = None) -> Self: ...


AnyScope = TypeVar("AnyScope", bound=Scope)


class Entered(NamedTuple, Generic[AnyScope]):
    """A sequence is `rest` for each row of the range in turn. `scope` knows the range's variable."""

    scope: AnyScope
    range: Range
    rest: Expr


def is_sequence_of_nodes(expr: Expr) -> bool:
    """Whether it selects nodes or loops over them."""
    if expr.is_form("for", "some", "!"):
        return expr.args[0].kind is Kind.NODE
    return expr.kind is Kind.NODE and expr.op in (Op.PATH, Op.FILTER)


def starts_sideways(path: Expr) -> bool:
    start, steps = start_and_steps(path)
    if start.op is Op.FILTER:
        return starts_sideways(start.args[0])
    return any(step.axis in ("parent", "ancestor", *SIBLING_AXES) for step in steps[:1])


def is_far(path: Expr) -> bool:
    """Whether it may reach many nodes that are the same for many rows."""
    start, steps = start_and_steps(path)
    goes_wide = any(step.axis not in ("parent", "ancestor", "attribute", "self") for step in steps)
    is_plain = all(step.op is Op.STEP for step in steps) and start.op in (Op.ROOT, Op.VARIABLE)
    return is_plain and goes_wide and (start.op is Op.ROOT or starts_sideways(path))


@dataclass(frozen=True)
class Ranger(Generic[AnyScope]):
    scope: AnyScope

    def entered(self, sequence: Expr, in_any_order: bool = False) -> Entered[AnyScope]:
        """With `in_any_order`, the rest may also give a node twice."""
        counts = sequence.op is Op.FILTER or (sequence.is_form("!") and uses_position(sequence.args[1]))
        if (counts or sequence.is_form("for", "some", "!")) and sequence.args[0].kind is Kind.NODE:
            scope, range_, rest = self.entered(sequence.args[0], in_any_order and not counts)
            if not counts or (_has_one_node(range_) and rest.op is not Op.VARIABLE):
                return Entered(scope, range_, sequence.with_args(rest, sequence.args[1]))
            scope, range_ = Ranger(scope)._widened(range_, rest, sequence)
            if sequence.op is Op.FILTER:
                return Entered(scope, Ranger(scope)._tested(range_, sequence.args[1:]), reference(range_.variable))
            return Entered(scope, range_, _focused(sequence.args[1], range_.variable))
        start, steps = start_and_steps(sequence)
        if sequence.op is Op.VARIABLE:
            start, steps = sequence, (SELF,)
        if not steps or not all(step.op is Op.STEP for step in steps):
            raise NoTermError(sequence)
        if start.op is Op.FILTER:
            (scope, range_, rest), rest_steps = self.entered(start), steps
            if rest.op is not Op.VARIABLE:
                return Entered(scope, range_, sequence.with_args(rest, *steps))
        else:
            scope, range_, rest_steps = self._first_steps(sequence, self._anchor(start), steps)
        if rest_steps and not in_any_order:
            range_ = Ranger(scope)._kept_in_order(range_, rest_steps, sequence)
        return Entered(scope, range_, path_from(range_.variable, *rest_steps).written_as(sequence))

    def _anchor(self, start: Expr) -> Variable:
        if start.op is Op.ROOT and self.scope.origin:
            return DOCUMENT
        if start.op is not Op.VARIABLE or start.name not in self.scope.variables or start.kind is not Kind.NODE:
            raise NoTermError(start)
        return self.scope.variables[start.name]

    def _widened(self, range_: Range, rest: Expr, whole: Expr) -> tuple[AnyScope, Range]:
        """One range for the nodes that the rest leads to, so that positions count in all of them."""
        if rest == reference(range_.variable):
            return self.scope, range_
        start, steps = start_and_steps(rest)
        terms = (term for test in range_.tests for term in terms_of(test))
        counts = any(Position(range_.variable, n) in free_in(term) for term in terms for n in (False, True))
        is_plain = start == reference(range_.variable) and all(s.axis in DESCENDING_AXES and not s.args for s in steps)
        if counts or not is_plain or range_.twin or any(isinstance(test, Window) for test in range_.tests):
            raise NoTermError(whole)
        inner = self._hidden(range_.variable, rest)
        return _with_variable(self.scope, inner), replace(range_, variable=inner)

    def _first_steps(
        self, path: Expr, anchor: Variable, steps: tuple[Expr, ...]
    ) -> tuple[AnyScope, Range, tuple[Expr, ...]]:
        """The range for the steps up to the first with a predicate, and the steps that are left."""
        if range_ := self._relatives(anchor, steps[0], path):
            used = 1
        else:
            is_whole = anchor != DOCUMENT and not anchor.may_be_cut
            stay = [(is_whole and all(map(is_constant_position, step.args))) or not step.args for step in steps]
            used = stay.index(False) + 1 if False in stay else len(steps)
            # Positions count from each node that the step before has reached, so those get a loop of their own.
            is_holder = used > 1 and not stay[used - 1] and any(map(is_positional, steps[used - 1].args))
            used -= is_holder
            last = steps[used - 1] if stay[used - 1] else steps[used - 1].with_args()
            own_path = path_from(anchor, *steps[: used - 1], last).written_as(path)
            range_ = Range(self._hidden(anchor, own_path, is_holder), anchor)
            if stay[used - 1]:
                return _with_variable(self.scope, range_.variable), range_, steps[used:]
        scope, step = _with_variable(self.scope, range_.variable), steps[used - 1]
        return scope, Ranger(scope)._tested(range_, step.args, step.axis in _REVERSE_AXES), steps[used:]

    def _hidden(self, outer: Variable, path: Expr, is_holder: bool = False) -> Variable:
        return hidden(outer, path, self.scope.variables, self.scope.origin or Origin(), is_holder)

    def _relatives(self, anchor: Variable, step: Expr, path: Expr) -> Range | None:
        is_parent = (step.axis, step.name) == ("parent", "node()")
        family = family_of(anchor, self.scope.variables) if is_parent or step.axis in SIBLING_AXES else None
        if not family or family.parent == DOCUMENT:
            return None
        parent, own = family
        ranger = Ranger(self.scope.knowing(parent))
        if is_parent:
            twin = ranger._hidden(parent, path_from(parent, own).written_as(path), anchor.may_be_cut)
            return Range(parent, anchor, "parent", Twin(twin))
        if not (children := among_siblings(own, step)):
            return None
        siblings = ranger._hidden(parent, path_from(parent, children).written_as(path))
        scope = ranger.scope.knowing(siblings)

        def selected_by(one: Expr) -> Term | None:
            test = replace(one, axis="self", name="node()" if one.name == children.name else one.name)
            is_any = test.name == "node()" and not test.args
            exists = call("exists", Kind.BOOLEAN, path_from(siblings, test).written_as(path))
            return None if is_any else scope.term(exists, Role.TRUTH)

        named = selected_by(step.with_args())
        return Range(siblings, anchor, step.axis, Twin(siblings, selected_by(own)), (named,) if named else ())

    def _tested(self, range_: Range, predicates: tuple[Expr, ...], is_reverse: bool = False) -> Range:
        tests = [test for one in predicates for test in self._tests(one, range_.variable, is_reverse)]
        return replace(range_, tests=(*range_.tests, *tests))

    def _tests(self, predicate: Expr, variable: Variable, is_reverse: bool) -> list[Test]:
        if predicate.kind is Kind.UNKNOWN:
            raise NoTermError(predicate)
        if predicate.kind is Kind.NUMBER:
            position = Expr(Op.CALL, "position", kind=Kind.NUMBER).written_as(predicate)
            predicate = form("eq", Kind.BOOLEAN, position, predicate)
        if window := _window(predicate, is_reverse):
            return [window]
        conditions = [predicate] if uses_position(predicate) else conjuncts(predicate)
        conditions = [inlined(_focused(one, variable, is_reverse), self.scope.variables) for one in conditions]
        tests = [(self._equal(one, variable) or self.scope.term(one, Role.TRUTH), one) for one in conditions]
        # A join that cannot fail may go first, where it spares the others most pairs.
        tests.sort(key=lambda pair: not (isinstance(pair[0], Equal) and all(map(_is_plain, pair[1].args))))
        return [test for test, _ in tests]

    def _equal(self, condition: Expr, variable: Variable) -> Equal | None:
        kinds = {arg.kind for arg in condition.args}
        if not condition.is_form("=", "eq") or not (kinds <= {*_TEXTS} or kinds == {Kind.NUMBER}):
            return None
        own_names = {outer.name for outer in lineage(variable)}
        positions = {_position(variable, is_last).name for is_last in (False, True)}
        for own, other in (condition.args, condition.args[::-1]):
            is_own = variable.name in own.variables() and own.variables() <= own_names
            if is_own and not other.variables() <= own_names and not other.variables() & {variable.name, *positions}:
                sides = (call("zero-or-one", s.kind, s) if condition.name == "eq" else s for s in (own, other))
                return Equal(*(self.scope.term(s, Role.KEYS if Kind.NUMBER in kinds else Role.ITEMS) for s in sides))
        return None

    def _kept_in_order(self, range_: Range, steps: tuple[Expr, ...], path: Expr) -> Range:
        """The range, if going on from its nodes one by one gives each node once and in the document's order."""
        own_steps, axes = start_and_steps(range_.variable.path)[1], {step.axis for step in steps}
        if _has_one_node(range_) or axes <= {"attribute", "self"}:
            return range_
        if not axes <= {*DESCENDING_AXES}:
            raise NoTermError(path, is_about_order=True)
        levels = lineage(range_.variable)[len(lineage(range_.anchor)) :]
        if range_.twin or all(s.axis in SAME_LEVEL_AXES for one in levels for s in start_and_steps(one.path)[1]):
            return range_
        if own_steps[-1].name.endswith(")") or range_.guard:
            raise NoTermError(path, is_about_order=True)
        inside = path_from(range_.variable, replace(own_steps[-1], axis="descendant", args=())).written_as(path)
        return replace(range_, guard=self.scope.term(call("exists", Kind.BOOLEAN, inside), Role.TRUTH))


def _has_one_node(range_: Range) -> bool:
    is_picked = any(isinstance(test, Window) and test.first == test.last for test in range_.tests)
    is_itself = range_.variable.outer == range_.anchor and {step.axis for step in range_.variable.path.args[1:]} == {
        "self"
    }
    return is_picked or is_itself or range_.axis == "parent"


def _position(variable: Variable, is_last: bool) -> Expr:
    return Expr(Op.VARIABLE, f"{variable.name}.{'last' if is_last else 'position'}", kind=Kind.NUMBER)


def _with_variable(scope: AnyScope, variable: Variable) -> AnyScope:
    given: dict[str, tuple[Term, Role]] = {
        _position(variable, is_last).name: (Position(variable, is_last), Role.ITEMS) for is_last in (False, True)
    }
    return scope.knowing(*lineage(variable), given=given)


def _focused(expr: Expr, variable: Variable, is_reverse: bool = False) -> Expr:
    position, last = _position(variable, False), _position(variable, True)
    if is_reverse:
        position = form("+", Kind.NUMBER, form("-", Kind.NUMBER, last, position), ONE)
    return with_focus(expr, reference(variable), position, last)


def _window(predicate: Expr, is_reverse: bool) -> Window | None:
    """For `position()` against a whole number or `last()`."""
    if predicate.op is not Op.FORM or len(predicate.args) != 2 or not predicate.args[0].is_call("position"):
        return None
    bound = predicate.args[1]
    if bound.is_call("last") or not is_constant_position(bound):
        return Window(1, 1, not is_reverse) if bound.is_call("last") and predicate.name in ("=", "eq") else None
    number = min(int(bound.name), _FARTHEST)
    ends = {"=": (number, number), "<": (1, number - 1), "<=": (1, number), ">": (number + 1, _FARTHEST)}
    sign = {"eq": "=", "lt": "<", "le": "<=", "gt": ">"}.get(predicate.name, predicate.name)
    return Window(*ends[sign], is_reverse) if sign in ends else None


def _is_plain(side: Expr) -> bool:
    path = side.args[0] if side.is_call(VALUES) else side
    return all(part.op in (Op.VARIABLE, Op.PATH, Op.STEP) for part in path.walk())
