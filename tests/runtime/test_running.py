"""Caches, skipped files, processes, limits and Ctrl-C."""

import gzip
import os
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest

import xarframe
from routes import tiny_pieces
from xarframe import Dataset, InputError, LimitError, Limits
from xarframe.reading import execution
from xarframe.runtime.run import Run

SPEC = {"source": "in", "for": {"$r": "/d/r"}, "return": {"f": "$r"}}


def items(spec=SPEC, **how):
    return [item for record in xarframe.load(spec, **how).transactions() for item in record]


def test_the_cache_skips_the_reading_but_is_never_stale(write):
    def rewrite(name, content):
        before = Path(name).stat()
        write(name, content)
        os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))

    write("in/d.dtd", '<!ENTITY e "1">')
    write("in/a.xml", '<!DOCTYPE d SYSTEM "d.dtd"><d><r>a&e;</r></d>')
    assert items(cache="cache") == ["f=a1"]
    with patch.object(execution, "_parts", side_effect=AssertionError("it read again")):
        assert items(cache="cache") == ["f=a1"]
        cached = xarframe.load(SPEC, cache="cache")
    assert next(cached.locate()).path == "/d/r[1]"
    rewrite("in/a.xml", '<!DOCTYPE d SYSTEM "d.dtd"><d><r>b&e;</r></d>')
    assert items(cache="cache") == ["f=b1"]
    rewrite("in/d.dtd", '<!ENTITY e "2">')
    assert items(cache="cache") == ["f=b2"]
    assert len(list(Path("cache").iterdir())) == 1
    assert items({**SPEC, "return": {"f": {"value": "$r", "split": "2"}}}, cache="cache") == ["f=b"]
    write("in/b.xml", "<d><r>c</r></d>")
    assert items(cache="cache") == ["f=b2", "f=c"]


@pytest.mark.parametrize(("name", "pack"), [("a.xml", bytes), ("a.xml.gz", partial(gzip.compress, compresslevel=0))])
def test_the_cache_sees_a_change_at_the_end_of_a_large_document(write, name, pack):
    for value in "ab":
        write(f"in/{name}", pack(f"<d>{' ' * 5_000_000}<r>{value}</r></d>".encode()))
        assert items(cache="cache") == [f"f={value}"]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-40], lambda data: data.replace(b"value", b"VALUE"), lambda _: b""]
)
def test_a_damaged_cache_is_read_anew(write, damage):
    write("in/a.xml", "<d><r>value</r></d>")
    items(cache="cache")
    (entry,) = Path("cache").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert items(cache="cache") == ["f=value"]


def test_a_document_that_changes_while_it_is_read_is_not_cached(write):
    def read_after_a_change(*arguments, read=execution._parts):
        write("in/a.xml", "<d><r>new</r></d>")
        return read(*arguments)

    write("in/a.xml", "<d><r>old</r></d>")
    with patch.object(execution, "_parts", read_after_a_change):
        items(cache="cache")
    write("in/a.xml", "<d><r>old</r></d>")
    assert items(cache="cache") == ["f=old"]


@pytest.mark.parametrize("task_bytes", [50, 1_000_000])
def test_one_bad_file_fails_the_run_unless_it_may_be_skipped(write, task_bytes):
    write("in/a.xml", "<d><r>a</r></d>")
    write("in/b.xml", "<d>" + "<r>lost</r>\n" * 50 + "<r>")
    write("in/c.xml", "<d><r>c</r></d>")
    write("in/d.xml.gz", "not packed at all")
    write("in/e.xml", "<d><r>e</r></d>")
    with tiny_pieces(task=task_bytes):
        with pytest.raises(InputError, match=r"in/b\.xml:51"):
            items()
        dataset = xarframe.load(SPEC, skip_bad_files=True)
        assert [place.file for place in dataset.locate()] == ["in/a.xml", "in/c.xml", "in/e.xml"]
    assert list(dataset.transactions()) == [["f=a"], ["f=c"], ["f=e"]]
    result = dataset.mine("apriori")
    assert result.table("skipped")["file"].to_pylist() == ["in/b.xml", "in/d.xml.gz"]
    assert "skipped 2 bad files" in result.notes[0]


def test_skipping_every_file_is_an_error(write):
    write("in/a.xml", "<d>")
    with pytest.raises(InputError, match="no document can be read"):
        items(skip_bad_files=True)


SCRIPT = """
import os, xarframe
from xarframe.reading import execution
from xarframe.reading.strategy import Strategy
from xarframe.runtime import workers

print("started")
execution.SLOW_TASK_SECONDS, execution.TASK_BYTES = 0, 10
submit, submitted = workers.Processes.submit, []
workers.Processes.submit = lambda self, task: submitted.append(task) or submit(self, task)
spec = {"source": "in", "for": {"$r": "/d/r"}, "return": {"f": "for $n in $r return $n/@n * 2"}}
with Strategy(task_bytes=5000).in_force():
    dataset = xarframe.load(spec, jobs=2)
print(list(dataset.transactions()) == [[f"f={2 * n}"] for n in range(30)], len(submitted) > 2)
"""


@pytest.mark.slow
@pytest.mark.parametrize("from_a_file", [True, False])
def test_slow_reading_moves_to_processes_with_no_main_guard(write, python, from_a_file):
    for number in range(30):
        write(f"in/{number:02}.xml", f'<d><r n="{number}"/></d>')
    outcome = python(write("script.py", SCRIPT)) if from_a_file else python("-", input=SCRIPT)
    assert outcome == (0, "started\nTrue True\n", "")


def test_a_dead_process_is_an_error_not_a_hang():
    with pytest.raises(LimitError, match="worker died"):
        list(Run(2).map(partial(os._exit), [1, 1], portable=True, holds_gil=True))


@pytest.mark.slow
def test_two_equal_baskets_of_sixty_items_end_with_advice(write, cli):
    write("d.xml", "<d>" + f"<r>{''.join(f'<i>{n}</i>' for n in range(60))}</r>" * 2 + "</d>")
    write("s.yaml", "source: d.xml\nfor: {$r: /d/r}\nreturn: {i: $r/i}\nmine: {apriori: {min_count: 1}}")
    status, out, err = cli("mine", "s.yaml")
    assert (status, out) == (3, "")
    assert "Raise min_support or min_count" in err


def test_the_memory_limit():
    with pytest.raises(LimitError, match="the limit is 1 MB"):
        Dataset.from_transactions([range(17)]).mine("apriori", min_count=1, limits=Limits(memory=1_000_000))


def test_the_time_limit_stops_the_kernels():
    dataset = Dataset.from_transactions([[item for item in range(60) if item != left_out] for left_out in range(60)])
    before = set(threading.enumerate())
    with pytest.raises(LimitError, match=r"longer than the limit of 0\.5 s"):
        dataset.mine("apriori", min_count=30, find="maximal", max_length=29, limits=Limits(seconds=0.5))
    for thread in set(threading.enumerate()) - before:
        thread.join(120)
        assert not thread.is_alive()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_ends_a_search_that_would_never_end(write):
    baskets = ("".join(f"<i>{item}</i>" for item in range(60) if item != left_out) for left_out in range(60))
    write("d.xml", f"<d>{''.join(f'<r>{basket}</r>' for basket in baskets)}</d>")
    options = "{min_count: 30, find: maximal, max_length: 29}"
    write("s.yaml", f"source: d.xml\nfor: {{$r: /d/r}}\nreturn: {{i: $r/i}}\nmine: {{apriori: {options}}}")
    write("r.json", "earlier")
    script = (
        "from xarframe import cli; from xarframe.runtime.run import Run; "
        "Run.report = lambda _, step, share=None: (step, share) == ('Mining', 0) and "
        " print(flush=True); cli.program()"
    )
    command = [sys.executable, "-c", script, "mine", "s.yaml", "-o", "r.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("error: interrupted\n", 130)
    assert Path("r.json").read_text() == "earlier"


@pytest.mark.slow
def test_a_compiled_kernel_loads_without_the_compiler(python, write):
    write("own.py", "from xarframe.plugin import Kernel\n@Kernel\ndef work(a): return (a + 1)[-1] + hash('x') * a[0]")
    script = "import sys, numpy, own; print(own.work(numpy.arange(10**5)), 'numba.np.polynomial' in sys.modules)"
    assert [python("-c", script) for _ in "12"] == [(0, f"100000 {compiles}\n", "") for compiles in (True, False)]
