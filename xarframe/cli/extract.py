"""`xarframe extract`"""

import argparse

from xarframe.api.extracting import load_located, require_records
from xarframe.cli.console import chosen_format, output_stream, print_notes, running
from xarframe.errors import counted
from xarframe.runtime.run import Run
from xarframe.writers.data.records import RECORD_FORMATS


def run_command(options: argparse.Namespace) -> int:
    name = chosen_format(RECORD_FORMATS, options)
    with running(options) as how, Run.started(how) as run:
        dataset = load_located(options.spec, options.sources or None, run)
    require_records(dataset)
    # A progress bar would run into records that go to the same terminal.
    with (
        running(options) as how,
        Run.started(how if options.output else how | {"progress": None}) as run,
        output_stream(options.output, dataset.files) as stream,
    ):
        RECORD_FORMATS.named(name)(dataset, stream, run)
    summary = f"{counted(len(dataset), 'record')} with {counted(len(dataset.items), 'distinct item')}"
    print_notes([*dataset.notes, *run.notes, summary], options.quiet)
    return 0
