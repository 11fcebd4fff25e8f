"""The outcome of a check against the rules of a result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.applying.evaluator import unit_names
from xarframe.columns.arrays import Ints, in_one_piece, to_arrow, to_numpy, to_texts
from xarframe.errors import counted, printable
from xarframe.query.model import NOT
from xarframe.result.result import ResultData
from xarframe.writers.display.grid import GridColumn, grid_lines
from xarframe.writers.display.lines import formatted
from xarframe.writers.display.outcome import Outcome
from xarframe.writers.display.wording import share_text

_MOST_RULES_SHOWN = 20


@dataclass(frozen=True)
class RuleOutcome(Outcome):
    """`records` is None for written rules, which count their own subtrees."""

    result: ResultData
    allows_for_chance: bool

    def summary(self) -> str:
        rules, failed = counted(len(self.rules), "rule"), len(self.failed)
        records = "" if self.records is None else f" in {counted(self.records, 'record')}"
        faults = [f"{failed:,} of {rules}, with {counted(len(self.violations) - self.bad_values, 'violation')}"] * bool(
            failed
        )
        faults += [counted(self.bad_values, "unreadable value")] * bool(self.bad_values)
        if faults:
            return f"failed: {', and '.join(faults)}{records}"
        if not (exceptions := int(to_numpy(self.rules["exceptions"]).sum())):
            return f"passed: {rules}, with 0 violations{records}"
        if self.allows_for_chance:
            return f"passed: {rules}{records}; none is less confident than when it was mined, beyond chance"
        return f"passed: {rules}, with {counted(exceptions, 'tolerated exception')}{records}"

    def statements(self, places: Ints) -> list[str]:
        rules = self.rules.take(to_arrow(places)).to_pylist()
        return [f"{', '.join(rule['antecedent'])} => {', '.join(rule['consequent'])}" for rule in rules]

    def overview(self) -> Iterator[str]:
        if not len(self.failed):
            return
        most_broken = np.argsort(-to_numpy(self.rules["exceptions"])[self.failed], kind="stable")
        places = self.failed[most_broken[:_MOST_RULES_SHOWN]]
        rules = self.rules.take(to_arrow(places)).to_pylist()
        columns = [
            GridColumn("#", [str(rule["rule"]) for rule in rules], True),
            GridColumn("if", [printable(", ".join(rule["antecedent"])) for rule in rules], False),
            GridColumn("then", [printable(", ".join(rule["consequent"])) for rule in rules], False),
            GridColumn("exceptions", [*map(printable, self.shares(places))], True),
        ]
        if self.allows_for_chance:
            mined = self.result.rules.take(to_arrow(np.array([rule["rule"] - 1 for rule in rules]))).to_pylist()
            cells = [f"{rule['antecedent_count'] - rule['count']:,} of {rule['antecedent_count']:,}" for rule in mined]
            columns.append(GridColumn("when mined", cells, True))
        yield from ["", *grid_lines(columns, None)]
        if len(rules) < len(self.failed):
            yield f"... and {len(self.failed) - len(rules):,} more. --format json has every rule."
        yield ""

    def shares(self, places: Ints) -> list[str]:
        rules = self.rules.take(to_arrow(places))
        counts = (rules[name].to_pylist() for name in ("exceptions", "matches"))
        return [*map(share_text, *counts, unit_names(self.result, rules))]

    def reasons(self, violations: pa.Table) -> pa.LargeStringArray:
        has_no_rule = to_numpy(violations["rule"].is_null())
        places = np.searchsorted(to_numpy(self.rules["rule"])[self.failed], to_numpy(violations["rule"]))
        has_found = to_numpy(pc.list_value_length(in_one_piece(violations["found"]))) > 0
        return formatted(
            self._complaints.take(to_arrow(np.where(has_no_rule, len(self.failed), places))),
            violations["expected"].take(to_arrow(np.arange(len(violations)), ~has_no_rule))
            if has_no_rule.any()
            else "",
            to_texts(["", "; found "]).take(to_arrow(has_found.view(np.int8))),
            violations["found"],
        )

    @cached_property
    def _complaints(self) -> pa.LargeStringArray:
        """One for each rule that failed, and then the start of that for no rule."""
        patterns, variables = (self.result.spec or {}).get("patterns", {}), self.result.variables
        is_joined = self.result.scope == "row" and len(variables) > 1 and not patterns
        variable_of = dict(zip(*(self.result.labels[name].to_pylist() for name in ("label", "variable")), strict=True))
        complaints = []
        for rule in self.rules.take(to_arrow(self.failed)).to_pylist():
            has = f"has {', '.join(rule['antecedent'])}; " if rule["antecedent"] else ""
            start = "expected that" if self.result.presentation.states_rules else f"{has}expected"
            names = (label.removeprefix(NOT) for label in rule["consequent"])
            conditions = [text for name in names for text in patterns.get(name, {}).get("where", ())]
            is_elsewhere = is_joined and any(variable_of[label] != rule.get("unit") for label in rule["consequent"])
            detail = f" ({', '.join(conditions)})" if conditions else " in the same row" * is_elsewhere
            complaints.append(f"rule {rule['rule']}: {start} {', '.join(rule['consequent'])}{detail}")
        return to_texts([*complaints, "expected "])
