"""Finds the subtrees of a variable from anywhere, through keys: all of them, or those with a given value."""

from dataclasses import replace
from urllib.parse import quote

from xarframe.plugin.exporting import ROOT, ColumnRequest, Expr, Node, Op, Variable
from xarframe_queries.refusals import InexpressibleError, part_of
from xarframe_queries.rules import ExportedRules
from xarframe_queries.schematron import values
from xarframe_queries.schematron.expressions import nodes, only_value, predicate, through, value
from xarframe_queries.schematron.focus import Focus, Needs
from xarframe_queries.schematron.paths import alternatives, patterns
from xarframe_queries.schematron.sequences import Branch, Visit, branches
from xarframe_queries.schematron.values import Value
from xarframe_queries.schematron.xpath import TRUE, all_of, having, literal


class Keys:
    def __init__(self, rules: ExportedRules, needs: Needs) -> None:
        self._rules, self._needs = rules, needs

    def at(self, variable: Variable, origin: Focus | None = None) -> Focus:
        """The focus on any subtree of the variable. The record of `origin` stays within reach."""
        focus = self._in_key(variable)
        known = {**origin.variables, **focus.variables} if origin else focus.variables
        return replace(focus, in_key=False, variables=known, record=origin.record if origin else None)

    def is_one_of(self, variable: Variable) -> str:
        """Whether the context node is a subtree of the variable."""
        key = self._declared(variable.name[1:], variable, whole_path(variable), "generate-id()")
        return f"key('{key}', generate-id())"

    def every(self, variable: Variable) -> str:
        """A pattern for the variable's subtrees."""
        key = self._declared(f"every-{variable.name[1:]}", variable, whole_path(variable), "'all'")
        return f"key('{key}', 'all')"

    def group(self, group_by: ColumnRequest, focus: Focus) -> str:
        """The subtrees with the same value as the context node."""
        variable = group_by.variable
        key = self._declared("group", variable, variable.path, composite((group_by,), self._in_key(variable))[0])
        sought, present = composite((group_by,), focus)
        return having(f"key('{key}', {sought})", present)

    def partners(self, node: Node, sought: str) -> str:
        """The subtrees of a joined variable whose key is this text, which must not be empty."""
        variable, focus = node.variable, self._in_key(node.variable)
        holders, way_back = whole_path(variable), ""
        match branches(node.keys[0].expr, self._needs) if len(node.keys) == 1 else None:
            case [Branch(item, [Visit(holder, path), *rest])] if not any(isinstance(part, Visit) for part in rest):
                # The key lists the nodes that hold the values, as a subtree may have several.
                at_holder = focus.inside(nodes(path, focus), holder.name)
                use, _ = key_text(value(item, at_holder), at_holder)
                use = values.only_if(use, through(rest, at_holder, lambda _: TRUE))
                holders, way_back = self._holders(path, variable, focus)
            case _:
                use, _ = composite(node.keys, focus)
        return f"key('{self._declared(f'{variable.name[1:]}-key', variable, holders, use)}', {sought}){way_back}"

    def _holders(self, path: Expr, variable: Variable, focus: Focus) -> tuple[Expr, str]:
        """A path from the root to the nodes of a path from the variable, and the steps back up from them."""
        found, whole = nodes(path, focus), path.substituted({variable.name: whole_path(variable)})
        if found.start == variable.name and found.depth is not None:
            return whole, "/.." * found.depth
        if found.start == variable.name and path.op is Op.PATH:
            axes = [step.axis for step in path.args[1:]]
            if axes[0] == "descendant" and {*axes[1:]} <= {"child", "attribute"} and path.args[0].op is Op.VARIABLE:
                way_back = f"{'/..' * (len(axes) - 1)}/ancestor::*[{self.is_one_of(variable)}]"
                return path.with_args(ROOT, *path.args[1:]), way_back
            if len(depths := levels(variable)) == 1 and None not in depths:  # so no subtree is inside another
                return whole, f"/ancestor-or-self::*[{self.is_one_of(variable)}]"
        raise InexpressibleError(path, f"XPath 1.0 cannot find the way back from it to {variable.name}.")

    def _declared(self, name: str, variable: Variable, path: Expr, use: str) -> str:
        with part_of(f"the path of {variable.name}"):
            match = patterns(path, Focus(self._needs, self._document(variable), in_key=True), predicate)
        return self._needs.key(name, " | ".join(match), use)

    def _in_key(self, variable: Variable) -> Focus:
        with part_of(f"the path of {variable.name}"):
            focus = Focus(self._needs, self._document(variable), in_key=True)
            for outer in variable.lineage():
                focus = focus.inside(nodes(outer.path, focus), outer.name)
        return focus

    def _document(self, variable: Variable) -> str:
        if not self._rules.is_elsewhere(variable):
            return "/"
        if variable.origin.is_collection:
            raise InexpressibleError(f'collection("{variable.origin.target}")', "Schematron cannot list files.")
        self._needs.lets["document"] = "/"
        return f"document({literal(quote(variable.origin.target))}, $document)"


def levels(variable: Variable) -> list[int | None]:
    """How deep the variable's subtrees stand, with None for any depth."""
    routes = ([step.axis for step in steps if step.axis != "self"] for steps in alternatives(whole_path(variable)))
    return list(dict.fromkeys(len(axes) if {*axes} <= {"child"} else None for axes in routes))


def whole_path(variable: Variable) -> Expr:
    """The variable's path from the root."""

    def rooted(expr: Expr) -> Expr:
        if expr.op is Op.VARIABLE:
            return next((whole_path(outer) for outer in variable.lineage()[:-1] if outer.name == expr.name), expr)
        return expr.with_args(*(rooted(arg) if expr.shares_focus(n) else arg for n, arg in enumerate(expr.args)))

    return rooted(variable.path)


def key_text(key: Value, focus: Focus) -> tuple[str, str]:
    """A key as text, and whether it can join anything."""
    if key.is_number:
        return f"string({values.exact(key, focus)})", values.is_a_number(key.xpath)
    key = values.cleaned(key, focus)
    return values.text(key, focus), key.present


def composite(requests: tuple[ColumnRequest, ...], focus: Focus) -> tuple[str, str]:
    """One text for the values of all requests, and whether each has one. No value holds a tab."""
    keys = [key_text(only_value(request.expr, focus), focus) for request in requests]
    parts = (", " + literal("\t") + ", ").join(text for text, _ in keys)
    return f"concat({parts})" if len(keys) > 1 else parts, all_of(*(present for _, present in keys))
