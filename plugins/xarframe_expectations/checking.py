"""`check` with a contract."""

from collections.abc import Container, Iterator, Sequence
from fractions import Fraction

import numpy as np
import pyarrow as pa

from xarframe.plugin import InputError, Run, counted, offsets_of, to_arrow, to_texts
from xarframe.plugin.exporting import Expr
from xarframe.plugin.nodes import Check, NodeReader, Place, Sources, Spec, nearest
from xarframe_expectations.blame import Finding
from xarframe_expectations.contract import read_rules
from xarframe_expectations.rules.base import Rule
from xarframe_expectations.rules.keys import Reference
from xarframe_expectations.rules.structure import Has
from xarframe_expectations.survey import Survey

_MOST_NAMED = 5


def check_contract(spec: Spec, sources: Sources, tolerate: Fraction | None, run: Run) -> Check:
    rules = read_rules(spec)
    survey = Survey.of(rules, reader := NodeReader(sources, spec, run))
    mistakes, doubted = _unmatched(survey, run)
    verdicts = survey.verdicts
    failed = [
        rule
        for rule, verdict in verdicts.items()
        if verdict.exceptions > verdict.matches * (rule.scope.tolerated if tolerate is None else tolerate)
    ]
    mistaken = {number for mistake in mistakes for number in mistake.rules}
    flaws = [] if tolerate else _flaws(reader)
    found = [*flaws, *mistakes, *survey.findings(rule for rule in failed if rule.number not in mistaken)]
    broken = mistaken | {rule.number for rule in failed}
    unchecked = {rule.number for rule in rules if rule in doubted or not verdicts[rule].matches} - broken
    if not found and not any(verdicts[rule].matches for rule in [own for own in rules if own.selector.steps] or rules):
        hint = f"The documents have {', '.join(sorted(survey.paths, key=len)[:_MOST_NAMED])}."
        raise InputError("the contract applies to nothing in these documents", spec.places.at("expect"), hint)
    if idle := [rule for rule in rules if rule.number in unchecked and rule not in doubted]:
        names = ", ".join([*dict.fromkeys(rule.selector.text for rule in idle)][:_MOST_NAMED])
        run.note(f"{counted(len(idle), 'rule')} applied to nothing here, such as on {names}")
    where = f"{counted(len(rules) - len(unchecked), 'rule')} in {counted(len(reader.documents), 'document')}"
    if found:
        summary = f"failed: {counted(len(found) - len(flaws), 'violation')}, of {len(broken):,} of {where}"
        summary += f", and {len(flaws):,} of XML itself" * bool(flaws)
    else:
        exceptions = sum(verdict.exceptions for verdict in verdicts.values())
        summary = f"passed: {where}" + f", with {counted(exceptions, 'tolerated exception')}" * bool(exceptions)
    summary += f"; {len(unchecked):,} not checked" * bool(unchecked)
    files = [*reader.files, *[str(spec.file)] * bool(spec.file)]
    table = findings_table(found).drop_columns("score")
    return Check.of(table, rules_table(survey, broken, unchecked), summary, files, run.notes, reader.skipped)


def _flaws(reader: NodeReader) -> list[Finding]:
    """Other parsers refuse what was read past, so it breaks any contract."""
    found = []
    for repair in (repair for repair in reader.repairs if repair.is_malformed):
        reason = f"not well-formed XML: {repair.kind}" + f", {repair.count:,} times from here on" * (repair.count > 1)
        found.append(Finding([], repair.file, repair.line, "/", None, reason, None, 1))
    return found


def findings_table(found: Sequence[Finding]) -> pa.Table:
    def numbers(values: Sequence[float], dtype: type = np.int64) -> pa.Array:
        return to_arrow(np.array(values, dtype))

    first_rules = np.array([one.rules[0] if one.rules else 0 for one in found], np.int64)
    offsets = offsets_of(np.array([len(one.rules) for one in found], np.int64)).astype(np.int32)
    return pa.table(
        {
            "rule": to_arrow(first_rules, first_rules == 0),
            "file": to_texts([one.file for one in found]),
            "line": numbers([one.line for one in found]),
            **{name: to_texts([getattr(one, name) for one in found]) for name in ("path", "record", "reason")},
            "suggestion": to_texts([one.suggestion for one in found]),
            "score": numbers([round(one.score, 6) for one in found], np.float64),
            "rules": pa.ListArray.from_arrays(to_arrow(offsets), numbers([n for one in found for n in one.rules])),
        }
    )


def rules_table(survey: Survey, broken: Container[int], unchecked: Container[int] = ()) -> pa.Table:
    rules, verdicts = survey.rules, [*survey.verdicts.values()]
    passed = np.array([rule.number not in broken for rule in rules], bool)
    return pa.table(
        {
            "rule": to_arrow(np.array([rule.number for rule in rules], np.int64)),
            "statement": to_texts([rule.statement() for rule in rules]),
            "matches": to_arrow(np.array([verdict.matches for verdict in verdicts], np.int64)),
            "exceptions": to_arrow(np.array([verdict.exceptions for verdict in verdicts], np.int64)),
            "passed": to_arrow(passed, np.array([rule.number in unchecked for rule in rules], bool)),
        }
    )


def _unmatched(survey: Survey, run: Run) -> tuple[list[Finding], set[Rule]]:
    """The paths that must be mistakes, and the rules with other paths that match nothing.

    A path may match nothing if it ends in `?`, or if a `has` names what the documents lack.
    """
    contents = [rule for rule in survey.rules if isinstance(rule, Has)]
    declared = {f"{has.selector.text.rstrip('/')}/{child.name}" for has in contents for child in has.children}
    mistakes, doubted = dict[str, Finding](), set[Rule]()
    for rule in survey.rules:
        for path, steps, is_rooted in _paths_without_match(rule, survey):
            lacking = _first_lacking(steps if is_rooted else (*rule.selector.steps, *steps), survey.paths)
            parent, _, name = lacking.rpartition("/")
            if lacking in declared or _is_wanted_absent(path, rule):
                continue
            siblings = [own.rpartition("/")[2] for own in survey.paths if own.rpartition("/")[0] == parent]
            meant = nearest(name, siblings, 1, 0.7)
            meant = [path.text.replace(name, meant[0], 1)] if meant else []
            meant = meant or (nearest(path.text, survey.paths, 1, 0.75) if is_rooted else [])
            problem = f"{path.text} matches nothing." + f" Did you mean {''.join(meant)}?" * bool(meant)
            place = path.place or rule.scope.place or Place("contract")
            if is_rooted or meant:
                problem += " If it is optional, end its path with ?." if is_rooted else " Or name it in a `has`."
                finding = Finding([], place.file, place.line, rule.selector.text, None, problem, None, 1)
                mistakes.setdefault(lacking, finding).rules.append(rule.number)
            else:
                doubted.add(rule)
                run.warn(f"{place}: {problem}")
    return [*mistakes.values()], doubted


def _paths_without_match(rule: Rule, survey: Survey) -> Iterator[tuple[Expr, Sequence[Expr], bool]]:
    """Each with its steps, and whether it starts at the root."""
    if (rule.number, rule.selector.text) not in survey.matched:
        is_filtered = any(step.args for step in rule.selector.steps)
        if not rule.scope.may_be_absent and (not is_filtered or _first_lacking(rule.selector.steps, survey.paths)):
            yield rule.selector.path, rule.selector.steps, True
        return
    yield from ((path, steps, False) for path, steps in rule.paths if (rule.number, path.text) not in survey.matched)
    if isinstance(rule, Reference) and (rule.number, rule.target.selector.text) not in survey.matched:
        yield rule.target.selector.path, rule.target.selector.steps, True


def _first_lacking(steps: Sequence[Expr], paths: Container[str]) -> str:
    """The shortest start of a path that the documents do not have, without its predicates; or else nothing."""
    text = ""
    for step in (step for step in steps if step.axis != "self"):
        name = "/" * (step.axis not in ("child", "attribute")) + "@" * (step.axis == "attribute") + step.name
        text = text.rpartition("/")[0] if step.axis == "parent" else f"{text}/{name}"
        if text and text not in paths:
            return text
    return ""


def _is_wanted_absent(path: Expr, rule: Rule) -> bool:
    """As in `empty(error)` and `not(error)`."""
    for part in (part for expression in rule.expressions() for part in expression.expr.walk()):
        inner = part.args[0] if part.is_call("not") and part.args[0].is_call("exists") else part
        if part.is_call("not", "empty") and inner.args[0] == path:
            return True
    return False
