"""ISO Schematron with XPath 1.0: one pattern for each rule, and one that checks what the rules assume."""

from collections.abc import Sequence
from dataclasses import replace

from lxml import etree

from xarframe.query.model import Variable
from xarframe.reading.parsing import Element
from xarframe.reading.values import XSI
from xarframe.writers.queries.refusals import InexpressibleError, part_of, xml_text
from xarframe.writers.queries.rules import Rule, Rules, Test, Wanted
from xarframe.writers.queries.schematron.focus import Focus, Needs
from xarframe.writers.queries.schematron.keys import Keys, levels
from xarframe.writers.queries.schematron.paths import alternatives
from xarframe.writers.queries.schematron.readings import checks, value_keys
from xarframe.writers.queries.schematron.subtrees import meets
from xarframe.writers.queries.schematron.xpath import all_of, having, negated

_SCHEMATRON = "http://purl.oclc.org/dsdl/schematron"
_XSLT = "http://www.w3.org/1999/XSL/Transform"


def schematron(rules: Rules) -> bytes:
    needs = Needs(rules.query.dialect, namespaces={XSI: "xsi"})
    patterns = list(map(_Patterns(rules, needs).pattern, rules.all))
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


class _Patterns:
    def __init__(self, rules: Rules, needs: Needs) -> None:
        self._rules, self._keys = rules, Keys(rules, needs)
        self._records: dict[str, tuple[str, str, Focus]] = {}
        self._labels: dict[tuple[str, ...], str] = {}

    def pattern(self, rule: Rule) -> Element:
        with part_of(f"rule {rule.number}"):
            is_written = self._rules.is_written(rule)
            first = (self._rules.answers(rule.antecedent) if is_written else self._rules.records()).node.variable
            context, is_record, focus = self._record(first)
            element = _element("rule", context=context)
            if is_written:
                sides = (rule.antecedent, rule.antecedent + rule.consequent)
                applies, holds = (meets(self._rules.answers(side), focus, self._keys) for side in sides)
            else:
                applies, holds = self._sides(rule, focus, element)
            # In `test` itself, lxml would take the braces of a value for an expression.
            element.append(_element("let", name="applies", value=all_of(is_record, applies)))
            element.append(_element("let", name="holds", value=all_of("$applies", holds)))
            element.append(_element("assert", _message(rule), test="$holds or not($applies)"))
        pattern = _element("pattern", id=f"rule-{rule.number}")
        pattern.append(element)
        return pattern

    def _record(self, first: Variable) -> tuple[str, str, Focus]:
        if (name := f"{first.name} {first.path.text}") not in self._records:
            focus = replace(self._keys.at(first), record=first.name)
            anywhere = focus.variables[first.name].everywhere
            focus.assume(having("/*", negated(anywhere)), f"has no {first.path.text}", is_sure=False)
            self._records[name] = _context(first), self._keys.is_one_of(first), focus
        return self._records[name]

    def _sides(self, rule: Rule, focus: Focus, element: Element) -> tuple[str, str]:
        """Whether a mined rule applies to the context node, and whether it then holds."""
        rules, group_by = self._rules, self._rules.query.group_by
        if () not in self._labels:
            self._labels[()] = meets(rules.records(), replace(focus, record=None) if group_by else focus, self._keys)
        is_kept = self._labels[()]
        if group_by:  # a group stands where its first subtree does
            with part_of("`group by`"):
                members = having(self._keys.group(group_by, focus), is_kept)
            element.append(_element("let", name="group", value=members))
            is_kept, focus = "generate-id() = generate-id($group)", replace(focus, record=None)
        antecedent, consequent = ([rules.tests[label] for label in side] for side in (rule.antecedent, rule.consequent))
        if rules.result.scope == "row":
            first = rules.query.tree[0].variable
            consequent += [test for test in antecedent if group_by or test.field.probe.variable != first]
        required = (self._in_one_row([test], focus) for test in rules.required)
        return all_of(self._holding(antecedent, focus), is_kept, *required), self._holding(consequent, focus)

    def _holding(self, tests: Sequence[Test], focus: Focus) -> str:
        present = [test for test in tests if test.kind != "absent"]
        rows = [present] if present and self._rules.result.scope == "row" else [[test] for test in present]
        absent = (negated(self._in_one_row([test], focus)) for test in tests if test.kind == "absent")
        return all_of(*(self._in_one_row(row, focus) for row in rows), *absent)

    def _in_one_row(self, tests: list[Test], focus: Focus) -> str:
        labels = tuple(test.label for test in tests)
        if labels not in self._labels:
            test = meets(_beyond_where(self._rules.records(tests)), focus, self._keys)
            self._labels[labels] = having("$group", test) if self._rules.query.group_by else test
        return self._labels[labels]


def _message(rule: Rule) -> str:
    antecedent, consequent = (" and ".join(side) for side in (rule.antecedent, rule.consequent))
    where = f"where {antecedent}, " if antecedent else ""
    history = f"It held for {rule.supporting:,} of {rule.tested:,} when it was mined."
    return f"Rule {rule.number}: {where}expected {consequent}. {history}"


def _context(first: Variable) -> str:
    """All elements as deep as the records. A validator takes three times as long to match one with predicates."""
    for steps in alternatives(first.path):
        moves = [step for step in steps if step.axis != "self"]
        if not moves or moves[-1].axis == "attribute" or moves[-1].name.endswith(")"):
            raise InexpressibleError(first.path, "The subtrees that a rule counts must be elements.")
    depths = levels(first)
    return "*" if None in depths else " | ".join("/*" * depth for depth in depths if depth)


def _beyond_where(record: Wanted) -> Wanted:
    """Without what every record is known to meet."""
    return Wanted(replace(record.node, conditions=()), record.tests, tuple(filter(_has_tests, record.below)))


def _has_tests(wanted: Wanted) -> bool:
    return bool(wanted.tests) or any(map(_has_tests, wanted.below))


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


def _notes(rules: Rules, needs: Needs) -> list[str]:
    dialect = rules.query.dialect
    notes = {
        "Each pattern rule-N fails on the records that break rule N.": True,
        "A name without a prefix also fits an element in the namespace of the root.": True,
        "The pattern values fails, or warns, where XPath 1.0 cannot read a value as xarframe does.": True,
        "Computed numbers are rounded to about nine decimal places.": needs.rounds_numbers,
        "A group has the subtrees of one document only.": rules.query.group_by,
        f"The spec reads its documents as {dialect.encoding}, whatever their label.": dialect.encoding,
    }
    return [note for note, applies in notes.items() if applies]


def _element(tag: str, text: str = "", /, **attributes: str) -> Element:
    element = etree.Element(f"{{{_SCHEMATRON}}}{tag}", {name: xml_text(own) for name, own in attributes.items()})
    element.text = xml_text(text) or None
    return element
