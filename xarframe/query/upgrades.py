"""Keeps the specs in results of format 1 running, with the meaning that they had."""

import re
from typing import Any

from xarframe.errors import SpecError
from xarframe.query import compile_query
from xarframe.query.xpath.text_order import TextOrderError
from xarframe.spec import load_spec


def upgraded_spec(spec: dict[str, Any]) -> dict[str, Any]:
    """With `a lt b` between two values from documents, which compared text, as `xs:string(a) lt b`."""
    while re.search(r"\b[lg][te]\b", str(spec)):
        try:
            compile_query(load_spec(spec))
        except TextOrderError as error:
            one, sign, other = error.parts
            written = re.compile(rf"{re.escape(one)}(?=\s*{sign}\s*{re.escape(other)})")
            if sign.isalpha() and (mended := _as_strings(spec, written)) != spec:
                spec = mended
                continue
        except SpecError:  # whoever runs the spec reports this
            pass
        break
    return spec


def _as_strings(part: Any, written: re.Pattern[str]) -> Any:
    if isinstance(part, dict):
        return {key: _as_strings(value, written) for key, value in part.items()}
    if isinstance(part, list):
        return [_as_strings(value, written) for value in part]
    return written.sub(r"xs:string(\g<0>)", part) if isinstance(part, str) else part
