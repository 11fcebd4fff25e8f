"""The checks of a command."""

from argparse import ArgumentParser
from pathlib import Path

from xarframe.hookspecs import Command
from xarframe.testing.faults import ConformanceError


def described_arguments(command: Command, _folder: Path) -> None:
    """Its help can be shown, and says what each argument is for."""
    command.add_arguments(parser := ArgumentParser(command.name, add_help=False))
    parser.format_help()
    for action in parser._actions:
        if not action.help:
            raise ConformanceError(f"its argument {action.dest} has no help")


COMMAND_CHECKS = (described_arguments,)
