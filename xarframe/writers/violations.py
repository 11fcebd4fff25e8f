"""The formats of a check's outcome: text, JSON and JUnit XML."""

from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import to_arrow, to_numpy, to_texts
from xarframe.errors import printable
from xarframe.hookspecs import WriteOptions, Writer
from xarframe.writers.data.junit import write_junit
from xarframe.writers.data.tables import write_json_object
from xarframe.writers.display.grid import GridColumn, grid_lines
from xarframe.writers.display.lines import in_blocks
from xarframe.writers.display.outcome import Outcome

_MOST_RULES_SHOWN = 20


def _write_text(outcome: Outcome, stream: IO[bytes], _options: WriteOptions) -> None:
    stream.writelines(in_blocks(outcome.lines, outcome.violations))
    lines = [*_failed_rules(outcome), outcome.summary()]
    stream.write("".join(f"{printable(line)}\n" for line in lines).encode())


def _failed_rules(outcome: Outcome) -> Iterator[str]:
    if not len(outcome.failed):
        return
    most_broken = np.argsort(-to_numpy(outcome.rules["exceptions"])[outcome.failed], kind="stable")
    places = outcome.failed[most_broken[:_MOST_RULES_SHOWN]]
    rules = outcome.rules.take(to_arrow(places)).to_pylist()
    columns = [
        GridColumn("#", [str(rule["rule"]) for rule in rules], True),
        GridColumn("if", [printable(", ".join(rule["antecedent"])) for rule in rules], False),
        GridColumn("then", [printable(", ".join(rule["consequent"])) for rule in rules], False),
        GridColumn("exceptions", [*map(printable, outcome.shares(places))], True),
    ]
    if outcome.allows_for_chance:
        mined = outcome.result.rules.take(to_arrow(np.array([rule["rule"] - 1 for rule in rules]))).to_pylist()
        cells = [f"{rule['antecedent_count'] - rule['count']:,} of {rule['antecedent_count']:,}" for rule in mined]
        columns.append(GridColumn("when mined", cells, True))
    yield from ["", *grid_lines(columns, None)]
    if len(rules) < len(outcome.failed):
        yield f"... and {len(outcome.failed) - len(rules):,} more. --format json has every rule."
    yield ""


def _write_json(outcome: Outcome, stream: IO[bytes], _options: WriteOptions) -> None:
    members = {"passed": not len(outcome.violations), "records": outcome.records, "notes": outcome.notes}
    skipped = pa.table({"file": to_texts([*outcome.skipped]), "error": to_texts([*outcome.skipped.values()])})
    write_json_object(members, {"violations": outcome.violations, "rules": outcome.rules, "skipped": skipped}, stream)


_writer = partial(Writer, accepts="violations")
VIOLATION_WRITERS = (
    _writer("text", "A line for each violation, and the rules that failed.", (".txt",), _write_text),
    _writer("json", "The verdict, the violations and every rule.", (".json",), _write_json),
    _writer("junit", "A test report for CI.", (".xml",), lambda outcome, stream, _: write_junit(outcome, stream)),
)
