"""Violations as GitHub and GitLab show them, beside the lines of a file."""

from collections.abc import Iterator
from typing import IO, Any

import orjson
from xxhash import xxh3_128_hexdigest

from xarframe.errors import printable
from xarframe.hookspecs import WriteOptions
from xarframe.writers.display.outcome import Outcome

_ROWS_AT_ONCE = 1 << 15
_IN_A_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def write_github(outcome: Outcome, stream: IO[bytes], _options: WriteOptions) -> None:
    """Workflow commands. No text can start one of its own, since line ends are escaped."""
    for row, reason in _rows(outcome):
        file, title = (printable(row[key]).translate(_IN_A_PROPERTY) for key in ("file", "path"))
        message = reason.replace("%", "%25")
        stream.write(f"::error file={file},line={row['line']},title={title}::{message}\n".encode())


def write_gitlab(outcome: Outcome, stream: IO[bytes], _options: WriteOptions) -> None:
    """A Code Quality report."""
    stream.write(b"[")
    for number, (row, reason) in enumerate(_rows(outcome)):
        entry = {
            "description": f"{row['path']}: {reason}",
            "check_name": f"xarframe rule {row['rule']}" if row["rule"] else "xarframe",
            "fingerprint": xxh3_128_hexdigest(orjson.dumps([row["file"], row["path"], reason])),
            "severity": "major",
            "location": {"path": row["file"], "lines": {"begin": row["line"]}},
        }
        stream.write(b"," * bool(number) + b"\n " + orjson.dumps(entry))
    stream.write(b"]\n")


def _rows(outcome: Outcome) -> Iterator[tuple[dict[str, Any], str]]:
    for start in range(0, len(outcome.violations), _ROWS_AT_ONCE):
        block = outcome.violations.slice(start, _ROWS_AT_ONCE)
        places = block.select(["rule", "file", "line", "path"]).to_pylist()
        yield from zip(places, outcome.reasons(block).to_pylist(), strict=True)
