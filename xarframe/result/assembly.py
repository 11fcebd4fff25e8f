"""Makes a result of a miner's findings."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, in_one_piece, to_arrow, to_numpy, to_texts
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.units import Unit
from xarframe.errors import Note
from xarframe.mining.findings import Columns, Findings, Itemsets, Label, Rules
from xarframe.mining.hierarchy import rules_without_ancestors
from xarframe.mining.measures import Measure, measured
from xarframe.query.xpath.syntax import prefixes_in
from xarframe.result.blame import ContractError
from xarframe.result.conditions import Input
from xarframe.result.folders import without_folders
from xarframe.result.labels import LabelCoder
from xarframe.result.meanings import Kinds
from xarframe.result.presentation import Presentation
from xarframe.result.result import ResultData
from xarframe.result.shapes import require_shapes
from xarframe.result.soundness import faults_of
from xarframe.runtime.run import Run

_NO_ROWS = Ragged.from_lists([], 0)
_NO_COUNTS = np.empty(0, np.int64)


def assemble(
    miner: str,
    options: dict[str, Any],
    presentation: Presentation,
    findings: Findings,
    dataset: DatasetData,
    measures: Sequence[Measure],
    kinds: Kinds,
    plugins: Mapping[str, str],
    run: Run,
) -> ResultData:
    """`plugins` has the owner of each of the `kinds`."""
    require_shapes(findings, dataset)
    options = options | dict(findings.settled)
    records = np.nan if findings.records is None else float(findings.records)
    itemsets = Itemsets(_NO_ROWS, _NO_COUNTS) if findings.itemsets is None else findings.itemsets
    rules = Rules(_NO_ROWS, _NO_ROWS, _NO_COUNTS, _NO_COUNTS, _NO_COUNTS) if findings.rules is None else findings.rules
    why_empty = findings.why_empty
    if len(rules) and presentation.tree not in findings.tables:  # a tree may ask for a country, and then for a city
        rules = rules_without_ancestors(rules, dataset, run)
        why_empty = "Each rule would tie a value to its own ancestor, which `within` rules out."
    units = np.flatnonzero(np.bincount(_whole(_NO_COUNTS if rules.units is None else rules.units)))
    sizes = {unit: len(Unit.of(dataset, unit, run)) for unit in units.tolist()}
    with np.errstate(divide="ignore", invalid="ignore"):
        columns = {
            "itemsets": {
                "items": itemsets.items,
                "count": _whole(itemsets.counts),
                "support": itemsets.counts / records,
                **itemsets.columns,
            },
            "rules": _rule_columns(rules, records, sizes, dataset, measures),
        }
    sides = [column for table in columns.values() for column in table.values() if isinstance(column, Ragged)]
    coder = LabelCoder(dataset, findings.labels, sides, kinds)
    tables = {name: _table(table_columns, coder) for name, table_columns in columns.items()}
    tables |= {
        name: _table(dict(zip(miners_table.column_names, map(in_one_piece, miners_table.columns), strict=True)), coder)
        for name, miners_table in findings.tables.items()
    }
    if dataset.skipped:
        tables["skipped"] = pa.table(
            {"file": to_texts([*dataset.skipped]), "error": to_texts([*dataset.skipped.values()])}
        )
    main_table = findings.main_table or ("itemsets" if findings.rules is None else "rules")
    notes = [*dataset.notes, *map(str, run.notes)]
    if not len(tables[main_table]):
        notes.append(f"no {main_table} found. {why_empty}".rstrip())
    variables = [
        {"name": table.name, "path": table.path, "join": table.link.text if table.link else ""}
        for table in dataset.tables
    ]
    tests: list[Label | Input] = [*findings.labels, *chain(*coder.inputs.values())]
    prefixes = prefixes_in(" ".join(test.expression or "" for test in tests))
    spec = dataset.spec.with_prefixes(prefixes).as_dict() | {"mine": {miner: options}} if dataset.spec else None
    result = ResultData(
        miner=miner,
        options=options,
        records=None if findings.records is None else int(findings.records),
        tables=tables,
        main_table=main_table,
        labels=coder.table,
        scope=findings.scope,
        required_field=findings.required_field,
        is_ranked=bool(findings.is_ranked),
        variables=variables,
        spec=spec,
        provenance=dataset.provenance,
        notes=tuple(map(Note, notes)),
        unit_sizes={dataset.tables[unit].name: size for unit, size in sizes.items()},
        candidate_items=_candidate_items(dataset, rules),
        label_parameters={
            label.text: {"plugin": plugins[label.kind], "parameters": label.parameters}
            for label in coder.others
            if label.text in coder.inputs
        },
        presentation=presentation,
        dataset=dataset if dataset.provenance else None,
    )
    for fault in faults_of(result, [field.name for field in dataset.fields]):
        raise ContractError(str(fault))
    return without_folders(result)


def _rule_columns(
    rules: Rules, records: float, sizes: Mapping[int, int], dataset: DatasetData, measures: Sequence[Measure]
) -> Columns:
    known = rules.consequent_counts
    units: Columns = {}
    if rules.units is not None and rules.record_counts is not None:
        names = to_texts([table.name for table in dataset.tables]).cast(pa.string())
        units = {"unit": names.take(to_arrow(_whole(rules.units))), "record_count": _whole(rules.record_counts)}
    return {
        "antecedent": rules.antecedents,
        "consequent": rules.consequents,
        "count": _whole(rules.counts),
        "antecedent_count": _whole(rules.antecedent_counts),
        "consequent_count": pa.nulls(len(rules), pa.int64()) if known is None else _whole(known),
        **measured(rules, measures, records, sizes),
        **units,
        **rules.columns,
    }


def _candidate_items(dataset: DatasetData, rules: Rules) -> int:
    """`check` allows for the search among them, which favours the rules that were lucky."""
    if not len(rules) or dataset.provenance is None:
        return 0
    least = rules.counts.min()
    return sum(
        int(np.count_nonzero(table.items.frequencies() >= (1 if table.link else least))) for table in dataset.tables
    )


def _whole(counts: Ints) -> Ints:
    return counts.astype(np.int64, copy=False)


def _table(columns: Columns, coder: LabelCoder) -> pa.Table:
    arrays = [
        coder.column(column) if isinstance(column, Ragged) else _plain_column(column) for column in columns.values()
    ]
    return pa.Table.from_arrays(arrays, list(columns))


def _plain_column(column: Any) -> pa.Array:
    """An undefined number becomes null. Infinity stays where a saved file's null can stand for it alone."""
    array = to_arrow(column) if isinstance(column, np.ndarray) else column
    if not pa.types.is_floating(array.type):
        return array
    numbers = to_numpy(array).astype(np.float64, copy=False)
    missing = ~np.isfinite(numbers)
    if array.null_count:
        missing |= to_numpy(array.is_null())
    elif (numbers[missing] == np.inf).all():
        return to_arrow(numbers)
    return to_arrow(numbers, missing)
