"""The command line. Nothing heavy is imported until a command runs."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from xarframe.cli.arguments import parse_arguments
from xarframe.errors import LimitError, XarframeError

_INTERRUPTED, _PIPE_CLOSED = 130, 141
_OBJECTS_PER_COLLECTION = 500_000


def program() -> None:
    """The entry point. After a failure it does not wait for threads that are compiling or parsing."""
    # Arrow's own allocator and BLAS's threads reserve a gigabyte and more, which counts under `ulimit`.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects come from imports and live to the end. Searching them for cycles took a tenth of a run.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    status = main()
    gc.freeze()
    if status and threading.active_count() > 1:
        sys.stderr.flush()
        atexit._run_exitfuncs()
        os._exit(status)
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_arguments(arguments)
    try:
        status: int = import_module(f"xarframe.cli.{options.command}").run_command(options)
        sys.stdout.flush()
    except XarframeError as error:
        if options.debug:
            raise
        return _fail(str(error), error.exit_status)
    except MemoryError:
        return _fail("out of memory. Ask for less, or read fewer fields.", LimitError.exit_status)
    except KeyboardInterrupt:
        return _fail("interrupted", _INTERRUPTED)
    except OSError as error:
        # Python would try the standard output once more on its way out, and complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED if isinstance(error, BrokenPipeError) else _fail(str(error), XarframeError.exit_status)
    return status


def _fail(message: str, status: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status
