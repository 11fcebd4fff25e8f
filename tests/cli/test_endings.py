"""However a run ends, it leaves nothing behind, and status 1 means violations."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from xarframe.cli import schema

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

# A command that is caught with busy workers and half an output file.
BUSY = """
import time
from pathlib import Path
from xarframe import cli
from xarframe.cli import schema
from xarframe.runtime.files import replacing
from xarframe.runtime.run import Run

def run_command(options):
    with replacing(Path("out.txt")):
        for _ in Run(2).map(time.sleep, [0, 300, 300], portable=True, holds_gil=True):
            print("working", flush=True)

schema.run_command = run_command
cli.program()
"""


@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGHUP", 129), ("SIGKILL", -9)])
def test_workers_end_with_the_run(write, name, status):
    write("out.txt", "earlier")
    with subprocess.Popen([sys.executable, "-c", BUSY, "schema"], stdout=-1, stderr=-1, text=True) as process:
        assert process.stdout.readline() == "working\n"
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, name))
        try:
            _, err = process.communicate(timeout=60)  # the pipes stay open for as long as any child lives
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            raise
    assert len(children) >= 2
    assert (process.returncode, Path("out.txt").read_text()) == (status, "earlier")
    if name != "SIGKILL":
        assert (err, [path.name for path in Path().iterdir()]) == (f"error: ended by {name}\n", ["out.txt"])


@pytest.mark.parametrize("error", [KeyError("k"), SystemExit(1), SystemExit("bye"), BaseException()], ids=repr)
def test_an_unexpected_error_is_not_a_violation(cli, monkeypatch, error):
    def run_command(_options):
        raise error

    monkeypatch.setattr(schema, "run_command", run_command)
    plain, debugged = cli("schema"), cli("schema", "--debug")
    assert (plain.status, debugged.status) == (2, 2)
    assert plain.err.startswith(f"error: unexpected {type(error).__name__}")
    assert debugged.err.startswith("Traceback")


@pytest.mark.parametrize(("arguments", "status"), [(["mine", "absent.yaml"], 2), (["--version"], 141)])
def test_closed_pipes_are_not_a_violation(arguments, status):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed:
        done = subprocess.run([sys.executable, "-um", "xarframe", *arguments], stdout=closed, stderr=closed)
    assert done.returncode == status


_WITH_RICH = """
import rich, xarframe.cli, xarframe.plugin
xarframe.register(xarframe.plugin.Command("shout", "", print, lambda _: rich.print("x")))
xarframe.cli.program()
"""


@pytest.mark.parametrize(
    "arguments", [["-m", "xarframe", "plugins"], ["-m", "xarframe", "mine", "--help"], ["-c", _WITH_RICH, "shout"]]
)
def test_a_closed_pipe_ends_quietly(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed:
        buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
        done = subprocess.run([sys.executable, *arguments], stdout=closed, stderr=subprocess.PIPE, env=buffered)
    assert (done.returncode, done.stderr) == (141, b"")
