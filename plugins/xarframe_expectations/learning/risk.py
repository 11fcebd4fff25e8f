"""The false alarms that each candidate would raise in as many documents again, and the choice that follows."""

import heapq
from collections import Counter
from collections.abc import Sequence
from itertools import count

from xarframe_expectations.learning.candidates import Candidate, Kind

_FALSE_ALARMS, _FALSE_ALARMS_PER_RECORD = 0.25, 0.0012
_NEAR_MISS, _USUAL_NEAR_MISSES, _MANY_NEAR_MISSES = 0.05, 4, 14
_FEW_RECORDS = 300
_HARMONIC_3 = 1 + 1 / 2 + 1 / 3


def _class(candidate: Candidate) -> tuple[Kind, int, bool]:
    """Assertions are alike if they had about as many trials, and speak of attributes or do not."""
    return candidate.kind, candidate.units.bit_length() // 3, str(candidate.entry).startswith("@")


class Risk:
    """Documents are irregular if many assertions only just fail in them, or many fields have long `tails`.

    Then exceptions are rare cases rather than errors, and the assertions that held may have been lucky.

    If rates of failure are spread over all magnitudes, the assertions that failed k times are 1/k as many as the false
    alarms to come from those that never did. That is the estimate of Good and Turing, for k up to 3.
    """

    def __init__(
        self, candidates: Sequence[Candidate], misses: Sequence[Candidate], records: int, tails: int = 0
    ) -> None:
        near = sum(one.exceptions <= max(2, _NEAR_MISS * one.trials) for one in misses) + 2 * tails
        share = (near - _USUAL_NEAR_MISSES) / (_MANY_NEAR_MISSES - _USUAL_NEAR_MISSES)
        share = max(share, near / _USUAL_NEAR_MISSES * (1 - records / _FEW_RECORDS), 0)  # few records show few
        self.irregularity = min(share, 1)
        self.budget = max(_FALSE_ALARMS * (1 - self.irregularity / 2), _FALSE_ALARMS_PER_RECORD * records)
        self._tried = Counter(_class(one) for one in (*candidates, *misses) if one.exceptions <= 3)
        self._rarely_failed = Counter(_class(one) for one in (*candidates, *misses) if 1 <= one.exceptions <= 3)

    def innocence(self, candidate: Candidate) -> float:
        """The chance that one of its exceptions is no error."""
        own = candidate.kind.innocence
        return own + (1 - own) * self.irregularity

    def of(self, candidate: Candidate) -> float:
        kind, record = candidate.kind, candidate.path.record
        few = kind.doubt * min(10 / max(candidate.units, 1), 3) ** 1.5
        luck = kind.doubt / 4
        if kind in (Kind.REQUIRED, Kind.SINGLE):  # only of these are the near misses known
            like = _class(candidate)
            luck = (self._rarely_failed[like] / _HARMONIC_3 + 5 * luck) / (self._tried[like] + 5)
        risk: float = (
            few + self.irregularity * luck + candidate.novelty + candidate.exceptions * self.innocence(candidate)
        )
        # What stands once in a document, around the records, fails whole deliveries.
        is_header = not record.repeats and bool(record.parent and record.parent.parent) and kind is not Kind.CLOSED
        is_header |= record.is_container and kind is not Kind.CLOSED
        return risk * (max(self.budget / _FALSE_ALARMS, 1) if is_header else 1)

    def choose(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Loosen or drop the riskiest until all together stay within the budget."""
        chosen, ties = dict(enumerate(candidates)), count()
        heap = [(-self.of(one), next(ties), place) for place, one in chosen.items()]
        heapq.heapify(heap)
        total = -sum(risk for risk, _, _ in heap)
        while heap and total > self.budget:
            risk, _, place = heapq.heappop(heap)
            total += risk
            if looser := chosen.pop(place).looser:
                chosen[place] = looser
                total += self.of(looser)
                heapq.heappush(heap, (-self.of(looser), next(ties), place))
        return [chosen[place] for place in sorted(chosen)]
