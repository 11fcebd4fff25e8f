"""What planning may choose from, and the sizes that it works with. No answer depends on them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple

from xarframe.parsing.pieces import Sizes

TASK_BYTES = 1 << 22


class Effort(NamedTuple):
    """How far to go for xml2arrow."""

    worthwhile_bytes: range = range(200_000, 200_000_000)
    sample_bytes: int = 300_000  # small documents are learnt many at a time
    extra_budget: int = 0  # for learning, beyond what the bytes seen so far pay for


@dataclass(frozen=True)
class Strategy:
    """Tests set one to hold the ways of reading against each other."""

    fast_route: bool = True
    general_route: bool = True  # without it, what the fast route cannot read is an error
    stitching: bool = True  # without it, what an expression reads beyond its record is held whole
    xml2arrow: bool = True
    effort: Effort = field(default_factory=Effort)
    sizes: Sizes = field(default_factory=Sizes)
    task_bytes: int = TASK_BYTES

    @staticmethod
    def current() -> "Strategy":
        return _in_force.get(Strategy())

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """For the plans that this thread makes meanwhile."""
        before = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(before)


_in_force: ContextVar[Strategy] = ContextVar("strategy")
