"""`xarframe export`"""

import argparse
import sys
from itertools import chain

from xarframe.api.classes import load_result
from xarframe.api.outputs import inputs_of
from xarframe.api.saving import write_result
from xarframe.cli.console import chosen_writer, output_stream, print_notes
from xarframe.hookspecs import WriteOptions


def run_command(options: argparse.Namespace) -> int:
    writer = chosen_writer(options)
    saved = load_result(options.result)
    result = saved.select(options.having, options.sort_by)
    with output_stream(options.output, chain([options.result], inputs_of(result))) as stream:
        write_result(result, writer, stream, WriteOptions(options.table, options.rows or sys.maxsize), options.output)
    print_notes(result.notes[len(saved.notes) :])
    return 0
