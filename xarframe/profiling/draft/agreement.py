"""Whether one column of values follows from another."""

from collections import Counter
from collections.abc import Hashable, Sequence


def agreement(causes: Sequence[Hashable], effects: Sequence[Hashable], least_share: float) -> float:
    """How surely a cause that comes back has the same effect again: 0 by chance, 1 always.

    It is 0 too if less than `least_share` of the causes come back, since those say little about the others.
    """
    pairs, counts = Counter(zip(causes, effects, strict=True)), Counter(causes)
    again = sum(count * (count - 1) / (counts[cause] - 1) for (cause, _), count in pairs.items() if count > 1)
    total = sum(count for count in counts.values() if count > 1)
    chance = sum(count**2 for count in Counter(effects).values()) / max(len(effects), 1) ** 2
    return (again / total - chance) / (1 - chance) if total > least_share * len(causes) and chance < 1 else 0
