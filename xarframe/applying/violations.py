"""Finds the rules that fail, and the subtrees in which the antecedent of one holds and both sides together do not."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.applying.bitsets import Bits, count, mask_of
from xarframe.applying.decay import effective_counts, have_decayed, log_levels
from xarframe.applying.evaluator import RuleEvaluator, units_of_rules
from xarframe.applying.faulty_steps import at_faulty_steps
from xarframe.applying.hits import Hits, Listing
from xarframe.applying.selection import ChosenRules
from xarframe.columns.arrays import Ints, Mask, to_arrow, to_numpy
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column
from xarframe.dataset.groupings import groupings_of
from xarframe.mining.options import reaches_share
from xarframe.result.arrow_types import label_column
from xarframe.result.result import ResultData
from xarframe.runtime.run import Run

_ADVICE = "Check fewer rules, with --min-confidence or --rule, or let them have exceptions with --tolerate."
_ROWS_AT_ONCE = 1 << 14


class Violations(NamedTuple):
    """`rules` has a row for each rule that was checked, and `violations` one for each exception to one that failed."""

    rules: pa.Table
    violations: pa.Table


class _Rule(NamedTuple):
    evaluator: RuleEvaluator
    antecedent: list[str]
    consequent: list[str]

    def matching_and_breaking(self) -> tuple[Bits, Bits]:
        matching = self.evaluator.holding(self.antecedent)
        return matching, matching & ~self.evaluator.holding(self.antecedent + self.consequent)


def find_violations(
    result: ResultData,
    chosen: ChosenRules,
    evaluator_of: Callable[[str | None], RuleEvaluator],
    tolerated: Fraction | None,
    run: Run,
) -> Violations:
    """A rule fails if it has more exceptions than the `tolerated` share or, if that is None, than chance explains."""
    units, rules = units_of_rules(result, chosen.table), []
    matches, exceptions = np.zeros((2, len(units)), np.int64)
    for place, sides in enumerate(chosen.sides(run, "Checking")):
        rules.append(rule := _Rule(evaluator_of(units[place]), *sides))
        matches[place], exceptions[place] = map(count, rule.matching_and_breaking())
    if tolerated is None:
        failed = _decayed(result, chosen, rules, np.column_stack([matches - exceptions, matches]), run)
    else:
        failed = (exceptions > 0) & ~reaches_share(matches - exceptions, matches, 1 - tolerated)
    hits = Hits("violations", _ADVICE, run)
    hits.add(rules[0].evaluator.locator(rules[0].antecedent), np.empty(0, np.int64), 0)
    for place in np.flatnonzero(failed).tolist():
        rule = rules[place]
        hits.add(rule.evaluator.locator(rule.antecedent), rule.matching_and_breaking()[1], place)
    listing, dataset = hits.listing(), rules[0].evaluator.unit.dataset
    faults = (
        (place, rules[place].evaluator.faults(rules[place].consequent)) for place in np.flatnonzero(failed).tolist()
    )
    instead = _found_instead(listing, rules, failed, run)
    places, instead = at_faulty_steps(listing, instead, ((place, *of) for place, of in faults if of), dataset, run)
    found = Column(instead, dataset.items.labels).compacted()
    summary = {
        "rule": to_arrow(chosen.numbers),
        "antecedent": chosen.table["antecedent"],
        "consequent": chosen.table["consequent"],
        "matches": to_arrow(matches),
        "exceptions": to_arrow(exceptions),
        "passed": to_arrow(~failed),
        **({"unit": chosen.table["unit"]} if result.unit_sizes else {}),
    }
    violations = {
        "rule": to_arrow(chosen.numbers[listing.causes]),
        **{name: places[name] for name in places.column_names},
        "expected": chosen.table["consequent"].take(to_arrow(listing.causes)),
        "found": label_column(found.cells, found.texts),
    }
    return Violations(pa.table(summary), pa.table(violations))


def _decayed(result: ResultData, chosen: ChosenRules, rules: Sequence[_Rule], new: Ints, run: Run) -> Mask:
    """Dependence among the subtrees can only excuse a rule, so it is looked for in those that would fail."""
    mined = np.column_stack([to_numpy(chosen.table[name]) for name in ("count", "antecedent_count")])
    lengths = [to_numpy(pc.list_value_length(chosen.table[side])) for side in ("antecedent", "consequent")]
    items = max(result.candidate_items, len(result.labels), *(int(length.max()) for length in lengths))
    levels, groupings = log_levels(lengths[0], lengths[1], items), cache(lambda unit: groupings_of(unit, run))
    for place in np.flatnonzero(have_decayed(mined, new, levels)).tolist():
        evaluator, antecedent, consequent = rule = rules[place]
        fields = evaluator.fields_of(antecedent + consequent)
        if bearing := [
            grouping.members
            for grouping in groupings(evaluator.unit)
            if grouping.always or grouping.fields[fields].any()
        ]:
            matching, breaking = (mask_of(bits, len(evaluator.unit)) for bits in rule.matching_and_breaking())
            mined[place], new[place] = effective_counts(mined[place], new[place], matching, breaking, bearing)
    return have_decayed(mined, new, levels)


def _found_instead(listing: Listing, rules: Sequence[_Rule], failed: Mask, run: Run) -> Ragged:
    """Each violation's items in the fields of its consequent."""
    dataset = rules[0].evaluator.unit.dataset
    expected_fields, tables = np.zeros((len(rules), len(dataset.fields)), bool), np.zeros(len(rules), np.int8)
    views = {}
    for place in np.flatnonzero(failed).tolist():
        evaluator = rules[place].evaluator
        expected_fields[place, evaluator.fields_of(rules[place].consequent)] = True
        tables[place], views[evaluator.unit.table] = evaluator.unit.table, evaluator.unit.view

    def in_block(start: int) -> Ragged:
        records, causes = (column[start : start + _ROWS_AT_ONCE] for column in (listing.records, listing.causes))
        rows = {table: np.flatnonzero(tables[causes] == table) for table in views}
        baskets = Ragged.stacked(
            [views[table].baskets.take(records[places_of_table]) for table, places_of_table in rows.items()],
            found.width,
        )
        baskets = baskets.take(np.argsort(np.concatenate([*rows.values()]))) if len(rows) > 1 else baskets
        return baskets.only_entries(expected_fields[causes[baskets.owners()], dataset.items.fields[baskets.values]])

    found = Ragged(np.zeros(len(listing.records) + 1, np.int64), np.empty(0, np.int32), len(dataset.items))
    if expected_fields.any():
        starts = range(0, len(listing.records), _ROWS_AT_ONCE)
        found = Ragged.stacked(list(run.map(in_block, starts, "")), found.width)
    return found
