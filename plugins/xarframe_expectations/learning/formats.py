"""Regular expressions for values that are built alike, such as `INV-2024-0017`."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xarframe.plugin import to_arrow
from xarframe_expectations.learning.candidates import Candidate, Kind, Policy
from xarframe_expectations.learning.codes import is_personal
from xarframe_expectations.learning.fields import Values, literal

_READY = (r"[^@ ]+@[^@ ]+\.[^@ ]+", r"https?://[^ ]+")
_RUNS, _MIXED_RUNS = re.compile(r"[A-Za-z]+|[0-9]+|."), re.compile(r"[A-Za-z0-9]+|.")
_CLASSES = (r"\d", "[A-Z]", "[a-z]", "[A-Za-z]", "[0-9a-f]", "[0-9A-F]", "[0-9A-Z]", "[0-9a-z]", "[0-9A-Za-z]")
_MOST_VALUES, _MOST_SHAPES, _LONGEST, _ENOUGH = 1500, 3, 60, 10


class _Run(NamedTuple):
    """What stands at one place of the values that have one shape, with the weight of each value."""

    texts: Sequence[str]
    weights: Sequence[float]
    slack: float  # the weight that errors may have

    def usual(self, facts: Sequence[object]) -> object | None:
        """The fact about its texts that all but errors share."""
        totals = Counter[object]()
        for fact, weight in zip(facts, self.weights, strict=True):
            totals[fact] += weight  # type: ignore[assignment]
        fact, weight = totals.most_common(1)[0]
        return fact if sum(self.weights) - weight <= self.slack + 1e-6 else None


def format_of(values: Values, policy: Policy) -> Candidate | None:
    allowed = policy.allowed(Kind.FORMAT, values.total)
    patterns = [next(filter(values.mostly, _READY), "")]
    if not patterns[0]:
        # The commonest values stand for themselves, and a regular choice of the others for the rest.
        order = np.argsort(-values.counts, kind="stable")
        step = len(order) // _MOST_VALUES + 1
        chosen = np.concatenate([order[:50], np.sort(order[50:])[::step]])
        weights = (values.counts[chosen] * np.where(np.arange(len(chosen)) < 50, 1, step)).tolist()
        texts = values.texts.take(to_arrow(chosen)).to_pylist()
        if np.average(list(map(len, texts)), weights=weights) > _LONGEST:
            return None
        slack = max(allowed, 2 * step) if allowed else 0
        patterns = [_pattern(values, _Run(texts, weights, slack), runs, policy) for runs in (_RUNS, _MIXED_RUNS)]
    for pattern in filter(None, patterns):
        if (exceptions := values.others(pattern)) <= allowed:
            # Where values repeat, a new one is rare, and only a new one can have a new format.
            distinct, once = len(values.texts), int((values.counts == 1).sum())
            units = min(values.units, int(distinct * (values.units / (once + 1)) ** 0.5))
            test = f"matches(., {literal(f'^{pattern}$')})"
            return Candidate(Kind.FORMAT, values.path, test, values.total, units, exceptions)
    return None


def _pattern(values: Values, whole: _Run, runs: re.Pattern[str], policy: Policy) -> str:
    shapes: dict[tuple[str, ...], list[tuple[list[str], float]]] = {}
    for text, weight in zip(whole.texts, whole.weights, strict=True):
        parts = runs.findall(text[: 2 * _LONGEST])
        shape = tuple(part if not _is_run(part) else "9" if part.isdigit() and runs is _RUNS else "a" for part in parts)
        shapes.setdefault(shape, []).append((parts, weight))
    least = max(_ENOUGH, whole.slack / 2)
    usual = [own for own in shapes.values() if sum(weight for _, weight in own) >= least]
    if not 0 < len(usual) <= _MOST_SHAPES:
        return ""
    alternatives = []
    for own in usual:
        weights = [weight for _, weight in own]
        slack = whole.slack * sum(weights) / sum(whole.weights)
        columns = [_Run(texts, weights, slack) for texts in zip(*(parts for parts, _ in own), strict=True)]
        alternatives.append(_alternative(values, columns, len(usual) > 1, policy))
    if not all(alternatives):
        return ""
    return alternatives[0] if len(usual) == 1 else f"({'|'.join(sorted(alternatives))})"


def _alternative(values: Values, columns: Sequence[_Run], is_one_of_several: bool, policy: Policy) -> str:
    """Nothing for words, whose lengths say nothing."""
    is_varied, parts, has_digits, has_words = len(columns[0].texts) >= _ENOUGH, [], False, False
    keeps_words = policy.is_audit or not (is_personal(values) or values.is_like_a_date)
    for place, run in enumerate(columns):
        if not _is_run(run.texts[0]):
            if not (run.texts[0].isascii() and run.texts[0].isprintable()):
                return ""
            parts.append(re.sub(r"[.\\+*?()\[\]{}|^$]", r"\\\g<0>", run.texts[0]))
            continue
        word = str(run.usual(run.texts) or "")
        is_prefix, is_marker = is_varied and not place, is_one_of_several and len(columns) == 1
        if word.isalpha() and ((is_prefix and not values.is_like_a_date) or (keeps_words and (is_varied or is_marker))):
            parts.append(word)
            continue
        class_ = next(one for one in _CLASSES if _fits(run, re.compile(f"{one}+")))
        length = run.usual(list(map(len, run.texts)))
        has_digits |= class_ not in _CLASSES[1:4]
        has_words |= class_ != r"\d" and length is None
        parts.append(class_ + (_digit_count(run, length) if class_ == r"\d" else _count(length)))
    is_mixed = any("0-9" in part for part in parts)
    is_prose = any(run.texts[0] == " " for run in columns)
    if (has_words and (is_prose or is_one_of_several or is_mixed or not has_digits)) or not (
        has_digits or is_varied or is_one_of_several
    ):
        return ""
    return "".join(parts)


def _is_run(part: str) -> bool:
    return part.isascii() and part.isalnum()


def _fits(run: _Run, pattern: re.Pattern[str]) -> bool:
    return run.usual([bool(pattern.fullmatch(text)) for text in run.texts]) is True


def _count(length: object) -> str:
    return "+" if length is None else "" if length == 1 else f"{{{length}}}"


def _digit_count(run: _Run, length: object) -> str:
    """A number that counts up may soon need another digit."""
    if not isinstance(length, int) or length > 18:
        return _count(length)
    numbers = np.array([int(text) for text in run.texts if len(text) == length and text.isdigit()])
    is_padded = any(text[0] == "0" for text in run.texts) and length > 1
    if not is_padded and length <= 2:
        return "+"
    later = numbers[50:] if len(numbers) > 100 else numbers
    is_counter = (np.diff(later) >= 0).mean() > 0.7 if len(later) > 1 else False
    is_dense = sum(run.weights) > 0.3 * (np.ptp(numbers) + 1) and len({*run.texts}) > 0.9 * len(run.texts)
    may_overflow = (is_counter or is_dense) and numbers.max() + (10 if is_padded else 100) * np.ptp(
        numbers
    ) >= 10**length
    return f"{{{length},}}" if may_overflow and length > 2 else _count(length)
