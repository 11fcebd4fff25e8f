"""Expressions over several variables of the join tree: aggregates, values along a chain, and empty variables."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

from xarframe.columns.refinement import AS_IT_IS, Refinement
from xarframe.query.aggregates import Later, aggregated, as_aggregate, names_outside_predicates, needs_all_subtrees
from xarframe.query.model import HIDDEN, ColumnRequest, Role, Variable
from xarframe.query.terms.emptiness import BLANK, NOTHING, emptied
from xarframe.query.terms.inlining import form, gives_only_atoms, uses_focus
from xarframe.query.terms.model import Aggregate, Derived, Either, Identity, Reduction, Term, Total
from xarframe.query.terms.planner import NODE_ORDERS, Planner, adding, carried_as
from xarframe.query.terms.ranges import NoTermError
from xarframe.query.xpath.meaning import NUMBERS, VALUES, numbers
from xarframe.query.xpath.syntax import ROOT, Expr, Kind, Op, call, with_text_replaced

GROUP = Variable("group", ROOT)  # above the first variable, under `group by`


@dataclass(frozen=True)
class Chains:
    """`parents` has every variable in the order of `for`, with the one that it is nested in or joined to.

    `as_path` writes a path that selects a variable's subtrees, for advice.
    """

    parents: Mapping[Variable, Variable | None]
    as_path: Callable[[Variable], str | None]
    _given: dict[str, tuple[Term, Role]] = field(default_factory=dict)
    _homes: dict[str, Variable] = field(default_factory=dict)  # of the variables, and of the names in `_given`

    def __post_init__(self) -> None:
        self._homes.update({variable.name: variable for variable in self.parents})

    @property
    def first(self) -> Variable:
        return next(iter(self.parents))

    def chain(self, variable: Variable) -> list[Variable]:
        """From the top down to the variable."""
        parent = self.parents.get(variable)
        return [*(self.chain(parent) if parent else ()), variable]

    def mentioned(self, expr: Expr, what: str) -> list[Variable]:
        """The variables to which the expression's parts belong, from the top down."""
        return self._on_one_chain(self._replaced(expr, self._later(), AS_IT_IS), what)

    def request(
        self, expr: Expr, role: Role, what: str, refinement: Refinement = AS_IT_IS, may_be_empty: bool = True
    ) -> ColumnRequest:
        """With `may_be_empty`, it also has values in the rows in which its variables are empty."""
        rest = self._replaced(expr, self._later(), refinement)
        *above, home = self._on_one_chain(rest, what) or [self.first]
        if role is Role.TRUTH:
            _refuse_absence_beside_a_test(expr, home)
        if role is Role.TRUTH and home == GROUP:
            above, home = [GROUP], self.first
        optional = [one for one in (*above, home) if may_be_empty and one not in (GROUP, self.first)]
        term = self._term(rest, role, refinement, optional, what)
        term = term.present if isinstance(term, Either) and not term.absent else term
        if not rest.variables() or term == ColumnRequest(home, expr, role, refinement):
            return ColumnRequest(home, expr, role, refinement)
        return Derived(home, expr, role, refinement, term=term, above=tuple(above))

    def _later(self) -> Later:
        return Later.of([variable.name for variable, parent in self.parents.items() if parent])

    def _sorted(self, variables: Iterable[Variable]) -> list[Variable]:
        order = [GROUP, *self.parents]
        return sorted({*variables}, key=order.index)

    def _on_one_chain(self, expr: Expr, what: str) -> list[Variable]:
        mentioned = self._sorted(self._homes[name] for name in expr.variables() if name in self._homes)
        for variable in (variable for variable in mentioned if variable not in self.chain(mentioned[-1])):
            raise expr.error(
                f"{what} mentions {variable.name} and {mentioned[-1].name}, and neither lies below the other",
                "It may mention variables along one chain of nestings and joins, and aggregates of any others.",
            )
        return mentioned

    def _term(self, expr: Expr, role: Role, refinement: Refinement, optional: list[Variable], what: str) -> Term:
        """The variables in `optional` may be empty, and then all below them are."""
        if optional:
            names = {name for name, home in self._homes.items() if optional[-1] in self.chain(home)}
            rest = emptied(expr, names)
            gives_nothing = rest == NOTHING or (rest == BLANK and role is not Role.ITEMS)
            absent = (
                None
                if gives_nothing
                else self._term(rest, role, refinement, optional[:-1] * bool(rest.variables()), what)
            )
            return Either(optional[-1], self._term(expr, role, refinement, [], what), absent)
        mentioned = [variable for variable in self.parents if variable.name in expr.variables()]
        if len({variable.origin for variable in mentioned}) > 1 and any(part.op is Op.ROOT for part in expr.walk()):
            hint = "Start the path at one of them, as in root($a)/..."
            raise expr.error(f"{what} mentions variables from several files, so / could be the root of either", hint)

        def home(part: Expr, _role: Role, variables: Mapping[str, Variable]) -> Variable | None:
            own = [variables[name] for name in part.variables()]
            if not own and any(inner.op is Op.ROOT for inner in part.walk()):
                return next(iter(mentioned), self.first)
            lowest = max(own, key=lambda variable: len(variable.lineage()), default=None)
            return lowest if lowest and {*own} <= {*lowest.lineage()} else None

        variables = {variable.name: variable for variable in self.parents}
        try:
            return Planner(home, variables, None, refinement, self._given).term(expr, role)
        except NoTermError as error:
            part = error.part if error.part.place else expr
            hint = "Across a join, it can combine the values of subtrees, and test whether one `is` the other."
            raise part.error(f"{what} needs subtrees from both sides of a join at once", hint) from None

    def _replaced(self, expr: Expr, later: Later, refinement: Refinement, is_inner: bool = False) -> Expr:
        """With a name for each aggregate over later variables, and for the identity of a joined subtree."""
        expr = as_aggregate(expr, later)
        if (subject := aggregated(expr)) and (name := self._aggregate(expr, subject, later, refinement, is_inner)):
            return name
        if variable := needs_all_subtrees(expr, later):
            path = self.as_path(self._homes[variable])
            hint = f"For all of them, write: {with_text_replaced(expr.text, variable, path)}" if path else ""
            raise expr.error(f"this is no aggregate, so it would see one {variable} at a time", hint)
        if expr.is_form(*NODE_ORDERS) and all(arg.op is Op.VARIABLE and arg.name in self._homes for arg in expr.args):
            return self._compared_subtrees(expr)
        args = (self._replaced(arg, later.inside(expr, n), refinement, is_inner) for n, arg in enumerate(expr.args))
        return expr.with_args(*args)

    def _named(self, term: Term, role: Role, home: Variable, like: Expr) -> Expr:
        name = f"{HIDDEN}value.{len(self._given)}"
        self._given[name], self._homes[name] = (term, role), home
        return Expr(Op.VARIABLE, name, kind=like.kind).written_as(like)

    def _compared_subtrees(self, comparison: Expr) -> Expr:
        one, other = (self._homes[arg.name] for arg in comparison.args)
        if one in other.lineage() or other in one.lineage():
            return comparison
        is_one_path = (one.path, one.origin) == (other.path, other.origin)
        are_elements = all(
            variable.path.args[-1:] and variable.path.args[-1].axis != "attribute" for variable in (one, other)
        )
        if not is_one_path and not (comparison.name == "is" and are_elements):
            hint = "Give both the same path, and put their conditions under `where`."
            raise comparison.error(f"{comparison.name} cannot compare subtrees on different paths across a join", hint)
        like = replace(comparison, kind=Kind.NUMBER if is_one_path else Kind.TEXT)
        sides = (self._named(Identity(side, not is_one_path), Role.ITEMS, side, like) for side in (one, other))
        return form(NODE_ORDERS[comparison.name], Kind.BOOLEAN, *sides)

    def _aggregate(
        self, expr: Expr, subject: Expr, later: Later, refinement: Refinement, is_inner: bool
    ) -> Expr | None:
        """Under `group by` it sees the whole group, unless it stands in another aggregate."""
        if not names_outside_predicates(subject) & {*later.here}:
            return None
        each, once = _without_fixed_items(self._replaced(subject, later, refinement, is_inner=True), later, self._homes)
        names = each.variables()
        if not names_outside_predicates(each) & {*later.here}:  # it ranges over the values of inner aggregates
            names = {self._homes[name].name for name in names_outside_predicates(each) if name in self._homes}
        ranged = self._sorted(self._homes[name] for name in names & {*later.here})
        ranged = ranged[1:] if is_inner and ranged[:1] == [self.first] and ranged[1:] else ranged
        if not ranged:
            return None
        what = f"this {expr.name}()"
        if uses_focus(each) or not each.variables() <= self._homes.keys():
            hint = "It may mention the variables of `for` and `let`. To narrow it by others, use a path in their place."
            raise expr.error(f"{what} ranges over {ranged[0].name}, and depends on a loop or a step around it", hint)
        home = self.chain(ranged[0])[-2]
        home = GROUP if home == self.first and home.name in later.here and not is_inner else home
        mentioned = self._on_one_chain(each, what)
        context = tuple(variable for variable in mentioned if variable in self.chain(home))
        ranged = mentioned[len(context) :]

        def over_rows(body: Expr | None, total: Total, like: Expr) -> Expr:
            role = Role.TRUTH if total is Total.ANY else Role.ITEMS
            term = self._term(body, role, refinement, ranged[1:], what) if body else None
            formula = adding(body or like, role, refinement) if total is Total.SUM else None
            aggregate = Aggregate(home, tuple(ranged), Reduction(term, total, formula), context, expr.text)
            return self._named(aggregate, role, home, like)

        if once:
            return expr.with_args(once(over_rows(each, Total.ITEMS, each)), *expr.args[1:])
        value, (role, _) = _as_totals(expr, each, over_rows), carried_as(expr)
        role = Role.TRUTH if expr.is_call("empty") else role
        return self._named(self._term(value, role, refinement, [], what), role, home, expr)


def _refuse_absence_beside_a_test(condition: Expr, home: Variable) -> None:
    """`empty($b) or $b/@x > 1` would never hold for an empty `$b`, as a condition on it needs a subtree."""
    for test, other in (condition.args, condition.args[::-1]) if condition.is_form("or") else ():
        if test.is_call("empty", "not") and aggregated(test) == Expr(Op.VARIABLE, home.name):
            narrowed = f"{home.name}[{with_text_replaced(other.text, home.name, '.')}]"
            problem = f"a condition on one {home.name} must be met by a subtree, so {test.text} is never true in it"
            raise condition.error(problem, f"Make both aggregates, and write: {test.text} or exists({narrowed})")


def _without_fixed_items(
    subject: Expr, later: Later, homes: Mapping[str, Variable]
) -> tuple[Expr, Callable[[Expr], Expr] | None]:
    """In `max(($line/@qty, 0))` the 0 counts once. Gives the rest, and what puts the items of all rows beside the 0."""
    listed = subject.args[0] if subject.is_call(NUMBERS) else subject
    if not listed.is_form(",") or not gives_only_atoms(listed):
        return subject, None
    varying = [any(homes[name].name in later.here for name in arg.variables() & homes.keys()) for arg in listed.args]
    if all(varying) or not any(varying):
        return subject, None

    def sequence(args: Iterable[Expr]) -> Expr:
        converted = [numbers(arg) if subject is not listed else arg for arg in args]
        kind = converted[0].kind if len({arg.kind for arg in converted}) == 1 else Kind.UNKNOWN
        return replace(listed, args=tuple(converted), glue=("", *[","] * (len(converted) - 1), ""), kind=kind)

    fixed = [arg for arg, varies in zip(listed.args, varying, strict=True) if not varies]
    return sequence(compress(listed.args, varying)), lambda items: sequence([items, *fixed])


def _as_totals(aggregate: Expr, each: Expr, over_rows: Callable[[Expr | None, Total, Expr], Expr]) -> Expr:
    """The aggregate in terms of totals over rows, where `each` is its argument."""
    calls = [each]
    while calls[-1].is_call(VALUES, NUMBERS, "data", "distinct-values"):
        calls.append(calls[-1].args[0])
    last = max((n + 1 for n, one in enumerate(calls) if one.is_call("distinct-values")), default=0)
    is_variable = each.op is Op.VARIABLE and not each.name.startswith(HIDDEN)
    if aggregate.is_call("exists", "empty", "not"):
        exists = over_rows(None if is_variable else call("exists", Kind.BOOLEAN, each), Total.ANY, aggregate)
        return exists if aggregate.name == "exists" else call("not", Kind.BOOLEAN, exists)
    if aggregate.is_call("count") and not last:
        return over_rows(None if is_variable else aggregate.with_args(each), Total.SUM, aggregate)
    if aggregate.is_call("sum") and not last and len(aggregate.args) == 1:
        return over_rows(each, Total.SUM, aggregate)
    items = over_rows(calls[last], Total.ITEMS, calls[last])
    for wrapper in reversed(calls[:last]):
        items = wrapper.with_args(items, *wrapper.args[1:])
    return aggregate.with_args(items, *aggregate.args[1:])
