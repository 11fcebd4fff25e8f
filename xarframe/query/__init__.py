"""The second stage: from a spec to a checked query."""

from dataclasses import replace

from xarframe.errors import SpecError
from xarframe.query.model import Dialect, Query
from xarframe.query.patterns import compile_patterns
from xarframe.query.records import compile_field, compile_order, compile_record_key, compile_tree
from xarframe.query.scope import Scope
from xarframe.spec import Spec


def compile_query(spec: Spec) -> Query:
    model = spec.model
    query = Query(Dialect(model.encoding, model.decimal, tuple(model.namespaces.items())))
    if model.patterns or model.rules:
        conjunctions, rules = compile_patterns(spec)
        query = replace(query, conjunctions=conjunctions, rules=rules)
    if not model.for_:
        if model.patterns and not (model.return_ or model.where or model.group_by or model.latest_by):
            return query
        hint = "Name the records, for example:\n  for:\n    $order: /shop/order"
        raise SpecError("the spec has no `for`", spec.places.at("for"), hint)
    scope = Scope(spec.places, model.let)
    scope.bind(model.for_, "for")
    if not model.patterns:
        scope.check_lets()
    tree, chains = compile_tree(scope, model.where, model.group_by is not None)
    return replace(
        query,
        tree=tree,
        group_by=None if model.group_by is None else compile_record_key(scope, model.group_by, "group by"),
        latest_by=None if model.latest_by is None else compile_record_key(scope, model.latest_by, "latest by"),
        order_by=compile_order(scope, chains, model.order_by),
        fields=tuple(compile_field(scope, chains, name, field) for name, field in model.return_.items()),
    )
