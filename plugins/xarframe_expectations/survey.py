"""The two passes over the documents: one counts each rule's exceptions, and one explains those of the failed rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from xarframe.plugin.nodes import Batch, NodeReader
from xarframe_expectations.blame import Finding, findings
from xarframe_expectations.rules.base import Rule, Tally, Verdict
from xarframe_expectations.rules.keys import Reference

_MOST_PATHS = 5_000


@dataclass(frozen=True)
class Survey:
    """`matched` has a rule's number with each of its paths that selected a node. `paths` are the documents' own."""

    rules: Sequence[Rule]
    verdicts: dict[Rule, Verdict]
    matched: set[tuple[int, str]]
    paths: set[str]
    reader: NodeReader

    @staticmethod
    def of(rules: Sequence[Rule], reader: NodeReader) -> "Survey":
        reader.keep_whole(need for rule in rules for need in rule.needs())
        parts = reader.map(partial(_tallies, rules))
        verdicts = {
            rule: rule.settle({number: part[0].pop(rule.number) for number, part in parts.items()}, reader)
            for rule in rules
        }
        matched = {one for _, own, _ in parts.values() for one in own}
        paths = {one for _, _, own in parts.values() for one in own}
        return Survey(rules, verdicts, matched, paths, reader)

    def findings(self, failed: Iterable[Rule], trust: Mapping[int, float] = {}) -> list[Finding]:
        """In the order of the documents."""
        details: dict[tuple[int, int], dict[int, Any]] = {}
        for rule in failed:
            for number, own in self.verdicts[rule].details.items():
                details.setdefault(number, {})[rule.number] = own
        found = self.reader.revisit(partial(_findings, self.rules, trust), details)
        return [finding for part in found.values() for finding in part]


def _tallies(rules: Sequence[Rule], batch: Batch) -> tuple[dict[int, Tally], set[tuple[int, str]], set[str]]:
    table, matched = batch.table, set[tuple[int, str]]()
    for rule in rules:
        if starts := table.paths_among(batch.select(rule.selector)):
            matched.add((rule.number, rule.selector.text))
            matched |= {(rule.number, path.text) for path, steps in rule.paths for at in starts if at.reach(steps)[1]}
        if isinstance(rule, Reference) and len(batch.select(rule.target.selector)):
            matched.add((rule.number, rule.target.selector.text))
    paths = {path.text for path in table.paths[1:_MOST_PATHS]}
    return {rule.number: rule.tally(batch) for rule in rules}, matched, paths


def _findings(
    rules: Sequence[Rule], trust: Mapping[int, float], batch: Batch, details: Mapping[int, Any]
) -> list[Finding]:
    failed = (rule for rule in rules if rule.number in details)
    return findings(batch, [one for rule in failed for one in rule.explain(batch, details[rule.number])], rules, trust)
