"""`profile`, draft included, against a tuned `iterparse` pass that only counts names. Then its peak memory.

usage: python benchmarks/profiling.py [MEGABYTES]
"""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lxml import etree

import xarframe
from documents import ARTICLES, ORDERS, ROWS, Shape
from harness import best_time, print_table, ratio, require_equal, seconds

_PEAK = """
import re, sys, xarframe
repr(xarframe.profile(sys.argv[1]))
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
NEW_VALUES = Shape(lambda _, n: f'<r id="k{n}" size="{n * 7}"><note>note {n:040x}</note></r>\n', "r", {})
NEW_NAMES = Shape(lambda _, n: f'<r a{n}="1"><e{n % 250}><f{n}>{n}</f{n}></e{n % 250}></r>\n', "r", {})


def iterparse(source):
    """Counts elements and attributes by name, and looks at no value."""
    elements, attributes = {}, Counter()
    for _, element in etree.iterparse(str(source), collect_ids=False):
        tag = element.tag
        elements[tag] = elements.get(tag, 0) + 1
        if names := element.keys():
            attributes.update(names)
        element.clear()
        if elements[tag] % 1000 == 0:
            while element.getprevious() is not None:
                del element.getparent()[0]
    return Counter(elements) + Counter({f"@{name}": count for name, count in attributes.items()})


def profile(source):
    found = xarframe.profile(source)
    repr(found)
    counts = Counter()
    for row in found.paths:
        counts[row.step] += row.occurrences
    return counts


def times(folder, megabytes):
    for name, shape in (("Nested elements", ORDERS), ("Attribute rows", ROWS), ("Long text", ARTICLES)):
        source = shape.write(folder / "data.xml", megabytes)
        ours, counts = best_time(lambda source=source: profile(source), repeats=2)
        theirs, expected = best_time(lambda source=source: iterparse(source), repeats=2)
        require_equal(counts, expected, name)
        yield name, f"{source.stat().st_size / 1e6:.0f} MB", seconds(ours), seconds(theirs), ratio(ours, theirs)


def peaks(folder, megabytes):
    for name, shape in (("Every value is new", NEW_VALUES), ("Every name is new", NEW_NAMES)):
        sources = (shape.write(folder / "data.xml", size) for size in (min(megabytes, 50) / 4, min(megabytes, 50)))
        kilobytes = (int(subprocess.check_output([sys.executable, "-c", _PEAK, source])) for source in sources)
        yield name, *(f"{size / 1000:.0f} MB" for size in kilobytes)


if __name__ == "__main__":
    size = float(sys.argv[1]) if sys.argv[1:] else 50
    with tempfile.TemporaryDirectory() as scratch:
        print_table(("Input", "Size", "profile", "iterparse", "Times as long"), times(Path(scratch), size))
        headings = (f"Peak memory at {own:g} MB" for own in (min(size, 50) / 4, min(size, 50)))
        print_table(("Input", *headings), peaks(Path(scratch), size))
