"""A plugin that fails as it runs, or returns what it should not, is named."""

import io
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import xarframe
from xarframe import Dataset, PluginError
from xarframe.plugin import Drawing, Findings, Itemsets, Label, Measure, Miner, Options, Ragged, Rules, Writer

ROOT = Path(__file__).parents[2]
SHOP = ROOT / "specs/shop.yaml"
DATASET = Dataset.from_transactions([["a", "b"], ["a", "b"], ["a"]])
A, B = (Ragged.from_lists([[item]], 2) for item in range(2))
ITEMSETS = Itemsets(A, np.array([3]))
RULES = Rules(A, B, np.array([2]), np.array([3]), np.array([2]))


def findings(**changes):
    return replace(Findings(3, ITEMSETS, RULES), **changes)


def rules(**changes):
    return findings(rules=replace(RULES, **changes))


def itemsets(**changes):
    return findings(itemsets=replace(ITEMSETS, **changes))


def labelled(*cells):
    return replace(rules(consequents=Ragged.from_lists([[2]], 3)), labels=[Label(*cells)])


def returning(found, **more):
    return Miner("shaky", "", Options, lambda *_: found, **more)


def fail(*_):
    return {}["lost"]


MALFORMED = {
    "returned list, not Findings": [],
    "`records` of its Findings cannot be float": findings(records=3.0),
    "`rules` of its Findings cannot be Itemsets": findings(rules=ITEMSETS),
    "claims 4 records, and the dataset has 3": findings(records=4),
    "Itemsets.items must be a Ragged": itemsets(items=[[0]]),
    "offsets that rise from 0": itemsets(items=A._replace(offsets=np.array([0, 9]))),
    "offsets that rise": itemsets(items=A._replace(offsets=np.array([0, 9, 1])), counts=np.array([1, 1])),
    "needs int32 values": itemsets(items=A._replace(values=np.array([0], np.int64))),
    "neither an item": itemsets(items=Ragged.from_lists([[2]], 2)),
    "a number that is neither": rules(consequents=Ragged.from_lists([[-1]], 2)),
    "Itemsets.counts has the length 2, and its table has 1 row": itemsets(counts=np.array([1, 1])),
    "Itemsets.counts must be a NumPy array of whole numbers, not list": itemsets(counts=[3]),
    "row 1 of `itemsets`: `count` is above the 3 records": itemsets(counts=np.array([4], np.uint8)),
    "`itemsets`: `count` is negative": replace(itemsets(counts=np.array([-1], np.int32)), records=None),
    "Rules.counts must be a NumPy array of whole numbers, not an array of float64": rules(counts=np.array([0.5])),
    "`rules`: `count` is negative": rules(counts=np.array([-2])),
    "Rules.consequents has the length 0": rules(consequents=Ragged.from_lists([], 2)),
    "`consequent` is empty": rules(consequents=Ragged.from_lists([[]], 2)),
    "`count` is above `antecedent_count`": rules(antecedent_counts=np.array([1])),
    "`count` is above `consequent_count`": rules(consequent_counts=np.array([1])),
    "`antecedent_count` is above the 3 records": rules(antecedent_counts=np.array([9])),
    'the column "count" of rules needs another name': rules(columns={"count": np.array([1])}),
    'the column "items" of itemsets needs another name': itemsets(columns={"items": B}),
    'the column "x" of rules has the length 2': rules(columns={"x": np.ones(2)}),
    "or a Ragged, not an array of <U2": rules(columns={"x": np.array(["no"])}),
    "or a Ragged, not an array of object": rules(columns={"x": np.array([print])}),
    '"x" of rules is of the type binary': rules(columns={"x": pa.array([b"no"])}),
    "needs a column `lift` of the type double": rules(columns={"lift": pa.array(["high"])}),
    'the table "rules" needs another name': findings(tables={"rules": pa.table({"x": [1]})}),
    'the table "spec" needs another name': findings(tables={"spec": pa.table({"x": [1]})}),
    "must be a pyarrow.Table, not dict": findings(tables={"own": {"x": [1]}}),
    "each with a name of its own": findings(tables={"own": pa.table([[1], [2]], ["x", "x"])}),
    'of the table "own" is of the type struct': findings(tables={"own": pa.table({"x": [{"y": 1}]})}),
    '"itme" is not a field. Did you mean "item"?': labelled("no", "absent", "itme"),
    "a label of the kind absent needs its `field`": labelled("no", "absent"),
    "needs its `expression`": labelled("no", "expression"),
    '"no" is not a pattern of the spec': labelled("no", "pattern"),
    'unknown kind "absnt". Did you mean "absent"?': labelled("no", "absnt"),
    "must each be a Label": findings(labels=["no"]),
    '"a" is repeated': labelled("a", "absent", "item"),
    '`required_field` "class" is not a field': findings(required_field="class"),
    "`scope` must be": findings(scope="rows"),
}


@pytest.mark.parametrize("problem", MALFORMED)
def test_malformed_findings_are_refused(problem):
    with pytest.raises(PluginError, match=r"^the miner shaky failed: ") as caught:
        DATASET.mine(returning(MALFORMED[problem]))
    assert problem in str(caught.value)


def test_every_kind_of_column_that_is_taken_can_be_saved(tmp_path):
    columns = {
        "labels": B,
        "small": np.array([1], np.uint8),
        "flag": np.array([True]),
        "single": np.array([0.5], np.float32),
        "text": pa.chunked_array([["x"]]),
        "exact": pa.array([Decimal("1.50")]),
        "day": pa.array([date(2020, 2, 29)]),
        "nested": pa.array([[["x"], []]]),
        "nothing": pa.nulls(1),
    }
    result = DATASET.mine(returning(replace(rules(columns=columns), records=np.int64(3))))
    result.save(tmp_path / "r.json")
    assert xarframe.load_result(tmp_path / "r.json") == result


@pytest.mark.parametrize("mine", [fail, lambda *_: Path("absent").read_text(), lambda *_: exit(1)])
def test_a_miner_that_raises_is_named_with_its_line(mine):
    with pytest.raises(PluginError, match=r"^the miner shaky failed: \w+.* \(.*test_plugin_faults.py, line \d+\)$"):
        DATASET.mine(Miner("shaky", "", Options, mine))


@pytest.mark.parametrize("describe", [fail, Drawing("rules", fail), lambda _: "one text", lambda _: [1]])
def test_describe_fails_in_its_miners_name(tmp_path, describe):
    with xarframe.register(returning(findings(), describe=describe)):
        DATASET.mine("shaky").save(tmp_path / "r.json")
        with pytest.raises(PluginError, match=r"^describe of the miner shaky failed"):
            str(xarframe.load_result(tmp_path / "r.json"))


@pytest.mark.parametrize("draft_options", [fail, lambda _: {"x": print}])
def test_draft_options_fail_in_their_miners_name(cli, draft_options):
    with xarframe.register(returning(findings(), draft_options=draft_options)):
        assert "error: draft_options of the miner shaky failed" in cli("mine", ROOT / "examples/shop.xml").err


@pytest.mark.parametrize(
    ("classify", "problem"),
    [
        (fail, "KeyError"),
        (lambda *_: pa.table({"prediction": ["x"], "rule": [1]}), "a row for each record"),
        (lambda _, dataset: pa.table({"class": ["x"] * len(dataset)}), "needs the columns prediction and rule"),
    ],
)
def test_classify_fails_in_its_miners_name(classify, problem):
    with xarframe.register(returning(findings(), classify=classify)):
        result = xarframe.mine(SHOP, miner="shaky")
        with pytest.raises(PluginError, match=f"^classify of the miner shaky failed: .*{problem}"):
            result.predict(ROOT / "examples/shop.xml")


@pytest.mark.parametrize(
    ("compute", "problem"),
    [
        (fail, "KeyError"),
        (lambda _: 1.0, r"shape \(1,\), not \(\)"),
        (lambda _: ["high"], "could not convert"),
        (lambda counts: np.negative(counts.both, out=counts.both), "read-only"),
    ],
)
def test_a_failing_measure_is_named(compute, problem):
    with (
        xarframe.register(Measure("odd", "", compute)),
        pytest.raises(PluginError, match=f"^the measure odd failed: .*{problem}"),
    ):
        DATASET.mine(returning(findings()))


@pytest.mark.parametrize(
    ("writing", "problem"),
    [
        (fail, "KeyError"),
        (lambda _, stream, __: stream.write("text"), "bytes"),
        (lambda _, stream, __: io.TextIOWrapper(stream).close(), "it closed the stream"),
        (lambda *_: Path("template.txt").read_text(), "FileNotFoundError"),
    ],
)
def test_a_failing_writer_is_named_and_leaves_the_earlier_file(write, cli, writing, problem):
    with xarframe.register(Writer("odd", "", (".odd",), writing)):
        status, _, err = cli("mine", SHOP, "-o", write("r.odd", "earlier"))
    assert (status, Path("r.odd").read_text()) == (2, "earlier")
    assert err.startswith("error: the writer odd failed: ") and problem in err
