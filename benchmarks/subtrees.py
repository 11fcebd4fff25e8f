"""The miner subtrees on a 40 MB event log, from the file to the rules, against reading that file.

usage: python benchmarks/subtrees.py
"""

import gzip

from lxml import etree

import xarframe
from harness import best_time, data_file, print_table, ratio, require_equal, seconds

ACTIVITIES = {"activity": '$trace/event/string[@key="concept:name"]/@value'}
CHECKED_TREES = 10


def check(result, source):
    """Holds the counts of some trees, from the commonest to the rarest, against lxml's XPath."""
    with gzip.open(source) as file:
        log = etree.fromstring(file.read().replace(b" xmlns=", b" ignored="))
    trees = result.itemsets.to_pylist()
    for tree in trees[:: max(1, len(trees) // CHECKED_TREES)]:
        path = "trace" + "".join(f"[{item}]" for item in tree["items"])
        require_equal(tree["count"], log.xpath(f"count({path})"), path)


def rows(source):
    spec = {"source": str(source), "for": {"$trace": "/log/trace"}}
    reading, _ = best_time(lambda: xarframe.load(spec | {"return": ACTIVITIES}), repeats=3)
    for name, options in (("Defaults", {}), ("min_support: 10%", {"min_support": "10%"})):
        mining, result = best_time(lambda own=options: xarframe.mine(spec, miner="subtrees", **own), repeats=3)
        check(result, source)
        sizes = f"{len(result.itemsets):,}", f"{len(result.rules):,}"
        yield name, *sizes, seconds(mining), seconds(reading), ratio(mining, reading)


if __name__ == "__main__":
    print_table(
        ("Options", "Trees", "Rules", "Reading and mining", "Reading one field", "Ratio"),
        rows(data_file("xml/bpic2013_incidents.xes.gz")),
    )
