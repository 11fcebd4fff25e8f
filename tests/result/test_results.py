import csv
import json
import math
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
import xarframe
from xarframe import Dataset, InputError, SpecError
from xarframe.writers.data import cells

ROOT = Path(__file__).parents[2]
labels = st.text(st.characters(exclude_categories=["Cs"]), max_size=4) | st.sampled_from(
    ['a,"b"', "=1+1", "\x1b[2J", "\x9b"]
)
odd_baskets = st.lists(st.lists(labels, max_size=3), max_size=4)


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def test_measures_come_from_the_counts():
    result = Dataset.from_transactions([["a", "b"]] * 3 + [["a"]] + [["c"]] * 6).mine("apriori")
    rows = {row["antecedent"][0]: row for row in result.rules.to_pylist()}
    assert rows["a"] == {
        **{"antecedent": ["a"], "consequent": ["b"], "count": 3, "antecedent_count": 4, "consequent_count": 3},
        **{"support": 0.3, "confidence": 0.75, "lift": 2.5, "leverage": 0.18, "conviction": 2.8},
    }
    assert rows["b"]["conviction"] == math.inf


@given(odd_baskets)
def test_every_format_holds_every_row(write, monkeypatch, baskets):
    monkeypatch.setattr(cells, "_ROWS_AT_ONCE", 3)
    result = Dataset.from_transactions(baskets).mine("apriori", min_count=1, search="level-wise")
    rules = result.rules.to_pylist()
    for name in ("r.json", "r.csv", "r.parquet"):
        result.save(name)
    assert xarframe.load_result("r.json") == result
    finite = [{**rule, "conviction": None if rule["conviction"] == math.inf else rule["conviction"]} for rule in rules]
    assert strict_json(Path("r.json").read_bytes())["rules"] == finite
    assert pq.read_table("r.parquet").to_pylist() == rules
    with Path("r.csv").open(encoding="utf-8", newline="") as file:
        rows = [
            {name: json.loads(cell.replace("inf", "Infinity", cell == "inf")) for name, cell in row.items()}
            for row in csv.DictReader(file)
        ]
    assert rows == rules
    assert not {"\x1b", "\x9b"} & {*str(result), *Path("r.json").read_text("utf-8"), *Path("r.csv").read_text("utf-8")}


@pytest.mark.parametrize("spec", sorted(ROOT.glob("specs/*.yaml")), ids=lambda path: path.stem)
def test_a_saved_result_loads_whole_and_its_spec_runs_again(write, spec):
    result = xarframe.mine(spec)
    result.save("r.json")
    loaded = xarframe.load_result("r.json")
    assert loaded == result
    assert str(loaded) == str(result)
    assert xarframe.mine(loaded.spec).tables == result.tables


def test_a_result_keeps_its_bin_edges_and_explains_its_labels(write):
    write("d.xml", "<d><r>1</r><r>2</r><r>3</r><r>4</r></d>")
    spec = {"source": "d.xml", "for": {"$r": "/d/r"}, "return": {"n": {"value": "$r", "bins": 2}}}
    result = xarframe.mine(spec, miner="apriori", find="itemsets")
    assert result.spec["return"]["n"]["bins"] == ["3"]
    assert result.scope == "record"
    assert result.labels.to_pylist()[1] == {
        **{"label": "n=[3,inf)", "kind": "item", "field": "n", "value": "[3,inf)", "variable": "$r", "expression": None}
    }
    assert list(xarframe.load(result.spec, write("e.xml", "<d><r>9</r></d>")).transactions()) == [["n=[3,inf)"]]


def test_a_miners_own_columns_keep_their_types_and_never_become_formulas(write):
    result = Dataset.from_transactions([["a"]]).mine("apriori")
    own = pa.table(
        {
            "text": ["=1+1", "-2", "@x", None],
            "money": [Decimal("12345678901234567890.12"), Decimal("-0.10"), Decimal(0), None],
            "flag": [True, False, None, True],
            "numbers": [[1], [], None, [2, 3]],
        }
    )
    result = replace(result, tables={**result.tables, "own": own})
    result.save("r.json")
    assert xarframe.load_result("r.json") == result
    result.save("r.csv", table="own")
    assert Path("r.csv").read_text().splitlines()[1:4] == [
        '"\'=1+1",12345678901234567890.12,true,"[1]"',
        '"\'-2",-0.10,false,"[]"',
        '"\'@x",0.00,,"null"',
    ]


def test_dates_and_coded_texts_load_again_and_a_type_that_would_not_is_refused(write):
    result = Dataset.from_transactions([["a"]]).mine("apriori")
    own = pa.table({"=day, or not": [date(2020, 2, 29), None], "coded": pa.array(["=x", None]).dictionary_encode()})
    replace(result, tables={**result.tables, "own": own}).save("r.json")
    assert xarframe.load_result("r.json").table("own").to_pylist() == own.to_pylist()
    replace(result, tables={**result.tables, "own": own}).save("r.csv", table="own")
    assert Path("r.csv").read_text().splitlines() == ['"\'=day, or not",coded', '"2020-02-29","\'=x"', ","]
    with pytest.raises(SpecError, match='cannot hold the column "pair" of own'):
        replace(result, tables={**result.tables, "own": pa.table({"pair": [{"a": 1}]})}).save("r.json")


def test_equal_values_in_transactions_are_one_item_labelled_by_the_first():
    assert list(Dataset.from_transactions([[1, 2.0], [1.0, 2], [True]]).transactions()) == [["1", "2.0"]] * 2 + [["1"]]


def test_transactions_may_be_any_iterables():
    dataset = Dataset.from_transactions(iter([(1, "1", 2), {3}, iter([])]))
    assert list(dataset.transactions()) == [["1", "2"], ["3"], []]
    assert brute_force.itemsets_of(dataset.mine("apriori", min_count=1))[frozenset("12")] == 1


@pytest.mark.parametrize(
    ("transactions", "utilities", "problem"),
    [
        (["a b"], None, "not one string"),
        ([1], None, "list of plain values"),
        ([["a"]], [], "1 transactions but 0"),
        ([["a"]], [[1, 2]], "1 items but 2 utilities"),
        ([["a"]], [[math.nan]], "not a number"),
    ],
)
def test_bad_transactions_are_refused(transactions, utilities, problem):
    with pytest.raises(InputError, match=problem):
        Dataset.from_transactions(transactions, utilities)
