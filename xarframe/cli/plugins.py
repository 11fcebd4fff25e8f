"""`xarframe plugins`"""

import argparse
import shutil
import sys
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, get_origin

from pydantic.fields import FieldInfo

from xarframe.api.schema import miners_with_schema
from xarframe.cli.console import print_notes
from xarframe.errors import Note
from xarframe.hookspecs import Miner
from xarframe.query.xpath.functions import Function
from xarframe.registry import registry
from xarframe.sources.types import BUILT_IN_SOURCES
from xarframe.spec.typed_fields import as_yaml, choices_of, is_model, members_of, nested_fields
from xarframe.writers.display.grid import GridColumn, grid_lines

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
    miners, problems = miners_with_schema()
    width = shutil.get_terminal_size().columns - 2 if sys.stdout.isatty() else None
    for title, rows in _sections(miners):
        columns = [GridColumn("", [*cells], False) for cells in zip(*rows, strict=True) if any(cells)]
        lines = [*grid_lines(columns, width)][2:] if columns else []  # without the headings
        print(title, *(f"  {line}" for line in lines), "", sep="\n")
    print_notes(map(Note.warning, problems))
    return 0


def _sections(miners: list[Miner[Any]]) -> Iterator[tuple[str, list[tuple[str, ...]]]]:
    found = registry()

    def origin(kind: str, name: str) -> str:
        owner = found.owners.get((kind, name), "xarframe")
        return "" if owner == "xarframe" else f" (plugin {owner})"

    for miner in miners:
        options = nested_fields(miner.options)
        rows = [(".".join(keys), _kind(field), _default(field), _description(field)) for keys, field in options]
        yield f"miner {miner.name}{origin('miner', miner.name)}: {miner.summary}", [*rows]
    sources = {**{source.name: source for source in BUILT_IN_SOURCES}, **found.sources}
    shelves: dict[str, Any] = {"writer": found.writers, "measure": found.measures, "source": sources}
    shelves |= {"function": found.functions, "condition": found.conditions, "command": found.commands}
    shelves |= {"checker": found.checkers}
    for kind, shelf in shelves.items():
        if listed := [(*_usage(name, one), one.summary + origin(kind, name)) for name, one in shelf.items()]:
            yield "formats" if kind == "writer" else f"{kind}s", [*listed]


def _usage(name: str, descriptor: object) -> tuple[str, str]:
    if isinstance(descriptor, Function):
        return f"{name}({', '.join(descriptor.parameters)}) as {descriptor.result}", ""
    schemes = (f"{scheme}://" for scheme in getattr(descriptor, "schemes", ()))
    return name, " ".join([*schemes, *getattr(descriptor, "endings", ())])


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
