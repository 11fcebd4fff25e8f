"""A rule as one assertion about named tests, which the rules of a pattern share."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from xarframe.plugin.exporting import Variable, exclusions
from xarframe_queries.refusals import InexpressibleError, part_of
from xarframe_queries.rules import ExportedRules, Rule, Test, Wanted
from xarframe_queries.schematron.focus import unused
from xarframe_queries.schematron.keys import Keys, levels, whole_path
from xarframe_queries.schematron.paths import alternatives
from xarframe_queries.schematron.subtrees import has_later_version, meets
from xarframe_queries.schematron.xpath import all_of, any_of, having, negated

_RECORD = "$is-record"


class Assertions:
    """For rules that count the subtrees of `first`, which are records unless it `is_unit`.

    `lets` has what their tests mention, in order. No value stands in an assertion itself, where lxml would take its
    braces for an expression.
    """

    def __init__(self, rules: ExportedRules, keys: Keys, first: Variable, are_written: bool, is_unit: bool) -> None:
        self._rules, self._keys = rules, keys
        self._first = first
        self._wanted = partial(rules.subtrees, first) if is_unit else rules.records
        self._group_by = None if are_written or is_unit else rules.query.group_by
        self._focus = replace(keys.at(first), record=None if self._group_by else first.name)
        self._names: dict[tuple[str, ...], str] = {}
        self.context = _context(first, keys)
        self.lets: dict[str, str] = {}
        is_record = keys.is_one_of(first)
        self.lets[_RECORD[1:]] = f"boolean({is_record if are_written else self._is_kept(is_record)})"
        is_missing = having("/*", negated(self._focus.variables[first.name].everywhere))
        self._focus.assume(is_missing, f"has no {first.path.text}", is_sure=False)

    def test(self, rule: Rule) -> str:
        if self._rules.is_written(rule):
            applies, holds = map(self._answered, (rule.antecedent, rule.antecedent + rule.consequent))
            return any_of(negated(applies), holds)
        left, right = ([self._rules.tests[label] for label in side] for side in (rule.antecedent, rule.consequent))
        if self._rules.result.scope == "row":
            right += left
        return any_of(negated(all_of(_RECORD, self._holding(left))), self._holding(right))

    def _is_kept(self, is_subtree: str) -> str:
        is_kept = meets(self._wanted(), self._focus, self._keys)
        if latest_by := self._rules.query.latest_by:
            with part_of("`latest by`"):
                if self._focus.record != latest_by.variable.name:
                    raise InexpressibleError(latest_by.expr, "It needs rules that count the first variable, ungrouped.")
                is_kept = all_of(is_kept, negated(has_later_version(latest_by, self._focus, self._keys)))
        if self._group_by:  # a group stands where its first subtree does
            with part_of("`group by`"):
                self.lets["group"] = having(self._keys.group(self._group_by, self._focus), is_kept)
            is_kept = "generate-id() = generate-id($group)"
        return all_of(is_subtree, is_kept, *(self._in_one_row([test]) for test in self._rules.required))

    def _answered(self, patterns: tuple[str, ...]) -> str:
        if patterns not in self._names:
            absences = [negated(self._answered(denied)) for denied in exclusions(patterns)]
            self._let(patterns, all_of(meets(self._rules.answers(patterns), self._focus, self._keys), *absences))
        return self._names[patterns]

    def _holding(self, tests: Sequence[Test]) -> str:
        """What the record's own subtree has, it has in every row."""
        first = None if self._group_by else self._first
        is_by_row = self._rules.result.scope == "row"
        in_row = [test for test in tests if is_by_row and not test.is_negated and test.field.request.variable != first]
        rows = [*([test] for test in tests if test not in in_row), *([in_row] if in_row else [])]
        return all_of(*map(self._named, rows))

    def _named(self, tests: list[Test]) -> str:
        labels = tuple(sorted(test.label for test in tests))
        if labels not in self._names:
            test = self._in_one_row(tests)
            self._let(labels, negated(test) if tests[0].is_negated else test)
        return self._names[labels]

    def _let(self, labels: tuple[str, ...], test: str) -> None:
        name = unused("-".join(["has", *re.findall("[A-Za-z0-9]+", " ".join(labels))])[:60], self.lets)
        self.lets[name], self._names[labels] = f"{_RECORD} and {test}", f"${name}"

    def _in_one_row(self, tests: list[Test]) -> str:
        test = meets(_beyond_where(self._wanted(tests)), self._focus, self._keys)
        return having("$group", test) if self._group_by else test


def _context(first: Variable, keys: Keys) -> str:
    """All elements as deep as the records, if that is known: libxslt is slow to match a pattern with predicates."""
    for steps in alternatives(whole_path(first)):
        moves = [step for step in steps if step.axis != "self"]
        if not moves or moves[-1].axis == "attribute" or moves[-1].name.endswith(")"):
            raise InexpressibleError(first.path, "The subtrees that a rule counts must be elements.")
    depths = levels(first)
    return keys.every(first) if None in depths else " | ".join("/*" * depth for depth in depths if depth)


def _beyond_where(record: Wanted) -> Wanted:
    """Without what every record is known to meet."""
    return Wanted(replace(record.node, conditions=()), record.tests, tuple(filter(_has_tests, record.below)))


def _has_tests(wanted: Wanted) -> bool:
    return bool(wanted.tests) or any(map(_has_tests, wanted.below))
