"""Which children an element must have, may have only once, and may have at all."""

import difflib
import math
from collections.abc import Iterator

import numpy as np

from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.sample import Path
from xarframe_expectations.rules.structure import TEXT

_LEAST_UNITS = 8
_ONE_RARE_CHILD = 0.8


def structure(path: Path, policy: Policy) -> Iterator[Candidate]:
    """Also those with too many exceptions, which tell how irregular the documents are."""
    rows = path.is_filled & path.is_whole
    trials, units = int(rows.sum()), path.units(rows)
    for child in path.children if units >= _LEAST_UNITS and path.parent else ():
        filled = np.bincount(child.parents[child.is_filled], minlength=len(path))
        times = max(int(np.median(filled[rows])), 1)  # as a line always has two ends
        times = times if (filled[rows] != times).sum() <= policy.allowed(Kind.SINGLE, trials) < units - 50 else 1
        missing, absent = int((filled[rows] < times).sum()), int((child.counts[rows] == 0).sum())
        yield Candidate(Kind.REQUIRED, path, child.name, trials, units, missing, times=times)
        if absent <= policy.allowed(Kind.REQUIRED, trials) < missing:  # it is there, but may be empty
            yield Candidate(Kind.CONDITION, path, f"exists({child.name})", trials, units, absent, uses=[child])
        if not child.is_attribute and (holders := rows & (child.counts > 0)).any():
            repeated = int((child.counts[rows] > times).sum())
            yield Candidate(
                Kind.SINGLE, path, child.name, int(holders.sum()), path.units(holders), repeated, times=times
            )
    kinds = [child for child in path.children if child.repeats]
    if path.is_container and units < _LEAST_UNITS and len(kinds) == 1 and kinds[0].counts.all():
        yield Candidate(Kind.REQUIRED, path, kinds[0].name, trials, len(kinds[0]))  # or nothing would be checked
    if path.children and path.parent and units >= _LEAST_UNITS and not path.has_elements.any():
        yield Candidate(Kind.REQUIRED, path, TEXT, trials, units, int((path.codes[rows] < 0).sum()))
    is_prose = len(path.texts) and path.has_elements.any() and (path.codes >= 0).mean() > 0.5
    if path.children and path.parent and not is_prose:
        yield _closed(path, policy)


def strays(path: Path, policy: Policy) -> list[Path]:
    """The rare children that are misspellings: each is like a usual one, and stands where that is missing.

    An audit doubts any that is very rare.
    """
    found = []
    for child in (child for child in path.children if len(child) <= policy.allowed(Kind.CLOSED, len(path))):
        usual = [one for one in path.children if one.counts.astype(bool).mean() > 0.95]
        names = [one.name.lower() for one in usual if not one.counts[child.parents].any()]
        is_odd = policy.is_audit and len(child) <= len(path) / 500
        found += [child] * (is_odd or bool(difflib.get_close_matches(child.name.lower(), names, 1, 0.7)))
    return found


def _closed(path: Path, policy: Policy) -> Candidate:
    """Rare children foretell unseen ones. But one rare child is usual, and is no sign of more."""
    wrong = strays(path, policy)
    known = [child for child in path.children if child not in wrong]
    spread = [child.units(np.arange(len(child))) for child in known]
    units = max(path.units(path.is_filled), *spread)
    novelty = max(0, sum(math.exp(-count / 2) for count in spread) - _ONE_RARE_CHILD * (units >= 100))
    return Candidate(Kind.CLOSED, path, None, len(path), units, sum(map(len, wrong)), novelty, uses=known)
