"""`xarframe export`"""

import argparse
import sys

from xarframe.api.saved_query import mined_sources
from xarframe.api.saving import load_result, write_result
from xarframe.cli.console import chosen_writer, output_stream
from xarframe.hookspecs import WriteOptions


def run_command(options: argparse.Namespace) -> int:
    writer = chosen_writer(options)
    result = load_result(options.result)
    with output_stream(options.output, [options.result, *mined_sources(result)]) as stream:
        write_result(result, writer, stream, WriteOptions(options.table, options.rows or sys.maxsize))
    return 0
