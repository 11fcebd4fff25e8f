"""`xarframe.predict`"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.api.keywords import checked, require_run_options
from xarframe.api.saved_query import label_meanings, load_new_records, require_spec, saved_spec
from xarframe.api.saving import Writable
from xarframe.applying.hits import repeated_places
from xarframe.applying.missing_items import missing_items
from xarframe.applying.selection import ChosenRules, RuleChoice, choose_rules
from xarframe.columns.arrays import in_one_piece, to_numpy
from xarframe.dataset.dataset import DatasetData
from xarframe.errors import Note, SpecError, counted, did_you_mean, quoted
from xarframe.mining.options import Count
from xarframe.registry import registry
from xarframe.result.blame import ContractError, blaming
from xarframe.result.result import ResultData
from xarframe.runtime.run import Run, RunOptions
from xarframe.sources.forms import Sources

_ForPlugin = Callable[[DatasetData], object]


class _PredictOptions(RuleChoice):
    field: str | None = None
    top: Count | None = None


@dataclass(frozen=True, repr=False)
class Predictions(Writable):
    """`table` has a row for each record's class, or for each item that a record lacks.

    Its formats are `text`, `json`, `csv` and `parquet`.
    """

    table: pa.Table
    notes: tuple[Note, ...]

    _kind = "predictions"

    def _content(self) -> pa.Table:
        return self.table

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'prediction')}>"


def predictions(
    result: ResultData, sources: Sources, given: Mapping[str, Any], how: RunOptions, for_plugin: _ForPlugin
) -> Predictions:
    require_run_options("predict", how)
    options = checked(_PredictOptions, given)
    require_spec(result)
    miner = registry().miners.get(result.miner)
    with Run.started(how) as run:
        if miner and (predict := miner.predict):
            for name in (name for name, value in given.items() if value is not None and name != "top"):
                raise SpecError(f"the option {name} is for missing items; a result of {result.miner} takes only top")
            top = options.top or 1
            return _from_miner(result, lambda records: predict(result, for_plugin(records), top, run), sources, run)
        chosen = choose_rules(result, options)
        if miner is None or miner.classify is None:
            return _missing_items(result, chosen, options, sources, run)
        for name in (name for name, value in given.items() if value is not None):
            raise SpecError(f"the option {name} is for missing items; a result of {result.miner} gives classes")
        classify = miner.classify
        return _classes(result, chosen, lambda tree, records: classify(tree, for_plugin(records)), sources, run)


def _from_miner(
    result: ResultData, predict: Callable[[DatasetData], pa.Table], sources: Sources, run: Run
) -> Predictions:
    dataset = load_new_records(result, saved_spec(result), None, sources, run)
    assert dataset.source is not None
    with blaming(f"predict of the miner {result.miner}"):
        rows = predict(dataset)
        records, numbers = np.unique(to_numpy(rows["record"]), return_inverse=True)
        if (
            not {"prediction", "confidence", "reason"} <= {*rows.column_names}
            or (records % len(dataset) != records).any()
        ):
            raise ContractError("it must give a `prediction`, a `confidence` and a `reason` for some records' numbers")
    table = repeated_places(dataset.source.locator.places(records, run), numbers)
    for name in rows.drop_columns("record").column_names:
        table = table.append_column(name, rows[name])
    if unknown := len(dataset) - len(records):
        run.note(
            f"nothing is predicted for {unknown:,} of {counted(len(dataset), 'record')}, as none like them was mined"
        )
    return Predictions(table, (*dataset.notes, *map(Note, run.notes)), files=dataset.files)


def _classes(
    result: ResultData,
    chosen: ChosenRules,
    classify: Callable[[ResultData, DatasetData], pa.Table],
    sources: Sources,
    run: Run,
) -> Predictions:
    meanings = label_meanings(result, chosen.labels("antecedent"))
    spec = saved_spec(result, meanings.values())
    # The class is what the new records do not have yet.
    dataset = load_new_records(replace(result, required_field=None), spec, meanings, sources, run)
    assert dataset.source is not None
    table = dataset.source.locator.places(np.arange(len(dataset)), run)
    with blaming(f"the miner {result.miner}"):
        classes = classify(result, dataset)
        for name in classes.column_names:
            table = table.append_column(name, classes[name])
        notes: list[str] = [*dataset.notes]
        if unruled := classes["rule"].null_count:
            notes.append(f"no rule fits {counted(unruled, 'record')}; each has the class of most records like it")
    return Predictions(table, tuple(map(Note, notes)), files=dataset.files)


def _missing_items(
    result: ResultData, chosen: ChosenRules, options: _PredictOptions, sources: Sources, run: Run
) -> Predictions:
    consequents = label_meanings(result, chosen.labels("consequent")).values()
    if any(meaning.is_pattern for meaning in consequents):
        raise SpecError("these rules lead to no items", hint="`check` lists the records that break written rules.")
    if not (suggested := [meaning for meaning in consequents if meaning.kind.is_suggested]):
        only = "lack" if all(meaning.kind.is_negated for meaning in consequents) else "meet"
        problem = f"these rules lead to no items: each only says what a record must {only}"
        raise SpecError(problem, hint="`check` lists the records that break them.")
    wanted = {meaning.label for meaning in suggested if options.field in (None, *meaning.own_fields)}
    if not wanted:
        hint = did_you_mean(options.field or "", sorted({name for meaning in suggested for name in meaning.own_fields}))
        raise SpecError(f"no rule leads to the field {quoted(options.field or '')}", hint=hint)
    meanings = label_meanings(result, chosen.labels("antecedent") | wanted)
    dataset = load_new_records(result, saved_spec(result, meanings.values()), meanings, sources, run)
    table = missing_items(result, chosen, meanings, wanted, dataset, options.top, run)
    lacking = np.count_nonzero(to_numpy(in_one_piece(table["rank"])) == 1)
    are_records = not result.unit_sizes or [*result.unit_sizes] == [dataset.tables[0].name]
    among = f"{lacking:,}" if are_records else counted(int(lacking), "subtree")
    summary = f"{counted(len(table), 'item')} suggested for {among} of {counted(len(dataset), 'record')}"
    return Predictions(table, (*dataset.notes, Note(summary)), files=dataset.files)
