"""`audit`: learn what all but always holds in some documents, and list where it does not."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from xarframe.plugin import Run, counted
from xarframe.plugin.exporting import SpecError
from xarframe.plugin.nodes import Check, Selector, Sources
from xarframe_expectations.checking import findings_table, rules_table
from xarframe_expectations.learning import open_documents
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.outline import Outline
from xarframe_expectations.learning.proposals import propose, values_of
from xarframe_expectations.learning.risk import Risk
from xarframe_expectations.learning.sample import Sample
from xarframe_expectations.rules.base import Scope
from xarframe_expectations.rules.dependencies import Dependency
from xarframe_expectations.rules.spelling import Spelling, misspellings
from xarframe_expectations.survey import Survey

_SAMPLE_BYTES = 48_000_000
_LEAST_UNITS, _LEAST_SCORE = 20, 0.25
_TRUST_IN_SPELLING = 0.7


@dataclass(frozen=True, repr=False)
class Audit(Check):
    """It has the formats of a `Check`."""

    @property
    def findings(self) -> pa.Table:
        """The `file`, `line`, `path`, `record`, `reason`, `suggestion` and `score` of each, likeliest first."""
        return self.violations


def audit_documents(sources: Sources, given: Mapping[str, Any], rows: int | None, run: Run) -> Audit:
    if rows is not None and rows < 1:
        raise SpecError(f"rows must be at least 1, not {rows}")
    reader, settings = open_documents(sources, given, run)
    values = values_of(sample := Sample.of(reader, _SAMPLE_BYTES))
    slips = {path: wrong for path, own in values.items() if (wrong := misspellings(own)) is not None}
    noise = [sum(one.times for one in own.values()) / values[path].total for path, own in slips.items()]
    proposals = propose(sample, values, Policy(True, statistics.median(noise or [0])), run)
    risk = Risk(proposals.candidates, proposals.misses, sample.records)
    chosen = [one for one in proposals.candidates if one.units >= _LEAST_UNITS * (10 if one.kind is Kind.RANGE else 1)]
    settings |= {"namespaces": sample.namespaces, "decimal": proposals.point, "closed": False}
    outline = Outline(sample.top, chosen, settings, {})
    rules, trust = [*outline.rules], dict[int, float]()
    for line in outline.lines:
        for place, rule in enumerate(line.rules):
            own = line.candidates[place : place + 1] if isinstance(rule, Dependency) else line.candidates
            trust[rule.number] = min((_trust(one, risk) for one in own if one.exceptions), default=0.5)
            if isinstance(rule, Dependency):
                rule.table, rule.is_among_copies = {}, own[0].is_weak
                rule.fills = own[0].is_weak or _is_usual(own[0])
    for path, wrong in slips.items():
        if wrong:
            rules.append(Spelling(Scope(Selector.of(path.text)), wrong))
            rules[-1].number, trust[len(rules)] = len(rules), _TRUST_IN_SPELLING
    reader.read_as(outline.spec())
    survey = Survey.of(rules, reader)
    weak = {rule for line in outline.lines for rule in line.rules if any(one.is_weak for one in line.candidates)}
    verdicts = survey.verdicts
    failed = [rule for rule in rules if rule in weak or 0 < verdicts[rule].exceptions <= 0.15 * verdicts[rule].matches]
    found = sorted(
        (one for one in survey.findings(failed, trust) if one.score >= _LEAST_SCORE), key=lambda one: -one.score
    )
    summary = f"{counted(len(found), 'likely error')} in {counted(len(reader.documents), 'document')}"
    summary += f"; these are the likeliest {rows:,}, and --rows lists more" if rows and rows < len(found) else ""
    if sample.records < 5 * _LEAST_UNITS:
        run.note(f"{counted(sample.records, 'record')} can show only the plainest errors")
    table = rules_table(survey, {number for one in found for number in one.rules})
    return Audit.of(findings_table(found[:rows]), table, summary, reader.files, run.notes, reader.skipped, "findings")


def _trust(candidate: Candidate, risk: Risk) -> float:
    """How likely an exception is to be an error. A rare case can look like a fault of structure, but not of a sum."""
    share = (candidate.exceptions + 1) / (candidate.trials + 2)
    if candidate.kind is Kind.DEPENDENCY:
        return 0.95 - 0.5 * share - 0.35 * risk.irregularity
    if candidate.kind.errors:
        return (1 - candidate.kind.innocence - 0.15 * risk.irregularity) * (1 - 3 * share)
    return 0.8 * (1 - 0.75 * risk.irregularity) * (1 - 3 * share)


def _is_usual(dependency: Candidate) -> bool:
    """Whether the dependent field is nearly always there."""
    return bool((dependency.uses[1].codes >= 0).sum() >= 0.9 * len(dependency.path))
