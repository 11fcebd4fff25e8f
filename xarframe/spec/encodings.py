"""The names of encodings, as a spec or a document's label may give them."""

import codecs
from contextlib import suppress

import webencodings

# WHATWG's table reads a label as the larger character set that programs write under it. These go beyond the library.
_WIDER = {"ascii": "utf-8", "big5": "cp950", "gbk": "gb18030"}


def codec_for(label: str) -> str:
    """Python's name for the text encoding that a label means. Raises `LookupError(label)` if it is none."""
    name = label
    try:
        with suppress(LookupError):
            name = codecs.lookup(label.lower().removeprefix("x-")).name
        if name not in _WIDER and (web := webencodings.lookup(name.replace("_", "-"))):
            name = web.codec_info.name
        b"<".decode(name, "ignore")  # refuses codecs that are not for text
    except (LookupError, ValueError):
        raise LookupError(label) from None
    return _WIDER.get(name, name)
