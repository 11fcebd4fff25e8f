"""A query's plans in the words of its spec."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from xarframe.expressions.distinct import part_without_column_form
from xarframe.query.model import ColumnRequest, Origin, Query, Role, Variable
from xarframe.query.reach import Reach
from xarframe.query.terms.model import Loop, Range, Test, Window, needs_of, needs_pairs, walk
from xarframe.query.xpath.syntax import Expr
from xarframe.reading.obstacles import Obstacle, Reason
from xarframe.reading.plan import Plan
from xarframe.reading.rewrites import Rewrite
from xarframe.reading.routes import Wanted, expr_of, only_selects, top_of


@dataclass(frozen=True)
class Step:
    """A variable's path, or an expression. `computed` is None where the selected values are the answer."""

    name: str
    expression: str
    route: str
    computed: str | None


@dataclass(frozen=True)
class Held:
    """A document is never cut inside the elements on `path`. / stands for all of it."""

    path: str
    needed_by: str


@dataclass(frozen=True)
class SlowChoice:
    """`kind` is elementpath, XSLT, per distinct value, pairs or memory."""

    kind: str
    name: str
    place: str | None
    effect: str
    part: str
    reason: str
    advice: str
    rewrite: Rewrite | None = None


@dataclass(frozen=True)
class Pass:
    documents: str
    steps: tuple[Step, ...]
    held: tuple[Held, ...]


class Describer:
    def __init__(self, query: Query, plan: Plan) -> None:
        self._plan, self._routes, self._names = plan, plan.routes, _names(query, plan)
        self._needs = [*query.needs(), *(request for request in plan.requests if request.role is Role.NODES)]
        self._wanted: list[Wanted] = []
        for variable in plan.variables:
            self._wanted += [variable, *(request for request in plan.evaluated() if request.variable == variable)]

    def overview(self) -> Pass:
        """What is read for a stitched expression does not show; the expression does."""
        causes = {id(expr_of(wanted)): self._name(wanted) for wanted in reversed(self._wanted)}
        held = tuple(Held(path, causes[id(expr)]) for path, expr, _ in self._plan.reach.held())
        shown: list[Wanted] = []
        for variable in (variable for variable in self._plan.variables if not variable.is_hidden):
            shown += [
                variable,
                *(one for one in self._needs if isinstance(one, ColumnRequest) and one.variable == variable),
            ]
        return Pass(_documents(self._plan.variables[0].origin), tuple(map(self._step, shown)), held)

    def slow_choices(self) -> Iterator[tuple[Wanted, SlowChoice]]:
        for wanted in self._wanted:
            for kind, effect, (reason, part) in self._obstacles(wanted):
                shown = part if part.place else expr_of(wanted)
                name, place = self._name(wanted), str(shown.place) if shown.place else None
                yield wanted, SlowChoice(kind, name, place, effect, _text(shown), reason.why, reason.advice)
        for request, term in self._plan.stitched.items():
            ranges = (part.range for part in walk(term) if isinstance(part, Loop))
            tests = (test for one in ranges for test in _before_any_window(one) if needs_pairs(test, one.variable))
            if next(tests, None):
                place, reason = str(request.expr.place) if request.expr.place else None, Reason.EVERY_PAIR
                effect, text = "tries every pair", _text(request.expr)
                yield request, SlowChoice("pairs", self._name(request), place, effect, text, reason.why, reason.advice)

    def _obstacles(self, wanted: Wanted) -> Iterator[tuple[str, str, Obstacle]]:
        if obstacle := self._routes.general.get(wanted):
            yield "elementpath", f"has elementpath read all of {top_of(wanted).name}, many times slower", obstacle
        if (obstacle := self._routes.xslt.get(wanted)) and self._routes.formulas:
            yield "XSLT", "has XSLT select for the whole pass, about half as fast as xml2arrow", obstacle
        for obstacle in self._per_value(wanted)[:1]:
            yield "per distinct value", "is computed once for each distinct value", obstacle
        alone = (
            Reach(wanted.lineage(), ()) if isinstance(wanted, Variable) else Reach(wanted.variable.lineage(), [wanted])
        )
        paths = [path for path, expr, is_record in alone.held() if expr is expr_of(wanted) and not is_record]
        if paths:
            effect = f"keeps {' and '.join(map(in_words, paths))} in memory, on one core"
            yield "memory", effect, Obstacle(Reason.BEYOND_THE_RECORD, expr_of(wanted))

    def _per_value(self, wanted: Wanted) -> list[Obstacle]:
        # Equal formulas share an entry, so the part is sought again, to have it in this expression's words.
        slow = (formula for formula in self._routes.formulas.get(wanted, ()) if formula in self._routes.per_value)
        return [Obstacle(Reason.NO_COLUMN_FORM, part_without_column_form(formula) or formula.expr) for formula in slow]

    def _step(self, wanted: Wanted) -> Step:
        name, text = self._name(wanted), _text(expr_of(wanted))
        term = self._plan.stitched.get(wanted) if isinstance(wanted, ColumnRequest) else None
        if not all(map(self._routes.is_fast, needs_of(term) if term else [wanted])):
            return Step(name, text, "elementpath", "per subtree")
        computed = "joined after reading" if term else None if only_selects(expr_of(wanted)) else "on whole columns"
        route = "XSLT" if self._routes.xslt else "xml2arrow"
        return Step(name, text, route, "per distinct value" if self._per_value(wanted) else computed)

    def _name(self, wanted: Wanted) -> str:
        if isinstance(wanted, Variable):
            return self._names.get(wanted, "condition") if wanted.is_hidden else wanted.name
        return self._names.get(wanted) or {Role.TRUTH: "condition", Role.NODES: "nodes"}.get(wanted.role, "join key")


def _before_any_window(range_: Range) -> Iterator[Test]:
    return takewhile(lambda test: not isinstance(test, Window), range_.tests)


def in_words(path: str) -> str:
    return "the whole document" if path == "/" else f"one {path}"


def _text(expr: Expr) -> str:
    return " ".join((expr.text or expr.name).split())


def _documents(origin: Origin) -> str:
    return f'{"collection" if origin.is_collection else "doc"}("{origin.target}")' if origin.target else "the source"


def _names(query: Query, plan: Plan) -> dict[Wanted, str]:
    """What is read for an expression that spans subtrees has that expression's name."""
    named = [(query.group_by, "group by"), (query.latest_by, "latest by")]
    named += [(key.request, "order by") for key in query.order_by]
    named += [(field.request, field.name) for field in query.fields]
    named += [(field.utility, f"utility of {field.name}") for field in query.fields]
    names: dict[Wanted, list[str]] = {}
    for request, name in named:
        for needed in request.needs() if request else ():
            term = plan.stitched.get(needed) if isinstance(needed, ColumnRequest) else None
            for wanted in [needed, *(needs_of(term) if term else ())]:
                names.setdefault(wanted, []).append(name)
    return {wanted: ", ".join(dict.fromkeys(shared)) for wanted, shared in names.items()}
