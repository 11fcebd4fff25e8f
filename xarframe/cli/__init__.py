"""The command line. Nothing heavy is imported until a command runs."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from xarframe.cli.arguments import parse_arguments
from xarframe.commands import BUILT_IN_COMMANDS
from xarframe.errors import LimitError, PluginError, XarframeError, printable

_SIGNALLED, _PIPE_CLOSED = 128, 141
_OBJECTS_PER_COLLECTION = 500_000


class _Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, which end a run as Ctrl-C does."""


def program() -> None:
    """The entry point. After a failure it does not wait for threads that are compiling or parsing."""
    # Arrow's own allocator and BLAS's threads reserve a gigabyte and more, which counts under `ulimit`.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects come from imports and live to the end. Searching them for cycles took a tenth of a run.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # the caller has closed it
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    endings = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    for number in endings:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _terminate)
    status = main()
    for number in endings:
        signal.signal(number, signal.SIG_IGN)
    gc.freeze()
    if status and threading.active_count() > 1:
        with suppress(OSError):
            sys.stderr.flush()
        atexit._run_exitfuncs()
        os._exit(status)
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    """Status 1 comes only from a command's own answer, though Python gives it to any exception."""
    options, words = None, list(sys.argv[1:] if arguments is None else arguments)
    try:
        try:
            if words and not words[0].startswith("-") and words[0] not in BUILT_IN_COMMANDS:
                from xarframe.cli.plugin_command import parse_plugin_arguments, run_plugin_command

                status = run_plugin_command(words[0], options := parse_plugin_arguments(words))
            else:
                options = parse_arguments(words)
                status = import_module(f"xarframe.cli.{options.command}").run_command(options)
        finally:
            if options is None or not sys.exception():  # a closed pipe may show only now, also after help
                sys.stdout.flush()
    except BaseException as error:
        if options is None and isinstance(error, SystemExit):  # help, or bad usage
            raise
        message, status = _ending(error)
        with suppress(OSError):  # the standard error may be closed, or on the full disk
            if options and options.debug:
                import_module("traceback").print_exc()
            elif message:
                print(f"error: {message}", file=sys.stderr)
        if isinstance(error, OSError) or status == _PIPE_CLOSED:
            # Python would try the standard output once more on its way out, and complain again.
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


def _ending(error: BaseException) -> tuple[str, int]:
    """The message and the exit status."""
    if _is_closed_pipe(error):
        return "", _PIPE_CLOSED
    match error:
        case XarframeError():
            return str(error), error.exit_status
        case MemoryError():
            return "out of memory. Ask for less, or read fewer fields.", LimitError.exit_status
        case _Terminated():
            return f"ended by {error.args[0].name}", _SIGNALLED + error.args[0]
        case KeyboardInterrupt():
            return "interrupted", _SIGNALLED + signal.SIGINT
        case OSError():
            return str(error), XarframeError.exit_status
    problem = printable(f"{type(error).__name__}: {error}")
    return f"unexpected {problem}\nRun again with --debug for the traceback.", XarframeError.exit_status


def _is_closed_pipe(error: BaseException | None) -> bool:
    """A library, such as rich in a plugin's command, may answer a closed pipe with an exit of its own."""
    if isinstance(error, PluginError):
        error = error.__cause__
    return isinstance(error.__context__ if isinstance(error, SystemExit) else error, BrokenPipeError)


def _terminate(number: int, _frame: object) -> None:
    if not isinstance(sys.exception(), KeyboardInterrupt):  # a second signal must not cut the cleaning up short
        raise _Terminated(signal.Signals(number))
