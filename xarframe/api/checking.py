"""`xarframe.check`"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Unpack

import pyarrow as pa

from xarframe.api.keywords import checked, require_run_options
from xarframe.api.saved_query import load_new_records, require_spec, saved_spec
from xarframe.api.saving import Writable, load_result
from xarframe.api.sources import Sources
from xarframe.applying.coverage import checked_records, warn_if_idle
from xarframe.applying.selection import RuleChoice, choose_rules
from xarframe.applying.violations import find_violations
from xarframe.applying.written import written_rules
from xarframe.mining.options import Share
from xarframe.result.evidence import RuleEvaluator
from xarframe.result.result import Result
from xarframe.runtime.run import Run, RunOptions
from xarframe.spec import SpecLike, load_spec
from xarframe.writers.violations import VIOLATION_FORMATS, Outcome


class _CheckOptions(RuleChoice):
    tolerate: Share = Fraction(0)


@dataclass(frozen=True, repr=False)
class Check(Writable):
    """How some documents fared. It is true if they passed. Its formats are `text`, `json` and `junit`."""

    _outcome: Outcome
    notes: tuple[str, ...]

    _formats = VIOLATION_FORMATS

    @property
    def passed(self) -> bool:
        return not len(self.violations)

    @property
    def violations(self) -> pa.Table:
        """The `rule`, `file`, `line`, `path`, `expected` and `found` of each exception to a rule that failed."""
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


def check(
    result: Result | SpecLike,
    sources: Sources,
    *,
    rules: Sequence[int] | None = None,
    min_confidence: float | str | None = None,
    min_count: int | None = None,
    tolerate: float | str = 0,
    **how: Unpack[RunOptions],
) -> Check:
    """Find the records that break the rules of a result, of a saved result, or of a spec with written rules.

    `rules` (counted from 1), `min_confidence` and `min_count` choose among the rules. A rule passes if at most
    the share `tolerate` of the records that hold its antecedent are exceptions. The rest is as for `load`.
    """
    require_run_options("check", how)
    given = {"rules": rules, "min_confidence": min_confidence, "min_count": min_count, "tolerate": tolerate}
    options, spec = checked(_CheckOptions, given), None
    if not isinstance(result, Result):
        if isinstance(result, Mapping) or os.fspath(result).lower().endswith((".yaml", ".yml")):
            spec = load_spec(result)
            result = written_rules(spec)
        else:
            result = load_result(result)
    require_spec(result)
    chosen = choose_rules(result, options)
    labels = chosen.labels("antecedent") | chosen.labels("consequent")
    with Run.started(how) as run:
        dataset = load_new_records(result, spec or saved_spec(result, labels), labels, sources, run)
        evaluator = RuleEvaluator(result, dataset)
        records = checked_records(result, evaluator, chosen, dataset, run)
        found = find_violations(evaluator, chosen, dataset, options.tolerate, run)
        warn_if_idle(found, records, run)
        notes = (*dataset.notes, *run.notes)
    return Check(Outcome(*found, result, records, notes, dataset.skipped), notes, files=dataset.files)
