"""Tells documents from a spec, where a user may give either."""

import glob
from pathlib import Path

from xarframe.sources.documents import STANDARD_INPUT
from xarframe.sources.packing import PACKED_STARTS, other_format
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
            return path.is_dir() or glob.has_magic(name) or any(map(Path.is_file, path.parents))
        with path.open("rb") as file:
            start = file.read(4096)
        # Byte order marks and the zeros of UTF-16 may come first.
        is_xml = start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
        is_json = start.lstrip().startswith(b"{")  # which is YAML too
        return is_xml or start.startswith(PACKED_STARTS) or (not is_json and other_format(start) is not None)
    except OSError:
        return False
