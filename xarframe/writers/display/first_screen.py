"""The result of a drafted spec for a newcomer: what a record is, a few findings as sentences, and what to run next."""

import re
import textwrap
from collections.abc import Iterator
from functools import partial

from xarframe.applying.highlights import Highlight, highlights
from xarframe.errors import counted
from xarframe.hookspecs import WriteOptions
from xarframe.result.result import ResultData

_MOST_FINDINGS = 6
_LONGEST_VALUE = 100
_BIN = re.compile(r"[(\[]([^,]+),([^,]+)\)")


def first_screen(result: ResultData, options: WriteOptions) -> Iterator[str]:
    assert result.dataset is not None
    wrapped = partial(_wrapped, width=options.width)
    found = highlights(result, result.dataset, _MOST_FINDINGS, options.run)
    yield from wrapped(_about_the_records(result))
    yield ""
    for text in [f"- {_sentence(result, one)}" for one in found] or [_why_none(result)]:
        yield from wrapped(text)
    yield from ["", "Next:"]
    for command, purpose in options.next_steps.items():
        line = f"  {command}  # {purpose}"
        yield from [line] if len(line) <= (options.width or len(line)) else [f"  # {purpose}", f"  {command}"]


def _about_the_records(result: ResultData) -> str:
    assert result.spec
    (variable, path), *later = result.spec["for"].items()
    tests = [test for test in result.spec.get("where", ()) if not any(f"= {name}" in test for name, _ in later)]
    where = f" where {' and '.join(test.replace(f'{variable}/', '') for test in tests)}" if tests else ""
    doubt = "" if result.options.get("significance") else ", too few to rule out chance"
    return f"A record is an element at {path}{where}. Mined {counted(result.records or 0, 'record')}{doubt}."


def _why_none(result: ResultData) -> str:
    if not len(result.rules):
        return "No values were found to go together."
    return "Nothing stands out: the rules are weak, or say only which fields are written together."


def _sentence(result: ResultData, found: Highlight) -> str:
    is_inner = found.unit not in (None, result.variables[0]["name"])
    things = f"{found.unit} elements".lstrip("$") if is_inner else "records"
    left, right = (
        " and ".join(_phrase(result, label, found.unit) for label in side)
        for side in (found.antecedent, found.consequent)
    )
    share = (
        f"all {found.both:,}" if found.both == found.cases else f"{found.both:,} ({_percent(found.both / found.cases)})"
    )
    among = f"those with any {' and '.join(found.among)}" if found.among else "all"
    return (
        f"Of the {found.cases:,} {things} with {left}, {share} have {right}, "
        f"against {_percent(found.usual)} of {among}. [rule {found.row + 1}]"
    )


def _phrase(result: ResultData, label: str, unit: str | None) -> str:
    (row,) = (row for row in result.labels.to_pylist() if row["label"] == label)
    assert result.dataset is not None
    name, value = row["field"], row["value"]
    if unit and row["variable"] != unit and row["variable"][1:] not in name.lower():
        name = f"{row['variable'][1:]}.{name}"
    if any(field.edges for field in result.dataset.fields if field.name == row["field"]):
        low, high = _BIN.findall(value)[0]
        if low == "-inf" or high == "inf":
            return f"{name} below {high}" if low == "-inf" else f"{name} of {low} or more"
        return f"{name} from {low} to below {high}"
    value = textwrap.shorten(value, _LONGEST_VALUE, placeholder="...") if " " in value else value
    return f'{name}="{value}"' if re.search("[ ,]", value) else f"{name}={value}"


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def _wrapped(text: str, width: int | None) -> list[str]:
    if not width:
        return [text]
    return textwrap.wrap(text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
