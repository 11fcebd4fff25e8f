"""`xarframe extract`"""

import argparse
import sys

from xarframe.api import load
from xarframe.api.extracting import record_format, require_records
from xarframe.cli.console import output_stream, print_notes, running
from xarframe.errors import SpecError, counted
from xarframe.runtime.run import Run
from xarframe.writers.records import RECORD_WRITERS


def run_command(options: argparse.Namespace) -> int:
    name = record_format(options.format, options.output)
    if name == "parquet" and not options.output and sys.stdout.isatty():
        raise SpecError("parquet is not for a terminal", hint="Write it to a file: -o records.parquet")
    with running(options) as how:
        dataset = load(options.spec, options.sources or None, **how)
    require_records(dataset)
    inputs = [options.spec, *(dataset.spec.model.source if dataset.spec else ())]
    # A progress bar would run into records that go to the same terminal.
    with (
        running(options) as how,
        Run.started(how if options.output else how | {"progress": None}) as run,
        output_stream(options.output, inputs) as stream,
    ):
        RECORD_WRITERS[name](dataset, stream, run)
    summary = f"{counted(len(dataset), 'record')} with {counted(len(dataset.items), 'distinct item')}"
    print_notes([*dataset.notes, *run.notes, summary], options.quiet)
    return 0
