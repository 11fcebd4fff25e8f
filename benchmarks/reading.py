"""Reading, in process and warm."""

from collections import Counter
from itertools import chain

import xarframe
from documents import ARTICLES, ORDERS, ROWS, UNUSUAL_ORDERS
from harness import Row, measure, require_equal
from peers.xml_to_rules import by_iterparse

MEGABYTES = 200


def load(spec):
    dataset = xarframe.load(spec)
    return dataset, dataset.baskets


def compare(case, shape, source):
    files = sorted(source.iterdir()) if source.is_dir() else [source]
    ours, (dataset, baskets) = measure(lambda: load(shape.spec(source)))
    theirs, expected = measure(lambda: by_iterparse(files, f"/data/{shape.tag}", shape.fields.values()))
    values = (label.partition("=")[2] for label in dataset.items.labels.to_pylist())
    counts = dict(zip(values, baskets.frequencies().tolist(), strict=True))
    require_equal(counts, Counter(chain.from_iterable(map(set, expected))), case)
    return Row(f"{case}, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB", ours, theirs)


def many_nodes(folder):
    """From files to baskets, against an `iterparse` loop with compiled XPath that leaves its values raw."""
    yield compare("Nested elements", ORDERS, ORDERS.write(folder / "data.xml", MEGABYTES))
    yield compare("Attribute rows", ROWS, ROWS.write(folder / "data.xml", MEGABYTES))
    source = UNUSUAL_ORDERS.write(folder / "data.xml", MEGABYTES)
    yield compare("With a DTD's default, which only lxml reads", UNUSUAL_ORDERS, source)


def small_files(folder):
    """The same on a folder. The peer is handed the list of files. For tiny ones, system calls take most of our time."""
    for records in (1, 4, 10):
        source = ORDERS.write_folder(folder / str(records), 20_000, records)
        yield compare(f"20,000 files of {records} order{'s' * (records > 1)}", ORDERS, source)


def long_text(folder):
    """The same, on articles that are mostly an abstract."""
    yield compare("Long text", ARTICLES, ARTICLES.write(folder / "data.xml", MEGABYTES))


def expressions(folder):
    """From the file to a result, against a spec that reads the same nodes by plain paths. The input is 100 MB."""
    lines = {"source": ORDERS.write(folder / "data.xml", 100), "for": {"$o": "/data/order", "$l": "$o/line"}}
    paths = ("$o/@channel", "$o/date", "$o/customer/city", "$l/product", "$l/@qty", "$l/price")
    plain = {"return": {path.rpartition("/")[2]: path for path in paths}}
    theirs, _ = measure(lambda: xarframe.mine(lines | plain, miner="apriori", min_support=0.05))
    functions = {
        "channel": "upper-case($o/@channel)",
        "day": "day-from-date($o/date)",
        "city": "substring($o/customer/city, 1, 2)",
        "dear": "$l/price > 50",
        "product": {"value": "$l/product", "utility": "$l/@qty * $l/price"},
    }
    computed = {"amount": {"value": "$l/@qty * $l/price", "bins": [50, 200]}, "product": "$l/product"}
    computed |= {name: plain["return"][name] for name in ("@channel", "date", "city")}
    cases = {
        "Functions and a comparison": ({"return": functions}, {"miner": "apriori", "min_support": 0.05}),
        "The same with two conditions and utilities": (
            {"return": functions, "where": ["$l/@qty > 1", "$o/@channel != 'c0'"]},
            {"miner": "tku", "k": 10},
        ),
        "Decimal products in bins": ({"return": computed}, {"miner": "apriori", "min_support": 0.05}),
    }
    for case, (keys, options) in cases.items():
        yield Row(case, measure(lambda keys=keys, options=options: xarframe.mine(lines | keys, **options))[0], theirs)
