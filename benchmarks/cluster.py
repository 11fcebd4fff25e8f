"""Mining what neither the client nor any one worker could hold."""

import json
import os
import random
import signal
import subprocess
import threading
import time

import psutil
from distributed import Client, LocalCluster

from documents import ORDERS, Shape
from harness import Row, require_equal
from whole_process import XARFRAME, mine

CAP = 600_000_000
LIMIT = ("--max-memory", f"{CAP // 10**6}M", "--max-seconds", "600")
MEGABYTES, SMALL, LARGE = 200, 1, 8  # one file, under so many names
WORKERS = 4


def _basket(generator: random.Random, _number: int) -> str:
    items = {int(generator.paretovariate(0.1)) % 1000 for _ in range(generator.randrange(5, 20))}
    return f"<r>{''.join(f'<i>{item}</i>' for item in items)}</r>\n"


BASKETS = Shape(_basket, "r", {"item": "i"})


def _kill_a_holder(client):
    """Once a worker holds partitions."""
    while not (holders := [name for name, keys in client.has_what().items() if len(keys) > 3]):
        time.sleep(0.1)
    os.kill(client.run(os.getpid)[holders[0]], signal.SIGKILL)


def beyond_memory(folder):
    """The whole client process on 1,600 MB of baskets against 200 MB, with four worker processes on the same machine.

    The client and each worker may take 600 MB. Without the cluster, the larger run is refused under that limit. In a
    second small run a worker is killed, and the file must be the same. The traffic is that of the loopback interface.
    """
    file, output = BASKETS.write(folder / "data.xml", MEGABYTES), folder / "ours.json"
    for number in range(LARGE):
        os.link(file, folder / f"{number}.xml")
    specs = {count: folder / f"{count}.yaml" for count in (SMALL, LARGE)}
    for count, path in specs.items():
        path.write_text(json.dumps(BASKETS.spec(f"[0-{count - 1}].xml") | {"mine": {"apriori": {"min_support": 0.02}}}))
    orders, specs["orders"] = ORDERS.write(folder / "orders.xml", 2 * MEGABYTES), folder / "orders.yaml"
    specs["orders"].write_text(json.dumps(ORDERS.spec(orders) | {"mine": {"apriori": {"min_support": 0.001}}}))
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=WORKERS, threads_per_worker=1, memory_limit=CAP, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):

        def run(case):
            sent = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
            cost = mine(specs[case], folder, "--scheduler", cluster.scheduler_address, *LIMIT, repeats=1)
            return cost, psutil.net_io_counters(pernic=True)["lo"].bytes_sent - sent, output.read_bytes()

        run(SMALL)
        client.restart()  # compiling the kernels takes memory that a process never gives back
        (small, _, expected), (large, traffic, answer) = run(SMALL), run(LARGE)
        nested, nested_traffic, _ = run("orders")
        (killer := threading.Thread(target=_kill_a_holder, args=(client,), daemon=True)).start()
        require_equal((run(SMALL)[2], killer.is_alive()), (expected, False), "the run with a killed worker")
    once, many = (
        {(*row["items"],): row["count"] for row in json.loads(text)["itemsets"]} for text in (expected, answer)
    )
    require_equal(many, {items: count * LARGE for items, count in once.items()}, "the larger run")
    alone = subprocess.run([XARFRAME, "mine", specs[LARGE], *LIMIT], capture_output=True)
    require_equal(alone.returncode, 3, "the status without a cluster")
    content, gigabytes = file.read_bytes(), LARGE * MEGABYTES / 1000
    items = LARGE * (4 * content.count(b"<i>") + 8 * content.count(b"<r>"))
    remark = (
        f"the baskets take {items / 1e6:,.0f} MB; the client grows by "
        f"{(large.peak - small.peak) / 1e6 / ((LARGE - SMALL) * MEGABYTES):.3f} MB per added MB; "
        f"{traffic / 1e6 / gigabytes:,.0f} MB cross the network per GB"
    )
    yield Row("Dense baskets", large, small, remark)
    per_gigabyte = nested_traffic / orders.stat().st_size * 1000
    yield Row("400 MB of nested orders", nested, None, f"{per_gigabyte:,.0f} MB cross the network per GB")
