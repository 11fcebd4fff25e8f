"""Each rule as a test of one node, in standard XPath. It finds other nodes through an index."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from xarframe.plugin.exporting import XSI
from xarframe.plugin.nodes import Selector
from xarframe_expectations.exports.xpath import Translator
from xarframe_expectations.learning.fields import literal
from xarframe_expectations.rules.assertions import Assertion
from xarframe_expectations.rules.base import Rule
from xarframe_expectations.rules.dependencies import Dependency
from xarframe_expectations.rules.keys import Key, Reference
from xarframe_expectations.rules.structure import TEXT, Closed, Has

_FILLED = "[@* or * or normalize-space()][not(@*:nil = ('true', '1'))]"
_CONTENT = f"(* | @*[namespace-uri() != '{XSI}'])"
_SCOPES = {"": '""', "document": "generate-id(root())", "parent": "generate-id(..)"}

Lookup = Callable[[int, str], str]  # from the number of a rule and a key to the first node in its index


class Test(NamedTuple):
    """`indexed` has the path of the nodes to look up, and their key."""

    path: str
    test: str
    indexed: tuple[str, str] | None = None


def tests_of(rule: Rule, translator: Translator, first: Lookup) -> Iterator[Test]:
    path = translator.text(rule.selector.path) + _FILLED * rule.scope.skips_empty
    if rule.scope.condition:
        path += f"[boolean({translator.test(rule.scope.condition.expr)})]"
    if isinstance(rule, Assertion):
        present = (f"[count({translator.text(field.expr)}) = 1]" for field in rule.fields * rule.needs_values)
        yield Test(path + "".join(present), translator.test(rule.test.expr))
    elif isinstance(rule, Has):
        yield Test(path, " and ".join(_counts(rule, translator)) or "true()")
    elif isinstance(rule, Closed):
        described = {has.selector.path for has in rule.contents}
        for has in rule.contents:
            names = (child.name for child in has.children if child.name[0] != "@" and child.name != TEXT)
            paths = (Selector.of(f"{has.selector.text.rstrip('/')}/{name}").path for name in names)
            yield from (Test(translator.text(own), f"empty({_CONTENT})") for own in paths if own not in described)
    elif isinstance(rule, Reference):
        own = f'concat({_SCOPES[rule.within]}, " ", $value)'
        values, target = translator.text(rule.fields[0].expr), translator.text(rule.target.selector.path)
        key = own.replace("$value", translator.text(rule.target.expr))
        yield Test(path, f"every $value in {values} satisfies exists({first(rule.number, own)})", (target, key))
    elif isinstance(rule, Key | Dependency):
        fields = [translator.text(field.expr) for field in rule.fields]
        dependent = translator.text(rule.dependent.expr) if isinstance(rule, Dependency) else ""
        path += "".join(f"[count({own}) = 1]" for own in filter(None, (*fields, dependent)))
        parts = ", ".join([_SCOPES[rule.within], *(f"string({own})" for own in fields)])
        key = f"string-join(({parts}), codepoints-to-string(10))"
        test = (
            f"{first(rule.number, key)}/{dependent} = {dependent}" if dependent else f". is {first(rule.number, key)}"
        )
        for given, meant in rule.table.items() if isinstance(rule, Dependency) else ():
            test = f"if ({fields[0]} = {literal(given)}) then {dependent} = {literal(meant)} else {test}"
        yield Test(path, test, (path, key))


def _counts(has: Has, translator: Translator) -> Iterator[str]:
    steps = []
    for name, least, most in has.children:
        if name == TEXT:
            yield from ["text()[normalize-space()]"] * bool(least)
            continue
        steps.append(translator.name("attribute" if name[0] == "@" else "child", name.lstrip("@")))
        yield from [f"count({steps[-1]}{_FILLED}) >= {least}"] * bool(least)
        yield from [f"count({steps[-1]}) <= {most}"] * (most < math.inf and name[0] != "@")
    if not has.is_open:
        yield f"empty({_CONTENT} except ({', '.join(steps)}))"
