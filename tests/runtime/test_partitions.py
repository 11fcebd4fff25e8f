"""Records that stay on the workers of a real cluster give the local result, byte for byte."""

import gzip
import os
import random
import signal
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

import xarframe
from routes import tiny_pieces
from xarframe import InputError, LimitError, Limits, PluginError
from xarframe.mining.itemsets import shards
from xarframe.plugin import Miner, Options

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]

FIELDS = {"day": "$o/@day", "sku": "$l/@sku", "tag": {"value": "$o/tags", "split": ","}}
SPEC = {
    "source": ["small", "large.xml", "packed.xml.gz"],
    "for": {"$o": "/shop/order", "$l": "$o/line"},
    "return": FIELDS,
    "mine": {"apriori": {"min_count": 6}},
}


@pytest.fixture(autouse=True)
def documents(write):
    generator = random.Random(3)

    def order():
        skus = (int(generator.paretovariate(0.6)) % 30 for _ in range(generator.randrange(5)))
        lines = "".join(f'<line sku="{sku}" price="{generator.randrange(999) / 10}"/>' for sku in skus)
        tags = ",".join(generator.sample(["a", "A", "b", "c"], generator.randrange(3)))
        return f'<order day="{generator.randrange(3)}"><tags>{tags}</tags>{lines}</order>\n'

    def shop(orders):
        return f"<shop>{''.join(order() for _ in range(orders))}</shop>"

    write("large.xml", shop(250))
    write("packed.xml.gz", gzip.compress(shop(20).replace("<tags>a<", "<tags>&eacute;<").encode()))
    for number in range(12):
        write(f"small/{number:02}.xml", shop(number % 4))


@contextmanager
def in_small_partitions(shard=10**6):
    with tiny_pieces(200, task=700), patch.object(shards, "SHARD_ENTRIES", shard), patch.object(shards, "_FAN", 3):
        yield


def saved(result):
    result.save("r.json")
    return Path("r.json").read_bytes()


def assert_same(client, spec, shard=10**6, stays=True, **options):
    with in_small_partitions(shard):
        result = xarframe.mine(spec, scheduler=client, **options)
    assert (result.dataset._partitioned is not None) == stays
    assert saved(result) == saved(xarframe.mine(spec, **options))
    return result


@pytest.mark.parametrize("shard", [10**6, 700])
@pytest.mark.parametrize("find", ["rules", "closed", "maximal"])
def test_each_search(client, find, shard):
    assert len(assert_same(client, SPEC, shard, find=find).itemsets) > 30


@pytest.mark.parametrize(
    "changes",
    [
        {"where": ["$l/@price > 50", "$o/@day != '1'"]},
        {"where": "$l/@price > 1000"},
        {"return": FIELDS | {"none": "$o/nothing", "lines": "count($l)", "kind": "($l/@kind, 'none')[1]"}},
        {
            "return": {
                name: {"value": "$l/@price", "bins": bins} for name, bins in (("a", 4), ("b", [9, 50]), ("c", "auto"))
            }
        },
        {"mine": {"apriori": {"min_count": 9999}}},
    ],
)
def test_conditions_bins_and_notes(client, changes):
    assert assert_same(client, SPEC | changes).notes


@pytest.mark.parametrize(
    "changes",
    [
        {"group by": "$o/@day"},
        {"return": {"day": "$o/@day", "orders": "count($o/../order)"}},
        {"mine": {"apriori": {"top": 5}}},
    ],
)
def test_what_crosses_partitions_is_gathered(client, changes):
    assert_same(client, SPEC | changes, stays=False)


def test_a_bad_file_is_left_out_whole(client, write):
    write("large.xml", Path("large.xml").read_text().replace("</order>\n</shop>", "</x></shop>"))
    write("small/05.xml", "<shop>")
    assert len(assert_same(client, SPEC, skip_bad_files=True).tables["skipped"]) == 2


@pytest.mark.parametrize(
    "field", ["$l/@price + 1", {"value": "$l/@price", "bins": [5]}, {"value": "$l/@price", "bins": 3}]
)
def test_a_bad_value_has_its_line(client, write, field):
    write("large.xml", Path("large.xml").read_text().replace("</shop>", '<order><line price="n/a"/></order></shop>'))
    with in_small_partitions(), pytest.raises(InputError, match=r'large\.xml:251: "n/a" is not a number'):
        xarframe.mine(SPEC | {"return": {"price": field}}, scheduler=client)


def test_the_client_holds_no_records(client, write):
    write("large.xml", "<shop>" + '<order day="1"><line sku="1"/></order><order day="2"/>' * 9000 + "</shop>")
    limits = Limits(memory=150_000)
    with tiny_pieces(2000, task=10_000):
        with pytest.raises(LimitError, match="the values read so far"):
            xarframe.load(SPEC, "large.xml", scheduler=client, limits=limits)
        result = xarframe.mine(SPEC, "large.xml", scheduler=client, limits=limits)
    assert result.records == 18_000


def test_a_rule_is_explained_from_the_documents(client):
    assert assert_same(client, SPEC).explain(1) == xarframe.mine(SPEC).explain(1)


@pytest.mark.parametrize("step", ["Collecting items", "Mining"])
def test_a_killed_worker_changes_nothing(client, step):
    client.wait_for_workers(2, timeout=60)
    holder = max(client.has_what().items(), key=lambda pair: len(pair[1]))[0]
    victims = [client.run(os.getpid)[holder]]

    def kill_once(label, _share):
        if victims and label == step:
            os.kill(victims.pop(), signal.SIGKILL)

    assert_same(client, SPEC, 700, progress=kill_once)
    assert not victims


def test_a_miner_that_asks_for_more_than_it_said_is_told(client):
    miner = Miner("nosy", "", Options, lambda dataset, *_: dataset.baskets.values, on_partitions=lambda _: True)
    with pytest.raises(PluginError, match="lie on the cluster's workers"):
        xarframe.mine(SPEC, miner=miner, scheduler=client)
