"""Paths as seen from other folders."""

import os
from pathlib import Path


def relative_path(path: str | Path, start: str | Path = os.curdir) -> str:
    """The path as seen from `start`. On Windows no such way leads to another drive, so there it is absolute."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return str(Path(path).absolute())
