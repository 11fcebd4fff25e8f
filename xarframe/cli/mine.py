"""`xarframe mine`"""

import argparse
import shutil
import sys
from typing import Any

from xarframe.api.mining import mine_spec
from xarframe.api.outputs import inputs_of
from xarframe.api.saving import write_result
from xarframe.cli.console import chosen_writer, output_stream, print_notes, running, settings_of
from xarframe.errors import Place, SpecError
from xarframe.hookspecs import WriteOptions
from xarframe.spec.yaml_reader import read_yaml


def run_command(options: argparse.Namespace) -> int:
    writer = chosen_writer(options)
    is_terminal = not options.output and sys.stdout.isatty()
    overrides, places = _settings(options.set)
    for name in (name for name in ("having", "sort_by") if getattr(options, name)):
        overrides[name], places[name] = getattr(options, name), Place(f"--{name.replace('_', '-')}")
    with running(options) as how:
        result = mine_spec(
            options.spec, options.sources or None, options.miner, overrides, places, how, options.encoding
        )
    width = shutil.get_terminal_size().columns if is_terminal else None
    rows = options.rows or (sys.maxsize if options.output else None)
    with settings_of(options).in_force(), output_stream(options.output, inputs_of(result)) as stream:
        write_result(result, writer, stream, WriteOptions(options.table, rows, width, is_terminal), options.output)
    print_notes(result.notes, options.quiet)
    return 0


def _settings(settings: list[str]) -> tuple[dict[str, Any], dict[str, Place]]:
    values, places = {}, {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise SpecError(
                "this needs the form KEY=VALUE",
                Place(f"--set {setting}"),
                "For example: --set min_support=5%",
            )
        places[key] = Place(f"--set {setting}")
        values[key], _ = read_yaml(text, f"--set {key}")
    return values, places
