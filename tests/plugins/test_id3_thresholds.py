"""The thresholds that id3 learns for fields with `bins: auto`."""

import random
import re
import shutil
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import compress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from entropies import classes_of, gain_and_split_info, log2
from outside_readers import assert_lxml_agrees, assert_saxon_agrees
from xarframe import InputError, SpecError
from xarframe_id3 import Tree, growth
from xarframe_id3.folds import deal_folds

NOISE = Decimal("1e-20")
FIELDS = {"n": {"value": "$r/n", "bins": "auto"}, "k": "$r/k", "m": {"value": "$r/m", "bins": "auto"}, "y": "$r/y"}
NUMBERS = ["-3", "0", "0.25", "1", "1.0", "7", "10", "260"]


def values(texts, least=0, most=1):
    return st.lists(st.sampled_from(texts), min_size=least, max_size=most)


some_records = st.lists(
    st.fixed_dictionaries(
        {"n": values(NUMBERS), "k": values("pq"), "m": values(NUMBERS, most=2), "y": values("abc", least=1)}
    ),
    min_size=6,
    max_size=40,
)


def document(records):
    rows = ("".join(f"<{name}>{value}</{name}>" for name in record for value in record[name]) for record in records)
    return "<d>" + "".join(f"<r>{row}</r>\n" for row in rows) + "</d>"


def load(records, fields=FIELDS):
    return xarframe.load({"for": {"$r": "/d/r"}, "return": fields}, document(records).encode())


def holds(condition, record):
    name, sign, edge = re.fullmatch(r"(?:not |has )?(\w+)(?: ?(<|>=|=) ?(.*))?", condition).groups()
    tests = {
        None: lambda _: True,
        "=": lambda value: value == edge,
        "<": lambda value: Decimal(value) < Decimal(edge),
        ">=": lambda value: Decimal(value) >= Decimal(edge),
    }
    return any(map(tests[sign], record[name])) != condition.startswith("not ")


def candidates(records, name, is_several):
    """A field's splits in groups. The best of a group pays for the size of the group, if the tree is pruned."""
    if name == "k":
        return [[[f"k={value}" for value in "pq"] + ["not k"]]]

    def edges(pick):
        return sorted({pick(map(Decimal, record[name])) for record in records if record[name]})[1:]

    presence = [[f"has {name}", f"not {name}"]]
    if not is_several:
        return [presence, [[f"{name} < {edge}", f"{name} >= {edge}", f"not {name}"] for edge in edges(max)]]
    below = [[f"{name} < {edge}", f"not {name} < {edge}"] for edge in edges(min)]
    return [below, presence, [[f"{name} >= {edge}", f"not {name} >= {edge}"] for edge in edges(max)]]


def parts_of(records, conditions):
    parts = ([record for record in records if holds(condition, record)] for condition in conditions)
    return dict(enumerate(filter(None, parts)))


def best_parts(records, several, criterion, min_node_size, prune):
    chosen, best = {}, 0
    for name in "nkm":
        gain, parts = 0, {}
        for group in candidates(records, name, name in several):
            splits = [parts_of(records, conditions) for conditions in group]
            splits = [split for split in splits if min(map(len, split.values())) >= min_node_size]
            for split in splits:
                charged = gain_and_split_info(records, split)[0] - prune * log2(len(splits)) / len(records)
                if charged > gain + NOISE:
                    gain, parts = charged, split
        merit = gain / gain_and_split_info(records, parts)[1] if parts and criterion == "gain_ratio" else gain
        if merit > best + NOISE:
            chosen, best = parts, merit
    return chosen


@given(some_records, st.sampled_from(["gain", "gain_ratio"]), st.integers(1, 3), st.booleans())
def test_every_split_is_the_best_by_brute_force(records, criterion, min_node_size, prune):
    dataset = load(records)
    result = dataset.mine("id3", target="y", criterion=criterion, min_node_size=min_node_size, prune=prune)
    several = {name for name in "nm" if any(len({*map(Decimal, record[name])}) > 1 for record in records)}
    nodes, reaching = result.tables["nodes"].to_pylist(), {0: records}
    for node in nodes:
        at_node, children = reaching[node["id"]], [child for child in nodes if child["parent"] == node["id"]]
        assert (node["count"], node["correct"]) == (len(at_node), max(classes_of(at_node).values()))
        for child in children:
            reaching[child["id"]] = [record for record in at_node if holds(child["condition"], record)]
        if children or not prune:
            expected = best_parts(at_node, several, criterion, min_node_size, prune).values()
            assert sorted(str(reaching[child["id"]]) for child in children) == sorted(map(str, expected))
    reached = Tree(result).predict(dataset)["node"].to_pylist()
    assert all(record in reaching[node] for record, node in zip(records, reached, strict=True))
    assert sorted(set(reached)) == result.rules["node"].to_pylist()


def noisy(seed, size):
    draw = random.Random(seed)
    records = []
    for _ in range(size):
        n = [f"{draw.uniform(0, 100):.2f}"] * (draw.random() < 0.9)
        m = [str(draw.randrange(30)) for _ in range(draw.randrange(3))]
        is_high = (float(n[0]) > 40 if n else True) != any(int(value) > 24 for value in m)
        records.append({"n": n, "k": [draw.choice("pq")], "m": m, "y": ["ab"[is_high != (draw.random() < 0.1)]]})
    return records


def test_each_fold_learns_its_own_thresholds():
    records = noisy(0, 90)
    fold_of = np.empty(len(records), int)
    order = np.argsort([record["y"][0] for record in records], kind="stable")
    fold_of[order] = deal_folds(np.array([records[row]["y"] == ["b"] for row in order]), order, 3)
    correct = 0
    for fold in range(3):
        learnt, unseen = list(compress(records, fold_of != fold)), list(compress(records, fold_of == fold))
        predicted = Tree(load(learnt).mine("id3", target="y")).predict(unseen)["prediction"].to_pylist()
        correct += sum([guess] == record["y"] for guess, record in zip(predicted, unseen, strict=True))
    assert load(records).mine("id3", target="y", folds=3).tables["validation"]["correct"].to_pylist() == [correct]


def test_the_tree_is_the_same_for_any_number_of_workers(monkeypatch):
    monkeypatch.setattr(growth, "_LEAST_TASK", 50)
    dataset = load(noisy(1, 2000))
    assert dataset.mine("id3", target="y", jobs=1) == dataset.mine("id3", target="y", jobs=3)


def test_pruning_leaves_the_true_thresholds_and_the_gains_name_them():
    dataset = load([record for record in noisy(2, 3000) if record["n"]])
    result = dataset.mine("id3", target="y", prune=True)
    conditions = set(result.tables["nodes"]["condition"].to_pylist()[1:])
    assert {re.sub(r"(39|40)(\.\d+)?", "40", text) for text in conditions} == {
        "n < 40",
        "n >= 40",
        "m >= 25",
        "not m >= 25",
    }
    assert result.tables["gains"]["item"][0].as_py() in conditions
    assert Tree(result).gains(dataset) == result.tables["gains"]
    assert Tree(result).gains(dataset, 1)["item"][0].as_py() == "m >= 25"


@pytest.fixture
def saved(write):
    spec = {"source": write("d.xml", document(noisy(3, 60))), "for": {"$r": "/d/r"}, "return": FIELDS}
    spec["return"] = FIELDS | {"n": FIELDS["n"] | {"exclude": "n/a"}}
    xarframe.mine(spec, miner="id3", target="y").save("r.json")
    return xarframe.load_result("r.json")


def test_a_saved_tree_explains_and_predicts(saved):
    rules = saved.rules.to_pylist()
    assert {"field_range", "absent_range"} <= set(saved.labels["kind"].to_pylist())
    assert [saved.explain(number + 1).supporting_count for number in range(len(rules))] == [r["count"] for r in rules]
    new = noisy(4, 200)
    for record, row in zip(new, saved.predict(document(new).encode()).table.to_pylist(), strict=True):
        fitting = [n for n, rule in enumerate(rules, 1) if all(holds(text, record) for text in rule["antecedent"])]
        assert [row["rule"]] == (fitting or [None])


def test_a_damaged_threshold_is_refused(saved):
    Path("r.json").write_text(re.sub(r'"\(-inf,[\d.]+\)"', '"(-inf,x)"', Path("r.json").read_text(), count=1))
    with pytest.raises(InputError, match='a range of "n" is wrong'):
        xarframe.load_result("r.json")


def dated():
    days = [date(2023, 11, 3) + timedelta(days=9 * step) for step in range(20)]
    rows = [(day, f"PT{hours}H") for day in days for hours in (5, 20, 30)]
    records = [{"n": [day], "m": [took], "y": ["ab"[day.year == 2024 and took == "PT30H"]]} for day, took in rows]
    return load(records, {name: FIELDS[name] for name in "nmy"}).mine("id3", target="y")


def test_dates_and_durations_get_round_thresholds():
    result = dated()
    assert ["m >= P1D", "n >= 2024-01-01"] in result.rules["antecedent"].to_pylist()
    rule = result.rules["antecedent"].to_pylist().index(["m >= P1D", "n >= 2024-01-01"]) + 1
    assert result.explain(rule).supporting[0].items == ("y=b", "m=P1DT6H", "n=2024-01-05")
    records = [{"n": day, "m": "PT24H"} for day in ("2023-12-31T23:00:00", date(2024, 1, 1))]
    assert Tree(result).predict(records)["prediction"].to_pylist() == ["a", "b"]
    with pytest.raises(SpecError, match="a range of dates or durations, in the label m "):
        result.save("r.sch")


@pytest.mark.slow
@pytest.mark.parametrize("assert_agrees", [assert_lxml_agrees, assert_saxon_agrees])
def test_schematron_and_xquery(saved, assert_agrees):
    assert_agrees(saved, ["d.xml"])


@pytest.mark.slow
def test_pmml(saved):
    pypmml = pytest.importorskip("pypmml")
    if not shutil.which("java"):
        pytest.skip("pypmml needs Java")
    saved.save("r.pmml")
    model, new = pypmml.Model.load(str(Path("r.pmml").resolve())), noisy(5, 150)
    for record, node in zip(new, Tree(saved).predict(new)["node"].to_pylist(), strict=True):
        inputs = {name: int(holds(name, record)) for name in model.inputNames if " " in name}
        inputs |= {"k": record["k"][0], **{name: float(value) for name in "nm" for value in record[name]}}
        assert int(model.predict(inputs)["node"].split()[0]) == node
    dated().save("dated.pmml")
    model, new_year = pypmml.Model.load(str(Path("dated.pmml").resolve())), datetime(2024, 1, 1, tzinfo=UTC).timestamp()
    assert [model.predict({"n": new_year + step, "m": 86400.0})["prediction"] for step in (-1, 0)] == ["a", "b"]
