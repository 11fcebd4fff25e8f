"""Finds the records for and against a result's rules in the documents."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from xarframe.dataset.dataset import Dataset
from xarframe.dataset.locations import Location, Locator
from xarframe.errors import InputError, SpecError, counted
from xarframe.loading import load_dataset
from xarframe.query import compile_query
from xarframe.result.evidence import Evidence, Explanation, RuleEvaluator, Verdict, expression_fields
from xarframe.result.result import Result
from xarframe.runtime.run import Run, RunOptions
from xarframe.spec import load_spec


def explain_rules(
    result: Result, numbers: Sequence[int], most: int | None, sources: list[str] | None, how: RunOptions
) -> list[Explanation]:
    for number in numbers:
        if not 1 <= number <= len(result.rules):
            raise SpecError(
                f"there is no rule {number}: the result has {counted(len(result.rules), 'rule')}, counted from 1"
            )
    if result.spec is None or result.provenance is None:
        raise SpecError("this result was mined from transactions, not from documents")
    rules = [result.rules.slice(number - 1, 1).to_pylist()[0] for number in numbers]
    labels = [rule["antecedent"] + rule["consequent"] for rule in rules]
    dataset = _dataset_of(result, expression_fields(result, {label for own in labels for label in own}), sources, how)
    evaluator = RuleEvaluator(result, dataset)
    totals, verdicts = [], []
    for rule in rules:
        verdict = evaluator.verdict(rule["antecedent"], rule["consequent"])
        totals.append((len(verdict.supporting), len(verdict.exceptions)))
        verdicts.append(Verdict(verdict.supporting[:most].copy(), verdict.exceptions[:most].copy(), verdict.locator))
    located = _locate(verdicts)

    def evidence(records: list[int], verdict: Verdict, own: list[str]) -> list[Evidence]:
        return [Evidence(*located[id(verdict.locator), record], evaluator.items_for(record, own)) for record in records]

    return [
        Explanation(number, *total, *(evidence(side.tolist(), verdict, own) for side in verdict[:2]))
        for number, total, verdict, own in zip(numbers, totals, verdicts, labels, strict=True)
    ]


def _locate(verdicts: list[Verdict]) -> dict[tuple[int, int], Location]:
    """One pass over the documents for all rules that count the same subtrees."""
    locators: dict[int, Locator] = {id(verdict.locator): verdict.locator for verdict in verdicts if verdict.locator}
    located = {}
    for key, locator in locators.items():
        records = np.unique(np.concatenate([side for own in verdicts if own.locator is locator for side in own[:2]]))
        for record, location in zip(records.tolist(), locator.locate(records, excerpts=True), strict=True):
            located[key, record] = location
    return located


def _dataset_of(result: Result, more_fields: dict[str, str], sources: list[str] | None, how: RunOptions) -> Dataset:
    if result.dataset is not None and not more_fields and sources is None:
        return result.dataset
    assert result.spec is not None and result.provenance is not None
    spec = load_spec({**result.spec, "return": {**result.spec.get("return", {}), **more_fields}})
    working_folder, spec_folder = (Path(result.provenance[key]) for key in ("working_folder", "spec_folder"))
    if sources is None and spec.model.source:
        if "-" in spec.model.source:
            raise InputError(
                "this result was mined from the standard input", hint="Name the document after the result."
            )
        # If the folder is gone, the result has moved, and the documents may have moved with it.
        start = os.path.relpath(working_folder) if working_folder.is_dir() else ""
        sources = [os.fspath(Path(start, source)) for source in spec.model.source]
    with Run.started(how | {"skip_bad_files": "skipped" in result.tables}) as run:
        dataset = load_dataset(replace(spec, folder=spec_folder), compile_query(spec), sources, run)
    if dataset.provenance and dataset.provenance["checksum"] != result.provenance["checksum"]:
        raise InputError(
            f"the documents have changed since this result was mined: {', '.join(sources or ())}".removesuffix(": "),
            hint="Mine again, or name the documents as they were after the result.",
        )
    return dataset
