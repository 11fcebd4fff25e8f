"""Where tasks run: on threads, in processes of this machine, or on a Dask cluster."""

import io
import os
import pickle
import signal
import threading
import uuid
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints
from xarframe.errors import LimitError, SpecError, XarframeError

_CONNECT_SECONDS = 10
_WORKER_DIED = "a worker died before its task was done"
_DEATH_HINT = "It may have run out of memory. Use fewer --jobs, or give the workers more."
_idle_pools: dict[object, ThreadPoolExecutor] = {}  # by process, as a fork has none of the threads, and by size


@dataclass(frozen=True)
class Held:
    """An answer that stays on the cluster for as long as this exists. Dask works it out again if a worker dies."""

    future: Any


@dataclass(frozen=True)
class Needing:
    """A task for the cluster. The work gets the values of the `inputs` as further arguments."""

    task: Any
    inputs: Sequence[Held]


class Workers(Protocol):
    """Runs one function on many tasks."""

    def submit(self, task: Any) -> Any: ...

    def result(self, ticket: Any, seconds: float) -> Any:
        """The task's answer, or `TimeoutError` if it is not there in time."""

    def close(self, unfinished: list[Any]) -> None: ...


class Threads:
    """A pool of threads. If they `are_kept`, they wait for the next job: starting them takes a tenth of a short search.

    Those that read are not kept, since libxml2 holds on to every name that a thread has seen.
    """

    def __init__(self, work: Callable[[Any], Any], jobs: int, are_kept: bool) -> None:
        self._work, self._key = work, (os.getpid(), jobs) if are_kept else None
        idle = _idle_pools.pop(self._key, None)
        self._pool = idle or ThreadPoolExecutor(jobs)

    def submit(self, task: Any) -> Future[Any]:
        return self._pool.submit(self._work, task)

    def result(self, ticket: Future[Any], seconds: float) -> Any:
        if isinstance(error := ticket.exception(seconds), TimeoutError):  # the task's own, not the wait's
            raise RuntimeError(f"a task timed out: {error}") from error
        return ticket.result()

    def close(self, unfinished: list[Future[Any]]) -> None:
        if unfinished or not self._key or _idle_pools.setdefault(self._key, self._pool) is not self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)


class Processes:
    """loky starts them without importing the user's script, which therefore needs no `__main__` guard."""

    def __init__(self, work: Callable[[Any], Any], jobs: int, stop: Ints) -> None:
        import loky

        self._work = _Shipment(work, stop)
        watched, _ = _parent_pipe(os.getpid())
        self._pool = loky.get_reusable_executor(jobs, timeout=60, initializer=_start_worker, initargs=(watched,))

    def submit(self, task: Any) -> Any:
        try:
            return self._pool.submit(_apply, self._work.data, pickle.dumps(task))
        except BrokenExecutor:
            raise LimitError(_WORKER_DIED, hint=_DEATH_HINT) from None

    def result(self, ticket: Any, seconds: float) -> Any:
        try:
            return _answer(ticket.result(seconds))
        except BrokenExecutor:
            raise LimitError(_WORKER_DIED, hint=_DEATH_HINT) from None

    def close(self, unfinished: list[Any]) -> None:
        if unfinished:
            self._pool.shutdown(wait=True, kill_workers=True)


class Cluster:
    """The work travels once, as a task of its own, so that Dask can send it again if a worker dies."""

    def __init__(self, work: Callable[[Any], Any], client: Any, stop: Ints) -> None:
        self._client, self._shipment = client, _Shipment(work, stop)
        self._work = self._submit(bytes, self._shipment.data)

    def submit(self, task: Any) -> Any:
        return self._start(_apply, task)

    def hold(self, task: Any) -> Held:
        return Held(self._start(_apply_and_pickle, task))

    def _start(self, apply: Callable[..., Any], task: Any) -> Any:
        task, inputs = (task.task, task.inputs) if isinstance(task, Needing) else (task, ())
        return self._submit(apply, self._work, pickle.dumps(task), *(held.future for held in inputs))

    def result(self, ticket: Any, seconds: float) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        try:
            if not ticket.done():
                ticket.exception(seconds)
            return _answer(ticket.result())
        except KilledWorker:
            raise LimitError(_WORKER_DIED, hint=_DEATH_HINT) from None
        except FutureCancelledError as error:
            raise XarframeError(f"the cluster gave up a task: {error.reason}") from None

    def close(self, unfinished: list[Any]) -> None:
        if unfinished:
            with suppress(OSError, RuntimeError):  # the cluster may be gone, and the first error says more
                self._client.cancel(unfinished)
                self._client.run(_raise_stop_flag, self._shipment.name, on_error="ignore")

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, pure=False)


def connect(scheduler: Any) -> Any:
    """A `distributed.Client` for an address, or the client itself."""
    try:
        from distributed import Client
    except ImportError:
        raise SpecError(
            "a scheduler needs Dask", hint='Install xarframe with its extra: pip install ".[dask]"'
        ) from None
    try:
        is_address = isinstance(scheduler, str)
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False) if is_address else scheduler
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        raise SpecError(
            f"the scheduler {scheduler} has no workers", hint="Start one with `dask worker ADDRESS`."
        ) from None
    except (OSError, ValueError) as error:
        raise SpecError(f"cannot reach the scheduler {scheduler}: {error}") from None
    return client


class _Shipment(pickle.Pickler):
    """Pickled work, in which the run's stop flag stands as a name that the worker gives a flag of its own."""

    def __init__(self, work: Callable[[Any], Any], stop: Ints) -> None:
        stream = io.BytesIO()
        super().__init__(stream)
        self.name, self._stop = uuid.uuid4().hex, stop
        self.dump(work)
        self.data = stream.getvalue()

    def persistent_id(self, obj: Any) -> str | None:
        return self.name if obj is self._stop else None


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, name: str) -> Ints:
        return _stop_flag(name)


@lru_cache(maxsize=1024)
def _stop_flag(_name: str) -> Ints:
    return np.zeros(1, np.int64)


def _raise_stop_flag(name: str) -> None:
    _stop_flag(name)[0] = 1


@lru_cache(maxsize=4)
def _unpacked(work: bytes) -> Any:
    return _Unpacker(io.BytesIO(work)).load()


def _apply(work: bytes, task: bytes, *inputs: bytes) -> Any:
    """An error for the user comes back as the answer, so that the worker does not log it as a crash."""
    try:
        return _unpacked(work)(pickle.loads(task), *(_answer(pickle.loads(held)) for held in inputs))
    except (XarframeError, CancelledError) as error:
        return error


def _apply_and_pickle(work: bytes, task: bytes, *inputs: bytes) -> bytes:
    """Dask knows the size of bytes, and so when to put them on disk."""
    answer = pickle.dumps(_apply(work, task, *inputs), pickle.HIGHEST_PROTOCOL)
    pa.default_memory_pool().release_unused()  # Dask pauses a worker that seems full
    return answer


def _answer(answer: Any) -> Any:
    if isinstance(answer, XarframeError):
        raise answer
    return answer


@cache
def _parent_pipe(_process: int) -> tuple[Any, Any]:
    """Nothing is written to it. The system closes it when this process ends, however that happens."""
    from multiprocessing import Pipe

    return Pipe(duplex=False)


def _start_worker(parent_pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=_end_with_the_parent, args=(parent_pipe,), daemon=True).start()


def _end_with_the_parent(pipe: Any) -> None:
    with suppress(EOFError, OSError):
        pipe.recv_bytes()
    os._exit(0)
