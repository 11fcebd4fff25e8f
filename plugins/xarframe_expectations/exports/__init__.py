"""A contract as Schematron or XQuery. What they cannot express is refused by name."""

import re
from collections.abc import Sequence
from xml.sax.saxutils import escape, quoteattr

from xarframe.plugin import printable
from xarframe.plugin.exporting import SpecError
from xarframe.plugin.nodes import Spec
from xarframe_expectations.contract import read_rules
from xarframe_expectations.exports.node_tests import tests_of
from xarframe_expectations.exports.xpath import Translator
from xarframe_expectations.learning.fields import literal
from xarframe_expectations.rules.base import Rule
from xarframe_expectations.rules.keys import Reference

_SCHEMATRON = """<?xml version="1.0" encoding="UTF-8"?>
<schema xmlns="http://purl.oclc.org/dsdl/schematron" queryBinding="xslt2"
        xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <title>A contract from xarframe</title>
{}
</schema>
"""
_ONE_DOCUMENT = "  <p>Keys, references and dependencies are compared within the one document that is validated.</p>"
_XQUERY = """xquery version "3.1";

(: Lists the violations of a contract from xarframe. With Saxon:

     one document:   java net.sf.saxon.Query -q:contract.xq -s:document.xml
     a folder:       java net.sf.saxon.Query -q:contract.xq +documents=folder
:)

declare namespace map = "http://www.w3.org/2005/xpath-functions/map";
declare namespace math = "http://www.w3.org/2005/xpath-functions/math";
{declarations}
(: Documents, or their URIs. :)
declare variable $documents external := .;
declare variable $local:documents := $documents ! (if (. instance of node()) then root() else doc(.));
{indexes}
declare function local:violations($rule, $statement, $tolerated, $nodes, $holds) {{
  let $failing := $nodes[not(try {{ boolean($holds(.)) }} catch * {{ false() }})]
  where count($failing) > $tolerated * count($nodes)
  return $failing ! <violation rule="{{$rule}}" file="{{base-uri(root())}}" path="{{path()}}">{{$statement}}</violation>
}};

<violations>{{
{calls}
}}</violations>
"""
_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def export_contract(spec: Spec, format_: str) -> bytes:
    if format_ not in ("schematron", "xquery"):
        raise SpecError(f"a contract cannot be written as {format_}", hint="Choose schematron (.sch) or xquery (.xq).")
    rules = read_rules(spec)
    text = (
        _schematron(rules, Translator(spec, "Schematron"))
        if format_ == "schematron"
        else _xquery(rules, Translator(spec, "XQuery"))
    )
    if odd := _NOT_XML.search(text):
        raise SpecError(f"{format_} cannot express the character {odd[0]!a}, which XML does not allow")
    return text.encode()


def _schematron(rules: Sequence[Rule], translator: Translator) -> str:
    namespaces = {"xs": "http://www.w3.org/2001/XMLSchema"} | _namespaces(translator)
    keys, patterns = [], []
    for rule in rules:
        _refuse_for_schematron(rule, translator)
        for path, test, index in tests_of(rule, translator, lambda number, key: f"key('rule-{number}', {key})[1]"):
            if index:
                keys.append(
                    f'  <xsl:key name="rule-{rule.number}" match={quoteattr(index[0])} use={quoteattr(index[1])}/>'
                )
            message = escape(printable(f"Rule {rule.number}: {rule.scope.message or rule.statement()}"))
            assertion = f"      <assert test={quoteattr(test)}>{message}</assert>"
            patterns += [
                "  <pattern>",
                f"    <rule context={quoteattr(path)}>",
                assertion,
                "    </rule>",
                "  </pattern>",
            ]
    declarations = [f"  <ns prefix={quoteattr(prefix)} uri={quoteattr(uri)}/>" for prefix, uri in namespaces.items()]
    return _SCHEMATRON.format("\n".join([*declarations, *[_ONE_DOCUMENT] * bool(keys), *keys, *patterns]))


def _refuse_for_schematron(rule: Rule, translator: Translator) -> None:
    place, steps = rule.scope.place, rule.selector.steps
    if rule.scope.tolerated:
        raise translator.refusal("tolerate", place, "It judges each node alone. Export to XQuery.")
    if isinstance(rule, Reference) and not rule.within:
        roots = [own[0] for own in (steps, rule.target.selector.steps) if own and own[0].axis == "child"]
        if len(roots) == 2 and roots[0].name != roots[1].name:
            reason = "It leads to another document, and Schematron sees only one. Export to XQuery."
            raise translator.refusal(f"the reference {rule.fields[0].text}", place, reason)
    if any(step.axis not in ("child", "attribute", "descendant") for step in steps):
        raise translator.refusal(f"the path {rule.selector.text}", place, "A context can only go down.")


def _xquery(rules: Sequence[Rule], translator: Translator) -> str:
    indexes, calls = [], []
    for rule in rules:
        for path, test, index in tests_of(rule, translator, lambda number, key: f"$local:rule-{number}({key})"):
            if index:
                entries = f"$local:documents ! ({index[0]}) ! map:entry({index[1]}, .)"
                indexes.append(f"declare variable $local:rule-{rule.number} := map:merge({entries});\n")
            share = (
                f"{rule.scope.tolerated.numerator} div {rule.scope.tolerated.denominator}"
                if rule.scope.tolerated
                else 0
            )
            statement = literal(printable(rule.scope.message or rule.statement()))
            nodes, holds = f"$local:documents ! ({path})", f"function($node) {{ $node ! ({test}) }}"
            calls.append(f"  local:violations({rule.number}, {statement}, {share},\n    {nodes},\n    {holds})")
    declarations = (
        f"declare namespace {prefix} = {literal(uri)};\n" for prefix, uri in _namespaces(translator).items()
    )
    parts = {"declarations": "".join(declarations), "indexes": "".join(indexes), "calls": ",\n".join(calls)}
    return _XQUERY.format(**{name: part.replace("&", "&amp;") for name, part in parts.items()})


def _namespaces(translator: Translator) -> dict[str, str]:
    namespaces, own = translator.spec.model.namespaces, "http://www.w3.org/2001/XMLSchema"
    for prefix in namespaces.keys() & {"xs", "xsl", "local", "map", "math"}:
        if (prefix, namespaces[prefix]) != ("xs", own):
            place = translator.spec.places.at("namespaces", prefix, key=True)
            raise translator.refusal(f"the prefix {prefix}", place, "It has a meaning there already. Choose another.")
    return dict(namespaces)
