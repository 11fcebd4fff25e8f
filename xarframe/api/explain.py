"""Finds the records for and against a result's rules in the documents."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import NonNegativeInt

from xarframe.api.keywords import checked
from xarframe.api.saved_query import label_meanings, mined_sources, require_spec, saved_spec
from xarframe.api.stated_rules import stated_rules
from xarframe.applying.disclosure import Disclosure
from xarframe.applying.evaluator import evaluators, unit_names, units_of_rules
from xarframe.applying.evidence import Evidence, Explanation
from xarframe.applying.rows import Subtree
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.locations import Locator, locations
from xarframe.errors import InputError, PluginError, XarframeError
from xarframe.loading import load_dataset
from xarframe.mining.options import Options
from xarframe.query import compile_query
from xarframe.query.mentions import Shown
from xarframe.reading.plan import LISTING
from xarframe.result.folders import hiding, leads_somewhere
from xarframe.result.meanings import Meanings, added_fields
from xarframe.result.result import ResultData
from xarframe.runtime.run import Run, RunOptions, Settings
from xarframe.sources.documents import STANDARD_INPUT, Source
from xarframe.sources.types import scheme_of

_EXAMPLES, _MANY_RULES = 3, 2_000
_WITH_ROWS = 10  # records of each kind


class _ExplainOptions(Options):
    rules: list[int]
    most: NonNegativeInt | None


class _Finder:
    """Collects the subtrees to show, and finds those of one variable in one search."""

    def __init__(self, disclosure: Disclosure) -> None:
        self._disclosure = disclosure
        self._wanted = defaultdict[Locator, list[tuple[Subtree, list[Shown]]]](list)
        self._found: dict[Locator, list[Evidence]] = {}

    def ask(self, subtree: Subtree, labels: list[str]) -> Callable[[], Evidence]:
        """The answer is there after `search`."""
        if (locator := subtree.locator) is None:
            return lambda: Evidence("", 0, "", "", subtree.items, variable=subtree.variable)
        (wanted := self._wanted[locator]).append((subtree, self._disclosure.shown(labels, subtree.items)))
        place = len(wanted) - 1
        return lambda: self._found[locator][place]

    def search(self, run: Run) -> None:
        for locator, wanted in self._wanted.items():
            numbers = np.array([subtree.number for subtree, _ in wanted])
            excerpts = locator.excerpts(numbers, [shown for _, shown in wanted])
            found = zip(wanted, locations(locator.places(numbers, run)), excerpts, strict=True)
            self._found[locator] = [
                Evidence(*place, excerpt, subtree.shown_items(), variable=subtree.variable)
                for (subtree, _), place, excerpt in found
            ]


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
    finder = _Finder(Disclosure(compile_query(saved_spec(result, meanings.values())), meanings))
    explanations, asked = [], []
    with Run.started(how) as run:
        evaluator_of = evaluators(result, meanings, _dataset_of(result, meanings, sources, run), run)
        for number, rule, unit, noun in zip(
            numbers, rules, units_of_rules(result, table), unit_names(result, table), strict=True
        ):
            evaluator, left, right = evaluator_of(unit), rule["antecedent"], rule["consequent"]
            supporting, exceptions, locator = evaluator.verdict(left, right)
            explanations.append(found := Explanation(number, len(supporting), len(exceptions), [], [], noun))
            for records, evidence in ((supporting, found.supporting), (exceptions, found.exceptions)):
                for place, record in enumerate(records[:most].tolist()):
                    items = evaluator.items_for(record, left + right)
                    whole = Subtree(noun or "", locator, record, items, evaluator.before_bins(record, left + right))
                    rows = evaluator.rows_for(record, left, right, records is supporting) if place < _WITH_ROWS else []
                    parts = [[finder.ask(subtree, left + right) for subtree in row] for row in rows]
                    asked.append((evidence, finder.ask(whole, left + right), parts))
        finder.search(run)
    for evidence, answer, parts in asked:
        evidence.append(answer()._replace(rows=tuple(tuple(part() for part in row) for row in parts)))
    return explanations


def gather_evidence(result: ResultData, numbers: Sequence[int]) -> dict[int, Explanation | str]:
    """A few records for each rule, or why there are none. A kind of condition that fails costs only its own rules."""
    jobs, limits = Settings.current()
    most = _EXAMPLES if len(numbers) <= _MANY_RULES else 1
    try:
        found = explain_rules(result, numbers, most, None, {"jobs": jobs, "limits": limits}) if numbers else []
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


def _without_folders(
    result: ResultData, numbers: Sequence[int], most: int | None, sources: list[str] | None, how: RunOptions
) -> list[Explanation]:
    """For a writer, which must not learn where the documents lie."""
    hide = cache(hiding(result))

    def hidden(record: Evidence) -> Evidence:
        return record._replace(file=hide(record.file), rows=tuple(tuple(map(hidden, row)) for row in record.rows))

    try:
        explanations = explain_rules(result, numbers, most, sources, how)
    except InputError as error:
        raise InputError(hide(str(error))) from None
    for evidence in (side for explanation in explanations for side in (explanation.supporting, explanation.exceptions)):
        evidence[:] = map(hidden, evidence)
    return explanations


def _dataset_of(result: ResultData, meanings: Meanings, sources: Sequence[Source] | None, run: Run) -> DatasetData:
    if result.dataset is not None and sources is None:
        if not added_fields(meanings.values()) and result.dataset._partitioned is None:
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
    dataset = load_dataset(spec, compile_query(spec), sources, run, purpose=LISTING)
    if dataset.provenance and dataset.provenance["checksum"] != result.provenance["checksum"]:
        names = ", ".join(source for source in sources or () if isinstance(source, str))
        raise InputError(
            f"the documents have changed since this result was mined: {names}".removesuffix(": "),
            hint="Mine again, or name the documents as they were after the result.",
        )
    return dataset
