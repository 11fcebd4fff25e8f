"""`xarframe plugins`"""

import argparse
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from xarframe.cli.console import print_notes
from xarframe.registry import registry


def run_command(_options: argparse.Namespace) -> int:
    found = registry()
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200

    def section(title: str, rows: list[tuple[str, str, str]]) -> None:
        grid = Table.grid(padding=(0, 2))
        for row in rows:
            grid.add_row(*row)
        console.print(title, style="bold")
        console.print(Padding(grid, (0, 0, 1, 2), expand=False))

    for name, miner in found.miners.items():
        options = [
            (option, _default(field), _description(field)) for option, field in miner.options.model_fields.items()
        ]
        section(f"miner {name} (plugin {found.providers['xarframe_miners', name]}): {miner.summary}", options)
    section(
        "formats",
        [(name, " ".join(writer.endings), writer.summary) for name, writer in found.writers.items()],
    )
    section("measures", [(name, "", measure.summary) for name, measure in found.measures.items()])
    print_notes(f"warning: {problem}" for problem in found.problems)
    return 0


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "(required)"
    default = field.get_default(call_default_factory=True)
    return "" if default is None else f"= {str(default).lower() if isinstance(default, bool) else default}"


def _description(field: FieldInfo) -> str:
    choices = ", ".join(_choices(field.annotation))
    return f"{field.description or ''}{f' One of: {choices}.' if choices else ''}".strip()


def _choices(annotation: Any) -> Iterator[str]:
    for argument in get_args(annotation):
        yield from [str(argument)] if get_origin(annotation) is Literal else _choices(argument)
