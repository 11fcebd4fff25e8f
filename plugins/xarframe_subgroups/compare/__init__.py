"""Compares two sets of documents: their paths, values, numbers and rules."""

from typing import Any

import xarframe
from xarframe.plugin import InputError, Run
from xarframe.plugin.exporting import load_spec
from xarframe.plugin.nodes import NodeReader, RunOptions, Sources
from xarframe_subgroups.compare.changes import Change, changes_of_fields, moves_on
from xarframe_subgroups.compare.comparison import Comparison
from xarframe_subgroups.compare.concentration import concentration_of
from xarframe_subgroups.compare.descriptions import Row, described
from xarframe_subgroups.compare.kinds import kinds_of_record, one_sided_paths
from xarframe_subgroups.compare.levels import tables_of
from xarframe_subgroups.compare.mined import decayed_rules
from xarframe_subgroups.compare.pairs import changes_of_pairs
from xarframe_subgroups.compare.paths import Path, read_paths
from xarframe_subgroups.compare.records import table_of
from xarframe_subgroups.compare.tables import Table
from xarframe_subgroups.wording import some_of

# The chances of a false alarm add up to one in twenty.
_OF_FIELDS, _OF_PAIRS, _OF_KINDS, _OF_MINED_RULES = 0.025, 0.015, 0.005, 0.005
_MOST_CONCENTRATIONS = 40


def compare_documents(
    old: Sources, new: Sources, spec: Any, reading: dict[str, str | None], how: RunOptions
) -> Comparison:
    """With a spec, only its own fields give values, so that no others are shown."""
    datasets = [] if spec is None else [xarframe.load(spec, side, **how) for side in (old, new)]
    loaded = load_spec({key: value for key, value in reading.items() if value} if spec is None else spec)
    with Run.started(how) as run:
        for age, dataset in zip(("old", "new"), datasets, strict=False):
            if dataset.fields and not len(dataset):
                raise InputError(f"the spec leaves no record of the {age} side", hint="\n".join(dataset.notes))
            run.notes += [type(note)(f"{note} ({age} side)") for note in dataset.notes]
        readers = NodeReader(old, loaded, run), NodeReader(new, loaded, run)
        documents = read_paths(*readers, with_values=spec is None)
        tables, one_sided = tables_of(documents, run), list(one_sided_paths(documents))
        if datasets and datasets[0].fields:
            tables.insert(0, table_of(datasets[0], datasets[1], run))
        rows = _rows_of(tables, one_sided, run)
        named = {title for row in rows for title in (row.field, *row.related)}
        rows += kinds_of_record(documents, [path for path in one_sided if path.text not in named], _OF_KINDS)
        if loaded.model.mine or loaded.model.patterns:
            rows += decayed_rules(datasets[0], new, named, _OF_MINED_RULES, how, run)
        named |= {row.field for row in rows}
        unnamed = [path for path in one_sided if path.text not in named]
        rare = {age: [path.text for path in unnamed if path.is_new[0] == (age == "new")] for age in ("old", "new")}
        files = (*readers[0].files, *readers[1].files, *(file for dataset in datasets for file in dataset.files))
        rows.sort(key=lambda row: (row.kind == "later", row.p_value))
        return Comparison(rows, rare, tuple(dict.fromkeys(run.notes)), files)


def _rows_of(tables: list[Table], one_sided: list[Path], run: Run) -> list[Row]:
    changes = changes_of_fields(tables, _OF_FIELDS, run)
    changes += changes_of_pairs(tables, changes, _OF_PAIRS, run)
    later = [own.title for table in tables for own in table.fields if own.origin == "own" and moves_on(table, own)]
    if later:
        run.note(f"left out the dates and serial numbers that only move on: {some_of(later)}")
    unfit = {*later, *(title for change in changes for title in change.titles())}
    unfit |= {path.text for top in one_sided for path in (top, *top.descendants())}
    rows = []
    for place, change in enumerate(sorted(changes, key=lambda change: -change.evidence)):
        is_sought = place < _MOST_CONCENTRATIONS and not _went(change) and not change.is_later
        rows.append(described(change, concentration_of(change, unfit, run) if is_sought else None))
    return rows


def _went(change: Change) -> bool:
    measure = change.measure
    return measure.aspect == "presence" and not measure.ranks[measure.among & measure.table.is_new].any()
