"""A contract as YAML for people, with the evidence in comments."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from xarframe.plugin import counted, printable
from xarframe_expectations.learning.outline import Line, Outline
from xarframe_expectations.survey import Survey

_WIDTH, _COMMENT_COLUMN, _MOST_PLACES = 110, 72, 3


def contract_text(outline: Outline, survey: Survey, places: Mapping[int, Sequence[str]], remarks: Sequence[str]) -> str:
    """`places` has, by rule, where the history breaks it."""
    rows = [f"# {row}" for remark in remarks for row in textwrap.wrap(printable(remark), _WIDTH)]
    if settings := {key: value for key, value in outline.settings.items() if value}:
        rows.append(yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=math.inf).rstrip())
    rows.append("expect:")
    for number, (group, lines) in enumerate(outline.groups.items()):
        rows += [""] * bool(number) + [f"  {_yaml(outline.heading(group))}:"]
        for line in lines:
            *first, last = _entry(outline.placed(group, line))
            rows += [*first, f"{last:<{_COMMENT_COLUMN}}  # {printable(_evidence(line, survey, places))}"]
    return "\n".join(rows) + "\n"


def _entry(entry: Any) -> Iterator[str]:
    keys = [*entry] if isinstance(entry, dict) else []
    if keys == ["has"] and len(entry["has"]) > _WIDTH - 30:
        names = f'has: "{entry["has"]}"'
        indents = {"initial_indent": "    - ", "subsequent_indent": " " * 8}
        yield from textwrap.wrap(names, _WIDTH - 15, **indents, break_long_words=False, break_on_hyphens=False)  # type: ignore[arg-type]
    elif len(keys) == 1 or "then" in keys or "as" in keys:
        yield from (f"    {' ' if n else '-'} {_yaml(key)}: {_yaml(entry[key])}" for n, key in enumerate(keys))
    else:
        yield f"    - {_yaml(entry)}"


def _yaml(value: Any) -> str:
    """On one line. A text has quotes only where it needs them."""
    if isinstance(value, str):
        return yaml.safe_dump([value], allow_unicode=True, width=math.inf)[2:].rstrip("\n")
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf).rstrip()


def _evidence(line: Line, survey: Survey, places: Mapping[int, Sequence[str]]) -> str:
    matches = max(survey.verdicts[rule].matches for rule in line.rules)
    exceptions = sum(survey.verdicts[rule].exceptions for rule in line.rules)
    if not exceptions:
        return f"all {matches:,}"
    own = [*dict.fromkeys(place for rule in line.rules for place in places.get(rule.number, ()))]
    where = ", ".join(own[:_MOST_PLACES] + ["..."] * (len(own) > _MOST_PLACES))
    return f"{matches:,}, with {counted(exceptions, 'exception')}: {where}"
