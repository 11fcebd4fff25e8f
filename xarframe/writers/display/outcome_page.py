"""The outcome of a check as one HTML page, with no script and nothing to load."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import IO

import numpy as np

from xarframe.errors import printable
from xarframe.hookspecs import WriteOptions
from xarframe.writers.display.outcome import Outcome

_MOST_ROWS = 5_000
_VERDICTS = {False: "failed", None: "not checked", True: "passed"}
_HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 90rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; border-left: .4rem solid #2a9d55; padding-left: .7rem }
h1.bad { border-color: #d9453d }
h2 { font-size: 1.1rem; margin-top: 2rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid #8884 }
td { overflow-wrap: break-word; max-width: 45rem }
td:nth-child(2) { font: 13px/1.7 ui-monospace, monospace }
</style>
"""


def write_page(outcome: Outcome, stream: IO[bytes], _options: WriteOptions) -> None:
    title, shown = _text(outcome.summary()), outcome.violations.slice(0, _MOST_ROWS)
    parts = [_HEAD, f"<title>{title}</title>", f'<h1 class="{"bad" if len(shown) else "good"}">{title}</h1>']
    parts += [f"<p>{_text(note)}</p>" for note in outcome.notes]
    found = zip(shown.to_pylist(), outcome.reasons(shown).to_pylist() if len(shown) else (), strict=True)
    rows = ((f"{row['file']}:{row['line']}", row["path"], reason, row["rule"] or "") for row, reason in found)
    parts += _table(outcome.noun.capitalize(), ("Where", "Node", "Why", "Rule"), rows, len(outcome.violations))
    verdicts, numbers = outcome.rules["passed"].to_pylist(), outcome.rules["rule"].to_pylist()
    places = np.argsort([list(_VERDICTS).index(verdict) for verdict in verdicts], kind="stable")[:_MOST_ROWS]
    rules = zip(places.tolist(), outcome.statements(places), outcome.shares(places), strict=True)
    rows = ((numbers[place], statement, share, _VERDICTS[verdicts[place]]) for place, statement, share in rules)
    parts += _table("Rules", ("#", "Rule", "Exceptions", "Verdict"), rows, len(verdicts))
    stream.write("\n".join([*parts, "</html>\n"]).encode())


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]], total: int) -> list[str]:
    head = f"<h2>{title}</h2>\n<table><tr>{''.join(f'<th>{heading}</th>' for heading in headings)}</tr>"
    body = (f"<tr>{''.join(f'<td>{_text(cell)}</td>' for cell in row)}</tr>" for row in rows)
    more = f"<p>... and {total - _MOST_ROWS:,} more. --format json has them all.</p>" * (total > _MOST_ROWS)
    return [head, *body, f"</table>{more}"] if total else []


def _text(cell: object) -> str:
    return escape(printable(str(cell)))
