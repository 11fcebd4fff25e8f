"""Writes the functions that find a document's records, and the answers to patterns, as FLWOR expressions."""

import re
from collections.abc import Iterable, Sequence
from textwrap import indent
from urllib.parse import quote

from xarframe.plugin.exporting import (
    NUMBERS,
    ColumnRequest,
    FieldQuery,
    Node,
    Origin,
    Variable,
    number_text,
    separator_for,
)
from xarframe_queries.refusals import InexpressibleError, part_of
from xarframe_queries.rules import ExportedRules, Test, Wanted, bins_of
from xarframe_queries.xquery.expressions import Translator, literal, literals, sequence

_DOCUMENT = "$local:document"
_AS_NUMBERS = {
    "decimal": "local:read-numbers({})",
    "date": "local:seconds-since-1970()",
    "duration": "local:seconds()",
    "months": "local:months()",
}
_LAST_WINS = 'map { "duplicates": "use-last" }'


def block(opening: str, members: Iterable[str], closing: str) -> str:
    """A list with one member a line."""
    body = indented(",\n".join(members))
    return f"{opening}\n{body}\n{closing}" if body else opening + closing


def indented(code: str) -> str:
    return indent(code, "  ")


class DocumentFunction:
    """One function of a document. A join looks its partners up in a map, as not every processor makes an index."""

    def __init__(self, rules: ExportedRules) -> None:
        self._rules = rules
        self._indexes: dict[str, str] = {}

    def rows(self, name: str, first: Wanted) -> str:
        """For each subtree a map, with its items and, for each variable below it, the maps of its partners."""
        entries, bindings = [], self._lineage(first.node.variable)
        if latest_by := self._rules.query.latest_by:
            subtree, keys = latest_by.variable.name, self._versions(latest_by)
            bindings += (
                f"[let {subtree} := . return every $local:key in {keys} satisfies $local:latest($local:key) is .]"
            )
        if group_by := self._rules.query.group_by:
            with part_of("`group by`"):
                entries.append(f'"group": {self._keys([group_by])}')
        return self._declared(name, self._rows(first, bindings, entries))

    def latest(self, latest_by: ColumnRequest) -> str:
        """A map from each key to the last subtree that has it."""
        entry = f"{self._versions(latest_by)} ! map {{ . : {latest_by.variable.name} }}"
        loop = f"for {_DOCUMENT} in $local:documents, {self._lineage(latest_by.variable)}\nreturn {entry}"
        return block("declare variable $local:latest := map:merge(", [f"({loop})", _LAST_WINS], ");")

    def _versions(self, latest_by: ColumnRequest) -> str:
        with part_of("`latest by`"):
            return self._keys([latest_by])

    def answers(self, name: str, first: Wanted) -> str:
        variable = first.node.variable
        flwor = f"for {self._lineage(variable)}\n{_where(self._meets(first, first.below))}return {variable.name}"
        return self._declared(name, flwor)

    def _declared(self, name: str, body: str) -> str:
        lets = "".join(f"let {variable} := {index}\n" for index, variable in self._indexes.items())
        return f"declare function {name}({_DOCUMENT} as node()) {{\n{indented(lets + body)}\n}};"

    def _rows(self, wanted: Wanted, bindings: str, entries: Sequence[str] = ()) -> str:
        below = [self._partner_rows(inner, wanted.node.variable) for inner in wanted.below]
        name = wanted.node.variable.name
        entries = [f'"variable": {literal(name)}', f'"subtree": {name}', *entries]
        members = [*entries, self._item_entry(wanted.tests), block('"below": [', below, "]")]
        where = _where(self._meets(wanted, _required(wanted.below)))
        return f"for {bindings}\n{where}{block('return map {', members, '}')}"

    def _partner_rows(self, wanted: Wanted, parent: Variable) -> str:
        rows = f"(\n{indented(self._rows(wanted, self._bindings(wanted.node)))}\n)"
        instead = wanted.tests_where_empty(parent)
        return f"local:or-else({rows}, {self._empty_row(wanted, instead)})" if any(instead.values()) else rows

    def _empty_row(self, wanted: Wanted, instead: dict[Test, Test | None]) -> str:
        """The row in which a variable is empty. It has no subtree."""
        items = self._item_entry(filter(None, map(instead.get, wanted.tests)))
        below = block('"below": [', (self._empty_row(inner, instead) for inner in wanted.below), "]")
        return block("map {", [f'"variable": {literal(wanted.node.variable.name)}', items, below], "}")

    def _item_entry(self, tests: Iterable[Test]) -> str:
        items = {}
        for test in tests:
            with part_of(test.subject):
                if test.is_predicate:
                    item = f"{test.field.name}={test.value}" if test.is_negated else test.label
                    items[test.label] = f"{literal(item)}[{self._request(test.field.request)}]"
                elif not test.is_negated and test.label not in ("", item := f"{test.field.name}={test.value}"):
                    items[test.label] = f"{literal(test.label)}[({self._items(test.field)}) = {literal(item)}]"
                elif f"{test.field.name}=" not in items:
                    items[f"{test.field.name}="] = self._items(test.field)
        return block('"items": (', items.values(), ")")

    def _items(self, field: FieldQuery) -> str:
        refinement, decimal = field.request.refinement, self._rules.query.dialect.decimal
        without = [f"local:without({literals(refinement.excluded_texts())})"] * bool(refinement.exclude)
        steps = [f"local:texts({self._request(field.request)})", *["local:fold()"] * refinement.fold_case, *without]
        for separator in refinement.separators():
            steps += [f"local:split({literal(separator)})", *without]
        if field.bins is not None:
            scale, edges, labels = bins_of(field)
            point = decimal if refinement.split else separator_for(field.request.expr.kind, decimal)
            if edges:
                steps.append(_AS_NUMBERS[scale.type].format(literal(point)))
            steps.append(f"local:bins({sequence(map(number_text, edges))}, {literals(labels)})")
        return " => ".join([*steps, f"local:items({literal(field.name)})"])

    def _meets(self, wanted: Wanted, below: tuple[Wanted, ...]) -> str:
        """Text for a number is no error if another condition leaves the subtree out, so the others go first."""
        safe: list[str] = []
        risky: list[str] = []
        for request in wanted.node.conditions:
            with part_of("`where`"):
                may_fail = any(part.is_call(NUMBERS) for part in request.expr.walk())
                (risky if may_fail else safe).append(self._request(request))
        for members in Wanted(wanted.node, (), below).links():
            safe.append(self._has_partners(wanted.node.variable, members))
        first, then = ("\nand ".join(tests) for tests in (safe, risky))
        return f"(if ({first}) then {then} else false())" if first and then else first or then

    def _has_partners(self, parent: Variable, members: list[Wanted]) -> str:
        if len(members) == 1:
            meets = self._meets(members[0], members[0].below) or "true()"
            is_bound = members[0].node.variable == parent.outer and not members[0].node.keys
            return meets if is_bound else _some(self._bindings(members[0].node), meets)
        each = (
            _some(self._partners(member.node, "$local:key"), self._meets(member, member.below) or "true()")
            for member in members
        )
        return _some(f"$local:key in {self._keys(members[0].node.parent_keys)}", "\nand ".join(each))

    def _bindings(self, node: Node) -> str:
        if not node.keys:
            return self._binding(node.variable)
        with part_of(f"the join of {node.variable.name}"):
            return self._partners(node, self._keys(node.parent_keys))

    def _partners(self, node: Node, keys: str) -> str:
        """A partner comes with the subtrees that it is nested in, as its conditions may mention them."""
        names = [variable.name for variable in node.variable.lineage()]
        entry = f"[{', '.join(names)}]" if node.variable.outer else names[0]
        loop = f"for {self._lineage(node.variable)}\nreturn {self._keys(node.keys)} ! map {{ . : {entry} }}"
        index = self._indexes.setdefault(block("local:index(", [loop], ")"), f"$local:index-{len(self._indexes) + 1}")
        if not node.variable.outer:
            return f"{entry} in {keys} ! {index}(.)"
        members = (f"{name} in $local:partner({number})" for number, name in enumerate(names, 1))
        return ", ".join([f"$local:partner in {keys} ! {index}(.)", *members])

    def _lineage(self, variable: Variable) -> str:
        outermost = variable.lineage()[0]
        files = [f"$local:file in {_files(outermost.origin)}"] if self._rules.is_elsewhere(outermost) else []
        return ", ".join([*files, *map(self._binding, variable.lineage())])

    def _binding(self, variable: Variable) -> str:
        root = "$local:file" if self._rules.is_elsewhere(variable) else _DOCUMENT
        translator = Translator(self._rules.query.dialect, _root_of(variable) if variable.outer else root)
        with part_of(f"the path of {variable.name}"):
            return f"{variable.name} in {translator.operand(variable.path)}"

    def _keys(self, requests: Iterable[ColumnRequest]) -> str:
        return f"local:keys([{', '.join(map(self._request, requests))}])"

    def _request(self, request: ColumnRequest) -> str:
        return Translator(self._rules.query.dialect, _root_of(request.variable), request.refinement).operand(
            request.expr
        )


def _root_of(variable: Variable) -> str:
    return f"root({variable.lineage()[0].name})"


def _required(below: tuple[Wanted, ...]) -> tuple[Wanted, ...]:
    return tuple(Wanted(inner.node, (), _required(inner.below)) for inner in below if inner.is_required())


def _where(condition: str) -> str:
    return f"where {indented(condition).lstrip()}\n" if condition else ""


def _some(bindings: str, condition: str) -> str:
    return f"(some {bindings} satisfies\n{indented(condition)})"


def _files(origin: Origin) -> str:
    """The standard leaves it to the processor how to list a folder. This is Saxon's way."""
    folder, _, name = origin.target.rpartition("/")
    if not origin.is_collection or (name.endswith(".xml") and not re.search(r"[*?[]", origin.target)):
        return f"doc(local:beside({_DOCUMENT}, {literal(quote(origin.target))}))"
    if re.search(r"[*?[]", folder) or not re.fullmatch(r"[^?[]*", name):
        raise InexpressibleError(f'collection("{origin.target}")', "Name a folder, or use * in the last part only.")
    if "*" in name:
        query, pattern = "", "/" + "[^/]*".join(quote(part).replace(".", r"\.") for part in name.split("*")) + "$"
    else:
        folder, query, pattern = origin.target.rstrip("/"), "?recurse=yes", r"\.xml(\.(gz|bz2|xz))?$"
    listing = f"uri-collection(local:beside({_DOCUMENT}, {literal(quote(folder or '.') + '/')}) || {literal(query)})"
    return f"{listing}[matches(., {literal(pattern)})] ! doc(.)"
