"""Discovered xar from the file: a many-to-many join of 100 million pairs, against a one-to-one join of the same size.

usage: python benchmarks/joins.py
"""

import random
import tempfile
from pathlib import Path

import xarframe
from harness import best_time, print_table, seconds

PAIRS = 100_000_000


def mine(path, rows, keys):
    generator = random.Random(1)
    with path.open("w") as file:
        file.write("<data>\n")
        for number in range(rows):
            size, region, item, urgency, carrier = (generator.randrange(values) for values in (3, 10, 20, 2, 5))
            file.write(f'<base key="{number % keys:07}" size="{size}" region="{region}"/>\n')
            file.write(f'<order key="{number % keys:07}" item="{item:02}" urgency="{urgency}" carrier="{carrier}"/>\n')
        file.write("</data>\n")
    spec = {
        "source": path,
        "for": {"$base": "/data/base", "$order": "/data/order"},
        "where": "$order/@key = $base/@key",
        "return": {name: f"$base/@{name}" for name in ("size", "region")}
        | {name: f"$order/@{name}" for name in ("item", "urgency", "carrier")},
    }
    return best_time(lambda: xarframe.mine(spec, miner="xar", min_support=0.01))


def compare(path, rows):
    (many, result), (one, other) = mine(path, rows, rows * rows // PAIRS), mine(path, rows, rows)
    return (
        f"{rows:,}",
        f"{seconds(many)}, {len(result.itemsets):,} itemsets",
        f"{seconds(one)}, {len(other.itemsets):,} itemsets",
        f"{many / one:.1f}x",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ("Subtrees on each side", "100 million pairs", "One to one", "Ratio"),
            (compare(Path(scratch, "data.xml"), rows) for rows in (10_000, 100_000, 1_000_000)),
        )
