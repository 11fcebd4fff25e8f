"""Joins of many pairs."""

import random

import xarframe
from harness import Row, measure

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
    return measure(lambda: xarframe.mine(spec, miner="xar", min_support=0.01))


def many_to_many(folder):
    """Discovered xar from the file: a join of 100 million pairs, against a one-to-one join of the same size."""
    for rows in (10_000, 100_000, 1_000_000):
        (many, result), (one, other) = (mine(folder / "data.xml", rows, keys) for keys in (rows * rows // PAIRS, rows))
        yield Row(
            f"{rows:,} subtrees a side", many, one, f"{len(result.itemsets):,} against {len(other.itemsets):,} itemsets"
        )
