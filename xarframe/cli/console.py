"""What commands share: data to standard output or a file, progress and notes to standard error."""

import argparse
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from xarframe.api.outputs import output_file
from xarframe.errors import Note, SpecError, printable
from xarframe.hookspecs import Content, Writer
from xarframe.registry import registry
from xarframe.runtime.files import require_folder
from xarframe.runtime.run import Limits, RunOptions, Settings

_QUIET_SECONDS = 0.5


def settings_of(options: argparse.Namespace) -> Settings:
    return Settings(options.jobs, Limits(options.max_rows or Limits.rows, options.max_memory, options.max_seconds))


@contextmanager
def running(options: argparse.Namespace) -> Iterator[RunOptions]:
    """How the arguments ask to run, with a progress bar once it takes a while in a terminal."""
    if options.output:
        require_folder(options.output)
    bar = _ProgressBar()
    try:
        yield RunOptions(
            jobs=options.jobs,
            limits=settings_of(options).limits,
            progress=bar.show if sys.stderr.isatty() and not options.quiet else None,
            cache=options.cache,
            skip_bad_files=options.skip_bad_files,
            strict=options.strict,
            scheduler=options.scheduler,
        )
    finally:
        bar.close()


def chosen_writer(options: argparse.Namespace, content: Content = "result") -> Writer:
    writer = registry().writer(options.format, options.output, content)
    if writer.is_binary and not options.output and sys.stdout.isatty():
        raise SpecError(
            f"{writer.name} is not for a terminal", hint=f"Write it to a file: -o result{writer.endings[0]}"
        )
    return writer


def output_stream(path: Path | None, inputs: Iterable[str] = ()) -> AbstractContextManager[IO[bytes]]:
    """`inputs` are the files, folders and globs that the command reads. None of their files is overwritten."""
    return output_file(path, inputs) if path else nullcontext(sys.stdout.buffer)


def print_notes(notes: Iterable[str], quiet: bool = False) -> None:
    sys.stdout.flush()
    for note in map(Note, notes):
        if note.level == "warning" or not quiet:
            print(f"{note.level}: {printable(note.message)}", file=sys.stderr)


class _ProgressBar:
    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None
        self._step: tuple[str, bool] | None = None

    def show(self, label: str, fraction: float | None) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.05
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.start()
        if self._step != (label, fraction is None):
            self._step = (label, fraction is None)
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(label, total=None if fraction is None else 1)
        self._bar.update(self._bar.task_ids[0], completed=fraction)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
