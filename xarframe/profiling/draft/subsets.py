"""Narrows the records, where some of the elements are not like the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from xarframe.profiling.draft.fields import CandidateField
from xarframe.profiling.draft.paths import Facet, literal

_FEWEST_OWN_FIELDS = 3
_FEWEST_RECORDS = 100
_MOST_SORTS = 8


@dataclass(frozen=True)
class Subset:
    """The records in which `field` has `value`, or all the others."""

    field: CandidateField
    value: str
    why: str
    is_negated: bool = False

    def condition(self, variable: str) -> str:
        test = f"{variable}{self.field.path} = {literal(self.value)}"
        return f"not({test})" if self.is_negated else test

    def narrowed(self, fields: Sequence[CandidateField]) -> list[CandidateField]:
        """The fields, with the other records taken out of their samples."""
        inside = [self.value in (cell or ()) for cell in self.field.cells]
        return [
            replace(field, cells=[cell if is_in else None for cell, is_in in zip(field.cells, inside, strict=False)])
            for field in fields
            if field is not self.field
        ]


def without_headings(fields: Sequence[CandidateField]) -> Subset | None:
    for field in fields:
        if isinstance(field.leaf, Facet) and field.leaf.is_heading:
            return Subset(field, field.leaf.title, "the first row names the columns", is_negated=True)
    return None


def one_sort(fields: Sequence[CandidateField], chosen: Sequence[CandidateField]) -> Subset | None:
    """The sort of record that alone has many of the chosen fields. Among all, any two of those would seem linked."""
    best, most = None, max(_FEWEST_OWN_FIELDS, len(chosen) / 4) - 0.5
    for field in filter(_could_name_sorts, fields):
        for value, count in field.counts.items():
            if count >= _FEWEST_RECORDS and 0.2 <= count / field.known.sum() <= 0.8:
                dependent = [other.names[-1] for other in chosen if _belongs(other, field, value)]
                if len(dependent) > most:
                    best, most = Subset(field, value, f"only these records have {', '.join(dependent)}"), len(dependent)
    return best


def _could_name_sorts(field: CandidateField) -> bool:
    is_plain = not (field.join or field.kind.function or field.rows) and field.kind.name == "category"
    return is_plain and field.tally.distinct <= _MOST_SORTS and field.coverage > 0.95


def _belongs(field: CandidateField, sorts: CandidateField, value: str) -> bool:
    holders = [value in sort for cell, sort in zip(field.cells, sorts.cells, strict=False) if cell and sort]
    return sum(holders) >= max(0.98 * len(holders), sorts.counts[value] / 2)
