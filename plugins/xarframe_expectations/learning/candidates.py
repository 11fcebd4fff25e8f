"""What may go into a contract, with its evidence; and how many exceptions can be errors."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from xarframe_expectations.learning.sample import Path


class Prior(NamedTuple):
    """`doubt` is the false alarms to expect from an assertion that held in ten records, in ten more.

    `innocence` is the chance that an exception in tidy documents is no error. `errors` is their largest share.
    """

    name: str
    doubt: float
    innocence: float
    errors: float


class Kind(Prior, Enum):
    REQUIRED = Prior("required", 0.1, 0.15, 0)
    SINGLE = Prior("single", 0.05, 0.15, 0)
    CLOSED = Prior("closed", 0.2, 0.05, 0)
    TYPE = Prior("type", 0.01, 0.02, 0.02)
    DIGITS = Prior("digits", 0.15, 0.04, 0.02)  # that they are numbers, where they may as well be codes
    FORMAT = Prior("format", 0.4, 0.15, 0)
    CODES = Prior("codes", 0.4, 0.15, 0)
    SIGN = Prior("sign", 0.15, 0.15, 0)
    RANGE = Prior("range", 0.4, 0.03, 0.01)
    KEY = Prior("key", 0.1, 0.03, 0.02)
    REFERENCE = Prior("reference", 0.03, 0.02, 0.03)
    DEPENDENCY = Prior("dependency", 0.4, 0.04, 0.02)
    CONDITION = Prior("condition", 0.6, 0.2, 0)
    SUM = Prior("sum", 0.015, 0.02, 0.03)
    EQUATION = Prior("equation", 0.3, 0.03, 0.03)
    ORDER = Prior("order", 0.15, 0.04, 0.01)


STRUCTURE = (Kind.REQUIRED, Kind.SINGLE, Kind.CLOSED)


@dataclass(eq=False)
class Candidate:
    """An `entry` for the nodes on a `path`. That of a `has` is the child that it speaks of.

    It was tried on so many `trials`, in so many independent `units`. `novelty` is the false alarms that its evidence
    foretells for as many documents again. `looser` takes its place if it is too risky.
    """

    kind: Kind
    path: Path
    entry: Any
    trials: int
    units: int
    exceptions: int = 0
    novelty: float = 0
    looser: "Candidate | None" = None
    uses: list[Path] = field(default_factory=list)
    times: int = 1  # how often a child must or may occur
    is_weak: bool = False  # for an audit: a dependency among copies of one record, which often disagree


class Policy(NamedTuple):
    """An audit takes more for errors than a contract does, since it only ranks them. The more so, the more `noise`.

    That is the share of misspelt values in a usual field.
    """

    is_audit: bool = False
    noise: float = 0

    def allowed(self, kind: Kind, trials: int) -> int:
        """The most exceptions that are taken for errors. Where rare cases are usual, that is only a handful."""
        share = kind.errors
        if self.is_audit and kind not in (Kind.CLOSED, Kind.RANGE, Kind.SIGN):
            share = max(2.5 * share if share > 0.01 else 0.01, 4 * self.noise * (kind is not Kind.CONDITION))
        handful = min(trials // (60 if kind.errors else 120), 3 + trials // 2000)
        return max(handful, int(trials * share))
