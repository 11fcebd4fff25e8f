"""`xarframe explain`"""

import argparse
import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from xarframe.api.classes import load_result
from xarframe.api.explain import explain_rules
from xarframe.api.outputs import inputs_of
from xarframe.api.stated_rules import stated_rules
from xarframe.applying.evidence import Evidence, Explanation
from xarframe.cli.console import output_stream, running
from xarframe.errors import counted, printable
from xarframe.result.result import ResultData
from xarframe.writers.display.wording import share_text

_ROWS = 10


def run_command(options: argparse.Namespace) -> int:
    result = load_result(options.result)
    is_json = options.format == "json" or (not options.format and str(options.output).lower().endswith(".json"))
    most = options.rows or (None if is_json or options.output else _ROWS)
    with running(options) as how:
        (explanation,) = explain_rules(result, [options.rule], most, options.sources or None, how)
    rule = stated_rules(result, [options.rule])[1].to_pylist()[0]
    text = _json(explanation, rule) if is_json else "\n".join(map(printable, _lines(explanation, rule, result)))
    with output_stream(options.output, chain([options.result], inputs_of(result, options.sources))) as stream:
        stream.write(f"{text}\n".encode())
    return 0


def _json(explanation: Explanation, rule: dict[str, Any]) -> str:
    records = {side: [*map(_plain, getattr(explanation, side))] for side in ("supporting", "exceptions")}
    sides = {side: rule[side] for side in ("antecedent", "consequent")}
    return json.dumps({"rule": explanation.rule, **sides, **vars(explanation), **records}, indent=1)


def _plain(record: Evidence) -> dict[str, Any]:
    cells = record._asdict() | {"rows": [[*map(_plain, row)] for row in record.rows]}
    return {name: cell for name, cell in cells.items() if cell or name not in ("rows", "variable")}


def _lines(explanation: Explanation, rule: dict[str, Any], result: ResultData) -> Iterator[str]:
    condition = "" if result.presentation.states_rules else f"{', '.join(rule['antecedent']) or 'any record'} => "
    yield f"rule {explanation.rule}: {condition}{', '.join(rule['consequent'])}"
    supporting, exceptions, unit = explanation.supporting_count, explanation.exception_count, explanation.unit
    heading = counted(supporting, "supporting record")
    heading = f"{share_text(supporting, supporting + exceptions, unit)} support it" if unit else heading
    yield from _section(heading, supporting, explanation.supporting)
    yield from _section(counted(exceptions, "exception"), exceptions, explanation.exceptions)


def _section(heading: str, count: int, shown: list[Evidence]) -> Iterator[str]:
    yield from ("", heading)
    for record in shown:
        items = "" if record.rows else ", ".join(record.items)  # merged, an exception's items look like support
        yield f"{record.file}:{record.line}  {record.path}  {items}".rstrip()
        yield f"    {record.excerpt}"
        yield from (f"    row: {'  '.join(_part(subtree, record) for subtree in row)}" for row in record.rows)
    if len(shown) < count:
        yield f"... and {count - len(shown):,} more. --rows N shows more; --format json lists all."


def _part(subtree: Evidence, record: Evidence) -> str:
    place = f"line {subtree.line}" if subtree.file == record.file else f"{subtree.file}:{subtree.line}"
    items = f"({', '.join(subtree.items)})" if subtree.items else ""
    if not subtree.file:
        return subtree.variable + items + " is empty" * subtree.variable.startswith("$")
    return subtree.variable + items + f" at {place}" * (subtree[:3] != record[:3])
