"""What is written holds only values that the spec selects, and no absolute path."""

import json
import shutil
from pathlib import Path

import pytest

import xarframe

ORDER = """<o via="web" mail="kim@example.org" xmlns:p="urn:p"><!-- secret -->secret
  <card kind="visa">4000-secret</card><tag k="size" v="big"/><tag k="secret" v="secret"/><tags>a,secret,b</tags>
  <p:box p:n="12" id="secret"><item price="secret">tea</item><item>mug</item></p:box>
</o>"""


def excerpt(write, field, xml=ORDER, **more):
    spec = {"for": {"$o": "/r/o"}, "return": {"f": field, "via": "$o/@via"}, **more}
    options = {"min_count": 1, "antecedent_only": "via", "consequent_only": "f", "max_length": 2}
    return xarframe.mine(spec, write("d.xml", f"<r>{xml}</r>"), "apriori", **options).explain(1).supporting[0].excerpt


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("$o//item", '<o via="web"><p:box><item>tea</item><item>mug</item></p:box></o>'),
        ('$o/tag[@k = "size"]/@v', '<o via="web"><tag k="size" v="big"/></o>'),
        ({"value": "$o/p:box/@p:n", "bins": [10]}, '<o via="web"><p:box p:n="12"/></o>'),
        ({"value": "$o/tags", "split": ",", "exclude": "secret"}, '<o via="web"><tags>a,b,…</tags></o>'),
        ('substring-after($o/@mail, "@")', '<o via="web" mail="…"/>'),
        ("substring($o/card, 1, 4)", '<o via="web"><card>…</card></o>'),
        ("exists($o/card)", '<o via="web"><card/></o>'),
        ('$o/card[contains(., "4000")]/@kind', '<o via="web"><card kind="visa"/></o>'),
        ('($o/card/@kind, "none")[1]', '<o via="web"><card kind="visa"/></o>'),
    ],
    ids=str,
)
def test_an_excerpt_has_the_selected_values_and_the_tags_around_them(write, field, expected):
    assert excerpt(write, field, where='$o/@mail != ""') == expected


def test_subtrees_that_where_leaves_out_stay_hidden(write):
    more = {"for": {"$o": "/r/o", "$l": "$o/l"}, "where": '$l/@is = "public"'}
    shown = excerpt(write, "$l/@v", '<o via="web"><l is="public" v="a"/><l v="secret"/></o>', **more)
    assert 'v="a"' in shown and "secret" not in shown


def test_a_rules_own_values_are_shown_however_long_the_record(write):
    others = "".join(f"<i>other {n}</i>" for n in range(500))
    write("d.xml", f"<r><o>{others}<i>x</i><i>y</i></o><o><i>x</i><i>y</i></o></r>")
    result = xarframe.mine({"for": {"$o": "/r/o"}, "return": {"i": "$o/i"}}, "d.xml", "apriori", min_count=2)
    assert result.explain(1).supporting[0].excerpt.endswith("<i>x</i><i>y</i></o> ...")


def test_a_written_rule_shows_only_the_values_that_it_names(write):
    patterns = {
        "web": {"for": {"$o": "/r/o"}, "where": ['$o/@via = "web"', 'contains($o/card, "4")']},
        "tea": {"for": {"$o": "/r/o"}, "where": '$o//item = "tea"'},
    }
    result = xarframe.mine({"patterns": patterns, "rules": "web => tea"}, write("d.xml", f"<r>{ORDER}</r>"), "xar")
    assert (
        result.explain(1).supporting[0].excerpt
        == '<o via="web"><card>…</card><p:box><item>tea</item><item>…</item></p:box></o>'
    )


@pytest.fixture
def spec(write, tmp_path):
    for name in ("a", "b"):
        write(f"data/{name}.xml", f"<r>{ORDER}</r>")
    write("data/bad.xml", "<r>")
    write("data/none.xml", "<r/>")
    write("data/notes.txt", "")
    fields = {"item": "$o//item", "gone": "$o/@gone"}
    spec = {
        "source": str(tmp_path / "data"),
        "for": {"$o": "/r/o"},
        "return": fields,
        "mine": {"apriori": {"min_count": 1}},
    }
    return tmp_path / write("specs/s.yaml", json.dumps(spec))


@pytest.mark.parametrize("working_folder", [".", "data", "/"])
def test_no_format_holds_a_secret_or_an_absolute_path(spec, tmp_path, cli, monkeypatch, working_folder):
    monkeypatch.chdir(working_folder)
    result = xarframe.mine(spec, skip_bad_files=True)
    for ending in ("json", "html", "txt", "pmml", "dot", "sch", "xq"):
        result.save(file := tmp_path / f"r.{ending}")
        text = file.read_text("utf-8")
        assert [word for word in (tmp_path.name, "4000-", "kim@") if word in text] == []
    assert tmp_path.name not in cli("mine", spec, "--skip-bad-files", "--format", "json").out
    assert '"file":"' in (tmp_path / "r.html").read_text("utf-8")
    loaded = xarframe.load_result(tmp_path / "r.json")
    assert (loaded == result, loaded.explain(1).supporting_count) == (True, 2)


def test_a_result_finds_its_documents_when_they_move_together(spec, tmp_path, tmp_path_factory, monkeypatch):
    xarframe.mine(spec, skip_bad_files=True).save("specs/r.json")
    moved = Path(shutil.move(tmp_path, tmp_path_factory.mktemp("elsewhere") / "project"))
    monkeypatch.chdir(moved / "data")
    assert xarframe.load_result(moved / "specs/r.json").explain(1).supporting_count == 2


def test_documents_that_no_relative_path_reaches_are_found_on_this_machine_alone(spec, tmp_path, cli, monkeypatch):
    monkeypatch.chdir("/")
    text = cli("mine", spec, "--skip-bad-files", "--format", "json").out
    (saved := tmp_path / "specs/r.json").write_text(text)
    assert tmp_path.name not in text
    assert cli("explain", saved, "--rule", 1).status == 0
    saved.write_text(text.replace('"note": "', '"note": "0'))
    assert "Name them after the result" in cli("explain", saved, "--rule", 1).err
    assert cli("explain", saved, tmp_path / "data", "--rule", 1).status == 0


def test_a_result_of_format_1_is_exported_without_its_folders(write, cli):
    sample = Path(__file__).parents[1] / "result/format1/apriori.json"
    assert "/project" in sample.read_text()
    assert "/project" not in cli("export", sample, "--format", "json").out


def test_an_absolute_path_in_doc_is_written_as_a_relative_one(write, tmp_path):
    write("data/u.xml", '<u><c id="1" land="D"/></u>')
    variables = {"$o": "/r/o", "$c": f'doc("{tmp_path}/data/u.xml")/u/c'}
    spec = {"for": variables, "where": "$o/@c = $c/@id", "return": {"via": "$o/@via", "land": "$c/@land"}}
    result = xarframe.mine(spec, write("data/d.xml", '<r><o c="1" via="web"/></r>'), "xar", min_count=1)
    for name in ("r.json", "r.html", "r.txt", "r.xq", "r.sch", "r.dot"):
        result.save(name)
        assert tmp_path.name not in Path(name).read_text("utf-8")
    assert xarframe.load_result("r.json") == result
    write("elsewhere.json", Path("r.json").read_text().replace('"note": "', '"note": "0'))
    assert xarframe.load_result("elsewhere.json").explain(1).supporting_count == 1
