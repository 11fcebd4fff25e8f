"""Makes one finding of all the violations that one fault explains, and puts it down to the likeliest node."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from xarframe.plugin.nodes import Batch, NodePath
from xarframe_expectations.rules.base import Rule, Violation, local_name, shown, values_at
from xarframe_expectations.rules.keys import Key
from xarframe_expectations.rules.structure import Has

_LONGEST_KEY = 60


class Finding(NamedTuple):
    """`rules` are all that the fault breaks. `reason` is that of the first."""

    rules: list[int]
    file: str
    line: int
    path: str
    record: str | None
    reason: str
    suggestion: str | None
    score: float


def findings(
    batch: Batch, violations: Sequence[Violation], rules: Sequence[Rule], trust: Mapping[int, float]
) -> list[Finding]:
    """In document order. `trust` has, by rule, how likely a violation is to be an error, if not surely."""
    table, records, found = batch.table, _Records(batch, rules), []
    for (node, _), own in sorted(_faults(batch, violations, rules).items()):
        first, *_ = own = sorted(own, key=lambda one: (one.suspects[0] != node, -one.confidence))
        is_about_it = [one for one in own if one.suspects[0] == node]
        doubt = math.prod(1 - trust.get(one.rule.number, 1) * one.confidence for one in is_about_it or own[:1])
        found.append(
            Finding(
                [*dict.fromkeys(one.rule.number for one in own)],
                table.files[table.documents_of(np.array([node], np.int32))[0]],
                table.line(node),
                table.address(node) + f"/{first.absent}" * bool(first.absent and first.suspects[0] == node),
                records.around(node),
                f"{first.rule.scope.message}: " * bool(first.rule.scope.message) + first.reason,
                next((one.suggestion for one in is_about_it if one.suggestion is not None), None),
                1 - doubt,
            )
        )
    return found


def _faults(
    batch: Batch, violations: Sequence[Violation], rules: Sequence[Rule]
) -> dict[tuple[int, str], list[Violation]]:
    """The violations by the node at fault, and by what it lacks."""
    table, faults = batch.table, defaultdict[tuple[int, str], list[Violation]](list)
    misplaced: dict[tuple[int, str], tuple[int, str]] = {}  # by the name of such a child, and each node around it
    for one in (one for one in violations if one.child):
        (parent, name), node = one.child or (0, ""), one.suspects[0]
        is_empty = parent == node and isinstance(one.rule, Has) and (node, "") in faults
        faults[fault := (node, name if parent == node and not is_empty else "")].append(one)
        misplaced[parent, name] = fault
        while (parent := int(table.parents[parent])) >= 0:
            misplaced.setdefault((parent, name), fault)
    doubtful = []
    for one in sorted((one for one in violations if not one.child), key=lambda one: len(one.suspects)):
        names = one.rule.names or {local_name(table.path(one.context).written)}
        known = [misplaced[one.context, name] for name in sorted(names) if (one.context, name) in misplaced]
        known += [(node, "") for node in one.suspects[bool(one.absent) :] if (node, "") in faults]
        if known or len(one.suspects) == 1:
            faults[known[0] if known else (one.suspects[0], one.absent)].append(one)
        else:
            doubtful.append(one)
    for fault, own in _likeliest(batch, doubtful, rules):
        faults[fault] += own
    return faults


def _likeliest(
    batch: Batch, violations: Sequence[Violation], rules: Sequence[Rule]
) -> list[tuple[tuple[int, str], list[Violation]]]:
    """A node is likelier at fault the more violations it would explain, and the fewer rules speak for it."""
    involved, table = defaultdict[tuple[int, str], list[int]](list), batch.table
    for index, one in enumerate(violations):
        for place, node in enumerate(one.suspects):
            involved[node, "" if place else one.absent].append(index)
    witnesses = defaultdict[NodePath, set[Rule]](set)
    for rule in (rule for rule in rules if rule.vouches and violations):
        for start in table.paths_among(batch.select(rule.selector)):
            for path in (path for _, steps in rule.paths for path in start.reach(steps)[1]):
                witnesses[path].add(rule)

    def rank(fault: tuple[int, str]) -> tuple[float, int, int]:
        own = [violations[index] for index in involved[fault]]
        vouching = 0 if fault[1] else len(witnesses[table.path(fault[0])] - {one.rule for one in own})
        return vouching - len(own), -len(own), min(one.suspects.index(fault[0]) for one in own)

    found, is_explained = [], [False] * len(violations)
    for fault in sorted(involved, key=rank):
        if left := [index for index in involved[fault] if not is_explained[index]]:
            found.append((fault, [violations[index] for index in left]))
            for index in left:
                is_explained[index] = True
    return found


class _Records:
    """Names a record by its own key."""

    def __init__(self, batch: Batch, rules: Sequence[Rule]) -> None:
        self._batch = batch
        self._keys = [rule for rule in rules if isinstance(rule, Key) and rule.within != "parent"]

    def around(self, node: int) -> str | None:
        """The outermost that has a key."""
        batch, name = self._batch, None
        while node >= 0:
            for key in self._keys:
                nodes = batch.select(key.selector)
                if (row := int(nodes.searchsorted(np.int32(node)))) < len(nodes) and nodes[row] == node:
                    values = [value for field in key.fields for value in values_at(batch, field, row)]
                    if values and sum(map(len, values)) <= _LONGEST_KEY:
                        name = f"{batch.table.path(node).written} {shown(*values)}"
                        break
            node = int(batch.table.parents[node])
        return name
