"""Reads every document that a query names, each once, and knows which belong together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from xxhash import xxh3_128_hexdigest

from xarframe.columns.arrays import Ints
from xarframe.columns.packed import PackedColumn
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column
from xarframe.errors import InputError, SpecError, counted
from xarframe.loading.locating import SubtreeLocator
from xarframe.loading.prefixes import report_prefixes
from xarframe.parsing.declarations import Declaration
from xarframe.parsing.repairs import UNDECLARED_PREFIX, Repair
from xarframe.query.model import ColumnRequest, Origin, Query, Variable
from xarframe.query.xpath.syntax import Expr
from xarframe.reading.document_rows import Reading
from xarframe.reading.execution import PartReader, read
from xarframe.reading.outline import Outline
from xarframe.reading.plan import MINING, Purpose, plans_of
from xarframe.runtime.run import Run
from xarframe.sources.discovery import distinct, find_documents, find_targets, from_working_folder, with_dtd
from xarframe.sources.documents import STANDARD_INPUT, Document, Source
from xarframe.sources.types import scheme_of
from xarframe.spec import Spec


@dataclass(frozen=True)
class FileSets:
    """From source document `d`, an origin reaches the documents `members.row(of_source[d])`.

    Once they are read, these numbers count roots, of which one of the `documents` can have many.
    """

    documents: list[Document]
    members: Ragged
    of_source: Ints


@dataclass(frozen=True)
class BadValues:
    """Some `rows`, `among` so many, do not have what is `expected`. `found` has their texts, where they are known."""

    locator: SubtreeLocator
    rows: Ints
    among: int
    expected: str
    found: Column


@dataclass
class Corpus:
    """If `bad_values` is a list, they are added to it and count as absent. Otherwise the first is an error."""

    sources: list[str]
    files: dict[Origin, FileSets]
    readings: dict[Origin, Reading]
    purpose: Purpose = MINING
    bad_values: list[BadValues] | None = None
    _outlines: dict[Origin, Outline] = field(default_factory=dict)

    def size(self, variable: Variable) -> int:
        return self.readings[variable.origin].selected[variable].size

    def column(self, request: ColumnRequest) -> PackedColumn:
        return self.readings[request.variable.origin].selected[request.variable].columns[request]

    def locator(self, variable: Variable, subtrees: Ints | None = None) -> SubtreeLocator:
        return SubtreeLocator(self.readings[variable.origin], variable, subtrees)

    def checksum(self) -> str:
        """Stands for the content of all documents, in their order."""
        return xxh3_128_hexdigest(
            b"".join(reading.checksums.astype("<u8").tobytes() for reading in self.readings.values())
        )

    def declarations(self) -> set[Declaration]:
        return {declaration for reading in self.readings.values() for declaration in reading.facts.declarations}

    def repairs(self) -> list[Repair]:
        """A file that is read for two origins counts once."""
        return list(dict.fromkeys(repair for reading in self.readings.values() for repair in reading.facts.repairs))

    def skipped(self) -> dict[str, str]:
        """Why each document that was left out could not be read."""
        readings = self.readings.values()
        return {reading.documents[number].name: why for reading in readings for number, why in reading.skipped.items()}

    def path_hint(self, expr: Expr, variable: Variable) -> str:
        """What a path that finds nothing in the variable's documents may have meant."""
        reading = self.readings[variable.origin]
        if variable.origin not in self._outlines:
            self._outlines[variable.origin] = Outline(
                [document for number, document in enumerate(reading.documents) if number not in reading.skipped],
                reading.plan.dialect.encoding,
            )
        return self._outlines[variable.origin].hint(expr, variable.lineage())


def read_corpus(
    spec: Spec,
    query: Query,
    sources: Sequence[Source] | None,
    purpose: Purpose,
    run: Run,
    parts: PartReader | None = None,
) -> Corpus:
    variables = query.variables()
    names, documents, home = _find_sources(spec, variables[0], sources, run)
    corpus = Corpus(names, {}, {}, purpose)
    for origin, plan in plans_of(query, purpose).items():
        each = np.arange(len(documents))
        corpus.files[origin] = files = (
            FileSets(documents, Ragged.from_singles(each, len(each)), each)
            if origin in (home, Origin())
            else _file_sets(plan.variables[0], documents, spec.folder, run)
        )
        corpus.readings[origin] = read(plan, with_dtd(files.documents, spec), run, parts)
    _number_by_roots(corpus, home if home in corpus.readings else Origin())
    has_undeclared = any(repair.kind == UNDECLARED_PREFIX for repair in corpus.repairs())
    report_prefixes(query, corpus.declarations(), has_undeclared, purpose, run)
    _require_matches(query, corpus, run)
    _report_documents_without_records(variables[0], corpus, run)
    return corpus


def _number_by_roots(corpus: Corpus, home: Origin) -> None:
    """So that a join stays inside each of the documents that share a file."""
    if not any(len(reading.later_roots) for reading in corpus.readings.values()):
        return
    per_source = np.diff(corpus.readings[home].roots_before_documents()) if home in corpus.readings else 1
    for origin, files in corpus.files.items():
        before = corpus.readings[origin].roots_before_documents()
        each = np.arange(before[-1], dtype=np.int32)
        if origin == home:
            members, of_source = Ragged.from_singles(each, len(each)), each
        else:
            roots = Ragged(before, each, len(each)).take(files.members.values)
            members = Ragged(roots.offsets[files.members.offsets], roots.values, len(each))
            of_source = np.repeat(files.of_source, per_source)
        corpus.files[origin] = FileSets(files.documents, members, of_source)


def _find_sources(
    spec: Spec, first: Variable, given: Sequence[Source] | None, run: Run
) -> tuple[list[str], list[Document], Origin]:
    """The sources as the working folder sees them, their documents, and the origin that they stand for."""
    if given is not None:
        if not given:
            raise SpecError("the list of sources is empty")
        found = [document for source in given for document in find_documents(source, Path(), None, run.note)]
        names = [source if isinstance(source, str) else STANDARD_INPUT for source in given]
        return names, distinct(found), Origin() if spec.model.source else first.origin
    if spec.model.source:
        found = [
            document
            for index, source in enumerate(spec.model.source)
            for document in find_documents(source, spec.folder, spec.places.at("source", index), run.note)
        ]
        names = [
            source if scheme_of(source) else from_working_folder(source, spec.folder) for source in spec.model.source
        ]
        return names, distinct(found), Origin()
    if first.origin.target:
        found = find_targets(first.origin, spec.folder, spec.folder, first.path.place, run.note)
        return [], distinct(found), first.origin
    hint = "Add a line such as `source: shop.xml`, or name the documents after the spec."
    raise SpecError("the spec names no documents", spec.places.at("source"), hint)


def _file_sets(variable: Variable, sources: list[Document], spec_folder: Path, run: Run) -> FileSets:
    numbers: dict[tuple[Path, str], int] = {}
    documents: list[Document] = []
    sets: dict[tuple[int, ...], int] = {}
    set_of_folder: dict[str, int] = {}
    for folder in dict.fromkeys(source.folder for source in sources):
        members = []
        for target in find_targets(variable.origin, Path(folder), spec_folder, variable.path.place, run.note):
            members.append(numbers.setdefault((Path(target.path).resolve(), target.member), len(documents)))
            if members[-1] == len(documents):
                documents.append(target)
        set_of_folder[folder] = sets.setdefault(tuple(dict.fromkeys(members)), len(sets))
    of_source = np.array([set_of_folder[source.folder] for source in sources])
    return FileSets(documents, Ragged.from_lists(sets, len(documents)), of_source)


def _require_matches(query: Query, corpus: Corpus, run: Run) -> None:
    """Rules can be applied as long as there is anything to apply them to."""
    may_be_empty = corpus.purpose.applies_rules and any(map(corpus.size, query.counted()))
    for variable in (variable for variable in query.variables() if not corpus.size(variable)):
        documents = corpus.files[variable.origin].documents
        where = documents[0].name if len(documents) == 1 else f"any of the {len(documents):,} documents"
        problem, hint = f"{variable.path.text} matches nothing in {where}", corpus.path_hint(variable.path, variable)
        if not may_be_empty:
            raise InputError(problem, variable.path.place, hint)
        run.warn(f"{problem}. {hint}")


def _report_documents_without_records(first: Variable, corpus: Corpus, run: Run) -> None:
    reading = corpus.readings[first.origin]
    empty = np.flatnonzero((np.diff(reading.rows_before_documents(first)) == 0) & (np.diff(reading.pieces) > 0))
    if len(empty):
        names = ", ".join(reading.documents[document].name for document in empty[:3])
        run.note(f"no {first.path.text} in {counted(len(empty), 'document')}: {names}{', ...' * (len(empty) > 3)}")
