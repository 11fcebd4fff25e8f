"""Chooses the fields worth mining, and notes for each of the others why not."""

from collections.abc import Sequence

import numpy as np

from xarframe.drafting.fields import Field
from xarframe.drafting.kinds import names_an_id
from xarframe.drafting.paths import name_parts
from xarframe.drafting.records import ENOUGH, FEW

MOST_FIELDS = 12

_LEAST_SPREAD = 0.03
_MOST_COMPARED = 60
_DETERMINES = 0.9
_TWINS = 0.6
_NAMESAKES = 0.3
_SUMS = {"amount", "total", "sum"}


def select(fields: Sequence[Field]) -> list[Field]:
    """The chosen fields, in the given order. Sets `left_out` on the others."""
    for field in fields:
        field.left_out = _flaw(field)
    ranked = sorted((field for field in fields if not field.left_out), key=lambda field: -round(field.worth, 2))
    kept: list[Field] = []
    for field in ranked[:_MOST_COMPARED]:
        if len(kept) <= MOST_FIELDS:
            _admit(field, kept)
    if len(kept) == 1 and len(ranked) > 1:  # that they go together is then all there is to find
        kept = ranked[:2]
    for field in ranked:
        field.left_out = "" if field in kept[:MOST_FIELDS] else field.left_out or "weaker than the chosen fields"
    return [field for field in fields if not field.left_out]


def can_give_rules(fields: Sequence[Field]) -> bool:
    return any(sum(len(cell or ()) for cell in row) > 1 for row in zip(*(field.cells for field in fields), strict=True))


def _flaw(field: Field) -> str:
    kind = field.kind.name
    if not field.cells:
        return "too rare"
    if names_an_id(field.names[-1]) and field.is_multiple and field.counts["1"] > 0.3 * sum(map(bool, field.cells)):
        return "a line number"
    if kind == "text":
        return "free text"
    if field.last_word in ("day", "hour", "minute", "second") and kind == "number":
        return "a small part of a date"
    if kind == "constant" and not (field.is_keyed and field.coverage < 0.9):
        return "constant"
    if kind == "number" and sum(field.counts.values()) > 1.7 * sum(map(bool, field.cells)):
        return "many numbers in each record"
    if field.spread >= _LEAST_SPREAD or _varies_later(field) or _forms_baskets(field):
        return ""
    if kind == "id":
        return "an id"
    if field.shares.max(initial=0) > 0.5:
        return "nearly constant"
    return "too rare" if field.coverage < 0.1 else "its values seldom repeat"


def _varies_later(field: Field) -> bool:
    """In a sorted document, the sample from its start may show only one of the values."""
    top = max(field.tally.common.values(), default=0) / field.tally.count
    return field.kind.name == "category" and len(field.counts) == 1 and field.coverage > 0.9 and 0.05 < top < 0.9


def _forms_baskets(field: Field) -> bool:
    """Values that are each rare may still go together, as authors do."""
    return field.is_multiple and not field.join and sum(count >= 4 for count in field.counts.values()) >= 5


def _admit(field: Field, kept: list[Field]) -> None:
    losers = {other: _redundant(field, other) for other in kept}
    winner = next((other for other, loser in losers.items() if loser is field), None)
    staying = [other for other, loser in losers.items() if loser is not other]
    field.left_out = f"restates {winner.names[-1]}" if winner else _crowding(field, staying)
    if not field.left_out:
        for other in kept:
            other.left_out = "" if other in staying else f"restates {field.names[-1]}"
        kept[:] = [*staying, field]


def _crowding(field: Field, kept: list[Field]) -> str:
    """Rules between two dates, or inside a joined table, would say little about the records."""
    if field.is_time and any(other.is_time for other in kept):
        return "one date is enough"
    if field.join and field.join.far.tally.is_unique and any(other.join is field.join for other in kept):
        return "one field of a joined table is enough"
    return ""


def _redundant(new: Field, old: Field) -> Field | None:
    """Which of two fields to drop, if one follows from the other, as a country does from a city."""
    if (new.known & old.known).sum() < (FEW if _is_looked_up(new, old) or _is_looked_up(old, new) else ENOUGH):
        return None
    is_namesake = new.names[-1] == old.names[-1] or {new.last_word, old.last_word} <= _SUMS
    if is_namesake and _likeness(new, old) >= _NAMESAKES:
        return new
    are_numbers = new.kind.name == old.kind.name == "number"
    if are_numbers or ((new.is_multiple or old.is_multiple) and not (new.join and old.join)):
        # Bins never agree fully, and among many values some always fit by chance, so look for twins.
        return new if _likeness(new, old) >= _TWINS else None
    sparse, full = sorted((new, old), key=lambda field: field.coverage)
    if sparse.coverage < 0.8 * full.coverage:
        only_says_which_have_it = len(full.shares) <= 5 and _follows(sparse, full) >= _DETERMINES
        return full if only_says_which_have_it and sparse.coverage > 0.2 and not full.is_keyed else None
    new_decides, old_decides = (_follows(one, other) >= _DETERMINES for one, other in ((new, old), (old, new)))
    if new_decides == old_decides:
        return new if new_decides else None
    fine, coarse = (new, old) if new_decides else (old, new)
    if not (fine.join or coarse.join) and fine.names[:-1] != coarse.names[:-1]:
        return None  # between different subtrees, that is a finding
    if coarse.kind.name == "number" or coarse.is_time:
        return fine if fine.kind.name == "code" or fine.last_word == "id" else None
    return fine if fine.worth < coarse.worth else coarse


def _is_looked_up(field: Field, reference: Field) -> bool:
    return field.join is not None and reference.names[-1] == name_parts(field.join.near)[-1]


def _likeness(one: Field, other: Field) -> float:
    return min(_follows(one, other, mutually=True), _follows(other, one, mutually=True))


def _follows(one: Field, other: Field, mutually: bool = False) -> float:
    """How surely a value of one field brings a value of the other: 0 by chance, 1 always."""
    known = one.known & other.known
    own, theirs = one.matrix[known], other.matrix[known]
    theirs = theirs[:, theirs.mean(0) < 0.9]
    counts, shares = own.sum(0), theirs.mean(0)
    weights = counts * (counts >= 3) * (counts < 0.9 * len(own))
    if not weights.sum() or not len(shares):
        return 0
    together = own.T @ theirs
    totals = np.maximum(counts[:, None], theirs.sum(0)) if mutually else counts[:, None]
    return float(np.average(((together / np.maximum(totals, 1) - shares) / (1 - shares)).max(1), weights=weights))
