"""Compiles written patterns and rules into join trees."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

from xarframe.errors import Place, SpecError, did_you_mean, quoted
from xarframe.query.model import NOT, ColumnRequest, JoinTree, Node, Role, Variable, WrittenRule, exclusions
from xarframe.query.records import condition_request, join_sides
from xarframe.query.scope import Scope
from xarframe.query.xpath.meaning import NUMBERS, numbers, truth
from xarframe.query.xpath.parser import fill
from xarframe.query.xpath.paths import start_and_steps
from xarframe.query.xpath.syntax import Expr, Kind, Op
from xarframe.spec import Spec

_NEGATION = re.compile(r"^not(?:\s*\(\s*(\S+?)\s*\)|\s+(\S+))$")
_SHARING_HINT = (
    "Patterns are joined by a variable that both mention: write `... = $x` in each.\n"
    'For a shared constant, write `... = $x` in each and add the condition $x = "SB".'
)


@dataclass
class _Pattern:
    """`mentions` and `restrictions` go by value variable; a plain join counts as one without a name."""

    variables: dict[str, Variable] = field(default_factory=dict)
    conditions: list[ColumnRequest] = field(default_factory=list)
    mentions: list[tuple[str, ColumnRequest]] = field(default_factory=list)
    restrictions: list[tuple[str, Expr]] = field(default_factory=list)

    def names(self) -> set[str]:
        return {*self.variables, *(name for name, _ in self.mentions)}


def compile_patterns(spec: Spec) -> tuple[dict[tuple[str, ...], JoinTree], tuple[WrittenRule, ...]]:
    subtree_names = {name for pattern in spec.model.patterns.values() for name in pattern.for_}
    patterns = {name: _read_pattern(spec, name, subtree_names) for name in spec.model.patterns}
    trees: dict[tuple[str, ...], JoinTree] = {
        (name,): _join_tree(pattern, spec.places.at("patterns", name, key=True)) for name, pattern in patterns.items()
    }
    rules = []
    for index, text in enumerate(spec.model.rules):
        place = spec.places.at("rules", index)
        rule = _read_rule(text, place, patterns)
        whole = rule.antecedent + rule.consequent
        for labels in (rule.antecedent, whole, *exclusions(whole)):
            holding = (patterns[label] for label in labels if not label.startswith(NOT))
            trees[labels] = _join_tree(_merged(holding, place), place)
        rules.append(rule)
    return trees, tuple(rules)


def _read_pattern(spec: Spec, name: str, subtree_names: set[str]) -> _Pattern:
    scope = Scope(spec.places, spec.model.let, has_value_variables=True)
    scope.bind(spec.model.patterns[name].for_, "patterns", name, "for")
    pattern = _Pattern(scope.variables)
    for condition in scope.read_conditions(spec.model.patterns[name].where, "patterns", name, "where"):
        free = [use for use in condition.references() if use.name not in scope.variables]
        starts = [start_and_steps(part)[0] for part in condition.walk() if part.op is Op.PATH]
        for use in free:
            if use.name in subtree_names:
                raise use.error(f"{use.name} is not bound in this pattern", "Add it to this pattern's `for`.")
            if use in starts:
                raise scope.unknown_variable(use)
        if free:
            _add_value_condition(pattern, condition, free[0].name, scope)
        elif sides := join_sides(condition, scope):
            pattern.mentions += [(condition.text, side) for side in sides]
        else:
            pattern.conditions.append(condition_request(condition, scope))
    for value_name, restriction in pattern.restrictions:
        if value_name not in pattern.names():
            hint = did_you_mean(value_name, sorted(name for name in pattern.names() if name.startswith("$")))
            raise restriction.error(f"nothing in this pattern gives {value_name} a value", hint)
    return pattern


def _add_value_condition(pattern: _Pattern, condition: Expr, name: str, scope: Scope) -> None:
    if condition.variables() == {name}:
        pattern.restrictions.append((name, truth(condition)))
        return
    if condition.is_form("=", "eq"):
        for value, key in (condition.args, condition.args[::-1]):
            bare = value.args[0] if value.is_call(NUMBERS) else value
            if bare.op is Op.VARIABLE and bare.name == name and key.variables() <= {*scope.variables}:
                pattern.mentions.append((name, ColumnRequest(scope.single_owner(key, "this side"), key, Role.KEYS)))
                return
    raise condition.error(
        f"{name} stands for a value, and cannot be used like this",
        f'Set it equal to a value of one subtree ($o/a = {name}), or test it alone ({name} != "SB").',
    )


def _read_rule(text: str, place: Place, patterns: Mapping[str, _Pattern]) -> WrittenRule:
    sides = [tuple(re.split(r"\s*[,&]\s*|\s+and\s+", side.strip())) for side in text.split("=>")]
    if len(sides) != 2 or ("",) in sides or re.search(r"\([^)]*([,&]|\sand\s)", text):
        hint = "Join several on one side with `and`. `not` negates one pattern."
        raise SpecError("a rule has the form `pattern => pattern`", place, hint)
    sides = [tuple(_NEGATION.sub(rf"{NOT}\1\2", label) for label in side) for side in sides]
    for name in (label.removeprefix(NOT) for label in sides[0] + sides[1]):
        if name not in patterns:
            spot = place.narrowed(text.find(name), len(name))
            raise SpecError(f"unknown pattern {quoted(name)}", spot, did_you_mean(name, patterns))
    sides = [tuple(sorted(side, key=lambda label: label.startswith(NOT))) for side in sides]
    if sides[0][0].startswith(NOT):
        hint = f"Add a pattern for the subtrees to count, as in `all and {sides[0][0]} => ...`."
        raise SpecError("an antecedent needs a pattern that is not negated", place, hint)
    left, right = ({used for label in side for used in patterns[label.removeprefix(NOT)].names()} for side in sides)
    if not left & right:
        raise SpecError("the sides of this rule share no variable, so it cannot be counted", place, _SHARING_HINT)
    return WrittenRule(*sides)


def _merged(patterns: Iterable[_Pattern], place: Place) -> _Pattern:
    merged = _Pattern()
    for pattern in patterns:
        for name, variable in pattern.variables.items():
            if (known := merged.variables.setdefault(name, variable)) != variable:
                raise SpecError(
                    f"{name} is {known.path.text} in one pattern of this rule and {variable.path.text} in another",
                    place,
                    "One name means one subtree: give both one path, with conditions under `where`, or rename one.",
                )
        merged.conditions += pattern.conditions
        merged.mentions += pattern.mentions
        merged.restrictions += pattern.restrictions
    return merged


def _keys_by_variable(pattern: _Pattern, name: str) -> dict[Variable, ColumnRequest]:
    """For each subtree that mentions a value variable, the values that it allows."""
    mentions = list(dict.fromkeys(request for mentioned, request in pattern.mentions if mentioned == name))
    is_numeric = any(request.expr.kind is Kind.NUMBER for request in mentions)
    by_variable: dict[Variable, list[Expr]] = {}
    for request in mentions:
        # A nested subtree settles those around it, so their mentions count as its own.
        nested = (other.variable for other in mentions if request.variable in other.variable.lineage())
        by_variable.setdefault(max(nested, key=lambda inner: len(inner.lineage())), []).append(
            numbers(request.expr) if is_numeric else request.expr
        )
    keys = {}
    for variable, exprs in by_variable.items():
        allowed = reduce(lambda one, other: fill("$_0[. = $_1]", one, other), exprs)
        for restricted, condition in pattern.restrictions:
            if restricted == name:
                test = condition.substituted({name: Expr(Op.VARIABLE, "$_v")})
                allowed = fill("$_0[let $_v := . return boolean($_1)]", allowed, test)
        keys[variable] = ColumnRequest(variable, replace(allowed, kind=exprs[0].kind), Role.KEYS)
    return keys


def _join_tree(pattern: _Pattern, place: Place) -> JoinTree:
    """Grow the tree from the first variable, along nestings and shared values."""
    conditions = list(dict.fromkeys(pattern.conditions))
    links: dict[frozenset[Variable], dict[str, dict[Variable, ColumnRequest]]] = {}
    for name in dict.fromkeys(name for name, _ in pattern.mentions):
        keys = _keys_by_variable(pattern, name)
        if len(keys) > 1:
            links.setdefault(frozenset(keys), {})[name] = keys
        else:
            (key,) = keys.values()
            texts = "$_0" if key.expr.kind is Kind.UNTYPED else "$_0 ! string(.)"
            has_value = replace(fill(f'{texts} != ""', key.expr), kind=Kind.BOOLEAN)
            conditions.append(ColumnRequest(key.variable, has_value, Role.TRUTH))
    variables = list(pattern.variables.values())
    unused = [*links.items(), *((frozenset({inner, inner.outer}), {}) for inner in variables if inner.outer)]
    nodes = [Node(variables[0])]
    for parent, node in enumerate(nodes):
        for members, shared in [link for link in unused if node.variable in link[0]]:
            unused.remove((members, shared))
            for member in (variable for variable in variables if variable in members - {node.variable}):
                if any(member == placed.variable for placed in nodes):
                    raise SpecError(f"the joins form a circle through {member.name}", place, "They must form a tree.")
                own, parents = (tuple(keys[side] for keys in shared.values()) for side in (member, node.variable))
                nodes.append(Node(member, (), parent, len(unused), own, parents, " and ".join(shared)))
    if loose := [variable.name for variable in variables if all(variable != node.variable for node in nodes)]:
        raise SpecError(f"{loose[0]} is not joined to {variables[0].name}", place, _SHARING_HINT)
    return tuple(
        replace(node, conditions=tuple(request for request in conditions if request.variable == node.variable))
        for node in nodes
    )
