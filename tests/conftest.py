import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

# Compiled code checks no bounds unless it is asked to.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

from xarframe.cli import main
from xarframe.runtime import kernel

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=12, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("wide", settings.get_profile("quick"), max_examples=60)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=1500)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True, scope="session")
def own_cache_folder(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(params=["interpreted", pytest.param("compiled", marks=pytest.mark.slow)])
def both_kernel_modes(request, monkeypatch):
    """Runs a test once with kernels as plain Python, and once compiled."""
    if request.param == "interpreted":
        monkeypatch.setattr(kernel._Interpreter, "accepts", lambda *_: True)
        monkeypatch.setattr(kernel._Interpreter, "seconds_left", 1e9)
    else:
        monkeypatch.setattr(kernel._Interpreter, "accepts", lambda *_: False)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files into a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write_file


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Runs the command line in this process."""

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def python():
    """Runs Python in a process of its own."""

    def run(*arguments, **options):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run
