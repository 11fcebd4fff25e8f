"""Frequent and closed sequences, and the rules of an event log."""

import gzip
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

import xarframe
from harness import Cost, Row, data_file, in_turns, measure, measure_process, require_equal
from tku import find_jar

HERE = Path(__file__).resolve().parent
# effspm and pm4py may be in an environment of their own.
PEERS = Path(os.environ.get("XARFRAME_PEERS", sys.prefix)) / "bin" / "python"
METHODS = ("HTMiner", "BTMiner", "PrefixProjection")
FREQUENT = {"sign": (300, 73, 20), "bms1": (600, 120, 45), "long": (1900, 1600), "baskets": (500, 100)}
CLOSED = {"sign": (300, 100), "bms1": (300, 60), "long": (1980,)}


def lines_of(name):
    """In SPMF's form. `long` has 2,000 records of about 200 steps, and `baskets` 10,000 with several items a step."""
    if name not in ("long", "baskets"):
        return gzip.decompress(data_file(f"sequences/{name}.spmf.gz").read_bytes()).decode().splitlines()
    rng = np.random.default_rng(0)
    records, length, items, width = (2_000, 200, 1_000, 1) if name == "long" else (10_000, 8, 300, 3)
    weights = 1 / (np.arange(items) + 5.0)
    draws = (rng.choice(items, (rng.poisson(length) + 1, width), p=weights / weights.sum()) + 1 for _ in range(records))
    return [" -1 ".join(" ".join(map(str, sorted({*step}))) for step in steps.tolist()) + " -1 -2" for steps in draws]


def loaded(name, folder):
    lines = lines_of(name)
    (file := folder / f"{name}.txt").write_text("\n".join(lines) + "\n")
    return xarframe.Dataset.from_sequences([step.split() for step in line.split("-1")[:-1]] for line in lines), file


def run_effspm(file, count):
    """The fastest method's cost, and its count. A method is ended once it cannot be the fastest."""
    best = None
    for method in METHODS:
        command = [PEERS, HERE / "peers" / "effspm_sequences.py", file, method, str(count)]
        with suppress(subprocess.TimeoutExpired):
            seconds, peak, size = subprocess.check_output(command, timeout=best and best[0].seconds + 1).split()
            best = min(filter(None, [best, (Cost(float(seconds), int(peak)), int(size))]))
    return best


def frequent(folder):
    """From a loaded dataset to the table, against the fastest of effspm's three methods on lists. `long` and `baskets`
    are generated. A dataset keeps its steps and their flow from its first run. The numbers of sequences of
    several items must agree.
    """
    for name, counts in FREQUENT.items():
        dataset, file = loaded(name, folder)
        for count in counts:
            ours, result = measure(lambda d=dataset, n=count: d.mine("sequences", find="patterns", min_count=n), 5, 2)
            theirs, size = run_effspm(file, count)
            steps = result.table()["steps"]
            owners = pc.list_parent_indices(steps).to_numpy()
            items = np.bincount(owners, pc.list_value_length(pc.list_flatten(steps)).to_numpy())
            require_equal(int((items > 1).sum()), size, name)
            yield Row(f"{name}, count {count:,}", ours, theirs, f"{len(steps):,} sequences")


def closed(folder):
    """From a loaded dataset to the table, against BIDE+ by its own clock. The numbers of sequences must agree."""
    for name, counts in CLOSED.items():
        dataset, file = loaded(name, folder)
        for count in counts:
            ours, result = measure(lambda d=dataset, n=count: d.mine("sequences", find="closed", min_count=n), 5, 2)
            share = f"{(count - 0.5) / len(dataset):.12f}"
            command = ["java", "-jar", find_jar(), "run", "BIDE+", file, folder / "out.txt", share]
            report = subprocess.check_output(command, text=True)
            milliseconds, megabytes = (
                float(re.search(rf"(?i){sign}\D*([\d.]+)", report)[1]) for sign in ("time", "memory")
            )
            require_equal(len(result.table()), (folder / "out.txt").read_text().count("#SUP"), name)
            theirs = Cost(milliseconds / 1000, int(megabytes * 2**20))
            yield Row(f"{name}, count {count:,}", ours, theirs, f"{len(result.table()):,} sequences")


def rules_of_a_log(folder):
    """The whole process, from the packed file. xarframe saves every rule of the ready spec, with its waits. pm4py
    runs `read_xes` and `discover_declare`, which has more templates and no waits.
    """
    for name in ("sepsis", "receipt", "bpic2013_incidents"):
        log, every = data_file(f"xml/{name}.xes.gz"), ["--set", "min_count=1", "--set", "implied=true"]
        ours = [Path(sys.executable).with_name("xarframe"), "mine", HERE.parent / "specs" / "xes.yaml", log, *every]
        commands = [[*ours, "--quiet", "-o", folder / "rules.json"], [PEERS, HERE / "peers" / "pm4py_declare.py", log]]
        runs = [lambda command=command: measure_process(command, 1, stderr=subprocess.DEVNULL) for command in commands]
        yield Row(name, *in_turns(runs, 2))
