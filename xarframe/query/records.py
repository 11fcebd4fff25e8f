"""Compiles `for`, `where` and `return` into a join tree and fields."""

import re
from dataclasses import replace

from xarframe.columns.refinement import Refinement
from xarframe.errors import SpecError, quoted
from xarframe.query.model import ColumnRequest, FieldQuery, JoinTree, Node, OrderKey, Role, Utility, Variable
from xarframe.query.scope import Scope
from xarframe.query.xpath.meaning import NUMBERS, numbers, truth, values
from xarframe.query.xpath.syntax import Expr, Kind, Op, placeholder
from xarframe.spec.model import FieldModel

_JOIN_HINT = "Only = joins two variables."


def join_sides(condition: Expr, scope: Scope) -> tuple[ColumnRequest, ColumnRequest] | None:
    """The two keys of a join, the earlier variable's first; None for any other condition."""
    if scope.owner(condition):
        return None
    if not condition.is_form("=", "eq"):
        scope.single_owner(condition, "this condition", _JOIN_HINT)
    order = list(scope.variables.values())
    keys = [
        ColumnRequest(scope.single_owner(side, "this side of the join"), side, Role.KEYS) for side in condition.args
    ]
    earlier, later = sorted(keys, key=lambda key: order.index(key.variable))
    return earlier, later


def condition_request(condition: Expr, scope: Scope) -> ColumnRequest:
    return ColumnRequest(scope.single_owner(condition, "this condition", _JOIN_HINT), truth(condition), Role.TRUTH)


def compile_tree(scope: Scope, where: list[str]) -> JoinTree:
    variables = list(scope.variables.values())
    nodes = {
        variable: Node(variable, parent=variables.index(variable.outer) if variable.outer else -1, link=index)
        for index, variable in enumerate(variables)
    }
    for condition in scope.read_conditions(where, "where"):
        if sides := join_sides(condition, scope):
            node = nodes[sides[1].variable]
            nodes[node.variable] = _joined(node, *sides, condition, variables)
        else:
            request = condition_request(condition, scope)
            node = nodes[request.variable]
            nodes[node.variable] = replace(node, conditions=(*node.conditions, request))
    for variable in variables[1:]:
        if nodes[variable].parent < 0:
            first = scope.first.name
            raise SpecError(
                f"{variable.name} is neither nested in an earlier variable nor joined to one",
                scope.places.at("for", variable.name, key=True),
                f"Start its path at one ({first}/...), or add a join under `where`: {variable.name}/... = {first}/...",
            )
    return tuple(nodes.values())


def _joined(node: Node, parent_key: ColumnRequest, key: ColumnRequest, join: Expr, variables: list[Variable]) -> Node:
    parent = variables.index(parent_key.variable)
    if node.parent not in (-1, parent):
        tie = "nested in" if node.variable.outer else "joined to"
        raise join.error(
            f"{node.variable.name} is {tie} {variables[node.parent].name} and also joined to {variables[parent].name}",
            "A variable is nested in, or joined to, exactly one variable above it under `for`.\n"
            "Reorder the variables, or drop a join if the joins form a circle.",
        )
    text = f"{node.join_text} and {join.text}" if node.keys else join.text
    return replace(
        node,
        parent=parent,
        keys=(*node.keys, key),
        parent_keys=(*node.parent_keys, parent_key),
        join_text=text,
    )


def compile_record_key(scope: Scope, source: str, clause: str) -> ColumnRequest:
    expr = values(scope.read(source, clause))
    if scope.mentioned(expr) != [scope.first]:
        raise expr.error(f"`{clause}` must mention the first variable, {scope.first.name}, and no other")
    return ColumnRequest(scope.first, expr, Role.KEYS)


def compile_order(scope: Scope, sources: list[str]) -> tuple[OrderKey, ...]:
    """As in XQuery, a key may end in `ascending` or `descending`."""
    parts = [re.split(r"(?<=[\w)\].*])\s+(ascending|descending)\s*$", source) for source in sources]
    keys = [values(scope.read(text, "order by", index)) for index, (text, *_) in enumerate(parts)]
    owners = [scope.single_owner(key, "`order by`") for key in keys]
    deepest = max(owners, key=lambda owner: len(owner.lineage()), default=scope.first)
    for key, owner in zip(keys, owners, strict=True):
        if owner not in deepest.lineage():
            raise key.error(f"`order by` mentions {owner.name} and {deepest.name}, which are not nested in one another")
    return tuple(
        OrderKey(ColumnRequest(deepest, key), "descending" in part[1:]) for key, part in zip(keys, parts, strict=True)
    )


def compile_field(scope: Scope, tree: JoinTree, name: str, model: FieldModel) -> FieldQuery:
    expr = values(scope.read(model.value, "return", name, "value"))
    owner = scope.single_owner(expr, f"the field {quoted(name)}", "Give each variable a field of its own.")
    for separator in model.split:
        if not separator or re.search(r"[\t\r\n]|  ", separator):
            hint = "In a value, each run of white space is one space."
            raise SpecError(
                f"no value can hold the separator {quoted(separator)}", scope.places.at("return", name, "split"), hint
            )
    if model.may_bin_numbers() and not model.split and expr.kind is Kind.UNKNOWN:
        expr = numbers(expr)  # so that the documents' numbers and computed ones are spelled alike
    request = ColumnRequest(
        owner, expr, Role.VALUES, Refinement(tuple(model.split), model.fold_case, tuple(model.exclude))
    )
    bins = tuple(model.bins) if isinstance(model.bins, list) else model.bins
    utility = None
    if model.utility is not None:
        utility = _utility(scope, tree, numbers(scope.read(model.utility, "return", name, "utility")), request)
    return FieldQuery(name, request, frozenset(scope.mentioned(expr) or [owner]), bins, utility, model.learns_cuts())


def _utility(scope: Scope, tree: JoinTree, expr: Expr, value: ColumnRequest) -> Utility:
    mentioned = scope.mentioned(expr)
    if mentioned and not {*mentioned} <= _chain_above(tree, mentioned[-1]):
        names = " and ".join(variable.name for variable in mentioned)
        raise expr.error(f"this utility mentions {names}, which do not lie on one chain of joins")
    parts: list[ColumnRequest] = []

    def formula(part: Expr, local: frozenset[str] = frozenset()) -> Expr:
        """Sums and products stay in the formula, where they run on whole columns."""
        is_arithmetic = (part.is_form("+", "-", "*") or part.is_call(NUMBERS)) and part.kind is Kind.NUMBER
        owner = None if part.variables() & local or part.op is Op.LITERAL else scope.owner(part)
        if owner and not is_arithmetic and part.kind is not Kind.NODE:
            parts.append(ColumnRequest(owner if part.variables() else value.variable, part))
            return placeholder(len(parts) - 1, part.kind)
        if part.kind is Kind.NODE or not all(map(part.shares_focus, range(len(part.args)))):
            raise part.error("a utility can only combine values from its variables, not their subtrees")
        return part.with_args(*(formula(arg, local | {*part.binds}) for arg in part.args))

    return Utility(formula(expr).written_as(expr), tuple(parts), frozenset(mentioned))


def _chain_above(tree: JoinTree, variable: Variable) -> set[Variable]:
    node = next(node for node in tree if node.variable == variable)
    return {variable} | (_chain_above(tree, tree[node.parent].variable) if node.parent >= 0 else set())
