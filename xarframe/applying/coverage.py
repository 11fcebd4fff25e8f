"""Says how much a check covered, so that it never passes in silence on nothing."""

import numpy as np

from xarframe.applying.bitsets import count
from xarframe.applying.evaluator import PatternEvaluator, RuleEvaluator
from xarframe.applying.selection import ChosenRules
from xarframe.applying.violations import Violations
from xarframe.columns.arrays import to_numpy
from xarframe.dataset.dataset import DatasetData
from xarframe.errors import InputError, counted, quoted, warnings_in
from xarframe.result.result import ResultData
from xarframe.runtime.run import Run


def checked_records(result: ResultData, evaluator: RuleEvaluator, dataset: DatasetData, run: Run) -> int | None:
    """The number of records that the rules apply to, or None for written rules, which count their own subtrees."""
    if isinstance(evaluator, PatternEvaluator):
        return None
    if result.required_field is None or not len(dataset):
        return len(dataset)
    records, target = count(evaluator.holding([])), quoted(result.required_field)
    if not records:
        assert dataset.spec is not None
        raise InputError(
            f"nothing can be checked: the target {target} has no value in {counted(len(dataset), 'record')}",
            dataset.spec.places.at("return", result.required_field, "value"),
            _warnings(dataset),
        )
    if records < len(dataset):
        run.note(f"left out {counted(len(dataset) - records, 'record')} with no value for the target {target}")
    return records


def require_seen_fields(result: ResultData, chosen: ChosenRules, unseen: set[str], dataset: DatasetData) -> None:
    """An absence or a default also holds where a field has been renamed, and then proves nothing."""
    labels = chosen.labels("antecedent")
    fields = {meaning["field"] for meaning in result.labels.to_pylist() if meaning["label"] in labels}
    if fields and fields <= unseen:
        problem = f"the paths of {', '.join(map(quoted, sorted(fields)))} match nothing, so no antecedent can be tested"
        raise InputError(f"nothing can be checked: {problem}", hint=_warnings(dataset))


def require_matches(found: Violations, records: int | None, dataset: DatasetData, run: Run) -> None:
    """A changed format would otherwise pass, as no rule fits it."""
    is_idle = to_numpy(found.rules["matches"]) == 0
    if is_idle.all():
        reason = "no record holds the antecedent of any rule"
        reason = "the spec's `where` or `group by` leaves no record" if records == 0 else reason
        raise InputError(f"nothing can be checked: {reason}", hint=_warnings(dataset))
    if idle := np.count_nonzero(is_idle):
        run.note(f"{idle:,} of {counted(len(is_idle), 'rule')} found nothing to check in these documents")


def _warnings(dataset: DatasetData) -> str:
    return "\n".join(warnings_in(dataset.notes))
