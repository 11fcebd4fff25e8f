"""docs/reference has every public name, with its true parameters, and no other."""

import dataclasses
import inspect
import re
from pathlib import Path

import pytest

import xarframe
import xarframe.plugin
import xarframe.plugin.exporting
import xarframe.plugin.nodes
import xarframe.testing
import xarframe_apriori
import xarframe_expectations
from xarframe import hookspecs, writers

FOLDER = Path(__file__).parents[2] / "docs/reference"
PAGE = "".join(page.read_text("utf-8") for page in FOLDER.glob("*.md") if page.stem not in ("commands", "limits"))
FIRST_CELLS = " ".join(re.findall(r"^\| (`.*?) \|", PAGE, re.M))
ENTRIES = dict(re.findall(r"`([\w.]+)(\(.*?\))?`", FIRST_CELLS))
PUBLIC = {
    name: getattr(module, name)
    for module in (xarframe, xarframe.plugin, xarframe.plugin.exporting, xarframe.plugin.nodes, xarframe.testing)
    for name in module.__all__
}
HOOKS = [name for name in vars(hookspecs) if name.startswith("xarframe_")]
PLUGINS = (xarframe_apriori, xarframe_expectations, writers, xarframe.plugin.Command("own", "", print, print))
PLUGINS += (
    xarframe.plugin.SourceType("own", "", endings=(".own",), open=print),
    xarframe.plugin.Function("own:f", "", ("xs:string",), "xs:string", str),
)
CHECKS = {check.name for plugin in PLUGINS for check in xarframe.testing.conformance_checks(plugin)}
SAMPLE_FIELDS = ["channel", "size", "product", "kind"]


def members(owner):
    fields = [field.name for field in dataclasses.fields(owner)] if dataclasses.is_dataclass(owner) else []
    own = [name for base in owner.__mro__ if base.__module__.startswith("xarframe") for name in vars(base)]
    return {name for name in [*own, *fields] if name[0] != "_"} - {*getattr(owner, "_fields", ())}


def test_every_name_hook_and_check_has_an_entry():
    assert len(HOOKS) >= 3
    assert [name for name in [*PUBLIC, *HOOKS, *CHECKS] if name not in ENTRIES] == []


@pytest.mark.parametrize(
    "owner", ["Dataset", "Result", "Check", "Predictions", "Registration", "Ragged", "ConformanceCheck"]
)
def test_every_public_member_has_an_entry(owner):
    assert sorted(name for name in members(PUBLIC[owner]) if f"{owner}.{name}" not in ENTRIES) == []


def test_every_entry_exists_and_has_its_true_parameters():
    for entry in ENTRIES.keys() - {*HOOKS, *CHECKS, *SAMPLE_FIELDS}:
        name, _, member = entry.partition(".")
        assert name in PUBLIC and (not member or member in members(PUBLIC[name])), f"{entry} is not public"
        if ENTRIES[entry]:
            parameters = inspect.signature(getattr(PUBLIC[name], member) if member else PUBLIC[name]).parameters
            assert re.findall(r"\w+", ENTRIES[entry]) == [own for own in parameters if own != "self"], entry
