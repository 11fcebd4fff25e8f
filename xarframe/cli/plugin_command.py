"""The commands that plugins bring. They are sought only for a name that is not built in."""

import argparse
from collections.abc import Sequence
from functools import partial

from xarframe.cli.arguments import add_output, add_run, command_parser
from xarframe.cli.check import show
from xarframe.cli.console import output_stream, print_notes, running
from xarframe.commands import BUILT_IN_COMMANDS
from xarframe.errors import SpecError, did_you_mean, quoted
from xarframe.hookspecs import Command, Invocation
from xarframe.registry import registry
from xarframe.result.blame import ContractError, blaming


def parser_of(command: Command) -> argparse.ArgumentParser:
    parser = command_parser(argparse.ArgumentParser, command.name, command.summary)
    parser.set_defaults(format=None)
    add_output(parser)
    add_run(parser)
    with blaming(f"the command {command.name}"):
        command.add_arguments(parser)
    return parser


def parse_plugin_arguments(words: Sequence[str]) -> argparse.Namespace:
    found = registry()
    if words[0] not in found.commands:
        hint = "\n".join([did_you_mean(words[0], [*BUILT_IN_COMMANDS, *found.commands]), *found.problems])
        raise SpecError(f"unknown command {quoted(words[0])}", hint=hint)
    return parser_of(found.commands[words[0]]).parse_intermixed_args(words[1:])


def run_plugin_command(name: str, options: argparse.Namespace) -> int:
    with running(options) as how, blaming(f"the command {name}"):
        output, tell = partial(output_stream, options.output), partial(print_notes, quiet=options.quiet)
        invocation = Invocation(options, how, output, tell, partial(show, options=options))
        if (status := registry().commands[name].run(invocation)) not in (None, 0, 1):
            raise ContractError(f"it must return None, 0 or 1, not {status!r}")
    return status or 0
