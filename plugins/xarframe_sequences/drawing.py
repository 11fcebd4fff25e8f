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
    doubts = {(False, False): "These could be chance:", (False, True): "These follow from others, or hold by chance:"}
    standings = [(row.get("significant", True), row.get("redundant", False)) for row in shown]
    for place, line in enumerate(lines):
        if standings[place] in doubts and standings[place] not in standings[place - 1 : place]:
            yield doubts[standings[place]]
        yield f"{place + 1:>{len(str(len(shown)))}}  {line}"
    if more := len(table) - len(shown):
        redundant = min(more, len(table) - telling)
        others = f", of which {redundant:,} follow from others or hold by chance" * bool(redundant)
        varied = "" if is_of_rules or not _has_threshold(result) else "; --set top=20 picks some that differ"
        yield f"... and {more:,} more{others}. --rows N shows more; -o FILE saves all{varied}."


def _has_threshold(result: Result) -> bool:
    return "top" not in result.options and bool({"min_count", "min_support"} & result.options.keys())


def _noun(result: Result) -> str:
    """The records are cases if their variable is `$case`."""
    name = re.fullmatch(r"\$([a-z]{3,}[^\Wsxyzh\d_])", result.variables[0]["name"])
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
