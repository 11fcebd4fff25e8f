"""The report, as a reader uses it in Chromium."""

import random
import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow as pa
import pytest
from playwright.sync_api import expect

import xarframe
from xarframe import Dataset
from xarframe.registry import registry
from xarframe.result.ranking import best_rules

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
expect.set_options(timeout=60_000)

SPECS = Path(__file__).parents[3] / "specs"
NUMBERS = "#rule-table tbody td:first-child"
MARKUP = ["</script><b>x</b>", "<a href='#x'>y</a><br>", "<img src=x.png>&lt; %{x} $script <!--"]


@pytest.fixture(scope="module")
def garden():
    return xarframe.mine(SPECS / "garden.yaml", miner="apriori", min_count=4)


def numbered(result):
    """The rules in the page's first order."""
    rules, order = result.rules.to_pylist(), best_rules(result, len(result.rules), 20).rows.tolist()
    return [{**rules[row], "number": row + 1} for row in order]


def expect_rules(page, rules):
    expect(page.locator(NUMBERS)).to_have_text([str(rule["number"]) for rule in rules[:20]])
    expect(page.locator("#rule-table .pager")).to_contain_text(f" of {len(rules):,}")


def point_at(page, selector):
    """Plotly takes the mouse on a layer above its marks, so a mark itself is never the target."""
    mark = page.locator(selector).last
    mark.evaluate("mark => mark.scrollIntoView({block: 'center'})")
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
    expect(page.locator(f"{selector.split()[0]} .hovertext").last).to_be_visible()


def test_search_and_filters_narrow_the_table_and_the_charts(report, garden):
    page, rules = report(garden), numbered(garden)
    expect_rules(page, rules)

    page.fill("[name=words]", "HARVEST sun")
    texts = {rule["number"]: " ".join(rule["antecedent"] + rule["consequent"]) for rule in rules}
    expect_rules(page, [rule for rule in rules if all(word in texts[rule["number"]] for word in ("harvest", "sun"))])

    page.fill("[name=words]", "harvest")
    page.select_option("[name=side]", "consequent")
    page.fill("[name=confidence]", "80")
    page.fill("[name=support]", "10")
    page.fill("[name=lift]", "1.5")
    wanted = [rule for rule in rules if "harvest" in " ".join(rule["consequent"])]
    wanted = [rule for rule in wanted if rule["confidence"] >= 0.8 and rule["support"] >= 0.1 and rule["lift"] >= 1.5]
    expect_rules(page, wanted)
    expect(page.locator("#plot .point")).to_have_count(len({(rule["support"], rule["confidence"]) for rule in wanted}))

    page.fill("[name=words]", "no-such-label")
    expect(page.locator("#rule-table .pager")).to_contain_text("Nothing matches")
    expect(page.locator("#plot .chart")).to_be_hidden()
    page.click("text=Clear")
    expect_rules(page, rules)
    page.fill("[name=words]", "#7")
    expect(page.locator(NUMBERS)).to_have_text(["7"])


def test_a_rule_exactly_on_a_threshold_stays(report):
    baskets = [["a", "b"]] * 11 + [["c", "d"]] * 10 + [["e"]] * 979
    page = report(Dataset.from_transactions(baskets).mine("apriori", min_count=1))
    page.fill("[name=support]", "1.1")
    expect(page.locator("#rule-table tbody td:nth-child(5)")).to_have_text(["1.1%", "1.1%"])


def test_sorting_and_paging(report, garden):
    page, rules = report(garden), numbered(garden)
    conviction = page.locator("#rule-table th", has_text="conviction")
    conviction.click()
    expect_rules(page, sorted(rules, key=lambda rule: -rule["conviction"]))
    expect(page.locator("#rule-table tbody tr").first).to_contain_text("∞")
    conviction.click()
    expect_rules(page, sorted(rules, key=lambda rule: rule["conviction"]))
    conviction.click()
    page.click("#rule-table >> text=Next")
    expect(page.locator(NUMBERS)).to_have_text([str(rule["number"]) for rule in rules[20:40]])
    page.click("#rule-table th:nth-child(2)")
    expect(page.locator("#rule-table tbody td:nth-child(2) .label").first).to_contain_text("care=")


def test_a_chosen_rule_shows_its_records(report, garden):
    page, rules = report(garden), numbered(garden)
    place, rule = next((place, rule) for place, rule in enumerate(rules) if place and rule["confidence"] < 1)
    page.locator(NUMBERS).nth(place).click()
    expect(page.locator("#rule h3")).to_have_text(f"Rule {rule['number']}")
    explanation = garden.explain(rule["number"], 3)
    for name, records, count in (
        ("supporting", explanation.supporting, rule["count"]),
        ("exceptions", explanation.exceptions, rule["antecedent_count"] - rule["count"]),
    ):
        assert page.inner_text(f"#rule .{name} h4").split()[0] == str(count)
        expect(page.locator(f"#rule .{name} summary")).to_have_text(
            [re.compile(rf"^[^/].*garden\.xml:{own.line}$") for own in records]
        )
        expect(page.locator(f"#rule .{name} pre")).to_have_text([own.excerpt for own in records])

    for mark in ("#plot .point", "#graph .sankey-link"):
        page.locator(NUMBERS).nth(19).click()
        point_at(page, mark)
        pointed = page.locator(f"{mark.split()[0]} .hovertext .line").first.text_content()
        assert pointed != page.inner_text("#rule h3")
        page.mouse.down()
        page.mouse.up()
        expect(page.locator("#rule h3")).to_have_text(pointed)
        expect(page.locator("tr.chosen td").first).to_have_text(pointed.removeprefix("Rule "))


@pytest.mark.parametrize("miner", sorted(registry().miners))
def test_every_miner_has_a_report(report, miner):
    options = {"target": "channel=web", "significance": 1} if miner == "subgroups" else {}
    result = xarframe.mine(next(SPECS.glob(f"shop-{miner}.yaml"), SPECS / "shop.yaml"), miner=miner, **options)
    page = report(result)
    expect(page.locator(NUMBERS)).to_have_count(min(20, len(result.rules)))
    expect(page.locator("#graph .sankey-node").first).to_be_visible()
    expect(page.locator("#rule .supporting pre").first).to_contain_text("<order")
    expect(page.locator("#notes li")).to_contain_text(list(result.notes))
    assert page.is_visible("#tree") == (miner == "id3")
    assert page.is_visible("#bars") == (miner == "tku")
    others = [name for name, table in result.tables.items() if len(table) and name != "rules"]
    expect(page.locator("[id^=table-]:not(#table-groups) h2")).to_have_text(others)


def test_written_rules_have_no_lift(report):
    page = report(xarframe.mine(SPECS / "airforce.yaml"))
    expect(page.locator("#plot .point")).to_have_count(1)
    expect(page.locator("#rule .exceptions h4")).to_have_text("1 exception")
    expect(page.locator("[name=lift]")).to_be_hidden()
    expect(page.locator("#rule .pattern").last).to_contain_text('where $o//Item = "Fuel"')
    expect(page.locator("#rule .supporting .row pre").first).to_contain_text("<Item>Fuel</Item>")


def test_an_undefined_confidence_is_not_zero(report, write):
    patterns = {name: {"for": {f"${name}": "/r/o"}, "where": [f"${name}/@k = $x"]} for name in "abc"}
    patterns["c"]["where"].append('$c/@k = "2"')
    spec = {"source": write("d.xml", '<r><o k="1"/></r>'), "patterns": patterns, "rules": ["a => b", "c => a"]}
    page = report(xarframe.mine(spec, miner="xar"))
    expect(page.locator("#plot .point")).to_have_count(1)
    assert page.inner_text("#plot .caption").startswith("1 rule, leaving out 1 whose")
    page.fill("[name=confidence]", "0")
    expect(page.locator(NUMBERS)).to_have_text(["1"])


def test_a_tree_leaves_out_the_figures_that_a_node_lacks(report):
    result = Dataset.from_transactions([["a"]]).mine("apriori", min_count=1)
    nodes = {"id": [0, 1, 2, 3], "parent": [None, 0, 0, 0], "condition": ["", "a", "b", "c"]}
    nodes |= {"count": [9, 4, 2, None], "correct": [5, 3, None, None]}
    page = report(replace(result, tables={**result.tables, "nodes": pa.table(nodes)}))
    expect(page.locator("#tree .leaf .caption")).to_have_text(["4 records, 75.0% right", "2 records", ""])


def test_a_leaf_of_the_tree_leads_to_its_rule(report):
    result = xarframe.mine(SPECS / "garden.yaml")
    page = report(result)
    expect(page.locator("#tree .slice")).to_have_count(len(result.table("nodes")))
    expect(page.locator("#tree .leaf")).to_have_count(len(result.rules))
    leaf = page.locator("#tree .leaf", has=page.get_by_text("rule 3", exact=True))
    expect(leaf).to_contain_text(result.rules["antecedent"][2].as_py()[-1])
    leaf.get_by_role("button").click()
    expect(page.locator("#rule h3")).to_have_text("Rule 3")


def test_any_miners_tables_give_the_tree_and_the_bars_by_their_shape(report):
    result = Dataset.from_transactions([["a"], ["b"]]).mine("apriori", min_count=1, find="itemsets")
    leaves = [f"leaf {number}" for number in range(300)]
    tables = {
        "itemsets": result.itemsets.append_column("utility", pa.array([-5, 2**60 + 1])),
        "family": pa.table({"id": ["top", *leaves], "parent": [None] + ["top"] * 300, "condition": ["all", *leaves]}),
    }
    page = report(replace(result, miner="other", tables={**result.tables, **tables}))
    expect(page.locator("#bars .figure")).to_have_text([f"{2**60 + 1:,}", "-5"])
    expect(page.locator("#tree > .caption")).to_contain_text("of 301 nodes")
    page.click("text=200 more")
    page.click("text=100 more")
    expect(page.locator("#tree .leaf")).to_have_text(leaves)
    page.fill("[aria-label='Search family']", "leaf 299")
    expect(page.locator("[id^=table-]", has_text="family").locator("tbody tr")).to_have_count(1)


def test_markup_stays_text(report, write):
    records = "".join(f"<r><a>{escape(text)}</a><b>{escape(text)}</b></r>" for text in MARKUP)
    fields = {"<i>a": "$r/a", "b": "$r/b"}
    spec = {"source": write("a&lt;.xml", f"<rs>{records}</rs>"), "for": {"$r": "/rs/r"}, "return": fields}
    tree = xarframe.mine(spec, miner="id3", target="b")
    itemsets = tree.rules.select(["antecedent", *["count"] * 3]).rename_columns(["items", "count", "utility", "<u>"])
    tables = {**tree.tables, "itemsets": itemsets, "<b>": tree.table("nodes")}
    page = report(replace(tree, miner="<b>m", notes=tuple(MARKUP), options={"<b>": MARKUP[0]}, tables=tables))

    for part in ("#notes", "#rule-table", "#graph svg", "#bars ol", "#tree svg", "#tree .outline"):
        shown = "".join(page.locator(part).all_text_contents())
        assert [text for text in MARKUP if text[:30] not in shown] == [], part
    for mark in ("#plot .point", "#graph .sankey-link", "#graph .node-rect", "#tree .slice"):
        point_at(page, mark)
        shown = page.locator(f"{mark.split()[0]} .hovertext").last.text_content()
        assert any(text in shown for text in MARKUP), shown
    expect(page.locator("#rule .supporting")).to_contain_text("a&lt;.xml")
    expect(page.locator("#rule .supporting pre")).to_contain_text("<r><a>&lt;")
    assert page.title().startswith("<b>m: ")
    expect(page.locator("b, i, u, img, main a")).to_have_count(0)


def test_no_rules(report):
    result = xarframe.mine(SPECS / "garden.yaml", miner="apriori", min_support=1)
    page = report(result)
    expect(page.locator("#notes")).to_contain_text(result.notes[-1])
    expect(page.locator("#notes")).to_contain_text("no rules found")
    expect(page.locator("#rules")).to_be_hidden()


def test_more_than_100_000_rules(report, write):
    chance = random.Random(1)
    baskets = ("".join(f"<i>{item}</i>" for item in "abcdefghijk" if chance.random() < 0.8) for _ in range(200))
    source = write("many.xml", f"<bs>{''.join(f'<b>{basket}</b>' for basket in baskets)}</bs>")
    spec = {"source": source, "for": {"$b": "/bs/b"}, "return": {"i": "$b/i"}}
    result = xarframe.mine(spec, miner="apriori", min_count=1, min_confidence=0.2)
    page, rules = report(result), numbered(result)
    assert len(rules) > 100_000
    expect_rules(page, rules)
    for chart in ("#plot", "#graph"):
        expect(page.locator(f"{chart} .caption")).to_contain_text(f" of {len(rules):,} rules")
    page.click("#rule-table >> text=Last")
    page.locator(NUMBERS).last.click()
    expect(page.locator("#rule pre")).to_have_text(f"xarframe explain RESULT --rule {rules[-1]['number']}")
    page.fill("[name=words]", "i=k")
    page.click("#rule-table th >> text=lift")
    wanted = [rule for rule in rules if "i=k" in rule["antecedent"] + rule["consequent"]]
    expect_rules(page, sorted(wanted, key=lambda rule: -rule["lift"]))


def test_changed_documents_give_the_reason_in_place_of_records(report, write):
    source = write("d.xml", "<d><r><i>a</i><i>b</i></r></d>")
    spec = {"source": source, "for": {"$r": "/d/r"}, "return": {"i": "$r/i"}}
    xarframe.mine(spec, miner="apriori", min_count=1).save("result.json")
    write("d.xml", "<d><r><i>a</i><i>c</i></r></d>")
    page = report(xarframe.load_result("result.json"))
    expect(page.locator("#rule .problem")).to_contain_text("the documents have changed")
    expect(page.locator(NUMBERS)).to_have_count(2)


def test_a_group_shows_the_members_that_make_a_rule_true(report, write):
    orders = '<o><l a="1" b="1"/></o><o><l a="1" b="2"/><l a="2" b="1"/></o>'
    spec = {"for": {"$l": "/d/o/l"}, "group by": "generate-id($l/..)", "return": {"a": "$l/@a", "b": "$l/@b"}}
    options = {"antecedent_only": "a=1", "consequent_only": "b=1", "min_confidence": 0}
    page = report(xarframe.mine(spec, write("d.xml", f"<d>{orders}</d>"), "apriori", **options))
    second = page.locator("#rule .supporting details").last
    expect(second.locator(".row pre")).to_have_text(['<l a="1" b="2"/>', '<l a="2" b="1"/>'])


def test_every_leaf_of_a_large_tree_has_its_records(report, write):
    records = "".join(f'<r a="{n % 20}" b="{n // 20}" c="{n * n // 7 % 5}"/>' for n in range(400))
    spec = {"for": {"$r": "/d/r"}, "return": {name: f"$r/@{name}" for name in "abc"}}
    result = xarframe.mine(spec, write("d.xml", f"<d>{records}</d>"), "id3", target="c")
    page = report(result)
    assert len(result.rules) > 300
    page.click("#rule-table >> text=Last")
    expect(page.locator("#rule-table button:focus")).to_have_text("Previous")
    page.locator(NUMBERS).last.click()
    expect(page.locator("#rule .supporting pre").first).to_contain_text("<r a=")


def test_miners_explain_their_tables(report):
    page = report(xarframe.mine(SPECS / "shop.yaml", miner="tku"))
    expect(page.locator("#about")).to_contain_text("is the sum of $line/@qty * $product/price")
    expect(page.locator("#rule-table th").nth(3)).to_have_text("utility")

    page = report(xarframe.mine(SPECS / "shop-subtrees.yaml"))
    page.fill("[name=words]", 'line[@qty="1"][@sku="M1"]')
    line = page.locator("#rule .branches > ul > li", has_text='@sku="M1"').last
    expect(line.locator("li")).to_have_text(['@qty="1"', '@sku="M1"'])

    result = xarframe.mine(SPECS / "shop.yaml", miner="constrainarm", each="product")
    page, best = report(result), max(result.rules.to_pylist(), key=lambda rule: rule["leverage"])
    expect(page.locator("#rule-table tbody td").nth(2).locator(".label")).to_have_text(best["consequent"])
    mug = page.locator("#table-groups tr", has=page.get_by_text("product=Mug", exact=True))
    mug.get_by_role("button").first.click()
    expect(page.locator("#rule > p").first).to_have_text("if product=Mug")


def test_a_phrase_filters_and_still_does_after_back(report):
    result = Dataset.from_transactions([["green tea", "milk"], ["green", "tea"]]).mine("apriori", min_count=1)
    page = report(result)
    page.fill("[name=words]", '"green tea"')
    expect(page.locator(NUMBERS)).to_have_count(2)
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("[name=words]")).to_have_value('"green tea"')
    expect(page.locator(NUMBERS)).to_have_count(2)


def test_a_narrow_screen_clips_nothing_and_shows_the_tapped_rule(report):
    names = [f"{'a long name of a product ' * 2}{number}" for number in range(3)]
    page = report(Dataset.from_transactions([names], [["144728.735", 1, 2]]).mine("tku", k=7))
    page.set_viewport_size({"width": 390, "height": 700})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#bars .figure").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
    boxes = [label.bounding_box() for label in page.locator("#graph .node-label").all()]
    spans = (("x", "width"), ("y", "height"))
    assert len(boxes) > 6 and not any(
        all(one[at] < other[at] + other[size] - 2 and other[at] < one[at] + one[size] - 2 for at, size in spans)
        for one, other in combinations(boxes, 2)
    )
    page.locator(NUMBERS).nth(1).click()
    expect(page.locator("#rule h3")).to_be_in_viewport()


def test_charts_follow_a_change_of_theme(report):
    page = report(xarframe.mine(SPECS / "garden.yaml"))
    page.emulate_media(color_scheme="dark")
    for text in ("#plot .xtick text", "#graph .node-label"):
        expect(page.locator(text).first).to_have_css("fill", "rgb(228, 233, 240)")
