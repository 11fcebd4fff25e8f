import json
import math
import random
from collections import Counter
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from entropies import classes_of, entropy, gain_and_split_info
from xarframe import Dataset, InputError, LimitError, Limits
from xarframe.runtime import kernel
from xarframe_id3 import NodeCounts, Tree, growth
from xarframe_id3.folds import deal_folds

GARDEN = Path(__file__).parents[2] / "specs" / "garden.yaml"
FIELDS = ("z", "a", "tag")  # not in text order, so that ties show which order counts
NOISE = Decimal("1e-20")


def values(*texts, most=1):
    return st.lists(st.sampled_from(texts), max_size=most, unique=True)


a_record = st.fixed_dictionaries(
    {"z": values("p", "q"), "a": values("1", "10", "2"), "tag": values(*"uvw", most=3), "y": values("9", "10", "07")}
)
some_records = st.lists(a_record, min_size=8, max_size=40).filter(lambda records: any(r["y"] for r in records))
some_options = st.fixed_dictionaries(
    {
        "criterion": st.sampled_from(["gain", "gain_ratio"]),
        "min_node_size": st.sampled_from([1, 1, 2, 3]),
        "max_depth": st.sampled_from([None, None, 1, 2]),
        "prune": st.booleans(),
    }
)


@pytest.fixture
def load(write):
    def load_records(records, fields=(*FIELDS, "y")):
        rows = ("".join(f"<{name}>{v}</{name}>" for name, own in r.items() for v in own) for r in records)
        source = write("d.xml", "<d>" + "".join(f"<r>{row}</r>\n" for row in rows) + "</d>")
        return xarframe.load({"for": {"$r": "/d/r"}, "return": {name: f"$r/{name}" for name in fields}}, source)

    return load_records


def splits(records, field, several):
    """Each way to split on the field, as its branches by condition."""
    present = sorted({value for record in records for value in record[field]})
    for tested in [[value] for value in present] if field in several else [present]:
        branches = {f"{field}={value}": [r for r in records if value in r[field]] for value in tested}
        absence = f"not {field}={tested[0]}" if field in several else f"not {field}"
        branches[absence] = [r for r in records if not {*tested} & {*r[field]}]
        yield {condition: part for condition, part in branches.items() if part}


def best_split(records, fields, several, criterion, min_node_size):
    best, chosen = 0, {}
    for branches in (branches for field in fields for branches in splits(records, field, several)):
        gain, split_info = gain_and_split_info(records, branches)
        if gain > NOISE and min(map(len, branches.values())) >= min_node_size:
            merit = gain if criterion == "gain" else gain / split_info
            if merit > best + NOISE:
                best, chosen = merit, branches
    return chosen


def pessimistic_errors(size, errors):
    """The largest error rate of which the errors seen are the lower quartile, found by bisection."""
    if not errors:
        return size * (1 - 0.25 ** (1 / size))
    low, high = (errors + 0.5) / size, 1.0
    for _ in range(50):
        rate = (low + high) / 2
        chance = math.erfc((size * rate - errors - 0.5) / math.sqrt(2 * size * rate * (1 - rate))) / 2
        low, high = (rate, high) if chance > 0.25 else (low, rate)
    return size * low


def brute_force_tree(records, several, criterion="gain", min_node_size=1, max_depth=None, prune=False):
    """Each node by its path, as (records, prediction, correct)."""

    def grow(path, own):
        prediction, correct = min(classes_of(own).items(), key=lambda pair: (-pair[1], pair[0]))
        leaf, as_leaf = {path: (own, prediction, correct)}, pessimistic_errors(len(own), len(own) - correct)
        branches = {} if len(path) == max_depth else best_split(own, FIELDS, several, criterion, min_node_size)
        below = [grow((*path, condition), part) for condition, part in branches.items()]
        as_subtree = sum(errors for _, errors in below)
        if not below or (prune and as_leaf <= as_subtree + 1e-9):
            return leaf, as_leaf
        return leaf | {key: node for nodes, _ in below for key, node in nodes.items()}, as_subtree

    return grow((), records)[0]


def labelled(records):
    kept = [record for record in records if record["y"]]
    return kept, {field for field in FIELDS if any(len(record[field]) > 1 for record in kept)}


def holds(condition, record):
    field, _, value = condition.removeprefix("not ").partition("=")
    return (value in record[field] if value else bool(record[field])) != condition.startswith("not ")


def brute_force_prediction(tree, record, path=()):
    children = [other for other in tree if other and other[:-1] == path]
    matches = [child for child in children if holds(child[-1], record)]
    field = children[0][-1].partition("=")[0] if children else None
    is_ambiguous = field and len(record[field]) > 1 and not children[-1][-1].startswith(f"not {field}=")
    if matches and not is_ambiguous:
        return brute_force_prediction(tree, record, matches[0])
    return tree[path][1], bool(children), path


def paths_of(result):
    paths = []
    for node in result.table("nodes").to_pylist():
        paths.append(() if node["parent"] is None else (*paths[node["parent"]], node["condition"]))
    return paths


def assert_same_tree(result, expected):
    paths, nodes = paths_of(result), result.table("nodes").to_pylist()
    assert {path: (n["count"], n["prediction"], n["correct"]) for path, n in zip(paths, nodes, strict=True)} == {
        path: (len(own), prediction, correct) for path, (own, prediction, correct) in expected.items()
    }
    assert [node["depth"] for node in nodes] == sorted(map(len, expected))
    totals, inner = classes_of(expected[()][0]), {path[:-1] for path in expected if path}
    columns = ["antecedent", "consequent", "count", "antecedent_count", "consequent_count", "node"]
    assert {tuple(r["antecedent"]): [*r.values()][1:] for r in result.rules.select(columns).to_pylist()} == {
        path: [[f"y={prediction}"], correct, len(own), totals[prediction], paths.index(path)]
        for path, (own, prediction, correct) in expected.items()
        if path not in inner
    }


@given(some_records, some_options)
def test_the_tree_matches_brute_force(both_kernel_modes, load, records, options):
    result = load(records).mine("id3", target="y", **options)
    kept, several = labelled(records)
    assert_same_tree(result, brute_force_tree(kept, several, **options))
    assert result.records == len(kept)
    assert any(f"left out {len(records) - len(kept)} record" in note for note in result.notes) == (kept != records)


@given(some_records, some_options)
def test_sharing_out_the_work_changes_nothing(both_kernel_modes, load, records, options):
    dataset = load(records)
    whole = dataset.mine("id3", target="y", jobs=1, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(growth, "_LEAST_TASK", 4)
        assert dataset.mine("id3", target="y", jobs=3, **options).tables == whole.tables


@given(some_records, st.sampled_from(["gain", "gain_ratio"]))
def test_the_gains_of_every_node_match_brute_force(both_kernel_modes, load, records, criterion):
    dataset = load(records)
    result = dataset.mine("id3", target="y", criterion=criterion, max_depth=2)
    kept, several = labelled(records)
    expected, tree = brute_force_tree(kept, several, criterion, max_depth=2), Tree(result)
    assert tree.gains(dataset) == result.table("gains")
    for node, path in enumerate(paths_of(result)):
        own, rows = expected[path][0], tree.gains(dataset, node).to_pylist()
        assert sorted(row["field"] for row in rows) == sorted(FIELDS)
        for row in rows:
            field = row["field"]
            branches = best_split(own, [field], several, criterion, 1) if field in several else None
            if branches is not None:
                assert row["item"] == next(iter(branches), None)
            branches = next(splits(own, field, several)) if branches is None else branches or {"": own}
            gain, split_info = map(float, gain_and_split_info(own, branches))
            before = float(entropy(classes_of(own).values()))
            figures = [row[name] for name in ("entropy", "conditional_entropy", "gain", "split_info", "gain_ratio")]
            ratio = gain / split_info if split_info else None
            assert figures == pytest.approx([before, before - gain, gain, split_info, ratio], abs=1e-12)


@given(some_records, some_records)
def test_merged_counts_are_those_of_all_the_records(load, first, second):
    together = load(first + second)
    result = together.mine("id3", target="y")
    tree = Tree(result)
    merged = tree.counts(load(first)) + tree.counts(load(second))
    assert merged == tree.counts(together)
    assert merged.gains() == result.table("gains")


@given(some_records, some_options, st.lists(a_record | a_record.map(lambda r: r | {"z": r["tag"]}), min_size=1))
def test_a_saved_tree_predicts_like_brute_force(both_kernel_modes, load, records, options, others):
    load(records).mine("id3", target="y", **options).save("tree.json")
    result = xarframe.load_result("tree.json")
    tree, paths = brute_force_tree(*labelled(records), **options), paths_of(result)
    expected = [brute_force_prediction(tree, record) for record in others]
    for given_as in (others, load(others)):
        rows = Tree(result).predict(given_as).to_pylist()
        assert [(row["prediction"], row["fallback"], paths[row["node"]]) for row in rows] == expected
        assert [row["confidence"] for row in rows] == [tree[path][2] / len(tree[path][0]) for *_, path in expected]


@given(some_records, some_options, st.integers(2, 4))
def test_cross_validation_matches_brute_force(both_kernel_modes, load, records, options, folds):
    records = [record | {"y": record["y"] or ["9"]} for record in records]
    classes = np.unique([record["y"][0] for record in records], return_inverse=True)[1]
    fold_of, expected = deal_folds(classes, np.arange(len(records)), folds), Counter()
    for fold in range(folds):
        learnt = [record for record, own in zip(records, fold_of, strict=True) if own != fold]
        tree = brute_force_tree(learnt, labelled(records)[1], **options)
        held_out = [records[index] for index in np.flatnonzero(fold_of == fold)]
        expected.update((record["y"][0], brute_force_prediction(tree, record)[0]) for record in held_out)
    result = load(records).mine("id3", target="y", folds=folds, **options)
    assert {(r["actual"], r["predicted"]): r["count"] for r in result.table("confusion").to_pylist()} == expected
    right = sum(count for (actual, predicted), count in expected.items() if actual == predicted)
    assert result.table("validation")["accuracy"].to_pylist() == [right / len(records)]
    assert all(np.ptp(np.bincount(fold_of[classes == own], minlength=folds)) <= 1 for own in {*classes})


def from_counts(cells):
    return [{"z": [z], "y": [y]} for (z, y), count in cells.items() for _ in range(count)]


def test_a_gain_of_zero_never_splits_and_a_tiny_one_does(load):
    independent = {(z, y): a * b for z, a in zip("pqr", (3, 7, 11), strict=True) for y, b in (("m", 5), ("n", 13))}
    result = load(from_counts(independent), "zy").mine("id3", target="y")
    assert result.rules["antecedent"].to_pylist() == [[]]
    assert "no field on its own tells anything" in result.notes[-1]
    nearly = {("p", "m"): 2000, ("p", "n"): 2001, ("q", "m"): 1999, ("q", "n"): 2000}
    assert len(load(from_counts(nearly), "zy").mine("id3", target="y").rules) == 2


def test_growth_carries_on_when_plain_python_hands_over_to_compiled_code(monkeypatch):
    dataset = xarframe.load(GARDEN)
    whole, calls = dataset.mine(prune=False, folds=None), iter(range(1000))

    def hand_over_midway(_stop):
        if next(calls) == 6:
            raise kernel._TooSlowError

    growth._grow.compiled()
    monkeypatch.setattr(growth, "stopped", hand_over_midway)
    monkeypatch.setattr(kernel._Interpreter, "accepts", lambda *_: True)
    monkeypatch.setattr(kernel._Interpreter, "seconds_left", 1e9)
    assert dataset.mine(prune=False, folds=None).tables == whole.tables
    assert next(calls) == 7


def test_many_values_by_many_classes_need_no_table_of_both(load):
    order = random.Random(1).sample(range(30_000), 30_000)
    dataset = load([{"z": [number], "y": [number // 2]} for number in order], "zy")
    result = dataset.mine("id3", target="y", keep=["z"], limits=Limits(memory=20_000_000))
    assert result.table("nodes")["condition"].to_pylist()[1:] == sorted(f"z={number}" for number in order)
    assert "all records (+29,961 subtrees)" in str(result)
    assert "The 40 largest nodes, of 30,001." in str(result)


@pytest.mark.slow
def test_a_very_deep_tree_is_drawn_and_limited(load):
    records = [{"tag": [number, "all"], "y": [number % 2]} for number in range(2400)]
    dataset = load(records, ("tag", "y"))
    result = dataset.mine("id3", target="y")
    assert result.table("nodes")["depth"][-1].as_py() == 1200
    lines = list(result.describe(result, 5000))
    assert sum("└─ not tag=" in line for line in lines) == 1200
    assert max(map(len, lines)) < 100
    assert len(str(result)) < 20_000
    assert "more characters, which --rows N shows" in " ".join(str(result).split())
    with pytest.raises(LimitError, match=r"(?s)rules of this tree would take.*max_depth"):
        dataset.mine("id3", target="y", limits=Limits(memory=2_000_000))


def test_pruning_and_validation_tell_a_memorised_tree(load):
    chance = random.Random(2)
    records = [{"z": [n % 2], "a": [n], "y": [n % 2 if chance.random() < 0.9 else 1 - n % 2]} for n in range(400)]
    memorised = load(records, "zay").mine("id3", target="y", folds=5, keep=["a"])
    pruned = load(records, "zay").mine("id3", target="y", folds=5, criterion="gain_ratio", prune=True, keep=["a"])
    assert (len(memorised.rules), len(pruned.rules)) == (400, 2)
    accuracies = [result.table("validation")["accuracy"][0].as_py() for result in (memorised, pruned)]
    assert accuracies[0] < 0.6 < 0.85 < accuracies[1]


def noisy_records(extra, count=300):
    """`z` gives the class nine times in ten, and `a` is what `extra` makes of the record's number."""
    chance = random.Random(3)
    return [{"z": [n % 2], "a": extra(n, chance), "y": [(n + (chance.random() < 0.1)) % 2]} for n in range(count)]


LIKE_IDS = {
    "unique": lambda n, _: [n],
    "often missing": lambda n, chance: [n] * (chance.random() < 0.3),
    "each twice": lambda n, _: [n // 2],
    "each five times, within one value of z": lambda n, _: [n % 60],
    "names": lambda _, chance: [int(300 ** chance.random())],
    "amounts, half of them 0": lambda _, chance: [chance.choice([0, round(chance.random(), 3)])],
    "several in a record": lambda n, _: [n, -n - 1],
}


@pytest.mark.parametrize("options", [{}, {"prune": True}, {"criterion": "gain_ratio"}], ids=str)
@pytest.mark.parametrize("kind", LIKE_IDS)
def test_a_field_like_an_id_is_left_out_of_the_tree_and_of_each_fold(load, kind, options):
    records = noisy_records(LIKE_IDS[kind])
    result, without = (load(records, fields).mine("id3", target="y", folds=3, **options) for fields in ("azy", "zy"))
    assert result.rules["antecedent"].to_pylist() == [["z=0"], ["z=1"]]
    assert result.table("confusion") == without.table("confusion")
    assert any(note.startswith('left out the field "a"') for note in result.notes)


@pytest.mark.parametrize("repeats", [3, 8])
def test_many_values_that_predict_stay(load, repeats):
    records = [r | {"y": [r["a"][0] % 3]} for r in noisy_records(lambda n, _: [n // repeats])]
    result = load(records, "zay").mine("id3", target="y", folds=5)
    assert (len(result.rules), list(result.notes)) == (math.ceil(300 / repeats), [])
    assert result.table("validation")["accuracy"][0].as_py() > 0.9


def test_an_id_needs_twenty_values_and_may_be_the_only_field(load):
    small, large = (load(noisy_records(LIKE_IDS["unique"], n), "ay").mine("id3", target="y") for n in (19, 20))
    assert (len(small.rules), len(large.rules)) == (19, 1)
    assert "no other field" in large.notes[-1]
    with pytest.raises(xarframe.SpecError, match='"b" is not a field'):
        small.dataset.mine("id3", target="y", keep=["b"])


def test_prediction_uses_the_saved_bins_and_field_options(write):
    rows = "".join(f'<r n="{n},5" tags="{t}" y="{n >= 20 and t != "b"}"/>' for n in range(40) for t in ("A;b", "b"))
    fields = {"n": {"value": "$r/@n", "bins": 2}, "tags": {"value": "$r/@tags", "split": ";", "fold_case": True}}
    spec = {"decimal": ",", "for": {"$r": "/d/r"}, "return": fields | {"y": "$r/@y"}}
    xarframe.mine(spec, write("d.xml", f"<d>{rows}</d>"), "id3", target="y").save("tree.json")
    result = xarframe.load_result("tree.json")
    tree, other = Tree(result), write("new.xml", '<d><r n="21" tags="a"/><r n="900" tags="a"/><r tags="a"/></d>')
    predicted = tree.predict(xarframe.load(result.spec, other))
    assert predicted.select(["prediction", "fallback"]).to_pydict() == {
        "prediction": ["True", "True", "False"],
        "fallback": [False, False, True],
    }
    assert tree.predict([{"n": 20.5, "tags": "c; A"}, {"n": "20,5", "tags": ["a"]}, {"n": math.nan}]) == predicted
    assert tree.predict({"n": 19.9, "tags": "a"})["prediction"].to_pylist() == ["False"]
    assert len(tree.predict([])) == 0
    mistakes = {
        "other bins here": lambda: tree.predict(xarframe.load(spec, other)),
        'needs the field "n"': lambda: tree.predict(Dataset.from_transactions([["n=1"]])),
        '"many" is not a number': lambda: tree.predict({"n": "many"}),
        'Did you mean "tags"': lambda: tree.predict({"tag": "a"}),
        "must be a mapping": lambda: tree.predict([["n=1"]]),
        "no node 5": lambda: tree.gains(xarframe.load(result.spec), 5),
        "holds no tree": lambda: Tree(xarframe.mine(spec, other, "apriori")),
        "same fields": lambda: (
            tree.counts(xarframe.load(result.spec)) + NodeCounts(("y",), "y", frozenset(), Counter(), Counter())
        ),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(InputError, match=message):
            mistake()


def test_the_terminal_draws_the_tree_in_place_of_its_table(cli):
    out = cli("mine", GARDEN).out
    lines = [line.split() for line in out.splitlines()]
    assert ["all", "records", "0", "60"] in [line[:4] for line in lines]
    assert ["nodes"] not in lines
    assert "by 5-fold cross-validation" in out
    assert "The 3 largest nodes" in cli("mine", GARDEN, "--rows", 3).out
    table = cli("mine", GARDEN, "--table", "nodes").out
    assert "condition" in table
    assert "all records" not in table


def test_bins_are_drawn_in_rising_order(write):
    source = write("d.xml", "<d>" + "".join(f'<r n="{n}" y="{n}"/>' for n in (1, 50, 500)) + "</d>")
    spec = {"for": {"$r": "/d/r"}, "return": {"n": {"value": "$r/@n", "bins": [20, 100]}, "y": "$r/@y"}}
    lines = str(xarframe.mine(spec, source, "id3", target="y")).splitlines()
    assert [line.split()[1] for line in lines if "─ " in line] == ["n=(-inf,20)", "n=[20,100)", "n=[100,inf)"]


@pytest.fixture
def spec(write):
    write("d.xml", "<d>\n<r a='1' kind='x'/>\n<r a='2' kind='y'><t>u</t>\n<t>v</t></r></d>")
    fields = "{a: $r/@a, t: $r/t, none: $r/@none, kind: $r/@kind}"
    return write("s.yaml", f"source: d.xml\nfor: {{$r: /d/r}}\nreturn: {fields}\nmine:\n  id3:\n")


@pytest.mark.parametrize(
    ("arguments", "status", "messages"),
    [
        ("", 2, ["s.yaml:5", "id3 needs a target", "id3: {target: kind}"]),
        ("--set target=kinf", 2, ['"kinf" is not a field', 'Did you mean "kind"?']),
        ("--set target=t", 2, ["has 2 values in the record at d.xml:3", '"u", "v"']),
        ("--set target=kind --set folds=3", 2, ["more than the 2 records", "folds: 2"]),
        ("--set target=kind --set folds=1", 2, ["folds: this must be greater than or equal to 2"]),
        ("--set target=kind --max-rows 2", 3, ["more than 2 nodes", "Raise min_node_size"]),
        ("--set target=kind --set min_node_size=2", 0, ["single leaf", "smaller than min_node_size"]),
        ("--set target=none", 0, ['No record has a value for the target "none"']),
    ],
)
def test_the_command_line_says_what_to_change(cli, spec, arguments, status, messages):
    outcome = cli("mine", spec, *arguments.split())
    assert outcome.status == status
    assert [message for message in messages if message not in outcome.err] == []


def test_the_result_explains_its_absences(cli):
    result = json.loads(cli("mine", GARDEN, "--set", "prune=false", "--format", "json").out)
    meanings = {label["label"]: (label["kind"], label["field"], label["value"]) for label in result["labels"]}
    assert meanings["not soil"] == ("absent", "soil", None)
    assert meanings["not care=mulch"] == ("absent", "care", "mulch")


@pytest.mark.parametrize(
    ("target", "keys", "advice"),
    [
        ("$o/l", {}, "(EXPRESSION)[1]"),
        ("($o/l)[1]", {"group by": "$o/@k"}, "`group by` collects"),
        ("$l", {}, "Each $l gives its own"),
        ({"value": "$o/@k", "split": ","}, {}, "in place of `split`"),
    ],
)
def test_the_advice_on_several_classes_fits_where_they_come_from(target, keys, advice):
    spec = {"for": {"$o": "/d/o", "$l": "$o/l"}, "return": {"c": target}, **keys}
    with pytest.raises(xarframe.SpecError) as caught:
        xarframe.mine(spec, b'<d><o k="1,2"><l>a</l><l>b</l></o><o k="1,2"><l>b</l></o></d>', "id3", target="c")
    assert advice in caught.value.hint
