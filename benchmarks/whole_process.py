"""Whole processes, from the start of Python to the written rules."""

import json
import os
import random
import shutil
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from documents import ARTICLES, DEEP_ORDERS, ORDERS, ROWS, UNUSUAL_ORDERS, Shape
from formats import BADGES, DBLP, EVENTS, MAP, PUBMED, Format
from harness import Row, in_turns, measure_process, require_equal

HERE = Path(__file__).resolve().parent
XARFRAME = shutil.which("xarframe", path=Path(sys.executable).parent)
MEGABYTES = 300
THRESHOLDS = {"min_support": 0.001, "min_confidence": 0.3, "max_consequent": 1}


class Case(NamedTuple):
    name: str
    document: Shape | Format
    thresholds: dict = THRESHOLDS
    megabytes: int = MEGABYTES


NESTED, ATTRIBUTES = Case("Nested elements", ORDERS), Case("Attribute rows", ROWS)
OPENSTREETMAP = Case("OpenStreetMap", MAP, THRESHOLDS | {"min_support": 0.05})
STACK_EXCHANGE = Case("Stack Exchange", BADGES)
MOSTLY_UNWANTED = [
    Case(name, document, THRESHOLDS | thresholds, megabytes)
    for name, document, thresholds in [
        ("PubMed", PUBMED, {"min_support": 0.04}),
        ("Long text", ARTICLES, {"min_support": 0.0003, "min_confidence": 0.04}),
    ]
    for megabytes in (MEGABYTES, 10 * MEGABYTES)
]


def mine(spec, folder, *arguments, **options):
    return measure_process([XARFRAME, "mine", spec, "-q", "-o", folder / "ours.json", *arguments], **options)


def agreed_rules(folder):
    """Their number. The peers know values but no fields."""
    ours = Counter(
        (
            *(frozenset(label.partition("=")[2] for label in rule[side]) for side in ("consequent", "antecedent")),
            rule["count"],
        )
        for rule in json.loads((folder / "ours.json").read_text())["rules"]
    )
    theirs = json.loads((folder / "theirs.json").read_text())
    require_equal(
        ours, Counter((frozenset([item]), frozenset(items), count) for item, items, count, _ in theirs), "the rules"
    )
    return f"{len(theirs):,} rules"


def _file_to_rules(parser, cases, folder, repeats):
    spec = folder / "spec.yaml"
    peer = [sys.executable, HERE / "peers/xml_to_rules.py", parser, spec, folder / "theirs.json"]
    sides = [partial(mine, spec, folder, repeats=1), partial(measure_process, peer, repeats=1)]
    for name, document, thresholds, megabytes in cases:
        source = document.write(folder / "data.xml", megabytes)
        spec.write_text(json.dumps(document.spec(source) | {"mine": {"apriori": thresholds}}))
        costs = in_turns(sides, repeats if megabytes == MEGABYTES else 2)
        yield Row(f"{name}, {megabytes:,} MB", *costs, agreed_rules(folder))


def against_iterparse(folder):
    """`xarframe mine` against `peers/xml_to_rules.py`: a tuned `iterparse` loop, then pyfim's FP-growth."""
    cases = [
        *(NESTED, Case("Nested elements, found with `//`", DEEP_ORDERS), ATTRIBUTES, OPENSTREETMAP, STACK_EXCHANGE),
        Case("DBLP, with its DTD", DBLP, THRESHOLDS | {"min_support": 0.003}),
        Case("An XES event log", EVENTS, THRESHOLDS | {"min_support": 0.02}),
        Case("With a DTD's default, which only lxml reads", UNUSUAL_ORDERS),
    ]
    return _file_to_rules("iterparse", cases, folder, 3)


def against_xml2arrow(folder):
    """The same script with xml2arrow as its parser, on one core. It neither cleans values nor checks all of the XML."""
    return _file_to_rules("xml2arrow", [NESTED, ATTRIBUTES, STACK_EXCHANGE], folder, 7)


def few_values_against_iterparse(folder):
    """The same where the spec wants little of a document. At 300 MB, starting up takes much of our time."""
    return _file_to_rules("iterparse", MOSTLY_UNWANTED, folder, 5)


def few_values_against_xml2arrow(folder):
    """xml2arrow jumps over what it does not want, where xarframe checks that every byte is XML."""
    return _file_to_rules("xml2arrow", [OPENSTREETMAP, *MOSTLY_UNWANTED], folder, 5)


def _write_shop(path, orders):
    generator, customers = random.Random(1), orders // 10
    with path.open("w") as file:
        file.write("<data>\n")
        for number in range(customers):
            region, tier = generator.randrange(12), generator.randrange(4)
            file.write(f'<customer id="k{number}"><region>r{region}</region><tier>t{tier}</tier></customer>\n')
        for _ in range(orders):
            customer, channel = generator.randrange(customers), generator.randrange(4)
            items = "".join(
                f"<item>i{int(generator.paretovariate(0.7)) % 300}</item>" for _ in range(generator.randrange(1, 6))
            )
            file.write(f'<order customer="k{customer}" channel="c{channel}">{items}</order>\n')
        file.write("</data>\n")


def against_saxon(folder):
    """Orders joined to their one customer. Saxon-HE joins them through a map, and pyfim mines its baskets."""
    spec = {
        "source": str(folder / "data.xml"),
        "for": {"$o": "/data/order", "$c": "/data/customer"},
        "where": "$c/@id = $o/@customer",
        "return": {"channel": "$o/@channel", "item": "$o/item", "region": "$c/region", "tier": "$c/tier"},
        "mine": {"xar": THRESHOLDS},
    }
    (folder / "spec.yaml").write_text(json.dumps(spec))
    for orders in (1_000_000, 3_000_000):
        _write_shop(folder / "data.xml", orders)
        ours = mine(folder / "spec.yaml", folder)
        peer = [sys.executable, HERE / "peers/xml_to_rules.py", "saxon", folder / "spec.yaml", folder / "theirs.json"]
        size = (folder / "data.xml").stat().st_size / 1e6
        yield Row(f"{orders:,} orders, {size:.0f} MB", ours, measure_process(peer, repeats=1), agreed_rules(folder))


def small_specs(folder):
    """With an empty cache of compiled kernels, against `python -c "import sklearn.tree"`."""
    theirs = measure_process([sys.executable, "-c", "import sklearn.tree"], repeats=5)
    uncompiled = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    for name in ("airforce", "shop", "garden"):
        yield Row(
            f"specs/{name}.yaml", mine(HERE.parent / f"specs/{name}.yaml", folder, repeats=5, env=uncompiled), theirs
        )
    yield Row("--help", measure_process([XARFRAME, "--help"], repeats=5), theirs)
    require_equal((folder / "kernels").exists(), False, "whether small specs need the compiler")


def first_runs(folder):
    """The first run after installing, which compiles the miner's kernels, against a later one. The input is 5 MB."""
    spec = ORDERS.spec(ORDERS.write(folder / "data.xml", 5))
    spec["for"]["$l"], spec["return"]["product"] = "$r/line", {"value": "$l/product", "utility": "$l/price"}
    (folder / "spec.yaml").write_text(json.dumps(spec))
    settings = ["apriori min_support=1%", "apriori top=100", "xar min_support=1%", "tku k=100", "id3 target=channel"]
    for number, (miner, option) in enumerate(map(str.split, settings)):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / f"kernels-{number}")}
        first, later = (
            mine(folder / "spec.yaml", folder, "--miner", miner, "--set", option, repeats=1, env=environment)
            for _ in "12"
        )
        yield Row(f"{miner}, {option}", first, later)
