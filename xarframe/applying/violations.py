"""Finds the records in which a rule's antecedent holds, and both sides together do not."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.applying.hits import Hits, Listing
from xarframe.applying.selection import ChosenRules
from xarframe.columns.arrays import Mask, to_arrow
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column
from xarframe.dataset.dataset import Dataset
from xarframe.result.arrow_types import label_column
from xarframe.result.bitsets import count
from xarframe.result.evidence import RuleEvaluator
from xarframe.runtime.run import Run

_ADVICE = "Check fewer rules, with --min-confidence or --rule, or let them have exceptions with --tolerate."
_ROWS_AT_ONCE = 1 << 14


class Violations(NamedTuple):
    """`rules` has a row for each rule that was checked, and `violations` one for each exception to one that failed."""

    rules: pa.Table
    violations: pa.Table


def find_violations(
    evaluator: RuleEvaluator, chosen: ChosenRules, dataset: Dataset, tolerated: Fraction, run: Run
) -> Violations:
    hits = Hits("violations", _ADVICE, run)
    matches, exceptions = np.zeros((2, len(chosen.table)), np.int64)
    passed, expected_fields = np.zeros(len(matches), bool), np.zeros((len(matches), len(dataset.fields)), bool)
    for place, (antecedent, consequent) in enumerate(chosen.sides(run, "Checking")):
        matching = evaluator.holding(antecedent)
        breaking = matching & ~evaluator.holding(antecedent + consequent)
        matches[place], exceptions[place] = total, broken = count(matching), count(breaking)
        passed[place] = broken * tolerated.denominator <= tolerated.numerator * total
        expected_fields[place, evaluator.fields_of(consequent)] = True
        hits.add(evaluator.locator(antecedent), breaking[:0] if passed[place] else breaking, place)
    listing = hits.listing()
    rules = {
        "rule": to_arrow(chosen.numbers),
        "antecedent": chosen.table["antecedent"],
        "consequent": chosen.table["consequent"],
        "matches": to_arrow(matches),
        "exceptions": to_arrow(exceptions),
        "passed": to_arrow(passed),
    }
    violations = {
        "rule": to_arrow(chosen.numbers[listing.causes]),
        **{name: listing.places[name] for name in listing.places.column_names},
        "expected": chosen.table["consequent"].take(to_arrow(listing.causes)),
        "found": _found_instead(listing, expected_fields, dataset, run),
    }
    return Violations(pa.table(rules), pa.table(violations))


def _found_instead(listing: Listing, expected_fields: Mask, dataset: Dataset, run: Run) -> pa.Array:
    """Each violation's items in the fields of its consequent."""

    def in_block(start: int) -> Ragged:
        baskets = dataset.baskets.take(listing.records[start : start + _ROWS_AT_ONCE])
        causes = listing.causes[start:][baskets.owners()]
        return baskets.only_entries(expected_fields[causes, dataset.items.fields[baskets.values]])

    found = Ragged(np.zeros(len(listing.records) + 1, np.int64), np.empty(0, np.int32), len(dataset.items))
    if expected_fields.any() and len(listing.records):
        starts = range(0, len(listing.records), _ROWS_AT_ONCE)
        found = Ragged.stacked(list(run.map(in_block, starts, "")), found.width)
    used = Column(found, dataset.items.labels).compacted()
    return label_column(used.cells, used.texts)
