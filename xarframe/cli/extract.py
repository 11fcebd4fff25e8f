"""`xarframe extract`"""

import argparse

from xarframe.api.classes import Dataset
from xarframe.api.extracting import load_located, require_records
from xarframe.api.saving import write_content
from xarframe.cli.console import chosen_writer, output_stream, print_notes, running
from xarframe.errors import counted
from xarframe.hookspecs import WriteOptions
from xarframe.runtime.run import Run


def run_command(options: argparse.Namespace) -> int:
    writer = chosen_writer(options, "records")
    with running(options) as how, Run.started(how) as run:
        dataset = Dataset._of(load_located(options.spec, options.sources or None, run))
    require_records(dataset)
    # A progress bar would run into records that go to the same terminal.
    with (
        running(options) as how,
        Run.started(how if options.output else how | {"progress": None}) as run,
        output_stream(options.output, dataset.files) as stream,
    ):
        write_content(dataset, writer, stream, WriteOptions(rows=options.rows, run=run))
    summary = f"{counted(len(dataset), 'record')} with {counted(len(dataset.items), 'distinct item')}"
    if options.rows and options.rows < len(dataset):
        summary = f"the first {options.rows:,} of {summary}"
    print_notes([*dataset.notes, *run.notes, summary], options.quiet)
    return 0
