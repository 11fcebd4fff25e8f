"""What only a miner knows about how its results are best shown."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Presentation:
    """`shares` are columns to show in per cent, and `hidden` those of the rules that the terminal leaves to files.

    `is_circular` gets a rule's sides, and whether all records with the consequent have the antecedent. It says whether
    the rule holds by its very form, so that it gives way to others.
    """

    shares: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    is_circular: Callable[[frozenset[str], frozenset[str], bool], bool] | None = None
