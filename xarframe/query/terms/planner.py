"""Takes an expression apart into what is read from single subtrees, the loops over those, and formulas of values.

`f(for $x in path return g($x))` becomes a loop over a hidden variable with the body `f(g($x))`, and so on inwards,
until what is left can be read. The caller says what can: that differs within a piece, across pieces and across joins.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from xarframe.columns.refinement import AS_IT_IS, Refinement
from xarframe.query.model import ColumnRequest, Origin, Role, Variable
from xarframe.query.terms.inlining import form, gives_only_atoms, inlined, uses_focus
from xarframe.query.terms.model import DOCUMENT, Computed, Formula, Identity, Loop, Reduction, Term, Total
from xarframe.query.terms.ranges import NoTermError, Ranger, is_far, is_sequence_of_nodes, starts_sideways
from xarframe.query.xpath.meaning import AGGREGATES, MAKE_NODES, MIRRORED, NUMBERS, VALUES
from xarframe.query.xpath.paths import start_and_steps
from xarframe.query.xpath.syntax import CONTEXT, Expr, Kind, Op, call, placeholder

Reader = Callable[[Expr, Role, Mapping[str, Variable]], Variable | None]

NODE_ORDERS = {"is": "eq", "<<": "lt", ">>": "gt"}

_ITEM_BY_ITEM = (VALUES, NUMBERS, "data")
_ALWAYS_A_TRUTH = ("exists", "not", "boolean", "contains", "starts-with", "ends-with", "matches")


def carried_as(expr: Expr) -> tuple[Role, Kind]:
    """The role of the column that takes an expression's items to a formula, and their kind there."""
    if expr.is_call(*_ALWAYS_A_TRUTH) or expr.is_form(*MIRRORED, "and", "or", "some", "every"):
        return Role.TRUTH, Kind.BOOLEAN
    return Role.ITEMS, expr.kind if expr.kind in (Kind.UNTYPED, Kind.TEXT, Kind.NUMBER) else Kind.UNKNOWN


def adding(items: Expr, role: Role, refinement: Refinement) -> Formula:
    kind = items.kind if items.kind in (Kind.UNTYPED, Kind.TEXT) else Kind.UNKNOWN
    return Formula(call("sum", Kind.UNKNOWN, placeholder(0, kind)), (kind,), role, refinement)


@dataclass(frozen=True)
class Planner:
    """`reader` gives the variable from whose subtrees an expression can be read as it stands, if there is one.

    `given` has the terms that other names stand for. With `goes_down`, steps up or sideways are avoided if they can be.
    """

    reader: Reader
    variables: Mapping[str, Variable]
    origin: Origin | None  # None if no loop may start at the document
    refinement: Refinement = AS_IT_IS
    given: Mapping[str, tuple[Term, Role]] = field(default_factory=dict)
    goes_down: bool = False

    def term(self, expr: Expr, role: Role) -> Term:
        """Raises `NoTermError` for what needs nodes in other ways than these."""
        if not self.goes_down and (request := self._request(expr, role)):
            return request
        expr = inlined(expr, self.variables)
        if whole := self._whole(expr, role):
            return whole
        parts: dict[Expr, tuple[Term, Kind]] = {}
        rest = self._formula(expr, parts, frozenset(), is_top=True)
        kinds = tuple(kind for _, kind in parts.values())
        return Computed(Formula(rest, kinds, role, self.refinement), tuple(term for term, _ in parts.values()))

    def knowing(self, *variables: Variable, given: Mapping[str, tuple[Term, Role]] | None = None) -> "Planner":
        named = {variable.name: variable for variable in variables if variable != DOCUMENT}
        return replace(self, variables={**self.variables, **named}, given={**self.given, **(given or {})})

    def _request(self, expr: Expr, role: Role) -> ColumnRequest | None:
        if not expr.variables() <= self.variables.keys() or not (home := self.reader(expr, role, self.variables)):
            return None
        return ColumnRequest(home, expr, role, self.refinement)

    def _whole(self, expr: Expr, role: Role) -> Term | None:
        """The term for an expression that leaves no formula to compute."""
        if expr.op is Op.VARIABLE and expr.name in self.given:
            term, own_role = self.given[expr.name]
            return term if role is own_role else None
        request = self._request(expr, role)
        if request and not (self.goes_down and starts_sideways(_peeled(expr)[1])):
            return request
        try:
            return self._loop(self._as_lookup(expr), role) or request
        except NoTermError:
            if request:
                return request
            raise

    def _formula(
        self, expr: Expr, parts: dict[Expr, tuple[Term, Kind]], local: frozenset[str], is_top: bool = False
    ) -> Expr:
        """The expression with a placeholder for each of its parts, which are added to `parts`."""
        is_given = expr.op is Op.VARIABLE and expr.name in self.given
        if expr.variables() <= local and all(part.op is not Op.ROOT for part in expr.walk()):
            return expr
        if is_given or (gives_only_atoms(expr) and not (expr.variables() & local or uses_focus(expr))):
            role, kind = carried_as(expr)
            if is_given and self.given[expr.name][1] is Role.TRUTH:
                role, kind = Role.TRUTH, Kind.BOOLEAN
            # An aggregate is computed apart, so that its many values are not copied for each row that it meets.
            is_apart = not is_top and expr.is_call(*AGGREGATES, "count")
            if expr not in parts and (term := self.term(expr, role) if is_apart else self._whole(expr, role)):
                parts[expr] = term, kind
            if expr in parts:
                return placeholder(list(parts).index(expr), kind).written_as(expr)
        if expr.is_form(*NODE_ORDERS) and self._are_on_one_path(sides := expr.args):
            parts.update({side: (Identity(self.variables[side.name], False), Kind.NUMBER) for side in sides})
            numbers = (placeholder(list(parts).index(side), Kind.NUMBER).written_as(side) for side in sides)
            return form(NODE_ORDERS[expr.name], Kind.BOOLEAN, *numbers)
        stepped = expr.args[1:] if expr.args and expr.args[0].kind is Kind.NODE and not expr.shares_focus(1) else ()
        if any(part.op is Op.ROOT for arg in stepped for part in arg.walk()):  # in parsed XML, / is another root
            raise NoTermError(expr)
        if any(_may_be_in_document(one) for one in (expr, *expr.args)):
            raise NoTermError(expr)
        if expr.op is Op.VARIABLE and expr.name not in local:
            raise NoTermError(expr)
        return expr.with_args(*(self._formula(a, parts, local | {*expr.bound_in(n)}) for n, a in enumerate(expr.args)))

    def _are_on_one_path(self, sides: tuple[Expr, ...]) -> bool:
        """Then a node has the same number in the rows of each of these variables."""
        variables = [self.variables.get(side.name) if side.op is Op.VARIABLE else None for side in sides]
        return len({one and (one.path, one.outer, one.may_be_cut) for one in variables}) == 1 and all(variables)

    def _loop(self, expr: Expr, role: Role) -> Loop | None:
        calls, subject = _peeled(expr)
        outermost = calls[0].name if calls else subject.name
        total = {"exists": Total.ANY, "some": Total.SOME, "count": Total.SUM, "sum": Total.SUM}.get(outermost)
        is_truth = total in (Total.ANY, Total.SOME)
        if is_truth != (role is Role.TRUTH) or (subject.is_form("some") and calls):
            return None
        is_read = calls and calls[-1] is not expr and self._request(calls[-1], carried_as(calls[-1])[0])
        is_in_document = _may_be_in_document(subject.args[0] if subject.op is Op.FORM and subject.args else subject)
        if not (is_sequence_of_nodes(subject) and is_in_document) or (
            is_read and not (self.goes_down and starts_sideways(subject))
        ):
            return None
        planner, range_, rest = Ranger(self).entered(subject, in_any_order=is_truth)
        if outermost in ("count", "exists") and len(calls) == 1 and rest.op is Op.VARIABLE and rest.kind is Kind.NODE:
            return Loop(range_, Reduction(None, total or Total.ITEMS))
        for wrapper in reversed(calls[outermost == "sum" :]):
            rest = wrapper.with_args(rest)
        if total is Total.SUM:
            return Loop(range_, Reduction(planner.term(rest, Role.ITEMS), total, adding(rest, role, self.refinement)))
        return Loop(range_, Reduction(planner.term(rest, role), total or Total.ITEMS))

    def _as_lookup(self, expr: Expr) -> Expr:
        """`$o/@c = /r/p/@c` as `exists(/r/p[@c = $o/@c])`, which is a join."""
        for side, other in (expr.args, expr.args[::-1]) if expr.is_form("=") else ():
            is_distinct = side.is_call("distinct-values") and len(side.args) == 1
            calls, path = _peeled(side.args[0] if is_distinct else side)
            start, steps = start_and_steps(path)
            if not (calls and calls[0].is_call(*_ITEM_BY_ITEM) and is_far(path) and other.variables()):
                continue
            cut = len(steps) - (steps[-1].axis == "attribute")
            key = replace(CONTEXT, kind=Kind.NODE)
            key = path.with_args(key, *steps[cut:]) if steps[cut:] else key
            for wrapper in reversed(calls):
                key = wrapper.with_args(key)
            last = steps[cut - 1].with_args(*steps[cut - 1].args, form("=", Kind.BOOLEAN, key, other))
            return call("exists", Kind.BOOLEAN, path.with_args(start, *steps[: cut - 1], last))
        return expr


def _peeled(expr: Expr) -> tuple[list[Expr], Expr]:
    """The calls, outermost first, that can be made for each part of a sequence on its own; and the sequence."""
    calls = []
    if expr.is_call("count", "exists", "sum") and len(expr.args) == 1:
        calls, expr = [expr], expr.args[0]
    while expr.is_call(*_ITEM_BY_ITEM):
        calls, expr = [*calls, expr], expr.args[0]
    return calls, expr


def _may_be_in_document(expr: Expr) -> bool:
    """Whether it gives nodes, but for those that it parses from a value. A formula can keep these."""
    start = expr
    while start.op in (Op.PATH, Op.FILTER):
        start = start.args[0]
    is_parsed = start.is_call(*MAKE_NODES) or start.op in (Op.STEP, Op.CONTEXT)
    return (expr.kind is Kind.NODE or expr.op is Op.PATH) and not is_parsed
