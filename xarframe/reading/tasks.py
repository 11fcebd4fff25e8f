"""Shares the reading out in tasks. A task is some small documents, or some pieces of a large one."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

from xarframe.columns.arrays import Ints
from xarframe.errors import InputError, LimitError, XarframeError
from xarframe.parsing.pieces import Piece
from xarframe.parsing.repairs import refusal
from xarframe.parsing.unread_dtds import GapFinder
from xarframe.query.model import Variable
from xarframe.reading.addresses import Stretch, find_addresses
from xarframe.reading.batches import in_batches
from xarframe.reading.extraction import Extractor
from xarframe.reading.facts import Facts
from xarframe.reading.plan import Plan
from xarframe.reading.ranges import find_ranges
from xarframe.reading.variable_rows import Selected
from xarframe.runtime import budget
from xarframe.runtime.run import Limits, Run
from xarframe.sources.documents import Document
from xarframe.sources.prefetching import prefetched

_BYTES_TO_OPEN_A_FILE = 2000  # what opening costs, in bytes that could be parsed in that time
_per_thread = threading.local()
_opening = threading.Lock()


class Task(NamedTuple):
    """Documents from number `first` on. With `pieces`, only those of the one document.

    A failure in cutting travels as a task, so that errors come in the order of the documents.
    """

    first: int
    documents: Sequence[Document]
    pieces: Iterable[Piece] | None = None
    failure: XarframeError | None = None


class Part(NamedTuple):
    """What a task found: the rows of some documents from number `first` on, or why that one was skipped."""

    first: int
    piece_counts: list[int]
    checksums: list[int]
    rows: list[dict[Variable, Selected]]
    stretches: list[dict[Variable, Stretch]]
    facts: list[tuple[int, Facts]]  # with the number of the document, or of the first of several
    later_roots: list[int]  # the pieces that begin a further document in a file
    failure: str = ""


@dataclass(frozen=True)
class Worker:
    plan: Plan
    limits: Limits
    skips_bad_files: bool
    stop: Ints
    at_once: int  # how many tasks share the memory
    is_strict: bool = False
    keeps_facts_apart: bool = False  # by document, for the cache

    def __call__(self, task: Task) -> list[Part]:
        try:
            return [self._read(task)]
        except (InputError, LimitError) as error:
            if not self.skips_bad_files or isinstance(error, budget.OverspentError):
                raise
            if len(task.documents) == 1:
                return [Part(task.first, [], [], [], [], [], [], str(error).partition("\n")[0])]
        half = len(task.documents) // 2
        return self(Task(task.first, task.documents[:half])) + self(Task(task.first + half, task.documents[half:]))

    def _read(self, task: Task) -> Part:
        if task.failure:
            raise task.failure
        if getattr(_per_thread, "name", None) != self.plan.name:
            _per_thread.extractor = Extractor(self.plan)
            _per_thread.cutter = self.plan.cutter(Run(1, Limits(memory=self.limits.memory)))
            _per_thread.gap_finder = GapFinder(self.plan.reach.attributes)
            _per_thread.name = self.plan.name
        counts, checksums = [0] * len(task.documents), [0] * len(task.documents)
        part, extractor = Part(task.first, counts, checksums, [], [], [], []), _per_thread.extractor

        is_remote = not task.pieces and task.documents[0].is_remote

        def pieces() -> Iterator[Piece]:
            total = 0
            for index, document in enumerate(prefetched(task.documents) if is_remote else task.documents):
                for piece in task.pieces or _per_thread.cutter.pieces(document):
                    if piece.document.ordinal and not piece.reopened:
                        part.later_roots.append(total)
                    total += 1
                    counts[index] += 1
                    checksums[index] = piece.checksum
                    yield piece

        batches = in_batches(pieces(), self.plan.strategy.task_bytes)
        if not task.pieces and not task.documents[0].is_packed and not is_remote:
            batches = _in_turns(batches)
        for batch in batches:
            with budget.limited(Run(self.at_once, self.limits), batch[0].document.name):
                rows = extractor.read(batch, self.stop)
            part.rows.append(rows)
            for number, facts in self._facts(task, batch):
                if self.is_strict and facts.repairs:
                    raise refusal(facts.repairs[0])
                part.facts.append((number, facts))
            part.stretches.append(
                {variable: find_addresses(batch, variable, rows[variable], extractor) for variable in self.plan.located}
            )
        return part

    def _facts(self, task: Task, batch: list[Piece]) -> Iterator[tuple[int, Facts]]:
        if not self.keeps_facts_apart:
            yield task.first, Facts.of(batch, _per_thread.gap_finder)
            return
        numbers = {
            (document.path, document.member): number for number, document in enumerate(task.documents, task.first)
        }
        for key, pieces in groupby(batch, lambda piece: (piece.document.path, piece.document.member)):
            yield numbers[key], Facts.of([*pieces], GapFinder(self.plan.reach.attributes))


def _in_turns(batches: Iterator[list[Piece]]) -> Iterator[list[Piece]]:
    """One thread opens files while the others parse. Two would spend their time passing the GIL back and forth."""
    while True:
        with _opening:
            batch = next(batches, None)
        if batch is None:
            return
        yield batch


def make_tasks(documents: Sequence[Document], plan: Plan, run: Run) -> Iterator[Task]:
    """Large documents are cut here, as the tasks are needed, or else on the cluster. Workers open the small ones."""
    total, done = sum(document.size for document in documents) or 1, 0
    cutter, task_bytes = plan.cutter(run), plan.strategy.task_bytes
    first = size = 0

    def is_cut_by_a_worker(document: Document) -> bool:
        return (
            bool(run.client) and document.unpacked_size() > task_bytes and not (document.is_spooled or document.is_held)
        )

    large = filter(is_cut_by_a_worker, documents)
    found_ranges = run.map(partial(find_ranges, plan, run.limits, run.stop), large, "", portable=True)
    for number, document in enumerate(documents):
        unpacked_size = document.unpacked_size()
        is_large = unpacked_size > task_bytes or (document.is_spooled and bool(run.client))
        if first < number and (is_large or size >= task_bytes):
            run.report("Reading", done / total)
            yield Task(first, documents[first:number])
            first, size = number, 0
        if is_large and is_cut_by_a_worker(document):
            batches_found, notes = next(found_ranges)
            run.notes += notes
            for index, ranges in enumerate(batches_found or [None]):
                run.report("Reading", (done + document.size * index / max(len(batches_found), 1)) / total)
                yield Task(number, [document], ranges)
            first = number + 1
        elif is_large:
            batches = in_batches(cutter.pieces(document), task_bytes)
            yield from _cut_into_tasks(number, document, batches, run, done, total)
            first = number + 1
        else:
            size += unpacked_size + _BYTES_TO_OPEN_A_FILE
        done += document.size
    if first < len(documents):
        yield Task(first, documents[first:])


def _cut_into_tasks(
    number: int, document: Document, batches: Iterable[list[Piece]], run: Run, before: int, total: int
) -> Iterator[Task]:
    """The tasks of one large document. Progress goes on from `before` of `total` bytes."""
    done, named = 0, [document.without_content()]  # the pieces are all that must travel
    try:
        for batch in batches:
            done += sum(len(piece.data) for piece in batch)
            share = (before + min(done, document.size)) / total
            run.report("Reading", None if document.is_packed else share)
            yield Task(number, named, batch)
    except InputError as error:
        yield Task(number, named, failure=error)
