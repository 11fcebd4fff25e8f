"""A dataset's records as an Arrow table, or in a file."""

import warnings

import pyarrow as pa

from xarframe.api.outputs import output_file, output_path
from xarframe.api.saving import write_content
from xarframe.dataset.dataset import DatasetData
from xarframe.errors import SpecError, warnings_in
from xarframe.hookspecs import WriteOptions
from xarframe.loading import load_dataset
from xarframe.query import compile_query
from xarframe.reading.plan import LISTING
from xarframe.registry import registry
from xarframe.runtime.run import Run
from xarframe.sources.forms import PathLike, Sources, listed
from xarframe.spec import SpecLike, load_spec
from xarframe.writers.data.records import table_of


def load_located(spec: SpecLike, sources: Sources, run: Run) -> DatasetData:
    """Like `load`, but the records' lines and paths are found in the same pass."""
    loaded = load_spec(spec)
    return load_dataset(loaded, compile_query(loaded), listed(sources), run, purpose=LISTING)


def records_table(dataset: DatasetData) -> pa.Table:
    """A row for each record: its `file`, `line` and `path` if it comes from a document, and its `items`.

    If a field has a utility, the list `utilities` runs parallel to `items`.
    """
    require_records(dataset)
    return table_of(dataset, WriteOptions())


def save_records(dataset: DatasetData, path: PathLike, format: str | None = None) -> None:
    """Write the records in the format that the file's ending names. An earlier file stays until this one is whole."""
    writer, options = registry().writer(format, file := output_path(path), "records"), WriteOptions()
    require_records(dataset)
    with output_file(file, dataset.files) as stream:
        write_content(dataset, writer, stream, options)
    for message in warnings_in(options.run.notes):
        warnings.warn(message, stacklevel=3)


def require_records(dataset: DatasetData) -> None:
    if not dataset.tables:
        place = dataset.spec.places.at("patterns", key=True) if dataset.spec else None
        raise SpecError("this spec has patterns but no `for`, so it has no records", place)
