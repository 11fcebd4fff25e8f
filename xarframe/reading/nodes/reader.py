"""Runs some work on every batch of nodes in some documents, on all cores or on a cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from xarframe.columns.arrays import Ints
from xarframe.errors import InputError, LimitError, SpecError, counted
from xarframe.parsing.pieces import Piece, repairs_in
from xarframe.parsing.repairs import Repair, RepairTally, refusal, repair_warning
from xarframe.query.model import ColumnRequest, Dialect, Variable
from xarframe.reading.batches import in_batches
from xarframe.reading.nodes.batch import Batch, Routes
from xarframe.reading.nodes.lister import Lister
from xarframe.reading.nodes.queries import Expression, Selector
from xarframe.reading.nodes.table import NodeTable, Open
from xarframe.reading.plan import Plan
from xarframe.reading.strategy import Strategy
from xarframe.reading.tasks import Task, make_tasks
from xarframe.runtime import budget
from xarframe.runtime.run import Limits, Run
from xarframe.sources.discovery import distinct, find_documents, with_dtd
from xarframe.sources.forms import Sources, listed
from xarframe.sources.prefetching import prefetched
from xarframe.spec import Spec

Answer = TypeVar("Answer")
Number = tuple[int, int]

_per_thread = threading.local()


class _Order(NamedTuple):
    """A task, and for the batches of it that are wanted, what the work gets and what came before them."""

    number: int
    task: Task
    wanted: Mapping[Number, tuple[Any, Sequence[Open]]] | None


class _Done(NamedTuple):
    number: Number
    answer: Any
    reopened: list[int]
    left_open: list[Open]
    repairs: list[Repair]


@dataclass(frozen=True)
class _Worker:
    work: Callable[[Batch, Any], Any]
    plan: Plan
    share: float
    limits: Limits
    skips_bad_files: bool
    is_strict: bool
    stop: Ints

    def __call__(self, order: _Order) -> tuple[list[_Done], dict[int, str]]:
        """What the work gave, or else why some documents, by their numbers, cannot be read."""
        try:
            return list(self._run(order)), {}
        except (InputError, LimitError) as error:
            if not self.skips_bad_files or isinstance(error, budget.OverspentError):
                raise
            first, documents = order.task[:2]
            if len(documents) == 1:
                return [], {first: str(error).partition("\n")[0]}
            half = len(documents) // 2
            halves = Task(first, documents[:half]), Task(first + half, documents[half:])
            if not (bad := {n: why for task in halves for n, why in self(_Order(0, task, order.wanted))[1].items()}):
                raise
            return [], bad

    def _run(self, order: _Order) -> Iterator[_Done]:
        task, plan = order.task, self.plan
        if task.failure:
            raise task.failure
        if getattr(_per_thread, "name", None) != plan.name:
            _per_thread.lister, _per_thread.routes = Lister(plan.dialect, plan.strategy.effort), Routes(plan.dialect)
            _per_thread.cutter = plan.cutter(Run(1, Limits(memory=self.limits.memory)))
            _per_thread.name = plan.name
        documents = prefetched(task.documents) if not task.pieces and task.documents[0].is_remote else task.documents
        pieces = task.pieces or (piece for document in documents for piece in _per_thread.cutter.pieces(document))
        for index, batch in enumerate(in_batches(pieces, plan.strategy.task_bytes)):
            number = (order.number, index)
            if order.wanted is None or number in order.wanted:
                chosen: Sequence[Piece] = batch[: max(1, round(len(batch) * self.share))]
                listing, data = _per_thread.lister.listing(chosen)
                table = NodeTable(listing, data, chosen, plan.dialect)
                if (repairs := repairs_in(chosen)) and self.is_strict:
                    raise refusal(repairs[0])
                given, table.earlier = order.wanted[number] if order.wanted else (None, ())
                with budget.limited(Run(1, self.limits), batch[0].document.name):
                    answer = self.work(Batch(number, table, _per_thread.routes, self.stop), given)
                yield _Done(number, answer, table.reopened.tolist(), table.open_ends(), repairs)


def _without_given(work: Callable[[Batch], Answer], batch: Batch, _given: None) -> Answer:
    return work(batch)


class NodeReader:
    """Some documents, to be read once or several times. `spec` gives their encoding, DTD, namespaces and decimals."""

    def __init__(self, sources: Sources, spec: Spec, run: Run) -> None:
        named = [(source, Path()) for source in listed(sources) or ()]
        if not (named := named if sources is not None else [(source, spec.folder) for source in spec.model.source]):
            raise SpecError("there are no documents to read", hint="Name files, folders or globs.")
        found = (document for source, folder in named for document in find_documents(source, folder, None, run.note))
        self.documents = with_dtd(distinct(found), spec)
        self.skipped: dict[str, str] = {}
        self.repairs: list[Repair] = []  # the flaws that were read past, once all has been read
        self._run, self._dtds = run, spec.dtd_files()
        self.read_as(spec)
        self._earlier: dict[Number, list[Open]] = {}
        self._origins: dict[tuple[Number, int], tuple[Number, int]] = {}

    @property
    def files(self) -> list[str]:
        return [*(document.path for document in self.documents if not document.is_held), *self._dtds]

    @property
    def size(self) -> int:
        """About how many bytes of XML there are."""
        return sum(document.unpacked_size() for document in self.documents)

    def read_as(self, spec: Spec) -> None:
        """From now on, take the encoding, the namespaces and the decimal separator from this spec."""
        self._dialect = Dialect(spec.model.encoding, spec.model.decimal, tuple(spec.model.namespaces.items()))
        self.keep_whole(())

    def keep_whole(self, needed: Iterable[Selector | Expression]) -> None:
        """From now on, cut no document inside what these select or read. The batches get new numbers."""
        variables, requests = dict[Variable, None](), dict[ColumnRequest, None]()
        for one in needed:
            selector = one if isinstance(one, Selector) else one.selector
            is_in_tags = selector.is_plain and selector.steps[-1:] and selector.steps[-1].axis == "attribute"
            if is_in_tags and (isinstance(one, Selector) or (one.is_condition and one.on_own_value)):
                continue
            variables[selector.variable] = None
            requests |= {one.request: None} if isinstance(one, Expression) else {}
        strategy = Strategy.current()  # work on all paths has a cost for each batch, so they are large
        strategy = replace(strategy, task_bytes=2 * strategy.task_bytes, stitching=False)
        self._plan = Plan(tuple(variables), tuple(requests), self._dialect, strategy=strategy)

    def map(self, work: Callable[[Batch], Answer], share: float = 1) -> dict[Number, Answer]:
        """What the work gives for each batch, by their numbers. With a `share`, it gets only the start of each."""
        self._earlier, self._origins = {}, {}
        answers, chain, origins = {}, list[Open](), list[tuple[Number, int]]()
        for number, answer, reopened, left_open, _ in self._each(partial(_without_given, work), share, None):
            answers[number], self._earlier[number] = answer, chain
            self._origins |= {(number, node): origin for node, origin in zip(reopened, origins, strict=False)}
            before = dict(zip(reopened, chain, strict=False))
            chain = [
                Open(own.node, old.line, old.children + own.children) if (old := before.get(own.node)) else own
                for own in left_open
            ]
            origins = [self.origin(number, own.node) for own in left_open]
        return answers

    def revisit(self, work: Callable[[Batch, Any], Answer], given: Mapping[Number, Any]) -> dict[Number, Answer]:
        """After `map`, run more work on some of its batches. Now their tables know lines and positions across cuts."""
        wanted: dict[int, dict[Number, Any]] = {}
        for number, own in given.items():
            wanted.setdefault(number[0], {})[number] = own, self._earlier[number]
        return {done.number: done.answer for done in self._each(work, 1, wanted)} if wanted else {}

    def origin(self, number: Number, node: int) -> tuple[Number, int]:
        """After `map`, the batch in which a node began, and its number there."""
        return self._origins.get((number, node), (number, node))

    def _each(self, work: Callable[[Batch, Any], Any], share: float, wanted: Mapping[int, Any] | None) -> list[_Done]:
        run = self._run
        worker = _Worker(
            work, self._plan, share, run.limits, run.skip_bad_files and wanted is None, run.strict, run.stop
        )

        def orders() -> Iterator[_Order]:
            for number, task in enumerate(make_tasks(self.documents, self._plan, run)):
                if wanted is None or number in wanted:
                    yield _Order(number, task, wanted[number] if wanted else None)
                if wanted and number == max(wanted):
                    return

        done, bad = list[_Done](), dict[int, str]()
        for own, failures in run.map(worker, orders(), "", portable=True):
            done += own
            bad = failures | bad
        if not bad:
            repairs = [*RepairTally(repair for own in done for repair in own.repairs)]
            if repairs and wanted is None and share == 1 and not self.repairs:
                self.repairs = repairs
                run.notes.append(repair_warning(repairs))
            return done
        # A part of a bad document may have been read already, so the others are read again.
        self.skipped |= {self.documents[number].name: why for number, why in sorted(bad.items())}
        self.documents = [document for number, document in enumerate(self.documents) if number not in bad]
        if not self.documents:
            raise InputError(f"no document can be read. {bad[0]}")
        run.warn(f"skipped {counted(len(bad), 'bad file')}, such as {bad[min(bad)]}")
        return self._each(work, share, wanted)
