"""`xarframe.check`"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self, Unpack

import pyarrow as pa

from xarframe.api.keywords import checked, require_run_options
from xarframe.api.saved_query import label_meanings, load_new_records, require_spec, saved_spec
from xarframe.api.saving import Writable, saved_result
from xarframe.applying.bad_values import bad_value_tables
from xarframe.applying.coverage import checked_records, require_matches, require_seen_fields
from xarframe.applying.evaluator import evaluators
from xarframe.applying.selection import RuleChoice, choose_rules
from xarframe.applying.violations import find_violations
from xarframe.errors import SpecError, nearest
from xarframe.hookspecs import Checker
from xarframe.loading.inspection import Inspection
from xarframe.mining.options import Share
from xarframe.registry import registry
from xarframe.result.blame import ContractError, blaming
from xarframe.result.result import ResultData
from xarframe.result.written import written_rules
from xarframe.runtime.run import Run, RunOptions
from xarframe.sources.forms import PathLike, Sources
from xarframe.spec import Spec, SpecLike, load_spec
from xarframe.spec.model import SpecModel
from xarframe.spec.typed_fields import fields_of
from xarframe.writers.display.outcome import Outcome, StatedOutcome
from xarframe.writers.display.rule_outcome import RuleOutcome


class _CheckOptions(RuleChoice):
    tolerate: Share | None = None


@dataclass(frozen=True, repr=False)
class Check(Writable):
    """How some documents fared. It is true if they passed."""

    _outcome: Outcome
    notes: tuple[str, ...]

    _kind = "violations"

    @classmethod
    def of(
        cls,
        violations: pa.Table,
        rules: pa.Table,
        summary: str,
        files: Sequence[str],
        notes: Sequence[str] = (),
        skipped: Mapping[str, str] = {},
        called: str = "violations",
    ) -> Self:
        """For plugins. A violation has `rule`, `file`, `line`, `path`, `record` and `reason`, and perhaps more.

        A rule has its number as `rule`, a `statement`, `matches`, `exceptions` and `passed`.
        """
        outcome = StatedOutcome(rules, violations, None, tuple(notes), skipped, summary, called)
        return cls(outcome, outcome.notes, files=tuple(files))

    @property
    def passed(self) -> bool:
        return not len(self.violations)

    @property
    def violations(self) -> pa.Table:
        """The `rule`, `file`, `line`, `path`, `expected` and `found` of each exception to a rule that failed.

        A value that cannot be read, such as text for a number, has no `rule`.
        """
        return self._outcome.violations

    @property
    def rules(self) -> pa.Table:
        """For each `rule` that was checked, its sides, its `matches` and `exceptions`, and whether it `passed`."""
        return self._outcome.rules

    @property
    def summary(self) -> str:
        return self._outcome.summary()

    def _content(self) -> Outcome:
        return self._outcome

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Check: {self.summary}>"


def is_spec(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith((".yaml", ".yml"))


def spec_and_checker(given: SpecLike) -> tuple[Spec, Checker | None]:
    """The checker whose key the spec has, if any. A misspelt key gets its error from that checker's model."""

    def checker_for(keys: Iterable[str]) -> Checker | None:
        unknown = {*map(str, keys)} - {*fields_of(SpecModel)}
        return next((one for one in registry().checkers.values() if nearest(one.key, unknown, cutoff=0.75)), None)

    spec = load_spec(given, lambda keys: checker.model if (checker := checker_for(keys)) else SpecModel)
    return spec, checker_for(fields_of(type(spec.model)))


def check(
    result: ResultData | SpecLike,
    sources: Sources,
    *,
    rules: Sequence[int] | None = None,
    min_confidence: float | str | None = None,
    min_count: int | None = None,
    tolerate: float | str | None = None,
    **how: Unpack[RunOptions],
) -> Check:
    """Find the records that break the rules of a result, of a saved result, or of a spec, such as a contract.

    `rules` (counted from 1), `min_confidence` and `min_count` choose among the rules. A written rule, and one that
    was mined or chosen with a least confidence of 1, fails on its first exception; any other if its confidence has
    fallen by more than chance. `tolerate` replaces both with a fixed share of exceptions. The rest is as for `load`.
    """
    require_run_options("check", how)
    given = {"rules": rules, "min_confidence": min_confidence, "min_count": min_count, "tolerate": tolerate}
    options, spec = checked(_CheckOptions, given), None
    if not isinstance(result, ResultData):
        if isinstance(result, Mapping) or is_spec(result):
            spec, checker = spec_and_checker(result)
            if checker:
                for name in (name for name in given if name != "tolerate" and given[name] is not None):
                    raise SpecError(f"{name} chooses among mined or written rules, and this is a {checker.name}")
                with Run.started(how) as run, blaming(f"the checker {checker.name}"):
                    if not isinstance(outcome := checker.check(spec, sources, options.tolerate, run), Check):
                        raise ContractError("it must return a Check")
                    return outcome
            result = written_rules(spec)
        else:
            result = saved_result(result)
    require_spec(result)
    chosen = choose_rules(result, options)
    meanings = label_meanings(result, chosen.labels("antecedent") | chosen.labels("consequent"))
    is_certain = 1 in (options.min_confidence, result.options.get("min_confidence"))
    inspection = Inspection()
    with Run.started(how) as run:
        spec = spec or saved_spec(result, meanings.values())
        dataset = load_new_records(result, spec, meanings, sources, run, inspection)
        evaluator_of = evaluators(result, meanings, dataset, run)
        records = checked_records(result, evaluator_of(None), dataset, run)
        # Only written rules have no records.
        tolerated = Fraction(0) if options.tolerate is None and (is_certain or records is None) else options.tolerate
        found = find_violations(result, chosen, evaluator_of, tolerated, run)
        if not (unreadable := bad_value_tables(inspection.bad_values, options.tolerate, run)):
            require_seen_fields(result, chosen, inspection.unseen, dataset)
            require_matches(found, records, dataset, run)
        notes = (*dataset.notes, *run.notes)
    violations = pa.concat_tables([*unreadable, found.violations]).unify_dictionaries()
    found_outcome = RuleOutcome(found.rules, violations, records, notes, dataset.skipped, result, tolerated is None)
    return Check(found_outcome, notes, files=dataset.files)
