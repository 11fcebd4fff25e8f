"""The result in the terminal: a sentence for each rule, or a line for each sequence."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from xarframe.plugin import Result, counted, duration_text, percent_text, to_numpy
from xarframe_sequences.patterns.condition import sequence_text

_ROWS = 20
_LONGEST_SEQUENCE = 400


def draw(result: Result, rows: int | None) -> Iterator[str]:
    table, most = result.table(), rows or _ROWS
    is_of_rules = result.main_table == "rules"
    telling = len(table) - (int(np.count_nonzero(to_numpy(table["redundant"]))) if is_of_rules else 0)
    shown = table.slice(0, most if rows or len(table) <= most else min(most, telling or most)).to_pylist()
    if not shown:
        return
    yield ""
    lines = (_sentence(rule, _noun(result)) for rule in shown) if is_of_rules else _sequences(result, shown, bool(rows))
    yield from (f"{number:>{len(str(len(shown)))}}  {line}" for number, line in enumerate(lines, 1))
    if more := len(table) - len(shown):
        redundant = min(more, len(table) - telling)
        others = f", of which {redundant:,} follow from others or hold by chance" * bool(redundant)
        yield f"... and {more:,} more{others}. --rows N shows more; -o FILE saves all."


def _noun(result: Result) -> str:
    """The records are cases if their variable is `$case`."""
    name = re.fullmatch(r"\$?([a-z]{3,}[^\Wsxyzh\d_])", result.variables[0]["name"])
    return name[1] if name else "record"


def _sentence(rule: dict[str, Any], noun: str) -> str:
    share = f"{rule['count']:,} of {counted(rule['antecedent_count'], noun)} ({percent_text(rule['confidence'])})"
    if rule.get("median_wait") is None:
        return f"{rule['consequent'][0]} in {share}"
    waits = f"median wait {duration_text(rule['median_wait'])}, 90% within {duration_text(rule['p90_wait'])}"
    return f"{rule['consequent'][0]} in {share}; {waits}"


def _sequences(result: Result, rows: list[dict[str, Any]], is_whole: bool) -> Iterator[str]:
    counts = [counted(row["count"], _noun(result)) for row in rows]
    for row, count in zip(rows, counts, strict=True):
        text = sequence_text(row["steps"], result.options["fields"])
        if len(text) > _LONGEST_SEQUENCE and not is_whole:
            text = f"{text[:_LONGEST_SEQUENCE]} ... ({counted(len(row['steps']), 'step')}, which --rows N shows)"
        yield f"{count:>{max(map(len, counts))}}  {percent_text(row['support']):>6}  {text}"
