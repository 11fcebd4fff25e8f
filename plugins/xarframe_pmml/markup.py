"""PMML as lines of text. A document of a million rules, or a tree thousands deep, is too much for an element tree."""

import re
from collections.abc import Iterable
from importlib.metadata import version

import pyarrow as pa

from xarframe.plugin import Result, quoted
from xarframe.plugin.exporting import SpecError, headline, mended

_NOT_IN_XML = "\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"
# A parser would turn raw line breaks and tabs in an attribute into spaces.
_ESCAPES = {code: f"&#{code};" for code in (9, 10, 13, *range(0x7F, 0xA0))}
_ESCAPES |= str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
CLOSING = "</PMML>\n"


def escaped(text: str) -> str:
    if sign := re.search(f"[{_NOT_IN_XML}\ud800-\udfff]", text):
        raise SpecError(
            f"PMML cannot express {quoted(text)}: XML has no character U+{ord(sign[0]):04X}",
            hint="JSON, CSV and Parquet hold any text.",
        )
    return text.translate(_ESCAPES)


def escaped_column(texts: pa.Array) -> pa.LargeStringArray:
    return mended(texts.cast(pa.large_string()), f'[&<>"\t\n\r\x7f-\x9f{_NOT_IN_XML}]', escaped)


def start_tag(tag: str, /, **attributes: object) -> str:
    """Attributes that are None are left out."""
    pairs = (f' {name}="{escaped(str(value))}"' for name, value in attributes.items() if value is not None)
    return f"<{tag}{''.join(pairs)}>"


def element(tag: str, children: Iterable[str] = (), /, **attributes: object) -> str:
    start, inside = start_tag(tag, **attributes), indented(children)
    return f"{start}\n{inside}</{tag}>" if inside else f"{start[:-1]}/>"


def indented(elements: Iterable[str], depth: int = 1) -> str:
    return "".join(f"{'  ' * depth}{line}\n" for markup in elements for line in markup.split("\n"))


def opening(result: Result, data_fields: list[str]) -> str:
    """All that comes before the model."""
    application = element("Application", name="xarframe", version=version("xarframe"))
    header = element("Header", [application], description=headline(result))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">\n'
        + indented([header, element("DataDictionary", data_fields, numberOfFields=len(data_fields))])
    )
