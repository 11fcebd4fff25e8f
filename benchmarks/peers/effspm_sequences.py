"""Prints the seconds, the added peak memory and the number of sequences of several items that effspm finds.

usage: effspm_sequences.py FILE METHOD COUNT. It can be called only once in a process.
"""

import resource
import sys
import time
from pathlib import Path

import effspm

file, method, count = sys.argv[1:]
lines = ([int(word) for word in line.split()] for line in Path(file).read_text().splitlines())
# A negative item starts a step.
records = [
    [-item if before < 0 else item for before, item in zip([-1, *line], line, strict=False) if item > 0]
    for line in lines
]
peak, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
patterns = getattr(effspm, method)(records, int(count))["patterns"]
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak
print(seconds, peak * 1024, sum(len(pattern) > 1 for pattern in patterns))
