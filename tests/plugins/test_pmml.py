"""PMML, as readers that we did not write understand it."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from nyoka import PMML44
from sklearn_pmml_model.tree import PMMLTreeClassifier

import xarframe
from tree_worlds import ODD_COLOURS, pmml_inputs, tree_world
from xarframe import Dataset, SpecError
from xarframe_id3 import Tree

SPECS = Path(__file__).parents[2] / "specs"
ODD = [*ODD_COLOURS, "two\nlines\tand a tab", "]]>", "\x9b"]


@pytest.fixture
def scorer():
    """A full scoring engine, which runs on Java."""
    pypmml = pytest.importorskip("pypmml")
    if not shutil.which("java"):
        pytest.skip("pypmml needs Java")
    return lambda name: pypmml.Model.load(str(Path(name).resolve()))  # Java keeps its first working folder


def parsed(result, **options):
    result.save("r.pmml", **options)
    return PMML44.parse("r.pmml", silence=True)


def association_model(result, **options):
    (model,) = parsed(result, **options).AssociationModel
    items = {item.id: item.value for item in model.Item}
    sets = {own.id: [items[member.itemRef] for member in own.ItemRef] for own in model.Itemset}
    assert (model.numberOfItems, model.numberOfItemsets) == (len(items), len(sets))
    assert (model.numberOfRules, model.numberOfTransactions) == (len(model.AssociationRule), result.records)
    return model, sets


def extensions(element):
    return {extension.name: extension.value for extension in element.Extension}


@pytest.mark.filterwarnings("ignore:X has feature names")
@pytest.mark.parametrize("seed", range(4))
def test_scikit_learn_predicts_the_same_classes_from_raw_numbers_and_unseen_values(write, seed):
    result, records = tree_world(write, seed, is_simple=True)
    result.save("r.pmml")
    assert " below " in Path("r.pmml").read_text()
    model, frame = PMMLTreeClassifier("r.pmml"), pd.DataFrame(map(pmml_inputs, records))
    for name in ("colour", "node"):  # this reader takes categories as their numbers
        known = model.field_mapping[name][1].categories
        frame[name] = [known.index(value) if value in known else len(known) for value in frame[name]]
    expected = Tree(result).predict(records)
    assert any(expected["fallback"].to_pylist())
    assert model.predict(frame).tolist() == expected["prediction"].to_pylist()


@pytest.mark.parametrize("seed", range(3))
def test_a_scoring_engine_ends_at_the_same_node_with_missing_odd_and_folded_values(write, scorer, seed):
    result, records = tree_world(write, seed)
    result.save("r.pmml")
    model = scorer("r.pmml")
    for record, expected in zip(records, Tree(result).predict(records).to_pylist(), strict=True):
        scored = model.predict(pmml_inputs(record))
        assert (scored["prediction"], scored["confidence"]) == (expected["prediction"], expected["confidence"])
        assert int(scored["node_"].split()[0]) == expected["node"]  # the output gives way to the field `node`


def test_a_scoring_engine_applies_the_rules(write, scorer):
    Dataset.from_transactions([["a=1", "b=<2>"], ["a=1", "b=<2>"], ["a=1"], ["c"]]).mine("apriori", min_count=2).save(
        "r.pmml"
    )
    scored = scorer("r.pmml").predict({"transaction": "1", "item": "a=1"})
    assert (scored["consequent"], scored["confidence"]) == ("b=<2>", 2 / 3)


def test_every_node_keeps_its_place_counts_and_text(write):
    result, _ = tree_world(write, 0)
    (model,) = parsed(result).TreeModel
    found, stack = {}, [(model.Node, None)]
    while stack:
        node, parent = stack.pop()
        stack += [(child, int(node.id)) for child in node.Node if child.id.isdecimal()]
        found[int(node.id)] = node, parent
    assert len(found) == len(result.table("nodes"))
    for row in result.table("nodes").to_pylist():
        node, parent = found[row["id"]]
        seen = (parent, node.score, node.recordCount, node.ScoreDistribution[0].recordCount)
        assert seen == (row["parent"], row["prediction"], row["count"], row["correct"])
        if row["condition"] in ("not colour", "not size", "not node"):
            assert node.SimplePredicate.operator == "isMissing"
        elif (row["condition"] or "").startswith("colour="):
            assert f"colour={node.SimplePredicate.value}" == row["condition"]


def test_a_tree_deeper_than_pythons_stack_is_written(write):
    result, depth = xarframe.mine(SPECS / "garden.yaml"), 3000
    chain = {"id": np.arange(depth), "parent": [None, *range(depth - 1)], "condition": ["soil=clay"] * depth}
    chain |= {"count": [1] * depth, "prediction": ["good"] * depth, "correct": [1] * depth}
    replace(result, tables={**result.tables, "nodes": pa.table(chain)}).save("r.pmml")
    assert Path("r.pmml").read_text().count("</Node>") == depth


@pytest.mark.parametrize(
    "mine",
    [
        *(lambda miner=miner: xarframe.mine(SPECS / "shop.yaml", miner=miner) for miner in ("apriori", "tku", "xar")),
        lambda: xarframe.mine(SPECS / "itineraries.yaml"),
        lambda: xarframe.mine(SPECS / "shop-subtrees.yaml"),
        lambda: Dataset.from_transactions([ODD[:4], ODD[3:7], ODD[6:]]).mine("apriori", min_count=1),
    ],
)
def test_nyoka_reads_the_same_rules_and_measures(write, mine):
    result = mine()
    model, sets = association_model(result)
    supports = {own.id: own.support for own in model.Itemset}
    assert len(result.rules)
    for rule, row in zip(model.AssociationRule, result.rules.to_pylist(), strict=True):
        for side in ("antecedent", "consequent"):
            assert sets[getattr(rule, side)] == row.pop(side)
            assert supports[getattr(rule, side)] == row[f"{side}_count"] / result.records
        for measure in ("support", "confidence", "lift", "leverage"):
            assert getattr(rule, measure) == row.pop(measure)
        assert {*extensions(rule)} == {name for name, value in row.items() if value is not None}
        for name, text in extensions(rule).items():
            assert (
                all(label in text for label in row[name])
                if name == "constraint"
                else (text == "true" if isinstance(row[name], bool) else type(row[name])(text)) == row[name]
            )
    assert model.minimumConfidence == min(result.rules["confidence"].to_pylist())


def test_itemsets_keep_their_utilities_and_no_rules_is_a_model_too(write):
    result = xarframe.mine(SPECS / "shop-profits.yaml")
    model, sets = association_model(result, table="itemsets")
    found = [(sets[own.id], own.support, extensions(own)["utility"]) for own in model.Itemset]
    assert found == [(row["items"], row["support"], str(row["utility"])) for row in result.itemsets.to_pylist()]
    assert association_model(Dataset.from_transactions([["a"]]).mine("apriori"))[1] == {}


@pytest.mark.parametrize(
    ("spec", "options", "problem"),
    [
        ("airforce", [], 'cannot express the written pattern "ssa_base" in rule 1'),
        ("garden", ["--table", "rules"], 'cannot express the absence "not soil" in rule 4'),
        ("garden", ["--table", "gains"], 'not the table "gains"'),
        ("itineraries", ["--table", "itemsets"], 'counted together with their "constraint"'),
    ],
)
def test_what_pmml_cannot_express_is_refused_by_name(cli, spec, options, problem):
    status, out, err = cli("mine", SPECS / f"{spec}.yaml", "--format", "pmml", *options)
    assert (status, out) == (2, "")
    assert problem in err


def test_items_that_must_share_a_row_are_refused(write):
    source = write("d.xml", '<d><r><l a="1" b="2"/></r><r><l a="1"/><l b="2"/></r></d>')
    spec = {"source": source, "for": {"$r": "/d/r", "$l": "$r/l"}, "return": {"a": "$l/@a", "b": "$l/@b"}}
    with pytest.raises(SpecError, match=r"rule 1 \(\w=\d, \w=\d\): its items must hold in one row"):
        xarframe.mine(spec, miner="xar", min_count=1).save("r.pmml")


def test_texts_and_edges_beyond_pmml_are_refused(write):
    with pytest.raises(SpecError, match=r'"a\\x00": XML has no character U\+0000'):
        Dataset.from_transactions([["a\0", "b"]]).mine("apriori", min_count=1).save("r.pmml")
    fields = {"n": {"value": "$r/@n", "bins": ["1", "1.00000000000000000001"]}, "c": "$r/@c"}
    spec = {
        "source": write("d.xml", '<d><r n="1" c="a"/><r n="2" c="b"/></d>'),
        "for": {"$r": "/d/r"},
        "return": fields,
    }
    with pytest.raises(SpecError, match='the bins of "n"'):
        xarframe.mine(spec, miner="id3", target="c").save("r.pmml")
