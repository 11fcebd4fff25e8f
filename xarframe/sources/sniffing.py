"""Tells documents from a spec, where a user may give either."""

import glob
from pathlib import Path

from xarframe.sources.documents import STANDARD_INPUT
from xarframe.sources.types import scheme_of, type_of_file

_SPEC_ENDINGS = (".yaml", ".yml", ".json")


def names_documents(name: str) -> bool:
    """By its ending, or else by its first character. A missing file with an unknown ending counts as a spec."""
    path = Path(name).expanduser()
    if scheme_of(name):
        return True
    if name.lower().endswith(_SPEC_ENDINGS):
        return False
    if name == STANDARD_INPUT or type_of_file(name):
        return True
    try:
        if not path.is_file():
            return path.is_dir() or glob.has_magic(name)
        with path.open("rb") as file:
            # Byte order marks and the zeros of UTF-16 may come first.
            return file.read(4096).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
    except OSError:
        return False
