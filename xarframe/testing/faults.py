"""How the kit says what is wrong."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from xarframe.api.classes import Result
from xarframe.errors import PluginError, XarframeError

Row = dict[str, Any]


class ConformanceError(AssertionError):
    """A plugin failed a check. The message says on what input, and what is expected."""


@contextmanager
def allowing_refusal(case: str) -> Iterator[None]:
    """An error that tells the user what to mend is a fine answer to odd input. A crash is not."""
    try:
        yield
    except PluginError as error:
        raise ConformanceError(f"{case}, {error}") from error.__cause__
    except XarframeError:
        pass


def rows_of(result: Result) -> Iterator[tuple[str, Row]]:
    for table in ("rules", "itemsets"):
        yield from ((table, row) for row in result.tables[table].to_pylist())


def named(row: Row) -> str:
    """A rule or an itemset, for a message."""
    if "items" in row:
        return f"the itemset {{{', '.join(row['items'])}}}"
    return f"the rule {{{', '.join(row['antecedent'])}}} => {{{', '.join(row['consequent'])}}}"


def difference(first: Result, second: Result) -> str:
    """One way in which two results differ, or an empty text."""
    if found := difference_in_rows(first, second):
        return found
    for name in {**first.tables, **second.tables}:
        if name not in first.tables or name not in second.tables or not first.tables[name].equals(second.tables[name]):
            same_rows = name in ("rules", "itemsets")
            return f"the table {name} has its rows in another order" if same_rows else f"the table {name} differs"
    return "" if first.notes == second.notes else f"the notes are {first.notes} and then {second.notes}"


def difference_in_rows(first: Result, second: Result) -> str:
    """A rule or an itemset that two results do not share, in whatever order, or an empty text."""
    ours, theirs = (Counter(_as_text(row) for _, row in rows_of(result)) for result in (first, second))
    for odd, which in ((ours - theirs, "first"), (theirs - ours, "second")):
        for row in odd:
            return f"only the {which} result has {row}"
    return ""


def _as_text(row: Row) -> str:
    """Sums of floats may differ in their last digits with the order of their terms."""
    values = {
        name: float(f"{value:.9g}") if isinstance(value, float) and math.isfinite(value) else value
        for name, value in row.items()
        if name not in ("items", "antecedent", "consequent")
    }
    return f"{named(row)} with {values}"
