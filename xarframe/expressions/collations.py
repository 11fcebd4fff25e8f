"""The collations that are available."""

import string
from collections.abc import Callable

from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError

_COLLATIONS = "http://www.w3.org/2005/xpath-functions/collation/"
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def collation_key(collation: str | None) -> Callable[[str], str]:
    """It keeps each character in its place."""
    if collation in (None, f"{_COLLATIONS}codepoint"):
        return str
    if collation == f"{_COLLATIONS}html-ascii-case-insensitive":
        return lambda text: text.translate(_ASCII_LOWER)
    raise EvaluationError(f"the collation {quoted(str(collation))} is not available; use lower-case() on both sides")
