"""The physical plan: what one pass over some documents reads, and how. It is made once and travels to the workers."""

import uuid
from dataclasses import dataclass, field, replace

from xarframe.parsing.cutter import Cutter
from xarframe.query.model import ColumnRequest, Dialect, Origin, Query, Role, Variable, nodes_request
from xarframe.query.reach import Reach
from xarframe.query.terms.model import Term, needs_of
from xarframe.query.xpath.syntax import Expr
from xarframe.reading.routes import Routes, choose_routes, only_selects
from xarframe.reading.stitching import resumption, term_across_pieces
from xarframe.reading.strategy import Strategy
from xarframe.runtime.run import Run


@dataclass(frozen=True)
class Plan:
    """Variables that share an origin, what to read from them, and those whose addresses are wanted.

    A request that looks beyond its record moves to `stitched`, and what its term needs takes its place.
    """

    variables: tuple[Variable, ...]
    requests: tuple[ColumnRequest, ...]
    dialect: Dialect
    located: tuple[Variable, ...] = ()
    strategy: Strategy = field(default_factory=Strategy.current)
    stitched: dict[ColumnRequest, Term] = field(init=False, compare=False)
    routes: Routes = field(init=False, compare=False)
    reach: Reach = field(init=False, compare=False)
    # Lets a worker see that it has met this plan before.
    name: str = field(default_factory=lambda: uuid.uuid4().hex, init=False, compare=False)

    def __post_init__(self) -> None:
        may_stitch = self.strategy.fast_route and self.strategy.stitching
        terms = {request: term for request in self.requests if may_stitch and (term := term_across_pieces(request))}
        needs = [*self.variables, *(one for r in self.requests for one in (needs_of(terms[r]) if r in terms else [r]))]
        variables = tuple(dict.fromkeys(one for one in needs if isinstance(one, Variable)))
        needs += [resumption(variable) for variable in variables if variable.may_be_cut]
        object.__setattr__(self, "stitched", terms)
        object.__setattr__(self, "variables", variables)
        object.__setattr__(self, "requests", tuple(dict.fromkeys(r for r in needs if isinstance(r, ColumnRequest))))
        routes = choose_routes([*self.variables, *self.evaluated()], self.dialect, self.strategy)
        object.__setattr__(self, "routes", routes)
        object.__setattr__(self, "reach", Reach(self.variables, self.requests))

    def evaluated(self) -> list[ColumnRequest]:
        """The requests that a route answers."""
        return [request for request in self.requests if request.role is not Role.RESUMED]

    def without_stitching(self) -> "Plan":
        requests, strategy = (*self.requests, *self.stitched), replace(self.strategy, stitching=False)
        return Plan(self.variables, requests, self.dialect, self.located, strategy)

    def expressions(self) -> list[Expr]:
        return [*(variable.path for variable in self.variables), *(request.expr for request in self.requests)]

    def needs_no_python(self) -> bool:
        """Whether it only reads the values on paths with no predicates, which leaves nothing for Python to do."""
        return all(map(only_selects, self.expressions()))

    def cutter(self, run: Run) -> Cutter:
        return Cutter(self.reach, self.dialect.encoding, run, self.strategy.sizes)


@dataclass(frozen=True)
class Purpose:
    """What documents are read for, beside the query's answer."""

    lists_nodes: bool = False  # read the records' nodes in the same pass
    locates: bool = False  # find the records' lines and paths in the same pass
    applies_rules: bool = False  # the documents are new ones, in which later paths and joins may find nothing


MINING, LISTING, APPLYING = Purpose(), Purpose(locates=True), Purpose(locates=True, applies_rules=True)


def plans_of(query: Query, purpose: Purpose = MINING) -> dict[Origin, Plan]:
    """One pass for each origin."""
    needs, plans = query.needs(), {}
    needs += [nodes_request(query.tree[0].variable)] if purpose.lists_nodes else []
    variables = [one for one in needs if isinstance(one, Variable)]
    requests = [one for one in needs if isinstance(one, ColumnRequest)]
    for origin in dict.fromkeys(variable.origin for variable in variables):
        members = tuple(variable for variable in variables if variable.origin == origin)
        located = tuple(variable for variable in members if purpose.locates and variable in query.counted())
        wanted = tuple(request for request in requests if request.variable.origin == origin)
        plans[origin] = Plan(members, wanted, query.dialect, located)
    return plans
