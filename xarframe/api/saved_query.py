"""Reads documents the way that a result's were read."""

from collections.abc import Container, Iterable
from dataclasses import replace
from pathlib import Path

from xarframe.dataset.dataset import DatasetData
from xarframe.errors import SpecError
from xarframe.loading import load_dataset
from xarframe.loading.inspection import Inspection
from xarframe.query import compile_query
from xarframe.reading.plan import APPLYING
from xarframe.registry import registry
from xarframe.result.meanings import Meaning, Meanings, added_fields, meanings_of
from xarframe.result.result import ResultData
from xarframe.runtime.paths import relative_path
from xarframe.runtime.run import Run
from xarframe.sources.discovery import from_working_folder
from xarframe.sources.forms import Sources, listed
from xarframe.spec import Spec, load_spec


def require_spec(result: ResultData) -> None:
    if result.spec is None or result.provenance is None:
        raise SpecError("this result was mined from transactions, not from documents")


def label_meanings(result: ResultData, labels: Container[str]) -> Meanings:
    """What each of these labels asks of a subtree, by the kinds that are registered now."""
    return meanings_of(result, labels, registry().conditions)


def saved_spec(result: ResultData, meanings: Iterable[Meaning] = ()) -> Spec:
    """The result's spec, with the fields that it takes to test these labels."""
    assert result.spec is not None and result.provenance is not None
    fields = {**result.spec.get("return", {}), **added_fields(meanings)}
    folder = Path(result.provenance["spec_folder"])
    spec = load_spec({**result.spec, "return": fields})
    places = replace(spec.places, file=f"{Path(result.file).name}: spec") if result.file else spec.places
    return replace(spec, places=places, folder=folder if folder.is_dir() else Path())


def mined_sources(result: ResultData) -> list[str]:
    """The sources that the result was mined from, as the present working folder sees them."""
    if result.spec is None or result.provenance is None:
        return []
    # If the folder is gone, the result has moved, and the documents may have moved with it.
    working_folder = Path(result.provenance["working_folder"])
    start = relative_path(working_folder) if working_folder.is_dir() else ""
    return [from_working_folder(source, Path(start)) for source in result.spec.get("source", ())]


def load_new_records(
    result: ResultData,
    spec: Spec,
    meanings: Meanings | None,
    sources: Sources,
    run: Run,
    inspection: Inspection | None = None,
) -> DatasetData:
    """Only the fields behind the labels are read, so the others cost nothing and cannot fail. None reads all."""
    if sources is None:
        raise SpecError("name the documents to apply the rules to")
    needed = {*(name for meaning in (meanings or {}).values() for name in meaning.fields), result.required_field}
    query = compile_query(spec)
    fields = tuple(replace(field, utility=None) for field in query.fields if meanings is None or field.name in needed)
    query = replace(query, fields=fields)
    dataset = load_dataset(spec, query, listed(sources), run, inspection, purpose=APPLYING)
    dataset.files += (result.file,) if result.file else ()
    return dataset
