"""`xarframe.profile`"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from xarframe.api.outputs import output_file, output_path
from xarframe.errors import InputError, Note, SpecError, counted, printable, without_secrets
from xarframe.hookspecs import Miner
from xarframe.parsing.repairs import UNDECLARED, repair_warning
from xarframe.profiling.census.model import Census
from xarframe.profiling.census.survey import survey
from xarframe.profiling.draft.draft import Draft, make_draft
from xarframe.profiling.draft.spec_text import JOINED, choices, spec_data, spec_lines
from xarframe.profiling.draft.structure import PathRow, path_rows
from xarframe.registry import registry
from xarframe.runtime.paths import relative_path
from xarframe.runtime.run import Run
from xarframe.sources.discovery import distinct, find_documents
from xarframe.sources.documents import Document, Source
from xarframe.sources.types import scheme_of
from xarframe.writers.display.grid import GridColumn, grid_lines

_MOST_NAMED = 20
_EXAMPLE_WIDTH = 50
_PATHS_IN_AN_ERROR = 40


@dataclass(frozen=True)
class Profile:
    """What is in some documents, and a spec for them. Without one, `why_no_spec` says why."""

    _census: Census
    _sources: list[Source]
    _documents: list[Document]
    _encoding: str | None
    notes: list[str]

    @staticmethod
    def of(sources: Sequence[Source], encoding: str | None, run: Run, may_sample: bool = False) -> "Profile":
        if not sources:
            raise SpecError("there is no source to profile")
        notes: list[str] = []
        found = [find_documents(source, Path(), None, notes.append) for source in sources]
        documents = distinct(document for source_documents in found for document in source_documents)
        census = survey(documents, encoding, run, may_sample)
        read = {document for path_documents in census.documents.values() for document in path_documents}
        notes += [Note.warning(f"skipped {document.name}") for document in documents if document not in read]
        if repairs := [*census.repairs]:
            notes.append(repair_warning(repairs))
        if census.top.is_sampled:
            notes.append("the draft and its counts come from a sample of the documents; all records are mined")
        if census.unlisted:
            notes.append("the documents have too many different paths, or too deep ones, to list them all")
        return Profile(census, list(sources), documents, encoding, notes)

    @cached_property
    def paths(self) -> list[PathRow]:
        return list(path_rows(self._census.top))

    @property
    def why_no_spec(self) -> str:
        return self._outcome if isinstance(self._outcome, str) else ""

    @property
    def choices(self) -> list[str]:
        """What the draft chose, and why."""
        return [*choices(self._draft), *self._choice_of_miner()]

    def remarks(self, with_fields: bool) -> list[str]:
        """The notes of a run on the draft."""
        *records, _fields = choices(self._draft)
        advice = "to change these choices, save the draft: xarframe profile SOURCE... -o SPEC"
        repairs = [*self._census.repairs]  # reading tells of those again
        notes = [note for note in self.notes if not (repairs and note == repair_warning(repairs))]
        chosen = self.choices if with_fields else records
        return [*notes, *(choice for choice in chosen if not choice.startswith(JOINED)), advice]  # and of each join

    @property
    def spec(self) -> dict[str, Any]:
        """The draft, for `mine` and `load`."""
        records = self._draft.records.count
        mine = {miner.name: dict(miner.draft_options(records)) for miner in self._miners if miner.draft_options}
        encoding = {"encoding": self._encoding} if self._encoding else {}
        declared = {prefix: uri for prefix, uri in self._census.namespaces.items() if not uri.startswith(UNDECLARED)}
        query = spec_data(self._draft, declared)
        names = self._record_sources()
        return {**({"source": names} if names else {}), **encoding, **query, "mine": mine}

    def spec_text(self, folder: str | os.PathLike[str] = ".") -> str:
        """The draft in YAML with its reasons, for a file in `folder`."""
        spec = self.spec
        is_piped = any(document.is_spooled and not scheme_of(document.name) for document in self._documents)
        if "source" in spec:
            spec["source"] = ["-"] if is_piped else [_seen_from(Path(folder), source) for source in spec["source"]]
        return "".join(f"{line}\n" for line in spec_lines(self._draft, spec))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the draft to a file."""
        file = output_path(path)
        text = self.spec_text(file.parent)
        with output_file(file, (document.path for document in self._documents)) as stream:
            stream.write(text.encode())

    def lines(self, most: int | None = None) -> Iterator[str]:
        """The paths as a tree. With `most`, the rarest are left out."""
        rows = self.paths
        ranked = sorted(range(len(rows)), key=lambda index: (-self._weights[index], index))
        rows = [rows[index] for index in sorted(ranked[:most])]
        yield f"{counted(sum(map(len, self._census.documents.values())), 'document')}, {counted(len(ranked), 'path')}"
        yield ""
        columns = [
            GridColumn("path", [printable("  " * row.depth + row.step) for row in rows], False),
            GridColumn("count", [f"{row.occurrences:,}" for row in rows], True),
            GridColumn("coverage", [f"{row.coverage:.0%}" if row.coverage >= 0.01 else "<1%" for row in rows], True),
            GridColumn(
                "distinct",
                [f"{'~' * (not row.is_exact)}{row.distinct:,}" if row.distinct else "" for row in rows],
                True,
            ),
            GridColumn("kind", [row.kind for row in rows], False),
            GridColumn("examples", [_abridged(" | ".join(row.examples)) for row in rows], False),
        ]
        yield from grid_lines(columns, None)
        if len(rows) < len(ranked):
            yield f"... and {counted(len(ranked) - len(rows), 'rarer path')}"

    def __repr__(self) -> str:
        return "\n".join([*self.lines(), "", self.why_no_spec or self.spec_text().rstrip()])

    @property
    def _miners(self) -> list[Miner[Any]]:
        """A miner that reads tables counts the items of one row. The first is the one that runs."""
        miners = (miner for miner in registry().miners.values() if miner.draft_options)
        return sorted(miners, key=lambda miner: (miner.view == "tables") != self._draft.prefers_rows)

    def _choice_of_miner(self) -> Iterator[str]:
        draft, names = self._draft, {miner.view == "tables": miner.name for miner in reversed(self._miners)}
        if draft.rows and len(names) == 2:
            row = " and one ".join(draft.variables[rows.join or rows] for rows in draft.rows)
            meanings = {True: f"in one {row}", False: "anywhere in a record"}
            first, other = draft.prefers_rows, not draft.prefers_rows
            yield f"{names[first]} finds what goes together {meanings[first]}, --miner {names[other]} {meanings[other]}"

    @cached_property
    def _weights(self) -> list[int]:
        """An element weighs as much as the most frequent path below it, so that the tree stays whole."""
        weights, heaviest = [], dict[int, int]()
        for row in reversed(self.paths):
            weights.append(max(row.occurrences, heaviest.pop(row.depth + 1, 0)))
            heaviest[row.depth] = max(weights[-1], heaviest.get(row.depth, 0))
        return weights[::-1]

    @cached_property
    def _outcome(self) -> Draft | str:
        return make_draft(self._census)

    @property
    def _draft(self) -> Draft:
        if isinstance(self._outcome, str):
            raise InputError(f"{self._outcome}.", hint="\n".join(["", *self.lines(_PATHS_IN_AN_ERROR)]))
        return self._outcome

    def _record_sources(self) -> list[str]:
        """The sources as given, unless only a few of their documents hold records, or a pipe has been used up.

        Documents in memory have no name that a spec could hold, so a draft for any of those names no source.
        """
        names = [source for source in self._sources if isinstance(source, str)]
        if len(names) < len(self._sources):
            return []
        roots = dict.fromkeys(node.lineage()[0] for node in self._draft.records.nodes)
        own = dict.fromkeys(document for root in roots for document in self._census.documents[root])
        are_few = len(roots) < len(self._census.documents) and len(own) <= _MOST_NAMED
        if any(map(scheme_of, names)):
            return names
        if any(document.is_spooled for document in own) or (are_few and not any(document.member for document in own)):
            return [*dict.fromkeys(document.path if document.is_spooled else document.name for document in own)]
        return names


def _seen_from(folder: Path, source: str) -> str:
    if scheme_of(source) or Path(source).expanduser().is_absolute():
        return without_secrets(source)
    return re.sub(r"^\./", "", str(Path(relative_path(Path.cwd(), folder.resolve()), source)))


def _abridged(text: str) -> str:
    return printable(text if len(text) <= _EXAMPLE_WIDTH else f"{text[: _EXAMPLE_WIDTH - 3]}...")
