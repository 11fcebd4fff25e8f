"""Holds the candidates against all the documents, as `check` would, and loosens those that fail there."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from xarframe.plugin.nodes import NodeReader
from xarframe_expectations.learning.candidates import STRUCTURE, Candidate, Kind, Policy
from xarframe_expectations.learning.outline import Line, Outline
from xarframe_expectations.learning.sample import Path
from xarframe_expectations.rules.base import Verdict
from xarframe_expectations.rules.structure import MISSING, REPEATED, UNKNOWN
from xarframe_expectations.survey import Survey

Chooser = Callable[[Sequence[Candidate]], list[Candidate]]


def verified(
    top: Path,
    candidates: Sequence[Candidate],
    choose: Chooser,
    settings: Mapping[str, Any],
    policy: Policy,
    reader: NodeReader,
) -> tuple[Outline, Survey]:
    """Each round only loosens, so there is a last one. Mostly that is the first."""
    unsampled, chosen = defaultdict[Path, set[str]](set), choose(candidates)
    while True:
        outline = Outline(top, chosen, settings, {path: names for path, names in unsampled.items() if names})
        reader.read_as(outline.spec())
        survey, known = Survey.of(outline.rules, reader), sum(map(len, unsampled.values()))
        for line in outline.lines:
            for place, one in enumerate(line.candidates):
                verdict = survey.verdicts[line.rules[place if len(line.rules) > 1 else 0]]
                _recount(one, line, verdict, unsampled[line.path])
        is_too_closed = bool(outline.settings.get("closed") and survey.verdicts[outline.rules[-1]].exceptions)
        settings = {**settings, "closed": False} if is_too_closed else settings
        is_sound = (
            one if one.is_weak or one.exceptions <= policy.allowed(one.kind, one.trials) else one.looser
            for one in chosen
        )
        again = choose([one for one in is_sound if one])
        if again == chosen and not is_too_closed and known == sum(map(len, unsampled.values())):
            return outline, survey
        chosen = again


def _recount(candidate: Candidate, line: Line, verdict: Verdict, unsampled: set[str]) -> None:
    kind, sampled = candidate.kind, {child.name.rpartition(":")[2] for child in line.path.children}
    if kind is Kind.CLOSED:
        names = {name for own, name in verdict.kinds if own == UNKNOWN and name.rpartition(":")[2] not in sampled}
        candidate.novelty += 0.5 * len(names - unsampled)
        unsampled |= names
    elif kind in STRUCTURE:
        candidate.exceptions = verdict.kinds[MISSING if kind is Kind.REQUIRED else REPEATED, candidate.entry]
    else:
        # What the sample had no sign of is more likely a rare case than an error.
        is_surprise = kind in (Kind.CODES, Kind.FORMAT, Kind.RANGE) and verdict.exceptions > candidate.exceptions
        is_repeated = any(count > 2 for count in verdict.kinds.values())
        candidate.novelty += 1e9 * (is_surprise and is_repeated and not candidate.exceptions)
        candidate.exceptions = verdict.exceptions
    candidate.trials = max(candidate.trials, verdict.matches)
