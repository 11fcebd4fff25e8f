"""lxml's Schematron flags the records that `check` does, and Saxon also gives the result's counts."""

import random
import re
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings

import aggregate_worlds
import query_worlds as cases
import xarframe
from outside_readers import assert_lxml_agrees, assert_saxon_agrees
from routes import values

pytestmark = pytest.mark.slow

FEWER = settings(max_examples=settings().max_examples // 6)


@pytest.fixture(params=[assert_lxml_agrees, assert_saxon_agrees], ids=["schematron", "xquery"])
def assert_agrees(request, write):
    return request.param


@pytest.mark.parametrize(("spec", "miner"), cases.READY_SPECS)
def test_the_ready_specs(assert_agrees, spec, miner):
    result = cases.with_few_rules(xarframe.mine(spec, miner=miner))
    assert_agrees(result, cases.documents_of(result))


@pytest.mark.parametrize("field", cases.FIELDS_FOR_BOTH, ids=str)
def test_each_value_of_a_field_and_its_absence(assert_agrees, write, field):
    source = write("d.xml", cases.ORDERS)
    assert_agrees(cases.field_rules(source, field), [source])
    assert_agrees(cases.absence_rules(source, field), [source])


@pytest.mark.parametrize("root_prefix", ["", "p:"])
@pytest.mark.parametrize(("field", "namespaces"), cases.NAMES, ids=str)
def test_names(assert_agrees, write, root_prefix, field, namespaces):
    source = write("d.xml", cases.NAMESPACES.format(root_prefix))
    assert_agrees(cases.field_rules(source, field, "/r/o", namespaces=namespaces), [source])


@pytest.mark.parametrize(
    "records",
    ["//o", "/r/*", "/r/o[2]", "/r/o[@v]/o", "/r//o[1]", "/r/(o|p)[@v = 1]", "/r/o | /r/p/o", "/r/(p | o/o)", "/r"],
)
def test_paths_of_records(assert_agrees, write, records):
    source = write("d.xml", '<r v="0"><o v="1"><o v="2"/><o v="3"/></o><p v="1"><o v="4"/></p><o><o v="5"/></o></r>')
    assert_agrees(cases.field_rules(source, "$r/@v", records), [source])


@pytest.mark.parametrize(
    "where",
    [
        ["$l/@sku = $p/@sku"],
        ["$l/@sku = $p//code", '$p/kind = "tea"'],
        ["$l/@sku = $p/ids//code", "$l/@qty > $o/@min * 1"],
        ["lower-case($l/@sku) = lower-case($p/@sku)", '$o/@min != "3"'],
        ["number($l/@qty) = $p/@n", "$p"],
        ["$l/@sku = $p/@sku", "$l/@qty = $p/@n"],
        ["$o/also = $p/ids/*/code/substring(., 1, 1)"],
        ["tokenize($o/@all) = $p/@sku"],
        ['$o/also[1] = tokenize($p/@fits, ",")'],
    ],
    ids=str,
)
@pytest.mark.parametrize("miner", ["apriori", "xar"])
def test_joins(assert_agrees, write, where, miner):
    document = """<r>
      <p sku="a" n="01" fits="b , c"><kind>tea</kind><ids><x><code>a</code><code> B</code></x></ids></p>
      <p sku=" b" n="2" fits="a,"><kind>mug</kind><ids><x><code>b</code></x></ids></p><p sku=""><kind>no</kind></p>
      <o min="1" all="a b"><l sku="a" qty="1"/><l sku="b" qty="2"/><also>a</also><also>c</also></o>
      <o min="0" all="ab b"><l sku="B" qty="2"/><l sku="" qty="1"/><also> b </also></o>
      <o min="3"><l sku="a" qty="5"/><also/></o><o min="1"/></r>"""
    spec = {
        "source": write("d.xml", document),
        "for": {"$o": "/r/o", "$l": "$o/l", "$p": "/r/p"},
        "where": where,
        "return": {"min": "$o/@min", "qty": 'concat($l/@qty, "/", $o/@min)', "kind": "$p/kind", "all": '"all"'},
    }
    assert_agrees(cases.with_few_rules(xarframe.mine(spec, miner=miner, max_length=3, **cases.EVERY_RULE)), ["d.xml"])


@pytest.mark.parametrize("shape", cases.PATTERN_SHAPES)
@FEWER
@given(cases.pattern_documents)
def test_written_rules(assert_agrees, write, shape, document):
    assert_agrees(*cases.written_rules(write, shape, document))


@pytest.mark.parametrize("miner", ["apriori", "subtrees"])
@settings(max_examples=settings().max_examples // 2)
@given(cases.awkward_texts)
def test_quotes_braces_and_markup_stay_text(assert_agrees, write, miner, texts):
    assert_agrees(*cases.awkward_rules(write, texts, miner))


@pytest.mark.parametrize("field", [{"value": "$r/n", "bins": [1.5]}, "$r/n * 2", "number($r/n) > 1.25"], ids=str)
def test_decimal_commas(assert_agrees, write, field):
    source = write("d.xml", "<r><o><n>1,5</n></o><o><n>1,25</n></o><o><n>+2</n></o><o/></r>")
    assert_agrees(cases.field_rules(source, field, "/r/o", decimal=","), [source])


def test_a_packed_value_that_is_excluded_gives_no_parts(assert_agrees, write):
    source = write("d.xml", "<r><o>n/a</o><o>a / b</o><o>N/A</o><o>n</o></r>")
    field = {"value": "$r", "split": "/", "exclude": "N/A", "fold_case": True}
    assert_agrees(cases.field_rules(source, field, "/r/o"), [source])


def test_text_for_a_number_in_a_record_that_is_left_out(assert_agrees, write):
    source = write("d.xml", '<r><o ok="no" n="N/A"/><o ok="yes" n="7"/><o ok="yes" n="8"/><o ok="yes" n="1"/></r>')
    assert_agrees(cases.field_rules(source, "$r/@n + 1", "/r/o", where=["$r/@n > 5", '$r/@ok = "yes"']), [source])


@pytest.mark.parametrize("ending", ["sch", "xq", "xquery"])
def test_mine_and_export_write_the_same_file(cli, write, ending):
    spec = cases.ROOT / "specs/shop.yaml"
    assert cli("mine", spec, "-o", f"mined.{ending}").status == cli("mine", spec, "-o", "rules.json").status == 0
    assert cli("export", "rules.json", "-o", f"exported.{ending}").status == 0
    assert Path(f"mined.{ending}").read_bytes() == Path(f"exported.{ending}").read_bytes()


def test_a_result_with_no_rules_gives_a_file_that_runs(assert_agrees):
    result = xarframe.mine(cases.ROOT / "specs/shop.yaml", min_count=1000)
    assert not len(result.rules)
    assert_agrees(result, cases.documents_of(result))


@pytest.mark.parametrize("name", ["rules.sch", "rules.xq"])
def test_what_is_not_rules_about_documents_is_refused(write, name):
    spec = cases.ROOT / "specs/shop.yaml"
    with pytest.raises(xarframe.SpecError, match="mined from transactions"):
        xarframe.Dataset.from_transactions([["a", "b"]]).mine("apriori", min_count=1).save(name)
    with pytest.raises(xarframe.SpecError, match="none were asked for"):
        xarframe.mine(spec, find="itemsets").save(name)
    with pytest.raises(xarframe.SpecError, match='not the table "itemsets"'):
        xarframe.mine(spec).save(name, table="itemsets")
    with pytest.raises(xarframe.SpecError, match=r"XML does not allow one of its characters"):
        cases.field_rules(write("d.xml", cases.ORDERS), 'concat($r/@id, "\x01")').save(name)
    assert not Path(name).exists()


def test_a_comment_cuts_text_nodes_but_not_an_elements_value(assert_agrees, write):
    source = write("d.xml", "<r><o><s>a<!--c-->b</s></o><o><s>a<?p?>b</s></o><o><s>a</s></o></r>")
    assert values(source, "/r/o", "$r/s/text()") == values(source, "/r/o", "$r/s") == [["ab"], ["ab"], ["a"]]
    assert_agrees(cases.field_rules(source, "$r/s", "/r/o"), [source])
    with pytest.raises(Exception, match="inside its text"):
        assert_agrees(cases.field_rules(source, "$r/s/text()", "/r/o"), [source])


@pytest.mark.parametrize("miner", ["apriori", "xar"])
def test_aggregates_and_chains_give_the_same_counts_or_are_refused_by_name(assert_agrees, write, miner):
    outcomes = set()
    for seed in range(3 * settings().max_examples):
        rng = random.Random(seed)
        source, world = write("d.xml", aggregate_worlds.document(rng)), aggregate_worlds.World(rng)
        spec = world.spec()
        spec["return"] |= {"plain": f"${rng.choice(world.names)}/@k", "j": "$o/@j"}
        only = {f"{side}_only": ["plain", "j", *["f0"] * (seed % 2)] for side in ("antecedent", "consequent")}
        result = xarframe.mine(spec, source, miner, top=6, min_confidence=0, **only)
        try:
            assert_agrees(result, [source])
            outcomes.add("agrees")
        except xarframe.SpecError as error:
            assert re.match(r"\w+ cannot express .*\$", error.message), error.message
            outcomes.add("refused")
    assert outcomes == {"agrees", "refused"}


@pytest.mark.parametrize("miner", ["apriori", "xar", "id3"])
def test_values_of_empty_variables(assert_agrees, write, miner):
    fields = {
        "j": "$o/@j",
        "big": "$l/@n > 1",
        "kind": "($p/@j, 'none')[1]",
        "price": {"value": "($p/@n, 0)[1]", "bins": [1]},
    }
    spec = {"for": {"$o": "/r/o", "$l": "$o/l", "$p": "/r/p"}, "where": "$p/@k = $l/@k", "return": fields}
    options = {"target": "j"} if miner == "id3" else {**cases.EVERY_RULE, "max_length": 3}
    for seed in range(3):
        source = write("d.xml", aggregate_worlds.document(random.Random(seed)))
        assert_agrees(cases.with_few_rules(xarframe.mine(spec, source, miner, **options), 40), [source])


@pytest.mark.parametrize("value", ["parse-xml($r)/t/@v", "parse-xml($r)//u"])
def test_escaped_xml_gives_the_same_counts_or_is_refused_by_name(assert_agrees, write, value):
    inner = ["<t v=' 1 '><u>a  <b>b</b></u></t>", "<t xmlns='n' v='2'><u>c</u></t>", ""]
    source = write("d.xml", f"<r>{''.join(f'<o> {escape(text)}</o>' for text in inner)}</r>")
    try:
        assert_agrees(cases.field_rules(source, value, "/r/o"), [source])
    except xarframe.SpecError as error:
        assert re.match(r"\w+ cannot express .*parse-xml", error.message), error.message
