"""Time and peak memory of the whole `xarframe mine` process, at two sizes.

usage: python benchmarks/scaling.py    (Linux)
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from documents import ORDERS, ROWS
from harness import print_table, seconds

CAP_BYTES = 1_500_000_000
# The child reports its own peak, since `ru_maxrss` would start from this process's.
MINE = (
    "import atexit; from xarframe.cli import program; "
    "atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])); program()"
)


def mine(shape, folder, megabytes):
    source = shape.write(folder / "data.xml", megabytes)
    spec = folder / "spec.yaml"
    spec.write_text(json.dumps({**shape.spec(source), "mine": {"apriori": {"min_support": 0.001}}}))
    command = [sys.executable, "-c", MINE, "mine", spec, "-q", "-o", folder / "rules.json"]
    start = time.perf_counter()
    peak = subprocess.check_output(
        command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    )
    return source.stat().st_size / 1e6, time.perf_counter() - start, int(peak) * 1024 / 1e6


def compare(name, shape, folder, sizes):
    mine(shape, folder, 10)  # compiles the kernels
    (size, spent, peak), (big_size, big_spent, big_peak) = (mine(shape, folder, own) for own in sizes)
    return (
        name,
        f"{size:,.0f} MB: {seconds(spent)}, {peak:.0f} MB",
        f"{big_size:,.0f} MB: {seconds(big_spent)}, {big_peak:.0f} MB",
        f"{big_spent / spent:.1f}x",
        f"{(big_peak - peak) / (big_size - size):.2f} MB",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        cases = (("Nested elements", ORDERS, (200, 2000)), ("Attribute rows", ROWS, (100, 400)))
        print_table(
            ("Input", "Small: time, peak", "Large: time, peak", "Time grows", "Memory per added MB"),
            (compare(name, shape, Path(scratch), sizes) for name, shape, sizes in cases),
        )
