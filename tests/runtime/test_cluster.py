"""A real Dask cluster on the loopback address gives the local answers."""

import gzip
import json
import os
import random
import signal
import socket
from pathlib import Path
from unittest.mock import patch

import pytest

import xarframe
from routes import tiny_pieces
from xarframe import InputError, LimitError, Limits, SpecError
from xarframe.sources.documents import Document

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]

SPEC = {
    "source": ["small", "large.xml"],
    "for": {"$order": "/shop/order", "$line": "$order/line"},
    "return": {"day": "$order/@day", "sku": "$line/@sku", "qty": "$line/@qty"},
    "mine": {"apriori": {"min_count": 5}, "xar": {"min_count": 3, "min_confidence": 0.2}},
}


@pytest.fixture(autouse=True)
def documents(write):
    generator = random.Random(2)

    def shop(orders):
        def line():
            return f'<line sku="{generator.randrange(9)}" qty="{generator.randrange(3)}"/>'

        return f"<shop>{''.join(f'''<order day='{n % 3}'>{line()}{line()}</order>''' for n in range(orders))}</shop>"

    write("large.xml", shop(200))
    for number in range(20):
        write(f"small/{number}.xml", shop(3))


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("miner", ["apriori", "xar"])
def test_reading_and_searching_run_on_the_cluster(client, miner):
    expected, start = xarframe.mine(SPEC, miner=miner), tasks_done(client)
    with tiny_pieces(task=5000):
        dataset = xarframe.load(SPEC, scheduler=client)
    after_reading = tasks_done(client)
    assert dataset.mine(miner, scheduler=client) == expected
    assert start + 5 < after_reading < tasks_done(client) - 5
    assert len(expected.rules)


STORED = {
    "plain": str.encode,
    "declared": lambda text: f'\ufeff\n<?xml version="1.0"\n?><!DOCTYPE shop [\n<!ENTITY e "é">]>{text}'.encode(),
    "several": lambda text: f'<?xml version="1.0"?>{text}\n'.encode() * 3,
    "flawed": lambda text: text.replace("day='1'", "day='&eacute;'").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "packed": lambda text: gzip.compress(text.encode()) + bytes(9000),
}


@pytest.mark.parametrize("form", STORED)
def test_workers_open_a_large_file_themselves(client, write, form):
    write("large.xml", STORED[form](Path("large.xml").read_text().replace("<order", "\n<order")))
    expected, start = xarframe.load(SPEC, "large.xml"), tasks_done(client)
    with (
        tiny_pieces(300, task=2000),
        patch.object(Document, "chunks", side_effect=AssertionError("read by the client")),
    ):
        dataset = xarframe.load(SPEC, "large.xml", scheduler=client)
    assert (tasks_done(client) > start + 6) == (form not in ("utf-16", "packed"))
    assert (list(dataset.transactions()), dataset.notes) == (list(expected.transactions()), expected.notes)
    assert (list(dataset.locate()), dataset.provenance) == (list(expected.locate()), expected.provenance)


def test_nodes_are_listed_on_the_cluster(client):
    dataset, start = xarframe.load(SPEC), tasks_done(client)
    with tiny_pieces(task=5000):
        result = dataset.mine("subtrees", max_nodes=2, scheduler=client)
    assert tasks_done(client) > start + 5
    assert len(result.itemsets) and result == xarframe.mine(SPEC, miner="subtrees", max_nodes=2)


def test_the_command_line_takes_an_address(client, write, cli):
    write("s.yaml", json.dumps(SPEC))
    assert cli("mine", "s.yaml", "--scheduler", client.scheduler.address).out == cli("mine", "s.yaml").out != ""


def test_errors_come_back_whole(client, write):
    write("small/7.xml", "<shop>\n<order>")
    with pytest.raises(InputError, match=r"small/7\.xml:2: broken XML"):
        xarframe.load(SPEC, scheduler=client)


def test_a_limit_stops_the_kernels_on_the_workers(client):
    dataset = xarframe.Dataset.from_transactions([[item for item in range(60) if item != gone] for gone in range(60)])
    with pytest.raises(LimitError):
        dataset.mine("apriori", min_count=30, find="maximal", max_length=29, limits=Limits(seconds=1), scheduler=client)
    for worker in client.nthreads():
        assert client.submit(abs, -1, workers=[worker], pure=False).result(120) == 1


@pytest.mark.parametrize("step", ["Reading", "Mining"])
def test_a_worker_may_be_killed_mid_run(client, step):
    client.wait_for_workers(2, timeout=60)
    victims, start = [min(client.run(os.getpid).values())], tasks_done(client)

    def kill_once(label, share):
        if victims and label == step and share and tasks_done(client) > start:
            os.kill(victims.pop(), signal.SIGKILL)

    expected = xarframe.mine(SPEC)
    with tiny_pieces(task=1000):
        assert xarframe.mine(SPEC, scheduler=client, progress=kill_once) == expected
    assert not victims


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("xarframe.runtime.workers._CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(SpecError, match=r"cannot reach the scheduler tcp://127\.0\.0\.1"):
            xarframe.load(SPEC, scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_contracts(client):
    sources = SPEC["source"]
    strict = {"expect": {"/shop": {"has": "order{9999,}"}, "/shop/order": [{"key": "@day"}, "count(line) < 3"]}}
    with tiny_pieces(200, task=1000):
        assert xarframe.learn(sources, scheduler=client).text == xarframe.learn(sources).text
        assert xarframe.audit(sources, scheduler=client).findings == xarframe.audit(sources).findings
        violations = xarframe.check(strict, sources, scheduler=client).violations
    assert len(violations) and violations == xarframe.check(strict, sources).violations
