"""Stops the reading of some pieces before it passes the memory limit.

What is selected can be far larger than the XML: a path such as `$a//b` or `$a/following-sibling::b` reaches the same
nodes from many others. Whatever reads adds its estimates here as it goes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from xarframe.errors import LimitError
from xarframe.runtime.run import Run

BYTES_PER_NODE, BYTES_PER_CHARACTER = 50, 6  # with the copies on the way to a column
BYTES_PER_TAG = 300  # in elementpath's tree

_USUAL_LIMIT = 1_000_000_000
_ADVICE = (
    "Paths with //, .., ancestor:: or siblings, and values of nested elements, can read the same nodes again and "
    "again. Narrow them, as in $a/b or following-sibling::b[1]."
)


class OverspentError(LimitError):
    """The query is at fault, so this is no reason to skip a document."""


@dataclass
class _Budget:
    run: Run
    purpose: str
    spent: float = 0


_budget: ContextVar[_Budget | None] = ContextVar("budget", default=None)


@contextmanager
def limited(run: Run, document: str) -> Iterator[None]:
    """Within this, the thread has its share of the run's memory."""
    before = _budget.set(_Budget(run, f"{document}: what the query has selected so far"))
    try:
        yield
    finally:
        _budget.reset(before)


def spend(size: float) -> None:
    if budget := _budget.get():
        budget.spent += size
        try:
            budget.run.check_memory(budget.spent * budget.run.jobs, budget.purpose, _ADVICE)
        except LimitError as error:
            raise OverspentError(*error.args) from None


@contextmanager
def provisionally() -> Iterator[None]:
    """What is spent within this is given back, as it is freed or will be counted again."""
    budget = _budget.get()
    before = budget.spent if budget else 0
    try:
        yield
    finally:
        if budget:
            budget.spent = before


def negligible(count: int) -> int:
    """A size that need not be counted, even if it is taken `count` times."""
    budget = _budget.get()
    return ((budget and budget.run.limits.memory) or _USUAL_LIMIT) // (count + 1)
