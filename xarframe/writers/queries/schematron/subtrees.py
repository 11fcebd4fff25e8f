"""Whether a subtree has the wanted subtrees nested in it and joined to it. Joins go through keys."""

from dataclasses import replace
from urllib.parse import quote

from xarframe.query.model import Node, Probe, Variable
from xarframe.query.syntax import Expr, Kind, Op
from xarframe.writers.queries.refusals import InexpressibleError, part_of
from xarframe.writers.queries.rules import Rules, Wanted
from xarframe.writers.queries.schematron import values
from xarframe.writers.queries.schematron.expressions import nodes, only_value, predicate, some, through, truth, value
from xarframe.writers.queries.schematron.focus import Focus, Needs
from xarframe.writers.queries.schematron.items import has_item
from xarframe.writers.queries.schematron.paths import alternatives, patterns
from xarframe.writers.queries.schematron.sequences import Visit, branches
from xarframe.writers.queries.schematron.values import Value
from xarframe.writers.queries.schematron.xpath import TRUE, all_of, below, having, literal, upward

_IN_KEY = "as it joins on them"


class Subtrees:
    def __init__(self, rules: Rules, needs: Needs) -> None:
        self._rules, self._needs = rules, needs

    def at(self, variable: Variable, origin: Focus | None = None, in_key: bool = False) -> Focus:
        """The focus on any subtree of the variable. The record of `origin` stays within reach."""
        focus = Focus(self._needs, self._document(variable), in_key=True)
        with part_of(f"the path of {variable.name}"):
            for outer in variable.lineage():
                focus = focus.inside(nodes(outer.path, focus), outer.name)
        if origin:
            focus = replace(focus, variables={**origin.variables, **focus.variables}, record=origin.record)
        return replace(focus, in_key=in_key)

    def is_one_of(self, variable: Variable) -> str:
        """Whether the context node is a subtree of the variable."""
        key = self._needs.key(variable.name[1:], self._pattern(variable, _whole_path(variable)), "generate-id()")
        return f"key('{key}', generate-id())"

    def context(self, variable: Variable) -> str:
        """A pattern for the variable's subtrees, and maybe more: a validator is slow to match one with predicates."""
        contexts = []
        for steps in alternatives(variable.path):
            moves = [step for step in steps if step.axis != "self"]
            if not moves or any(step.axis == "attribute" or step.name.endswith(")") for step in moves[-1:]):
                raise InexpressibleError(variable.path, "The subtrees that a rule counts must be elements.")
            contexts.append("/*" * len(moves) if all(step.axis == "child" for step in moves) else "*")
        return "*" if "*" in contexts else " | ".join(dict.fromkeys(contexts))

    def meets(self, wanted: Wanted, focus: Focus) -> str:
        with part_of("`where`"):
            conditions = [truth(probe.expr, focus) for probe in wanted.node.conditions]
        items = [has_item(test, focus) for test in wanted.tests]
        return all_of(*conditions, *items, *(self._has(members, wanted.node, focus) for members in wanted.links()))

    def group(self, group_by: Probe, focus: Focus) -> str:
        """The subtrees with the same value as the context node."""
        variable = group_by.variable
        use, _ = self._composite((group_by,), self.at(variable, in_key=True))
        own, present = self._composite((group_by,), focus)
        key = self._needs.key("group", self._pattern(variable, variable.path), use)
        return f"key('{key}', {values.only_if(own, present)})"

    def _has(self, members: list[Wanted], parent: Node, focus: Focus) -> str:
        node = members[0].node
        if node.keys:
            with part_of(f"the join of {node.variable.name}"):
                return self._has_partners(members, focus)
        is_outer = node.variable == parent.variable.outer
        with part_of(f"the path of {node.variable.name}"):
            found = nodes(_reference(node.variable) if is_outer else node.variable.path, focus)
        inner = self.at(node.variable, focus) if is_outer else focus.inside(found, node.variable.name)
        return having(found.path, self.meets(members[0], inner))

    def _has_partners(self, members: list[Wanted], focus: Focus) -> str:
        node = members[0].node
        if len(members) == 1 and any(probe.expr.is_call("tokenize") for probe in node.keys + node.parent_keys):
            return self._by_search(members[0], focus)

        def with_key(item: Expr | None, outer: Focus) -> str:
            return all_of(*(self._by_key(member, item, outer) for member in members))

        return with_key(None, focus) if len(node.keys) > 1 else some(node.parent_keys[0].expr, focus, with_key)

    def _by_search(self, member: Wanted, focus: Focus) -> str:
        """No key can list the tokens of a text, so every partner is tried."""
        node, inner = member.node, self.at(member.node.variable, focus)
        pairs = zip(node.keys, node.parent_keys, strict=True)
        joins = (truth(Expr(Op.FORM, "=", (one.expr, other.expr), text=node.join_text), inner) for one, other in pairs)
        partners = nodes(_whole_path(node.variable), replace(inner, record=None)).path
        return self._in_document(inner, focus, having(partners, all_of(*joins, self.meets(member, inner))))

    def _by_key(self, member: Wanted, item: Expr | None, focus: Focus) -> str:
        """`item` is one value of the parent's key, or None for a composite key."""
        node, inner = member.node, self.at(member.node.variable, focus)
        asking = focus if inner.document == focus.document else replace(focus, ups={})
        sought, present = (
            self._composite(node.parent_keys, asking) if item is None else _spelled(value(item, asking), asking)
        )
        match, use, way_back = self._index(node)
        found = f"key('{self._needs.key(node.variable.name[1:] + '-key', match, use)}', {sought})"
        partners = having(found + way_back, self.meets(member, inner))
        return self._in_document(inner, focus, all_of(present, partners))

    def _index(self, node: Node) -> tuple[str, str, str]:
        """The nodes of a key, their values, and the way from them to the variable's subtrees."""
        variable, focus = node.variable, self.at(node.variable, in_key=True)
        path = _whole_path(variable)
        choices = branches(node.keys[0].expr, self._needs)
        visits = [clause for clause in choices[0].clauses if isinstance(clause, Visit)] if choices else []
        if len(node.keys) > 1 or len(choices) != 1 or len(visits) != 1 or visits[0] != choices[0].clauses[0]:
            use, present = self._composite(node.keys, focus)
            return self._pattern(variable, path), values.only_if(use, present), ""
        holders = nodes(visits[0].nodes, focus)
        at_holder = focus.inside(holders, visits[0].variable.name)
        use, _ = _spelled(value(choices[0].item, at_holder), at_holder)
        conditions = through(choices[0].clauses[1:], at_holder, lambda _: TRUE)
        match = self._pattern(variable, visits[0].nodes.substituted({variable.name: path}))
        return match, values.only_if(use, conditions), "/" + self._way_up(visits[0].nodes, variable, focus)

    def _way_up(self, path: Expr, variable: Variable, focus: Focus) -> str:
        holders = nodes(path, focus)
        if holders.start == variable.name and holders.depth is not None:
            return upward(holders.depth) if holders.depth else "self::node()"
        if holders.start == variable.name and path.op is Op.PATH:
            axes = [step.axis for step in path.args[1:]]
            is_flat = all(step.axis in ("child", "self") for own in alternatives(_whole_path(variable)) for step in own)
            if axes[0] == "descendant" and {*axes[1:]} <= {"child", "attribute"}:
                return below(upward(len(axes) - 1), f"ancestor::*[{self.is_one_of(variable)}]")
            if is_flat and len(alternatives(_whole_path(variable))) == 1:
                return f"ancestor-or-self::*[{self.is_one_of(variable)}]"
        raise InexpressibleError(path, f"XPath 1.0 cannot find the way back from it to {variable.name}.")

    def _composite(self, probes: tuple[Probe, ...], focus: Focus) -> tuple[str, str]:
        """One text for the values of all probes, and whether each has one. No value holds a tab."""
        parts, present = zip(
            *(_spelled(only_value(probe.expr, focus, _IN_KEY), focus) for probe in probes), strict=True
        )
        separator = ", " + literal("\t") + ", "
        return f"concat({separator.join(parts)})" if len(parts) > 1 else parts[0], all_of(*present)

    def _pattern(self, variable: Variable, path: Expr) -> str:
        with part_of(f"the path of {variable.name}"):
            return " | ".join(patterns(path, Focus(self._needs, self._document(variable), in_key=True), predicate))

    def _document(self, variable: Variable) -> str:
        if not self._rules.is_elsewhere(variable):
            return "/"
        if variable.origin.is_collection:
            raise InexpressibleError(f'collection("{variable.origin.target}")', "Schematron cannot list files.")
        self._needs.lets["document"] = "/"
        return f"document({literal(quote(variable.origin.target))}, $document)"

    def _in_document(self, inner: Focus, outer: Focus, test: str) -> str:
        """Keys and paths from the root hold in the document of the context node."""
        if inner.document == outer.document:
            return test
        return having("$document" if inner.document == "/" else inner.document, test)


def _reference(variable: Variable) -> Expr:
    return Expr(Op.VARIABLE, variable.name, kind=Kind.NODE, text=variable.name)


def _whole_path(variable: Variable) -> Expr:
    """The variable's path from the root."""
    if not variable.outer:
        return variable.path

    def rooted(expr: Expr) -> Expr:
        if expr.op is Op.VARIABLE:
            return _whole_path(next(outer for outer in variable.lineage() if outer.name == expr.name))
        return expr.with_args(*(rooted(arg) if expr.shares_focus(n) else arg for n, arg in enumerate(expr.args)))

    return rooted(variable.path)


def _spelled(key: Value, focus: Focus) -> tuple[str, str]:
    """A key as text, and whether it can join anything."""
    if key.is_number:
        return f"string({values.exact(key, focus)})", values.is_a_number(key.xpath)
    key = values.cleaned(key, focus)
    return values.text(key, focus), key.present
