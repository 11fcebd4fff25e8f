"""Finds the records for and against a result's rules in the documents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import NonNegativeInt

from xarframe.api.keywords import checked
from xarframe.api.saved_query import mined_sources, require_spec, saved_spec
from xarframe.applying.selection import require_rules
from xarframe.dataset.dataset import Dataset
from xarframe.dataset.locations import Locator, locations
from xarframe.errors import InputError
from xarframe.loading import load_dataset
from xarframe.mining.options import Options
from xarframe.query import compile_query
from xarframe.reading.documents import STANDARD_INPUT, Source
from xarframe.result.evidence import Evidence, Explanation, RuleEvaluator, Verdict, expression_fields
from xarframe.result.result import Result
from xarframe.runtime.run import Run, RunOptions


class _ExplainOptions(Options):
    rules: list[int]
    most: NonNegativeInt | None


def explain_rules(
    result: Result, numbers: Sequence[int], most: int | None, sources: list[str] | None, how: RunOptions
) -> list[Explanation]:
    options = checked(_ExplainOptions, {"rules": numbers, "most": most})
    numbers, most = options.rules, options.most
    require_rules(result, numbers)
    require_spec(result)
    rules = [result.rules.slice(number - 1, 1).to_pylist()[0] for number in numbers]
    labels = [rule["antecedent"] + rule["consequent"] for rule in rules]
    totals, verdicts = [], []
    with Run.started(how) as run:
        evaluator = RuleEvaluator(result, _dataset_of(result, {label for own in labels for label in own}, sources, run))
        for rule in rules:
            supporting, exceptions, locator = evaluator.verdict(rule["antecedent"], rule["consequent"])
            totals.append((len(supporting), len(exceptions)))
            verdicts.append(Verdict(supporting[:most].copy(), exceptions[:most].copy(), locator))
        located = _locate(verdicts, run)

    def evidence(records: list[int], verdict: Verdict, own: list[str]) -> list[Evidence]:
        return [Evidence(*located[verdict.locator, record], evaluator.items_for(record, own)) for record in records]

    return [
        Explanation(number, *total, *(evidence(side.tolist(), verdict, own) for side in verdict[:2]))
        for number, total, verdict, own in zip(numbers, totals, verdicts, labels, strict=True)
    ]


def _locate(verdicts: list[Verdict], run: Run) -> dict[tuple[Locator | None, int], tuple[str, int, str, str]]:
    """One search for all rules that count the same subtrees."""
    located: dict[tuple[Locator | None, int], tuple[str, int, str, str]] = {}
    for locator in filter(None, {verdict.locator for verdict in verdicts}):
        records = np.unique(np.concatenate([side for own in verdicts if own.locator is locator for side in own[:2]]))
        places = locations(locator.places(records, run))
        for record, place, excerpt in zip(records.tolist(), places, locator.excerpts(records), strict=True):
            located[locator, record] = (*place, excerpt)
    return located


def _dataset_of(result: Result, labels: set[str], sources: Sequence[Source] | None, run: Run) -> Dataset:
    if result.dataset is not None and sources is None:
        if not expression_fields(result, labels):
            return result.dataset
        sources = result.dataset.held_sources or None
    assert result.provenance is not None
    spec = saved_spec(result, labels)
    if sources is None and spec.model.source:
        if STANDARD_INPUT in spec.model.source:
            problem = "this result was mined from the standard input, or from memory"
            raise InputError(problem, hint="Name the document after the result.")
        sources = mined_sources(result)
    run.skip_bad_files = "skipped" in result.tables
    dataset = load_dataset(spec, replace(compile_query(spec), locates=True), sources, run)
    if dataset.provenance and dataset.provenance["checksum"] != result.provenance["checksum"]:
        names = ", ".join(source for source in sources or () if isinstance(source, str))
        raise InputError(
            f"the documents have changed since this result was mined: {names}".removesuffix(": "),
            hint="Mine again, or name the documents as they were after the result.",
        )
    return dataset
