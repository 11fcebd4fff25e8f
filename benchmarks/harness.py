"""What the benchmarks share: the public data sets, timing, and Markdown tables."""

import gzip
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("XARFRAME_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def data_file(name: str) -> Path:
    if not (DATA / name).exists():
        print(f"Skipped: {name} is not in {DATA}. Set XARFRAME_DATA to the folder of the public data sets.")
        sys.exit(0)
    return DATA / name


def read_baskets(name: str) -> list[list[int]]:
    with gzip.open(data_file(f"baskets/{name}.dat.gz"), "rt") as lines:
        return [[int(item) for item in line.split()] for line in lines]


def best_time(work: Callable[[], Any], repeats: int = 5, seconds: float = 6) -> tuple[float, Any]:
    """The fastest of some runs, and the answer. Slow work is repeated less often."""
    times, answer = [], None
    while len(times) < 2 or (len(times) < repeats and sum(times) < seconds):
        del answer
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def require_equal(ours: Any, theirs: Any, what: str) -> None:
    if ours != theirs:
        sys.exit(f"The answers differ on {what}.")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def ratio(theirs: float, ours: float) -> str:
    return f"{theirs / ours:.1f}x"
