"""Reads some variables from a list of documents, on all cores."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import offsets_of
from xarframe.errors import BadFileError, InputError, Place
from xarframe.expressions.clock import reads_clock
from xarframe.expressions.failures import NotFastError
from xarframe.parsing.unread_dtds import warnings
from xarframe.query.model import Variable
from xarframe.reading.addresses import stitched
from xarframe.reading.cache import Cache
from xarframe.reading.document_rows import Reading
from xarframe.reading.facts import Facts
from xarframe.reading.plan import Plan
from xarframe.reading.strategy import TASK_BYTES
from xarframe.reading.tasks import Part, Task, Worker, make_tasks
from xarframe.reading.variable_rows import Selected
from xarframe.runtime import budget
from xarframe.runtime.run import Run
from xarframe.sources.documents import CHANGED, Document

# A task that lxml does alone takes a small part of this. A slower one spends its time in Python,
# where threads only take turns.
SLOW_TASK_SECONDS = 0.4
_TASKS_TO_REPAY_PROCESSES = 4
_BYTES_WHEN_LOADED_PER_BYTE = 3
_WORTH_RELEASING_BYTES = 10_000_000

PartReader = Callable[[Plan, Sequence[Document], Run], Iterable[Part]]


def read(plan: Plan, documents: Sequence[Document], run: Run, parts: PartReader | None = None) -> Reading:
    def read_anew(some: Sequence[Document]) -> Reading:
        return reading_of(plan, some, (parts or _parts)(plan, some, run), run)

    if run.cache is not None and any(map(reads_clock, plan.expressions())):
        run.note("the cache is not used, as the query reads the clock")
    try:
        if run.cache is None or any(map(reads_clock, plan.expressions())):
            reading = read_anew(documents)
        else:
            reading = Cache(run.cache, plan, documents, run).reading(read_anew)
    except BadFileError as error:
        raise error.among(len(documents)) from error.__cause__
    if len(reading.skipped) == len(documents):
        raise InputError(f"no document can be read. {reading.skipped[0]}")
    for warning in warnings(reading.facts.gaps):
        run.warn(warning)
    try:
        with budget.limited(replace(run, jobs=1), documents[0].name):
            return reading.completed()
    except NotFastError:
        return read(plan.without_stitching(), documents, run)


def read_again(earlier: Reading, variable: Variable, plan: Plan, run: Run) -> Reading:
    """More about a variable's rows, from the documents that have any."""
    numbers = np.flatnonzero(np.diff(earlier.rows_before_documents(variable)))
    documents = [earlier.documents[number] for number in numbers.tolist()]
    again = read(plan, documents, replace(run, skip_bad_files=False, cache=None if plan.located else run.cache))
    for number in np.flatnonzero(again.checksums != earlier.checksums[numbers]):
        raise InputError(CHANGED, Place(documents[number].name))
    return again


def reading_of(plan: Plan, documents: Sequence[Document], found: Iterable[Part], run: Run) -> Reading:
    parts, size = [], 0
    for part in found:
        parts.append(part)
        size += sum(row.nbytes for rows in part.rows for row in rows.values())
        advice = "Read fewer fields, and leave out those with long or unique values."
        run.check_memory(size * _BYTES_WHEN_LOADED_PER_BYTE, "the values read so far", advice)
    skipped = {part.first: part.failure for part in reversed(parts) if part.failure}
    parts = [part for part in parts if part.first not in skipped]
    piece_counts, checksums = np.zeros(len(documents), np.int64), np.zeros(len(documents), np.uint64)
    later_roots, facts, before = list[int](), dict[int, list[Facts]](), 0
    for part in parts:
        later_roots += [before + piece for piece in part.later_roots]
        before += sum(part.piece_counts)
        for number, own in part.facts:
            facts.setdefault(number, []).append(own)
        piece_counts[part.first :][: len(part.piece_counts)] += part.piece_counts
        checksums[part.first :][: len(part.checksums)] = part.checksums
    rows, stretches = (
        [row for part in parts for row in part.rows],
        [stretch for part in parts for stretch in part.stretches],
    )
    addresses = {
        variable: stitched([stretch.pop(variable) for stretch in stretches]) for variable in plan.located if rows
    }
    selected = {variable: Selected.stacked([row.pop(variable) for row in rows]) for variable in plan.variables if rows}
    if size > _WORTH_RELEASING_BYTES:  # the parts lay in the workers' heaps, where later stages cannot reuse them
        pa.system_memory_pool().release_unused()
    united = {number: Facts.united(some) if len(some) > 1 else some[0] for number, some in facts.items()}
    pieces, skipped, roots = offsets_of(piece_counts), dict(sorted(skipped.items())), np.array(later_roots, np.int64)
    return Reading(plan, documents, pieces, checksums, selected, skipped, united, roots, addresses)


def _parts(plan: Plan, documents: Sequence[Document], run: Run) -> Iterator[Part]:
    """The first tasks show whether the rest are better done in processes than on threads."""
    size, tasks = sum(map(Document.unpacked_size, documents)), make_tasks(documents, plan, run)
    at_once = 1 if run.client else min(run.jobs, size // TASK_BYTES + 1)
    worker = Worker(plan, run.limits, run.skip_bad_files, run.stop, at_once, run.strict, run.cache is not None)
    is_slow = False
    if (
        run.jobs > 1
        and not run.client
        and not plan.needs_no_python()
        and size > (run.jobs + _TASKS_TO_REPAY_PROCESSES) * TASK_BYTES
    ):

        def timed(task: Task) -> tuple[list[Part], float]:
            start = time.thread_time()
            return worker(task), time.thread_time() - start

        for parts, seconds in run.map(timed, islice(tasks, run.jobs), ""):
            is_slow = seconds > SLOW_TASK_SECONDS
            yield from parts
    for parts in run.map(worker, tasks, "", portable=True, holds_gil=is_slow):
        yield from parts
