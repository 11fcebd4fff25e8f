import os
import re
from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

import pyarrow.compute as pc
import pytest

import xarframe
from tests.support.routes import fast_route, general_route, tiny_pieces, values
from xarframe.plugin import Function, hookimpl
from xarframe.reading import execution
from xarframe.testing import ConformanceError, conformance_checks

TEXT = ("xs:string",)
START = Function(
    "my:start", "Its start.", TEXT, "xs:string", lambda t: t[:2], lambda c: pc.utf8_slice_codeunits(c, 0, 2)
)
FUNCTIONS = [
    START,
    Function("my:count", "", TEXT, "xs:integer", len, pc.utf8_length),
    Function("my:is-de", "", TEXT, "xs:boolean", lambda t: t[:2] == "DE", lambda c: pc.starts_with(c, "DE")),
    Function("my:or", "", ("xs:string?", "xs:string"), "xs:string", lambda a, b: b if a is None else a, pc.coalesce),
    Function("my:half", "", ("xs:decimal",), "xs:decimal", lambda number: number / Decimal(2)),
    Function("my:sorted", "", ("xs:string*",), "xs:string*", lambda texts: sorted(texts)[:2]),
]
XML = '<s>\n<p i="DE1" n="3"><t>c</t><t>b</t><t>a</t></p>\n<p i="NO22" n="1"/>\n<p/>\n<p i="DE3"/>\n</s>'
SPEC = {"source": "a.xml", "for": {"$r": "/s/p"}, "return": {"f": "my:start($r/@i)", "g": "exists($r/@i)"}}


def plugin(*functions, version=None):
    return SimpleNamespace(__version__=version, xarframe_functions=hookimpl(lambda: functions))


@pytest.fixture(autouse=True)
def registration(write):
    write("a.xml", XML)
    with xarframe.register(plugin(*FUNCTIONS)) as registered:
        yield registered


@pytest.mark.parametrize("route", [fast_route, general_route])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("my:start($r/@i)", "DE|NO||DE"),
        ("$r/@i => my:start() => lower-case()", "de|no||de"),
        ("my:count($r/@i) + 1", "4|5||4"),
        ("my:is-de($r/@i)", "true|false||true"),
        ("my:or($r/@i, 'none')", "DE1|NO22|none|DE3"),
        ("my:half($r/@n)", "1.5|0.5||"),
        ("my:sorted($r/t)", "a b|||"),
        ("$r/@i[my:is-de(.)]", "DE1|||DE3"),
    ],
)
def test_both_routes_give_its_values(route, expression, expected):
    with route():
        assert "|".join(map(" ".join, values("a.xml", "/s/p", expression))) == expected


@pytest.mark.parametrize("route", [fast_route, general_route])
def test_it_works_in_conditions_and_groups(route):
    with route():
        assert values("a.xml", "/s/p", "$r/@i", where=["my:is-de($r/@i)"]) == [["DE1"], ["DE3"]]
        assert values("a.xml", "/s/p[my:count(@i) = 4]", "$r/@i") == [["NO22"]]
        assert values("a.xml", "/s/p[@i]", "$r/@i", **{"group by": "my:start($r/@i)"}) == [["DE1", "DE3"], ["NO22"]]


@pytest.mark.parametrize("item", ["my:start#1", "my:start(?)"])
def test_it_can_be_passed_to_a_function(item):
    assert values("a.xml", "/s/p[1]", f"for-each($r/@i, {item})") == [["DE"]]


def test_the_form_on_columns_is_used_and_held_to_its_type():
    with xarframe.register(plugin(replace(START, scalar=lambda _: 1 / 0))):
        assert values("a.xml", "/s/p", "my:start($r/@i)")[0] == ["DE"]
    wrong = plugin(replace(START, on_columns=pc.utf8_length))
    with xarframe.register(wrong), pytest.raises(xarframe.PluginError, match="on_columns of the function my:start"):
        xarframe.load(SPEC)


@pytest.mark.parametrize("route", [fast_route, general_route])
@pytest.mark.parametrize(
    ("scalar", "problem"), [(lambda t: {"DE1": ""}[t], "KeyError"), (lambda t: t != "NO22" and t, "False")]
)
def test_an_error_names_the_plugin_and_the_line(route, scalar, problem):
    pattern = rf"a.xml:3: .*my:start \(plugin SimpleNamespace\) failed: .*{problem}"
    broken = plugin(replace(START, scalar=scalar, on_columns=lambda _: 1 / 0))
    with xarframe.register(broken), route(), pytest.raises(xarframe.InputError, match=pattern):
        xarframe.load(SPEC)


def test_it_travels_to_worker_processes(write, monkeypatch):
    monkeypatch.setattr(execution, "SLOW_TASK_SECONDS", -1)
    monkeypatch.setattr(execution, "TASK_BYTES", 1)
    write("a.xml", "<s>" + '<p i="x"/>' * 200 + "</s>")
    with tiny_pieces(), xarframe.register(plugin(replace(START, scalar=lambda _: str(os.getpid()), on_columns=None))):
        assert len({items[0] for items in xarframe.load(SPEC, jobs=2).transactions()}) > 1


def test_the_cache_lasts_as_long_as_the_plugins_version():
    def first(version, answer):
        with xarframe.register(plugin(replace(START, scalar=lambda _: answer, on_columns=None), version=version)):
            return next(xarframe.load(SPEC, cache="cache").transactions())[0]

    assert [first("1", "a"), first("1", "b"), first("2", "c")] == ["f=a", "f=a", "f=c"]


@pytest.mark.parametrize("ending", ["xq", "sch"])
def test_the_exports_refuse_it_by_name(ending):
    with pytest.raises(xarframe.XarframeError, match="my:start"):
        xarframe.mine(SPEC, miner="apriori", min_count=1).save(f"r.{ending}")


TESTS = {"de": "my:start($r/@i) = 'DE'", "n": "exists($r/@n)"}


@pytest.mark.parametrize(
    "spec",
    [
        {**SPEC, "mine": {"apriori": {"min_count": 1}}},
        {
            "source": "a.xml",
            "patterns": {name: {"for": {"$r": "/s/p"}, "where": ["$r/@i = $x", test]} for name, test in TESTS.items()},
            "rules": ["de => n"],
            "mine": {"xar": {"min_confidence": 0.1}},
        },
    ],
)
def test_a_saved_result_opens_without_it(cli, registration, spec):
    xarframe.mine(spec).save("r.json")
    assert "my:start(xs:string) as xs:string" in cli("plugins").out
    registration.undo()
    loaded = xarframe.load_result("r.json")
    assert len(loaded.rules) and "confidence" in str(loaded)
    loaded.save("r.html"), loaded.save("r.csv")
    for arguments in (("explain", "r.json", "--rule", 1), ("check", "r.json", "a.xml")):
        assert "unknown function my:start()" in cli(*arguments).err


@pytest.mark.parametrize(("call", "problem"), [("my:strat(1)", "Did you mean my:start"), ("my:start()", "1 argument")])
def test_a_wrong_call_is_refused(call, problem):
    with pytest.raises(xarframe.SpecError, match=problem):
        values("a.xml", "/s/p", call)


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"name": "start"}, "prefix"),
        ({"name": "math:start"}, "prefix"),
        ({"parameters": "xs:string"}, "tuple of types"),
        ({"result": "node()"}, "tuple of types"),
        ({"result": "xs:string*"}, "only if"),
        ({"scalar": None}, "`scalar`"),
    ],
)
def test_a_wrong_descriptor_is_refused(changes, problem):
    with pytest.raises(xarframe.PluginError, match=re.escape(problem)):
        xarframe.register(replace(START, **changes))


def test_the_kit_compares_the_forms_and_the_calls():
    def run(*functions):
        for check in conformance_checks(plugin(*functions)):
            check()

    run(*FUNCTIONS)
    with pytest.raises(ConformanceError, match="Straße"):
        run(replace(START, scalar=str.upper, on_columns=pc.utf8_upper))
    with pytest.raises(ConformanceError, match="asked again"):
        run(replace(START, scalar=lambda _: os.urandom(8).hex(), on_columns=None))
