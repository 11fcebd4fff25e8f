"""`xarframe extract`"""

import argparse
import json

from xarframe.api import load
from xarframe.cli.console import output_stream, print_notes, running
from xarframe.dataset.locations import Location
from xarframe.errors import Place, SpecError, counted, printable


def run_command(options: argparse.Namespace) -> int:
    line_of = _json_line if _format(options) == "jsonl" else _text_line
    with running(options) as how:
        dataset = load(options.spec, options.sources or None, **how)
    if not dataset.tables:
        raise SpecError("this spec has patterns but no `for`, so it has no records", Place(options.spec))
    with output_stream(options.output, [options.spec, *(dataset.spec.model.source if dataset.spec else ())]) as stream:
        for location, items in zip(dataset.locate(), dataset.transactions(), strict=True):
            stream.write(f"{line_of(location, items)}\n".encode(errors="backslashreplace"))
    summary = f"{counted(len(dataset), 'record')} with {counted(len(dataset.items), 'distinct item')}"
    print_notes([*dataset.notes, summary], options.quiet)
    return 0


def _format(options: argparse.Namespace) -> str:
    if options.format or not options.output:
        return options.format or "table"
    if options.output.suffix.lower() not in (".jsonl", ".ndjson", ".txt"):
        raise SpecError(f"the ending of {options.output.name} names no format", hint="Use .jsonl or .txt.")
    return "table" if options.output.suffix.lower() == ".txt" else "jsonl"


def _json_line(location: Location, items: list[str]) -> str:
    line = json.dumps(
        {"file": location.file, "line": location.line, "path": location.path, "items": items}, ensure_ascii=False
    )
    return line if line.isprintable() else json.dumps(json.loads(line))


def _text_line(location: Location, items: list[str]) -> str:
    return printable(f"{location.file}:{location.line}  {location.path}  {', '.join(items)}".rstrip())
