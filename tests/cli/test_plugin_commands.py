import os
import subprocess
import sys
from pathlib import Path

import pytest

import xarframe
from xarframe.commands import BUILT_IN_COMMANDS
from xarframe.plugin import Command
from xarframe.testing import ConformanceError, conformance_checks

SPEC = Path(__file__).parents[2] / "specs/shop.yaml"


def count(call):
    dataset = xarframe.load(call.arguments.spec, **call.how)
    with call.output(dataset.files) as stream:
        stream.write(f"{len(dataset)}\n".encode())
    call.tell(["counted"])


def command(run=count, **argument):
    return Command("count", "Count the records.", lambda parser: parser.add_argument("spec", **argument), run)


def test_a_command_gets_its_arguments_the_limits_and_a_safe_output(cli, write):
    with xarframe.register(command(help="a spec")):
        assert cli("count", SPEC) == (0, "11\n", "note: counted\n")
        assert cli("count", SPEC, "-q", "-o", "n.txt") == (0, "", "") and Path("n.txt").read_text() == "11\n"
        assert (
            "is an input"
            in cli("count", write("s.yaml", "{source: n.xml, for: {$r: /r}}"), "-o", write("n.xml", "<r/>")).err
        )
        assert cli("count", SPEC, "--max-seconds", 0).status == 3
        assert "a spec" in cli("count", "--help").out and "Count the records." in cli("plugins").out
        assert "count" in cli("cuont").err and "count the records" in cli("--help").out
        assert " \n" not in cli("plugins").out
    assert cli("count", SPEC).status == 2


@pytest.mark.parametrize(("run", "status"), [(lambda _: 1, 1), (lambda _: 7, 2), (lambda _: 1 / 0, 2)])
def test_only_a_commands_own_answer_gives_status_1(cli, run, status):
    with xarframe.register(command(run)):
        outcome = cli("count", SPEC)
    assert (outcome.status, "the command count" in outcome.err) == (status, status == 2)


@pytest.mark.parametrize("name", BUILT_IN_COMMANDS)
def test_built_in_commands_keep_their_names(cli, name):
    assert cli(name, "--help").status == 0
    with pytest.raises(xarframe.PluginError, match="built-in command"):
        xarframe.register(Command(name, "", print, print))


def test_the_kit_asks_for_help_on_each_argument():
    conformance_checks(command(help="a spec"))[0]()
    with pytest.raises(ConformanceError, match="spec has no help"):
        conformance_checks(command())[0]()


def test_what_a_dataset_reads_later_keeps_to_its_limits(monkeypatch):
    limits, seen = xarframe.Limits(memory=10**9), set()
    result = xarframe.mine(SPEC, limits=limits, jobs=1)
    monkeypatch.setattr(xarframe.plugin.Run, "__post_init__", lambda run: seen.add((run.jobs, run.limits.memory)))
    result.dataset.to_table()
    result.explain(1)
    assert seen == {(1, 10**9)}


def test_the_help_lists_installed_commands_and_loads_the_plugins_only_once(tmp_path):
    def shown():
        command = [sys.executable, "-X", "importtime", "-m", "xarframe", "--help"]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        )
        return done.stdout, "numpy" in done.stderr

    first, has_loaded = shown()
    assert "audit" in first and has_loaded
    assert shown() == (first, False)
