import ast
import json
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest
from pydantic import ImportString, create_model

import xarframe
import xarframe_apriori
from xarframe import Dataset, PluginError, SpecError
from xarframe.plugin import Findings, Measure, Miner, Options, Writer, hookimpl
from xarframe.registry import Registry, registry

ROOT = Path(__file__).parents[2]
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
    assert "no luck (" in err and "plugin_crashes.py, line 1)" in err


def test_a_plugin_gives_all_its_descriptors_or_none():
    miners = [Miner("fine", "", Options, print), Miner("odd", "", dict, print)]
    found = Registry()
    found.load("half", lambda: SimpleNamespace(xarframe_miners=hookimpl(lambda: miners)))
    assert (found.miners, len(found.problems)) == ({}, 1)


def test_built_in_plugins_use_only_the_public_names():
    imports = [node for path in ROOT.glob("plugins/**/*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = {node.module for node in imports if isinstance(node, ast.ImportFrom)}
    assert {module for module in modules if module.split(".")[0] == "xarframe"} == {
        "xarframe.plugin",
        "xarframe.plugin.exporting",
        "xarframe.plugin.nodes",
    }


def hooks(**descriptors):
    """A plugin whose hooks return these."""
    return SimpleNamespace(**{f"xarframe_{kind}": hookimpl(lambda own=own: own) for kind, own in descriptors.items()})


def nothing(dataset, _options, _run):
    return Findings(len(dataset))


def miner(name="own", options=Options, mine=nothing, **more):
    return Miner(name, "", options, mine, **more)


@pytest.mark.parametrize(
    ("plugin", "problem"),
    [
        (miner("apriori"), 'the miner "apriori" is taken by the plugin "apriori"'),
        (Measure("lift", "", abs), 'the measure "lift" is taken by the plugin "xarframe"'),
        (Writer("own", "", (".csv",), print), 'the file ending ".csv" is taken by the plugin "xarframe"'),
        (hooks(miners=[miner(), miner()]), 'offers the miner "own" twice'),
        (hooks(miners=miner()), "must return a list of Miner"),
        (hooks(measures=[miner()]), "must return a list of Measure"),
        (hooks(miner=[miner()]), 'no hook xarframe_miner. Did you mean "xarframe_miners"'),
        (SimpleNamespace(xarframe_miners=hookimpl(lambda: 1 / 0)), r"ZeroDivisionError.*test_plugins.py, line \d+"),
        (SimpleNamespace(), "offers nothing"),
        (SimpleNamespace, r"is a class; pass SimpleNamespace\(\)"),
        (miner("two words"), "needs a name"),
        (miner(mine=None), "needs a function as `mine`"),
        (miner(view="basket"), 'Did you mean "baskets"'),
        (miner(options=dict), "needs a subclass of Options"),
        (miner(options=create_model("Own", __base__=Options, jobs=(int, 1))), "option called jobs"),
        (miner(options=create_model("Own", __base__=Options, key=(ImportString, ...))), "could load code"),
        (miner(options=create_model("Own", __base__=Options, key=(list[ImportString[int]], []))), "could load code"),
        (Measure("count", "", abs), "name of a column"),
        (Writer("own", "", ".own", print), "tuple of endings"),
        (Writer("own", "", (), print, is_binary=True), "needs a file ending"),
    ],
)
def test_a_bad_plugin_is_refused_by_name_and_leaves_no_trace(plugin, problem):
    before = dict(registry().owners)
    with pytest.raises(PluginError, match=f'the plugin ".+" is broken: .*{problem}'):
        xarframe.register(plugin)
    assert registry().owners == before


def test_a_miner_is_passed_in_without_being_registered(write):
    own = miner(options=create_model("Own", __base__=Options, n=(int, 1)), describe=lambda result: ["my line"])
    spec = {"for": {"$o": "/shop/order"}, "return": {"c": "$o/@channel"}, "mine": {"own": {"n": 4}}}
    result = xarframe.mine(spec, ROOT / "examples/shop.xml", own)
    assert (result.miner, result.options, result.notes) == ("own", {"n": 4}, ("no itemsets found.",))
    assert "my line" in str(result) and "own" not in registry().miners
    result.save("r.json")
    assert xarframe.load_result("r.json") == result


def test_a_passed_miner_cannot_pose_as_an_installed_one():
    dataset = Dataset.from_transactions([["a", "b"]])
    assert len(dataset.mine(xarframe_apriori.xarframe_miners()[0], min_count=1).rules) == 2
    with pytest.raises(PluginError, match='"apriori" is taken'):
        dataset.mine(miner("apriori"))
    with pytest.raises(SpecError, match="a name or a Miner, not module"):
        dataset.mine(xarframe_apriori)


@pytest.mark.parametrize("argument", ["measure", "Hooks()", "sys.modules[__name__]"])
def test_a_cell_can_run_twice(monkeypatch, argument):
    cell = f"""
import sys, xarframe
from xarframe.plugin import Measure, hookimpl
measure = Measure("own", "", lambda counts, factor=FACTOR: counts.both * factor)
@hookimpl
def xarframe_measures(): return [measure]
class Hooks:
    @hookimpl
    def xarframe_measures(self): return [measure]
registration = xarframe.register({argument})
"""
    monkeypatch.setitem(sys.modules, "notebook", notebook := ModuleType("notebook"))
    dataset = Dataset.from_transactions([["a", "b"]])
    with ExitStack() as stack:
        for factor in (2, 3):
            exec(cell.replace("FACTOR", str(factor)), vars(notebook))
            stack.enter_context(notebook.registration)
            assert dataset.mine("apriori", min_count=1).rules["own"].to_pylist() == [factor, factor]
        assert repr(notebook.registration) == "<Registration of the measure own>"
        notebook.registration.undo()
        assert dataset.mine("apriori", min_count=1).rules["own"].to_pylist() == [2, 2]
    assert "own" not in registry().measures


def test_registering_what_is_installed_changes_nothing():
    before = list(registry().miners), dict(registry().owners)
    for plugin in (xarframe_apriori, xarframe_apriori.xarframe_miners()[0]):
        with xarframe.register(plugin):
            assert (list(registry().miners), registry().owners) == before
        assert (list(registry().miners), registry().owners) == before


def test_two_plugins_from_python_cannot_share_a_name():
    with xarframe.register(miner()), pytest.raises(PluginError, match='"own" is taken by the plugin "miner own"'):
        xarframe.register(hooks(miners=[miner(view="nodes")]))


@pytest.mark.parametrize("name", ["trap", "trap.py", "trap:mine", "./trap.py"])
def test_neither_a_spec_nor_a_saved_result_loads_code(write, cli, monkeypatch, name):
    write("trap.py", "open('sprung', 'w')")
    monkeypatch.syspath_prepend(".")
    query = f"source: {ROOT}/examples/shop.xml\nfor: {{$o: /shop/order}}\nreturn: {{c: $o/@channel, s: $o/@status}}\n"
    err = cli("mine", write("s.yaml", f"{query}mine: {{'{name}': {{}}}}")).err
    assert "unknown miner" in err and "install that with pip" in err
    assert "unknown key" in cli("mine", write("s.yaml", f"{query}plugins: ['{name}']")).err
    assert cli("mine", write("s.yaml", f"{query}mine: !!python/object/apply:trap.mine []")).status == 2
    assert cli("mine", write("s.yaml", query), "--miner", "apriori", "-o", "r.json").status == 0
    write("r.json", Path("r.json").read_text().replace('"apriori"', json.dumps(name)))
    assert cli("export", "r.json").out.startswith(f"{name}: ")
    assert cli("predict", "r.json", ROOT / "examples/shop.xml").status == 0
    assert not Path("sprung").exists() and "trap" not in sys.modules
