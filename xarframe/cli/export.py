"""`xarframe export`"""

import argparse
import sys
from itertools import chain

from xarframe.api.checking import is_spec, spec_and_checker
from xarframe.api.classes import load_result
from xarframe.api.outputs import inputs_of
from xarframe.api.saving import write_result
from xarframe.cli.console import chosen_writer, output_stream, print_notes
from xarframe.errors import SpecError
from xarframe.hookspecs import WriteOptions
from xarframe.result.blame import blaming


def run_command(options: argparse.Namespace) -> int:
    writer = chosen_writer(options)
    if is_spec(options.result):
        spec, checker = spec_and_checker(options.result)
        if not checker or not checker.export:
            raise SpecError(f"{options.result} is no result", hint="Save one with `xarframe mine SPEC -o result.json`.")
        with blaming(f"the checker {checker.name}"):
            content = checker.export(spec, writer.name)
        with output_stream(options.output, [options.result]) as stream:
            stream.write(content)
        return 0
    saved = load_result(options.result)
    result = saved.select(options.having, options.sort_by)
    with output_stream(options.output, chain([options.result], inputs_of(result))) as stream:
        write_result(result, writer, stream, WriteOptions(options.table, options.rows or sys.maxsize), options.output)
    print_notes(result.notes[len(saved.notes) :])
    return 0
