import csv
import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import xarframe
from join_worlds import holds, line_of, worlds

ROOT = Path(__file__).parents[2]
SPEC = {"for": {"$b": "/d/b"}, "return": {"i": "$b/i", "shop": "$b/@shop"}}


def document(*baskets):
    return f"<d>{''.join(f'''<b>{''.join(f'<i>{item}</i>' for item in basket)}</b>''' for basket in baskets)}</d>"


@given(worlds(), st.sampled_from(["apriori", "xar"]), st.none() | st.integers(1, 2))
def test_missing_items_are_those_of_brute_force(tmp_path, world, miner, top):
    spec = world.spec(tmp_path)
    dataset = xarframe.load(spec)
    result = dataset.mine(miner, min_count=1, min_confidence=0, max_length=3)
    assume(len(result.rules))
    ranked = sorted(
        enumerate(result.rules.to_pylist(), 1),
        key=lambda pair: (-Fraction(pair[1]["count"], pair[1]["antecedent_count"]), -pair[1]["count"]),
    )
    expected = []
    for unit, subtrees in world.subtrees(miner).items():
        for line, rows in subtrees:
            best = {}
            for number, rule in (pair for pair in ranked if pair[1].get("unit") == unit):
                for item in rule["consequent"]:
                    if holds(rule["antecedent"], rows, miner) and not holds([item], rows, miner):
                        best.setdefault(item, (rule["confidence"], number, rule["antecedent"]))
            expected += [(line, rank, item, *best[item]) for rank, item in enumerate(best, 1)][:top]
    table = result.predict(spec["source"], top=top).table.to_pylist()
    found = [(line_of(row), *[*row.values()][3:8]) for row in table]
    assert (sorted(found) if miner == "xar" else found) == sorted(expected)


@pytest.fixture
def saved(write):
    write("new.xml", document("a", "abc"))
    old = write("old.xml", document(["a", "=b"], ["a", "=b", "c"], ["a", "=b", "c"]).replace("<b>", '<b shop="x">'))
    xarframe.mine(SPEC, old, "apriori", min_count=2, max_length=2).save("r.json")
    return "r.json"


def test_every_format_has_the_same_rows(saved, cli):
    for ending in ("json", "csv", "parquet", "txt"):
        assert cli("predict", saved, "new.xml", "--field", "i", "-o", f"p.{ending}").status == 0
    rows = json.loads(Path("p.json").read_text())["predictions"]
    assert [(row["path"], row["rank"], row["item"]) for row in rows] == [
        ("/d/b[1]", 1, "i==b"),
        ("/d/b[1]", 2, "i=c"),
        ("/d/b[2]", 1, "i==b"),
    ]
    assert pq.read_table("p.parquet").to_pylist() == rows
    assert [row["item"] for row in csv.DictReader(Path("p.csv").read_text().splitlines())] == ["i==b", "i=c", "i==b"]
    assert Path("p.txt").read_text().splitlines()[1] == f"new.xml:1  /d/b[1]  i=c  66.7%  rule {rows[1]['rule']}: i=a"


def test_what_cannot_be_predicted_is_named(saved, cli):
    assert 'Did you mean "shop"' in cli("predict", saved, "new.xml", "--field", "shops").err
    cli("mine", ROOT / "specs/airforce.yaml", "-o", "written.json")
    assert "lead to no items" in cli("predict", "written.json", ROOT / "examples/airforce.xml").err


def test_a_missing_branch_of_a_subtree(write):
    old = write("old.xml", "<d>" + "<b><i>a</i><j>1</j></b>" * 3 + "<b><i>a</i></b><b/></d>")
    predictions = xarframe.mine({"for": SPEC["for"]}, old, "subtrees", min_count=2).predict(old).table
    assert {(row["path"], row["item"]) for row in predictions.to_pylist()} == {("/d/b[4]", 'j="1"')}


@given(st.lists(st.tuples(*[st.sampled_from(["", "x", "y"])] * 3), min_size=1, max_size=12), st.data())
def test_a_tree_gives_the_class_of_the_rule_that_holds_or_else_of_the_most_alike(rows, data):
    def xml(rows, names):
        cells = (" ".join(map("{}={!r}".format, names, row)) for row in rows)
        return f"<d>{''.join(map('<b {}/>'.format, cells))}</d>".encode()

    def fits(row, labels):
        return {*labels} <= {
            f"{name}={value}" if value else f"not {name}" for name, value in zip("pq", row, strict=False)
        }

    assume(any(row[2] for row in rows))
    spec = {"for": SPEC["for"], "return": {name: f"$b/@{name}" for name in "pqc"}}
    tree = xarframe.mine(spec, xml(rows, "pqc"), "id3", target="c")
    new = data.draw(st.lists(st.tuples(*[st.sampled_from(["", "x", "y", "z"])] * 2), min_size=1, max_size=5))
    predictions = tree.predict(xml(new, "pq"))
    assert not any('"c"' in note for note in predictions.notes)
    for row, own in zip(new, predictions.table.to_pylist(), strict=True):
        holding = [number for number, rule in enumerate(tree.rules.to_pylist(), 1) if fits(row, rule["antecedent"])]
        alike = sorted(known[2] for known in rows if known[2] and fits(known, own["antecedent"]))
        best = max(alike, key=alike.count)
        assert fits(row, own["antecedent"])
        assert (own["rule"], own["prediction"]) == (next(iter(holding), None), best)
        assert own["confidence"] == alike.count(best) / len(alike)


def test_a_tree_on_the_command_line(write, cli):
    write("old.xml", '<d><b shop="x"><i>a</i></b><b shop="y"><i>b</i></b><b shop="y"><i>b</i></b></d>')
    xarframe.mine(SPEC, "old.xml", "id3", target="shop").save("tree.json")
    assert cli("predict", "tree.json", write("new.xml", document("a", "c"))) == (
        0,
        "new.xml:1  /d/b[1]  x  100.0%  rule 1: i=a\nnew.xml:1  /d/b[2]  y  66.7%  no rule; the majority\n",
        "note: no rule fits 1 record; each has the class of most records like it\n",
    )
    assert "gives classes" in cli("predict", "tree.json", "new.xml", "--top", 1).err


def test_rules_that_lead_only_to_absences_say_so(saved):
    result = xarframe.load_result(saved)
    absences = result.labels.set_column(1, "kind", pa.array(["absent"] * len(result.labels)))
    with pytest.raises(xarframe.SpecError, match=r"what a record must lack\n`check` lists the records that break them"):
        replace(result, labels=absences).predict("new.xml")
