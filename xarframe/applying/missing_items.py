"""Suggests for each record the items that it lacks, although it holds the antecedent of a rule for them."""

import numpy as np
import pyarrow as pa

from xarframe.applying.evaluator import evaluators, units_of_rules
from xarframe.applying.hits import Hits
from xarframe.applying.selection import ChosenRules
from xarframe.columns.arrays import to_arrow, to_numpy, to_texts
from xarframe.dataset.dataset import DatasetData
from xarframe.result.meanings import Meanings
from xarframe.result.result import ResultData
from xarframe.runtime.run import Run

_ADVICE = "Apply fewer rules, with --min-confidence, --field or --rule."


def missing_items(
    result: ResultData,
    chosen: ChosenRules,
    meanings: Meanings,
    wanted: set[str],
    dataset: DatasetData,
    top: int | None,
    run: Run,
) -> pa.Table:
    """A row per record and `wanted` label, with the best rule for it: by confidence, then count, then number."""
    counts, totals = (to_numpy(chosen.table[name]) for name in ("count", "antecedent_count"))
    confidences = counts / np.maximum(totals, 1)
    order = np.lexsort((-counts, -confidences))
    ranked, antecedents = chosen.take(order), []
    suggestions: list[tuple[int, str]] = []  # a rule and one label of its consequent, best first
    by_label: dict[tuple[str | None, str], list[int]] = {}
    units = units_of_rules(result, ranked.table)
    for place, (antecedent, consequent) in enumerate(ranked.sides(run, "")):
        antecedents.append(antecedent)
        for label in filter(wanted.__contains__, consequent):
            by_label.setdefault((units[place], label), []).append(len(suggestions))
            suggestions.append((place, label))

    evaluator_of, hits = evaluators(result, meanings, dataset, run), Hits("suggestions", _ADVICE, run)
    for done, ((unit, label), candidates) in enumerate(by_label.items()):
        run.report("Predicting", done / len(by_label))
        evaluator = evaluator_of(unit)
        lacking = ~evaluator.holding([label])
        for suggestion in candidates:
            antecedent = antecedents[suggestions[suggestion][0]]
            matching = lacking & evaluator.holding(antecedent)
            hits.add(evaluator.locator(antecedent), matching, suggestion)
            lacking ^= matching
    listing = hits.listing(top)
    places, labels = zip(*suggestions, strict=True)
    rules = np.array(places)[listing.causes]
    columns = {
        "rank": to_arrow(listing.ranks),
        "item": to_texts(labels).take(to_arrow(listing.causes)),
        "confidence": to_arrow(confidences[order][rules]),
        "rule": to_arrow(ranked.numbers[rules]),
        "antecedent": ranked.table["antecedent"].take(to_arrow(rules)),
        **({"unit": ranked.table["unit"].take(to_arrow(rules))} if result.unit_sizes else {}),
    }
    return pa.table({**{name: listing.places[name] for name in listing.places.column_names}, **columns})
