"""The words and numbers that all formats for people share: the headline, the query, labels and cells."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from xarframe.columns.decimals import number_text
from xarframe.errors import counted
from xarframe.result.result import ResultData

HEADINGS = {"antecedent": "if", "consequent": "then"}
_TIME_UNITS = (("d", 86_400, 2), ("h", 3_600, 1.5), ("min", 60, 1.5))  # each from so many of it


def headline(result: ResultData) -> str:
    sizes = [
        counted(len(result.tables[name]), name.removesuffix("s"))
        for name in dict.fromkeys(["rules", "itemsets", result.main_table])
        if len(result.tables[name]) or name == result.main_table
    ]
    records = "" if result.records is None else f" in {counted(result.records, 'record')}"
    return f"{result.miner}: {' and '.join(sizes)}{records}"


def names_subtrees(result: ResultData) -> bool:
    """Whether the labels of a rule must hold in one row of several variables, so that each needs its variable."""
    return result.scope == "row" and len(result.variables) > 1 and result.records is not None


def shown_labels(result: ResultData) -> dict[str, str]:
    """How to show each label on its own: after its variable, where a rule speaks of several subtrees."""
    labels, variables = (result.labels[column].to_pylist() for column in ("label", "variable"))
    is_named = names_subtrees(result)
    return {
        label: f"{variable}: {label}" if is_named and variable else label
        for label, variable in zip(labels, variables, strict=True)
    }


def query_lines(result: ResultData) -> Iterator[str]:
    """The variables that the conditions of a rule speak of, and how they are joined."""
    if names_subtrees(result):
        yield ""
        for index, variable in enumerate(result.variables):
            binding = f"{variable['name']} {'in' if variable['name'].startswith('$') else 'by'} {variable['path']}"
            yield f"{'some' if index else 'each'} {binding}" + (f" with {variable['join']}" if variable["join"] else "")


def share_text(part: int, whole: int, unit: str | None) -> str:
    """Says what was counted: `20 of 100 $line`."""
    return f"{part:,} of {f'{whole:,} {unit}' if unit else counted(whole, 'record')}"


def is_share(result: ResultData, column: str) -> bool:
    return column in ("support", "confidence", *result.presentation.shares)


def cell_text(result: ResultData, column: str, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", True: "yes", False: "no"}[value]
    if column == "p_value" and value == 0:
        return "<1e-300"  # too small for a float
    if isinstance(value, float):
        if column in result.presentation.durations:
            return duration_text(value)
        if is_share(result, column):
            return percent_text(value)
        return f"{value:,.2f}" if abs(value) >= 1 or not value else f"{value:#.3g}"
    if isinstance(value, int | Decimal):
        return f"{Decimal(number_text(Decimal(value))):,f}"
    if isinstance(value, list) and value and isinstance(value[0], list):
        return steps_text(value)
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def steps_text(steps: Iterable[Sequence[object] | None]) -> str:
    """A list of lists is a sequence: `a → (b, c)`."""
    return " → ".join(
        str(step[0]) if step and len(step) == 1 else f"({', '.join(map(str, step or ()))})" for step in steps
    )


def duration_text(seconds: float) -> str:
    unit, size = next(((unit, size) for unit, size, least in _TIME_UNITS if abs(seconds) >= size * least), ("s", 1))
    amount = seconds / size
    return f"{amount:,.0f} {unit}" if abs(amount) >= 10 else f"{amount:.2g} {unit}"


def percent_text(share: float) -> str:
    """Never 0% or 100% unless it is exactly that."""
    if 0.9995 <= share < 1:
        return ">99.9%"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
