"""Finds the elements that a query needs whole. A document may be cut anywhere outside them.

A piece of a document keeps the start tags of the elements around it, so their names and attributes
are always there. Everything here errs on the side of needing more.
"""

import re
from collections.abc import Iterable, Mapping

from xarframe.query.model import Probe, Variable
from xarframe.query.paths import DOWNWARD_AXES, is_positional, start_and_steps
from xarframe.query.syntax import Expr, Op

# A position describes elements by the local names from the root down: a regular expression per level.
Position = tuple[str, ...]
Positions = frozenset[Position]

_DOCUMENT: Positions = frozenset({()})
_ANY_NAME = "/[^/]+"
_ANY_LEVELS = f"(?:{_ANY_NAME})*"
_ATTRIBUTE = ""  # takes up a level, but matches no text


class Reach:
    def __init__(self, variables: Iterable[Variable], probes: Iterable[Probe]) -> None:
        self._needed: dict[Position, Expr] = {}
        self._bound: dict[Variable, Positions] = {}
        for variable in variables:
            self._expr = variable.path
            if variable.outer:
                self._bound[variable] = self._visit(variable.path, _DOCUMENT, self._scope(variable.outer))
            else:
                self._bound[variable] = self._select_records(variable.path)
            self._need(self._bound[variable], even_attributes=not variable.outer)
        for probe in probes:
            self._expr = probe.expr
            self._need(self._visit(probe.expr, _DOCUMENT, self._scope(probe.variable)))
        self._patterns = {re.compile("".join(position)): expr for position, expr in self._needed.items()}

    def needs_whole(self, path: str) -> Expr | None:
        """An expression that needs all of the element at a path of local names such as `/shop/order`."""
        matches = (expr for pattern, expr in self._patterns.items() if pattern.fullmatch(path) or pattern.fullmatch(""))
        return next(matches, None)

    def _scope(self, variable: Variable) -> dict[str, Positions]:
        return {outer.name: self._bound[outer] for outer in variable.lineage()}

    def _need(self, positions: Positions, even_attributes: bool = False) -> None:
        for position in positions:
            if even_attributes or position[-1:] != (_ATTRIBUTE,):
                self._needed.setdefault(position, self._expr)

    def _select_records(self, path: Expr) -> Positions:
        """Follow a path whose matches may be found piece by piece."""
        if path.is_form("|", "union"):
            return frozenset().union(*map(self._select_records, path.args))
        start, steps = start_and_steps(path)
        positions = self._visit(start, _DOCUMENT, {})
        for step in steps:
            is_local = step.axis in DOWNWARD_AXES and not any(map(is_positional, step.args))
            positions = self._step(step, positions, {}, is_local and not step.name.endswith(")"))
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
            return scope.get(expr.name, frozenset())
        if expr.op is Op.ROOT:
            return _DOCUMENT
        if expr.is_call("root", "path", "generate-id") or expr.is_form("function"):
            self._need(_DOCUMENT)
        found: list[Positions] = []
        for index, arg in enumerate(expr.args):
            inner = {**scope, **dict(zip(expr.binds, found, strict=False))}
            found.append(self._visit(arg, focus if expr.shares_focus(index) else found[0], inner))
        positions = frozenset().union(*found)
        if expr.is_call("name", "local-name", "namespace-uri", "exists", "empty"):
            return frozenset()
        self._need(positions)
        return positions

    def _step(
        self, step: Expr, origins: Positions, scope: Mapping[str, Positions], is_local: bool = False
    ) -> Positions:
        if step.op is not Op.STEP:
            self._need(origins)
            return self._visit(step, origins, scope)
        if step.axis in DOWNWARD_AXES and not is_local:
            # Every piece has the root element.
            self._need(origins - _DOCUMENT if step.axis == "child" else origins)
        elif step.axis.endswith("-sibling"):
            self._need(_parents(origins))
        elif step.axis in ("following", "preceding"):
            self._need(_DOCUMENT)
        positions = _moved(origins, step)
        for predicate in step.args:
            self._need(self._visit(predicate, positions, scope))
        return positions


def _moved(origins: Positions, step: Expr) -> Positions:
    name = _name_pattern(step)
    match step.axis:
        case "self":
            return origins
        case "attribute" | "namespace":
            return _below(origins, _ATTRIBUTE)
        case "child":
            return _below(origins, name)
        case "descendant":
            return _below(origins, _ANY_LEVELS, name)
        case "descendant-or-self":
            return _below(origins, _ANY_LEVELS)
        case "parent":
            return _parents(origins)
        case "following-sibling" | "preceding-sibling":
            return _below(_parents(origins), name)
    return _below(_DOCUMENT, _ANY_LEVELS, name)


def _below(origins: Positions, *levels: str) -> Positions:
    return frozenset((*origin, *levels) for origin in origins)


def _parents(positions: Positions) -> Positions:
    parents = {position[:-1] for position in positions if position[-1:] != (_ANY_LEVELS,)}
    for position in positions:
        if position[-1:] == (_ANY_LEVELS,):
            parents |= {position, *_parents(frozenset({position[:-1]}))}
    return frozenset(parents)


def _name_pattern(step: Expr) -> str:
    names = [re.split("[:}]", test)[-1] for test in step.tests()]
    if any(name == "*" or name.endswith(")") for name in names):
        return _ANY_NAME
    return f"/(?:{'|'.join(map(re.escape, names))})"
