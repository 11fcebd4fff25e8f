"""`xarframe mine`"""

import argparse
import shlex
import shutil
import sys
from typing import Any

from xarframe.api.mining import mine_spec
from xarframe.api.outputs import inputs_of
from xarframe.api.saving import write_result
from xarframe.cli.console import chosen_writer, output_stream, print_notes, running, settings_of
from xarframe.errors import Place, SpecError, counted, without_secrets
from xarframe.hookspecs import WriteOptions
from xarframe.registry import registry
from xarframe.result.blame import blaming
from xarframe.result.result import ResultData
from xarframe.sources.sniffing import names_documents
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
    has_chosen = rows or options.table or options.miner or overrides or not names_documents(options.spec)
    steps = {} if has_chosen else _next_steps(result, options)
    shown = WriteOptions(options.table, rows, width, is_terminal, next_steps=steps)
    with settings_of(options).in_force(), output_stream(options.output, inputs_of(result)) as stream:
        write_result(result, writer, stream, shown, options.output)
    print_notes(result.notes, options.quiet)
    return 0


def _next_steps(result: ResultData, options: argparse.Namespace) -> dict[str, str]:
    encoding = ["--encoding", options.encoding] if options.encoding else []
    given = shlex.join([*map(without_secrets, [options.spec, *options.sources]), *encoding])
    steps = {}
    if len(result.rules):
        steps[f"xarframe mine {given} --rows 20"] = f"a table of the best of {counted(len(result.rules), 'rule')}"
        steps[f"xarframe mine {given} -o report.html"] = "the records for and against each rule"
    for miner in registry().miners.values():
        with blaming(f"follow_up of the miner {miner.name}"):
            if found := miner.follow_up and miner.follow_up(result):
                settings = (word for key, value in found[0].items() for word in ("--set", f"{key}={value}"))
                steps[f"xarframe mine {given} {shlex.join(['--miner', miner.name, *settings])}"] = found[1]
    return steps | {f"xarframe profile {given} -o spec.yaml": "a spec in which to choose other records or fields"}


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
