from collections import Counter
from fractions import Fraction
from itertools import permutations
from typing import IO

import numpy as np
from pydantic import Field

from xarframe import plugin


class MutualOptions(plugin.Options):
    min_count: plugin.Count = Field(2, description="The least number of records that hold both items.")
    min_share: plugin.Share = Field(Fraction(1, 2), description="The least confidence, in both directions.")


def mine(dataset: plugin.Dataset, options: MutualOptions, run: plugin.Run) -> plugin.Findings:
    alone = dataset.baskets.frequencies()
    together: Counter[tuple[int, ...]] = Counter()
    for record in range(len(dataset)):
        run.report("Counting pairs", record / len(dataset))
        together.update(permutations(dataset.baskets.row(record).tolist(), 2))
    pairs = sorted(
        (a, b)
        for (a, b), count in together.items()
        if count >= options.min_count and count >= options.min_share * max(alone[a], alone[b])
    )
    rules = plugin.Rules(
        antecedents=plugin.Ragged.from_lists([[a] for a, _ in pairs], len(dataset.items)),
        consequents=plugin.Ragged.from_lists([[b] for _, b in pairs], len(dataset.items)),
        counts=np.array([together[pair] for pair in pairs]),
        antecedent_counts=np.array([alone[a] for a, _ in pairs]),
        consequent_counts=np.array([alone[b] for _, b in pairs]),
    )
    return plugin.Findings(len(dataset), rules=rules, why_empty="Lower min_count or min_share.")


@plugin.hookimpl
def xarframe_miners() -> list[plugin.Miner[MutualOptions]]:
    return [plugin.Miner("mutual", "Pairs of items that each predict the other.", MutualOptions, mine)]


def jaccard(counts: plugin.Counts) -> plugin.Floats:
    return counts.both / (counts.antecedent + counts.consequent - counts.both)


@plugin.hookimpl
def xarframe_measures() -> list[plugin.Measure]:
    return [plugin.Measure("jaccard", "Of the records that hold either side, the share that hold both.", jaccard)]


def write_sentences(result: plugin.Result, stream: IO[bytes], options: plugin.WriteOptions) -> None:
    for rule in result.rules.to_pylist():
        sentence = f"If {' and '.join(rule['antecedent']) or 'anything'}, then {' and '.join(rule['consequent'])}"
        stream.write(f"{plugin.printable(sentence)} ({rule['count']} of {rule['antecedent_count']}).\n".encode())


@plugin.hookimpl
def xarframe_writers() -> list[plugin.Writer]:
    return [plugin.Writer("sentences", "A sentence for each rule.", (".sentences",), write_sentences)]
