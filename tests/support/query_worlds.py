"""Specs and documents for both exports. A function here gives a result and its documents."""

from dataclasses import replace
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import assume
from hypothesis import strategies as st

import xarframe

ROOT = Path(__file__).parents[2]
READY_SPECS = [
    *(
        pytest.param(path, "apriori" if path.stem == "xes" else None, id=path.stem)
        for path in sorted(ROOT.glob("specs/*.yaml"))
    ),
    *(pytest.param(ROOT / "specs/shop.yaml", miner, id=miner) for miner in ("xar", "tku", "constrainarm", "id3")),
]
EVERY_RULE = {"min_count": 1, "min_confidence": 0.01}
XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'

ORDERS = f"""<shop currency="EUR" {XSI}>
  <order id="007" day="2024-03-09" at="2024-03-09T10:20:01" min="2" blank=" " sizes="S M  XL">
    <title>On <i>K<sub>n</sub></i> gra<!-- c -->phs</title><city> Oslo
    </city><home>Oslo</home><by><first>Ann</first><last>Lee</last></by>
    <tags>Gift, a b ,EXPRESS,</tags><path>x :: y::z</path><total>15</total><bad>N/A</bad>
    <line qty="10" price="4.35"><name> tea  leaf </name></line>
    <line qty="9" price="0.1"><name>Milk</name></line>
    <line qty="1" price="0.2"><name/></line>
  </order>
  <order id="7" day="2023-12-31" at="2023-12-31T23:59:59" min="+3" sizes="XL">
    <title>On Kn graphs</title><city>\u00c5LESUND</city><home>Bergen</home>
    <by>
      <first>Ann</first>
      <last>Lee</last>
    </by>
    <tags>gi ft,ab, n/a</tags><path>y</path><total> 14.999 </total><bad>4</bad>
    <line qty="100" price="4.350"><name>MILK</name></line>
  </order>
  <order id="x" min="-2.5" sizes="">
    <city xsi:nil="true">Oslo</city><home/><by>AnnLee</by><tags>n/a</tags><total xsi:nil="1">20</total><bad>-999</bad>
  </order>
  <order day="2024-11-09" min="0">
    <city>\u00e5lesund</city><home>\u00e5lesund</home><tags> , </tags><total>4e1</total>
    <line qty="3" price="0.1"><name>Milk</name></line><line qty="3" price="0.2"><name>tea leaf</name></line>
  </order>
  <order/>
</shop>"""

FIELDS_FOR_BOTH = [
    *("$r/@id", "$r/@blank", "$r/@*", "$r/title", "$r/city", "$r/by", "$r/line/name", "$r/line/name/text()"),
    *("$r/(city|home)", "$r/city | $r/line[2]/name", "$r/(city | line/name)", "$r//name", "$r//name[1]"),
    *("($r//name)[2]", "$r/line[last()]/@qty", "$r/line[position() < 3]/name", "$r/line[@qty > 5][last()]/@qty"),
    *('$r/line[name = "tea leaf"]/@qty', '$r/line[name != "Milk"]/@qty', "$r/line[9 >= @qty][1]/@qty"),
    *("$r/line[number(@qty) > number($r/@min)]/name", "$r/line[not(name/text())]/@qty", '$r[city = "Oslo"]/@id'),
    *("$r/../@currency", "/shop/@currency", "$r/following-sibling::order[1]/@id", "$r/title/comment()"),
    *("$r/line[2]/preceding-sibling::line[1]/@qty", "$r/by/*/name()", '$r/by/*[local-name() = "last"]'),
    *("$r/@min = 3 or $r/@min < 0", '$r/@id = ("1", "007")'),
    *("$r/city = $r/home", "$r/city != $r/home", '$r/@id eq "7"', "$r/total != 15", '$r/city = ""'),
    *("exists($r/city) and empty($r/line)", "not($r/@id)", "boolean($r/@min * 1)", "count($r/line)"),
    *("$r/line/(@qty * @price)", "$r/line[1]/@price * 100", "$r/line[1]/@price * 100 >= 435", "-$r/@min"),
    *("sum($r/line/@price)", "avg($r/line/@qty)", "max($r/line/@qty) idiv 3", "min($r/line/@price)", "1 div $r/@min"),
    *("$r/line/(@price mod 0.1)", "floor($r/line[1]/@price * 100)", "ceiling($r/total)", "abs($r/@min)"),
    *("round($r/@min)", "round($r/line[1]/@price, 1)", "xs:integer($r/total)", "number($r/bad)", "$r/total/number(.)"),
    *("string($r/@id)", "string-length($r/city)", 'concat($r/@id, " - ", $r/city)', '$r/@id || "-" || count($r/line)'),
    *("$r/@day/substring(., 1, 7)", '$r/@day/concat(substring(., 1, 3), "0s")', "$r/@day/substring(., $r/@min, 3)"),
    *('substring-before($r/@day, "-")', 'substring-after($r/tags, ",")', '$r/total/translate(., ".", "")'),
    *("year-from-date($r/@day)", "month-from-date(xs:date($r/@day))", "$r/@at/hours-from-dateTime(.)"),
    *("lower-case($r/city)", "$r/line/name ! upper-case(.)", '$r/by/first => lower-case() => concat("!")'),
    *('contains(lower-case($r/tags), "gift")', 'starts-with($r/city, "O")', 'ends-with($r/@day, "09")'),
    *("lower-case($r/city) = lower-case($r/home)", "normalize-space($r/tags)", 'concat(floor($r/total div 10), "x")'),
    *(
        "tokenize($r/@sizes)",
        'tokenize($r/tags, ",")',
        'tokenize($r/@sizes, " ") = "XL"',
        "distinct-values($r/line/@qty)",
    ),
    *('($r/city, $r/@id, "none")[1]', 'upper-case(($r/home, "none")[1])', "($r/total, 0)[1] + 1", "($r/@id, $r/city)"),
    *('if ($r/@min > 2) then "many" else $r/city', 'concat(if ($r/line) then "a" else "b", $r/@id)'),
    *("some $l in $r/line satisfies $l/@qty > 9", "every $l in $r/line satisfies $l/@qty > $l/@price * 20"),
    *("$r/(city, home)", "$r/line/(if (@qty > 5) then name else ())", 'string(exists($r/line) = ($r/@id eq "7"))'),
    *("string($r/line and $r/@id)", 'number($r/@id eq "7")'),
    *("for $l in $r/line return $l/@qty * $r/@min", "let $l := $r/line[1] return $l/name", "'it''s & {that}'"),
    {"value": "$r/line/name", "fold_case": True},
    {"value": "$r/city", "fold_case": True, "exclude": "OSLO"},
    {"value": "$r/tags", "split": ","},
    {"value": "$r/tags", "split": [",", " "], "fold_case": True},
    {"value": "$r/path", "split": "::"},
    {"value": "$r/total", "bins": ["15", "4e1"]},
    {"value": "$r/@min", "bins": 3},
    {"value": "$r/bad", "bins": [0], "exclude": ["N/A", "-999"]},
    {"value": "number($r/bad)", "exclude": "N/A"},
    {"value": "$r/bad * 2", "exclude": "N/A"},
    {"value": "$r/line/(@qty * @price)", "bins": [0.3, 43.5, 435]},
    {"value": "sum($r/line/@price)", "bins": [0.3]},
]
FIELDS_FOR_XQUERY = [
    *('matches($r/city, "^O")', 'replace($r/@day, "-", "/")', 'string-join($r/line/@qty, "+")', "$r/@min div 7"),
    *('string($r/@day) > "2024-01-31"', 'xs:date("2024-03-10") > $r/@day', 'format-date($r/@day, "[FNn]")'),
    *('xs:date($r/@day) + xs:dayTimeDuration("P1D")', "$r/@at/seconds-from-dateTime(.)", '$r[lang("de")]/@id'),
    *("sum(for $l in $r/line return $l/@qty * $l/@price)", "count(tokenize($r/@sizes))", "string($r/total * 1.5)"),
    *('if ($r/bad castable as xs:decimal) then $r/bad * 2 else "none"', "$r/total div 0.00007", "1 to count($r/line)"),
    *("xs:double($r/total) * 1e10", "$r/total/math:sqrt(.)", 'map{"Oslo": "yes", "&": "no"}(string($r/home))'),
    *("[5, 6, 7, 8]?(count($r/line) + 1)", "($r/* except $r/title)[1]", "head($r/line)/@qty", "name(root($r)/*)"),
    *("sort($r/line, (), function($l) { number($l/@qty) })[1]/@price", '$r/@sizes/contains-token(., "M")'),
    *("round($r/total, -1)", "$r/by/element()", "$r/@min div 3000 * 3"),
    'xs:yearMonthDuration("P1Y") div xs:yearMonthDuration("P7M")',
    'xs:dayTimeDuration("P1D") div xs:dayTimeDuration("PT7H")',
    {"value": "$r/@day", "split": "-", "bins": [10, 2024]},
    {"value": "$r/tags", "split": [", ", "/"], "exclude": ["n/a", "ab"]},
]

_PATTERNS = {
    "one value in three subtrees": (["$a/k = $x"], ["$b/k = $x", '$b/@v = "1"'], ["$c/@j = $x"]),
    "a chain": (["$a/k = $x"], ["$b/k = $x", "$b//j = $y"], ["$c/k = $y", '$c/@v = "1"']),
    "a composite key": (["$a/@j = $x", "$a/@v = $y"], ["$b/@j = $x", "$b/@v = $y"], ["$c/@j = $x", "$c/@v = $y"]),
    "a restricted value": (["$a/k = $x", '$x != "2"'], ["$b/k = $x"], ["$c/k = $x", "$x < 3"]),
    "numbers": (["number($a/@j) = $x"], ["$b/k = $x"], ["$c/k = $x"]),
    "a value twice in a subtree": (["$a/k = $x", "$a/@j = $x"], ["$b/k = $x", "$b/@j = $x"], ["$c//j = $x"]),
    "a nested variable from outside": (["$a/k = $x"], ["$n/j = $x", '$b/@v = "1"'], ["$c/@j = $x"]),
}
PATTERN_SHAPES = list(_PATTERNS)


def documents_of(result):
    sources = map(Path, result.spec["source"])
    return [str(file) for source in sources for file in (sorted(source.glob("*.xml")) if source.is_dir() else [source])]


def with_few_rules(result, most=25):
    rules = result.rules.take(list(range(0, len(result.rules), -(-len(result.rules) // most))))
    return replace(result, tables={**result.tables, "rules": rules})


def field_rules(source, field, records="/shop/order", **keys):
    """For each value of the field, a rule that is broken by just the records that lack it."""
    spec = {"source": source, "for": {"$r": records}, "return": {"f": field, "all": '"all"'}, **keys}
    return xarframe.mine(spec, miner="apriori", max_length=2, **EVERY_RULE)


def absence_rules(source, field, records="/shop/order"):
    """A tree that tells the records apart by this field, with a branch for those that lack it."""
    own = "count($r/preceding-sibling::*)"
    spec = {"source": source, "for": {"$r": records}, "return": {"f": field, "n": own}}
    return xarframe.mine(spec, miner="id3", target="n")


def mined_world(world, folder, miner):
    spec = world.spec(folder)
    options = {"target": "f0"} if miner == "id3" else {**EVERY_RULE, "max_length": 3}
    assume(miner != "id3" or len(spec["return"]) > 1)
    try:
        result = xarframe.mine(spec, miner=miner, **options)
    except xarframe.SpecError:  # no record has a target
        assume(False)
    assume(len(result.rules))
    return with_few_rules(result, 12), spec["source"]


_keys = st.sampled_from(["1", "2", " 2", "3", "03", ""])
_subtrees = st.lists(st.tuples(st.lists(_keys, max_size=2), _keys, _keys, st.sampled_from("01")), max_size=4)
pattern_documents = st.fixed_dictionaries(dict.fromkeys("abc", _subtrees))


def written_rules(write, shape, document):
    def xml(name, ks, j, inner, v):
        return f'<{name} j="{j}" v="{v}">{"".join(f"<k>{k}</k>" for k in ks)}<n><j>{inner}</j></n></{name}>'

    anchor = (["1"], "1", "1", "1")
    source = write("d.xml", f"<r>{''.join(xml(name, *own) for name in 'abc' for own in [anchor, *document[name]])}</r>")
    patterns = {
        name: {"for": {f"${name}": f"/r/{name}"}, "where": own}
        for name, own in zip("abc", _PATTERNS[shape], strict=True)
    }
    patterns["b"]["for"] |= {"$n": "$b/n"} if "$n" in patterns["b"]["where"][0] else {}
    rules = ["a => b", "b => a", "a => b and c", "c and b => a", "a => not b", "a => b and not c", "b and not a => c"]
    return xarframe.mine({"source": source, "patterns": patterns, "rules": rules}, miner="xar"), [source]


awkward_texts = st.lists(
    st.lists(
        st.sampled_from(
            [*"'\"&<>{}$\\=,aB\u00e9\u2028\x85\U0001f600 ", "]]>", "&amp;", "(:", ":)", "<b/>", "--", "{1}"]
        ),
        min_size=1,
        max_size=4,
    ).map("".join),
    min_size=2,
    max_size=3,
)


def awkward_rules(write, texts, miner):
    """The texts are values of attributes and of elements, a field's name and a constant in a record's path."""
    records = "".join(f"<o a={quoteattr(a)}><e>{escape(e)}</e></o>" for a in texts for e in [texts[0], a])
    source = write("d.xml", f"<r>{records}</r>")
    constant = '"' + f"x{texts[0]}x".replace('"', '""') + '"'
    fields = {f"a{texts[1].replace('=', '')}": "$o/@a", "e": {"value": "$o/e", "fold_case": True}}
    spec = {"source": source, "for": {"$o": f"/r[not(@k = {constant})]/o"}, "return": fields}
    result = xarframe.mine(spec, miner=miner, **EVERY_RULE)
    assume(len(result.rules))
    return result, [source]


NAMESPACES = """<{0}r xmlns:p="urn:p" xmlns="urn:d" xmlns:q="urn:q" xmlns:xs="urn:s">
  <o q:at="attribute" xml:lang="de"><x>default</x><p:x>p</p:x><xs:x>s</xs:x></o>
  <o at="plain"><q:x>q</q:x><x xmlns="urn:other">other</x></o>
  <p:o><z:x xmlns:z="urn:q">z</z:x><m:x xmlns:m="urn:m" m:at="m">m</m:x><x xmlns="">none</x></p:o>
  <q:o><x>not in a record</x></q:o><o><q:x xmlns:q="urn:other">again</q:x></o>
</{0}r>"""
NAMES = [
    *((field, {}) for field in ("$r/x", "$r/q:x", "$r/m:x", "$r/*:x", "$r/q:*", "$r/(x|q:x)", "$r/x[2]", "$r//@m:at")),
    *((field, {}) for field in ("$r/Q{urn:d}x", "$r/Q{}x", "$r/@q:at", "$r/@at", "$r/@xml:lang")),
    *((f"$r/{prefix}:x", {prefix: uri}) for prefix, uri in [("q", "urn:other"), ("xs", "urn:s"), ("local", "urn:q")]),
]
