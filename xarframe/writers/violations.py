"""The formats of a check's outcome."""

from functools import partial
from typing import IO

import pyarrow as pa

from xarframe.columns.arrays import to_texts
from xarframe.errors import printable
from xarframe.hookspecs import WriteOptions, Writer
from xarframe.writers.data.annotations import write_github, write_gitlab
from xarframe.writers.data.junit import write_junit
from xarframe.writers.data.tables import write_json_object
from xarframe.writers.display.lines import in_blocks
from xarframe.writers.display.outcome import Outcome
from xarframe.writers.display.outcome_page import write_page


def _write_text(outcome: Outcome, stream: IO[bytes], _options: WriteOptions) -> None:
    stream.writelines(in_blocks(outcome.lines, outcome.violations))
    lines = [*outcome.overview(), outcome.summary()]
    stream.write("".join(f"{printable(line)}\n" for line in lines).encode())


def _write_json(outcome: Outcome, stream: IO[bytes], _options: WriteOptions) -> None:
    members = {"passed": not len(outcome.violations), "records": outcome.records, "notes": outcome.notes}
    skipped = pa.table({"file": to_texts([*outcome.skipped]), "error": to_texts([*outcome.skipped.values()])})
    write_json_object(members, {outcome.noun: outcome.violations, "rules": outcome.rules, "skipped": skipped}, stream)


_writer = partial(Writer, accepts="violations")
VIOLATION_WRITERS = (
    _writer("text", "A line for each violation, and the rules that failed.", (".txt",), _write_text),
    _writer("json", "The verdict, the violations and every rule.", (".json",), _write_json),
    _writer("junit", "A test report for CI.", (".xml",), lambda outcome, stream, _: write_junit(outcome, stream)),
    _writer("github", "Annotations for GitHub Actions.", (), write_github),
    _writer("gitlab", "A Code Quality report for GitLab.", (), write_gitlab),
    _writer("html", "A page with the violations and every rule.", (".html", ".htm"), write_page),
)
