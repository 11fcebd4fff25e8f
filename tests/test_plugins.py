import ast
import json
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from xarframe import Dataset, PluginError
from xarframe.plugin import Findings, Itemsets, Miner, Options, Ragged, hookimpl
from xarframe.registry import Registry, registry

ROOT = Path(__file__).parents[1]
GOOD = """
from xarframe.plugin import Measure, Writer, hookimpl

@hookimpl
def xarframe_measures():
    return [Measure("misses", "The exceptions.", lambda n: n.antecedent - n.both)]

@hookimpl
def xarframe_writers():
    return [Writer("size", "A count.", (".size",), lambda result, stream, _: stream.write(b"%d" % len(result.rules)))]
"""
BROKEN = {
    "crashes": "raise RuntimeError('no luck')",
    "exits": "raise SystemExit(1)",
    "misspelt": "from xarframe.plugin import hookimpl\n@hookimpl\ndef xarframe_miner(): return []",
    "unmarked": "def xarframe_miners(): return []",
    "malformed": "from xarframe.plugin import hookimpl\n@hookimpl\ndef xarframe_miners(): return ['x']",
    "thief": "from xarframe_apriori import xarframe_miners",
}


def test_broken_plugins_are_named_and_do_not_stop_the_others(write, python):
    plugins = {**BROKEN, "good": GOOD}
    for name, source in plugins.items():
        write(f"site/plugin_{name}.py", source)
    write("site/extras-1.dist-info/METADATA", "Name: extras\nVersion: 1\n")
    write(
        "site/extras-1.dist-info/entry_points.txt",
        "[xarframe]\n" + "".join(f"{name} = plugin_{name}\n" for name in plugins),
    )
    environment = {**os.environ, "PYTHONPATH": "site"}
    mine = ("-m", "xarframe", "mine", ROOT / "specs/airforce-discovered.yaml")
    status, out, err = python(*mine, "--format", "json", env=environment)
    assert status == 0
    assert sorted(rule["misses"] for rule in json.loads(out)["rules"]) == [0, 1]
    assert [name for name in plugins if f'the plugin "{name}" is broken' in err] == list(BROKEN)
    assert python(*mine, "-o", "r.size", env=environment).status == 0
    assert Path("r.size").read_text() == "2"


@pytest.mark.parametrize(
    ("mine", "problem"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda *_: [], "not Findings"),
        (lambda *_: Findings(1, Itemsets(Ragged.from_lists([[7]], 1), np.ones(1, int))), "neither an item"),
        (lambda *_: Findings(1, Itemsets(Ragged.from_lists([[0]], 1), np.ones(2, int))), "length"),
    ],
)
def test_a_failing_miner_is_named(monkeypatch, mine, problem):
    monkeypatch.setitem(registry().miners, "shaky", Miner("shaky", "", Options, mine))
    with pytest.raises(PluginError, match=f"the miner shaky failed.*{problem}"):
        Dataset.from_transactions([["a"]]).mine("shaky")


def test_a_plugin_gives_all_its_descriptors_or_none():
    miners = [Miner("fine", "", Options, print), Miner("odd", "", dict, print)]
    found = Registry()
    found.load("half", lambda: SimpleNamespace(xarframe_miners=hookimpl(lambda: miners)))
    assert (found.miners, len(found.problems)) == ({}, 1)


def test_built_in_miners_use_only_the_public_names():
    imports = [node for path in ROOT.glob("plugins/**/*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = {node.module for node in imports if isinstance(node, ast.ImportFrom)}
    assert {module for module in modules if module.split(".")[0] == "xarframe"} == {"xarframe.plugin"}
