"""Writes a draft as a spec in YAML, with its reasons as comments."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from xarframe.errors import counted, printable
from xarframe.profiling.draft.draft import Draft
from xarframe.profiling.draft.fields import BINS, CandidateField
from xarframe.profiling.draft.joins import Join
from xarframe.profiling.draft.rows import Rows
from xarframe.profiling.draft.selection import RESTATES

JOINED = "joined"

_MOST_LISTED = 6


def spec_data(draft: Draft, namespaces: Mapping[str, str]) -> dict[str, Any]:
    """The query: all of a spec but its sources and miners."""
    record = draft.variables[None]
    paths = {record: draft.records.path} | {draft.variables[rows]: record + rows.path for rows in _nested(draft)}
    paths |= {draft.variables[join]: join.origin + join.table.path for join in draft.joins}
    query = {
        "for": paths,
        "where": [*map(draft.condition, draft.joins), *(subset.condition(record) for subset in draft.subsets)],
        "return": {name: _field_data(draft, field) for name, field in draft.chosen.items()},
    }
    text = str(query)
    used = {prefix: uri for prefix, uri in namespaces.items() if re.search(rf"[/@\[( ]{re.escape(prefix)}:", text)}
    return {key: value for key, value in {"namespaces": used, **query}.items() if value}


def spec_lines(draft: Draft, spec: Mapping[str, Any]) -> Iterator[str]:
    reasons = {
        "for": [
            _why_records(draft),
            *(f"{counted(rows.node.count, 'element')}, within which fields go together" for rows in _nested(draft)),
            *(counted(join.table.count, "element") for join in draft.joins),
        ],
        "where": [*map(_why_join, draft.joins), *(subset.why for subset in draft.subsets)],
        "return": [_why_field(field) for field in draft.chosen.values()],
    }
    for key, section in spec.items():
        if key not in reasons:
            yield from _yaml({key: section}).splitlines()
            continue
        yield f"{key}:"
        entries = [[entry] for entry in section] if key == "where" else [{name: section[name]} for name in section]
        for entry, reason in zip(entries, reasons[key], strict=True):
            yield f"  # {printable(reason)}"
            yield from (f"  {line}" for line in _yaml(entry).splitlines())
        if key == "return":
            yield from (f"  # {printable(line)}" for line in _left_out(draft))


def choices(draft: Draft) -> list[str]:
    """The reasons in short, for a run that shows no spec."""
    fields = (f"{name} ({field.kind.why})" if field.kind.why else name for name, field in draft.chosen.items())
    # That one field follows from another may be just what the user wants to know.
    twins = [f"{field.short_name} {field.left_out}" for field in draft.fields if field.left_out.startswith(RESTATES)]
    return [
        f"{draft.records.path} gives {_why_records(draft)}",
        *(f"{JOINED} {draft.condition(join)}: {_why_join(join)}" for join in draft.joins),
        *(f"kept only {subset.condition(draft.variables[None])}: {subset.why}" for subset in draft.subsets),
        f"the fields are {', '.join(fields)}" + (f". Left out: {_listed(twins, 3)}" if twins else ""),
    ]


def _nested(draft: Draft) -> list[Rows]:
    return [rows for rows in draft.rows if not rows.join]


def _field_data(draft: Draft, field: CandidateField) -> str | dict[str, Any]:
    kind = field.kind
    keys = {"split": list(kind.split), "exclude": list(kind.exclude), "bins": BINS if kind.name == "number" else 0}
    given = {key: value for key, value in (keys | {"learn_cuts": kind.name == "number"}).items() if value}
    return {"value": draft.expression(field), **given} if given else draft.expression(field)


def _why_records(draft: Draft) -> str:
    rivals = _listed([f"{records.path} ({records.count:,})" for records in draft.rivals], 3)
    reason = f"{counted(draft.records.count, 'record')}: the repeating element with the most to mine"
    return f"{reason}, ahead of {rivals}" if rivals else reason


def _why_join(join: Join) -> str:
    return f"{join.overlap:.0%} of the referring values are found among the keys"


def _why_field(field: CandidateField) -> str:
    what = field.kind.why or counted(field.tally.distinct, "value")
    return f"{what}, in {field.coverage:.0%} of the sampled records"


def _left_out(draft: Draft) -> Iterator[str]:
    paths = defaultdict(list)
    for field in draft.fields:
        if field.left_out and field.join in draft.variables:
            paths[field.left_out].append(draft.variables[field.join] + field.path)
    for reason, left_out in paths.items():
        yield f"Left out, {reason}: {_listed(left_out, _MOST_LISTED)}"


def _listed(texts: Sequence[str], most: int) -> str:
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


class _Dumper(yaml.SafeDumper):
    def represent_list(self, data: Any) -> yaml.SequenceNode:
        """Separators and excluded values fit on one line."""
        is_short = bool(self.object_keeper[1:]) and sum(map(len, map(str, data))) < 80
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=is_short)


_Dumper.add_representer(list, _Dumper.represent_list)


def _yaml(data: object) -> str:
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=sys.maxsize, allow_unicode=True)
    is_plain = all(map(str.isprintable, text.split("\n")))
    return text if is_plain else yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=sys.maxsize)
