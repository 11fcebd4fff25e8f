"""The compiled query: which subtrees to select, what to read from them, and how they join."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import Enum, auto
from typing import Any, Literal, TypeVar, cast

from xarframe.columns.refinement import AS_IT_IS, Refinement
from xarframe.query.xpath.syntax import Expr, Kind, Op

Part = TypeVar("Part")

HIDDEN = "$xarframe."


@dataclass(frozen=True)
class Origin:
    """The argument of doc() or collection(). The default stands for the source document."""

    target: str = ""
    is_collection: bool = False


@dataclass(frozen=True)
class Variable:
    """A `for` variable. Its path starts at a document, or at a variable that it is nested in.

    A hidden one stands for the nodes that an expression loops over. If it `may_be_cut`, it has a row in each piece.
    """

    name: str
    path: Expr
    outer: "Variable | None" = None
    origin: Origin = Origin()
    may_be_cut: bool = False

    @property
    def is_hidden(self) -> bool:
        return self.name.startswith(HIDDEN)

    def lineage(self) -> list["Variable"]:
        """The variables that this one is nested in, outermost first, and then itself."""
        return [*(self.outer.lineage() if self.outer else []), self]


class Role(Enum):
    VALUES = auto()
    KEYS = auto()  # values, but NaN joins nothing
    AMOUNT = auto()  # values, but none is split or excluded
    TRUTH = auto()
    ITEMS = auto()  # for a formula: texts as they stand, exact numbers, and any other item as `type:text`
    RESUMED = auto()  # a truth: the subtree began in an earlier piece
    NODES = auto()  # every node of the subtree, as reading/select/node_listing.py writes them


@dataclass(frozen=True)
class ColumnRequest:
    """An expression to evaluate on every subtree of a variable; reading makes a column of it."""

    variable: Variable
    expr: Expr
    role: Role = Role.VALUES
    refinement: Refinement = AS_IT_IS

    def needs(self) -> Iterator["Variable | ColumnRequest"]:
        """What must be read for it."""
        yield from self.variable.lineage()
        yield self


def nodes_request(variable: Variable) -> ColumnRequest:
    return ColumnRequest(variable, Expr(Op.VARIABLE, variable.name, kind=Kind.NODE), Role.NODES)


@dataclass(frozen=True)
class Node:
    """A variable in a join tree. Nodes come after their parents, and the first has none.

    A subtree matches its parent's when one is nested in the other, or else when `keys` and
    `parent_keys` have a value in common, pair by pair. Siblings with the same `link` must all match
    on the same values.
    """

    variable: Variable
    conditions: tuple[ColumnRequest, ...] = ()
    parent: int = -1
    link: int = -1
    keys: tuple[ColumnRequest, ...] = ()
    parent_keys: tuple[ColumnRequest, ...] = ()
    join_text: str = ""


JoinTree = tuple[Node, ...]


@dataclass(frozen=True)
class FieldQuery:
    """`variables` are those that the value and the utility mention."""

    name: str
    request: ColumnRequest
    variables: frozenset[Variable]
    bins: int | tuple[str, ...] | Literal["auto"] | None = None
    utility: ColumnRequest | None = None
    learns_cuts: bool = False


@dataclass(frozen=True)
class OrderKey:
    request: ColumnRequest
    is_descending: bool = False


@dataclass(frozen=True)
class WrittenRule:
    """A side has names of patterns, and after them any that are negated, as `not name`."""

    antecedent: tuple[str, ...]
    consequent: tuple[str, ...]


NOT = "not "


def exclusions(labels: tuple[str, ...]) -> list[tuple[str, ...]]:
    """What a subtree with these labels may not answer: each negated pattern, with those before it that must hold."""
    return [
        (*(name for name in labels[:place] if not name.startswith(NOT)), label.removeprefix(NOT))
        for place, label in enumerate(labels)
        if label.startswith(NOT)
    ]


@dataclass(frozen=True)
class Dialect:
    """What the spec says about how its documents are written."""

    encoding: str | None = None
    decimal: str = "."
    namespaces: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Query:
    """`conjunctions` has a join tree for each pattern, each rule's antecedent and each whole rule.

    A tree leaves out the negated patterns; their `exclusions` have trees of their own.
    """

    dialect: Dialect
    tree: JoinTree = ()
    group_by: ColumnRequest | None = None
    fields: tuple[FieldQuery, ...] = ()
    conjunctions: dict[tuple[str, ...], JoinTree] = field(default_factory=dict)
    rules: tuple[WrittenRule, ...] = ()
    latest_by: ColumnRequest | None = None
    order_by: tuple[OrderKey, ...] = ()  # all on one variable
    watched: tuple[ColumnRequest, ...] = ()  # read only to see where they fail, or whether they find anything

    def counted(self) -> list[Variable]:
        """The variables whose subtrees are counted: the records, and the first of each written rule."""
        trees = [self.tree, *(self.conjunctions[rule.antecedent] for rule in self.rules)]
        return [tree[0].variable for tree in trees if tree]

    def pattern_labels(self) -> list[str]:
        """The names of the patterns, and then the negations in use."""
        return list(dict.fromkeys(label for labels in self.conjunctions for label in labels))

    def variables(self) -> list[Variable]:
        """All variables, each after those that it is nested in."""
        variables = [node.variable for node in self._nodes()] + [request.variable for request in self.watched]
        return list(dict.fromkeys(outer for variable in variables for outer in variable.lineage()))

    def requests(self) -> list[ColumnRequest]:
        requests = [key for key in (self.latest_by, self.group_by) if key]
        requests += [key.request for key in self.order_by]
        for node in self._nodes():
            requests += [*node.conditions, *node.keys, *node.parent_keys]
        for field_query in self.fields:
            requests += filter(None, (field_query.request, field_query.utility))
        return list(dict.fromkeys([*requests, *self.watched]))

    def needs(self) -> list[Variable | ColumnRequest]:
        """All that must be read, hidden variables too. Each variable comes before what is read from it."""
        return list(
            dict.fromkeys([*self.variables(), *(one for request in self.requests() for one in request.needs())])
        )

    def with_each(self, kind: type[Part], change: Callable[[Part], Part]) -> "Query":
        """The query with every outermost part of one kind changed."""

        def changed(part: Any) -> Any:
            if isinstance(part, kind):
                return change(part)
            if isinstance(part, dict):
                return {key: changed(value) for key, value in part.items()}
            if isinstance(part, tuple) and hasattr(part, "_make"):
                return part._make(map(changed, part))
            if type(part) in (tuple, frozenset):
                return type(part)(map(changed, part))
            if is_dataclass(part) and not isinstance(part, type) and not isinstance(part, Expr):
                return replace(part, **{member.name: changed(getattr(part, member.name)) for member in fields(part)})
            return part

        return cast(Query, changed(self))

    def _nodes(self) -> Iterator[Node]:
        for tree in (self.tree, *self.conjunctions.values()):
            yield from tree
