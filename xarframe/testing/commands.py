"""The checks of a command and of a checker."""

from argparse import ArgumentParser
from pathlib import Path

from xarframe.hookspecs import Checker, Command
from xarframe.spec.typed_fields import fields_of
from xarframe.testing.faults import ConformanceError


def described_arguments(command: Command, _folder: Path) -> None:
    """Its help can be shown, and says what each argument is for."""
    command.add_arguments(parser := ArgumentParser(command.name, add_help=False))
    parser.format_help()
    for action in parser._actions:
        if not action.help:
            raise ConformanceError(f"its argument {action.dest} has no help")


def described_keys(checker: Checker, _folder: Path) -> None:
    """Its model has a JSON Schema, which says what each key is for."""
    checker.model.model_json_schema()
    for key, field in fields_of(checker.model).items():
        if not field.description:
            raise ConformanceError(f"its key {key} has no description")


COMMAND_CHECKS = (described_arguments,)
CHECKER_CHECKS = (described_keys,)
