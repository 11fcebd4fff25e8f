"""Finds the records for and against a result's rules in the documents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import NonNegativeInt

from xarframe.api.keywords import checked
from xarframe.api.saved_query import label_meanings, mined_sources, require_spec, saved_spec
from xarframe.api.stated_rules import stated_rules
from xarframe.applying.disclosure import Disclosure
from xarframe.applying.evaluator import Evidence, Explanation, evaluators, unit_names, units_of_rules
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.locations import Locator, locations
from xarframe.errors import InputError, PluginError, XarframeError
from xarframe.loading import load_dataset
from xarframe.mining.options import Options
from xarframe.query import compile_query
from xarframe.query.mentions import Shown
from xarframe.result.folders import hiding, leads_somewhere
from xarframe.result.meanings import Meanings, added_fields
from xarframe.result.result import ResultData
from xarframe.runtime.run import Run, RunOptions, Settings
from xarframe.sources.documents import STANDARD_INPUT, Source
from xarframe.sources.types import scheme_of

_EXAMPLES = 3


class _ExplainOptions(Options):
    rules: list[int]
    most: NonNegativeInt | None


class _Request(NamedTuple):
    """A record that is to be added to a list of `evidence`."""

    record: int
    items: tuple[str, ...]
    shown: list[Shown]
    evidence: list[Evidence]


def explain_rules(
    result: ResultData, numbers: Sequence[int], most: int | None, sources: list[str] | None, how: RunOptions
) -> list[Explanation]:
    if result.original is not None:
        return _without_folders(result.original, numbers, most, sources, how)
    options = checked(_ExplainOptions, {"rules": numbers, "most": most})
    numbers, most = options.rules, options.most
    result, table = stated_rules(result, numbers)
    require_spec(result)
    rules = table.select(["antecedent", "consequent"]).to_pylist()
    meanings = label_meanings(result, {label for rule in rules for side in rule.values() for label in side})
    disclosure = Disclosure(compile_query(saved_spec(result, meanings.values())), meanings)
    explanations, requests = [], defaultdict[Locator | None, list[_Request]](list)
    with Run.started(how) as run:
        evaluator_of = evaluators(result, meanings, _dataset_of(result, meanings, sources, run), run)
        for number, rule, unit, noun in zip(
            numbers, rules, units_of_rules(result, table), unit_names(result, table), strict=True
        ):
            evaluator, labels = evaluator_of(unit), rule["antecedent"] + rule["consequent"]
            supporting, exceptions, locator = evaluator.verdict(rule["antecedent"], rule["consequent"])
            explanations.append(found := Explanation(number, len(supporting), len(exceptions), [], [], noun))
            for records, evidence in ((supporting, found.supporting), (exceptions, found.exceptions)):
                for record in records[:most].tolist():
                    items = evaluator.items_for(record, labels)
                    requests[locator].append(_Request(record, items, disclosure.shown(labels, items), evidence))
        for locator, locator_requests in requests.items():
            if locator:
                _add_evidence(locator, locator_requests, run)
    return explanations


def gather_evidence(result: ResultData, numbers: Sequence[int]) -> dict[int, Explanation | str]:
    """A few records for each rule, or why there are none. A kind of condition that fails costs only its own rules."""
    jobs, limits = Settings.current()
    try:
        found = explain_rules(result, numbers, _EXAMPLES, None, {"jobs": jobs, "limits": limits}) if numbers else []
    except XarframeError as error:
        groups = _by_kinds(result, numbers) if isinstance(error, PluginError | InputError) else []
        if len(groups) < 2:
            return dict.fromkeys(numbers, str(error))
        return {number: part for group in groups for number, part in gather_evidence(result, group).items()}
    return dict(zip(numbers, found, strict=True))


def _by_kinds(result: ResultData, numbers: Sequence[int]) -> list[list[int]]:
    kinds = {row["label"]: row["kind"] for row in result.labels.to_pylist() if row["label"] in result.label_parameters}
    groups = defaultdict(list)
    for number in numbers:
        labels = (label for side in ("antecedent", "consequent") for label in result.rules[side][number - 1].as_py())
        groups[frozenset(kinds[label] for label in labels if label in kinds)].append(number)
    return [*groups.values()]


def _add_evidence(locator: Locator, requests: list[_Request], run: Run) -> None:
    """One search for all rules that count the same subtrees."""
    records = np.array([request.record for request in requests])
    places = locations(locator.places(records, run))
    excerpts = locator.excerpts(records, [request.shown for request in requests])
    for request, place, excerpt in zip(requests, places, excerpts, strict=True):
        request.evidence.append(Evidence(*place, excerpt, request.items))


def _without_folders(
    result: ResultData, numbers: Sequence[int], most: int | None, sources: list[str] | None, how: RunOptions
) -> list[Explanation]:
    """For a writer, which must not learn where the documents lie."""
    hide = cache(hiding(result))
    try:
        explanations = explain_rules(result, numbers, most, sources, how)
    except InputError as error:
        raise InputError(hide(str(error))) from None
    for evidence in (side for explanation in explanations for side in (explanation.supporting, explanation.exceptions)):
        evidence[:] = [record._replace(file=hide(record.file)) for record in evidence]
    return explanations


def _dataset_of(result: ResultData, meanings: Meanings, sources: Sequence[Source] | None, run: Run) -> DatasetData:
    if result.dataset is not None and sources is None:
        if not added_fields(meanings.values()):
            return result.dataset
        sources = result.dataset.held_sources or None
    assert result.provenance is not None
    spec = saved_spec(result, meanings.values())
    if sources is None and spec.model.source:
        if STANDARD_INPUT in spec.model.source:
            problem = "this result was mined from the standard input, or from memory"
            raise InputError(problem, hint="Name the document after the result.")
        for address in filter(scheme_of, spec.model.source):
            raise InputError(f"a saved result cannot ask for {address} to be opened", hint="Name it after the result.")
        sources = mined_sources(result)
        if not any(leads_somewhere(source, Path()) for source in sources):
            problem = f"the documents are not where this result was mined from them: {', '.join(sources)}"
            raise InputError(problem, hint="Name them after the result.")
    run.skip_bad_files = "skipped" in result.tables
    dataset = load_dataset(spec, replace(compile_query(spec), locates=True), sources, run)
    if dataset.provenance and dataset.provenance["checksum"] != result.provenance["checksum"]:
        names = ", ".join(source for source in sources or () if isinstance(source, str))
        raise InputError(
            f"the documents have changed since this result was mined: {names}".removesuffix(": "),
            hint="Mine again, or name the documents as they were after the result.",
        )
    return dataset
