"""A rule is counted in the variable at which its sides meet. The property tests are with each command's own."""

import json
import random
from pathlib import Path

import pytest

import xarframe
from outside_readers import assert_lxml_agrees, assert_saxon_agrees

LINES = {"for": {"$o": "/r/o", "$l": "$o/l"}, "return": {"kind": "$l/@kind", "wrap": "$l/@wrap", "via": "$o/@via"}}
TOYS = '<l kind="toy" wrap="yes"/>' + '<l kind="toy" wrap="no"/>' * 4 + '<l kind="tea" wrap="no"/>'


@pytest.fixture
def toys(write):
    write("d.xml", "<r>" + f'<o via="web">{TOYS}</o>' * 20 + "</r>")
    return xarframe.mine(LINES, "d.xml", "xar", min_count=1, min_confidence=0)


def number_of(result, antecedent, consequent):
    sides = result.rules.select(["antecedent", "consequent"]).to_pylist()
    return 1 + sides.index({"antecedent": [antecedent], "consequent": [consequent]})


def test_every_display_says_what_was_counted(toys, cli):
    number = number_of(toys, "kind=toy", "wrap=yes")
    rule = toys.rules.to_pylist()[number - 1]
    assert (rule["confidence"], rule["support"], rule["unit"], rule["record_count"]) == (0.2, 20 / 120, "$l", 20)
    for name in ("r.json", "r.txt", "r.dot", "r.sch"):
        toys.save(name)
    shown = [Path(name).read_text() for name in ("r.txt", "r.dot", "r.sch")]
    shown += [cli("explain", "r.json", "--rule", number).out]
    shown += [toys.dataset.mine("xar", min_confidence=0, antecedent_only="kind", consequent_only="wrap")._repr_html_()]
    assert ["20 of 100 $l" in text for text in shown] == [True] * 5
    assert "80 of 100 $l" in cli("check", "r.json", "d.xml", "--rule", number, "--tolerate", 0).out


def test_a_result_of_format_1_keeps_counting_records(toys):
    toys.save("r.json")
    old = json.loads(Path("r.json").read_text()) | {"format": 1}
    del old["unit_sizes"], old["candidate_items"]
    for rule in old["rules"]:  # that format counted records
        rule.update({key: min(value, old["records"]) for key, value in rule.items() if key.endswith("count")})
    Path("old.json").write_text(json.dumps(old))
    xarframe.load_result("old.json").save("again.json")
    for name in ("old.json", "again.json"):
        explanation = xarframe.load_result(name).explain(number_of(toys, "kind=toy", "wrap=yes"))
        assert (explanation.supporting_count, explanation.exception_count, explanation.unit) == (20, 0, None)


@pytest.mark.parametrize("options", [{"top": 4}, {"min_count": 5, "min_confidence": 0.3}])
def test_a_unit_with_few_subtrees_does_not_lead(write, options):
    generator = random.Random(1)
    depots = "".join(f'<d id="{n}" a="{n % 2}" b="{n % 2}" c="{n % 2}"/>' for n in range(4))
    pays = [generator.random() < 0.5 for _ in range(400)]
    orders = "".join(
        f'<o d="{n % 4}" pay="{pay}" via="{pay ^ (generator.random() < 0.3)}"/>' for n, pay in enumerate(pays)
    )
    spec = {
        "for": {"$o": "/r/o", "$d": "/r/d"},
        "where": "$d/@id = $o/@d",
        "return": {"pay": "$o/@pay", "via": "$o/@via", **{name: f"$d/@{name}" for name in "abc"}},
    }
    result = xarframe.mine(spec, write("d.xml", f"<r>{depots}{orders}</r>"), "xar", **options)
    first = str(result).partition("─\n")[2].splitlines()[:2]
    assert ["pay=" in line and "via=" in line for line in first] == [True, True]


@pytest.mark.parametrize("path", ["$o/..", "$o/ancestor::g", "$o/../../g[@id = $o/@g]"])
@pytest.mark.parametrize("options", [{"top": 50}, {"min_count": 1}])
def test_a_subtree_that_several_records_reach_counts_once(write, path, options):
    groups = [("x", "y", 5), ("x", "z", 1), ("w", "z", 2)]
    xml = "".join(
        f'<g id="{n}" a="{a}" b="{b}">' + f'<o g="{n}"/>' * size + "</g>" for n, (a, b, size) in enumerate(groups)
    )
    spec = {"for": {"$o": "/r/g/o", "$g": path}, "return": {"a": "$g/@a", "b": "$g/@b"}}
    result = xarframe.mine(spec, write("d.xml", f"<r>{xml}</r>"), "xar", **options)
    number = number_of(result, "a=x", "b=y")
    rule = result.rules.to_pylist()[number - 1]
    assert (rule["count"], rule["antecedent_count"], rule["record_count"], result.unit_sizes) == (1, 2, 5, {"$g": 3})
    assert [own.path for own in result.explain(number).exceptions] == ["/r/g[2]"]
    assert_saxon_agrees(result, ["d.xml"])


@pytest.mark.parametrize("assert_agrees", [assert_lxml_agrees, assert_saxon_agrees])
@pytest.mark.parametrize("more", [{}, {"group by": "$o/@via"}, {"where": '$o/@via != "shop"'}], ids=str)
def test_the_exports_count_in_the_unit(write, assert_agrees, more):
    write("d.xml", f'<r><o via="web">{TOYS}</o><o via="shop">{TOYS}</o><o>{TOYS}</o><o via="web"/></r>')
    assert_agrees(xarframe.mine(LINES | more, "d.xml", "xar", min_count=1, min_confidence=0.3), ["d.xml"])


def test_the_hint_for_no_rules_has_the_confidence_in_the_unit(write):
    write("d.xml", "<r><o>" + "".join(f'<l kind="{a}" wrap="{b}"/>' for a in "ab" for b in "xy") + "</o></r>")
    assert "the best has 50%" in xarframe.mine(LINES, "d.xml", "xar", min_count=1, min_confidence=0.9).notes[-1]


def test_the_hint_for_no_rules_lists_none():
    baskets = [[item for item in range(8) if number >> item & 1] for number in range(256)]
    limits = xarframe.Limits(rows=300)  # there are 255 itemsets, and 1,016 rules with one consequent
    result = xarframe.Dataset.from_transactions(baskets).mine("apriori", min_count=1, min_confidence=0.9, limits=limits)
    assert "the best has 50%" in result.notes[-1]
