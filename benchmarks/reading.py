"""Reading, in process and warm, against a tuned `iterparse` loop with compiled XPath.

usage: python benchmarks/reading.py [MEGABYTES]
"""

import sys
import tempfile
from collections import Counter
from itertools import chain
from pathlib import Path

from lxml import etree

import xarframe
from documents import ARTICLES, ORDERS, ROWS
from harness import best_time, print_table, ratio, require_equal, seconds


def iterparse(shape, source):
    """The loop gives bare values: it does not clean them, label them or code them."""
    paths = (path if "@" in path else f"{path}/text()" for path in shape.fields.values())
    selectors = [etree.XPath(path, smart_strings=False) for path in paths]
    baskets = []
    for file in sorted(source.iterdir()) if source.is_dir() else [source]:
        for _, record in etree.iterparse(str(file), tag=shape.tag, collect_ids=False):
            basket = []
            for select in selectors:
                basket += select(record)
            baskets.append(tuple(basket))
            record.clear()
            while record.getprevious() is not None:
                del record.getparent()[0]
    return baskets


def load(shape, source):
    dataset = xarframe.load(shape.spec(source))
    return dataset, dataset.baskets


def compare(name, shape, source):
    ours, (dataset, baskets) = best_time(lambda: load(shape, source), repeats=3, seconds=20)
    theirs, expected = best_time(lambda: iterparse(shape, source), repeats=3, seconds=20)
    values = (label.partition("=")[2] for label in dataset.items.labels.to_pylist())
    counts = dict(zip(values, baskets.frequencies().tolist(), strict=True))
    require_equal(counts, Counter(chain.from_iterable(map(set, expected))), name)
    size = sum(file.stat().st_size for file in (source.iterdir() if source.is_dir() else [source]))
    return name, f"{size / 1e6:.0f} MB", seconds(ours), seconds(theirs), ratio(theirs, ours)


def rows(folder, megabytes):
    for name, shape in (("Nested elements", ORDERS), ("Attribute rows", ROWS), ("Long text", ARTICLES)):
        yield compare(name, shape, shape.write(folder / "data.xml", megabytes))
    for records in (1, 10):
        source = ORDERS.write_folder(folder / str(records), 20_000, records)
        yield compare(f"20,000 files of {records} order{'s' * (records > 1)}", ORDERS, source)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ("Input", "Size", "xarframe", "iterparse", "Speed-up"),
            rows(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 200),
        )
