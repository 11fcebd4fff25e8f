"""Puts a failure down to the plugin that caused it."""

import errno
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from xarframe.errors import PluginError, XarframeError

_FAULTS_OF_THE_MACHINE = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
_CALLERS_OF_PLUGINS = ("xarframe", "pluggy", "importlib", "contextlib", "concurrent", "pydantic")


class ContractError(Exception):
    """A plugin gave the core something that it cannot use. The message needs no traceback."""


@contextmanager
def blaming(what: str) -> Iterator[None]:
    """Turn any unexpected failure into a `PluginError` that names `what`."""
    try:
        yield
    except (XarframeError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and error.errno in _FAULTS_OF_THE_MACHINE:
            raise
        raise PluginError(f"{what} failed: {failure(error)}") from error


def failure(error: BaseException) -> str:
    """The error in a line, with the last line of the plugin's own code that led to it."""
    if isinstance(error, ContractError):
        return str(error)
    packages = [
        (frame.f_globals.get("__name__", "").partition(".")[0], f" ({frame.f_code.co_filename}, line {line})")
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    plugin = next((package for package, _ in packages if package not in _CALLERS_OF_PLUGINS), None)
    place = next((place for package, place in reversed(packages) if package == plugin), "")
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"
