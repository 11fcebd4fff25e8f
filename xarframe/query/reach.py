"""Finds the elements that a query needs whole. A document may be cut anywhere outside them.

A piece of a document keeps the start tags of the elements around it, so their names and attributes are always there.
Each node that an expression reaches must be such an element, or lie in one that is whole. Only what is listed here is
known to keep to that: any other function of nodes, syntax or axis needs the whole document.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from xarframe.query.model import ColumnRequest, Role, Variable
from xarframe.query.xpath.meaning import ARITHMETIC, COMPARISONS, MAKE_NODES, VALUES
from xarframe.query.xpath.paths import DOWNWARD_AXES, is_positional, start_and_steps
from xarframe.query.xpath.syntax import Expr, Kind, Op

# A position describes nodes level by level from the root down. A level has the local names that may stand there.
Level = frozenset[str]
Position = tuple[Level, ...]
Positions = frozenset[Position]

ANY_NAME, ANY_LEVELS, _ATTRIBUTE = Level({"*"}), Level({"//"}), Level({"@"})
_DOCUMENT: Positions = frozenset({()})
_NOWHERE: Positions = frozenset()

_ATOMS = (Kind.UNTYPED, Kind.NUMBER, Kind.TEXT, Kind.BOOLEAN, Kind.OTHER_ATOM)
_READ_START_TAGS = ("name", "local-name", "namespace-uri", "node-name", "exists", "empty", "count")
# These look at most into the nodes that they are given, and return no others.
_STAY_INSIDE = (
    *("boolean", "not", "string", "data", "deep-equal", "has-children", "nilled", "base-uri", "serialize"),
    *MAKE_NODES,
    *("head", "tail", "reverse", "subsequence", "remove", "insert-before", "unordered", "sort"),
    *("one-or-more", "zero-or-one", "exactly-one", "innermost", "outermost"),
    *("in-scope-prefixes", "namespace-uri-for-prefix", "resolve-QName"),
)
_NEED_NO_FOCUS = (
    *("true", "false", "math:pi", "current-dateTime", "random-number-generator"),
    *("default-collation", "default-language", "static-base-uri"),
)
_FORMS_THAT_STAY_INSIDE = (
    *(*ARITHMETIC, *COMPARISONS, "||", "and", "or", "is", "<<", ">>", "cast", "castable", "instance", "treat"),
    *(",", "|", "union", "intersect", "except", "!", "if", "for", "let", "some", "every"),
    *("map", "array", "[", "?", "(", "current-dateTime"),
)


class Reach:
    """`attributes` has the local name of each attribute that is read, or *, and the positions of its elements."""

    def __init__(self, variables: Iterable[Variable], requests: Iterable[ColumnRequest]) -> None:
        self.attributes: dict[str, set[Position]] = {}
        self._needed: dict[Position, Expr] = {}
        self._bound: dict[Variable, Positions] = {}
        for variable in variables:
            self._expr = variable.path
            is_outermost = not variable.outer or variable.outer.may_be_cut
            scope = self._scope(variable.outer) if variable.outer else {}
            if is_outermost:
                self._bound[variable] = self._select_records(variable.path, scope)
            else:
                self._bound[variable] = self._visit(variable.path, _DOCUMENT, scope)
            if not variable.may_be_cut:
                self._need(self._bound[variable], even_attributes=is_outermost)
        for request in (request for request in requests if request.role is not Role.RESUMED):
            self._expr = request.expr
            positions = self._visit(request.expr, _DOCUMENT, self._scope(request.variable))
            self._need(positions)
            if request.role is Role.NODES:
                self.attributes.setdefault("*", set()).update(positions)

    def outermost_needed(self, names: Sequence[str]) -> tuple[int, Expr] | None:
        """Among nested elements with these local names, the first that is needed whole, and what needs it."""
        depths = ((_first_match(position, names), expr) for position, expr in self._needed.items())
        return min(
            ((depth, expr) for depth, expr in depths if depth is not None), key=lambda pair: pair[0], default=None
        )

    def held(self) -> list[tuple[str, Expr, bool]]:
        """The outermost elements that are needed whole: their path, what needs them, and whether they are records."""
        tops = (self._bound[variable] for variable in self._bound if _is_record(variable))
        records = [tuple(level for level in position if level != _ATTRIBUTE) for top in tops for position in top]
        outermost: list[Position] = []
        for position in sorted(self._needed, key=len):
            if not any(_covers(other, position) for other in outermost):
                outermost = [*(other for other in outermost if not _covers(position, other)), position]
        return [
            (_path(position), self._needed[position], any(_covers(record, position) for record in records))
            for position in outermost
        ]

    def _scope(self, variable: Variable) -> dict[str, Positions]:
        return {outer.name: self._bound[outer] for outer in variable.lineage()}

    def _need(self, positions: Positions, even_attributes: bool = False) -> None:
        for position in positions:
            if _ATTRIBUTE not in position:
                self._needed.setdefault(position, self._expr)
            elif even_attributes:
                self._needed.setdefault(position[: position.index(_ATTRIBUTE)], self._expr)

    def _select_records(self, path: Expr, scope: Mapping[str, Positions]) -> Positions:
        """Follow a path whose matches may be found piece by piece.

        While it only goes down by name, each piece finds the elements that lie in it. From the first other step on, it
        is followed like any expression.
        """
        if path.is_form("|", "union"):
            return frozenset().union(*(self._select_records(arg, scope) for arg in path.args))
        start, steps = start_and_steps(path)
        positions, is_local = self._visit(start, _DOCUMENT, scope), start.op in (Op.ROOT, Op.VARIABLE)
        for step in steps:
            if any(part.is_call("position", "last") for part in step.in_focus()):  # among the nodes of all pieces
                self._need(_DOCUMENT)
            goes_down = step.axis == "self" or (step.axis in DOWNWARD_AXES and _is_by_name(step))
            is_local = is_local and goes_down and not any(map(is_positional, step.args))
            positions = self._step(step, positions, scope, is_local)
        return positions

    def _visit(self, expr: Expr, focus: Positions, scope: Mapping[str, Positions]) -> Positions:
        """Note what the expression needs, and return where the nodes that it gives may be."""
        if expr.op is Op.PATH:
            positions = self._visit(expr.args[0], focus, scope)
            for step in expr.args[1:]:
                positions = self._step(step, positions, scope)
            return positions
        if expr.op is Op.CONTEXT:
            return focus
        if expr.op is Op.VARIABLE:
            return scope.get(expr.name, _NOWHERE)
        if expr.op is Op.ROOT:
            return _DOCUMENT
        found: list[Positions] = []
        for index, arg in enumerate(expr.args):
            inner = {**scope, **dict(zip(expr.binds, found, strict=False))}
            found.append(self._visit(arg, focus if expr.shares_focus(index) else found[0], inner))
        positions = frozenset().union(*found)
        if expr.is_call(*_READ_START_TAGS):
            return _NOWHERE
        self._need(positions if _stays_inside(expr, bool(positions)) else _DOCUMENT)
        return _NOWHERE if expr.kind in _ATOMS or expr.is_call(VALUES) else positions

    def _step(
        self, step: Expr, origins: Positions, scope: Mapping[str, Positions], is_local: bool = False
    ) -> Positions:
        if step.op is not Op.STEP:
            self._need(origins)
            return self._visit(step, origins, scope)
        if not is_local:
            self._need(_searched(origins, step))
        if step.axis == "attribute":
            for name in _names(step):
                self.attributes.setdefault(name, set()).update(origins)
        positions = _moved(origins, step)
        for predicate in step.args:
            self._need(self._visit(predicate, positions, scope))
        return positions


def _is_record(variable: Variable) -> bool:
    return not variable.may_be_cut and (not variable.outer or variable.outer.may_be_cut)


def _stays_inside(expr: Expr, is_given_nodes: bool) -> bool:
    """Whether it is known to read nothing but its arguments and what lies in them."""
    match expr.op:
        case Op.LITERAL | Op.FILTER:
            return True
        case Op.FORM:
            return expr.name in _FORMS_THAT_STAY_INSIDE and expr.glue[0][:1] != "?"  # that looks into the focus
        case Op.CALL if expr.is_call(VALUES, *_STAY_INSIDE):
            return True
        case Op.CALL if not expr.args:
            return expr.is_call("position", "last", *_NEED_NO_FOCUS)
    return expr.op is Op.CALL and not is_given_nodes and expr.kind is not Kind.NODE


def _searched(origins: Positions, step: Expr) -> Positions:
    """The nodes that a step looks into."""
    match step.axis:
        case "self" | "attribute" | "namespace" | "parent" | "ancestor" | "ancestor-or-self":
            return _NOWHERE
        case "child" if _is_by_name(step):
            return origins - _DOCUMENT  # every piece has the root element
        case "child" | "descendant" | "descendant-or-self":
            return origins
        case "following-sibling" | "preceding-sibling":
            return _parents(origins)
    return _DOCUMENT


def _moved(origins: Positions, step: Expr) -> Positions:
    name = _names(step)
    match step.axis:
        case "self":
            return origins
        case "attribute" | "namespace":
            return _below(origins, _ATTRIBUTE)
        case "child":
            return _below(origins, name)
        case "descendant":
            return _below(origins, ANY_LEVELS, name)
        case "descendant-or-self":
            return _below(origins, ANY_LEVELS)
        case "parent":
            return _parents(origins)
        case "following-sibling" | "preceding-sibling":
            return _below(_parents(origins), name)
    return _below(_DOCUMENT, ANY_LEVELS, name)


def _below(origins: Positions, *levels: Level) -> Positions:
    return frozenset((*origin, *levels) for origin in origins)


def _parents(positions: Positions) -> Positions:
    parents = {position[:-1] for position in positions if position[-1:] != (ANY_LEVELS,)}
    for position in positions:
        if position[-1:] == (ANY_LEVELS,):
            parents |= {position, *_parents(frozenset({position[:-1]}))}
    return frozenset(parents)


def _is_by_name(step: Expr) -> bool:
    return not any(test.endswith(")") for test in step.tests())


def _names(step: Expr) -> Level:
    names = Level(re.split("[:}]", test)[-1].strip() for test in step.tests())
    return names if _is_by_name(step) and "*" not in names else ANY_NAME


def _path(position: Position) -> str:
    if len([level for level in position if level != ANY_LEVELS]) <= (position[:1] != (ANY_LEVELS,)):
        return "/"  # the root element is as large as its document
    names = ("|".join(sorted(level)) for level in position)
    path = "".join("/" if name == "//" else f"/({name})" if "|" in name else f"/{name}" for name in names)
    return re.sub("//+", "//", path).rstrip("/")


def _covers(outer: Position, inner: Position) -> bool:
    """Whether each element at the inner position is, or lies in, one at the outer."""
    return _path(outer) == "/" or all(_first_match(outer, names) is not None for names in product(*inner))


def _first_match(position: Position, names: Sequence[str]) -> int | None:
    """The index of the first of these nested elements that fits the position. The document counts as its root."""
    matched = {0}  # the numbers of levels that the names so far can stand for
    for index, name in enumerate([*names, ""]):
        for count, level in enumerate(position):
            if count in matched and level == ANY_LEVELS:
                matched.add(count + 1)
        if len(position) in matched:
            return max(index - 1, 0)
        matched = {
            count + (position[count] != ANY_LEVELS)
            for count in matched
            if name in position[count] or position[count] in (ANY_NAME, ANY_LEVELS)
        }
    return None
