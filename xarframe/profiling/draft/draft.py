"""Settles the records, joins and fields of a draft, and names them."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from xarframe.errors import counted
from xarframe.profiling.census.model import Census, Node
from xarframe.profiling.draft.association import basket_leverage, row_leverage, row_mates, yields_findings
from xarframe.profiling.draft.fields import CandidateField, joined_fields, own_fields
from xarframe.profiling.draft.joins import Join, find_joins
from xarframe.profiling.draft.paths import relative_path
from xarframe.profiling.draft.records import ENOUGH, Records, inner_records, possible_records, size_of
from xarframe.profiling.draft.rows import Rows
from xarframe.profiling.draft.selection import can_give_rules, select, usable
from xarframe.profiling.draft.subsets import Subset, one_sort, without_headings

_MOST_TRIED = 12
_LEAST_LEVERAGE = 0.02
_MOST_RETRIED = 2
_MANY = 200


@dataclass(frozen=True)
class Draft:
    """`fields` are all that were looked at, and `rivals` the other elements that could be the records."""

    records: Records
    fields: list[CandidateField]
    rivals: list[Records]
    subsets: list[Subset]

    @cached_property
    def chosen(self) -> dict[str, CandidateField]:
        """By name: the last step, with as many before it as it takes to be clear."""
        fields = [field for field in self.fields if not field.left_out]
        parts = [[*([self.variables[field.join][1:]] if field.join else []), *field.names] for field in fields]
        lengths = [1 + self._needs_context(field) for field in fields]
        for _ in range(max(map(len, parts))):
            names = [".".join(part[-length:]) for part, length in zip(parts, lengths, strict=True)]
            lengths = [length + (names.count(name) > 1) for name, length in zip(names, lengths, strict=True)]
        for index, field in enumerate(fields):
            is_said = names[index].lower().endswith(field.kind.suffix)
            names[index] = names[index].replace("=", "_") + ("" if is_said else f".{field.kind.suffix}")
        return dict(zip(_numbered(names), fields, strict=True))

    @cached_property
    def joins(self) -> list[Join]:
        used = (field.join for field in self.fields if field.join and not field.left_out)
        return [*dict.fromkeys(step for join in used for step in join.chain())]

    @cached_property
    def rows(self) -> list[Rows]:
        """The repeated children and partners within which some fields go together."""
        return [*dict.fromkeys(one.rows for one, _ in self._row_mates if one.rows)]

    @cached_property
    def prefers_rows(self) -> bool:
        """Whether there is more to find within one row than between the rows of a record."""
        within = max((row_leverage(*pair) for pair in self._row_mates), default=0)
        between = (basket_leverage(field) for field in self.fields if field.rows and not field.left_out)
        return within > max([_LEAST_LEVERAGE, *between])

    @cached_property
    def _row_mates(self) -> list[tuple[CandidateField, CandidateField]]:
        return [*row_mates([field for field in self.fields if not field.left_out])]

    @cached_property
    def variables(self) -> dict[Join | Rows | None, str]:
        first = _variable(self.records.nodes[0]) if len(self.records.names) == 1 else "$record"
        nested = [rows for rows in self.rows if not rows.join]
        nodes = [*(rows.node for rows in nested), *(join.table for join in self.joins)]
        return dict(zip([None, *nested, *self.joins], _numbered([first, *map(_variable, nodes)]), strict=True))

    def expression(self, field: CandidateField) -> str:
        path = self.variables[field.join] + field.path if field.join else self._from_record(field.rows, field.path)
        kind = field.kind
        return f"{path}{kind.test}{'/' if kind.function else ''}{kind.function}{kind.guard}"

    def condition(self, join: Join) -> str:
        path = relative_path(join.start, join.near)
        rows = Rows.holding(self.records.nodes[0], join.far, join)
        near = self.variables[join.outer] + path if join.outer else self._from_record(rows, path)
        return f"{near} = {self.variables[join]}{relative_path(join.table, join.far)}"

    def _needs_context(self, field: CandidateField) -> bool:
        if self.prefers_rows and (field.join or field.rows in self.rows):
            return field.is_vague  # rules about rows name the variable anyway
        return bool(field.join) or field.is_vague or ("@" in field.path and not field.is_keyed)

    def _from_record(self, rows: Rows | None, path: str) -> str:
        if rows and rows in self.variables:
            return self.variables[rows] + path.removeprefix(rows.path)
        return self.variables[None] + path


def make_draft(census: Census) -> Draft | str:
    """The draft for the best records whose sample yields a finding, or why there is no draft."""
    possible = sorted(possible_records(census.top), key=lambda records: -_size(records))[:_MOST_TRIED]
    if not possible:
        return (
            "no element repeats, so there are no records to compare. "
            "If each document is one record, give several documents"
        )
    fields = {records: [*own_fields(records)] for records in possible}
    scores = {
        records: _score(records, select(candidates, is_final=False)) * _size(records) ** 0.2
        for records, candidates in fields.items()
    }
    ranked = sorted(possible, key=lambda records: -scores[records])
    fallback = None
    for tried, records in enumerate(_in_order_of_trial(ranked)):
        joined = _with_joined(census, records, fields.get(records) or [*own_fields(records)])
        if sort := one_sort(joined, [field for field in usable(joined) if not field.join]):
            joined = sort.narrowed(joined)
        if can_give_rules(chosen := select(joined)):
            rivals = [other for other in ranked if other != records and scores[other]]
            draft = Draft(records, joined, rivals, [subset for subset in (without_headings(joined), sort) if subset])
            if any(field.starts_late for field in chosen) or yields_findings(chosen):
                return draft
            fallback = fallback or draft
        if fallback and (tried >= _MOST_RETRIED or fallback.records.count < ENOUGH):
            break
    if fallback:
        return fallback
    reasons = Counter(field.left_out or "usable" for field in fields[possible[0]])
    found = ", ".join(f"{reason}: {count}" for reason, count in reasons.items()) or "it holds no values"
    return (
        f"nothing is worth mining. A rule needs two values that come back in some records but not in all, and the "
        f"{counted(possible[0].count, 'element')} at {possible[0].path} have no such paths ({found})"
    )


def _in_order_of_trial(ranked: list[Records]) -> list[Records]:
    """The best and what repeats inside it. That goes first if the best are too few to show anything but chance."""
    best, inner = ranked[0], sorted(inner_records(ranked[0]), key=_size)[-1:]
    are_folders = inner and best.count < ENOUGH and inner[0].count >= _MANY
    return [*dict.fromkeys([*(inner if are_folders else ()), best, *inner, *ranked])]


def _with_joined(census: Census, records: Records, unjoined: list[CandidateField]) -> list[CandidateField]:
    joins = find_joins(census, records.nodes[0]) if len(records.nodes) == 1 else []
    fields = unjoined + [field for join in joins for field in joined_fields(records, join)]
    lookups = {join.near: join for join in joins if not join.is_to_many and not join.near.tally.is_unique}
    for field in fields:
        field.lookup = field.lookup or (lookups.get(field.leaf) if field.leaf else None)
    return fields


def _size(records: Records) -> int:
    return sum(map(size_of, records.nodes))


def _score(records: Records, fields: list[CandidateField]) -> float:
    """Good records have much to say, and are many."""
    return sum(field.worth for field in fields) * math.log(records.count) * math.sqrt(min(1, records.count / ENOUGH))


def _variable(node: Node) -> str:
    """A `row` is better known by what it is a row of."""
    root, *below = node.lineage()
    is_told_by_root = len(below) == 1 and node.name.lower() in ("row", "record") and root.name.lower().endswith("s")
    name = root.name if is_told_by_root else node.name
    name = re.sub(r"_x[0-9A-F]{4}_|[^A-Za-z0-9]+", "_", name.rpartition(":")[2]).strip("_").lower()
    return f"${name}" if name[:1].isalpha() else "$record"


def _numbered(names: list[str]) -> list[str]:
    found: list[str] = []
    for name in names:
        while name in found:
            name += f"_{len(found) + 1}"
        found.append(name)
    return found
