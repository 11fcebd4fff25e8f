"""The outcome of a check, and the words for it that all its formats share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.applying.evaluator import unit_names
from xarframe.columns.arrays import Ints, in_one_piece, to_arrow, to_numpy, to_texts
from xarframe.errors import counted
from xarframe.query.model import NOT
from xarframe.result.result import ResultData
from xarframe.writers.display.lines import formatted
from xarframe.writers.display.wording import share_text


@dataclass(frozen=True)
class Outcome:
    """`records` counts those that were checked. It is None for written rules, which count their own subtrees.

    The `violations` of no rule, which are values that could not be read, come first.
    """

    rules: pa.Table
    violations: pa.Table
    result: ResultData
    records: int | None
    notes: tuple[str, ...]
    skipped: Mapping[str, str]  # why each file that was left out could not be read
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

    @property
    def bad_values(self) -> int:
        return int(self.violations["rule"].null_count)

    @cached_property
    def failed(self) -> Ints:
        """The rows of `rules` that did not pass."""
        return np.flatnonzero(~to_numpy(self.rules["passed"]))

    def shares(self, places: Ints) -> list[str]:
        """The exceptions of some rows of `rules`, among their matches."""
        rules = self.rules.take(to_arrow(places))
        counts = (rules[name].to_pylist() for name in ("exceptions", "matches"))
        return [*map(share_text, *counts, unit_names(self.result, rules))]

    def lines(self, violations: pa.Table) -> pa.LargeStringArray:
        has_no_rule = to_numpy(violations["rule"].is_null())
        places = np.searchsorted(to_numpy(self.rules["rule"])[self.failed], to_numpy(violations["rule"]))
        has_found = to_numpy(pc.list_value_length(in_one_piece(violations["found"]))) > 0
        return formatted(
            *(violations["file"], ":", violations["line"], "  ", violations["path"], "  "),
            self._complaints.take(to_arrow(np.where(has_no_rule, len(self.failed), places))),
            violations["expected"].take(to_arrow(np.arange(len(violations)), ~has_no_rule))
            if has_no_rule.any()
            else "",
            to_texts(["", "; found "]).take(to_arrow(has_found.view(np.int8))),
            violations["found"],
            "\n",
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
