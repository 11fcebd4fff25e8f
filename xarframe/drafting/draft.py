"""Settles the records, joins and fields of a draft, and names them."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from xarframe.drafting.fields import Field, joined_fields, own_fields
from xarframe.drafting.joins import Join, find_joins
from xarframe.drafting.paths import relative_path
from xarframe.drafting.records import ENOUGH, Records, possible_records
from xarframe.drafting.selection import can_give_rules, select
from xarframe.errors import counted
from xarframe.reading.census import Census, Node

_MOST_TRIED = 12
_PLAIN_NAMES = {"id", "name", "code", "type", "value", "year", "month", "day", "percent", "ref", "note"}


@dataclass(frozen=True)
class Draft:
    """`fields` are all that were looked at, and `rivals` the other elements that could be the records."""

    records: Records
    fields: list[Field]
    rivals: list[Records]

    @cached_property
    def chosen(self) -> dict[str, Field]:
        """By name: the last step, with as many before it as it takes to be clear."""
        fields = [field for field in self.fields if not field.left_out]
        parts = [[*([self.variables[field.join][1:]] if field.join else []), *field.names] for field in fields]
        lengths = [1 + bool(field.join or _needs_context(field)) for field in fields]
        for _ in range(max(map(len, parts))):
            names = [".".join(own[-length:]) for own, length in zip(parts, lengths, strict=True)]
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
    def variables(self) -> dict[Join | None, str]:
        first = _variable(self.records.nodes[0]) if len(self.records.nodes) == 1 else "$record"
        names = _numbered([first, *(_variable(join.table) for join in self.joins)])
        return dict(zip([None, *self.joins], names, strict=True))

    def expression(self, field: Field) -> str:
        path = self.variables[field.join] + field.path
        return f"{path}/{field.kind.function}" if field.kind.function else path

    def condition(self, join: Join) -> str:
        near = self.variables[join.outer] + relative_path(join.start, join.near)
        return f"{near} = {self.variables[join]}{relative_path(join.table, join.far)}"


def make_draft(census: Census) -> Draft | str:
    """The draft, or why there is none."""
    possible = sorted(possible_records(census.top), key=lambda records: -_size(records))[:_MOST_TRIED]
    if not possible:
        return (
            "no element repeats, so there are no records to compare. "
            "If each document is one record, give several documents"
        )
    fields = {records: [*own_fields(records)] for records in possible}
    scores = {records: _score(records, select(own)) * _size(records) ** 0.2 for records, own in fields.items()}
    ranked = sorted(possible, key=lambda records: -scores[records])
    for records in ranked:
        joins = find_joins(census, records.nodes[0]) if len(records.nodes) == 1 else []
        own = fields[records] + [field for join in joins for field in joined_fields(records, join)]
        if can_give_rules(select(own)):
            return Draft(records, own, [other for other in ranked if other is not records and scores[other]])
    reasons = Counter(field.left_out or "usable" for field in fields[possible[0]])
    found = ", ".join(f"{reason}: {count}" for reason, count in reasons.items()) or "it holds no values"
    return (
        f"nothing is worth mining. A rule needs two values that come back in some records but not in all, and the "
        f"{counted(possible[0].count, 'element')} at {possible[0].path} have no such paths ({found})"
    )


def _needs_context(field: Field) -> bool:
    return not field.is_keyed and ("@" in field.path or field.names[-1].lower() in _PLAIN_NAMES)


def _size(records: Records) -> int:
    return sum(leaf.tally.count for node in records.nodes for inner in node.walk() for leaf in inner.leaves.values())


def _score(records: Records, fields: list[Field]) -> float:
    """Good records have much to say, and are many."""
    return sum(field.worth for field in fields) * math.log(records.count) * math.sqrt(min(1, records.count / ENOUGH))


def _variable(node: Node) -> str:
    """A `row` is better known by what it is a row of."""
    name = node.parent.name if node.parent and node.name.lower() in ("row", "record") else node.name
    name = re.sub(r"_x[0-9A-F]{4}_|[^A-Za-z0-9]+", "_", name.rpartition(":")[2]).strip("_").lower()
    return f"${name}" if name[:1].isalpha() else "$record"


def _numbered(names: list[str]) -> list[str]:
    found: list[str] = []
    for name in names:
        while name in found:
            name += f"_{len(found) + 1}"
        found.append(name)
    return found
