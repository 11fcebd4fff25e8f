"""The names of encodings, as a spec or a document's label may give them."""

import codecs

_NAMES_THAT_PYTHON_LACKS = {
    "windows-31j": "cp932",
    "windows-874": "cp874",
    "iso-8859-8-i": "iso8859-8",
    "ibm00858": "cp858",
}


def codec_for(name: str) -> str:
    """Python's own name for a text encoding. Raises `LookupError(name)` if it is none."""
    try:
        codec = codecs.lookup(_NAMES_THAT_PYTHON_LACKS.get(name.lower(), name.lower().removeprefix("x-"))).name
        b"<".decode(codec, "ignore")  # refuses codecs that are not for text
    except (LookupError, ValueError):
        raise LookupError(name) from None
    return codec
