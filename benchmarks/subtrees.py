"""Frequent subtrees."""

import gzip

from lxml import etree

import xarframe
from harness import Row, data_file, measure, require_equal

ACTIVITIES = {"activity": '$trace/event/string[@key="concept:name"]/@value'}
EVERYTHING = {"key": "$trace/event/*/@key", "value": "$trace/event/*/@value"}
CHECKED_TREES = 10


def check(result, source):
    """Holds the counts of some trees, from the commonest to the rarest, against lxml's XPath."""
    with gzip.open(source) as file:
        log = etree.fromstring(file.read().replace(b" xmlns=", b" ignored="))
    trees = result.itemsets.to_pylist()
    for tree in trees[:: max(1, len(trees) // CHECKED_TREES)]:
        path = "trace" + "".join(f"[{item}]" for item in tree["items"])
        require_equal(tree["count"], log.xpath(f"count({path})"), path)


def compare(fields):
    source = data_file("xml/bpic2013_incidents.xes.gz")
    spec = {"source": str(source), "for": {"$trace": "/log/trace"}}
    reading, _ = measure(lambda: xarframe.load(spec | {"return": fields}), repeats=3)
    for case, options in (("Defaults", {}), ("min_support: 10%", {"min_support": "10%"})):
        mining, result = measure(lambda own=options: xarframe.mine(spec, miner="subtrees", **own), repeats=3)
        check(result, source)
        yield Row(case, mining, reading, f"{len(result.itemsets):,} trees, {len(result.rules):,} rules")


def against_all_fields(_folder):
    """From a 40 MB event log to the rules, against loading its events' keys and values. lxml recounts some trees."""
    return compare(EVERYTHING)


def against_one_field(_folder):
    """The same against loading only the activities, for which xml2arrow selects the nodes and no tree is built."""
    return compare(ACTIVITIES)
