"""Loops, lookups and aggregates, against plain paths to the same nodes and against Saxon."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

from documents import ORDERS
from harness import Row, in_turns, measure, measure_process, require_equal

MEGABYTES = 200
ITEMS = "".join(f'<item code="P{n}" kind="k{n % 7}" cost="{n % 50}.5"/>\n' for n in range(1, 2000) if n % 10)
ORDER, LINE = {"for": {"$o": "/data/order"}}, {"for": {"$o": "/data/order", "$l": "$o/line"}}
JOINED = {"for": LINE["for"] | {"$p": "/data/item"}, "where": ["$p/@code = $l/product"]}
AMOUNTS, PRODUCT = ["$o/line/@qty", "$o/line/price"], "$items($l/product)"
WORTH = "sum($o/line/(xs:decimal(@qty) * xs:decimal(price))) idiv 500"


class Form(NamedTuple):
    """`xquery` is the field for one `$o`, where it must differ."""

    name: str
    keys: dict
    field: str
    plain: list[str]
    xquery: str = ""


FORMS = [
    Form("`for`", ORDER, "sum(for $l in $o/line return $l/@qty * $l/price) idiv 500", AMOUNTS, WORTH),
    Form("`path/(expr)`", ORDER, "sum($o/line/(@qty * price)) idiv 500", AMOUNTS, WORTH),
    Form(
        "`!`",
        ORDER,
        "max($o/line ! (@qty * price)) idiv 100",
        AMOUNTS,
        "max($o/line ! (xs:decimal(@qty) * xs:decimal(price))) idiv 100",
    ),
    Form("`some`", ORDER, "some $l in $o/line satisfies $l/@qty * $l/price > 500.005", AMOUNTS),
    Form("`every`", ORDER, "every $l in $o/line satisfies $l/@qty > 2", AMOUNTS[:1]),
    Form("A parent's child", ORDER, "$o/../shop || $o/@channel", ["$o/@channel"], "$shop || $o/@channel"),
    Form("The record before", ORDER, "$o/preceding-sibling::order[1]/@channel = $o/@channel", ["$o/@channel"]),
    Form(
        "The next child",
        LINE,
        "$l/following-sibling::line[1]/product",
        ["$l/product"],
        "$o/line/following-sibling::line[1]/product",
    ),
    Form("Positions", ORDER, "$o/line[position() < last()]/product", ["$o/line/product"]),
    Form("A lookup", LINE, "/data/item[@code = $l/product]/@kind", ["$l/product"], "$o/line ! $items(product)/@kind"),
    Form("A sum over a variable", LINE, "sum($l/@qty * $l/price) idiv 500", ["$l/@qty", "$l/price"], WORTH),
    Form(
        "A sum across a join",
        JOINED,
        "sum($l/@qty * $p/@cost) idiv 100",
        ["$l/@qty", "$p/@cost"],
        f"sum(for $l in $o/line return $l/@qty * {PRODUCT}/@cost) idiv 100",
    ),
    Form("Absence", JOINED, "empty($p)", ["$p/@kind"], f"for $l in $o/line return empty({PRODUCT})"),
    Form(
        "A comparison across a join",
        JOINED,
        "number($l/price) > number($p/@cost)",
        ["$l/price", "$p/@cost"],
        f"for $l in $o/line return number($l/price) > number({PRODUCT}/@cost)",
    ),
]


def write(path, megabytes):
    text = ORDERS.write(path, megabytes).read_bytes()
    path.write_bytes(text.replace(b"<data>\n", f"<data>\n<shop>North</shop>\n{ITEMS}".encode(), 1))
    return path


def load(source, keys, fields):
    """The number of records with each value."""
    import xarframe  # not in Saxon's process

    dataset = xarframe.load({"source": source, **keys, "return": {f"f{n}": field for n, field in enumerate(fields)}})
    values = (label.partition("=")[2] for label in dataset.items.labels.to_pylist())
    return dict(zip(values, dataset.baskets.frequencies().tolist(), strict=True))


def _seconds(source, keys, fields):
    return measure(partial(load, source, keys, fields), repeats=1)[0]


def against_plain_paths(folder):
    """From a file of 200 MB to baskets, against a spec with the same variables and plain paths to the same nodes."""
    source = write(folder / "data.xml", MEGABYTES)
    load(source, ORDER, AMOUNTS)
    for form in FORMS:
        sides = [partial(_seconds, source, form.keys, fields) for fields in ([form.field], form.plain)]
        yield Row(form.name, *in_turns(sides, 2))


def against_saxon(folder):
    """The same as whole processes, against Saxon-HE, which gets a map in place of each lookup and join."""
    source, ours, theirs = write(folder / "data.xml", MEGABYTES), folder / "ours.json", folder / "theirs.json"
    for number, form in enumerate(FORMS):
        costs = [
            measure_process([sys.executable, __file__, side, number, source, answer], repeats=1)
            for side, answer in (("xarframe", ours), ("saxon", theirs))
        ]
        require_equal(json.loads(ours.read_text()), json.loads(theirs.read_text()), form.name)
        yield Row(form.name, *costs)


def tenfold(folder):
    """The same on 200 MB, against 20 MB."""
    large, small = (write(folder / f"{size}.xml", size) for size in (MEGABYTES, MEGABYTES // 10))
    load(small, ORDER, AMOUNTS)
    for form in FORMS:
        yield Row(form.name, *in_turns([partial(_seconds, one, form.keys, [form.field]) for one in (large, small)], 2))


def by_saxon(source, form):
    from saxonche import PySaxonProcessor

    processor = PySaxonProcessor(license=False)
    feature = "http%3A//apache.org/xml/features/nonvalidating/load-external-dtd"
    processor.set_configuration_property(f"http://saxon.sf.net/feature/parserFeature?uri={feature}", "false")
    query = processor.new_xquery_processor()
    query.set_context(xdm_item=processor.parse_xml(xml_file_name=source))
    text = f"""
        let $shop := /data/shop, $items := map:merge(/data/item ! map {{string(@code): .}})
        return serialize(map:merge(
            for $o in /data/order, $value in distinct-values(({form.xquery or form.field}) ! string())
            let $one := 1 group by $value return map {{$value: count($one)}}
        ), map {{'method': 'json'}})"""
    prolog = 'declare namespace map = "http://www.w3.org/2005/xpath-functions/map";'
    return json.loads(query.run_query_to_value(query_text=prolog + text).head.string_value)


if __name__ == "__main__":
    side, number, source, answer = sys.argv[1:]
    form = FORMS[int(number)]
    counts = by_saxon(source, form) if side == "saxon" else load(source, form.keys, [form.field])
    Path(answer).write_text(json.dumps(counts))
