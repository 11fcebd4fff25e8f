"""A plugin's kind of condition gets all that the built-in ones have."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from jsonschema import Draft202012Validator
from pydantic import Field, ImportString

import ranges_plugin
import xarframe
from outside_readers import assert_lxml_agrees, assert_saxon_agrees
from ranges_plugin import BETWEEN, FOLLOWED, Between
from xarframe import InputError, PluginError, SpecError
from xarframe.plugin import Condition, Findings, Input, Label, Miner, Options, Ragged, Rules, Writer
from xarframe.testing import ConformanceError, conformance_checks

ORDERS = [(10, "pay ship"), (20, "pay pack ship"), (15.5, "ship pay"), (20.01, "pay ship"), (35, "ship pay"), (40, "")]
SPEC = {
    "source": "d.xml",
    "for": {"$o": "/d/o"},
    "return": {"amount": {"value": "$o/@sum", "bins": [25]}, "step": "$o/s"},
}
LOW, IN_ORDER = "amount between 10 and 20", "pay is followed by ship"


def document(orders):
    steps = ["".join(f"<s>{step}</s>" for step in steps.split()) for _, steps in orders]
    lines = [f'<o sum="{total}"><pin>771{n}</pin>{steps[n]}</o>' for n, (total, _) in enumerate(orders)]
    return "\n".join(["<d>", *lines, "</d>"])


@pytest.fixture
def result(write):
    write("d.xml", document(ORDERS))
    with xarframe.register(ranges_plugin):
        mined = xarframe.mine(SPEC, miner="ranges")
        assert mined.rules.select([0, 1]).to_pylist()[0] == {"antecedent": [LOW], "consequent": [IN_ORDER]}
        mined.save("r.json")
        yield mined


def one_rule(left, right, counts, spec=SPEC, scope="record"):
    """A result with the rule from an item to a label."""

    def mine(dataset, _options, _run):
        size = len(dataset.items)
        sides = (Ragged.from_lists([[number]], size + 1) for number in (dataset.items.find(left), size))
        rules = Rules(*sides, *(np.array([count]) for count in counts), None)
        return Findings(len(dataset), rules=rules, labels=[right], scope=scope)

    return xarframe.mine(spec, miner=Miner("one", "", Options, mine))


def low_if_paid(kind, **parts):
    return one_rule("step=pay", kind.label(Between(**{"field": "amount", "low": 10, "high": 20} | parts)), (3, 5))


def test_explain_and_the_report_show_only_what_the_spec_selects(result):
    loaded = xarframe.load_result("r.json")
    assert loaded == result
    schema = json.loads((Path(xarframe.__file__).parent / "result-2.schema.json").read_text())
    Draft202012Validator(schema).validate(json.loads(Path("r.json").read_text()))
    for found in (result.explain(1), loaded.explain(1)):
        assert [[record.line for record in side] for side in (found.supporting, found.exceptions)] == [[2, 3], [4]]
        assert re.findall(r'"([\d.]+)"|>(\w+)<', found.exceptions[0].excerpt) == [
            ("15.5", ""),
            ("", "ship"),
            ("", "pay"),
        ]
    loaded.save("r.html")
    assert "15.5" in (content := Path("r.html").read_text("utf-8").partition('"evidence":')[2][:20_000])
    assert "7712" not in content


def test_an_expression_as_input_is_evaluated_but_not_shown(result):
    found = low_if_paid(BETWEEN, field=None, expression="$o/pin", low=7711, high=7713).explain(1)
    assert [record.line for record in found.supporting] == [3, 4, 5]
    assert [record for record in found.supporting + found.exceptions if "771" in repr(record)] == []


def test_an_input_of_items_has_the_values_after_bins(result):
    parts = {"inputs": lambda own: [Input(own.field, "items")], "evaluate": lambda _, having: having("[25,inf)")}
    with xarframe.register(kind := replace(BETWEEN, name="upper", **parts)):
        assert [record.line for record in low_if_paid(kind).explain(1).supporting] == [6]


def test_check_lists_a_value_that_is_not_of_the_inputs_type(result, write):
    spec = {**SPEC, "return": {"step": "$o/s", "amount": "$o/@sum"}}
    mined = one_rule("step=pay", BETWEEN.label(Between(field="amount", low=10, high=20)), (3, 5), spec)
    violations = mined.check(write("new.xml", document([(12, "pay"), ("ten", "ship")]))).violations
    assert violations.select(["rule", "line", "found"]).to_pylist() == [{"rule": None, "line": 3, "found": ["ten"]}]


def test_check_and_predict_apply_the_conditions(result, write):
    write("new.xml", document([(12, "pay ship"), (12, "ship pay"), (50, "ship")]))
    violations = xarframe.check("r.json", "new.xml", rules=[1], tolerate=0).violations
    assert violations.select(["line", "expected", "found"]).to_pylist() == [
        {"line": 3, "expected": [IN_ORDER], "found": ["step=pay", "step=ship"]}
    ]
    suggested = result.predict("new.xml", rules=[1], field="step").table
    assert suggested.select(["line", "item"]).to_pylist() == [{"line": 3, "item": IN_ORDER}]


@pytest.mark.parametrize("is_negated", [False, True])
def test_the_exports_go_through_xpath(result, is_negated):
    with xarframe.register(kind := replace(BETWEEN, name="range", is_negated=is_negated)):
        label = kind.label(Between(field="amount", low=10, high=20))
        mined = one_rule("step=pay", label, (2 if is_negated else 3, 5))
        assert mined.explain(1).supporting_count == (2 if is_negated else 3)
        assert_lxml_agrees(mined, ["d.xml"])
        assert_saxon_agrees(mined, ["d.xml"])


@pytest.mark.parametrize(("scope", "count"), [("row", 1), ("record", 2)])
def test_a_condition_on_an_inner_variable_keeps_to_the_scope(result, write, scope, count):
    write("d.xml", '<d><o><l k="a" n="15"/></o><o><l k="a" n="5"/><l k="b" n="15"/></o></d>')
    spec = {**SPEC, "for": {"$o": "/d/o", "$l": "$o/l"}, "return": {"k": "$l/@k"}}
    mined = one_rule("k=a", BETWEEN.label(Between(expression="$l/@n", low=10, high=20)), (count, 2), spec, scope)
    assert mined.labels["variable"].to_pylist() == ["$l", "$l"]
    assert mined.explain(1).supporting_count == count
    assert_saxon_agrees(mined, ["d.xml"])


@pytest.mark.parametrize(("file", "kind"), [("r.sch", "followed"), ("r.xq", "followed"), ("r.pmml", "between")])
def test_what_a_language_cannot_express_is_refused_by_name(result, file, kind):
    with pytest.raises(SpecError, match=f"cannot express the condition {kind}"):
        result.save(file)
    assert not Path(file).exists()


def test_xpath_is_refused_where_the_spec_changes_the_values(result):
    spec = {**SPEC, "return": {"step": "$o/s", "amount": {"value": "$o/@sum", "exclude": ["10"]}}}
    with pytest.raises(SpecError, match=r"(?s)the condition between.*`exclude`"):
        one_rule("step=pay", BETWEEN.label(Between(field="amount", low=10, high=20)), (2, 5), spec).save("r.xq")


def test_without_its_plugin_a_result_shows_and_names_the_plugin(write):
    write("d.xml", document(ORDERS))
    with xarframe.register(ranges_plugin):
        (mined := xarframe.mine(SPEC, miner="ranges")).save("r.json")
    loaded = xarframe.load_result("r.json")
    assert str(loaded) == str(mined) and "amount between 10" in str(loaded) and "is followed by" in str(loaded)
    loaded.save("again.json")
    assert xarframe.load_result("again.json") == mined
    loaded.save("r.html")
    assert "ranges_plugin" in Path("r.html").read_text("utf-8")
    for use in (loaded.check, loaded.predict, lambda _: loaded.explain(1), lambda _: loaded.save("r.xq")):
        with pytest.raises(PluginError, match='of the plugin "ranges_plugin"'):
            use("d.xml")


def test_parameters_that_do_not_fit_are_refused_with_the_file(result, write):
    write("r.json", re.sub(r'"low": ?"10"', '"low": "ten"', Path("r.json").read_text()))
    with pytest.raises(InputError, match=r'r\.json.*does not fit the condition "between".*low: '):
        xarframe.load_result("r.json").explain(1)


@pytest.mark.parametrize(
    "evaluate", [lambda *_: 1 / 0, lambda *_: [True] * 6, lambda *_: np.ones(5, bool), lambda *_: np.array([6])]
)
def test_a_broken_kind_is_named_and_stops_nothing_else(result, evaluate):
    with xarframe.register(kind := replace(BETWEEN, name="broken", evaluate=evaluate)):
        with pytest.raises(PluginError, match="evaluate of the condition broken failed"):
            low_if_paid(kind).explain(1)
        assert result.explain(1).supporting_count == 2


@pytest.mark.parametrize(
    ("parts", "fault"),
    [
        ({"inputs": lambda _: []}, "inputs of the condition odd failed: .* at least one"),
        ({"inputs": lambda _: [Input("amont")]}, 'no field "amont"'),
        ({"inputs": lambda _: [Input("amount", "float")]}, "a type of"),
        ({"inputs": lambda _: [Input(expression="$x/a")]}, "an input of its conditions is wrong"),
        ({"describe": lambda _: None}, "describe of the condition odd"),
        ({"model": dict}, "needs a subclass of Condition"),
        ({"model": type("Code", (Condition,), {"__annotations__": {"run": ImportString}})}, "could load code"),
        ({"to_xpath": "true()"}, "`to_xpath`"),
        ({"name": "absent"}, "is taken"),
    ],
)
def test_a_kind_that_breaks_the_contract_is_refused(result, parts, fault):
    with (
        pytest.raises(PluginError, match=fault),
        xarframe.register(kind := replace(BETWEEN, **{"name": "odd"} | parts)),
    ):
        low_if_paid(kind)


def test_a_label_needs_a_registered_kind_and_its_parameters(result):
    with pytest.raises(PluginError, match='unknown kind "other"'):
        low_if_paid(replace(BETWEEN, name="other"))
    with pytest.raises(PluginError, match="is no condition of between"):
        one_rule("step=pay", Label("bare", "between"), (1, 5))


def test_the_kit_passes_a_miner_of_numbers_and_order_on_its_own_documents(write):
    write("data/d.xml", document(ORDERS))
    write("data/d.dtd", '<!ENTITY shop "ours">')
    spec = write("data/s.yaml", json.dumps({**SPEC, "dtd": "d.dtd"}))
    checks = conformance_checks(ranges_plugin, skip=["light_imports"], spec=spec)
    assert {"counts", "conditions", "plain_model", "another_process"} <= {check.name for check in checks}
    for check in checks:
        check()


class _Forgetful(Between):
    high: int = Field(0, exclude=True)


@pytest.mark.parametrize(
    ("parts", "name", "fault"),
    [
        ({"evaluate": lambda _, amounts: np.ones(len(amounts), bool)}, "counts", "but 6 records|but 3 records"),
        ({"to_xpath": lambda own, amounts: f"{amounts} > {own.low}"}, "conditions", "finds others"),
        ({"evaluate": lambda _, amounts: np.arange(len(amounts)) < len(amounts) / 2}, "conditions", "other subtrees"),
        ({"describe": lambda _: "something"}, "conditions", 'becomes "something"'),
        ({"model": _Forgetful}, "plain_model", "`high`"),
    ],
)
def test_the_kit_finds_the_faults_of_a_kind(write, monkeypatch, parts, name, fault):
    hook = xarframe.plugin.hookimpl(lambda: [replace(BETWEEN, **parts), FOLLOWED])
    monkeypatch.setattr(ranges_plugin, "xarframe_conditions", hook)
    checks = conformance_checks(ranges_plugin, spec=SPEC, sources=write("other.xml", document(ORDERS)))
    with pytest.raises(ConformanceError, match=fault):
        next(check for check in checks if check.name == name)()


def test_a_missing_kind_costs_only_its_own_rules_their_examples(write):
    def mine(dataset, _options, _run):
        pay, ship, size = dataset.items.find("step=pay"), dataset.items.find("step=ship"), len(dataset.items)
        sides = (Ragged.from_lists(rows, size + 1) for rows in ([[pay], [pay]], [[size], [ship]]))
        label = BETWEEN.label(Between(field="amount", low=10, high=20))
        return Findings(len(dataset), rules=Rules(*sides, np.array([3, 5]), np.array([5, 5]), None), labels=[label])

    write("d.xml", document(ORDERS))
    with xarframe.register(ranges_plugin):
        xarframe.mine(SPEC, miner=Miner("two", "", Options, mine)).save("r.json")
    seen = {}
    writer = Writer(
        "seen", "", (".seen",), lambda _, __, options: seen.update(options.evidence), explains=lambda _: [1, 2]
    )
    with xarframe.register(writer):
        xarframe.load_result("r.json").save("r.seen")
    assert "needs the condition" in seen[1] and len(seen[2].supporting) == 3
