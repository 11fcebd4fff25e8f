"""The outcome of a check as text, JSON and JUnit XML."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import IO
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, in_one_piece, offsets_of, text_parts, to_arrow, to_numpy, to_texts
from xarframe.errors import counted, printable
from xarframe.result.result import Result
from xarframe.writers.files import write_json_object
from xarframe.writers.formats import Formats
from xarframe.writers.grid import GridColumn, grid_lines
from xarframe.writers.lines import in_blocks, spelled

_MOST_RULES_SHOWN = 20


@dataclass(frozen=True)
class Outcome:
    """`records` counts those that were checked. It is None for written rules, which count their own subtrees."""

    rules: pa.Table
    violations: pa.Table
    result: Result
    records: int | None
    notes: tuple[str, ...]
    skipped: Mapping[str, str]  # why each file that was left out could not be read

    def summary(self) -> str:
        rules, failed = counted(len(self.rules), "rule"), len(self.failed)
        records = "" if self.records is None else f" in {counted(self.records, 'record')}"
        if failed:
            return f"failed: {failed:,} of {rules}, with {counted(len(self.violations), 'violation')}{records}"
        tolerated = int(to_numpy(self.rules["exceptions"]).sum())
        return (
            f"passed: {rules}, with {counted(tolerated, 'tolerated exception' if tolerated else 'violation')}{records}"
        )

    @cached_property
    def failed(self) -> Ints:
        """The rows of `rules` that did not pass."""
        return np.flatnonzero(~to_numpy(self.rules["passed"]))

    def lines(self, violations: pa.Table) -> pa.LargeStringArray:
        places = np.searchsorted(to_numpy(self.rules["rule"])[self.failed], to_numpy(violations["rule"]))
        has_found = to_numpy(pc.list_value_length(in_one_piece(violations["found"]))) > 0
        return spelled(
            *(violations["file"], ":", violations["line"], "  ", violations["path"], "  "),
            self._complaints.take(to_arrow(places)),
            to_texts(["", "; found "]).take(to_arrow(has_found.view(np.int8))),
            violations["found"],
            "\n",
        )

    @cached_property
    def _complaints(self) -> pa.LargeStringArray:
        patterns = (self.result.spec or {}).get("patterns", {})
        is_joined = self.result.scope == "row" and len(self.result.variables) > 1 and not patterns
        complaints = []
        for rule in self.rules.take(to_arrow(self.failed)).to_pylist():
            has = f"has {', '.join(rule['antecedent'])}; " if rule["antecedent"] else ""
            conditions = [text for name in rule["consequent"] for text in patterns.get(name, {}).get("where", ())]
            detail = f" ({', '.join(conditions)})" if conditions else " in the same row" * is_joined
            complaints.append(f"rule {rule['rule']}: {has}expected {', '.join(rule['consequent'])}{detail}")
        return to_texts(complaints)


def _write_text(outcome: Outcome, stream: IO[bytes]) -> None:
    stream.writelines(in_blocks(outcome.lines, outcome.violations))
    lines = [*_failed_rules(outcome), outcome.summary()]
    stream.write("".join(f"{printable(line)}\n" for line in lines).encode())


def _failed_rules(outcome: Outcome) -> Iterator[str]:
    if not len(outcome.failed):
        return
    most_broken = np.argsort(-to_numpy(outcome.rules["exceptions"])[outcome.failed], kind="stable")
    rules = outcome.rules.take(to_arrow(outcome.failed[most_broken[:_MOST_RULES_SHOWN]])).to_pylist()
    columns = [
        GridColumn("#", [str(rule["rule"]) for rule in rules], True),
        GridColumn("if", [printable(", ".join(rule["antecedent"])) for rule in rules], False),
        GridColumn("then", [printable(", ".join(rule["consequent"])) for rule in rules], False),
        *(GridColumn(name, [f"{rule[name]:,}" for rule in rules], True) for name in ("matches", "exceptions")),
    ]
    yield from ["", *grid_lines(columns, None)]
    if len(rules) < len(outcome.failed):
        yield f"... and {len(outcome.failed) - len(rules):,} more. --format json has every rule."
    yield ""


def _write_json(outcome: Outcome, stream: IO[bytes]) -> None:
    members = {"passed": not len(outcome.failed), "records": outcome.records, "notes": outcome.notes}
    skipped = pa.table({"file": to_texts([*outcome.skipped]), "error": to_texts([*outcome.skipped.values()])})
    write_json_object(members, {"violations": outcome.violations, "rules": outcome.rules, "skipped": skipped}, stream)


def _write_junit(outcome: Outcome, stream: IO[bytes]) -> None:
    """A test case for each rule, and a skipped one for each file that was left out."""
    tests = len(outcome.rules) + len(outcome.skipped)
    totals = {"tests": str(tests), "failures": str(len(outcome.failed)), "errors": "0"}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", {"name": "xarframe check", **totals})
    suite.set("skipped", str(len(outcome.skipped)))
    by_rule = outcome.violations.take(to_arrow(np.argsort(to_numpy(outcome.violations["rule"]), kind="stable")))
    data, ends = text_parts(outcome.lines(by_rule))
    listed = to_numpy(outcome.rules["exceptions"]) * ~to_numpy(outcome.rules["passed"])
    for rule, text in zip(outcome.rules.to_pylist(), np.split(data, ends[offsets_of(listed)[1:]]), strict=False):
        name = f"rule {rule['rule']}: {', '.join(rule['antecedent'])} => {', '.join(rule['consequent'])}"
        case = ElementTree.SubElement(suite, "testcase", name=_xml_text(name), classname="xarframe")
        if not rule["passed"]:
            message = f"broken by {rule['exceptions']:,} of {counted(rule['matches'], 'matching record')}"
            ElementTree.SubElement(case, "failure", message=message, type="violation").text = text.tobytes().decode()
    for file, error in outcome.skipped.items():
        case = ElementTree.SubElement(suite, "testcase", name=_xml_text(f"file {file}"), classname="xarframe")
        ElementTree.SubElement(case, "skipped", message=_xml_text(error))
    if outcome.notes:
        ElementTree.SubElement(suite, "system-err").text = "".join(f"{_xml_text(note)}\n" for note in outcome.notes)
    ElementTree.indent(root)
    stream.write(ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


def _xml_text(text: str) -> str:
    """XML forbids two characters that a terminal does not mind."""
    return printable(text).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")


VIOLATION_FORMATS = Formats[Callable[[Outcome, IO[bytes]], None]](
    {"text": _write_text, "json": _write_json, "junit": _write_junit},
    {".txt": "text", ".json": "json", ".xml": "junit"},
)
