"""Follows docs/guides/writing-plugins.md in an empty folder."""

import doctest
import re
import runpy
import shlex
import tomllib
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from xarframe.registry import registry
from xarframe.testing import ConformanceError, conformance_checks

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "examples/plugin"
BLOCKS = re.findall(
    r'^```(?:\w+ title="(.*?)"|shell-session)\n(.*?)^```',
    (ROOT / "docs/guides/writing-plugins.md").read_text("utf-8"),
    re.M | re.S,
)


def add_to(files, name, text):
    files[name] = f"{files[name]}\n\n{text}" if name in files else text
    return files[name]


def test_the_tutorials_files_are_the_packages():
    files = {}
    for name, text in BLOCKS:
        if name:
            add_to(files, name, text)
    assert files == {path.name: path.read_text("utf-8") for path in PACKAGE.iterdir() if path.is_file()}


def installed():
    """The plugin as it stands in the working folder, under the name of its entry point."""
    ((name, module),) = tomllib.loads(Path("pyproject.toml").read_text())["project"]["entry-points"]["xarframe"].items()
    registry().load(name, lambda: SimpleNamespace(**runpy.run_path(f"{module}.py")))
    removal = ExitStack()
    removal.callback(registry().remove, name)
    return removal


def test_each_command_prints_what_the_page_shows_with_the_files_so_far(write, cli):
    files, commands = {}, 0
    for name, text in BLOCKS:
        if name:
            write(name, add_to(files, name, text))
        for command, shown in [] if name else re.findall(r"^\$ xarframe (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
            with installed():
                _, out, err = cli(*shlex.split(command))
            printed, commands = re.sub(r" +$", "", out + err, flags=re.M), commands + 1
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    assert commands > 5


def test_the_packages_own_tests_pass(write, python):
    outcome = python("-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-c", write("pytest.ini", ""), PACKAGE)
    assert outcome.status == 0, outcome.out


def test_the_kit_finds_the_slip_that_the_page_suggests(write):
    source = (PACKAGE / "xarframe_mutual.py").read_text().replace(">= options.min_count", "> options.min_count")
    checks = conformance_checks(SimpleNamespace(**runpy.run_path(write("slip.py", source))))
    with pytest.raises(ConformanceError, match="loses the rule"):
        next(check for check in checks if repr(check) == "mutual-thresholds")()
