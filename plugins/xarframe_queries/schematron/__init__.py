"""ISO Schematron with XPath 1.0: one assertion for each rule, and a pattern that checks what they assume."""

from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from xarframe.plugin.exporting import XSI, Element, Variable
from xarframe_queries.refusals import part_of, xml_text
from xarframe_queries.rules import SPLIT_TEXT, ExportedRules, Rule
from xarframe_queries.schematron.assertions import Assertions
from xarframe_queries.schematron.focus import Focus, Needs
from xarframe_queries.schematron.keys import Keys
from xarframe_queries.schematron.readings import checks, value_keys
from xarframe_queries.schematron.xpath import negated

# Each pattern walks the whole document, and libxslt's time for each element grows with the number of patterns.
# So only a few rules get a pattern each. More share one, as far as libxslt's limit on variables allows.
_MOST_WITH_OWN_PATTERNS = 20
_MOST_IN_PATTERN = 500
_SCHEMATRON = "http://purl.oclc.org/dsdl/schematron"
_XSLT = "http://www.w3.org/1999/XSL/Transform"


def schematron(rules: ExportedRules) -> bytes:
    needs = Needs(rules.query.dialect, namespaces={XSI: "xsi"})
    patterns = list(_patterns(rules, Keys(rules, needs)))
    if split_texts := rules.split_texts():
        Focus(needs).assume(split_texts, SPLIT_TEXT)
    values = _values_pattern(needs)
    schema = etree.Element(f"{{{_SCHEMATRON}}}schema", nsmap={None: _SCHEMATRON, "xsl": _XSLT})
    schema.append(_element("title", f"Rules that xarframe found with {rules.result.miner}"))
    schema.extend(_element("ns", prefix=prefix, uri=uri) for uri, prefix in needs.namespaces.items())
    schema.extend(_element("p", note) for note in _notes(rules, needs))
    for name, match, use in [*((name, *key) for key, name in needs.keys.items()), *value_keys(needs)]:
        etree.SubElement(schema, f"{{{_XSLT}}}key", name=name, match=match, use=use)
    schema.extend(_element("let", name=name, value=value) for name, value in needs.lets.items())
    schema.extend([*patterns, values])
    etree.cleanup_namespaces(schema)
    etree.indent(schema)
    return etree.tostring(schema, encoding="UTF-8", xml_declaration=True) + b"\n"


def _patterns(rules: ExportedRules, keys: Keys) -> Iterator[Element]:
    by_subtrees: dict[tuple[Variable, bool, bool], list[Rule]] = defaultdict(list)
    for rule in rules.all:
        with part_of(f"rule {rule.number}"):
            is_written = rules.is_written(rule)
            first = rules.answers(rule.antecedent) if is_written else rules.records()
        by_subtrees[rule.unit or first.node.variable, is_written, rule.unit is not None].append(rule)
    size = 1 if len(rules.all) <= _MOST_WITH_OWN_PATTERNS else _MOST_IN_PATTERN
    for subtrees, members in by_subtrees.items():
        for start in range(0, len(members), size):
            with part_of(f"rule {members[start].number}"):
                assertions = Assertions(rules, keys, *subtrees)
            yield _pattern(members[start : start + size], assertions)


def _pattern(members: list[Rule], assertions: Assertions) -> Element:
    asserts = []
    for rule in members:
        with part_of(f"rule {rule.number}"):
            asserts.append(_element("assert", _message(rule), id=f"rule-{rule.number}", test=assertions.test(rule)))
    pattern, context = _element("pattern"), _element("rule", context=assertions.context)
    context.extend([*(_element("let", name=name, value=test) for name, test in assertions.lets.items()), *asserts])
    pattern.append(context)
    return pattern


def _message(rule: Rule) -> str:
    antecedent, consequent = (" and ".join(side) for side in (rule.antecedent, rule.consequent))
    where = f"where {antecedent}, " if antecedent else ""
    unit = f" {rule.unit.name}" if rule.unit else ""
    history = f"It held for {rule.supporting:,} of {rule.tested:,}{unit} when it was mined."
    return f"Rule {rule.number}: {where}expected {consequent}. {history}"


def _values_pattern(needs: Needs) -> Element:
    pattern, rule = _element("pattern", id="values"), _element("rule", context="/*")
    found = list(checks(needs))
    rule.extend(_element("let", name=f"misread-{n}", value=check.offenders) for n, check in enumerate(found, 1))
    for number, (_, problem, is_sure) in enumerate(found, 1):
        offenders = f"$misread-{number}"
        if is_sure:
            check = _element("assert", "The rules cannot be applied exactly: ", test=negated(offenders))
        else:
            check = _element("report", "The rules may not be applied exactly: ", test=offenders, role="warning")
        check.append(_element("value-of", select=f"name({offenders})"))
        check.append(_element("value-of", select=f"substring(normalize-space({offenders}), 1, 60)"))
        check[0].tail, check[1].tail = ' "', f'" {xml_text(problem)}. Use xarframe check.'
        rule.append(check)
    pattern.extend([rule] if len(rule) else [])
    return pattern


def _notes(rules: ExportedRules, needs: Needs) -> list[str]:
    dialect = rules.query.dialect
    notes = {
        "The assertion rule-N fails on the subtrees that break rule N.": True,
        "A name without a prefix also fits an element in the namespace of the root.": True,
        "The pattern values fails, or warns, where XPath 1.0 cannot read a value as xarframe does.": True,
        "Computed numbers are rounded to about nine decimal places.": needs.rounds_numbers,
        "A group has the subtrees of one document only.": rules.query.group_by,
        "Only a later version in the same document replaces a record.": rules.query.latest_by,
        "The spec names a DTD for its documents. Parse them with it.": (rules.result.spec or {}).get("dtd"),
        f"The spec reads its documents as {dialect.encoding}, whatever their label.": dialect.encoding,
    }
    return [note for note, applies in notes.items() if applies]


def _element(tag: str, text: str = "", /, **attributes: str) -> Element:
    element = etree.Element(
        f"{{{_SCHEMATRON}}}{tag}", {name: xml_text(attribute) for name, attribute in attributes.items()}
    )
    element.text = xml_text(text) or None
    return element
