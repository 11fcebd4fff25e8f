"""What the benchmarks share: the public data sets, and measuring time and memory."""

import gzip
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("XARFRAME_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))

# A process inherits the peak memory of the one that starts it, so a small one does that.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024)
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    seconds: float
    peak: int  # bytes


class Row(NamedTuple):
    """`theirs` is None where the peer gave no answer."""

    case: str
    ours: Cost
    theirs: Cost | None
    remark: str = ""


def data_file(name: str) -> Path:
    if not (DATA / name).exists():
        sys.exit(f"{name} is not in {DATA}. Set XARFRAME_DATA to the folder of the public data sets.")
    return DATA / name


def read_baskets(name: str) -> list[list[int]]:
    with gzip.open(data_file(f"baskets/{name}.dat.gz"), "rt") as lines:
        return [[int(item) for item in line.split()] for line in lines]


def measure(work: Callable[[], Any], repeats: int = 5, seconds: float = 6) -> tuple[Cost, Any]:
    """The fastest of some runs, and the answer. Slow work is repeated less often. The peak is what one run adds."""
    import pyarrow as pa

    times, answer, peak = [], None, 0
    while len(times) < min(2, repeats) or (len(times) < repeats and sum(times) < seconds):
        del answer
        if is_watched := len(times) == min(1, repeats - 1):  # the first run may load and compile
            for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
                pool.release_unused()
            Path("/proc/self/clear_refs").write_text("5")
            peak = -_peak()
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
        peak += _peak() * is_watched
    return Cost(min(times), max(peak, 0)), answer


def measure_process(command: Sequence[object], repeats: int = 3, **options: Any) -> Cost:
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    runs = (subprocess.check_output(launch, **options).split()[-2:] for _ in range(repeats))
    return min(Cost(float(spent), int(peak)) for spent, peak in runs)


def in_turns(measurements: Sequence[Callable[[], Any]], rounds: int) -> list[Any]:
    """The least answer of each. They take turns, so that the machine's drifting speed is the same for all."""
    answers = [[measurement() for measurement in measurements] for _ in range(rounds)]
    return [min(own) for own in zip(*answers, strict=True)]


def _peak() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024


def require_equal(ours: Any, theirs: Any, what: str) -> None:
    if ours != theirs:
        sys.exit(f"The answers differ on {what}.")


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
