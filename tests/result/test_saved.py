"""The saved result as a format. The files in format1/ are never made anew: every release must open them."""

import copy
import json
import math
import re
from decimal import Decimal
from functools import reduce
from importlib.resources import files
from operator import getitem
from pathlib import Path

import pyarrow as pa
import pytest
from jsonschema import Draft202012Validator

import xarframe
from xarframe import InputError, SpecError
from xarframe.result.saved import rows

ROOT = Path(__file__).parents[2]
SAMPLES = Path(__file__).parent / "format1"
SCHEMAS = {own: json.loads((files("xarframe") / f"result-{own}.schema.json").read_text()) for own in (1, 2)}
SCHEMA = SCHEMAS[2]
CLAY = {"label": "soil=clay", "kind": "item", "field": "soil", "value": "clay", "variable": None, "expression": None}
each_sample = pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.json")), ids=lambda path: path.stem)


def sample(name):
    return (SAMPLES / f"{name}.json").read_text("utf-8")


def refusal(write, content):
    with pytest.raises(InputError) as caught:
        xarframe.load_result(write("r.json", content))
    return str(caught.value)


def changed(data, keys, value):
    data = copy.deepcopy(data)
    reduce(getitem, keys[:-1], data)[keys[-1]] = value
    return data


@each_sample
def test_a_stored_sample_opens_whole(path):
    result, stored = xarframe.load_result(path), json.loads(path.read_bytes(), parse_float=Decimal)
    Draft202012Validator(SCHEMAS[1]).validate(plain := json.loads(path.read_bytes()))
    assert [*result.tables] == [*stored["columns"]]
    for key in plain.keys() - {"format", "columns", "labels", "notes", *result.tables}:
        assert getattr(result, key) == plain[key]
    assert [*result.notes] == plain["notes"]
    assert result.labels.to_pylist() == plain["labels"]
    for name, types in stored["columns"].items():
        assert result.table(name).column_names == [*types]
        for column, type_ in types.items():
            cells = [row[column] for row in (stored if "decimal" in type_ else plain)[name]]
            cells = [math.inf if cell is None and "infinity" in type_ else cell for cell in cells]
            assert result.table(name)[column].to_pylist() == cells
    assert str(result).startswith(f"{result.miner}: ")


@pytest.mark.parametrize(
    ("spec", "miner"),
    [("shop", miner) for miner in ("apriori", "xar", "tku", "constrainarm", "id3")]
    + [("airforce", "xar"), ("garden", "id3"), ("shop-subtrees", "subtrees")],
)
def test_what_each_miner_saves_fits_the_schema(write, spec, miner):
    Draft202012Validator.check_schema(SCHEMA)
    xarframe.mine(ROOT / f"specs/{spec}.yaml", miner=miner).save("r.json")
    saved = json.loads(Path("r.json").read_bytes())
    Draft202012Validator(SCHEMA).validate(saved)
    assert {*saved} == {*SCHEMA["properties"], *saved["columns"]}


@pytest.mark.parametrize(
    "dataset",
    [
        lambda: xarframe.Dataset.from_frame(pa.table({"a=b": ["x", "x"], "n": [1, 2]}), {"n": {"bins": 2}}),
        lambda: xarframe.load({"for": {"$r": "/d/r"}, "group by": "$r", "return": {"a": "$r"}}, b"<d><r>1</r></d>"),
    ],
)
def test_results_of_frames_and_of_groups_in_memory_load_again(write, dataset):
    result = dataset().mine("xar", min_count=1)
    result.save("r.json")
    Draft202012Validator(SCHEMA).validate(json.loads(Path("r.json").read_bytes()))
    assert xarframe.load_result("r.json") == result


def test_the_manual_has_every_key_of_the_schema():
    page = (ROOT / "docs/guides/results.md").read_text("utf-8")
    assert [key for key in SCHEMA["properties"] if f"`{key}`" not in page] == []


@each_sample
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace('"count": ', '\n "count":\n'),
        lambda text: json.dumps(json.loads(text), indent=1),
        lambda text: json.dumps(json.loads(text), separators=(",", ":"), ensure_ascii=False),
        lambda text: json.dumps({"comment": "ours", **json.loads(text)}),
    ],
)
def test_a_file_that_another_program_saved_again_opens_the_same(write, monkeypatch, path, resave):
    monkeypatch.setattr(rows, "_ROWS_AT_ONCE", 5)
    assert xarframe.load_result(write("r.json", resave(path.read_text("utf-8")))) == xarframe.load_result(path)


def test_damage_is_named_with_its_line_in_any_layout(write):
    text = json.dumps(changed(json.loads(sample("id3")), ("rules", 2, "count"), "lost"), indent=2)
    line = text.count("\n", 0, text.rindex("{", 0, text.index('"lost"'))) + 1
    assert refusal(write, text).startswith(f"r.json:{line}: this result is damaged: row 3 of `rules`: `count` must")


def test_a_note_may_name_a_file_whose_name_is_not_utf8(write):
    notes = ["skipped caf\udce9.xml", "\N{SKULL}"]
    assert [
        *xarframe.load_result(write("r.json", json.dumps({**json.loads(sample("id3")), "notes": notes}))).notes
    ] == notes


def test_sorted_keys_are_refused_only_where_the_order_of_variables_is_lost(write):
    assert "keys have been sorted" in refusal(write, json.dumps(json.loads(sample("apriori")), sort_keys=True))
    tree = xarframe.load_result(write("r.json", json.dumps(json.loads(sample("id3")), sort_keys=True)))
    assert (
        tree.rules.to_pylist() == json.loads(sample("id3").replace('n": null, "node', 'n": Infinity, "node'))["rules"]
    )


def test_long_decimals_stay_exact_in_any_layout(write):
    amount = Decimal("123456789012345678901234567.89")
    result = xarframe.Dataset.from_transactions([["a"]], [[amount]]).mine("tku", k=1)
    result.save("r.json")
    for path in ("r.json", write("crlf.json", Path("r.json").read_text().replace("\n", "\r\n"))):
        assert xarframe.load_result(path).itemsets["utility"].to_pylist() == [amount]


def test_a_file_that_is_cut_anywhere_is_refused_as_cut_off(write):
    data = (SAMPLES / "transactions.json").read_bytes().rstrip()
    for size in range(1, len(data)):
        assert re.match(r"r.json:\d+(:\d+)?: this result is cut off", refusal(write, data[:size])), size


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "not a saved result: it is empty"),
        ("<shop/>", "not a saved result: it is not a JSON object"),
        (b"PAR1\xff\x00\x15", "not a saved result: it is not a JSON object"),
        ("{}", "no `format`"),
        ('{"a": ' * 100_000, "nested too deeply"),
        ('{"format": 3, "all": "else"}', "has format 3; this version reads up to 2\nUpgrade"),
        (sample("id3").replace('"format": 1', '"format": 3'), "Upgrade"),
        (sample("id3") * 2, "not JSON here (trailing characters)"),
        (sample("transactions").encode("latin-1"), "its text is not Unicode"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_another_kind_of_file_is_refused(write, content, problem):
    assert problem in refusal(write, content)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"format": 1', '"format": true', "`format` must be a whole number"),
        ('"records": 60', '"records": "60"', "`records` must be a valid integer"),
        ('"target": "harvest", ', "", "`options` are not those of the `spec`"),
        ('"scope": "record"', '"scope": "all"', "`scope` must be 'record' or 'row'"),
        ('"checksum"', '"sum"', "`provenance` is wrong: it lacks `checksum`"),
        ('["100", "200"]', '["200", "100"]', "the edges must rise"),
        ('["100", "200"]', "2", "must be a list of edges"),
        ('"required_field": "harvest"', '"required_field": "x"', '"x" is not a field'),
        ('"node": "int64"', '"node": "int65"', 'cannot have the type "int65"'),
        ('"lift": "double"', '"lift": "float"', "a column `lift` of the type double"),
        ('{"label": "soil=sand"', f'{json.dumps(CLAY)}, {{"label": "soil=sand"', '"soil=clay" is repeated'),
        ('"kind": "absent"', '"kind": "gone"', '"gone" is not a built-in kind'),
        ('"value": "sand"', '"value": null', "needs its `value`"),
        ('"field": "soil", "value": "sand"', '"field": "oil", "value": "sand"', '"oil" is not a field'),
        ('"soil=sand"], ', '"soil=silt"], ', '`labels` does not explain "soil=silt"'),
        ('"count": 16, "ante', '"count": 1.5, "ante', "`count` must be a whole number, not 1.5"),
        ('"count": 16, "ante', '"count": 17, "ante', "`count` is above `antecedent_count`"),
        ('"count": 16, "ante', '"count": null, "ante', "`count` cannot be null"),
        ('"count": 16, "ante', '"count": 16 "ante', "it is not JSON here"),
        ('"conviction": null, "node": 15', '"node": 15', "`conviction` is missing"),
        ('"node": 15', '"node": 15, "more": 1', "`more` is not among its columns"),
        ('"id": 4, "parent": 1', '"id": 4, "parent": 9', "row 5 of `nodes`: `parent` must be an earlier node"),
        ('"node": 15', '"node": 99', "`nodes` has no such `node`"),
        ('"node": 15', '"node": null', "`node` cannot be null"),
        ('"depth": 2', '"depth": 7', "`depth` must count the nodes above it"),
        ('"condition": "soil=clay"', '"condition": "clay"', "does not explain its `condition`"),
    ],
)
def test_damage_is_named_with_its_line(write, monkeypatch, old, new, problem):
    monkeypatch.setattr(rows, "_ROWS_AT_ONCE", 3)
    text = sample("id3")
    message = refusal(write, text.replace(old, new, 1))
    assert problem in message
    assert message.startswith(f"r.json:{text.count(chr(10), 0, text.index(old)) + 1}:")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"consequent": ["fuel_order"]', '"consequent": ["ssa_base"]', "row 1 of `rules`: the `spec` has no such rule"),
        ("/AirForce/order", "/AirForce/[", "`spec` is wrong"),
    ],
)
def test_written_rules_must_be_those_of_the_spec(write, old, new, problem):
    assert problem in refusal(write, sample("xar-written").replace(old, new))


def test_a_tree_needs_the_whole_rule_of_every_leaf(write):
    data = json.loads(sample("id3"))
    for row, rule in enumerate(data["rules"]):
        rest = data["rules"][:row] + data["rules"][row + 1 :]
        message = refusal(write, json.dumps({**data, "rules": rest}))
        assert f"damaged: row {rule['node'] + 1} of `nodes`: `rules` has no rule for this leaf" in message
        shortened = changed(data, ("rules", row, "antecedent"), rule["antecedent"][1:])
        assert "is not the path to its `node`" in refusal(write, json.dumps(shortened))


@pytest.mark.parametrize("name", ["subtrees", "xar-written"])
def test_a_label_of_any_kind_can_only_name_a_field_of_the_spec(write, name):
    damaged = changed(json.loads(sample(name)), ("labels", 0, "field"), "zz")
    assert 'damaged: row 1 of `labels`: "zz" is not a field' in refusal(write, json.dumps(damaged))


@pytest.mark.parametrize("keys", [("spec", "window by"), ("spec", "return", "soil", "trim")])
def test_an_unknown_key_in_the_spec_may_come_from_a_newer_release(write, keys):
    message = refusal(write, json.dumps(changed(json.loads(sample("id3")), keys, "x")))
    assert f'unknown key "{keys[-1]}"\nA newer release may have written it' in message


def places(value, keys=()):
    """The keys of every value, but for all rows of a list after its second."""
    members = value.items() if isinstance(value, dict) else enumerate(value[:2]) if isinstance(value, list) else ()
    for key, member in members:
        yield (*keys, key)
        yield from places(member, (*keys, key))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["id3", "xar-written", "tku"])
def test_any_wrong_value_is_refused_at_once_or_does_no_harm(write, name):
    """The loader is at least as strict as the schema, and what it lets through can be written in any form."""
    data, validator = json.loads(sample(name)), Draft202012Validator(SCHEMAS[1])
    values = [None, True, -1, 0.5, "x", [], [None], {}, {"a": 1}]
    for number, keys in enumerate(places(data)):
        for value in (values[number % len(values)], values[(number + 4) % len(values)]):
            damaged = changed(data, keys, value)
            try:
                result = xarframe.load_result(write("r.json", json.dumps(damaged)))
            except InputError:
                continue
            assert validator.is_valid(damaged), (keys, value)
            for ending in ("json", "csv", "pmml", "dot"):
                try:
                    result.save(f"out.{ending}")
                except SpecError as error:
                    assert "cannot express" in str(error)


def test_a_saved_spec_that_orders_texts_with_lt_keeps_its_meaning(write):
    write("d.xml", '<r><o a="10" b="9"/><o a="2" b="1"/></r>')
    spec = {"for": {"$o": "/r/o"}, "return": {"less": "string($o/@a) lt string($o/@b)", "a": "$o/@a"}}
    xarframe.mine(spec, "d.xml", "apriori", min_count=1, min_confidence=1).save("r.json")
    old = Path("r.json").read_text().replace("string($o/@a) lt string($o/@b)", "$o/@a lt $o/@b")
    assert xarframe.check(write("old.json", old.replace('"format": 2', '"format": 1')), "d.xml").passed
