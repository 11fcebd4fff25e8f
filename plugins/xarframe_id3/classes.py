"""The classes of new records, with the rule behind each."""

import numpy as np
import pyarrow as pa

from xarframe.plugin import Dataset, Ints, Result, offsets_of, to_arrow, to_numpy
from xarframe_id3.tree import Tree


def classify(result: Result, dataset: Dataset) -> pa.Table:
    """A record that no branch takes has no rule. Its antecedent is then the path as far as it came."""
    predictions, nodes = Tree(result).predict(dataset), result.tables["nodes"]
    reached, places = np.unique(to_numpy(predictions["node"]), return_inverse=True)
    rules = _rule_below(to_numpy(nodes["parent"]), to_numpy(result.rules["node"]))[reached]
    whole = result.rules["antecedent"].take(to_arrow(rules)).chunk(0)
    depths = to_numpy(nodes["depth"])[reached]
    offsets = offsets_of(depths)
    entries = np.arange(offsets[-1]) + np.repeat(to_numpy(whole.offsets)[:-1] - offsets[:-1], depths)
    paths = pa.ListArray.from_arrays(to_arrow(offsets.astype(np.int32)), whole.values.take(to_arrow(entries)))
    return pa.table(
        {
            "prediction": predictions["prediction"],
            "confidence": predictions["confidence"],
            "rule": to_arrow(rules[places] + 1, to_numpy(predictions["fallback"])),
            "antecedent": paths.take(to_arrow(places)),
        }
    )


def _rule_below(parents: Ints, leaves: Ints) -> Ints:
    """For each node, the row of one rule whose path leads through it."""
    rules = np.full(len(parents), -1)
    nodes, own = leaves, np.arange(len(leaves))
    while len(nodes):
        rules[nodes] = own
        goes_on = (nodes > 0) & (rules[nodes] == own)
        nodes, own = parents[nodes[goes_on]], own[goes_on]
    return rules
