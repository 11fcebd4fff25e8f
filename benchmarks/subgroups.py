"""The best subgroups for a number."""

import sys

import numpy as np
import pysubdisc

from harness import Row, measure
from tables import dataset_of, read_table


def best_on_adult(_folder):
    """From a loaded table to the subgroups with high `hours`, without `fnlwgt` and `income`, with up to three
    conditions. xarframe finds ten that are significant and no near-copies. pysubdisc runs a beam of 20 with the best
    cuts, on a Java machine that is already started. The remark has the best quality of each."""
    frame = read_table("adult").drop(columns=["fnlwgt", "income"])
    dataset = dataset_of(frame)
    ours, result = measure(lambda: dataset.mine("subgroups", target="hours", max_length=3))

    def search():
        discovery.run(verbose=False)
        return discovery.asDataFrame()

    discovery = pysubdisc.singleNumericTarget(frame, "hours")
    discovery.searchDepth, discovery.searchStrategyWidth, discovery.numericStrategy = 3, 20, "NUMERIC_BEST"
    discovery.qualityMeasure, discovery.qualityMeasureMinimum = "Z_SCORE", 1
    theirs, found = measure(search, repeats=3)
    quality = result.tables["subgroups"]["quality"][0].as_py()
    their_quality = (np.sqrt(found["Coverage"]) * (found["Average"] - frame["hours"].mean())).max()
    if quality < their_quality:
        sys.exit("pysubdisc finds a better subgroup.")
    yield Row(f"adult, {len(frame):,} records", ours, theirs, f"{quality:.1f} and {their_quality:.1f}")
