"""Each mistake in a spec gets its place, its text and a way out, and never a traceback."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import xarframe

DOCUMENT = """<shop>
<order id="1" status="open"><line sku="a" qty="2"/><line sku="b" qty="1"/><total>5</total></order>
<order id="2" status="NO"><line sku="a" qty="1"/><total>N/A</total></order>
<product sku="a" code="X-1"><name>Tea</name></product>
</shop>"""
SPEC = """source: shop.xml
for:
  $order: /shop/order
  $line: $order/line
  $product: /shop/product
where:
  - $line/@sku = $product/@sku
return:
  name: $product/name
  status: $order/@status
mine:
  apriori: {min_count: 1}
"""
PATTERNS = """source: shop.xml
patterns:
  one:
    for: {$o: /shop/order}
    where: [$o/line/@sku = $x]
  two:
    for: {$p: /shop/product}
    where: [$p/@sku = $x]
rules:
  - one => two
mine: {xar: {}}
"""
JOIN = "  - $line/@sku = $product/@sku\n"

MISTAKES = [
    ("return:", "retrun:", "s.yaml:8:1", 'Did you mean "return"?'),
    ("where:", "group_by: $order/@id\nwhere:", "s.yaml:6:1", 'Did you mean "group by"?'),
    ("  status:", "  name:", "s.yaml:10:3", "also on line 9"),
    ("$order/@status", "{value: $order/total, bin: [1]}", "s.yaml:10:33", 'Did you mean "bins"?'),
    ("$order/@status", "{value: $order/total, bins: [3, 1]}", "s.yaml:10:39", "must rise"),
    ("$order/@status", "{split: x}", "s.yaml:10:3", '"value" is missing'),
    ("$order/@status", "{value: concat($order/@id, $order/@status)}", "s.yaml:10:38", "single quotes"),
    ("$order/@status", "@status", "s.yaml:10:11", "single quotes"),
    ("$order/@status", "'@status'", "s.yaml:10:12", "Did you mean $order/@status?"),
    ("$order/@status", 'concat($order/@id, ": ")', "s.yaml:10:31", "single quotes"),
    ("$order/@status", 'concat($order/@id, " #")', "s.yaml:10:30", "YAML may have cut"),
    ("  status:", "\tstatus:", "s.yaml:10:1", "spaces, not tabs"),
    ("$order/@status", "concat('a', $ordr/@id)", "s.yaml:10:23", 'Did you mean "$order"?'),
    ("$order/@status", "uppercase($order/@id)", "s.yaml:10:", "Did you mean upper-case()?"),
    ("$order/@status", "deep-equal($line, $product)", "s.yaml:10:11", "both sides of a join at once"),
    ("$order/@status", "$line << $product", "s.yaml:10:11", "Give both the same path"),
    ("$order/@status", "for $n in (1, 2) return sum($line/@qty * $n)", "s.yaml:10:35", "depends on a loop"),
    ("$order/@status", "sum($line/@qty * $order/total)", 'shop.xml:3: "N/A" is not a number', "s.yaml:10:11"),
    ("$order/@status", "$product/name * count($line)", 'shop.xml:4: "Tea" is not a number', "s.yaml:10:11"),
    ("$order/@status", "max($product/@code * $line/@qty)", 'shop.xml:4: "X-1" is not a number', "s.yaml:10:11"),
    ("$order/@status", "sum(/shop/order/total)", 'shop.xml:3: "N/A" is not a number', "sum(/shop/order/total)"),
    ("$order/@status", "$order/@id < $order/total", "s.yaml:10:11", "number($order/@id) < number($order/total)"),
    ("$order/@status", "unparsed-text('shop.xml')", "s.yaml:10:11", "not available"),
    ("$order/@status", "environment-variable('HOME')", "s.yaml:10:11", "not available"),
    ("$order/@status", "doc('shop.xml')/shop", "s.yaml:10:11", "under `for`"),
    ("$order/@status", "{value: $order/total, bins: [3]}", 'shop.xml:3: "N/A" is not a number', "exclude"),
    ("$order/@status", "upper-case($order/line/@sku)", "shop.xml:2: there are several values", "[1]"),
    ("$order/line", "$order/line[../total > 1]", 'shop.xml:3: "N/A" is not a number', "s.yaml:4:10"),
    ("$order/@status", '{value: $order/total, split: "\\n"}', "s.yaml:10:41", "one space"),
    ("source:", "```yaml\nsource:", "s.yaml:1:1", "Remove the ```"),
    ("status: ", "status:\xa0", "s.yaml:", "no-break spaces"),
    ("$order/@status", "$order/total / 2", "s.yaml:10:11", "write div"),
    ("$order/@status", "$order/total / $order/@id", "s.yaml:10:11", "write div"),
    ("$order/@status", "$order/id(@ref)", "s.yaml:10:18", "join it"),
    ("$order/@status", "{value: $order/total, split: ,}", "s.yaml:10:33", "in quotes"),
    ("$order/@status", "\n    value: $order/total\n    exclude: #N/A", "s.yaml:12:5", "in quotes"),
    ("  $order:", "  order:", "s.yaml:3:3", "such as $order"),
    ("/shop/order", "/shop/orders", "s.yaml:3:11", "Did you mean /shop/order?"),
    ("/shop/order", "/order", "s.yaml:3:11", "Did you mean /shop/order?"),
    ("$order/line", "$order/Line", "s.yaml:4:10", "Did you mean $order/line?"),
    ("$order/line", "$order/line[@qyt > 0]", "s.yaml:4:10", "Did you mean ./@qty?"),
    ("$order/line", "$product/line", "s.yaml:4:10", "used before it is bound"),
    ("/shop/product", "/shop/product[@sku = $line/@sku]", "s.yaml:5:13", "join under `where`"),
    (JOIN, "  - $order/@id\n", "s.yaml:5:3", "neither nested in an earlier variable nor joined"),
    ("where:\n", "  $t: $order/total\nwhere:\n  - $t = $line/@qty\n", "s.yaml:8:5", "nested in $order and also joined"),
    ("where:\n", "  $t: $order/total\nwhere:\n  - $t != $line/@qty\n", "s.yaml:8:5", "neither lies below the other"),
    (JOIN, JOIN.replace("=", "!="), "s.yaml:5:3", "add a join under `where`"),
    (JOIN, JOIN + "  - $order/@status = open\n", "s.yaml:8:22", 'Text needs quotes: "open"'),
    (JOIN, JOIN + "  - $order/@id == 1\n", "s.yaml:8:17", "XPath has no =="),
    ("$product/@sku", "$product/@code", "s.yaml:7:18", '$product/@code has keys such as "X-1"'),
    ("$product/@sku", "$product/sku", "s.yaml:7:18", "Did you mean $product/@sku?"),
    ("where:", "let: {$a: $b, $b: $a}\nwhere:", "s.yaml:6:", "in terms of itself"),
    ("where:", "group by: $line/@sku\nwhere:", "s.yaml:6:11", "first variable"),
    ("where:", "group by: $order/line/@sku\nwhere:", "shop.xml:2", "several values"),
    ("where:", "decimal: ;\nwhere:", "s.yaml:6:10", "'.' or ','"),
    ("shop.xml", "shp.xml", "s.yaml:1:9", 'Did you mean "shop.xml"?'),
    ("shop.xml", "nowhere://host/shop.xml", "s.yaml:1:9", "nowhere"),
    ("source: shop.xml\n", "", "s.yaml:1:1", "names no documents"),
    ("apriori:", "apriory:", "s.yaml:12:3", 'Did you mean "apriori"?'),
    ("min_count: 1", "min_suport: 0.1", "s.yaml:12:13", 'Did you mean "min_support"?'),
    ("min_count: 1", "min_support: 5", "s.yaml:12:26", "write 5%"),
    ("min_count: 1", "min_support: nan", "s.yaml:12:26", "not a share"),
    ("min_count: 1", "min_support: 0", "s.yaml:12:26", "above 0"),
    ("min_count: 1", "min_count: 1.5", "s.yaml:12:24", "whole number"),
    ("min_count: 1", "min_count: 1, min_support: 1", "s.yaml:12:3", "not both"),
    ("min_count: 1", "find: rule", "s.yaml:12:19", "'rules'"),
    ("mine:\n  apriori: {min_count: 1}\n", "", "s.yaml:1:1", "no miner is named"),
]
PATTERN_MISTAKES = [
    ("one => two", "one => tow", "s.yaml:10:12", 'Did you mean "two"?'),
    ("one => two", "one -> two", "s.yaml:10:5", "pattern => pattern"),
    ("$p/@sku = $x", "$p/@sku = $y", "s.yaml:10:5", '$x = "SB"'),
    ("$p/@sku = $x", "$p/@sku != $x", "s.yaml:8:13", "stands for a value"),
    ("$p/@sku = $x", "$q/@sku = $x", "s.yaml:8:13", "unknown variable $q"),
    ("$p/@sku = $x", "$o/@sku = $x", "s.yaml:8:13", "not bound in this pattern"),
    ("$p/@sku = $x", '$x = "a"', "s.yaml:8:13", "gives $x a value"),
    ("{$p: /shop/product}", "{$p: /shop/product, $o: /shop/product}", "s.yaml:6:3", "$o is not joined"),
    ("$p", "$o", "s.yaml:10:5", "One name means one subtree"),
    ("{xar: {}}", "{apriori: {}}", "s.yaml:1:1", "apriori needs fields"),
]


@pytest.mark.parametrize(
    ("spec", "old", "new", "place", "advice"),
    [(SPEC, *mistake) for mistake in MISTAKES] + [(PATTERNS, *mistake) for mistake in PATTERN_MISTAKES],
    ids=lambda value: "" if "source:" in value else value[:30],
)
def test_a_mistake_is_located_and_explained(write, cli, spec, old, new, place, advice):
    write("shop.xml", DOCUMENT)
    write("out.json", "earlier")
    status, out, err = cli("mine", write("s.yaml", spec.replace(old, new)), "-o", "out.json")
    assert (status, out) == (2, "")
    assert err.startswith(f"error: {place}")
    assert advice in err
    assert Path("out.json").read_text() == "earlier"


def test_an_error_shows_the_offending_text(write, cli):
    write("s.yaml", SPEC.replace("$order/@status", '"lower-case($ordr/@id)"'))
    assert cli("mine", "s.yaml").err.splitlines() == [
        "error: s.yaml:10:23: unknown variable $ordr",
        '      status: "lower-case($ordr/@id)"',
        "                          ^^^^^",
        'Did you mean "$order"?',
    ]


def test_a_dict_spec_is_located_by_its_keys():
    with pytest.raises(xarframe.SpecError, match=r"spec\['return'\]\['f'\]: unknown variable \$b"):
        xarframe.load({"for": {"$a": "/a"}, "return": {"f": "$b/c"}})


def test_a_field_with_no_value_and_a_condition_that_nothing_meets_are_warnings(write, cli):
    write("shop.xml", DOCUMENT)
    write("s.yaml", SPEC.replace("$product/name", "$product/nmae").replace(JOIN, JOIN + '  - $order/@stat = "x"\n'))
    status, _, err = cli("mine", "s.yaml")
    assert status == 0
    assert 's.yaml:10:9: the field "name" has no value anywhere. Did you mean $product/name?' in err
    assert "Did you mean $order/@status?" in err
    assert "`where` left out 2 of 2 $order" in err
    assert "no records left" in err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spec_as_windows_saves_it(write, encoding):
    write("shop.xml", DOCUMENT)
    expected = xarframe.mine(write("s.yaml", SPEC))
    assert xarframe.mine(write("s.yaml", SPEC.replace("\n", "\r\n").encode(encoding))) == expected


def test_yaml_does_not_retype_values(write):
    write("d.xml", "<r><v>NO</v><v>010</v><v>1:30</v><v>null</v><v>8</v></r>")
    write("s.yaml", "source: d.xml\nfor: {$r: /r}\nreturn:\n  no: {value: $r/v, exclude: [NO, 010, 1:30, null]}")
    assert list(xarframe.load("s.yaml").transactions()) == [["no=8"]]


@pytest.mark.parametrize(
    "spec",
    [
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12)),
        "a: &a [*a]",
        "for: {$r: /r}\nlet:\n  $a0: $r\n" + "".join(f"  $a{n + 1}: ($a{n}, $a{n})\n" for n in range(60)),
        "for: {$r: '" + "(" * 3000 + "/r" + ")" * 3000 + "'}",
        "[" * 5000,
    ],
    ids=["aliases", "a circle", "lets", "brackets", "nesting"],
)
def test_expansion_is_bounded(write, spec):
    with pytest.raises(xarframe.SpecError, match=r"too large|too deeply|more than"):
        xarframe.load(write("s.yaml", spec))


def test_the_schema_accepts_good_specs_and_refuses_bad_ones(cli):
    schema = json.loads(cli("schema").out)
    jsonschema.Draft202012Validator.check_schema(schema)
    for path in Path(__file__).parents[2].glob("specs/*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text(encoding="utf-8")), schema)
    for old, new in (
        ("return", "retrun"),
        ("min_count", "count"),
        ("apriori", "other"),
        ("$product/name", "{bins: 3}"),
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(SPEC.replace(old, new)), schema)
