"""Tells when one field only restates another, so that rules between the two would be no news."""

from collections import Counter

from xarframe.profiling.draft.association import (
    basket_leverage,
    comparable,
    containment,
    fixes,
    follows,
    likeness,
)
from xarframe.profiling.draft.fields import CandidateField
from xarframe.profiling.draft.records import ENOUGH, FEW

# The least scores, from 0 by chance to 1 always, at which two fields say the same.
_DETERMINES = 0.97  # a value of one fixes the value of the other
_TWINS = 0.85  # their values come together
_TWIN_SETS = 0.6  # the same, if both have several values in a record
_NAMESAKES = 0.3  # the same, if they are named alike
_REPEATS = 0.7  # the values of one are among those of the other
_MANY_VALUES = 100
_SUMS = {"amount", "total", "sum"}


def redundant(new: CandidateField, old: CandidateField) -> CandidateField | None:
    """Which of two fields to drop, if one follows from the other, as a country does from a city."""
    if new.lookup and new.lookup is old.lookup:
        return None  # which of these is best depends on the other fields
    one, other = comparable(new, old)
    if (one.known & other.known).sum() < ENOUGH:
        return None
    if loser := _repeating(new, old) or (_describing(new, old) if one is not new else None):
        return loser
    loser = _restating(one, other)
    return loser and (new if loser is one else old)


def _repeating(new: CandidateField, old: CandidateField) -> CandidateField | None:
    """The field whose values the other has too, in the same records."""
    for part, whole in ((new, old), (old, new)):
        is_telling = part.names[-1] == whole.names[-1] or (len(part.counts) > FEW and part.is_multiple)
        if is_telling and part.kind.name != "number" and containment(part, whole) >= _REPEATS:
            return part
    return None


def _describing(one: CandidateField, other: CandidateField) -> CandidateField | None:
    """Of two fields in a row, the one that only describes the things that the other names, if those go together."""
    fine, coarse = sorted((one, other), key=lambda field: -len(field.counts))
    is_better = fine.readability >= coarse.readability and basket_leverage(fine) > 0.8 * basket_leverage(coarse)
    return coarse if is_better and fixes(fine.by_row, coarse.by_row) >= _DETERMINES else None


def _restating(new: CandidateField, old: CandidateField) -> CandidateField | None:
    is_namesake = new.short_name == old.short_name or {new.last_word, old.last_word} <= _SUMS
    if is_namesake and likeness(new, old) >= _NAMESAKES:
        return new
    are_numbers = new.kind.name == old.kind.name == "number"
    if are_numbers or new.is_multiple or old.is_multiple:
        # Bins never agree fully, and among many values some always fit by chance, so look for twins.
        are_sets = new.is_multiple and old.is_multiple
        return new if likeness(new, old) >= (_TWIN_SETS if are_sets else _TWINS) else None
    sparse, full = sorted((new, old), key=lambda field: field.coverage)
    if sparse.coverage < 0.8 * full.coverage:
        only_says_which_have_it = len(full.shares) <= 5 and sparse.coverage > 0.2 and len(sparse.counts) > 1
        return new if only_says_which_have_it and not full.is_keyed and _lies_within(sparse, full) else None
    new_decides, old_decides = (follows(one, other) >= _DETERMINES for one, other in ((new, old), (old, new)))
    if new_decides == old_decides:
        return new if new_decides else None
    fine, coarse = (new, old) if new_decides else (old, new)
    if not (fine.join or coarse.join) and fine.names[:-1] != coarse.names[:-1]:
        return None  # between different subtrees, that is a finding
    if coarse.kind.name == "number" or coarse.is_time:
        return fine if fine.kind.name == "code" or fine.last_word == "id" else None
    return (
        fine if fine.worth < coarse.worth or fine.tally.distinct > _MANY_VALUES >= coarse.tally.distinct > 2 else coarse
    )


def _lies_within(sparse: CandidateField, full: CandidateField) -> bool:
    """Whether a field is only there for one value of the other."""
    beside = Counter(
        value for cell, sparse_cell in zip(full.cells, sparse.cells, strict=True) if sparse_cell for value in cell or ()
    )
    is_one = max(beside.values(), default=0) >= _DETERMINES * beside.total()
    return is_one and beside.total() >= ENOUGH and follows(sparse, full) >= _DETERMINES
