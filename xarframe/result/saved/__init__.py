"""The saved form of a result: what stands beside the tables in the JSON, and how to load it."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from xarframe.columns.arrays import in_one_piece
from xarframe.errors import InputError, Note, Place
from xarframe.result.arrow_types import LABELS_SCHEMA
from xarframe.result.column_types import type_names
from xarframe.result.faults import Fault
from xarframe.result.folders import as_found_in
from xarframe.result.result import ResultData
from xarframe.result.saved.heading import Heading, checked_heading
from xarframe.result.saved.layout import SAVE_ONE, SavedFile
from xarframe.result.saved.rows import read_table
from xarframe.result.soundness import faults_of

FORMAT = 2
_PLAIN_FIELDS = tuple(name for name in Heading.model_fields if name != "columns")
RESERVED_NAMES = ("format", *Heading.model_fields, "labels")


def header(result: ResultData) -> dict[str, Any]:
    """All but the tables. `columns` has their types, so that they load as they were."""
    plain = {name: getattr(result, name) for name in _PLAIN_FIELDS} | {"presentation": asdict(result.presentation)}
    columns = {name: type_names(name, table) for name, table in result.tables.items()}
    return {"format": FORMAT, **plain, "columns": columns}


def read_result(path: Path, find_damage: Callable[[ResultData], Iterable[Any]]) -> ResultData:
    """`find_damage` is asked once the result has passed the checks that hold for all miners."""
    file = SavedFile(path, ("format", *Heading.model_fields))
    _require_known_format(file)
    heading = checked_heading(file)
    labels = read_table(file, "labels", dict.fromkeys(LABELS_SCHEMA.names, "string"), None)
    texts = in_one_piece(labels["label"])
    tables = {name: read_table(file, name, types, texts) for name, types in heading.columns.items()}
    plain: dict[str, Any] = {name: getattr(heading, name) for name in _PLAIN_FIELDS}
    plain["notes"] = tuple(map(Note, heading.notes))
    result = ResultData(**plain, tables=tables, labels=labels, file=str(path.absolute()))
    fields = None if heading.spec is None else heading.spec.get("return", {})
    if fault := next(faults_of(result, fields), None) or next(iter(find_damage(result)), None):
        raise file.damaged(fault)
    return as_found_in(result, path.parent)


def _require_known_format(file: SavedFile) -> None:
    number, place = file.values.get("format"), Place(str(file.path))
    if "format" not in file.values:
        raise InputError("this is not a saved result: it has no `format`", place, SAVE_ONE)
    if type(number) is not int or number < 1:
        raise file.damaged(Fault("format", None, "`format` must be a whole number from 1 up"))
    if number > FORMAT:
        problem = f"this result has format {number}; this version reads up to {FORMAT}"
        raise InputError(problem, place, "Upgrade xarframe.")
