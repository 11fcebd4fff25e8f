"""The HTML report: one file that holds the result, the page that shows it, and the chart library."""

import base64
import hashlib
import html
import importlib.util
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import IO, Any

import orjson

from xarframe.errors import InputError, LimitError, printable
from xarframe.hookspecs import WriteOptions, Writer
from xarframe.result.result import ResultData
from xarframe.writers.display.wording import headline
from xarframe.writers.report.content import explained_rules, report_content

_SCRIPTS = (
    "wording",
    "elements",
    "branches",
    "columns",
    "listing",
    "charts",
    "plot",
    "bars",
    "graph",
    "tree",
    "layers",
    "flow",
    "groups",
    "rule",
    "main",
)
_LONGEST_CONTENT = 500_000_000  # Chromium has no string longer than 2 ** 29


def write_html(result: ResultData, stream: IO[bytes], options: WriteOptions) -> None:
    library = _chart_library()
    script = "\n".join(['"use strict";', *(_page_file(f"{name}.js") for name in _SCRIPTS)])
    page = Template(_page_file("report.html")).substitute(
        policy=_policy(library, script),
        title=html.escape(printable(headline(result))),
        style=_page_file("report.css"),
        content=_content_text(report_content(result, options.evidence)),
        library=library,
        script=script,
    )
    stream.write(page.encode())


def _page_file(name: str) -> str:
    return (files(__name__) / "page" / name).read_text("utf-8")


def _chart_library() -> str:
    """The plotly.js that comes with the package plotly, which need not be imported for that."""
    spec = importlib.util.find_spec("plotly")
    if not spec or not spec.origin:
        raise InputError("the HTML report needs the package plotly", hint="Install it: pip install plotly")
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8")


def _policy(*scripts: str) -> str:
    """The page may load nothing, and run only these scripts."""
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    return f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


def _content_text(data: dict[str, Any]) -> str:
    """JSON without a `<`, so that no value can end the element that holds it."""
    content = orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"<", rb"\u003c")
    if len(content) > _LONGEST_CONTENT:
        raise LimitError(
            f"this result takes {len(content) // 10**6:,} MB, more than a browser can open",
            hint="Mine fewer rules, or save them as .parquet or .csv.",
        )
    return content.decode()


_SUMMARY = "A report for a browser, in one file that works offline."
REPORT = Writer("html", _SUMMARY, (".html", ".htm"), write_html, is_binary=True, explains=explained_rules)
