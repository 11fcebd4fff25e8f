"""Compiles `for`, `where` and `return` into a join tree and fields."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from xarframe.columns.refinement import Refinement
from xarframe.errors import SpecError, quoted
from xarframe.query.aggregates import Later, aggregates_in
from xarframe.query.chains import GROUP, Chains
from xarframe.query.model import ColumnRequest, FieldQuery, JoinTree, Node, OrderKey, Role, Variable
from xarframe.query.scope import Scope
from xarframe.query.terms.emptiness import BLANK, NOTHING, emptied
from xarframe.query.terms.model import Derived, Either
from xarframe.query.xpath.meaning import numbers, truth, values
from xarframe.query.xpath.syntax import Expr, Kind, with_text_replaced
from xarframe.spec.model import FieldModel

_JOIN_HINT = "Only = joins two variables."

Keys = tuple[ColumnRequest, ColumnRequest]


def join_sides(condition: Expr, scope: Scope) -> Keys | None:
    """The two keys of a join, the earlier variable's first; None for any other condition."""
    owners = [owner for side in condition.args if (owner := scope.owner(side))]
    if scope.owner(condition) or not condition.is_form("=", "eq") or len(owners) < 2:
        return None
    order = list(scope.variables.values())
    keys = [ColumnRequest(owner, side, Role.KEYS) for owner, side in zip(owners, condition.args, strict=True)]
    earlier, later = sorted(keys, key=lambda key: order.index(key.variable))
    return earlier, later


def condition_request(condition: Expr, scope: Scope) -> ColumnRequest:
    return ColumnRequest(scope.single_owner(condition, "this condition", _JOIN_HINT), truth(condition), Role.TRUTH)


def compile_tree(scope: Scope, where: list[str], is_grouped: bool) -> tuple[JoinTree, Chains]:
    variables, conditions = list(scope.variables.values()), list(scope.read_conditions(where, "where"))
    later = Later.of([variable.name for variable in variables[not is_grouped :]])
    plain = (condition for condition in conditions if not any(aggregates_in(condition, later)))
    joins = {condition: keys for condition in plain if (keys := join_sides(condition, scope))}
    parents = {variable: _parent(variable, joins.values(), scope) for variable in variables[1:]}
    chains = Chains({scope.first: GROUP if is_grouped else None, **parents}, partial(_as_path, parents, joins))
    nodes = {scope.first: Node(scope.first, link=0)}
    nodes |= {one: Node(one, (), variables.index(parents[one]), link) for link, one in enumerate(parents, 1)}
    for condition in conditions:
        if (keys := joins.get(condition)) and _is_join(condition, *keys, chains):
            node = nodes[keys[1].variable]
            text = f"{node.join_text} and {condition.text}" if node.keys else condition.text
            node = replace(node, keys=(*node.keys, keys[1]), parent_keys=(*node.parent_keys, keys[0]), join_text=text)
        else:
            request = chains.request(truth(condition), Role.TRUTH, "this condition", may_be_empty=False)
            node = replace(nodes[request.variable], conditions=(*nodes[request.variable].conditions, request))
        nodes[node.variable] = node
    return tuple(nodes.values()), chains


def _parent(variable: Variable, joins: Iterable[Keys], scope: Scope) -> Variable:
    """Of several partners it is the last, so that the others may lie above it."""
    partners = {earlier.variable for earlier, later in joins if later.variable == variable}
    if parent := variable.outer or next((one for one in reversed(scope.variables.values()) if one in partners), None):
        return parent
    first = scope.first.name
    raise SpecError(
        f"{variable.name} is neither nested in an earlier variable nor joined to one",
        scope.places.at("for", variable.name, key=True),
        f"Start its path at one ({first}/...), or add a join under `where`: {variable.name}/... = {first}/...",
    )


def _as_path(parents: dict[Variable, Variable], joins: dict[Expr, Keys], variable: Variable) -> str | None:
    """A path to all the subtrees that a variable ranges over below its parent."""
    if variable not in parents or variable.origin != parents[variable].origin:
        return None
    own = [join.text for join, keys in joins.items() if [key.variable for key in keys] == [parents[variable], variable]]
    tests = "".join(f"[{with_text_replaced(text, variable.name, '.')}]" for text in own)
    return f"({variable.path.text}){tests}"


def _is_join(equation: Expr, earlier: ColumnRequest, later: ColumnRequest, chains: Chains) -> bool:
    """With a variable further up the chain, `=` is a condition like any other."""
    *above, parent, variable = chains.chain(later.variable)
    if earlier.variable not in (*above, parent):
        tie = "nested in" if variable.outer else "joined to"
        raise equation.error(
            f"{variable.name} is {tie} {parent.name} and also joined to {earlier.variable.name}",
            "A variable is nested in, or joined to, exactly one variable above it under `for`.\n"
            "Reorder the variables, or drop a join if the joins form a circle.",
        )
    return earlier.variable == parent and not variable.outer


def compile_record_key(scope: Scope, source: str, clause: str) -> ColumnRequest:
    expr = values(scope.read(source, clause))
    if scope.mentioned(expr) != [scope.first]:
        raise expr.error(f"`{clause}` must mention the first variable, {scope.first.name}, and no other")
    return ColumnRequest(scope.first, expr, Role.KEYS)


def compile_order(scope: Scope, chains: Chains, sources: list[str]) -> tuple[OrderKey, ...]:
    """As in XQuery, a key may end in `ascending` or `descending`."""
    parts = [re.split(r"(?<=[\w)\].*])\s+(ascending|descending)\s*$", source) for source in sources]
    exprs = [values(scope.read(text, "order by", index)) for index, (text, *_) in enumerate(parts)]
    keys = [chains.request(expr, Role.VALUES, "`order by`", may_be_empty=False) for expr in exprs]
    deepest = max((key.variable for key in keys), key=lambda owner: len(chains.chain(owner)), default=scope.first)
    for key in (key for key in keys if key.variable not in deepest.lineage()):
        names = f"{key.variable.name} and {deepest.name}"
        raise key.expr.error(f"`order by` mentions {names}, which are not nested in one another")
    return tuple(OrderKey(_on(deepest, key), "descending" in part[1:]) for key, part in zip(keys, parts, strict=True))


def _on(variable: Variable, request: ColumnRequest) -> ColumnRequest:
    if isinstance(request, Derived) and request.variable != variable:
        request = replace(request, above=(*request.above, request.variable))
    return replace(request, variable=variable)


def compile_field(scope: Scope, chains: Chains, name: str, model: FieldModel) -> FieldQuery:
    expr, what = values(scope.read(model.value, "return", name, "value")), f"the field {quoted(name)}"
    for separator in model.split:
        if not separator or re.search(r"[\t\r\n]|  ", separator):
            hint = "In a value, each run of white space is one space."
            raise SpecError(
                f"no value can hold the separator {quoted(separator)}", scope.places.at("return", name, "split"), hint
            )
    if model.may_bin_numbers() and not model.split and expr.kind is Kind.UNKNOWN:
        expr = numbers(expr)  # so that the documents' numbers and computed ones are spelled alike
    refinement = Refinement(tuple(model.split), model.fold_case, tuple(model.exclude))
    request = chains.request(expr, Role.VALUES, what, refinement)
    variables, utility = {request.variable, *chains.mentioned(expr, what)}, None
    if model.utility is not None:
        amount = numbers(scope.read(model.utility, "return", name, "utility"))
        utility = chains.request(amount, Role.AMOUNT, "this utility", refinement)
        if not amount.variables():  # it is the same in every row
            utility = replace(utility, variable=chains.first if request.variable == GROUP else request.variable)
            variables |= {utility.variable}
        variables |= {*chains.mentioned(amount, "this utility")}
    bins = tuple(model.bins) if isinstance(model.bins, list) else model.bins
    return FieldQuery(name, request, frozenset(variables), bins, utility, model.learns_cuts())


def reads_one_subtree(request: ColumnRequest) -> bool:
    """Whether it needs only a subtree and those around it, though it may have values where these are empty."""
    term = request.term if isinstance(request, Derived) else request
    plain = ColumnRequest(request.variable, request.expr, request.role, request.refinement)
    return (term.present if isinstance(term, Either) else term) == plain


def where_empty(asked: FieldQuery, names: set[str], parent: Variable) -> FieldQuery | None:
    """The field as one of `parent`, in the row in which these variables are empty. None if it has no value there."""
    request = asked.request
    if not isinstance(request, Derived) or (rest := emptied(request.expr, names)) in (NOTHING, BLANK):
        return None
    return replace(asked, request=ColumnRequest(parent, rest, request.role, request.refinement))
