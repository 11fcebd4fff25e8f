"""A dataset's records as an Arrow table, or in a file."""

import warnings
from pathlib import Path

import pyarrow as pa

from xarframe.api.sources import PathLike
from xarframe.dataset.dataset import Dataset
from xarframe.errors import SpecError, did_you_mean, quoted
from xarframe.runtime.files import replacing
from xarframe.runtime.run import Run
from xarframe.writers.records import RECORD_ENDINGS, RECORD_WRITERS, table_of


def records_table(dataset: Dataset) -> pa.Table:
    """A row for each record: its `file`, `line` and `path` if it comes from a document, and its `items`.

    If a field has a utility, the list `utilities` runs parallel to `items`.
    """
    require_records(dataset)
    return table_of(dataset, Run())


def save_records(dataset: Dataset, path: PathLike, format: str | None = None) -> None:
    """Write the records in the format that the file's ending names. An earlier file stays until this one is whole."""
    write, run = RECORD_WRITERS[record_format(format, Path(path))], Run()
    require_records(dataset)
    with replacing(Path(path)) as stream:
        write(dataset, stream, run)
    for note in run.notes:
        if note.startswith("warning: "):
            warnings.warn(note.removeprefix("warning: "), stacklevel=3)


def record_format(name: str | None, path: Path | None) -> str:
    """The format of this name, or else the one for the file's ending, or else the terminal's."""
    if name is not None and name not in RECORD_WRITERS:
        raise SpecError(f"unknown format {quoted(name)} for records", hint=did_you_mean(name, RECORD_WRITERS))
    if name or path is None:
        return name or "table"
    if path.suffix.lower() not in RECORD_ENDINGS:
        hint = f"Use one of {', '.join(RECORD_ENDINGS)}, or name the format with --format."
        raise SpecError(f"the ending of {quoted(path.name)} names no format for records", hint=hint)
    return RECORD_ENDINGS[path.suffix.lower()]


def require_records(dataset: Dataset) -> None:
    if not dataset.tables:
        place = dataset.spec.places.at("patterns", key=True) if dataset.spec else None
        raise SpecError("this spec has patterns but no `for`, so it has no records", place)
