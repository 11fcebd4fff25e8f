"""Aggregates, values along a chain of joins, and empty variables."""

import random
import re

import pytest
from hypothesis import settings

import aggregate_worlds
import xarframe
from outside_readers import saxon
from xarframe.query.upgrades import upgraded_spec


@pytest.mark.parametrize("seed", range(4))
def test_random_queries_agree_with_saxon(seed):
    for number in range(settings().max_examples):
        rng = random.Random(f"{seed} {number}")
        document, world = aggregate_worlds.document(rng), aggregate_worlds.World(rng)
        processor = saxon().new_xquery_processor()
        processor.set_context(xdm_item=saxon().parse_xml(xml_text=document))
        answer = processor.run_query_to_value(query_text=world.xquery()).head.string_value
        expected = sorted(sorted(record.split()) for record in answer.split(";")[:-1])
        found = xarframe.load(world.spec(), document.encode()).transactions()
        assert sorted(map(sorted, found)) == expected, (world.spec(), document)


SHOP = b"""<r>
<o id="1" c="x"><l k="a" q="2"><t/><t/></l><l k="b" q="1"/><l k="z" q="4"/></o>
<o id="2" c="x"><l k="a" q="3"><t/></l></o>
<o id="3" c="y"/>
<p k="a" price="1.5" kind="tea"/><p k="b" price="10"/>
</r>"""
LINES = {"for": {"$o": "/r/o", "$l": "$o/l", "$p": "/r/p"}, "where": ["$p/@k = $l/@k"]}


def values(field, *conditions, **keys):
    spec = LINES | keys | {"where": [*LINES["where"], *conditions], "return": {"f": field}}
    return [" ".join(item[2:] for item in items) for items in xarframe.load(spec, SHOP).transactions()]


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("sum($l/@q * $p/@price)", ["13", "4.5", "0"]),
        ("avg($l/@q * 3)", ["7", "9", ""]),
        ("count($l/t)", ["2", "1", "0"]),
        ("$l/count(t)", ["0 2", "1", ""]),
        ("$l ! count($l/t)", ["0 2", "1", ""]),
        ("empty($p)", ["false true", "false", ""]),
        ("max(count($p)) + sum(count($p))", ["3", "2", ""]),
        ("round($l/@q div sum($l/@q), 1)", ["0.1 0.3 0.6", "1", ""]),
        ("$l[@q = max($l/@q)]/@k", ["z", "a", ""]),
        ("count(/r/o/l[@k = $l/@k])", ["1 2", "2", "0"]),
        ("analyze-string($l/@k, 'a')/fn:match", ["a", "a", ""]),
        ("some $x in $l satisfies $x/@q > 3", ["true", "false", "false"]),
        ("every $x in $l[@k = 'a'] satisfies $x/@q > 2", ["false", "true", "true"]),
        ("not($l[@q > 3])", ["false", "true", "true"]),
        ("let $x := $l return count($x)", ["3", "1", "0"]),
        ("sum(($l/@q, $o/@id, 100))", ["108", "105", "103"]),
        ("max(($l/@q, 0))", ["4", "3", "0"]),
        ("count(distinct-values($l ! $p/@price))", ["2", "1", "0"]),
        ("count(/r/o[@c = $o/@c][not(. is $o)])", ["1", "1", "0"]),
        ("$o/@id + 1 = distinct-values(/r/o/@id)", ["true", "true", "false"]),
        ("($p/@kind, $l/@k, 'none')[1]", ["b tea z", "tea", "none"]),
    ],
)
def test_what_an_aggregate_belongs_to(field, expected):
    assert values(field) == expected


def test_in_where_an_aggregate_sees_what_the_other_conditions_leave():
    assert values("$o/@id", "$l/@q > 1", "count($l) = 2") == ["1"]
    assert values("sum($l/@q)", "exists($p)") == ["3", "3"]


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("count($o)", ["2", "1"]),
        ("sum($l/@q)", ["10", "0"]),
        ("max(sum($l/@q))", ["7", "0"]),
        ("count($o[sum($l/@q) > 6])", ["1", "0"]),
        ("count($o[empty($l)])", ["0", "1"]),
        ("$o/count(l)", ["1 3", "0"]),
    ],
)
def test_under_group_by_an_aggregate_sees_the_whole_group(field, expected):
    assert values(field, **{"group by": "$o/@c"}) == expected


def test_a_let_means_the_same_inside_a_step():
    assert values("$l/round(@q div $all, 1)", let={"$all": "sum($l/@q)"}) == ["0.1 0.3 0.6", "1", ""]


@pytest.mark.parametrize("items", ["$l/@q > 3", "string($l/@q)", "$o/l/string(@q)", "$l ! xs:duration('P1D')"])
def test_what_cannot_be_added_up_is_an_error_with_its_line(items):
    with pytest.raises(xarframe.InputError, match=r":2: .*add"):
        values(f"sum({items})")


def test_an_aggregate_of_a_single_partner_gets_a_note():
    notes = xarframe.load(LINES | {"return": {"f": "sum($p/@price)"}}, SHOP).notes
    assert any("sum($p/@price) is a value of each $l" in note for note in notes)


def test_an_empty_variable_is_no_subtree_of_a_unit():
    fields = {"kind": "($p/@kind, 'none')[1]", "dear": "$p/@price > 5"}
    result = xarframe.mine(LINES | {"return": fields}, [SHOP], miner="xar", min_count=1, min_confidence=0.01)
    (rule,) = (rule for rule in result.rules.to_pylist() if "none" in rule["antecedent"][0] and rule["count"])
    assert (rule["consequent"], rule["unit"], rule["count"], rule["antecedent_count"]) == (
        ["dear=true"],
        "$p",
        1,
        1,
    )
    assert min(result.rules["count"].to_pylist()) == 1


def test_an_empty_variable_is_no_step():
    document = ("<r>" + '<o><l/><l k="a"/></o><o/>' * 10 + "</r>").encode()
    spec = {"for": {"$o": "/r/o", "$l": "$o/l"}, "return": {"k": "($l/@k, 'none')[1]"}}
    result = xarframe.mine(spec, [document], miner="sequences", min_count=5, min_confidence=1)
    assert len(result.rules) and result.check([document], tolerate=0).passed


def test_a_utility_may_be_an_aggregate_or_have_a_default():
    fields = {"o": {"value": "$o/@id", "utility": "sum($l/@q * ($p/@price, 100)[1])"}}
    itemsets = xarframe.mine(LINES | {"return": fields}, [SHOP], miner="tku", k=5).itemsets
    assert list(map(float, itemsets["utility"].to_pylist())) == [413, 4.5]


SELF_JOIN = {"for": {"$a": "/r/o", "$b": "/r/o"}, "where": ["$a/@c = $b/@c"], "return": {"n": "count($b)"}}


@pytest.mark.parametrize("path", ["/r/o", "/r/o[l]"])
def test_a_self_join_says_that_it_pairs_subtrees_with_themselves_and_how_to_stop_that(path):
    spec = SELF_JOIN | {"for": {"$a": "/r/o", "$b": path}}
    (condition,) = re.findall(
        "(?:themselves|itself). To stop that, add the condition (.*)", "\n".join(xarframe.load(spec, SHOP).notes)
    )
    stopped = xarframe.load(spec | {"where": [*spec["where"], condition]}, SHOP)
    assert list(stopped.transactions()) == [["n=1"]] * 2
    assert not any("To stop" in note for note in stopped.notes)


@pytest.mark.parametrize(
    ("keys", "field", "expected"),
    [
        ({}, "count($b)", {"4000", "1"}),
        ({}, "sum($b/@n)", {"2000", "5"}),
        ({}, "exists($b/@n)", {"true"}),
        ({"group by": "$a/@c"}, "count($b)", {"4000", "1"}),
        ({"where": ["$a/@c = $b/@c", "not($a is $b)"]}, "count($b) || ' ' || sum($b/@n)", {"3999 1999", "3999 2000"}),
        ({"where": ["$a/@c = $b/@c", "$a/@n != $b/@n"]}, "count($b) || ' ' || sum($b/@n)", {"2000 0", "2000 2000"}),
        ({"where": ["$a/@c = $b/@c", "not($a is $b)"]}, "$b/@id", {"first"}),
        ({"where": ["tokenize($a/@c || ' y') = tokenize($b/@c || ' ' || $b/@n)"]}, "count($b)", {"4001", "1"}),
        (
            {},
            "count(/r/o[@c = $a/@c]) - count($a/following-sibling::o) - count($a/preceding-sibling::o)",
            {"0", "-3999"},
        ),
    ],
)
def test_counts_and_existence_build_no_pairs(keys, field, expected):
    many = '<o c="x" n="0" id="first"/><o c="x" n="1"/>' + '<o c="x" n="0"/><o c="x" n="1"/>' * 1999
    dataset = xarframe.load(
        SELF_JOIN | keys | {"return": {"f": field}},
        f'<r>{many}<o c="y" n="5"/></r>'.encode(),
        limits=xarframe.Limits(memory=30_000_000),
    )
    assert {item[2:] for items in dataset.transactions() for item in items} == expected


def test_a_total_of_a_misspelt_path_gets_a_warning():
    notes = xarframe.load(LINES | {"return": {"f": "sum($l/@qq)"}}, SHOP).notes
    assert any("is 0 everywhere. Did you mean $l/@q?" in note for note in notes)


def test_a_result_of_format_1_keeps_its_meaning():
    fields = {"n": "count($l/t) * 2", "k": "($l/@k, 'none')[1]", "big": {"value": "$l/@q > 3"}}
    spec = upgraded_spec(LINES | {"where": [*LINES["where"], "count($l/t) < 2"], "return": fields})
    assert list(xarframe.load(spec, SHOP).transactions()) == [
        ["big=false", "big=true", "k=b", "k=z", "n=0"],
        ["big=false", "k=a", "n=2"],
    ]
    assert upgraded_spec(spec) == spec
    field = {"value": "$l/t => count()", "utility": "$n + $l[1]/@q"}
    spec = upgraded_spec(LINES | {"let": {"$n": "count($l/t)"}, "return": {"f": field}})
    itemsets = xarframe.mine(spec, [SHOP], miner="tku", k=9).itemsets.to_pylist()
    assert {row["items"][0]: row["utility"] for row in itemsets if len(row["items"]) == 1} == {
        "f=0": 5,
        "f=1": 4,
        "f=2": 4,
    }
    assert list(xarframe.load(upgraded_spec(LINES | {"return": fields}), SHOP).transactions())[2] == []
