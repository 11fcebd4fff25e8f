"""Puts reading and the dataset together: from a spec and its documents to joined, coded records."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.items import Items
from xarframe.errors import Note, counted, without_secrets
from xarframe.expressions.clock import at_instant
from xarframe.loading.corpus import read_corpus
from xarframe.loading.inspection import Inspection
from xarframe.loading.partitions.client import Partitions, can_partition
from xarframe.loading.patterns import load_patterns
from xarframe.loading.prefixes import agreed_namespaces, used_prefixes
from xarframe.loading.records import load_records
from xarframe.parsing.repairs import repair_warning
from xarframe.query.model import Query
from xarframe.reading.plan import MINING, Purpose
from xarframe.runtime.run import Run
from xarframe.sources.documents import Source
from xarframe.sources.types import scheme_of
from xarframe.spec import Spec


def load_dataset(
    spec: Spec,
    query: Query,
    sources: Sequence[Source] | None,
    run: Run,
    inspection: Inspection | None = None,
    in_partitions: bool = False,
    purpose: Purpose = MINING,
) -> DatasetData:
    """`sources`, if given, replace the spec's and start at the working folder.

    Records `in_partitions` stay on the cluster, if the query allows.
    """
    query = at_instant(inspection.prepared(query) if inspection else query, datetime.now(UTC))
    partitions = Partitions(query, run) if in_partitions and can_partition(spec, query, run) else None
    corpus = read_corpus(spec, query, sources, purpose, run, partitions.parts if partitions else None)
    if inspection:
        inspection.inspect(query, corpus)
    run.report("Joining")
    if partitions:
        dataset = partitions.dataset(corpus)
    else:
        dataset = load_records(query, corpus, run) if query.tree else DatasetData(Items.numbered([])[0], (), ())
    if query.conjunctions:
        dataset.patterns = load_patterns(tuple(spec.model.patterns), query, corpus, run)
    edges = {field.name: field.edges for field in dataset.fields}
    resolved = spec.resolved([*map(without_secrets, corpus.sources)], edges, agreed_namespaces(corpus.declarations()))
    dataset.spec = resolved.with_prefixes(used_prefixes(query))
    if sources and not all(isinstance(source, str) for source in sources):
        dataset.held_sources = tuple(sources)
    elif any(map(scheme_of, corpus.sources)):  # a result's spec is not trusted with these
        dataset.held_sources = tuple(corpus.sources)
    paths = [document.path for files in corpus.files.values() for document in files.documents if not document.is_held]
    paths += [str(Path(dtd).absolute()) for dtd in spec.dtd_files()]
    dataset.files = (*paths, str(spec.file)) if spec.file else tuple(paths)
    folders = {"working_folder": str(Path.cwd()), "spec_folder": str(spec.folder.resolve())}
    dataset.provenance = {**folders, "checksum": corpus.checksum()}
    if skipped := corpus.skipped():
        dataset.skipped = skipped
        run.warn(f"skipped {counted(len(skipped), 'bad file')}, such as {next(iter(skipped.values()))}")
    dataset.repairs = tuple(corpus.repairs())
    if dataset.repairs:
        run.notes.append(repair_warning(dataset.repairs))
    dataset.notes = tuple(map(Note, dict.fromkeys(run.notes)))
    run.notes.clear()
    return dataset
