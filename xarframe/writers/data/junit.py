"""The outcome of a check as JUnit XML, small enough for the servers that read it. Some take no more than 30 MB."""

from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from xarframe.columns.arrays import Ints, to_arrow, to_numpy
from xarframe.errors import counted, printable
from xarframe.writers.display.outcome import Outcome

_MOST_BYTES = 8_000_000
_MOST_LINES = 100
_LONGEST_LINE = 1000
_RULES_AT_ONCE = 1000
_FOR_ALL = "--format json has them all."


def write_junit(outcome: Outcome, stream: IO[bytes]) -> None:
    """A test case for each rule, and a skipped one for each file that was left out. The failures get room first."""
    cases, size = [], 0
    for case in _cases(outcome):
        if (size := size + len(ElementTree.tostring(case[1], "utf-8"))) > _MOST_BYTES:
            break
        cases.append(case)
    elements = [element for _, element in sorted(cases, key=lambda case: case[0])]
    unlisted = bool(outcome.bad_values) + len(outcome.rules) + len(outcome.skipped) - len(cases)
    if unlisted:
        elements.append(_case(f"{unlisted:,} more"))
        if (failed := bool(outcome.bad_values) + len(outcome.failed) - len(cases)) > 0:
            ElementTree.SubElement(elements[-1], "failure", message=f"{failed:,} of them failed. {_FOR_ALL}")
    failures, skipped = (sum(element.find(tag) is not None for element in elements) for tag in ("failure", "skipped"))
    totals = {"tests": str(len(elements)), "failures": str(failures), "errors": "0"}
    root = Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", {"name": "xarframe check", **totals, "skipped": str(skipped)})
    suite.extend(elements)
    if notes := outcome.notes:
        ElementTree.SubElement(suite, "system-err").text = _text(list(notes[:_MOST_LINES]), len(notes))
    ElementTree.indent(root)
    stream.write(ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


def _cases(outcome: Outcome) -> Iterator[tuple[int, Element]]:
    """Each with its place in the file."""
    numbers = to_numpy(outcome.violations["rule"])[outcome.bad_values :]
    by_rule = np.argsort(numbers, kind="stable")
    numbers = numbers[by_rule]
    if outcome.bad_values:
        message = counted(outcome.bad_values, "unreadable value")
        yield -1, _failure(_case("values can be read"), message, np.arange(outcome.bad_values), outcome)
    for place, rule, share in _rules(outcome, outcome.failed):
        rows = by_rule[slice(*np.searchsorted(numbers, [rule[0], rule[0] + 1]))] + outcome.bad_values
        yield place, _failure(_case(rule[1]), f"broken by {share}", rows, outcome)
    for file, error in outcome.skipped.items():
        ElementTree.SubElement(case := _case(f"file {file}"), "skipped", message=_line(error))
        yield len(outcome.rules), case
    is_checked = to_numpy(outcome.rules["passed"].is_valid())
    for place, rule, _ in _rules(outcome, np.flatnonzero(~is_checked)):
        ElementTree.SubElement(case := _case(rule[1]), "skipped", message="it applies to nothing here")
        yield place, case
    for place, rule, _ in _rules(outcome, np.flatnonzero(to_numpy(outcome.rules["passed"]) & is_checked)):
        yield place, _case(rule[1])


def _rules(outcome: Outcome, places: Ints) -> Iterator[tuple[int, tuple[int, str], str]]:
    """The place of each rule, its number and name, and its share of exceptions."""
    for start in range(0, len(places), _RULES_AT_ONCE):
        block = places[start : start + _RULES_AT_ONCE]
        rules = outcome.rules.take(to_arrow(block)).to_pylist()
        texts = zip(outcome.statements(block), outcome.shares(block), strict=True)
        for place, rule, (statement, share) in zip(block.tolist(), rules, texts, strict=True):
            yield place, (rule["rule"], f"rule {rule['rule']}: {statement}"), share


def _case(name: str) -> Element:
    return Element("testcase", name=_line(name), classname="xarframe")


def _failure(case: Element, message: str, rows: Ints, outcome: Outcome) -> Element:
    lines = outcome.lines(outcome.violations.take(to_arrow(rows[:_MOST_LINES]))).to_pylist()
    failure = ElementTree.SubElement(case, "failure", message=_line(message), type="violation")
    failure.text = _text([line.removesuffix("\n") for line in lines], len(rows))
    return case


def _text(lines: list[str], total: int) -> str:
    more = [f"... and {total - len(lines):,} more. {_FOR_ALL}"] * (len(lines) < total)
    return "".join(f"{_line(line)}\n" for line in [*lines, *more])


def _line(text: str) -> str:
    """XML forbids two characters that a terminal does not mind."""
    short = text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}..."
    return printable(short).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
