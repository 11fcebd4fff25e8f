"""The variables of a query or a pattern, and the rules for what an expression may mention."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from xarframe.errors import SpecError, did_you_mean, quoted
from xarframe.query.aggregates import Later, aggregated, aggregates_in, is_one_per_row
from xarframe.query.model import Origin, Variable
from xarframe.query.xpath.bindings import with_local_names
from xarframe.query.xpath.meaning import (
    interpret,
)
from xarframe.query.xpath.parser import parse, within_limits
from xarframe.query.xpath.paths import conjuncts, start_and_steps
from xarframe.query.xpath.syntax import CONTEXT, NAME, ROOT, Expr, Kind, Op
from xarframe.spec.places import Keys, Places


class Scope:
    """Reads expressions against the variables of one `for`."""

    def __init__(self, places: Places, lets: Mapping[str, str], has_value_variables: bool = False) -> None:
        self.places = places
        self.variables: dict[str, Variable] = {}
        self._has_value_variables = has_value_variables
        self._let_sources = lets
        self._lets: dict[str, Expr | None] = {}

    @property
    def first(self) -> Variable:
        return next(iter(self.variables.values()))

    def bind(self, paths: Mapping[str, str], *keys: str) -> None:
        for name, source in paths.items():
            if name in self._let_sources:
                raise SpecError(f"{name} is bound by both `for` and `let`", self.places.at(*keys, name, key=True))
            written = self._expanded(source, (*keys, name))
            for use in written.references():
                if use.name in paths and use.name not in self.variables:
                    raise use.error(f"{use.name} is used before it is bound", f"Put it above {name}.")
            self.variables[name] = self._variable(name, written)

    def read(self, source: str, *keys: str | int) -> Expr:
        """An expression over the bound variables, in explicit form."""
        expr = self._interpreted(self._expanded(source, keys), self._has_value_variables)
        self._refuse_relative_paths(expr)
        for aggregate in aggregates_in(expr, Later.of([*self.variables][1:])) if self._has_value_variables else ():
            self._refuse_aggregate_of_one_row(aggregate)
        return expr

    def read_conditions(self, sources: Iterable[str], *keys: str) -> Iterator[Expr]:
        """The conditions of a `where`, split at each outermost `and`."""
        for index, source in enumerate(sources):
            yield from conjuncts(self.read(source, *keys, index))

    def check_lets(self) -> None:
        for name in self._let_sources:
            for use in self._let(name).references():
                if use.name not in self.variables:
                    raise self.unknown_variable(use)

    def mentioned(self, expr: Expr) -> list[Variable]:
        names = expr.variables()
        return [variable for name, variable in self.variables.items() if name in names]

    def owner(self, expr: Expr) -> Variable | None:
        """The variable on whose subtrees alone the expression can be evaluated, if there is one."""
        mentioned = self.mentioned(expr) or [self.first]
        return mentioned[-1] if {*mentioned} <= {*mentioned[-1].lineage()} else None

    def single_owner(self, expr: Expr, what: str, hint: str = "") -> Variable:
        if owner := self.owner(expr):
            return owner
        names = " and ".join(variable.name for variable in self.mentioned(expr))
        raise expr.error(
            f"{what} mentions {names}, which are not nested in one another",
            f"It may mention one variable and those that it is nested in. {hint}",
        )

    def _expanded(self, source: str, keys: Keys) -> Expr:
        expr = with_local_names(parse(source, self.places.at(*keys)))
        used = expr.variables() & {*self._let_sources}
        in_focus = {id(part) for part in expr.in_focus()}
        # In a predicate or a later step, a `let` with a relative path would start at another node.
        for name in sorted(used & {use.name for use in expr.references() if id(use) not in in_focus}):
            self._refuse_relative_paths(interpret(self._let(name), {}))
        return within_limits(expr.substituted({name: self._let(name) for name in used}))

    def _let(self, name: str) -> Expr:
        if name not in self._lets:
            self._lets[name] = None
            self._lets[name] = _as_part_of(name, self._expanded(self._let_sources[name], ("let", name)))
        if (expr := self._lets[name]) is None:
            raise SpecError(f"{name} is defined in terms of itself", self.places.at("let", name))
        return expr

    def _interpreted(self, expr: Expr, allow_value_variables: bool = False) -> Expr:
        kinds = {name: variable.path.kind for name, variable in self.variables.items()}
        for use in expr.references():
            if use.name not in kinds and not allow_value_variables:
                raise self.unknown_variable(use)
            kinds.setdefault(use.name, Kind.UNTYPED)
        return interpret(expr, kinds)

    def unknown_variable(self, use: Expr) -> SpecError:
        return use.error(f"unknown variable {use.name}", did_you_mean(use.name, [*self.variables, *self._let_sources]))

    def _variable(self, name: str, written: Expr) -> Variable:
        origins: set[Origin] = set()
        path = self._interpreted(_from_root(written, origins, is_top=not written.variables()))
        if len(origins) > 1:
            raise written.error("a path can start in only one place", "collection() reaches several files.")
        self._refuse_relative_paths(path)
        if not path.variables():
            if path.kind is not Kind.NODE:
                raise path.error(f"{name} must range over subtrees", "Give it a path, such as /shop/order.")
            return Variable(name, path, origin=origins.pop() if origins else Origin())
        if start_and_steps(path)[0] == ROOT:
            hint = f"Write the path without it, and join under `where`: {name}/... = {min(path.variables())}/..."
            raise path.error(f"the path of {name} starts at the document, so it cannot mention a variable", hint)
        outer = self.single_owner(path, f"the path of {name}")
        return Variable(name, path, outer, outer.origin)

    def _refuse_relative_paths(self, expr: Expr) -> None:
        for part in expr.in_focus():
            if start_and_steps(part)[0] == CONTEXT or part.is_call("position", "last"):
                start = next(reversed(self.mentioned(expr)), None) or next(iter(self.variables.values()), None)
                hint = f"Did you mean {start.name}/{part.text}?" if start and part.op is Op.PATH else ""
                if re.fullmatch(NAME, part.text):
                    hint += f' Text needs quotes: "{part.text}".'
                raise part.error(f"{quoted(part.text)} does not start at a variable", hint)

    def _refuse_aggregate_of_one_row(self, aggregate: Expr) -> None:
        """A pattern has no aggregates over its variables, so one can only range over the inside of a subtree."""
        subject = aggregated(aggregate) or aggregate.args[0]
        later = [variable for variable in self.mentioned(subject) if variable != self.first]
        if not later or not is_one_per_row(subject):
            return
        variable = later[-1]
        if variable.outer:
            inner = f"for {variable.name} in {variable.path.text} return {subject.text}"
            if re.fullmatch(rf"{re.escape(variable.name)}(/@{NAME}(:{NAME})?)?", subject.text):
                inner = subject.text.replace(variable.name, variable.path.text)
            hint = f"Leave {variable.name} out of `for`, and write: {aggregate.name}({inner})"
        else:
            hint = "To say that there is none, give it a pattern of its own, and put `not` before that in the rule."
        raise aggregate.error(f"in a pattern, {aggregate.name}() would see one {variable.name} at a time", hint)


def _from_root(path: Expr, origins: set[Origin], is_top: bool) -> Expr:
    """The path with doc() or collection() at its start noted in `origins` and replaced by the root."""
    if path.is_call("doc", "collection") and [arg.kind for arg in path.args] == [Kind.TEXT]:
        if path.args[0].op is Op.LITERAL and path.args[0].name[1:-1]:
            origins.add(Origin(path.args[0].name[1:-1], path.name == "collection"))
            return ROOT.written_as(path)
    elif path == ROOT or (path == CONTEXT and is_top):
        origins.add(Origin())
        return ROOT.written_as(path)
    elif path.op in (Op.PATH, Op.FILTER):
        return path.with_args(_from_root(path.args[0], origins, is_top), *path.args[1:])
    elif path.is_form("|", "union", ",", "except", "intersect"):
        return path.with_args(*(_from_root(arg, origins, is_top) for arg in path.args))
    return path


def _as_part_of(let: str, expr: Expr) -> Expr:
    return expr if expr.let else replace(expr, let=let, args=tuple(_as_part_of(let, arg) for arg in expr.args))
