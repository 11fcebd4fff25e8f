import json
import os
import sys
from pathlib import Path

import pytest

SPECS = Path(__file__).parents[2] / "specs"
SPEC = "source: d.xml\nfor: {$b: /d/b}\nreturn: {item: $b/i}\nmine:\n  apriori: {min_support: 100%}\n"
DOCUMENT = "<d>\n<b><i>x</i><i>y</i></b>\n<b><i>x</i></b>\n</d>"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


@pytest.fixture
def spec(write):
    write("d.xml", DOCUMENT)
    return write("s.yaml", SPEC)


def test_set_replaces_the_specs_threshold_and_a_source_its_documents(spec, write, cli):
    write("e.xml", "<d><b><i>p</i><i>q</i></b><b/></d>")
    status, out, _ = cli("mine", spec, "--set", "min_count=1", "e.xml", "--set", "find=maximal", "--format", "json")
    assert (status, json.loads(out)["itemsets"]) == (0, [{"items": ["item=p", "item=q"], "count": 1, "support": 0.5}])


def test_csv_holds_the_table_that_was_asked_for(spec, cli):
    assert cli("mine", spec, "--format", "csv").out.startswith("antecedent,consequent,")
    assert (
        cli("mine", spec, "--format", "csv", "--set", "find=itemsets").out
        == 'items,count,support\n"[""item=x""]",2,1.0\n'
    )
    assert cli("mine", spec, "--format", "csv", "--set", "search=level-wise", "--table", "levels").out.startswith(
        "size,"
    )


def test_an_empty_result_is_no_failure_and_says_why(spec, cli):
    status, out, err = cli("mine", spec, "--format", "json")
    assert (status, json.loads(out)["rules"]) == (0, [])
    assert "Try min_count: 1" in err


def test_the_terminal_says_what_it_leaves_out(spec, cli):
    assert (
        "of 3. --rows N shows more"
        in cli("mine", spec, "--set", "min_count=1", "--set", "find=itemsets", "--rows", 2).out
    )


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["mine", "nothing.yaml"], "cannot read the spec"),
        (["extract", "d.xml"], "this is not a spec"),
        (["mien"], 'Did you mean "mine"?'),
        (["mine", "s.yaml", "--set", "min_cont=1"], '--set min_cont=1: unknown option "min_cont"'),
        (["mine", "s.yaml", "--set", "min_count"], "KEY=VALUE"),
        (["mine", "s.yaml", "--miner", "xra"], 'Did you mean "xar"?'),
        (["mine", "s.yaml", "--format", "jsn"], 'Did you mean "json"?'),
        (["mine", "s.yaml", "-o", "d.xml"], "names no format"),
        (["mine", "s.yaml", "-o", "no/r.json"], "there is no folder no"),
        (["mine", "s.yaml", "-o", "r.csv", "--table", "rule"], 'Did you mean "rules"?'),
        (["mine", "s.yaml", "-o", "d.xml", "--format", "csv"], "is an input"),
        (["extract", "s.yaml", "-o", "s.yaml", "--format", "jsonl"], "is an input"),
        (["mine", "s.yaml", "--jobs", "0"], "above 0"),
    ],
)
def test_bad_usage(spec, cli, arguments, problem):
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert problem in err
    assert sorted(os.listdir()) == ["d.xml", "s.yaml"]  # noqa: PTH208


def test_extract_gives_each_record_with_its_place(spec, cli):
    assert list(map(json.loads, cli("extract", spec, "--format", "jsonl").out.splitlines())) == [
        {"file": "d.xml", "line": 2, "path": "/d/b[1]", "items": ["item=x", "item=y"]},
        {"file": "d.xml", "line": 3, "path": "/d/b[2]", "items": ["item=x"]},
    ]


def test_control_characters_are_shown_not_run(spec, write, cli):
    write("d.xml", "<d><b><i>&#x9b;2J</i><i>[red]&#x202e;</i></b></d>")
    for command in ("mine", "extract"):
        assert r"\x9b2J" in cli(command, spec).out
        assert r"[red]\u202e" in cli(command, spec).out


def test_values_that_differ_in_case_stay_apart_with_a_message(spec, write, cli):
    write("d.xml", "<d><b><i>Milk</i><i>milk</i></b></d>")
    _, out, err = cli("extract", spec)
    assert "item=Milk, item=milk" in out
    assert '"Milk" and "milk"' in err
    assert "fold_case" in err


def test_plugins_lists_each_miners_options(cli):
    out = cli("plugins").out
    assert all(
        word in out for word in ("miner apriori", "min_support", "level-wise", "paper_measures", ".parquet", "lift")
    )


def test_the_standard_input(spec, python):
    status, out, _ = python("-m", "xarframe", "extract", spec, "-", input=DOCUMENT)
    assert (status, out.splitlines()[1]) == (0, "<stdin>:3  /d/b[2]  item=x")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["mine", "--help"], {"numpy", "lxml", "pydantic"}), (["mine", str(SPECS / "shop.yaml")], {"numba", "pandas"})],
)
def test_small_jobs_load_little(python, arguments, unwanted):
    err = python("-X", "importtime", "-m", "xarframe", *arguments).err
    loaded = {line.split("|")[-1].strip() for line in err.splitlines()}
    assert "xarframe.errors" in loaded
    assert not loaded & unwanted


@posix_only
def test_a_full_disk_leaves_the_earlier_file(spec, write, python):
    import resource

    write("r.json", "earlier")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))  # noqa: E731
    status, _, err = python("-B", "-m", "xarframe", "mine", spec, "-o", "r.json", preexec_fn=limit)
    assert (status, err) == (2, "error: r.json: cannot write this file: File too large\n")
    assert [path.read_text() for path in Path().glob("*r.json*")] == ["earlier"]


def test_a_terminal_gets_a_progress_bar(spec, cli, monkeypatch):
    from xarframe.cli import console

    assert "━" not in cli("mine", spec).err
    monkeypatch.setattr(console, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "━" in cli("mine", spec).err


@pytest.mark.parametrize(
    "arguments",
    [
        "mine s.yaml docs --format json",
        "mine docs --format json",
        "extract s.yaml docs/**/*.xml --format csv",
        "check r.json docs",
        "check r.json do*",
        "check r.json ~/docs/new/d.xml",
        "predict r.json docs --format json",
        "explain r.json --rule 1",
        "export r.json --format html",
        "profile docs",
    ],
)
def test_no_command_overwrites_a_document_however_it_is_named(spec, write, cli, monkeypatch, arguments):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    text = "<d>" + "<b><i>x</i><i>y</i></b><b><i>p</i><i>q</i></b>" * 20 + "</d>"  # enough for a draft
    document = write("docs/new/d.xml", text)
    assert cli("mine", spec, "docs", "--set", "min_count=1", "-o", "r.json").status == 0
    status, _, err = cli(*arguments.split(), "-o", document)
    assert (status, "is an input" in err, Path(document).read_text()) == (2, True, text), err


def test_a_dtd_is_not_overwritten(spec, write, cli):
    dtd = write("docs/d.dtd", text := '<!-- names -->\n<!ENTITY u "ü">')
    write("docs/d.xml", f'<!DOCTYPE d SYSTEM "d.dtd">{DOCUMENT}')
    status, _, err = cli("mine", spec, "docs", "--format", "json", "-o", dtd)
    assert (status, "is an input" in err, Path(dtd).read_text("utf-8")) == (2, True, text), err


def test_an_earlier_output_beside_the_documents_is_replaced(spec, write, cli):
    write("docs/d.xml", DOCUMENT)
    assert cli("mine", spec, "docs", "-o", write("docs/r.json", "old")).status == 0
    assert json.loads(Path("docs/r.json").read_text())["records"] == 2
