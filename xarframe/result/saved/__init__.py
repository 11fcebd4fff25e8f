"""The saved form of a result: what stands beside the tables in the JSON, and how to load it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from xarframe.columns.arrays import in_one_piece
from xarframe.errors import InputError, Note, Place
from xarframe.result.arrow_types import LABELS_SCHEMA
from xarframe.result.folders import as_found_in
from xarframe.result.result import ResultData
from xarframe.result.saved.checks import check_columns, check_labels, check_rows
from xarframe.result.saved.column_types import type_names
from xarframe.result.saved.damage import SAVE_ONE, DamageError
from xarframe.result.saved.heading import Heading, checked_heading
from xarframe.result.saved.layout import Parts, line_of, parts_as_written, parts_of_any_layout
from xarframe.result.saved.rows import read_table

Fault = tuple[str, int | None, str]  # a table or another key, perhaps a row, and the problem
_FindDamage = Callable[[ResultData], Iterable[Fault]]

FORMAT = 2
_PLAIN_FIELDS = tuple(name for name in Heading.model_fields if name != "columns")
RESERVED_NAMES = ("format", *Heading.model_fields, "labels")


def header(result: ResultData) -> dict[str, Any]:
    """All but the tables. `columns` has their types, so that they load as they were."""
    columns = {name: type_names(name, table) for name, table in result.tables.items()}
    return {"format": FORMAT, **{name: getattr(result, name) for name in _PLAIN_FIELDS}, "columns": columns}


def read_result(path: Path, find_damage: _FindDamage) -> ResultData:
    """A file as we wrote it loads quickly. If that fails, the slow way tells a new layout from damage."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read this result: {error.strerror}", Place(str(path))) from None
    try:
        return _result(parts_as_written(data), path, find_damage)
    except DamageError:
        pass
    try:
        return _result(parts_of_any_layout(data, path), path, find_damage)
    except DamageError as damage:
        place = Place(str(path), line_of(data, damage.key, damage.row))
        raise InputError(f"this result is damaged: {damage}", place, damage.hint) from None


def _result(parts: Parts, path: Path, find_damage: _FindDamage) -> ResultData:
    _require_known_format(parts.values, Place(str(path)))
    heading = checked_heading(parts.values)
    check_columns(heading)
    labels = read_table(parts, "labels", dict.fromkeys(LABELS_SCHEMA.names, "string"), None)
    check_labels(labels, heading)
    texts = in_one_piece(labels["label"])
    tables = {name: read_table(parts, name, types, texts) for name, types in heading.columns.items()}
    plain: dict[str, Any] = {name: getattr(heading, name) for name in _PLAIN_FIELDS}
    plain["notes"] = tuple(map(Note, heading.notes))
    result = ResultData(**plain, tables=tables, labels=labels, file=str(path.absolute()))
    check_rows(result)
    for key, row, problem in find_damage(result):
        raise DamageError(problem, key, row)
    return as_found_in(result, path.parent)


def _require_known_format(values: dict[str, Any], place: Place) -> None:
    if "format" not in values:
        raise InputError("this is not a saved result: it has no `format`", place, SAVE_ONE)
    if type(values["format"]) is not int or values["format"] < 1:
        raise DamageError("`format` must be a whole number from 1 up", "format")
    if values["format"] > FORMAT:
        raise InputError(
            f"this result has format {values['format']}; this version reads up to {FORMAT}", place, "Upgrade xarframe."
        )
