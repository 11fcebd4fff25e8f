import gzip
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import xarframe
from tests.support.routes import tiny_pieces
from xarframe.plugin import Entry, SourceType, hookimpl
from xarframe.reading import execution
from xarframe.registry import registry
from xarframe.testing import ConformanceError, conformance_checks

ROWS = b'{"a": "x", "b": "y"}\n' * 20 + b'{"a": "w", "b": "z"}\n' * 10 + b'{"a": "x", "b": "z"}\n'
SPEC = {"for": {"$r": "/rows/row"}, "return": {"a": "$r/a", "b": "$r/b"}, "mine": {"apriori": {"min_count": 2}}}
OPENED = []


def as_xml(stream):
    yield b"<rows>"
    for line in stream:
        yield f"<row>{''.join(f'<{key}>{value}</{key}>' for key, value in json.loads(line).items())}</row>\n".encode()
    yield b"</rows>"


def entries(address):
    OPENED.append(address)
    return [Entry(f"{address}/{name}.jsonl", len(ROWS), lambda: io.BytesIO(ROWS)) for name in "ba"]


JSONL = SourceType("jsonl", "JSON Lines.", endings=(".jsonl",), open=as_xml)
STORE = SourceType("store", "A store.", schemes=("store",), list=entries)


@pytest.fixture(autouse=True)
def plugins(write):
    OPENED.clear()
    with xarframe.register(JSONL), xarframe.register(STORE):
        yield


def test_an_ending_is_found_in_folders_globs_and_archives_packed_or_not(write):
    write("d/a.jsonl", ROWS), write("d/b.JSONL.gz", gzip.compress(ROWS)), write("d/c.txt", "no")
    with zipfile.ZipFile("z.zip", "w") as archive:
        archive.writestr("in/a.jsonl", ROWS)
    assert [len(xarframe.load(SPEC, source)) for source in ("d", "d/*.jsonl", "z.zip")] == [62, 31, 31]


@pytest.mark.parametrize(("source", "file"), [("a.jsonl", "a.jsonl"), ("store://s", "store://s/a.jsonl")])
def test_every_command_reads_it_and_names_its_lines(cli, write, source, file):
    write("a.jsonl", ROWS)
    spec = write("specs/s.yaml", json.dumps(SPEC))
    assert cli("mine", source).status == cli("profile", source, "-o", "specs/draft.yaml").status == 0
    assert cli("mine", "specs/draft.yaml").status == 0
    assert file in cli("extract", spec, source).out
    assert cli("mine", spec, source, "-o", "r.json").status == 0
    assert cli("check", "r.json", source).status == 0
    checked = cli("check", "r.json", write("new.jsonl", ROWS + b'{"a": "w", "b": "y"}\n' * 30))
    assert checked.status == 1 and "new.jsonl:32" in checked.out
    assert f"{file}:" in cli("explain", "r.json", "--rule", 1, source).out
    assert xarframe.mine({**SPEC, "source": source}).explain(1).supporting[0].file == file
    assert "store://" in (listed := cli("plugins").out) and ".jsonl" in listed and ".bz2" in listed


def test_only_the_user_opens_an_address(cli, write):
    xarframe.mine(SPEC, "store://s").save("r.json")
    OPENED.clear()
    assert "cannot ask for store://s" in cli("explain", "r.json", "--rule", 1).err
    xarframe.load_result("r.json").save("r.html")
    xarframe.load(SPEC, write("a.xml", '<!DOCTYPE rows SYSTEM "store://s"><rows><row><a>x</a></row></rows>'))
    with pytest.raises(xarframe.InputError):
        xarframe.load({"for": {"$r": "collection('store://s')/rows/row"}})
    assert OPENED == []


def test_worker_processes_open_what_only_this_process_has_registered(write, monkeypatch):
    monkeypatch.setattr(execution, "SLOW_TASK_SECONDS", -1)
    monkeypatch.setattr(execution, "TASK_BYTES", 1)
    spec = {**SPEC, "return": {"a": "upper-case($r/a)"}}
    with tiny_pieces(task=2000), xarframe.register(replace(JSONL, open=lambda stream: [b"<rows><row/></rows>"])):
        assert len(xarframe.load(spec, ["store://1", "store://2", "store://3"], jobs=2)) == 6


def test_a_failure_names_the_plugin_and_the_line_and_can_be_skipped(write):
    write("d/a.jsonl", ROWS), write("d/b.jsonl", ROWS + b"{oops\n")
    with pytest.raises(xarframe.InputError, match=r"b.jsonl:32: .*jsonl \(plugin source jsonl\) failed: JSONDecode"):
        xarframe.load(SPEC, "d")
    assert len(xarframe.load(SPEC, "d", skip_bad_files=True)) == 31


@pytest.mark.parametrize(
    ("listing", "problem"),
    [
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: ["a"], "as an Entry"),
        (lambda _: [], "no document"),
        (lambda _: [Entry("a", 1, bytes)] * 2, "twice"),
        (lambda _: [Entry("a", 1, lambda: io.StringIO("<a/>"))], "bytes, not str"),
    ],
)
def test_a_wrong_list_is_an_error(listing, problem):
    with xarframe.register(replace(STORE, list=listing)), pytest.raises(xarframe.InputError, match=problem):
        xarframe.load(SPEC, "store://s")


def test_a_plugin_can_bring_an_archive_and_a_compression(write):
    backwards = SourceType("back", "", endings=(".back",), open=lambda file: file.read()[::-1], is_compression=True)
    box = SourceType("box", "", endings=(".box",), list=lambda path: [Entry("a.jsonl.back", 9, Path(path).read_bytes)])
    with xarframe.register(backwards), xarframe.register(box):
        assert len(xarframe.load(SPEC, write("a.box", ROWS[::-1]))) == 31


def test_the_cache_lasts_as_long_as_the_plugins_version(write):
    def rows(version, count):
        source = SourceType("n", "", endings=(".n",), open=lambda _: [b"<rows>", b"<row/>" * count, b"</rows>"])
        with xarframe.register(SimpleNamespace(__version__=version, xarframe_sources=hookimpl(lambda: [source]))):
            return len(xarframe.load(SPEC, write("a.n", ""), cache="cache"))

    assert [rows("1", 1), rows("1", 2), rows("2", 3), rows(None, 4), rows(None, 5)] == [1, 1, 3, 4, 5]


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"endings": ".x"}, "tuple of endings"),
        ({"endings": (".gz",)}, "built-in"),
        ({"endings": (".jsonl",)}, "is taken"),
        ({"endings": ()}, "needs `schemes` or"),
        ({"schemes": ("x3",)}, "`list`"),
        ({"open": None}, "either"),
    ],
)
def test_a_wrong_descriptor_is_refused(changes, problem):
    with pytest.raises(xarframe.PluginError, match=problem):
        xarframe.register(replace(SourceType("x", "", endings=(".x",), open=as_xml), **changes))


def test_an_unknown_scheme_names_the_broken_plugins(monkeypatch):
    monkeypatch.setattr(registry(), "problems", [])
    registry().load("cloud", lambda: 1 / 0)
    with pytest.raises(xarframe.InputError, match=r"(?s)reads cloud://.*cloud.* is broken"):
        xarframe.load(SPEC, "cloud://a")
    assert len(xarframe.load(SPEC, "store://s")) == 62


def test_the_kit_wants_examples_that_open_alike_each_time():
    def run(source, *examples):
        for check in conformance_checks(source, {"store": {"examples": examples}}):
            check()

    run(STORE, "store://s")
    with pytest.raises(ConformanceError, match="needs sources"):
        run(STORE)
    once = iter([b"<a/>"] * 2 + [b"<b/>"] * 9)
    with pytest.raises(ConformanceError, match="other bytes"):
        run(replace(STORE, list=lambda _: [Entry("a", 4, lambda: next(once))]), "store://s")
