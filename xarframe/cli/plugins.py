"""`xarframe plugins`"""

import argparse
from decimal import Decimal
from fractions import Fraction
from typing import Any, get_origin

from pydantic.fields import FieldInfo
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from xarframe.api.schema import miners_with_schema
from xarframe.cli.console import print_notes
from xarframe.errors import Note
from xarframe.registry import registry
from xarframe.sources.types import BUILT_IN_SOURCES
from xarframe.spec.typed_fields import as_yaml, choices_of, is_model, members_of, nested_fields

_KINDS: dict[Any, str] = {
    **dict.fromkeys((list, tuple, set, frozenset), "list"),
    **dict.fromkeys((float, Decimal), "number"),
    dict: "mapping",
    bool: "boolean",
    int: "integer",
    Fraction: "share",
    str: "text",
}


def run_command(_options: argparse.Namespace) -> int:
    found = registry()
    miners, problems = miners_with_schema()
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200

    def section(title: str, rows: list[tuple[str, ...]]) -> None:
        grid = Table.grid(padding=(0, 2))
        # rich measures an empty column wrongly, and then wraps the others.
        for row in zip(*filter(any, zip(*rows, strict=True)), strict=True):
            grid.add_row(*row)
        console.print(title, style="bold")
        console.print(Padding(grid, (0, 0, 1, 2), expand=False))

    def origin(kind: str, name: str) -> str:
        owner = found.owners.get((kind, name), "xarframe")
        return "" if owner == "xarframe" else f" (plugin {owner})"

    for miner in miners:
        section(
            f"miner {miner.name}{origin('miner', miner.name)}: {miner.summary}",
            [
                (".".join(keys), _kind(field), _default(field), _description(field))
                for keys, field in nested_fields(miner.options)
            ],
        )
    section(
        "formats",
        [
            (name, " ".join(writer.endings), writer.summary + origin("writer", name))
            for name, writer in found.writers.items()
        ],
    )
    section("measures", [(name, measure.summary + origin("measure", name)) for name, measure in found.measures.items()])
    section(
        "sources",
        [
            (
                one.name,
                " ".join([*(f"{scheme}://" for scheme in one.schemes), *one.endings]),
                one.summary + origin("source", one.name),
            )
            for one in (*BUILT_IN_SOURCES, *found.sources.values())
        ],
    )
    if found.functions:
        section(
            "functions",
            [
                (f"{name}({', '.join(one.parameters)}) as {one.result}", one.summary + origin("function", name))
                for name, one in found.functions.items()
            ],
        )
    section("conditions", [(name, one.summary + origin("condition", name)) for name, one in found.conditions.items()])
    if found.commands:
        section("commands", [(name, one.summary + origin("command", name)) for name, one in found.commands.items()])
    print_notes(map(Note.warning, problems))
    return 0


def _kind(field: FieldInfo) -> str:
    for member in members_of(field.annotation):
        if is_model(member):
            return "mapping"
        if isinstance(outer := get_origin(member) or member, type) and outer in _KINDS:
            return _KINDS[outer]
    return "choice" if choices_of(field.annotation) else ""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "(required)"
    default = None if field.default_factory_takes_validated_data else field.get_default(call_default_factory=True)
    return "" if default is None else f"= {as_yaml(default)}"


def _description(field: FieldInfo) -> str:
    choices = ", ".join(choices_of(field.annotation))
    lead = "Any of" if _kind(field) == "list" else "One of"
    return f"{field.description or ''}{f' {lead}: {choices}.' if choices else ''}".strip()
