"""The services that a job gets: parallel map, progress, cancellation, limits and notes."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, TypeVar

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.errors import LimitError, Note, SpecError, counted
from xarframe.runtime.workers import Cluster, Held, Needing, Processes, Threads, Workers, connect

Task = TypeVar("Task")
Answer = TypeVar("Answer")
Progress = Callable[[str, float | None], None]

_POLL_SECONDS = 0.1
_TASKS_AHEAD_PER_JOB = 2
_SURELY_AVAILABLE_BYTES = 100_000_000
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True)
class Limits:
    """Work that would pass a limit fails with `LimitError`; a result is never cut short."""

    rows: int = 50_000_000
    memory: int | None = None
    seconds: float | None = None

    @cached_property
    def bytes(self) -> int:
        """The memory limit: `memory`, or three quarters of the machine's or the container's memory."""
        if self.memory is not None:
            return self.memory
        import psutil

        allowed = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
        total = psutil.virtual_memory().total
        return min(total, int(allowed) if allowed.isdigit() else total) * 3 // 4


class RunOptions(TypedDict, total=False):
    """How to run, as keywords of `load` and `mine`. None of them changes a result, but for skipped files."""

    jobs: int | None  # workers; by default one per core
    limits: Limits | None
    progress: Progress | None  # called with the current step, and the share of it that is done or None
    cache: str | os.PathLike[str] | None  # a folder that keeps what was read
    skip_bad_files: bool  # leave out the documents that cannot be read, and list them in the result
    strict: bool  # refuse XML that is not well-formed, even where it has only one sensible reading
    scheduler: Any  # the address of a Dask scheduler, or a distributed.Client


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(NamedTuple):
    """The user's jobs and limits. They are in force for all that a run calls, however deep, in its own thread."""

    jobs: int | None = None
    limits: Limits = Limits()

    @staticmethod
    def current() -> "Settings":
        return _in_force.get(Settings())

    @contextmanager
    def in_force(self) -> Iterator[None]:
        token = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(token)


_in_force = ContextVar[Settings]("settings")


@dataclass
class Run:
    """One job's workers, limits and messages."""

    jobs: int = field(default_factory=_usable_cores)
    limits: Limits = field(default_factory=Limits)
    progress: Progress | None = None
    cache: Path | None = None
    skip_bad_files: bool = False
    client: Any = None
    strict: bool = False
    notes: list[str] = field(default_factory=list, init=False)
    stop: Ints = field(default_factory=lambda: np.zeros(1, np.int64), init=False)
    _started: float = field(default_factory=time.monotonic, init=False)

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise SpecError(f"jobs must be at least 1, not {self.jobs}")

    @staticmethod
    @contextmanager
    def started(options: RunOptions) -> Iterator["Run"]:
        """A run for the length of a `with`, connected to the scheduler if one is named."""
        jobs, cache, scheduler = options.get("jobs"), options.get("cache"), options.get("scheduler")
        client = None if scheduler is None else connect(scheduler)
        try:
            run = Run(
                jobs if jobs is not None else sum(client.nthreads().values()) if client else _usable_cores(),
                options.get("limits") or Limits(),
                options.get("progress"),
                None if cache is None else Path(cache),
                options.get("skip_bad_files", False),
                client,
                options.get("strict", False),
            )
            with Settings(jobs, run.limits).in_force():
                yield run
        finally:
            if client and client is not scheduler:
                client.close()

    @staticmethod
    def inherited() -> "Run":
        """A run for a step that is not handed one, with the settings in force."""
        jobs, limits = Settings.current()
        return Run(jobs or _usable_cores(), limits)

    def note(self, message: str) -> None:
        """Tell the user something about this run. Notes are kept in the result."""
        self.notes.append(Note(message))

    def warn(self, message: str) -> None:
        """A note that the result may not be what the user meant. It shows under `--quiet` too."""
        self.notes.append(Note.warning(message))

    def map(
        self,
        work: Callable[[Task], Answer],
        tasks: Iterable[Task],
        label: str = "Mining",
        *,
        portable: bool = False,
        holds_gil: bool = False,
    ) -> Iterator[Answer]:
        """`work(task)` for each task, in order. Leaving early raises the flag `stop`.

        Work runs on threads. If it is `portable` (it pickles, and only returns its answer), it runs on
        the cluster if there is one, or else in processes if it `holds_gil`.
        """
        total = len(tasks) if isinstance(tasks, Sized) else 0
        ahead = total or self.jobs * _TASKS_AHEAD_PER_JOB
        pending: deque[Any] = deque()
        workers: Workers
        if portable and self.client:
            workers = Cluster(work, self.client, self.stop)
        elif portable and holds_gil:
            workers = Processes(work, self.jobs, self.stop)
        else:
            workers = Threads(work, self.jobs, are_kept=bool(total))
        try:
            for task in tasks:
                if len(pending) >= ahead:
                    yield self._await(workers, pending, label, total)
                pending.append(workers.submit(task))
            while pending:
                yield self._await(workers, pending, label, total)
        finally:
            if pending:
                # Tasks that still run hold the old flag; later work gets a new one.
                self.stop[0] = 1
                self.stop = np.zeros(1, np.int64)
            workers.close(list(pending))

    def holder(self, work: Callable[..., Any]) -> Callable[[Any], Held]:
        """A function that starts `work` for a task on the cluster, where the answer stays."""
        return Cluster(work, self.client, self.stop).hold

    def map_held(self, work: Callable[..., Answer], tasks: Iterable[Needing], label: str = "") -> Iterator[Answer]:
        """As `map`, for work on what the cluster holds."""
        return self.map(work, tasks, label, portable=True)

    def call(self, work: Callable[[], Answer], label: str = "Mining") -> Answer:
        """Run one long task so that Ctrl-C and the time limit can end it."""
        (answer,) = self.map(lambda task: task(), [work], label)
        return answer

    def report(self, label: str, fraction: float | None = None) -> None:
        """Show progress, and fail if time is up."""
        seconds = self.limits.seconds
        if seconds is not None and time.monotonic() - self._started > seconds:
            raise LimitError(
                f"the work takes longer than the limit of {seconds:g} s",
                hint="Ask for less, or raise the limit with --max-seconds.",
            )
        if self.progress and label:
            self.progress(label, fraction)

    def check_rows(self, count: int, noun: str, advice: str) -> None:
        """Fail if a table of `count` rows would pass the row limit."""
        if count > self.limits.rows:
            most = self.limits.rows
            raise LimitError(
                f"there {'is' if most == 1 else 'are'} more than {counted(most, noun.removesuffix('s'))}",
                hint=f"{advice}\nIf you do want them all, raise the limit with --max-rows.",
            )

    def check_memory(self, size: float, purpose: str, advice: str) -> None:
        """Fail if `size` bytes would pass the memory limit."""
        if (self.limits.memory is not None or size > _SURELY_AVAILABLE_BYTES) and size > self.limits.bytes:
            raise LimitError(
                f"{purpose} would take {size / 1e6:,.0f} MB; the limit is {self.limits.bytes / 1e6:,.0f} MB",
                hint=f"{advice}\nIf the machine has the memory, raise the limit with --max-memory.",
            )

    def _await(self, workers: Workers, pending: deque[Any], label: str, total: int) -> Any:
        while True:
            self.report(label, 1 - len(pending) / total if total > 1 else None)
            with suppress(TimeoutError):
                answer = workers.result(pending[0], _POLL_SECONDS)
                pending.popleft()
                return answer
