"""The operators and functions that elementpath lacks or gets wrong, one family to a file.

elementpath still walks paths, tests conditions, and holds maps and arrays. tests/expressions/test_against_saxon.py
checks the whole, whichever part evaluates it.
"""

from xarframe.expressions.library import (  # noqa: F401 (each adds its functions)
    arithmetic,
    chance,
    comparing,
    containers,
    dates,
    escaped_xml,
    format_date,
    format_integer,
    format_number,
    higher_order,
    matching,
    rounding,
    sequences,
    strings,
    trees,
    values,
)
from xarframe.expressions.library.parser import ValueParser, source_of

__all__ = ["ValueParser", "source_of"]
